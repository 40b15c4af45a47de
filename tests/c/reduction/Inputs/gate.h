#pragma clang system_header

struct Gate {
  int state;
  void open() { __atomic_fetch_add(&state, 1, __ATOMIC_RELEASE); }
};
