// Raising leaves the rest of the function its variables and metadata, and counters their counts.

// RUN: %atomcc %x86 -g -S -emit-llvm %s -o - | FileCheck %s --check-prefix DEBUG
// DEBUG-LABEL: define {{.*}} @add(
// DEBUG-SAME: [[ATTRIBUTES:#[0-9]+]]
// DEBUG-NOT: ptrtoint
// DEBUG-COUNT-5: #dbg_declare
// DEBUG: store {{.*}} !nontemporal
// DEBUG: atomicrmw fadd {{.*}} !dbg [[PLACE:![0-9]+]]
// DEBUG: attributes [[ATTRIBUTES]] = {{.*}} optnone
// DEBUG: [[PLACE]] = !DILocation(line: [[#@LINE + 25]],

// RUN: %atomcc -fprofile-instr-generate=%t.profraw -fcoverage-mapping %s -o %t && %t
// RUN: llvm-profdata merge %t.profraw -o %t.profdata
// RUN: llvm-cov show %t -instr-profile %t.profdata | FileCheck %s --check-prefix COVERAGE
// RUN: %atomcc -O2 -fprofile-instr-use=%t.profdata -Werror -S -emit-llvm %s -o - | not grep cmpxchg
// RUN: %atomcc -O2 -fprofile-instr-generate -S -emit-llvm %s -o - | not grep cmpxchg
// RUN: %atomcc -O2 -fprofile-generate -S -emit-llvm %s -o - | not grep cmpxchg

// RUN: %atomcc -fsanitize=thread -Rpass=atomcc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix TSAN
// TSAN: stays a loop: ThreadSanitizer

static float sum(float a, float b) {
  return a + b; // COVERAGE: {{^ *}}[[#@LINE]]| 7|
}

float add(float *p, float v, float *log) {
#pragma clang atomic lowering(auto)
  float twice = 2 * v, unrelated = v + 1;
  __builtin_nontemporal_store(unrelated, log);
  float old = *p, new;
  do {
    new = sum(old, twice); // COVERAGE: {{^ *}}[[#@LINE]]| 7|
  } while (
      // The line that the update keeps:
      !__atomic_compare_exchange(p, &old, &new, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return new;
}

int main(void) {
  float cell = 0, log;
  for (int i = 0; i < 7; i++)
    add(&cell, 1, &log);
  return cell != 14;
}
