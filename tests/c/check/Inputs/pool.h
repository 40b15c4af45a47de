// A library whose worker says that it is done from inside its loop, and then stays there a while.

#include <atomic>
#include <pthread.h>
#include <sched.h>

namespace pool {

inline void elsewhere(void (*work)()) {
  pthread_t thread;
  auto start = [](void *work) -> void * { return reinterpret_cast<void (*)()>(work)(), nullptr; };
  pthread_create(&thread, nullptr, start, reinterpret_cast<void *>(work));
  pthread_join(thread, nullptr);
}

inline std::atomic<int> started, finished;

template <class Body> struct Job {
  int count, number;
  Body body;

  static void *run(void *raw) {
    Job job = *static_cast<Job *>(raw);
    for (int next = 0; next < job.count || started.load() == job.number; next++) {
      if (next < job.count)
        job.body(next);
      else if (next == job.count)
        finished.fetch_add(1, std::memory_order_release);
      else
        sched_yield();
    }
    return nullptr;
  }
};

template <class Body> void for_each(int count, Body body) {
  Job<Body> job{count, ++started, body};
  pthread_t thread;
  pthread_create(&thread, nullptr, Job<Body>::run, &job);
  pthread_detach(thread);
  while (finished.load() < job.number)
    sched_yield();
}

} // namespace pool
