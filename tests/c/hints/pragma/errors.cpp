// RUN: %atomcxx -c %s -o %t.o -Xclang -verify -DERRORS
// RUN: %atomcxx -c %s -o %t.o -Xclang -verify=warn

#ifdef ERRORS
struct Plain { float *data; };

void names(float *source, int count, float *counts, Plain plain, void (*function)()) {
#pragma clang cache_hint load(sorce) reuse(none) // expected-error {{use of undeclared identifier 'sorce' in '#pragma clang cache_hint'; did you mean 'source'?}}
#pragma clang cache_hint load(below) reuse(none) // expected-error {{undeclared identifier 'below' in '#pragma clang cache_hint'; expected 'counts' or 'source'}}
#pragma clang cache_hint store(count) reuse(none) // expected-error {{'count' is not a pointer, an array or a view; did you mean 'counts'?}}
#pragma clang cache_hint load(plain, function) reuse(none) // expected-error {{'plain' is not}} expected-error {{'function' is not}}
  float *below;
  for (float *ended = source; false;) {
#pragma clang cache_hint load(ended) reuse(none)
  }
  {
#pragma clang cache_hint load(ended) reuse(none) // expected-error {{undeclared identifier 'ended'}}
  }
}

void syntax(float *p) { // expected-note {{move it}}
#pragma clang cache_hint reuse(none) // expected-error {{names no access; add 'load(POINTER)' or 'store(POINTER)'}}
#pragma clang cache_hint load(p) // expected-error {{has no hint}}
#pragma clang cache_hint load() reuse(none) // expected-error {{expected the name of a pointer or array in 'load'}}
#pragma clang cache_hint load(p[0]) reuse(none) // expected-error {{expected the name}}
#pragma clang cache_hint load(p) reuse(low) // expected-error {{invalid value 'low' for 'reuse'; expected 'none' or 'high'}}
#pragma clang cache_hint load(p) nvvm.l3_eviction(first) // expected-error {{unknown key 'nvvm.l3_eviction' in '#pragma clang cache_hint'; did you mean}}
#pragma clang cache_hint load(p) nvvm.l2_eviction(no_allocate) // expected-error {{expected 'normal', 'first' or 'last'}}
#pragma clang cache_hint load(p) nvvm.l2_cache_hint(first) // expected-error {{expected a 64-bit integer}}
  p++;
#pragma clang cache_hint load(p) reuse(none) // expected-error {{'#pragma clang cache_hint' can only appear at the start of a compound statement}}
}
#else
float unmatched(float *unused, float *read) {
#pragma clang cache_hint load(unused) reuse(none) // warn-warning {{cache hint matches no access: this block has no load through 'unused'}}
#pragma clang cache_hint load(read) store(read) reuse(none) // warn-warning {{no store through 'read'}}
  return *read;
}

inline float never_compiled(float *p) {
#pragma clang cache_hint load(p) reuse(none)
  return *p;
}
#endif
