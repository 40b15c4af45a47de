// The other kinds of metadata that carry a hint say nothing to their own readers.

// DEFINE: %{flags} = %x86 -O2 -g0 -S %s
// RUN: %atomcc %{flags} -w -o %t.s -mllvm -print-before=ipsccp 2>&1 | sed 1d > %t.ours.ll
// RUN: %clang %{flags} -w -o %t.s -mllvm -print-before=ipsccp 2>&1 | sed 1d > %t.stock.ll
// RUN: FileCheck %s --check-prefix=CARRIED < %t.ours.ll
// CARRIED: load {{.*}} !noalias {{.*}} !llvm.preserve.access.index {{.*}} !annotation

// `!noalias`: alias analysis gives the answers that it gives without the hints.
// DEFINE: %{aliases} = opt -passes=aa-eval -evaluate-aa-metadata -print-all-alias-modref-info -disable-output
// RUN: %{aliases} %t.ours.ll 2>&1 | grep -oE "^ +[A-Za-z]+Alias|[0-9]+ .* responses" > %t.ours
// RUN: %{aliases} %t.stock.ll 2>&1 | grep -oE "^ +[A-Za-z]+Alias|[0-9]+ .* responses" | diff - %t.ours
// RUN: grep -q MayAlias %t.ours

// `!annotation`: LLVM counts annotated instructions in a remark. It would count the carriers.
// RUN: opt -passes=annotation-remarks -pass-remarks-analysis=. -disable-output %t.ours.ll 2>&1 | grep Annotated
// RUN: %atomcc %{flags} -w -o %t.s -Rpass-analysis=annotation-remarks 2>&1 | count 0

// `!llvm.preserve.access.index`: only BPF's passes read it, and they make the code that Clang does.
// RUN: %atomcc --target=bpf -O2 -g -S %s -o - | grep -E "^\s+[a-z*]" > %t.ours
// RUN: %clang -w --target=bpf -O2 -g -S %s -o - | grep -E "^\s+[a-z*]" | diff - %t.ours

struct __attribute__((preserve_access_index)) pair {
  int first, second;
};

int shuffle(struct pair *one, int *other, int *plain) {
#pragma clang cache_hint load(one) store(other) x86.locality(nontemporal)
  *other = one->second;
  *plain = 1;
  return one->second + *other;
}
