// Two threads scale an array far larger than the caches. Prints seconds for a pass, and a checksum.
// The argument is how many floats the destination starts past a multiple of 64 bytes.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined(BY_HAND)
#include <xmmintrin.h>
#endif

enum { THREADS = 2, SHARE = 32 << 20, PASSES = 5 };

__attribute__((noinline)) void scale(float *restrict to, const float *restrict from, long n) {
#if defined(BY_HAND)
  long i = 0;
  for (; i < n && (unsigned long)(to + i) % 16; i++)
    to[i] = 2 * from[i];
  for (; i + 4 <= n; i += 4)
    _mm_stream_ps(to + i, 2 * _mm_loadu_ps(from + i));
  for (; i < n; i++)
    to[i] = 2 * from[i];
  _mm_sfence();
#elif defined(BUILTIN)
  for (long i = 0; i < n; i++)
    __builtin_nontemporal_store(2 * from[i], to + i);
#else
#pragma clang cache_hint store(to) reuse(none)
  for (long i = 0; i < n; i++)
    to[i] = 2 * from[i];
#endif
}

static float *source, *destination;

static void *work(void *thread) {
  long start = (long)thread * SHARE;
  scale(destination + start, source + start, SHARE);
  return NULL;
}

static double pass(void) {
  struct timespec start, end;
  pthread_t threads[THREADS];
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long t = 0; t < THREADS; t++)
    if (pthread_create(&threads[t], NULL, work, (void *)t))
      exit(1);
  for (long t = 0; t < THREADS; t++)
    pthread_join(threads[t], NULL);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
}

int main(int count, char **arguments) {
  long n = (long)THREADS * SHARE;
  source = aligned_alloc(64, n * sizeof(float));
  destination = aligned_alloc(64, n * sizeof(float) + 64);
  if (count != 2 || !source || !destination)
    return 1;
  destination += atoi(arguments[1]) % 16;
  for (long i = 0; i < n; i++)
    source[i] = i % 1021;

  // The first pass faults the pages in.
  double best = pass(), sum = 0;
  for (int i = 0; i < PASSES; i++) {
    double seconds = pass();
    best = seconds < best ? seconds : best;
  }
  for (long i = 0; i < n; i++)
    sum += destination[i] * (i & 7);
  printf("%.6f %.0f\n", best, sum);
}
