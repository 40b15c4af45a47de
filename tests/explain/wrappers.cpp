// An atomic in a wrapper is reported, and remarked on, at the user's line.

// DEFINE: %{flags} = -std=c++20
// RUN: atomtool explain %s --format json -- %{flags} -O0 | %rows | FileCheck %s
// RUN: atomtool explain %s --format json -- %{flags} -O2 | %rows | FileCheck %s
// RUN: atomtool explain %s --format json -- %{flags} -O0 -stdlib=libc++ | %rows \
// RUN:   | FileCheck %s --implicit-check-not=/include/ --check-prefix=LIBCXX
// RUN: %atomcxx %{flags} -O0 -c %s -o %t.o -Rpass=atomcc -Xclang -verify
// RUN: %atomcxx %{flags} -O2 -c %s -o %t.o -Rpass=atomcc -Xclang -verify

// Asking for the report changes no code.
// RUN: %atomcxx %{flags} -O2 -c %s -o %t.o
// RUN: %atomcxx %{flags} -O2 -c %s -o %t.reported.o -fplugin-arg-atomcc-report=%t.json
// RUN: cmp %t.o %t.reported.o
// RUN: %atomcxx %{flags} -O0 -c %s -o %t.o
// RUN: %atomcxx %{flags} -O0 -c %s -o %t.reported.o -fplugin-arg-atomcc-report=%t.json
// RUN: cmp %t.o %t.reported.o
// RUN: not %atomcxx %{flags} -c %s -o %t.o -fplugin-arg-atomcc-report=%t/no/folder 2>&1 \
// RUN:   | grep "error: cannot write the report"

#include <atomic>

void unannotated(std::atomic<int> &a, std::atomic<int> &b) {
  a.fetch_add(1); // expected-remark {{atomic add i32 is left to LLVM}}
  // CHECK: wrappers.cpp:[[#@LINE-1]] unannotated {{.*}} add i32 {{.*}} via=fetch_add
  // LIBCXX: wrappers.cpp:[[#@LINE-2]] unannotated
  ++b; // expected-remark {{atomic add i32 is left to LLVM}}
  // CHECK-NEXT: :[[#@LINE-1]] unannotated {{.*}} add i32 {{.*}} via=operator++
}

void annotated(std::atomic<int> &a) {
#pragma clang atomic lowering(cas)
  ++a; // expected-remark {{atomic add i32 became a CAS loop}}
  // CHECK-NEXT: :[[#@LINE-1]] annotated {{.*}} cas {{.*}} lowering(cas)@caller-pragma:[[#@LINE-2]]
}

void loop_in_header(std::atomic<float> &a) {
  a.fetch_add(1); // expected-remark {{in an annotated block it would become one atomic fadd}}
  // CHECK-NEXT: :[[#@LINE-1]] loop_in_header {{.*}} fadd f32 source-loop {{.*}} via=fetch_add
}

void loop_here(std::atomic<int> &a) {
  int old = 0;
  a.compare_exchange_weak(old, 1);
  while (!a.compare_exchange_weak(old, old * 3)) {} // expected-remark {{stays a loop}}
  // CHECK-NEXT: :[[#@LINE-1]] loop_here {{.*}} source-loop
}
// CHECK-NEXT: end
