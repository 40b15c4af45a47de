// What the random C++ programs use. They include it as a system header.

namespace std {
template <class Result, class...> struct coroutine_traits : Result {};
template <class Promise = void> struct coroutine_handle {
  static coroutine_handle from_address(void *) noexcept { return {}; }
  template <class Other> operator coroutine_handle<Other>() noexcept {
    return {};
  }
};
} // namespace std

struct Ready {
  bool await_ready() noexcept { return true; }
  void await_suspend(std::coroutine_handle<>) noexcept {}
  void await_resume() noexcept {}
};

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    Ready initial_suspend() { return {}; }
    Ready final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

#ifndef EXPORT
#define EXPORT
#endif
#ifndef OUT_OF_LINE
#define OUT_OF_LINE
#endif

int next();
int *anywhere();

// Inlined, so that each instruction has its operand beside it.
#define WRAPPER [[gnu::always_inline]] inline

WRAPPER void system_or(int *p, int bits) {
  __atomic_fetch_or(p, bits, __ATOMIC_RELAXED);
}

template <class P> WRAPPER void system_forward(P &&p, int bits) {
  system_or(static_cast<P &&>(p), bits);
}

template <class P> WRAPPER void system_lambda(P &&p, int bits) {
  [&] [[gnu::always_inline]] { system_forward(p, bits); }();
}

struct Grid {
  int *data;
};

struct Accessor {
  const Grid &grid;
  WRAPPER void set(int bits) const {
    __atomic_fetch_or(grid.data, bits, __ATOMIC_RELAXED);
  }
};

struct SetOnExit {
  int *p, bits;
  WRAPPER ~SetOnExit() { __atomic_fetch_or(p, bits, __ATOMIC_RELAXED); }
};
