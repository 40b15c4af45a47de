// explain and audit agree on libstdc++ and oneTBB.

// DEFINE: %{compare} = %python -B %S/Inputs/compare.py %s -O2 -std=c++20
// RUN: %{compare} %x86 | FileCheck %s
// RUN: %{compare} --target=aarch64-linux-gnu -march=armv8.1-a | FileCheck %s
// CHECK: loop {{[1-9][0-9]*}}, native {{[1-9][0-9]+}}

#include <atomic>
#include <barrier>
#include <latch>
#include <memory>
#include <semaphore>
#include <stop_token>

#include <oneapi/tbb/concurrent_hash_map.h>
#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/concurrent_unordered_set.h>
#include <oneapi/tbb/concurrent_vector.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/spin_mutex.h>
#include <oneapi/tbb/spin_rw_mutex.h>

template <class T> struct Members {
  static T add(std::atomic<T> &cell, T value) { return cell.fetch_add(value); }
  static T exchange(std::atomic<T> &cell, T value) { return cell.exchange(value); }
  static bool swap(std::atomic<T> &cell, T from, T to) { return cell.compare_exchange_strong(from, to); }
  static void subtract(T &cell, T value) { std::atomic_ref<T>(cell) -= value; }
};
template struct Members<char>;
template struct Members<long>;
template struct Members<float>;
template struct Members<double>;

int used_or(std::atomic<int> &cell, int bits) { return cell.fetch_or(bits); }
void unused_or(std::atomic<int> &cell, int bits) { cell |= bits; }
void assign(std::shared_ptr<int> &to, const std::shared_ptr<int> &from) { to = from; }
std::shared_ptr<int> lock(const std::weak_ptr<int> &weak) { return weak.lock(); }
void publish(std::atomic<std::shared_ptr<int>> &cell, std::shared_ptr<int> value) { cell = value; }
void meet(std::barrier<> &barrier) { barrier.arrive_and_wait(); }
void count_down(std::latch &latch) { latch.count_down(); }
void acquire(std::counting_semaphore<> &semaphore) { semaphore.acquire(); }
bool stop(std::stop_source &source) { return source.request_stop(); }

void insert(tbb::concurrent_hash_map<int, int> &map, int key) { map.insert({key, key}); }
void insert(tbb::concurrent_unordered_set<int> &set, int key) { set.insert(key); }
void push(tbb::concurrent_vector<int> &vector, int value) { vector.push_back(value); }
bool pop(tbb::concurrent_queue<int> &queue, int &value) { return queue.try_pop(value); }
void lock(tbb::spin_mutex &mutex) { mutex.lock(); }
void lock(tbb::spin_rw_mutex &mutex) { mutex.lock(); }
void each(std::atomic<long> &total, int count) {
  tbb::parallel_for(0, count, [&](int i) { total += i; });
}
