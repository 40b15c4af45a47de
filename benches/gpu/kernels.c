// The kernels of `make gpu-check`. No result depends on the order of updates,
// so the same source, run by one CPU thread, gives the right answer.

#include "kernels.h"

#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel)) void
#define THREAD                                                                 \
  (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() +            \
   __nvvm_read_ptx_sreg_tid_x())
#define THREADS                                                                \
  (__nvvm_read_ptx_sreg_nctaid_x() * __nvvm_read_ptx_sreg_ntid_x())
#define OWN(i) int i = THREAD;
#else
#define KERNEL void
#define THREAD 0
#define THREADS 1
#define OWN(i) EACH(i)
#endif

#ifdef HINTED
#define PRAGMA(words) _Pragma(#words)
#else
#define PRAGMA(words)
#endif

#define EACH(i) for (int i = THREAD; i < ELEMENTS; i += THREADS)
#define UPDATE(op, cell, by)                                                   \
  __scoped_atomic_fetch_##op(cell, by, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

KERNEL running_maximum(void *cells, const unsigned *words) {
  PRAGMA(clang atomic skip_unchanged(on))
  EACH(i) UPDATE(max, (unsigned *)cells, words[i]);
}

// Any number but zero, or one time in 64 a NaN. A third of the cells meet only
// negative numbers, and a third only positive ones.
static float operand(unsigned word, int cell) {
  if (word % 64 == 0)
    return __builtin_nanf("");
  float number = (int)(word | 1), magnitude = __builtin_fabsf(number);
  return cell % 3 == 0 ? number : cell % 3 == 1 ? magnitude : -magnitude;
}

KERNEL float_maximum(void *cells, const unsigned *words) {
  PRAGMA(clang atomic lowering(auto))
  EACH(i) UPDATE(max, (float *)cells + i % 4096, operand(words[i], i % 4096));
}

KERNEL float_minimum(void *cells, const unsigned *words) {
  PRAGMA(clang atomic skip_unchanged(on))
  EACH(i) UPDATE(min, (float *)cells + i % 4096, operand(words[i], i % 4096));
}

KERNEL float_subtraction(void *cells, const unsigned *words) {
  PRAGMA(clang atomic ignore_denormal_mode(on))
  EACH(i) UPDATE(sub, (float *)cells + words[i] % 4096, 1 + i % 4);
}

KERNEL denormal_sum(void *cells, const unsigned *words) {
  PRAGMA(clang atomic ignore_denormal_mode(off))
  EACH(i) UPDATE(add, (float *)cells + words[i] % 65536, 0x1p-140f);
}

KERNEL short_counters(void *cells, const unsigned *words) {
  PRAGMA(clang atomic backoff(on))
  EACH(i) UPDATE(add, (unsigned short *)cells + words[i] % 16384, 1);
}

KERNEL byte_flags(void *cells, const unsigned *words) {
  PRAGMA(clang atomic skip_unchanged(on))
  EACH(i) UPDATE(or, (unsigned char *)cells + words[i] % 65536, 1 << i % 7);
}

KERNEL ordered_counter(void *cells, const unsigned *words) {
  PRAGMA(clang atomic lowering(native))
  EACH(i)
  __atomic_fetch_add((int *)cells + words[i] % 4096, 1, __ATOMIC_SEQ_CST);
}

KERNEL streaming_copy(void *cells, const unsigned *words) {
  PRAGMA(clang cache_hint load(words) store(cells) reuse(none))
  EACH(i)((unsigned *)cells)[i] = 3 * words[i];
}

KERNEL table_look_up(void *cells, const unsigned *words) {
  const unsigned *table = words;
  {
    PRAGMA(clang cache_hint load(words) store(cells) reuse(none))
    PRAGMA(clang cache_hint load(table) reuse(high))
    EACH(i)((unsigned *)cells)[i] = table[words[i] % 16384];
  }
}

// Clang gives this one, like CUDA's atomicCAS, a system-wide fence.
#define EXCHANGE(cell, from, to) __sync_val_compare_and_swap(cell, from, to)

KERNEL raised_sum(void *cells, const unsigned *words) {
  PRAGMA(clang atomic ordering(relaxed) scope(device))
  EACH(i) {
    long long *cell = (long long *)cells + words[i] % 4096;
    long long seen = *cell, assumed;
    do {
      assumed = seen;
      seen = EXCHANGE(cell, assumed, assumed + words[i]);
    } while (seen != assumed);
  }
}

union Bits {
  float number;
  int word;
};

KERNEL raised_maximum(void *cells, const unsigned *words) {
  PRAGMA(clang atomic ordering(relaxed) scope(device) ignore_nans(on))
  EACH(i) {
    int *cell = (int *)cells + i % 4096;
    union Bits seen = {.word = *cell}, own = {operand(words[i] | 1, i % 4096)};
    while (seen.number < own.number) {
      int assumed = seen.word;
      seen.word = EXCHANGE(cell, assumed, own.word);
      if (seen.word == assumed)
        break;
    }
  }
}

KERNEL relaxed_claims(void *cells, const unsigned *words) {
  PRAGMA(clang atomic ordering(relaxed) scope(device))
  EACH(i) EXCHANGE((int *)cells + words[i] % 65536, 0, words[i] % 65536 + 1);
}

// Every third cell is never updated, so its -0.0 must survive its neighbour's.
KERNEL packed_halves(void *cells, const unsigned *words) {
  PRAGMA(clang atomic packed(on))
  EACH(i) {
    unsigned cell = words[i] % 65536 / 2 * 3 + words[i] % 2;
    UPDATE(add, (_Float16 *)cells + cell, (_Float16)(1 + i % 4));
  }
}

KERNEL adjacent_sums(void *cells, const unsigned *words) {
  PRAGMA(clang atomic packed(on))
  EACH(i) {
    float *row = __builtin_assume_aligned(cells, 16);
    unsigned word = words[i];
    row += word % 4096 * 4;
    UPDATE(add, row, 1);
    UPDATE(add, row + 1, 2);
    UPDATE(add, row + 2, i % 4);
    UPDATE(add, row + 3, word >> 30);
  }
}

KERNEL inline_assembly(void *cells, const unsigned *words) {
  PRAGMA(clang atomic ordering(relaxed) scope(device))
  EACH(i) {
    unsigned *cell = (unsigned *)cells + words[i] % 4096;
#ifdef __NVPTX__
    __asm__ volatile("red.release.sys.add.u32 [%0], %1;" ::"l"(cell), "r"(i)
                     : "memory");
#else
    *cell += i;
#endif
  }
}

// A third of the lanes leave early.
KERNEL warp_histogram(void *cells, const unsigned *words) {
  PRAGMA(clang atomic combine(reduction))
  OWN(i) {
    if (words[i] % 3)
      UPDATE(add, (unsigned *)cells + words[i] % 4, words[i] >> 8);
  }
}

struct Row {
  struct {
    unsigned *data;
  } handle;
  int size;
};

KERNEL container_copy(void *cells, const unsigned *words) {
  struct Row from = {{(unsigned *)words}, ELEMENTS}, to = {{cells}, ELEMENTS};
  {
    PRAGMA(clang cache_hint load(from) store(to.handle.data) reuse(none))
    EACH(i) to.handle.data[i] = from.handle.data[i] ^ from.size;
  }
}
