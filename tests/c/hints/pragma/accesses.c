// A hint lands on each access through its name, and on no other.

// DEFINE: %{ir} = %x86 -gline-tables-only -S -emit-llvm %s -o -
// DEFINE: %{check} = %{ir} | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %atomcc -O0 -Wall -Werror %{check}
// RUN: %atomcc -O2 %{check}

// Apart from the hints, the IR is Clang's.
// DEFINE: %{code} = opt -S -passes=strip | sed -E 's/, ![a-z_.]+ ![0-9]+//g; /^(!|;|$)/d'
// RUN: %atomcc %{ir} | %{code} > %t.ours
// RUN: %clang %{ir} | %{code} | diff - %t.ours

#define KEEP __asm__ volatile("" ::: "memory")
void use(float);
struct Big { float values[64]; };
struct Node { struct Node *next; int value, bits : 3; };
float table[16], *global;

void pointers(float *src, float *dst, long i) {
  float *same = src;
  use(src[0]);
  {
#pragma clang cache_hint load(src, global) t.k(in)
#pragma clang cache_hint store(dst) t.k(out)
    use(src[i]); // CHECK: [[@LINE]]: load.0 t.k=in
    use(*(src + 2 * i - 1)); // CHECK: [[@LINE]]: load.0 t.k=in
    use(*src++); // CHECK: [[@LINE]]: load.0 t.k=in
    use(((char *)global)[1]); // CHECK: [[@LINE]]: load.0 t.k=in
    dst[i] += 1; // CHECK: [[@LINE]]: store.0 t.k=out
    KEEP;
    src[i] = dst[1];
    use(same[i]);
    float *copy = src + 4;
    use(*copy); // CHECK: [[@LINE]]: load.0 t.k=in
    use(*(i ? src : same));
    {
      float *src = dst;
      use(src[3]);
    }
  }
  use(src[i]);
}

void arrays(int i) {
  float local[8];
  __asm__ volatile("" : : "r"(local) : "memory");
  {
#pragma clang cache_hint load(table, local) store(table) t.k(1)
    static float *const constant = table + 1;
    _Static_assert(sizeof table == 64, "");
    (void)table;
    use(table[i]); // CHECK: [[@LINE]]: load.0 t.k=1
    use(table[0]); // CHECK: [[@LINE]]: load.0 t.k=1
    use(*local); // CHECK: [[@LINE]]: load.0 t.k=1
    table[1]++; // CHECK: [[@LINE]]: load.0 t.k=1
    // CHECK: [[@LINE-1]]: store.0 t.k=1
    KEEP;
    use(*constant);
  }
  use(table[0]);
}

void members(struct Node *node, float **rows) {
#pragma clang cache_hint load(node, rows) t.k(1)
  use(node->bits); // CHECK: [[@LINE]]: load.0 t.k=1
  use(node->next // CHECK: [[@LINE]]: load.0 t.k=1
          ->value);
  use(
      rows[1] // CHECK: [[@LINE]]: load.0 t.k=1
          [2]);
}

void copies(struct Big *to, struct Big *from, int *counter, long n) {
#pragma clang cache_hint load(from, counter) t.k(in)
#pragma clang cache_hint store(to) t.k(out)
  to[0] = from[1]; // CHECK: [[@LINE]]: memcpy.0 t.k=out
  // CHECK: [[@LINE-1]]: memcpy.1 t.k=in
  KEEP;
  __builtin_memmove(from, to, n);
  __builtin_memset(to, 0, n); // CHECK: [[@LINE]]: memset.0 t.k=out
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); // CHECK: [[@LINE]]: atomicrmw.0 t.k=in
}

void precedence(float *p) {
#pragma clang cache_hint load(p) t.a(outer) t.b(outer)
  {
#pragma clang cache_hint load(p) t.a(first) t.c(1)
#pragma clang cache_hint load(p) t.a(inner)
    use(*p); // CHECK: [[@LINE]]: load.0 t.a=inner t.b=outer t.c=1
  }
  use(*p); // CHECK: [[@LINE]]: load.0 t.a=outer t.b=outer
}

// In C, `this` is a name like any other.
void paths(struct Node *this) {
#pragma clang cache_hint load(this->next) t.k(1)
  use(this->next->value); // CHECK: [[@LINE]]: load.0 t.k=1
  use(this->value);
}
