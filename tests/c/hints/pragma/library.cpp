// The standard containers, of both libraries.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -O1 -fno-exceptions -gline-tables-only -Werror %s
// DEFINE: %{check} = -S -emit-llvm -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=t.k
// RUN: %{cxx} %{check}
// RUN: %{cxx} -stdlib=libc++ %{check}

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

void use(float);

void elements(const std::vector<float> &in, std::vector<float> &out, std::vector<float> &other, int i) {
#pragma clang cache_hint load(in) t.k(in)
#pragma clang cache_hint store(out) t.k(out)
  use(in[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(in.at(i)); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(in.back()); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(in.data()[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  use(in.size() + other[i]);
  for (auto at = in.rbegin(); at != in.rend(); ++at)
    use(*at); // CHECK-DAG: [[@LINE]]: load.0 t.k=in
  for (float &element : out) {
    use(0);
    element = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=out
  }
}

float algorithm(const std::vector<float> &in) {
#pragma clang cache_hint load(in) t.k(sum)
  return std::accumulate(in.begin(), in.end(), 0.f); // CHECK-DAG: {{.*}}: load.0 t.k=sum
}

// A copy has data of its own.
void copied(const std::vector<float> &in) {
#pragma clang cache_hint load(in) t.j(1)
  std::vector<float> copy = in;
  use(in[0]);
  use(copy[1]); // CHECK-DAG: [[@LINE-1]]: load.0 t.j=1
}

struct Particles { std::vector<float> x, y; };
void owners(std::unique_ptr<Particles> &all, std::unique_ptr<float[]> &unique, std::shared_ptr<float[]> &shared) {
#pragma clang cache_hint load(all->y, unique, shared) t.k(owned)
  use(all->y[0]); // CHECK-DAG: [[@LINE]]: load.0 t.k=owned
  use(all->x[0]);
  use(unique[0]); // CHECK-DAG: [[@LINE]]: load.0 t.k=owned
  use(shared[0]); // CHECK-DAG: [[@LINE]]: load.0 t.k=owned
  use(shared.use_count());
}

void algorithms(std::vector<float> &out) {
#pragma clang cache_hint store(out) t.k(each)
  std::for_each(out.begin(), out.end(), [](float &x) { x = x / 3; }); // CHECK-DAG: {{.*}}: store.0 t.k=each
}

struct Table { float scale; std::array<float, 8> entries; float offset; };
void arrays(Table &table, std::span<float> part, int i) {
#pragma clang cache_hint load(table.entries, part) t.k(array)
  use(table.entries[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=array
  use(table.scale + table.offset);
  use(part.subspan(2).front()); // CHECK-DAG: [[@LINE]]: load.0 t.k=array
}
