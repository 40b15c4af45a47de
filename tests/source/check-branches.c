// Every branch of every #if is checked, and a pragma is misplaced only if it is so in every build.

// RUN: %python %S/Inputs/expect.py check %s

void inactive(int n) {
#if 0
#error It's "unbalanced
#pragma clang atomic lowering(fast) // finds: invalid value 'fast'
#endif
}

void sometimes_first(int n) {
#ifdef SLOW
  n++;
#else
#pragma clang atomic lowering(cas)
#endif
#ifndef SLOW
#pragma clang atomic lowering(cas)
#endif
}

void never_first(int n) {
#ifdef UP
  n++;
#elif 0
#else
  n--;
#endif
#pragma clang atomic lowering(cas) // finds: start of a compound statement
}

void one_block_opened_twice(int n) {
#ifdef ODD
  if (n & 1) {
#pragma clang atomic lowering(cas)
#else
  while (n--) {
#pragma clang atomic lowering(cas)
#endif
#pragma clang atomic skip_unchanged(on)
  }
}

#if defined(A)
void a(void) {
#pragma clang atomic lowering(cas)
}
#elif defined(B)
struct b {
#pragma clang atomic lowering(cas) // finds: start of a compound statement
  int member;
};
#endif

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
void quiet(void) {
#pragma clang atomic lowering(cas);
#pragma clang diagnostic pop
#pragma clang atomic lowering(cas); // finds: extra tokens
}
