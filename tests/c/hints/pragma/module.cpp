// A template in a module keeps its names, which its importer's containers then give a meaning.

// RUN: split-file --leading-lines %s %t && cd %t
// DEFINE: %{cxx} = %atomcxx -std=c++20 -gline-tables-only -Werror
// DEFINE: %{check} = -S -emit-llvm use.cpp -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %{cxx} --precompile scale.cppm -o full.pcm
// RUN: %{cxx} -fmodule-file=scale=full.pcm %{check}
// RUN: %{cxx} -fmodules-reduced-bmi -fmodule-output=reduced.pcm -c scale.cppm
// RUN: %{cxx} -fmodule-file=scale=reduced.pcm %{check}

//--- scale.cppm
export module scale;
export template <class Out, class In> void scale(Out &out, const In &in) {
#pragma clang cache_hint store(out) load(in.values) t.k(1)
  auto *row = &out[8];
  auto set = [](float &cell, float value) { cell = value; }; // CHECK-DAG: [[@LINE]]: store.0 t.k=1
  set(*row, in.values[0]); // CHECK-DAG: [[@LINE]]: load.0 t.k=1
  out[1] = in.weights[0] + 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=1
}

//--- use.cpp
import scale;
class Line {
  float *data;

public:
  float &operator[](int i) const { return data[i]; }
};
struct Input { Line weights, values; };
void use(Line out, Input in) { scale(out, in); }
