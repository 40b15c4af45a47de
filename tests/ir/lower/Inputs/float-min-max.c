// Checks atomic minima and maxima on every pair of edge values, on seeded
// random bits, and with two threads.

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

float max32(float *, float), min32(float *, float);
double max64(double *, double), min64(double *, double);
__float128 maximum128(__float128 *, __float128);
__float128 minimum128(__float128 *, __float128);

enum { MINIMUM, MAXIMUM };
enum { NUMBER_WINS, NAN_WINS };

static double expected(double a, double b, int direction, int nans) {
  if (isnan(a) || isnan(b))
    return nans == NAN_WINS ? NAN : isnan(a) ? b : a;
  int a_is_less = a < b || (a == b && signbit(a));
  return a_is_less == direction ? b : a;
}

static int same(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#define CHECK(type, update, direction, nans)                                   \
  do {                                                                         \
    type cell = a, before = a, operand = b, old = update(&cell, operand);      \
    if (memcmp(&old, &before, sizeof old) ||                                   \
        !same(cell, expected(before, operand, direction, nans))) {             \
      printf(#update "(%a, %a) left %a\n", a, b, (double)cell);                \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static void check(double a, double b) {
  CHECK(float, max32, MAXIMUM, NUMBER_WINS);
  CHECK(float, min32, MINIMUM, NUMBER_WINS);
  CHECK(double, max64, MAXIMUM, NUMBER_WINS);
  CHECK(double, min64, MINIMUM, NUMBER_WINS);
  CHECK(__float128, maximum128, MAXIMUM, NAN_WINS);
  CHECK(__float128, minimum128, MINIMUM, NAN_WINS);
}

// Any float, or any double.
static double random_value(void) {
  uint64_t bits = (uint64_t)mrand48() << 32 | (uint32_t)mrand48();
  union {
    uint64_t bits;
    double wide;
    float narrow;
  } value = {bits};
  return lrand48() % 2 ? value.wide + 0.0 : value.narrow;
}

enum { CELLS = 50000 };
static float cells[CELLS];

static void *contend(void *operand) {
  for (int i = 0; i < CELLS; i++)
    max32(&cells[i], *(float *)operand);
  return NULL;
}

int main(void) {
  const double edges[] = {0,   DBL_TRUE_MIN, FLT_TRUE_MIN, FLT_MIN,  1,
                          1.5, FLT_MAX,      DBL_MAX,      INFINITY, NAN};
  enum { EDGES = sizeof edges / sizeof *edges };
  for (int i = 0; i < 2 * EDGES; i++)
    for (int j = 0; j < 2 * EDGES; j++)
      check(copysign(edges[i / 2], i % 2 - 0.5),
            copysign(edges[j / 2], j % 2 - 0.5));

  srand48(1);
  for (int i = 0; i < 100000; i++)
    check(random_value(), random_value());

  // Both threads meet a NaN, and the larger operand must stay.
  for (int i = 0; i < CELLS; i++)
    cells[i] = NAN;
  float operands[] = {-2, 3};
  pthread_t other;
  pthread_create(&other, NULL, contend, &operands[0]);
  contend(&operands[1]);
  pthread_join(other, NULL);
  for (int i = 0; i < CELLS; i++)
    if (cells[i] != 3)
      return 1;
}
