// Clang, opt and atomtool run one list of passes. Each combines, and leaves no carrier or mark.

// RUN: %atomcc %x86 -O2 -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --check-prefix=INPUT < %t.ll
// INPUT: llvm.annotation
// INPUT: atomicrmw add {{.*}} !atomcc.combine

// DEFINE: %{check} = FileCheck %s --implicit-check-not=carrier --implicit-check-not=llvm.annotation \
// DEFINE:   --implicit-check-not=volatile --implicit-check-not=atomcc.combine
// RUN: %atomcc %x86 -O2 -S -emit-llvm -fatomic-lower=all %s -o - | %{check}
// RUN: opt -load-pass-plugin=%plugin -O2 -S %t.ll | %{check}
// RUN: opt -load-pass-plugin=%plugin -passes=atomcc-combine,atomcc-lower -S %t.ll | %{check}
// RUN: atomtool lower --remarks %t.ll 2> %t.remarks | %{check}
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// REMARK: hosts.c:[[#@LINE+13]]:5: remark: in function 'sum': atomic add i64 is combined

// Bitcode for a link has carriers.
// RUN: %atomcc %x86 -O2 -flto -c %s -o %t.bc && llvm-dis %t.bc -o - | grep -q carrier
// RUN: atomtool lower %t.bc | %{check}
// RUN: opt -load-pass-plugin=%plugin -passes=atomcc-lower -S %t.bc | %{check}

// CHECK-LABEL: @sum(
// CHECK:       = add {{.*}}i64
// CHECK:       atomicrmw add
void sum(long *total, const long *terms, long count) {
#pragma clang atomic combine(on) lowering(native)
  for (long i = 0; i < count; i++)
    __atomic_fetch_add(total, terms[i], __ATOMIC_RELAXED);
}
