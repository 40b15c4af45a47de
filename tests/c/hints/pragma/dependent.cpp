// RUN: %atomcxx -c %s -o %t.o -Xclang -verify

template <class T> int dependent(T value) {
#pragma clang cache_hint load(value) reuse(none) // expected-error {{'value' is not a pointer}}
  return value;
}
int both = dependent(1) + dependent(2L);
