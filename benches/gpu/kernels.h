// What the kernels and the host agree on.

// Each kernel reads ELEMENTS random words, and updates as many cells at most.
#ifndef ELEMENTS
#define ELEMENTS (1 << 22)
#endif

typedef void Kernel(void *cells, const unsigned *words);

// Each kernel, with the fields of its `struct Check`.
#define KERNELS(X)                                                             \
  X(running_maximum, .fill = 0)                                                \
  X(float_maximum, .fill = 0x7fc00000)                                         \
  X(float_minimum, .fill = 0xffc00000)                                         \
  X(float_subtraction, .fill = 0)                                              \
  X(denormal_sum, .fill = 0, .needs_pragma = true)                             \
  X(short_counters, .fill = 0)                                                 \
  X(byte_flags, .fill = 0)                                                     \
  X(ordered_counter, .fill = 0)                                                \
  X(streaming_copy, .fill = 0)                                                 \
  X(table_look_up, .fill = 0)                                                  \
  X(raised_sum, .fill = 0)                                                     \
  X(raised_maximum, .fill = 0xff800000)                                        \
  X(relaxed_claims, .fill = 0)                                                 \
  X(packed_halves, .fill = 0x80008000)                                         \
  X(adjacent_sums, .fill = 0)                                                  \
  X(inline_assembly, .fill = 0)                                                \
  X(warp_histogram, .fill = 0, .has_no_loop = true)                            \
  X(container_copy, .fill = 0)
