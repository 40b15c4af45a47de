int first, second, flags, streamed[4];

void native(void) {
#pragma clang atomic lowering(native)
  __atomic_fetch_add(&first, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&second, 1, __ATOMIC_RELEASE);
}

void skipping(int bits) {
#pragma clang atomic skip_unchanged(on)
  __atomic_fetch_or(&flags, bits, __ATOMIC_RELAXED);
}

void hinted(int *to, int value) {
#pragma clang cache_hint store(to) reuse(none)
  *to = value;
}
