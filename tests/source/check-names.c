// The compiler ignores a misspelt pragma, so only `check` can find one.

// RUN: %python %S/Inputs/expect.py check %s

void ours(int *p) {
#pragma clang atomics lowering(cas) // finds: unknown pragma 'clang atomics' is ignored; did you mean 'clang atomic'?
#pragma clang Atomic // finds: did you mean 'clang atomic'?
#pragma clnag atomic lowering(cas) // finds: 'clnag atomic'
#pragma atomic lowering(cas) // finds: unknown pragma 'atomic'
#pragma clang_atomic lowering(cas) // finds: 'clang_atomic'
#pragma GCC atomic lowering(cas) // finds: 'GCC atomic'
#pragma clang cache-hint load(p) reuse(none) // finds: 'clang cache-hint' is ignored; did you mean 'clang cache_hint'?
#pragma clang cache hint load(p) reuse(none) // finds: 'clang cache hint'
#pragma clang cachehint load(p) reuse(none) // finds: 'clang cachehint'
#pragma cache_hint load(p) reuse(none) // finds: unknown pragma 'cache_hint'
  _Pragma("clang atomci lowering(cas)") // finds: 'clang atomci'
}

void theirs(int *p) {
#pragma
#pragma atomic
#pragma omp atomic
#pragma omp atomic update hint(0)
#pragma acc atomic capture
#pragma acc cache(p[0:1])
#pragma clang
#pragma clang attribute pop
#pragma clang fp contract(fast)
#pragma clang loop unroll(full)
#pragma clang arc_cf_code_audited begin
}
