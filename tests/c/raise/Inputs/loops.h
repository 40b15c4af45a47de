// The loops that are one operation. LOOP(name) begins a function that updates *p with v.

#include <stdatomic.h>

#define RELAXED __ATOMIC_RELAXED
#define LOOP(name) T name(T *p, T v) { _Pragma("clang atomic lowering(auto)")
#define SWAP(p, old, new) __atomic_compare_exchange(p, old, new, 1, RELAXED, RELAXED)

typedef union { T number; Bits bits; } Pun;
static inline Bits to_bits(T number) { return (Pun){.number = number}.bits; }
static inline T from_bits(Bits bits) {
  T number;
  __builtin_memcpy(&number, &bits, sizeof number);
  return number;
}

LOOP(add_operator) return *(_Atomic T *)p += v; }
LOOP(subtract_operator) return *(_Atomic T *)p -= v; }
LOOP(add_double_constant) return *(_Atomic T *)p += 0.5; }
LOOP(add_product) T product = v * 4; return *(_Atomic T *)p += product; }

LOOP(add_generic)
  T old, new;
  __atomic_load(p, &old, RELAXED);
  do
    new = v + old;
  while (!SWAP(p, &old, &new));
  return old;
}

LOOP(add_c11)
  _Atomic T *cell = (_Atomic T *)p;
  T old = atomic_load(cell);
  while (!atomic_compare_exchange_weak(cell, &old, old + v))
    ;
  return old;
}

LOOP(add_rotated)
  T old = *p, new = old + v;
  while (!SWAP(p, &old, &new))
    new = old + v;
  return new;
}

LOOP(add_sync_value)
  Bits old = *(Bits *)p, assumed;
  do {
    assumed = old;
    old = __sync_val_compare_and_swap((Bits *)p, assumed, to_bits(v + from_bits(assumed)));
  } while (assumed != old);
  return from_bits(old);
}

LOOP(subtract_sync_reload)
  Pun old, new;
  do {
    old.number = *p;
    new.number = old.number - v;
  } while (!__sync_bool_compare_and_swap((Bits *)p, old.bits, new.bits));
  return new.number;
}

LOOP(add_with_return)
  T old = 0;
  for (;;) {
    T new = old + v;
    if (__builtin_expect(SWAP(p, &old, &new), 1))
      return new - old;
  }
}

LOOP(minimum)
  T old = *p, new;
  do
    new = __builtin_elementwise_minnum(old, v);
  while (!SWAP(p, &old, &new));
  return new;
}

LOOP(maximum)
  T old = *p, new;
  do
    new = __builtin_fmax(v, old);
  while (!SWAP(p, &old, &new));
  return old;
}

LOOP(maximum_or_nan)
  T old = *p, new;
  do
    new = __builtin_elementwise_maximum(old, v);
  while (!SWAP(p, &old, &new));
  return new;
}
