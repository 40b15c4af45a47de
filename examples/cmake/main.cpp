#include "summary.h"

#include <cstdio>
#include <thread>

int main() {
  static unsigned readings[100000];
  for (unsigned i = 0; i < std::size(readings); i++)
    readings[i] = i * 3 % 12;

  Summary summary;
  std::thread other([&] { summary.add(readings); });
  summary.add(readings);
  other.join();
  std::printf("%ld readings, sensors %#x\n", summary.count.load(),
              summary.sensors.load());
}
