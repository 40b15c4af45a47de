#include "summary.h"

void Summary::add(std::span<const unsigned> readings) {
  // A sensor's bit is soon set, and from then on no thread writes to it again.
#pragma clang atomic skip_unchanged(on)
  for (unsigned sensor : readings)
    sensors.fetch_or(1U << sensor, std::memory_order_relaxed);
  count.fetch_add(std::ssize(readings), std::memory_order_relaxed);
}
