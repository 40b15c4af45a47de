// A name may be a path of members, and a hint reaches that member however the block gets to it.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -gline-tables-only -Werror
// DEFINE: %{check} = -S -emit-llvm -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %{cxx} %x86 %s %{check}
// RUN: %{cxx} %gfx90a %s %{check}
// RUN: %{cxx} -xc++-header %s -o %t.pch
// RUN: echo | %{cxx} -include-pch %t.pch -xc++ - %{check}

void use(float);

struct Fields {
  int count;
  float *x, *y;
  float weights[4], scale;
  float &at(int i) { return x[i]; }
};
struct Mesh {
  Fields near, *far;
  float *&shared;
  union {
    long bits;
    float *tagged;
  };
};
Fields global;

void members(Fields a, Fields b, Mesh *mesh, int i) {
#pragma clang cache_hint load(a.x, a.weights, global.y, global.weights) t.k(in)
#pragma clang cache_hint store(mesh->near.y, mesh->far->x, mesh->shared, mesh->tagged) t.k(out)
  use(a.x[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(a.at(i)); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(a.weights[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(a.weights[3]); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(a.y[i] + b.x[i] + b.at(i) + a.scale + a.count);
  use(global.y[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  for (float weight : global.weights) // CHECK-DAG: [[@LINE]]: load.0 t.k=in
    use(weight);
  use(global.x[i] + global.count);
  mesh->near.y[i] = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  (*mesh).far->at(i) = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  mesh->shared[i] = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  mesh->tagged[i] = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  mesh->near.x[i] = mesh->far->y[i] = mesh[1].near.y[i] = 1;
  mesh->near.y = nullptr;
}

struct Solver {
  float *other, *grid;
  Fields fields;
  float sample(int i) { return grid[i]; } // CHECK-DAG: [[@LINE]]: load.0 t.k=calls
  float first() { return *grid; }
  [[gnu::used]] void step(float *grid, int i) {
#pragma clang cache_hint load(this->grid, fields.y) t.k(own)
    use(this->grid[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=own
    use(this->fields.y[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=own
    use(grid[i] + other[i] + first());
    [*this, i] { use(this->grid[i]); }(); // CHECK-DAG: [[@LINE]]: load.0 t.k=own
  }
  [[gnu::used]] void reaching(int i) {
#pragma clang cache_hint load(grid) t.k(calls) reach(calls)
    use(sample(i));
  }
};

// Only the instances have the members of a dependent base.
template <class T> struct Base {
  T *p, *q, *unhinted;
  static inline T *pool;
};
template <class T> struct Derived : Base<T> {
  using Base<T>::p;
  using Base<T>::pool;
  void run(T *unhinted) {
#pragma clang cache_hint load(p, pool) t.k(using)
#pragma clang cache_hint load(this->q) t.k(this)
    use(*p); // CHECK-DAG: [[@LINE]]: load.0 t.k=using
    use(*pool); // CHECK-DAG: [[@LINE]]: load.0 t.k=using
    use(*this->q); // CHECK-DAG: [[@LINE]]: load.0 t.k=this
    use(*unhinted + *this->unhinted);
  }
};
template struct Derived<float>;

template <class T> void dependent(T *object) {
#pragma clang cache_hint load(object->y) t.k(instance)
  use(*object->y); // CHECK-DAG: [[@LINE]]: load.0 t.k=instance
  use(*object->x);
}
template void dependent(Fields *);

// Hints on an object and on its pointer add up.
struct Line { float *data; };
void both(Line line) {
#pragma clang cache_hint load(line) t.a(1) t.b(1)
#pragma clang cache_hint load(line.data) t.b(2)
  use(*line.data); // CHECK-DAG: [[@LINE]]: load.0 t.a=1 t.b=2
}
