// Cloud-in-cell charge deposition: each particle shares its charge among the
// four grid points around it. Particles lie in the order of the tiles that they
// were last sorted into, and have drifted since.

#include "loop.h"

enum { SIDE = 128, TILE = 8, TILES = SIDE / TILE, POINTS = SIDE + 2 * TILE };

static struct particle {
  float x, y, charge;
} particles[ELEMENTS];
double density[POINTS * POINTS];

static float position(long tile) {
  return tile * TILE + random_bits() % (16 * (TILE + 2)) / 16.0f;
}

static void prepare(void) {
  for (long i = 0; i < elements; i++) {
    long tile = i * TILES * TILES / ELEMENTS;
    particles[i].x = position(tile % TILES);
    particles[i].y = position(tile / TILES);
    particles[i].charge = i % 3 ? 1 : -1;
  }
  for (int point = 0; point < POINTS * POINTS; point++)
    density[point] = 1;
}

#define DEPOSIT(grid, ATOMIC)                                                  \
  for (long i = begin; i < end; i++) {                                         \
    struct particle p = particles[i];                                          \
    int column = p.x, row = p.y, corner = row * POINTS + column;               \
    double right = p.x - column, up = p.y - row;                               \
    ATOMIC grid[corner] += p.charge * (1 - right) * (1 - up);                  \
    ATOMIC grid[corner + 1] += p.charge * right * (1 - up);                    \
    ATOMIC grid[corner + POINTS] += p.charge * (1 - right) * up;               \
    ATOMIC grid[corner + POINTS + 1] += p.charge * right * up;                 \
  }

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(+ : density)
  DEPOSIT(density, )
}
#elif defined BY_HAND
static void update(long begin, long end) {
  double own[POINTS * POINTS] = {0};
  DEPOSIT(own, )
  MERGE(density, own, POINTS * POINTS);
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  DEPOSIT(density, PRAGMA(omp atomic))
}
#endif

static double result(void) { return CHECKSUM(density); }
