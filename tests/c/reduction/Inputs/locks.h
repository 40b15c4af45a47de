#pragma clang system_header

#include <atomic>

struct Cell {
  std::atomic<int> value;

  void add(int amount) { value += amount; }
  void add(int amount, std::memory_order order) { value.fetch_add(amount, order); }
  bool swap(int &old, int next) { return value.compare_exchange_strong(old, next); }

  // The rest is how a library synchronises.
  void publish() { value.fetch_add(1, std::memory_order_release); }
  void leave() { __atomic_fetch_sub(reinterpret_cast<int *>(&value), 1, __ATOMIC_ACQ_REL); }
  void enter() {
    while (value.exchange(1))
      ;
  }
  void enter_by_swap() {
    for (int old = 0; !value.compare_exchange_weak(old, 1); old = 0)
      ;
  }
  void await(int count) {
    while (value.load() < count)
      ;
  }
  void arrive(int count) { value++, await(count); }
  template <class F> void run(F task) { task(), value--; }
  void unlock() { value &= ~1; }
};
