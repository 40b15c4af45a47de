// Runs the loops on edge values, on read-only memory, and with contending threads. Prints what they
// gave, or ends with a failure where the threads' results are not those of any order of the updates.

#include "integers.h"

#include <stdio.h>
#include <stdlib.h>
#include <pthread.h>
#include <sys/mman.h>

enum Kind { WRITES, KEEPS_LEAST, KEEPS_GREATEST, NEAR_MISS };
template <class T> struct Loop { const char *name; Kind kind; long (*run)(T *, T); };
#define NAMED(kind, name) {#name, kind, name<T>}
template <class T> const Loop<T> loops[] = {
    NAMED(WRITES, add), NAMED(WRITES, subtract), NAMED(WRITES, clear), NAMED(WRITES, set),
    NAMED(WRITES, toggle), NAMED(WRITES, add_volatile), NAMED(WRITES, add_until_done),
    NAMED(WRITES, set_until_done), NAMED(WRITES, choose_least), NAMED(WRITES, choose_greatest),
    NAMED(WRITES, builtin_least),
    NAMED(KEEPS_LEAST, least),
    NAMED(KEEPS_LEAST, least_did_i_win),
    NAMED(KEEPS_LEAST, least_then_act), NAMED(KEEPS_GREATEST, greatest_with_break),
    NAMED(KEEPS_LEAST, least_tested_first), NAMED(KEEPS_LEAST, least_if_changed),
    NAMED(KEEPS_GREATEST, greatest_until_done), NAMED(KEEPS_LEAST, least_after_acquire),
    NAMED(WRITES, least_of_constant), NAMED(WRITES, least_ties),
#if __has_include(<atomic>)
    NAMED(WRITES, library_greatest), NAMED(KEEPS_GREATEST, greatest_of_atomic),
    NAMED(KEEPS_GREATEST, greatest_by_functor),
#endif
#ifdef NEAR_MISSES
    NAMED(NEAR_MISS, not_reversed), NAMED(NEAR_MISS, not_bounded), NAMED(NEAR_MISS, not_other_value),
    NAMED(NEAR_MISS, not_if_unequal), NAMED(NEAR_MISS, not_two_tests),
    NAMED(NEAR_MISS, not_tested_once), NAMED(NEAR_MISS, not_tested_late),
    NAMED(NEAR_MISS, not_low_bits), NAMED(NEAR_MISS, not_wider_operand),
    NAMED(NEAR_MISS, not_chosen_operand), NAMED(NEAR_MISS, not_stale_test),
    NAMED(NEAR_MISS, not_done_on_failure), NAMED(NEAR_MISS, not_counted),
#endif
};

static void require(bool holds, const char *name, const char *what) {
  if (!holds) fprintf(stderr, "%s: %s\n", name, what), exit(1);
}

template <class T> void on_edge_values(const Loop<T> &loop) {
  const T top = T(1ul << (8 * sizeof(T) - 1));
  const T values[] = {0, 1, 2, 5, 6, 0x55, T(-1), T(-2), top, T(top + 1ul), T(top - 1ul)};
  unsigned long hash = 0;
  for (T old : values)
    for (T operand : values) {
      T cells[] = {3, old, 4};
      hash = hash * 0x100000001b3 + loop.run(cells + 1, operand);
      for (T cell : cells) hash = (hash ^ cell) * 0x100000001b3 + (hash >> 29);
    }
  printf("%s of %zu bytes: %016lx\n", loop.name, sizeof(T), hash);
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
  const T start = 40, operand = loop.kind == KEEPS_GREATEST ? 51 : 21;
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

template <class... Types> void check() {
  ([] {
    for (auto &loop : loops<Types>) {
      on_edge_values(loop);
      if (loop.kind == KEEPS_LEAST || loop.kind == KEEPS_GREATEST) on_read_only_memory(loop);
      if (loop.kind != NEAR_MISS) with_threads(loop);
    }
  }(), ...);
}

int main() { check<TYPES>(); }
