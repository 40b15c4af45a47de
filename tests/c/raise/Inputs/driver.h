// Runs the loops on edge values, on read-only memory, and with contending threads. Prints what they
// gave, or ends with a failure where the threads' results are not those of any order of the updates.

#include "loop.h"

#include <stdio.h>
#include <stdlib.h>
#include <pthread.h>
#include <sys/mman.h>

// Further floating-point values to try.
#ifndef EDGES
#define EDGES
#endif

static void require(bool holds, const char *name, const char *what) {
  if (!holds) fprintf(stderr, "%s: %s\n", name, what), exit(1);
}

template <class T, int count> void on_values(const Loop<T> &loop, const T (&values)[count]) {
  unsigned long hash = 0;
  for (T old : values)
    for (T operand : values) {
      T cells[] = {3, old, 4};
      hash = hash * 0x100000001b3 + loop.run(cells + 1, operand);
      for (T cell : cells) hash = (hash ^ digest(cell)) * 0x100000001b3 + (hash >> 29);
    }
  printf("%s of %zu bytes: %016lx\n", loop.name, sizeof(T), hash);
}

template <class T> void on_edge_values(const Loop<T> &loop) {
  if constexpr (__is_floating_point(T)) {
    const T tiny = sizeof(T) == 4 ? 1e-44 : 4e-320, huge = 3e38;
    on_values<T>(loop, {0, T(-0.0), 1, -1, T(1.5), T(-2.5), tiny, -tiny, huge, -huge, EDGES});
  } else {
    const T top = T(1ul << (8 * sizeof(T) - 1));
    on_values<T>(loop, {0, 1, 2, 5, 6, 0x55, T(-1), T(-2), top, T(top + 1ul), T(top - 1ul)});
  }
}

// A store, or even a failed exchange, would fault.
template <class T> void on_read_only_memory(const Loop<T> &loop) {
  T *cell = (T *)mmap(0, sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *cell = 9;
  mprotect(cell, sizeof(T), PROT_READ);
  loop.run(cell, 9);
  loop.run(cell, loop.kind == KEEPS_LEAST ? 10 : 8);
}

// Two threads offer each cell the same operand, so just one of them may be told of a change.
enum { CELLS = 1 << 14, BETWEEN_MEETINGS = 1 << 10 };
template <class T> struct Contender {
  const Loop<T> &loop;
  T *cells, operand;
  _Atomic(int) &arrivals;
  long results[CELLS];

  static void *run(void *argument) {
    auto &self = *(Contender *)argument;
    for (int i = 0; i < CELLS; i++) {
      if (i % BETWEEN_MEETINGS == 0) {
        self.arrivals++;
        for (int spins = 0; self.arrivals < 2 * (i / BETWEEN_MEETINGS + 1) && spins < 20000; spins++) {}
      }
      self.results[i] = self.loop.run(self.cells + i, self.operand);
    }
    return nullptr;
  }
};

template <class T> void with_threads(const Loop<T> &loop) {
  const T start = 40, operand = loop.kind == KEEPS_GREATEST || loop.kind == WRITES_GREATEST ? 51 : 21;
  T end = start;
  const long first = loop.run(&end, operand), second = loop.run(&end, operand);
  static T cells[CELLS];
  for (T &cell : cells) cell = start;
  _Atomic(int) arrivals = 0;
  Contender<T> one{loop, cells, operand, arrivals}, other{loop, cells, operand, arrivals};
  pthread_t thread;
  pthread_create(&thread, nullptr, Contender<T>::run, &other);
  Contender<T>::run(&one);
  pthread_join(thread, nullptr);
  for (int i = 0; i < CELLS; i++) {
    require(cells[i] == end, loop.name, "an update was lost");
    const long a = one.results[i], b = other.results[i];
    require((a == first && b == second) || (a == second && b == first), loop.name,
            "the results are not those of one update after the other");
  }
}

template <class T, int count> void check(const Loop<T> (&loops)[count]) {
  for (auto &loop : loops) {
    on_edge_values(loop);
    if (loop.kind == KEEPS_LEAST || loop.kind == KEEPS_GREATEST) on_read_only_memory(loop);
    if (loop.kind != NEAR_MISS) with_threads(loop);
  }
}
