// Each site gets the line that suits it. Written where the report says, the line compiles, takes
// effect, keeps its promise and changes no result.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.cpp
// DEFINE: %{build} = %atomcxx -std=c++17 -O2 -pthread -fopenmp -Wall -Werror -I%S/Inputs k.cpp
// RUN: %{build} -fatomic-profile -o k && env ATOMCC_PROFILE=real ./k > before
// RUN: %retime real 30 0 > slow && atomtool profile slow --format json > report.json
// RUN: %fields suggestion where reason < report.json | FileCheck %s

// RUN: %follow < report.json
// RUN: %{build} -fatomic-profile -o k -Rpass=atomcc 2> remarks && env ATOMCC_PROFILE=again ./k > after
// RUN: cmp before after && not grep -e 'not combined' -e warning remarks
// RUN: grep -c 'remark: .* skip' remarks | grep -x '[2-9]'
// RUN: %retime again 30 0 > slow && atomtool profile slow --format json \
// RUN:   | %fields suggestion reason > advice && grep -c 'combined already' advice | grep -x 8
// RUN: not grep -e '(on)' -e '(reduction)' advice
// RUN: %{build} -fatomic-check -o checked && ./checked > after && cmp before after

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "pair.h"

#define APART __attribute__((noinline, aligned(64))) static
#define CELL alignas(64) static
constexpr long N = 40000;
constexpr auto relaxed = std::memory_order_relaxed;

CELL std::atomic<long> bins[16], hits, helped, in_lambda[16], shared_out[16];
CELL double sum, by_hand;
static long keys[N];

// The first loop's last branch is also the way into the second.
APART void histogram() {
#pragma nounroll
  for (long i = 0; i < N; i++)
    bins[keys[i] % 8].fetch_add(1, relaxed);
  // CHECK: k.cpp:[[#@LINE-1]] combine(on) loop:k.cpp:[[#@LINE-2]] -
  for (long i = 0; i < N; i++)
    bins[8 + keys[i] % 8].fetch_add(1, relaxed);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(on) loop:k.cpp:[[#@LINE-2]] -
}

bool (*volatile is_hit)(long) = [](long key) { return key % 8 != 0; };

APART void ordered_and_among_calls() {
  for (long i = 0; i < N; i++)
    if (is_hit(keys[i]))
      ++hits;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:[[#@LINE-3]] -
}

APART void helper() { helped++; }
// CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) reach(calls) loop:k.cpp:[[#@LINE+3]] -

APART void through_helper() {
  for (long i = 0; i < N; i++)
    helper();
}

APART void library_loop() {
  std::for_each(keys, keys + N, [](long key) { in_lambda[key % 16]++; });
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) call:k.cpp:[[#@LINE-1]] -
}

// The inner loop is too short. One line serves both sites.
APART void nest(long width) {
#pragma omp for schedule(dynamic, 16)
  for (long row = 0; row < N / width; row++)
    for (long i = 0; i < width; i++) {
      shared_out[keys[row * width + i] % 16].fetch_add(1, relaxed);
      // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine({{.*}}) loop:k.cpp:[[#@LINE-4]] -
#pragma omp atomic
      sum += 0.5;
      // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine({{.*}}) loop:k.cpp:[[#@LINE-7]] -
    }
}

APART void cas_loop() {
  for (long i = 0; i < N; i++) {
    double seen, next;
    __atomic_load(&by_hand, &seen, __ATOMIC_RELAXED);
    do
      next = seen + 1;
    while (!__atomic_compare_exchange(&by_hand, &seen, &next, true, 0, 0));
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] combine(reduction) loop:k.cpp:[[#@LINE-6]] -
  }
}

CELL long largest;
CELL std::atomic<long> filter[2048];
static volatile long sink[2 * 64];

APART void seldom_changes(long thread) {
  for (long i = 0; i < N; i++)
    __atomic_fetch_max(&largest, keys[i], __ATOMIC_RELAXED);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] skip_unchanged(on) update:k.cpp:[[#@LINE-1]] -
  for (long i = 0; i < N; i++)
    sink[64 * thread] = filter[keys[i] % 2048].fetch_or(1);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] ordering(relaxed) skip_unchanged(on) update:k.cpp:[[#@LINE-1]] -
}

CELL std::atomic<long> ticket, brief[16], rounds[16], published, references, lock;

APART void brief_loop(const long *from, long count) {
  for (long i = 0; i < count; i++)
    brief[from[i] % 16].fetch_add(1, relaxed);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop is too short
}

APART void nothing_to_win(long thread, long width) {
  for (long i = 0; i < N; i++)
    sink[64 * thread] = ticket++;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its result is used
  for (long i = 0; i < N; i += width)
    brief_loop(keys + i, width);
}

// Other threads may look after each round, so the outer loop is no place for a promise.
APART void in_rounds(long width) {
  for (long round = 0; round < N / width; round++) {
    for (long i = 0; i < width; i++)
      rounds[keys[i] % 16]++;
    // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its loop is too short
    pthread_barrier_wait(&both);
  }
}

APART void acquire_all() {
  for (long i = 0; i < N; i++)
    references++;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - {{.*}} the promise looks false
}

APART void synchronising(long thread) {
  for (long i = 0; i < N; i++)
    published.fetch_add(1, std::memory_order_release);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - {{.*}} the promise looks false
  for (long i = 0; i < N; i++)
    sink[64 * thread] = references--;
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - its result is used
  for (long i = 0; i < N; i++)
    sink[64 * thread] = lock.fetch_or(1);
  // CHECK-NEXT: k.cpp:[[#@LINE-1]] - - {{.*}} the promise looks false
}

static volatile long eight = 8;

static void work(long thread) {
  histogram();
  ordered_and_among_calls();
  through_helper();
  library_loop();
  cas_loop();
  seldom_changes(thread);
  nothing_to_win(thread, eight);
  in_rounds(100 * eight);
  acquire_all();
  synchronising(thread);
}

int main() {
  std::generate(keys, keys + N, [i = 0]() mutable { return mix(i++) >> 1; });
  run_pair();
#pragma omp parallel num_threads(2)
  nest(eight);
  std::printf("%ld %ld %ld %ld %ld %g %g %ld %ld\n", +bins[3], +hits, +helped, +in_lambda[3],
              +shared_out[3], sum, by_hand, largest, +filter[3]);
}
