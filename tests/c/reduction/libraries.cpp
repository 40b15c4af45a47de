// `combine(reduction)` covers a helper's updates, and the library's loop around a lambda, whether or
// not LLVM inlines them. The library's own atomics and calls still find the updates applied.

// RUN: %S/Inputs/build-counting %t %s -O2 -pthread && %t

#include "Inputs/counting.h"
#include "Inputs/library.h"
#include <algorithm>

using Counter = std::atomic<long>;
static int keys[N];
Counter total, bins[BINS];

OPAQUE int scramble(int key) { return key; }

APART static void tally(int key) { bins[scramble(key)]++; }
APART static void tally_both(int key) { tally(key), total++; }

APART void helpers(long n) {
#pragma clang atomic combine(reduction) reach(calls)
  EACH tally_both(keys[i]);
}

APART void standard(long n) {
  REDUCTION
  std::for_each(keys, keys + n, [](int key) { bins[scramble(key)]++, total++; });
}

APART void not_inlined(long n) {
  REDUCTION
  library::each(n, [](long i) APART { bins[scramble(keys[i])]++, total++; });
}

APART void virtual_call(long n) {
#pragma clang atomic combine(reduction) reach(calls)
  library::on_worker(n, [](long i) { tally_both(keys[i]); });
}

APART void local_functor(long n) {
  REDUCTION
  struct Tally {
    void operator()(long i) const { bins[scramble(keys[i])]++, total++; }
  };
  library::on_worker(n, Tally());
}

struct Outside {
  void operator()(long i) const { tally_both(keys[i]); }
};
APART void outer_functor(long n) {
#pragma clang atomic combine(reduction) reach(calls)
  library::each(n, Outside());
}

// The accumulator serves the whole nest, and not each short row.
APART void nested(long n) {
  REDUCTION
  library::each(n / 10, [](long row) {
    std::for_each(keys + row * 10, keys + row * 10 + scramble(5), [](int key) { bins[key]++, total++; });
    for (int j = 5; j < scramble(10); j++)
      bins[keys[row * 10 + j]]++, total++;
  });
}

APART void local_lambda(long n) {
  REDUCTION
  auto add = [](int key) { bins[key]++, total++; };
  EACH add(scramble(keys[i]));
}

template <class F> static void own_each(long n, F f) { EACH f(i); }
APART void own_template(long n) {
  REDUCTION
  own_each(n, [](long i) { bins[scramble(keys[i])]++, total++; });
}

// A loop outside the block is not covered, even when all is inlined in it.
static auto escaping() {
  REDUCTION
  return [](Counter *counter) { ++*counter; };
}
static void once(Counter *counter, long n) {
  REDUCTION
  own_each(n, [=](long) { ++*counter; });
}
APART long outside(Counter *counter, long *alias, long n) {
  long sum = 0;
  auto add = escaping();
  EACH add(counter), sum += *alias;
  EACH once(counter, 2), sum += *alias;
  return sum;
}

APART void pool() {
  library::Pool pool;
  std::thread checker([&] {
    for (long batch = 1; batch <= 10; pool.checked = batch++) {
      while (pool.done < batch)
        std::this_thread::yield();
      EXPECT(total == batch * N / 10);
    }
  });
  {
    REDUCTION
    pool.batches(scramble(10), scramble(N / 10), [](long i) { scramble(i), total++; });
  }
  checker.join();
}

OPAQUE void may_throw(long i) {
  if (i % 20000 == 7)
    throw i;
}
OPAQUE void report(long i) { EXPECT(total == i + 1); }
APART void reporting(long n) {
  REDUCTION
  library::each_reporting(n, [](long i) { total++, may_throw(i); }, report);
}

long progress;
APART void showing(long n) {
  REDUCTION
  library::each_showing(n, [](long) { total++; }, &progress);
}

int main() {
  long sevens = 0, n = scramble(N);
  for (int i = 0; i < N; i++)
    keys[i] = i * 2654435761u >> 26, sevens += keys[i] == 7;
#define GATHERS(loop)                                                          \
  total = bins[7] = 0;                                                         \
  ATOMICS(2, FEW, loop(n));                                                    \
  EXPECT(total == N && bins[7] == sevens)
  GATHERS(helpers);
  GATHERS(standard);
  GATHERS(not_inlined);
  GATHERS(virtual_call);
  GATHERS(local_functor);
  GATHERS(outer_functor);
  GATHERS(nested);
  GATHERS(local_lambda);
  GATHERS(own_template);

  total = 0;
  EXPECT(outside(&total, reinterpret_cast<long *>(&total), scramble(100)) == 5050 + 100 * 100 + 2 * 5050);
  total = 0;
  ATOMICS(20, 20, pool());
  total = 0;
  ATOMICS(15, 20, reporting(n));
  ATOMICS(11, 11, showing(n));
  return failures;
}
