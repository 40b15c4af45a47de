#include "driver.h"

extern "C" double add_double(double *, double);
extern "C" long toggle(long *, long), least(long *, long), checked(long *, long);

int main() {
  check<double>({{"add_double", WRITES, [](double *p, double v) { return digest(add_double(p, v)); }}});
  check<long>({{"toggle", WRITES, toggle}, {"least", KEEPS_LEAST, least}, {"checked", WRITES, checked}});
}
