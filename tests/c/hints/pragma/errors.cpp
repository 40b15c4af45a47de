// RUN: %atomcxx -c %s -o %t.o -Xclang -verify -DERRORS -ferror-limit=0
// RUN: %atomcxx -c %s -o %t.o -Xclang -verify=warn

#ifdef ERRORS
struct Plain { float data; };
struct Two { float *x, *y; int n; Plain *plain; };
class Hidden { float *values; int *columns; };

void names(float *source, int count, float *counts, Plain plain, void (*function)()) {
#pragma clang cache_hint load(sorce) reuse(none) // expected-error {{use of undeclared identifier 'sorce' in '#pragma clang cache_hint'; did you mean 'source'?}}
#pragma clang cache_hint load(below) reuse(none) // expected-error {{undeclared identifier 'below' in '#pragma clang cache_hint'; expected 'counts' or 'source'}}
#pragma clang cache_hint store(count) reuse(none) // expected-error {{'count' is not a pointer, an array or a container; did you mean 'counts'?}}
#pragma clang cache_hint load(plain, function) reuse(none) // expected-error {{'plain' is not}} expected-error {{'function' is not}}
  float *below;
  for (float *ended = source; false;) {
#pragma clang cache_hint load(ended) reuse(none)
  }
  {
#pragma clang cache_hint load(ended) reuse(none) // expected-error {{undeclared identifier 'ended'}}
  }
}

void paths(Two two, Two *pointer, Hidden hidden) {
#pragma clang cache_hint load(two) reuse(none) // expected-error {{'two' holds more than one data pointer; name one, such as 'two.x', 'two.y' or 'two.plain'}}
#pragma clang cache_hint load(hidden) reuse(none) // expected-error {{'hidden' holds more than one data pointer; name a pointer to the data instead}}
#pragma clang cache_hint load(two.plian) reuse(none) // expected-error {{no data member named 'plian' in 'two'; did you mean 'plain'?}}
#pragma clang cache_hint load(two.n) reuse(none) // expected-error {{'two.n' is not a pointer}}
#pragma clang cache_hint load(pointer->plain->data) reuse(none) // expected-error {{'pointer->plain->data' is not a pointer}}
#pragma clang cache_hint load(pointer.x) reuse(none) // expected-error {{'.' needs a struct or a class, and 'pointer' is none}}
#pragma clang cache_hint load(two->x, two.x->y) reuse(none) // expected-error {{'->' needs a pointer to a struct or a class, and 'two' is none}} expected-error {{and 'two.x' is none}}
#pragma clang cache_hint load(tow.x) reuse(none) // expected-error {{undeclared identifier 'tow' in '#pragma clang cache_hint'; did you mean 'two'?}}
#pragma clang cache_hint load(this->x) reuse(none) // expected-error {{no data member named 'x' in '*this'}}
#pragma clang cache_hint load(two.) reuse(none) // expected-error {{expected the name}}
}

struct Class {
  float *grid;
  void method(float *gird) {
#pragma clang cache_hint load(this->gird) reuse(none) // expected-error {{no data member named 'gird' in '*this'; did you mean 'grid'?}}
  }
};

void syntax(float *p) { // expected-note {{move it}}
#pragma clang cache_hint reuse(none) // expected-error {{names no access; add 'load(POINTER)' or 'store(POINTER)'}}
#pragma clang cache_hint load(p) // expected-error {{has no hint}}
#pragma clang cache_hint load() reuse(none) // expected-error {{expected the name of a pointer, an array or a container in 'load'}}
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

static void clear(float *to) { *to = 0; }
void handed_on(float *p) {
#pragma clang cache_hint store(p) reuse(none) // warn-warning {{no store through 'p'; add 'reach(calls)'}}
  clear(p);
}

inline float never_compiled(float *p) {
#pragma clang cache_hint load(p) reuse(none)
  return *p;
}
#endif
