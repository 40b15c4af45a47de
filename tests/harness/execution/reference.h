// What each update leaves in memory, in plain sequential C.

#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 Bits;

// A scalar type. An integer has no fraction.
typedef struct {
  const char *name;
  int bits, fraction;
} Element;

// What an update may leave. Where the language allows a choice, `other` differs
// from `bits`.
typedef struct {
  Bits bits, other;
  bool any_nan;
} Outcome;

const Element *element_named(const char *name);
int operation_named(const char *name);

Outcome reference(int operation, const Element *type, Bits cell, Bits operand);
bool allows(Outcome outcome, const Element *type, Bits left);
bool is_nan(const Element *type, Bits value);

enum { EDGES = 20 };
Bits edge_value(const Element *type, int index);
Bits random_value(const Element *type, uint64_t *seed);
// A value that no order of updates turns into a NaN, an infinity or a choice
// between zeros.
Bits tame_value(const Element *type, uint64_t *seed);
uint64_t next_random(uint64_t *seed);
