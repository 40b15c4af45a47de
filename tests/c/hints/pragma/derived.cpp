// A hint follows the pointers that its block derives from the name, and only inside the block.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -gline-tables-only -Werror %s
// DEFINE: %{check} = -S -emit-llvm -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %{cxx} %x86 %{check}
// RUN: %{cxx} %gfx90a %{check}
// RUN: %{cxx} -o %t.pch -Xclang -emit-pch -c
// RUN: echo | %atomcxx -std=c++20 -gline-tables-only -include-pch %t.pch -xc++ - %{check}

void use(float);
void change(float **);
struct Pair { float *first, *second; };
struct Node { Node *next; float value; };
float table[64];

void variables(float *p, float *other, int i) {
  float *before = p, *outer = other;
  {
#pragma clang cache_hint load(p, table) t.k(1)
    float *row = p + 8 * i, *cell = row + 1;
    use(*cell); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
    const float &element = p[i];
    use(element); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
    float *start = table;
    use(*start); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
    for (outer = p; outer != p + i; outer++)
      use(*outer); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
    use(*(i ? p : table)); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
    float &constant = table[3];
    use(constant); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
    use(*before);
  }
  use(*outer);
}

void reassigned(float *p, float *other, int i) {
#pragma clang cache_hint load(p) t.k(2)
  float *q = p;
  use(*q); // CHECK-DAG: [[@LINE]]: load.0 t.k=2
  q = other;
  use(*q);
  if (i)
    q = p;
  use(*q);
  float *by_reference = p, *&alias = by_reference, *by_call = p;
  alias = other;
  change(&by_call);
  use(*by_reference + *by_call);
}

void fields(float *p, float *other) {
#pragma clang cache_hint load(p) t.k(3)
  Pair pair = {other, p}, copy = pair;
  use(*copy.second); // CHECK-DAG: [[@LINE]]: load.0 t.k=3
  use(*copy.first);
  auto [first, second] = pair;
  use(*second); // CHECK-DAG: [[@LINE]]: load.0 t.k=3
  use(*first);
}

// What is loaded from the data is other memory.
void chasing(Node *head) {
#pragma clang cache_hint load(head) t.k(4)
  use(head->value); // CHECK-DAG: [[@LINE]]: load.0 t.k=4
  for (Node *node = head; node; node = node->next)
    use(node->value);
}

void nested(float *p, float *inner) {
#pragma clang cache_hint load(p) t.k(5)
  float *q = p;
  {
#pragma clang cache_hint load(inner) t.k(6)
    use(*q); // CHECK-DAG: [[@LINE]]: load.0 t.k=5
    q = inner;
    use(*q); // CHECK-DAG: [[@LINE]]: load.0 t.k=6
  }
  use(*q);
}

static float helper(const float *from) { return *from; }
static float reached(Pair pair) {
  use(*pair.first);
  return *pair.second; // CHECK-DAG: [[@LINE]]: load.0 t.k=8
}
static float aligned(float *address) {
  return *(float *)((unsigned long)address & ~3ul); // CHECK-DAG: [[@LINE]]: load.0 t.k=8
}
template <class F> static void twice(F f) { f(0), f(1); }

void lambdas(float *p, float *other) {
#pragma clang cache_hint load(p) t.k(7)
  float *row = p + 8;
  [=] { use(*row); }(); // CHECK-DAG: [[@LINE]]: load.0 t.k=7
  [&] { use(*row); }(); // CHECK-DAG: [[@LINE]]: load.0 t.k=7
  auto later = [cell = p + 1, unhinted = other] {
    use(*cell); // CHECK-DAG: [[@LINE]]: load.0 t.k=7
    use(*unhinted + helper(cell));
  };
  later();
}

void calls(float *p, float *other) {
#pragma clang cache_hint load(p) t.k(8) reach(calls)
  float *row = p + 8;
  use(reached({other, row}) + aligned(row));
  twice([=](int i) { use(row[i]); }); // CHECK-DAG: [[@LINE]]: load.0 t.k=8
}

// A lambda's own pragma may name whatever it has captured.
void captures(float *p, Pair pair, float *other) {
  [=, &other, renamed = p + 1] {
#pragma clang cache_hint load(p, pair.first, other, renamed) t.k(9)
    use(*p); // CHECK-DAG: [[@LINE]]: load.0 t.k=9
    use(*pair.first); // CHECK-DAG: [[@LINE]]: load.0 t.k=9
    use(*other); // CHECK-DAG: [[@LINE]]: load.0 t.k=9
    use(*renamed); // CHECK-DAG: [[@LINE]]: load.0 t.k=9
    use(*pair.second);
  }();
}

// A variable may be changed through its address, wherever the block keeps that.
struct Holder { long other; float **at; };
float **escaped;
void changed_indirectly(float *p, float *other, int i) {
#pragma clang cache_hint load(p) t.k(10)
  float *captured = p, *copied = p, *held = p, *global = p, *advanced = p;
  [&] { captured = other; }();
  use(*captured);
  auto set = [&] { copied = other; };
  auto copy = set;
  twice([&](int) { advanced++; });
  copy();
  use(*copied);
  Holder holder = {0, &held};
  *holder.at = other;
  use(*held);
  escaped = &global;
  use(*global);
  use(*advanced); // CHECK-DAG: [[@LINE]]: load.0 t.k=10
  Pair pairs[2] = {{p, p}, {p, p}}, others = {other, other}, pair = {p, p}, *once = &pair, **again = &once;
  pairs[i] = others;
  use(*pairs[1].second);
  (*again)->first = other;
  use(*pair.first);
  use(*pair.second); // CHECK-DAG: [[@LINE]]: load.0 t.k=10
}

// Only a lambda of the block takes a hint with an argument.
void arguments(float *p) {
  auto outside = [](float *from) { use(*from); };
  {
#pragma clang cache_hint load(p) t.k(11)
    auto inside = [](float *from) { use(*from); }; // CHECK-DAG: [[@LINE]]: load.0 t.k=11
    inside(p), outside(p);
  }
}
