// A loop to run, and what to expect of it.
#pragma once

enum Kind { WRITES, WRITES_GREATEST, KEEPS_LEAST, KEEPS_GREATEST, NEAR_MISS };
template <class T> struct Loop { const char *name; Kind kind; long (*run)(T *, T); };
#define NAMED(kind, name) {#name, kind, name<T>}

// What tells one number from another, with both zeros as one.
template <class T> long digest(T value) {
  if constexpr (!__is_floating_point(T)) return value;
  const unsigned long bits = __builtin_bit_cast(unsigned long, double(value));
  return bits << 1 ? bits : 0;
}
