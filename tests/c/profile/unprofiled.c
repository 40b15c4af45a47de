// A function can refuse probes, as an ifunc's resolver must: it runs before thread-local storage exists.
// RUN: %atomcc -O0 -fatomic-profile %s -o %t && env ATOMCC_PROFILE=%t.profile %t && %sites %t.profile | FileCheck %s
// RUN: %atomcc -O2 -fatomic-profile %s -o %t && env ATOMCC_PROFILE=%t.profile %t && %sites %t.profile | FileCheck %s
// CHECK: sites=1

int resolved, calls;

// CHECK-NEXT: unprofiled.c:[[@LINE+1]] add atomics=1
static int chosen(void) { return __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED); }

__attribute__((no_profile_instrument_function)) static void *resolve(void) {
  __atomic_fetch_add(&resolved, 1, __ATOMIC_RELAXED);
  return chosen;
}

int dispatched(void) __attribute__((ifunc("resolve")));
int main(void) { return dispatched(); }
