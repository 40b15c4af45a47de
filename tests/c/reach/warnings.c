// What a pragma does not reach is said, with the cure.

// DEFINE: %{cc} = %atomcc %gfx90a -O2 -fopenmp -S %s -o %t.s
// RUN: %{cc} -Xclang -verify

// These warnings are not ones that `-Werror` knew, so only their name makes them errors.
// RUN: %{cc} -Werror 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %{cc} -Werror=ignored-pragmas 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: %{cc} -Wno-ignored-pragmas 2>&1 | count 0
// RUN: %{cc} -w 2>&1 | count 0
// CHECK: warning: {{.*}} [-Wignored-pragmas]
// ERROR: error: {{.*}} [-Werror,-Wignored-pragmas]

// The command line's restrictions get one too.
// RUN: %{cc} -Werror -Wno-ignored-pragmas -fatomic=no_fine_grained_memory:off 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: warnings.c:{{[0-9:]+}} warning: '-fatomic=no_fine_grained_memory:off' does not reach an atomic that is a builtin for one instruction

#define SET(cell) __atomic_fetch_or(cell, 1, __ATOMIC_RELAXED)

static void helper(int *cell) { SET(cell); } // expected-note 2 {{the atomic is here}}
static void middle(int *cell) { helper(cell); }
static void adds_nothing(int *cell) { *cell = 0; }
static void decides_for_itself(int *cell) {
#pragma clang atomic no_remote_memory(on)
  SET(cell);
}

void idle_promise(int *cells, int count) {
#pragma clang atomic combine(on) // expected-warning {{'combine(on)' reaches no atomic: it misses one in a function that is no wrapper; add 'reach(calls)'}}
  for (int i = 0; i < count; i++)
    middle(cells); // expected-note {{this call leads to the atomic}}
}

void critical(int *cell) {
#pragma clang atomic backoff(on) // expected-warning {{'omp critical' takes a lock instead; write 'omp atomic'}}
#pragma omp critical // expected-note {{this is a lock}}
  *cell += 1;
}

void partly(int *cell) {
#pragma clang atomic no_remote_memory(off) // expected-warning {{'no_remote_memory(off)' does not reach an atomic in a function that is no wrapper; add 'reach(calls)'}}
  SET(cell), adds_nothing(cell), decides_for_itself(cell);
  middle(cell); // expected-note {{this call leads to the atomic}}
}

void cured(int *cell) {
#pragma clang atomic no_remote_memory(off) reach(calls)
  middle(cell);
}

void builtin(int *cell, __amdgpu_buffer_rsrc_t buffer) {
#pragma clang atomic no_fine_grained_memory(off) // expected-warning {{does not reach an atomic that is a builtin for one instruction}}
  SET(cell);
  __builtin_amdgcn_raw_ptr_buffer_atomic_fadd_f32(1, buffer, 0, 0, 0); // expected-note {{the atomic is here}}
}

void assembly(int *cell) {
#pragma clang atomic lowering(cas) // expected-warning {{does not reach an atomic in inline assembly}}
  SET(cell);
  __asm__ volatile("flat_atomic_or %0, %1" ::"v"(cell), "v"(1) : "memory"); // expected-note {{the atomic is here}}
}

__attribute__((weak)) void replaceable(int *cell) { SET(cell); } // expected-note {{the atomic is here}}
static void pointed_to(long *cell) { SET(cell); }                // expected-note {{the atomic is here}}
void (*pointer)(long *) = pointed_to;

void not_followed(int *cell, long *wide) {
  // expected-warning@+2 {{does not reach an atomic in a function that is weak}}
  // expected-warning@+1 {{does not reach an atomic that may be behind a call through a pointer}}
#pragma clang atomic no_remote_memory(off) reach(calls)
  SET(cell);
  replaceable(cell); // expected-note {{this call leads to the atomic}}
  pointer(wide);     // expected-note {{this call leads to the atomic}}
}
