// No line is suggested that would reach nothing, or whose promise the loop evidently breaks, and the
// reason is the real one. Loops that only look like those still get a line, and it takes effect.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.cpp
// DEFINE: %{build} = %atomcxx -std=c++17 -O2 -pthread -Wall -Werror -I%S/Inputs k.cpp -o k
// RUN: %{build} -fatomic-profile && env ATOMCC_PROFILE=real ./k
// RUN: %retime real 30 0 > slow && atomtool profile slow --format json > report.json
// RUN: %fields suggestion where reason < report.json | FileCheck %s

// RUN: %follow < report.json && %{build} -Rpass=atomcc 2> remarks
// RUN: grep -c 'is combined' remarks | grep -x 8 && not grep 'not combined' remarks

#include <algorithm>
#include <atomic>
#include <pthread.h>

#include "later.h"

#define APART __attribute__((noinline)) static
using Cell = std::atomic<long>;
constexpr long N = 20000;
constexpr auto relaxed = std::memory_order_relaxed;
static volatile long sink, eight = 8;
static long keys[N];
static Cell loaded, flipped, peeked, helped, met, jumped, endless, balance, named;
static Cell by_functor, unseen;

struct Table {
  Cell *bins;
  Cell count, limit;
};

APART long peek() { return peeked; }
APART void help() { helped++; }
// CHECK: k.cpp:[[#@LINE-1]] - - its loop also reads or changes

APART void touched(Table *table) {
  for (long i = 0; i < N; i++) {
    loaded++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop also reads or changes
    if (i % 1000 == 0)
      sink = loaded;
  }
  for (long i = 0; i < N; i++) {
    table->bins[keys[i]]++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop also reads or changes
    if (i % 1000 == 0)
      table->bins[i % 7].store(0, relaxed);
  }
  for (long i = 0; i < N; i++) {
    flipped++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop also reads or changes
    flipped ^= 1;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop also reads or changes
  }
  for (long i = 0; i < N; i++) {
    peeked++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop also reads or changes
    help();
    if (i % 1000 == 0)
      sink = peek() + helped;
  }
}

APART void otherwise_hindered(Cell *many) {
  for (long i = 0; i < N; i++)
    __atomic_fetch_nand(keys, 0, __ATOMIC_RELAXED);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - `combine` does not gather an update of this kind
  static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
  for (long i = 0; i < N; i++) {
    met++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop meets other threads
    pthread_cond_signal(&progress);
  }
  for (long i = 0; i < N; i++)
    many[i]++;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - `combine` would decline it
  long i = 0;
again:
  jumped++;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - no loop was found
  if (++i < N)
    goto again;
}

APART void untouched(Table *table, long count) {
  for (long i = 0; i < count; i++)
    if (table->limit.load(relaxed) == 0)
      table->count++;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:[[#@LINE-3]] -
#pragma nounroll
  for (long i = 0; i < count; i++) {
    balance += i;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:[[#@LINE-2]] -
    balance -= keys[i];
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:[[#@LINE-4]] -
  }
}

APART void without_condition(long count) {
  long i = 0;
  while (true) {
    endless++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:[[#@LINE-2]] -
    if (++i == count)
      break;
  }
}

// Only the last round's cells are read.
APART void in_turn(Cell *from, Cell *to, long rounds) {
  for (long round = 0; round < rounds; round++) {
    for (long i = 0; i < N / 2; i++)
      to[keys[i] & 7] += from[i & 7].load(relaxed) & 1;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:{{.*}} -
    std::swap(from, to);
  }
}

APART void named_first() {
  auto body = [](long key) { named += key; };
  std::for_each(keys, keys + N, body);
  // CHECK-NEXT: k.cpp:[[#@LINE-2]] combine(reduction) reach(calls) call:k.cpp:[[#@LINE-1]] -
}

struct Functor {
  void operator()(long key) const { by_functor += key; }
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) reach(calls) call:k.cpp:[[#@LINE+4]] -
};

APART void with_functor() {
  std::for_each(keys, keys + N, Functor{});
}

APART void out_of_sight() {
  later(N, [](long i) { unseen += i; });
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) lambda:k.cpp:[[#@LINE-1]] -
}

int main() {
  static Cell bins[8], one[8], other[8], many[N];
  static Table table{bins, {}, {}};
  Table *volatile hidden = &table;
  std::generate(keys, keys + N, [i = 0]() mutable { return i++ * 5 % 8; });
  touched(hidden);
  untouched(hidden, eight * N / 8);
  without_condition(eight * N / 8);
  in_turn(one, other, eight / 4);
  named_first();
  with_functor();
  out_of_sight();
  otherwise_hindered(many);
}
