#pragma once

#include <atomic>
#include <span>

/// What several threads have seen of a stream of readings.
struct Summary {
  std::atomic<long> count{0};
  std::atomic<unsigned> sensors{0};

  /// Takes in readings, each the number of the sensor that fired.
  void add(std::span<const unsigned> readings);
};
