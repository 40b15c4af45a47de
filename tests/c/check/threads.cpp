// Promises that another thread breaks, in wrappers, OpenMP loops and a library's loop.

// DEFINE: %{build} = %atomcxx -std=c++20 -fopenmp -fatomic-check -fverify-intermediate-code -isystem %S/Inputs %s -o %t
// RUN: %{build} -O0 && %expect %s -- %t
// RUN: %{build} -O2 && %expect %s -- %t

#include <algorithm>
#include <atomic>
#include <numeric>
#include <omp.h>
#include <pool.h>
#include <stdexcept>
#include <vector>

std::atomic<long> bins[8];
std::atomic<double> real;
long plain[8];
std::vector<long> growing(2);
std::atomic<long> sink;

// Runs `meanwhile` in another thread, while this one waits.
void (*volatile hand_over)(void (*)()) = [](void (*meanwhile)()) { pool::elsewhere(meanwhile); };

void broken() {
  {
#pragma clang atomic combine(reduction) // promise watcher
    for (int i = 0; i < 2; i++) {
      bins[i]++;
      hand_over([] { sink = bins[0].load(); }); // breaks watcher
    }
  }
  {
#pragma clang atomic combine(reduction) // promise kinds
    for (int i = 0; i < 2; i++) {
      std::atomic_ref(plain[i]) += 2;
      hand_over([] { __sync_fetch_and_or(plain, 1); }); // breaks kinds
    }
  }
  {
#pragma clang atomic combine(reduction) // promise result
    for (int i = 0; i < 2; i++) {
      bins[i]++;
      hand_over([] { sink = bins[0]++; }); // breaks result
    }
  }
  {
#pragma clang atomic combine(on) // promise float
    for (int i = 0; i < 2; i++) {
      real.fetch_add(1, std::memory_order_relaxed);
      plain[0] = *reinterpret_cast<long *>(&real); // breaks float
    }
  }
  {
#pragma clang atomic combine(reduction) // promise algorithm
    for (int i = 0; i < 2; i++) {
      std::atomic_ref(plain[3])++;
      sink = std::accumulate(plain, plain + 8, 0L); // breaks algorithm
    }
  }
  {
#pragma clang atomic combine(reduction) // promise container
    for (int i = 0; i < 2; i++) {
      std::atomic_ref(growing[1])++;
      growing.resize(100); // breaks container
    }
  }
  {
#pragma clang atomic combine(reduction) // promise openmp
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
      plain[0]++;
      sink += plain[i % 8]; // breaks openmp
    }
  }
  {
#pragma clang atomic combine(reduction) // promise maximum
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < 4; i++) {
      long old = plain[5];
      while (old < i && !__atomic_compare_exchange_n(&plain[5], &old, i, 1, 0, 0)) {
      }
      if (i == 3)
        std::fill(plain, plain + 8, 0); // breaks maximum
    }
  }
  {
#pragma clang atomic combine(reduction) // promise lambda
    pool::for_each(100, [](int i) {
      sink = bins[0].load(); // breaks lambda
      bins[i % 8]++;
    });
  }
}

void fail(int i) {
  if (i == 3)
    throw std::runtime_error("enough");
}

void leave_by_exception() {
#pragma clang atomic combine(reduction)
  for (int i = 0; i < 8; i++) {
    bins[i]++;
    fail(i);
  }
}

void kept() {
  {
#pragma clang atomic combine(on)
    for (int i = 0; i < 2; i++) {
      bins[i].fetch_add(1, std::memory_order_relaxed);
      plain[0] = bins[i].load(std::memory_order_relaxed);
    }
  }
  {
#pragma clang atomic combine(reduction)
    for (int i = 0; i < 2; i++) {
      bins[0]++;
      real += 1;
      hand_over([] { --bins[0], real -= 2; });
    }
  }
  try {
    leave_by_exception();
  } catch (const std::exception &) {
    sink = bins[0].load();
  }
#pragma omp parallel num_threads(2)
  {
#pragma clang atomic combine(reduction)
    for (int round = 0; round < 20; round++) {
#pragma omp for
      for (int i = 0; i < 100; i++)
        bins[i % 8]++;
      sink = bins[round % 8].load();
#pragma omp barrier
    }
  }
  for (int round = 0; round < 20; round++) {
    {
#pragma clang atomic combine(reduction)
      pool::for_each(100, [](int i) { bins[i % 8]++; });
    }
    sink = bins[round % 8].load();
  }
  try {
#pragma clang atomic combine(reduction)
    std::for_each(plain, plain + 8, [](long &cell) { bins[0]++, fail(&cell - plain); });
  } catch (const std::exception &) {
    sink = bins[0].load();
  }
}

int main() {
  kept();
  broken();
  kept();
}
