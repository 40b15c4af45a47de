// The histogram of an RGB image's brightness.

#include "loop.h"

enum { WIDTH = 2048, LEVELS = 256 };

static struct pixel {
  uint8_t red, green, blue;
} image[ELEMENTS];
uint32_t bins[LEVELS];

// Gradients, with a sensor's noise.
static void prepare(void) {
  for (long i = 0; i < elements; i++) {
    uint32_t x = i % WIDTH, y = i / WIDTH, noise = random_bits();
    image[i] = (struct pixel){x / 8 + noise % 32, (x + y) / 8 + noise / 32 % 32,
                              y / 4 + noise / 1024 % 32};
  }
}

static int brightness(struct pixel pixel) {
  return (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) >> 8;
}

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(+ : bins)
  for (long i = begin; i < end; i++)
    bins[brightness(image[i])]++;
}
#elif defined BY_HAND
static void update(long begin, long end) {
  uint32_t own[LEVELS] = {0};
#pragma unroll 8
  for (long i = begin; i < end; i++)
    own[brightness(image[i])]++;
  MERGE(bins, own, LEVELS);
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  for (long i = begin; i < end; i++)
    __atomic_fetch_add(&bins[brightness(image[i])], 1, __ATOMIC_RELAXED);
}
#endif

static double result(void) { return CHECKSUM(bins); }
