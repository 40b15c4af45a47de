// A name may be an object of any class that holds one data pointer. Each ABI passes them its own way.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -gline-tables-only -Werror %s
// DEFINE: %{check} = -S -emit-llvm -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %{cxx} %x86 %{check}
// RUN: %{cxx} --target=aarch64-linux-gnu %{check}
// RUN: %{cxx} --target=riscv32-linux-gnu %{check}
// RUN: %{cxx} %gfx90a %{check}
// RUN: %{cxx} %nvptx -march=sm_80 %{check}

void use(float);

// A counted handle under a base class, with an accessor between it and the data.
struct Record { virtual ~Record(); int count; };
class Tracker {
  union { Record *record; unsigned long bits; };

public:
  Tracker(const Tracker &other) : bits(other.bits) { record->count++; }
  ~Tracker() { record->count--; }
};
class Handle {
  Tracker tracker;
  float *pointer;

public:
  float *get() const { return pointer; }
};
struct Accessor {
  float &access(const Handle &handle, long i) const { return handle.get()[i]; }
};
class Storage {
protected:
  long stride;
  Handle handle;
  [[no_unique_address]] Accessor accessor;
};
struct Grid : Storage {
  float &operator()(long i, long j) const { return accessor.access(handle, i * stride + j); }
};

void counted(Grid in, const Grid &out, const Grid &other) {
#pragma clang cache_hint load(in) t.k(in)
#pragma clang cache_hint store(out) t.k(out)
  use(in(1, 2)); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  out(1, 2) = other(1, 2); // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  Grid copy = out;
  copy(0, 0) = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  auto &alias = in;
  use(alias(0, 0)); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
}

// The class's own functions need no `reach(calls)`, nor do those of the objects that they return.
struct Cell {
  float *address;
  void operator=(float value) { *address = value; } // CHECK-DAG: [[@LINE]]: store.0 t.k=own
};
struct Slice {
  int size;
  float *data;
  float get(int i) const { return data[i]; } // CHECK-DAG: [[@LINE]]: load.0 t.k=own
  Cell operator[](int i) const { return {data + i}; }
  Slice from(int i) const { return {size - i, data + i}; }
};
static float not_reached(Slice slice) { return *slice.data; }

void accessors(Slice slice) {
#pragma clang cache_hint load(slice) store(slice) t.k(own)
  slice.from(2)[1] = slice.get(0);
  use(not_reached(slice) + slice.size);
}

static float reached(Slice slice, Slice other) {
  use(*other.data);
  return *slice.data; // CHECK-DAG: [[@LINE]]: load.0 t.k=calls
}
void helpers(Slice slice, Slice other) {
#pragma clang cache_hint load(slice) t.k(calls) reach(calls)
  use(reached(slice, other));
}

// Its elements' type tells the data from an allocator's state.
struct Pool { long used; };
class Buffer {
  Pool *pool;
  float *first, *last;

public:
  using value_type = float;
  float *begin() const { return first; }
  float *end() const { return last; }
  long &used() const { return pool->used; }
};
void pooled(const Buffer &buffer) {
#pragma clang cache_hint load(buffer) t.k(pooled)
  for (float value : buffer) // CHECK-DAG: [[@LINE]]: load.0 t.k=pooled
    use(value);
  use(buffer.end()[-1]); // CHECK-DAG: [[@LINE]]: load.0 t.k=pooled
  use(buffer.used());
}

// Every pointer of a view is data.
struct SparseView { float *values; int *columns; };
void sparse(SparseView row) {
#pragma clang cache_hint load(row) t.k(view)
  use(*row.values); // CHECK-DAG: [[@LINE]]: load.0 t.k=view
  use(*row.columns); // CHECK-DAG: [[@LINE]]: load.0 t.k=view
}
