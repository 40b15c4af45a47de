// What the kernels and the host agree on.

// Each kernel reads ELEMENTS random words, and updates as many cells at most.
#ifndef ELEMENTS
#define ELEMENTS (1 << 22)
#endif

typedef void Kernel(void *cells, const unsigned *words);

// Each kernel, the word that its cells start as, and whether it is right only
// with its pragma.
#define KERNELS(X)                                                             \
  X(running_maximum, 0, false)                                                 \
  X(float_maximum, 0x7fc00000, false)                                          \
  X(float_minimum, 0xffc00000, false)                                          \
  X(float_subtraction, 0, false)                                               \
  X(denormal_sum, 0, true)                                                     \
  X(short_counters, 0, false)                                                  \
  X(byte_flags, 0, false)                                                      \
  X(ordered_counter, 0, false)                                                 \
  X(streaming_copy, 0, false)                                                  \
  X(table_look_up, 0, false)
