// A library that owns the loop.
#pragma clang system_header

#include <atomic>
#include <thread>

namespace library {

template <class F> APART void call(F &f, long i) { f(i); }

template <class F> APART void each(long n, F f) { EACH call(f, i); }

// A worker gets its task through a virtual call.
struct Task {
  virtual void run() = 0;
};
OPAQUE void submit(Task &task) { std::thread([&] { task.run(); }).join(); }

template <class F> void on_worker(long n, F f) {
  struct Range : Task {
    long n;
    F f;
    Range(long n, F f) : n(n), f(f) {}
    void run() override { EACH f(i); }
  } range(n, f);
  submit(range);
}

// Another thread checks the results of each batch, once it is told that they are done.
struct Pool {
  std::atomic<long> done{0}, checked{0};

  template <class F> void batches(long count, long n, F f) {
    for (long batch = 0; batch < count; batch++) {
      EACH f(i);
      done++;
      while (checked <= batch)
        std::this_thread::yield();
    }
  }
};

// It says how far it has come with a relaxed store.
template <class F> void each_showing(long n, F f, long *progress) {
  EACH {
    f(i);
    if (__builtin_expect(i % 10000 == 0, 0))
      __atomic_store_n(progress, i, __ATOMIC_RELAXED);
  }
}

// It tells of each failure by a call, which must find the lambda's updates applied.
template <class F> void each_reporting(long n, F f, void (*report)(long)) {
  EACH {
    try {
      f(i);
    } catch (...) {
      report(i);
    }
    if (__builtin_expect(i % 10000 == 0, 0))
      report(i);
  }
}

} // namespace library
