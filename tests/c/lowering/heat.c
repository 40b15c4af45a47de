// -Os, __builtin_expect and a real profile each change a decision.

// RUN: %atomcc -O2 -c %s -o %t.o -Rpass=atomcc 2>&1 | FileCheck %s --check-prefixes=CHECK,STATIC
// RUN: %atomcc -Os -c %s -o %t.o -Rpass=atomcc 2>&1 | FileCheck %s --check-prefixes=CHECK,SMALL
// RUN: %atomcc -O2 -fprofile-generate %s -o %t
// RUN: rm -f %t.profraw && env LLVM_PROFILE_FILE=%t.profraw %t
// RUN: llvm-profdata merge %t.profraw -o %t.profdata
// RUN: %atomcc -O2 -fprofile-use=%t.profdata -c %s -o %t.o -Rpass=atomcc 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PROFILE

char seen;
short odd;
int failed;

__attribute__((noinline)) void note(int value) {
#pragma clang atomic skip_unchanged(on)
  // STATIC:  or i8 became a native instruction: skip_unchanged loads first
  // PROFILE: or i8 became a native instruction: skip_unchanged loads first
  // SMALL:   or i8 became a native instruction: the result is unused{{.*}} this is the small form
  __atomic_fetch_or(&seen, value, __ATOMIC_RELAXED);

  // STATIC:  or i16 became a native instruction: skip_unchanged loads first
  // PROFILE: or i16 became a native instruction: the result is unused
  if (value % 2)
    __atomic_fetch_or(&odd, value, __ATOMIC_RELAXED);

  // CHECK:   or i32 became a native instruction: the result is unused
  if (__builtin_expect(value < 0, 0))
    __atomic_fetch_or(&failed, value, __ATOMIC_RELAXED);
}

int main(void) {
  for (int i = 0; i < 100000; i++)
    note(2 * i);
  return odd;
}
