// RUN: %atomcxx -c %s -o %t.o -Xclang -verify
// RUN: %atomcxx -c %s -o %t.o -Xclang -verify -DCLASS

// The first instance with an error is the last that is looked at.
#ifndef CLASS
template <class T> int dependent(T value) {
#pragma clang cache_hint load(value) reuse(none) // expected-error {{'value' is not a pointer}}
  return value;
}
int both = dependent(1) + dependent(2L);
#else
struct Two { float *x, *y; };
template <class T> float ambiguous(T object) {
#pragma clang cache_hint load(object.z) reuse(none) // expected-error {{no data member named 'z' in 'object'}}
#pragma clang cache_hint load(object) reuse(none) // expected-error {{'object' holds more than one data pointer}}
  return *object.x;
}
template float ambiguous(Two);
#endif
