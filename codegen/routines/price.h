// When an array is worth its cost. All amounts are numbers of updates.
//
// A loop that ends just after it has opened an array has lost by it. So the
// updates so far must have cost more than the array will, unless the loop is
// known to go on for long enough to repay it.

#ifndef ATOMCC_PRICE_H
#define ATOMCC_PRICE_H

#include "forms.h"

// For `trips_left`, in a loop that does not count its trips.
#define UNKNOWN SIZE_MAX

enum {
  // What a mapping takes to make, to fault in and to unmap.
  MAPPING_COST = 48 << 10,
  // An array of this size misses the caches, and saves half as much.
  LARGE_ARRAY = 8 * MIB,
};

// What a look at the latest addresses has found.
typedef enum {
  // Nothing but their span.
  UNREVEALING,
  // They stay within their span, as random ones do and a sweep does not.
  STEADY,
  // They repeat often.
  REUSED,
} Pattern;

INLINE uint64_t least(uint64_t one, uint64_t other) {
  return one < other ? one : other;
}

// Hits in an array are not counted, so the rate starts again after one.
INLINE void restart_rate(Accumulator *self) {
  self->rate_since.updates = self->updates;
  self->rate_since.trips_left = self->trips_left;
}

// Whether the loop will make so many more updates, at its rate so far.
INLINE bool will_make(const Accumulator *self, uint32_t updates) {
  uint64_t made = self->updates - self->rate_since.updates;
  uint64_t trips = self->rate_since.trips_left - self->trips_left;
  return least(made, INT32_MAX) * (least(self->trips_left, INT32_MAX) + 1) >=
         (uint64_t)updates * (least(trips, INT32_MAX) + 1);
}

// The updates that an array must take to break even. More updates than cells
// must repeat, even if no sample shows it.
INLINE uint32_t array_cost(uint32_t span, Pattern pattern) {
  uint32_t cells = span / cell_bytes() + 1, cost = cells / 4;
  if (pattern != REUSED)
    cost = 5 * cost + 5 * cost / 8 * (span / (LARGE_ARRAY / 8));
  return span > SPACE ? cost + MAPPING_COST : cost;
}

// The updates that must have been made before an array is opened.
INLINE uint64_t array_price(const Accumulator *self, uint32_t span,
                            Pattern pattern) {
  uint64_t cost = array_cost(span, pattern);
  if (self->trips_left == UNKNOWN)
    return pattern == REUSED ? cost : 2 * cost;
  // The rate may change, so the forecast only scales the price.
  if (!will_make(self, cost))
    return 8 * cost;
  if (pattern != STEADY)
    return cost;
  return will_make(self, 2 * cost) ? cost / 128 : cost / 16;
}

#endif
