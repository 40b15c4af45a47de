// RUN: %atomcc %x86 -gline-tables-only -S -emit-llvm %s -o - | %hints | FileCheck %s -DSTORE=0
// RUN: %atomcc %x86 -gline-tables-only -S -emit-llvm %s -o - -fcache-hint-format=llvm23 | %hints | FileCheck %s -DSTORE=1
// RUN: not %atomcc -fsyntax-only %s -fcache-hint-format=new 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: invalid value 'new' in '-fcache-hint-format='; expected 'rfc' or 'llvm23'

void store(int *p) {
#pragma clang cache_hint store(p) nvvm.l2_cache_hint(0x10) nvvm.l2_prefetch_size(128B) my.key("text")
  *p = 1; // CHECK: [[@LINE]]: store.[[STORE]] my.key=text nvvm.l2_cache_hint=16 nvvm.l2_prefetch_size=128B
}
