// A library that owns the loop.
#pragma clang system_header

template <class F> void each_in(long begin, long end, F &f) {
  for (long i = begin; i < end; i++)
    f(i);
}

template <class F> __attribute__((noinline)) void each_by_halves(long count, F f) {
  each_in(0, count / 2, f);
  each_in(count / 2, count, f);
}

template <class F> void each(long count, F f) { each_in(0, count, f); }
