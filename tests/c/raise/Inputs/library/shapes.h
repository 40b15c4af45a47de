// CAS loops in the shapes that GPU libraries ship. Each class has add, min and max, which return
// the old value. On a CPU, `atomicCAS`, `atomicOr` and HIP's `memcpy` are stand-ins.

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif
#if defined(__HIP__) || defined(__CUDA__)
#define DEVICE __device__ inline
#define COPY memcpy
#else
#define DEVICE inline
#define COPY __hip_hc_memcpy
template <class Word> Word atomicCAS(Word *p, Word expected, Word desired) {
  __atomic_compare_exchange_n(p, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
template <class Word> Word atomicOr(Word *p, Word bits) {
  return __atomic_fetch_or(p, bits, __ATOMIC_RELAXED);
}
static inline void *__hip_hc_memcpy(void *to, const void *from, unsigned long size) {
  for (unsigned long i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
#endif

template <int size> struct WordOfSize { using Type = unsigned; };
template <> struct WordOfSize<8> { using Type = unsigned long long; };
template <class T> using Word = typename WordOfSize<sizeof(T)>::Type;

template <class To, class From> DEVICE To copied(const From &from) {
  To to;
  COPY(&to, &from, sizeof to);
  return to;
}

// The words are read through pointers of the other type, and the operation is a functor.
struct Punned {
  struct Sum { template <class T> DEVICE T operator()(const T &a, const T &b) const { return a + b; } };
  struct Least { template <class T> DEVICE T operator()(const T &a, const T &b) const { return a < b ? a : b; } };
  struct Most { template <class T> DEVICE T operator()(const T &a, const T &b) const { return a > b ? a : b; } };

  template <class T, class Functor> static DEVICE T update(T *const cell, const T v, const Functor f) {
    Word<T> *const word = (Word<T> *)cell, found = *word, guess;
    do {
      guess = found;
      const T next = f(*(const T *)&guess, v);
      found = atomicCAS(word, guess, *(const Word<T> *)&next);
    } while (guess != found);
    return *(const T *)&found;
  }
  template <class T> static DEVICE T add(T *p, T v) { return update(p, v, Sum()); }
  template <class T> static DEVICE T min(T *p, T v) { return update(p, v, Least()); }
  template <class T> static DEVICE T max(T *p, T v) { return update(p, v, Most()); }
};

// An operator says, at the top of each attempt, whether there is nothing to do. A tie writes.
struct Asking {
  template <class T> struct Sum {
    static DEVICE T apply(const T &a, const T &b) { return a + b; }
    static DEVICE bool is_done(const T &, const T &) { return false; }
  };
  template <class T> struct Least {
    static DEVICE T apply(const T &a, const T &b) { return a < b ? a : b; }
    static DEVICE bool is_done(const T &a, const T &b) { return a < b; }
  };
  template <class T> struct Most {
    static DEVICE T apply(const T &a, const T &b) { return a > b ? a : b; }
    static DEVICE bool is_done(const T &a, const T &b) { return a > b; }
  };

  template <class Operator, class T> static DEVICE T update(const Operator &op, T *cell, const T v) {
    Word<T> found = (Word<T> &)*cell, guess;
    do {
      if (op.is_done((T &)found, v)) return (T &)found;
      guess = found;
      T next = op.apply((T &)guess, v);
      found = atomicCAS((Word<T> *)cell, guess, (Word<T> &)next);
    } while (guess != found);
    return (T &)found;
  }
  template <class T> static DEVICE T add(T *p, T v) { return update(Sum<T>(), p, v); }
  template <class T> static DEVICE T min(T *p, T v) { return update(Least<T>(), p, v); }
  template <class T> static DEVICE T max(T *p, T v) { return update(Most<T>(), p, v); }
};

// The new value and the test are two closures, the first read is an `or`, and casts copy bytes.
struct Closures {
  template <class T, class Next, class Test> static DEVICE T update(T *cell, Next &&next, Test &&is_done) {
    T found = copied<T>(atomicOr((Word<T> *)cell, Word<T>(0))), guess;
    if (is_done(found)) return found;
    do {
      guess = found;
      found = copied<T>(atomicCAS((Word<T> *)cell, copied<Word<T>>(guess), copied<Word<T>>(next(guess))));
    } while (copied<Word<T>>(found) != copied<Word<T>>(guess) && !is_done(found));
    return found;
  }
  template <class T> static DEVICE T add(T *p, T v) {
    return update(p, [v](T old) { return old + v; }, [](T) { return false; });
  }
  template <class T> static DEVICE T min(T *p, T v) {
    return update(p, [v](T old) { return v < old ? v : old; }, [v](T old) { return old <= v; });
  }
  template <class T> static DEVICE T max(T *p, T v) {
    return update(p, [v](T old) { return old < v ? v : old; }, [v](T old) { return v <= old; });
  }
};

// The new value is computed before the loop and after each failure, and a `switch` adds the fences
// of an ordering that only the caller knows.
struct Rotated {
  enum Order { RELAXED, ACQUIRE, TOTAL };
  template <class T> static DEVICE bool exchange(T *cell, T &guess, T next, Order order) {
    const Word<T> expected = __builtin_bit_cast(Word<T>, guess);
    switch (order) {
    case TOTAL: __atomic_thread_fence(__ATOMIC_SEQ_CST); break;
    case ACQUIRE: __atomic_thread_fence(__ATOMIC_ACQUIRE); break;
    case RELAXED: break;
    }
    const Word<T> found = atomicCAS((Word<T> *)cell, expected, __builtin_bit_cast(Word<T>, next));
    guess = __builtin_bit_cast(T, found);
    return found == expected;
  }
  template <class T, class Next> static DEVICE T update(T *cell, const Next &next, Order order) {
    T guess = *cell, desired = next(guess);
    while (!exchange(cell, guess, desired, order)) desired = next(guess);
    return guess;
  }
  template <class T> static DEVICE T add(T *p, T v) { return update(p, [v](T old) { return old + v; }, RELAXED); }
  template <class T> static DEVICE T min(T *p, T v) { return update(p, [v](T old) { return v < old ? v : old; }, RELAXED); }
  template <class T> static DEVICE T max(T *p, T v) { return update(p, [v](T old) { return old < v ? v : old; }, RELAXED); }
};
