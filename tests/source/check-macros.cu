// No finding rests on a guess about a macro, and none comes from a comment or a string.

// RUN: %python %S/Inputs/expect.py check %s

/*
#pragma clang atomic in a comment
*/
// a comment that goes on \
#pragma clang atomic in a comment
const char *raw = R"text(
#pragma clang atomic in a string )"
)text", *plain = "_Pragma(\"clang atomic in a string\")";

#define FIRST _Pragma("clang atomic lowering(cas)")
#define BLOCK(body) do { _Pragma("clang atomic lowering(cas)") body; } while (0)
#define LATE(body) do { body; _Pragma("clang atomic lowering(cas)") } while (0) // finds: start of a
#define TYPO _Pragma("clang atomic lowerng(cas)") // finds: did you mean 'lowering'?

KERNEL_BEGIN(name, int *p)
#pragma clang atomic lowering(cas)
KERNEL_END

TEST(Suite, Name) {
#pragma clang atomic lowering(cas)
  FOR_EACH(item, list) {
#pragma clang atomic lowering(cas)
  }
  LOCKED {
#pragma clang atomic lowering(cas)
  };
  auto f = KOKKOS_LAMBDA {
#pragma clang atomic lowering(cas)
  };
  Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) {
#pragma clang atomic lowering(cas)
  });
  {
    STRICT_FLOATS
#pragma clang atomic lowering(cas)
    x = 1;
  }
  IN_A_BLOCK(1, _Pragma("clang atomic lowering(cas)") x++);
}

struct API Exported {
  Exported() NOEXCEPT : member{1} {
#pragma clang atomic lowering(cas)
  }
  int get() const OVERRIDE {
#pragma clang atomic lowering(cas)
  }
};

TEST(Suite, Wrapper) {
#pragma clang atomic inherit(on)
#pragma clang cache_hint load(declared_elsewhere) reuse(never) // finds: 'never'
  if (p) {
#pragma clang atomic inherit(on) // finds: a function's outermost block
  }
#pragma clang cache_hint load(p) reuse(none) // finds: '#pragma clang cache_hint' can only appear
}

__global__ void before_the_brace(float *p)
#pragma clang atomic lowering(cas) // finds: start of a compound statement
{
  other<<<1, 32>>>(p);
#pragma clang atomic lowering(cas) // finds: start of a compound statement
  for (int i = 0; i < 4; i++)
#pragma clang atomic lowering(cas) // finds: start of a compound statement
    p[i] = 0;
}
