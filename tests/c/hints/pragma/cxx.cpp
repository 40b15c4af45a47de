// Names resolve as C++ resolves them, and hints follow views, also through a precompiled header.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -O1 -gline-tables-only -Werror
// DEFINE: %{check} = -S -emit-llvm -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %{cxx} %s %{check}
// RUN: %{cxx} %s -stdlib=libc++ %{check}
// RUN: %{cxx} -xc++-header %s -o %t.pch
// RUN: echo | %{cxx} -include-pch %t.pch -xc++ - %{check}

#include <atomic>
#include <span>

void use(float);
namespace space { float *far; }

struct Base { float *inherited; };
struct Class : Base {
  [[gnu::used]] void method(float *hides, Class &other) {
#pragma clang cache_hint load(later, inherited, hides) t.k(1)
    use(later[0]); // CHECK: [[@LINE]]: load.0 t.k=1
    use(this->later[1]); // CHECK: [[@LINE]]: load.0 t.k=1
    use(*inherited); // CHECK: [[@LINE]]: load.0 t.k=1
    use(*hides); // CHECK: [[@LINE]]: load.0 t.k=1
    use(*this->hides);
    use(*other.later);
  }
  float *later, *hides;
};

template <class P> struct Template { void method(P declared); };
template <class P> void Template<P>::method(P p) {
#pragma clang cache_hint load(p) t.k(2)
  use(p[0]); // CHECK: [[@LINE]]: load.0 t.k=2
}
template struct Template<float *>;

void lambdas(float *p, float (&array)[4]) {
  using namespace space;
  {
#pragma clang cache_hint load(p, far, array) t.k(3)
    [=](auto i) { use(p[i]); }(1); // CHECK: [[@LINE]]: load.0 t.k=3
    [&] { use(*far); }(); // CHECK: [[@LINE]]: load.0 t.k=3
    [&] {
#pragma clang cache_hint load(array) t.j(4)
      use(array[2]);
    }(); // CHECK: {{[0-9]+}}: load.0 t.j=4 t.k=3
    [p = p + 1] { use(*p); }(); // CHECK: [[@LINE]]: load.0 t.k=3
  }
}

void views(std::span<const float> in, std::span<float> out, int *counter, long n) {
#pragma clang cache_hint load(in) t.k(in)
#pragma clang cache_hint store(out, counter) t.k(out)
  out[n] = 2 * in[n]; // CHECK: [[@LINE]]: load.0 t.k=in
  // CHECK: [[@LINE-1]]: store.0 t.k=out
  use(in.size());
  use(in.subspan(4).front()); // CHECK: [[@LINE]]: load.0 t.k=in
  use(*in.data()); // CHECK: [[@LINE]]: load.0 t.k=in
  std::atomic_ref(*counter).fetch_add(1); // CHECK: [[@LINE]]: atomicrmw.0 t.k=out
}

float table[64];
void ranges(std::span<float> span) {
#pragma clang cache_hint load(table) store(span) t.k(6)
  for (float value : table) // CHECK: [[@LINE]]: load.0 t.k=6
    use(value);
  for (float &element : span) {
    use(0);
    element = 1; // CHECK: [[@LINE]]: store.0 t.k=6
  }
}

constexpr int first(const int *p) {
#pragma clang cache_hint load(p) t.k(5)
  return p[0];
}
constexpr int list[] = {7};
int folded() { return first(list) == 7 ? 1 : throw 0; }
