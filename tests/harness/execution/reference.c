#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
typedef __float128 Quad;
#else
typedef long double Quad;
#endif

#define AS(type, value) __builtin_bit_cast(type, value)
#define COUNT(array) (int)(sizeof(array) / sizeof(*(array)))

static const Element HALF = {"half", 16, 10}, BFLOAT = {"bfloat", 16, 7};
static const Element ELEMENTS[] = {
    {"i8", 8, 0},       {"i16", 16, 0},     {"i32", 32, 0},
    {"i64", 64, 0},     {"i128", 128, 0},   {"ptr", 64, 0},
    {"half", 16, 10},   {"bfloat", 16, 7},  {"float", 32, 23},
    {"double", 64, 52}, {"fp128", 128, 112}};

// clang-format off
enum {
  XCHG, ADD, SUB, AND, NAND, OR, XOR, MAX, MIN, UMAX, UMIN,
  UINC_WRAP, UDEC_WRAP, USUB_COND, USUB_SAT,
  FADD, FSUB, FMAX, FMIN, FMAXIMUM, FMINIMUM
};
static const char *const OPERATIONS[] = {
  "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
  "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
  "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"
};
// clang-format on

const Element *element_named(const char *name) {
  for (int i = 0; i < COUNT(ELEMENTS); i++)
    if (!strcmp(ELEMENTS[i].name, name))
      return &ELEMENTS[i];
  abort();
}

int operation_named(const char *name) {
  for (int i = 0; i < COUNT(OPERATIONS); i++)
    if (!strcmp(OPERATIONS[i], name))
      return i;
  abort();
}

static Bits bit(int index) { return (Bits)1 << index; }
static Bits sign(const Element *type) { return bit(type->bits - 1); }
static Bits ones(const Element *type) { return sign(type) * 2 - 1; }
static Bits infinity(const Element *type) {
  return sign(type) - bit(type->fraction);
}
static Bits quiet(const Element *type) { return bit(type->fraction - 1); }
static Bits one(const Element *type) {
  return infinity(type) >> 1 & infinity(type);
}
static int bias(const Element *type) { return one(type) >> type->fraction; }

bool is_nan(const Element *type, Bits value) {
  return type->fraction && (value & ~sign(type)) > infinity(type);
}

static double widen(const Element *type, Bits value) {
  int exponent = (value & ~sign(type)) >> type->fraction;
  int fraction = (value & (bit(type->fraction) - 1)) +
                 (exponent ? bit(type->fraction) : 0);
  double magnitude =
      ldexp(fraction, (exponent ? exponent : 1) - bias(type) - type->fraction);
  if ((value & infinity(type)) == infinity(type))
    magnitude = is_nan(type, value) ? NAN : INFINITY;
  return value & sign(type) ? -magnitude : magnitude;
}

static Bits narrow(const Element *type, double value) {
  Bits negative = signbit(value) ? sign(type) : 0;
  if (!isfinite(value))
    return negative | infinity(type) | (isnan(value) ? quiet(type) : 0);
  int least = 1 - bias(type);
  int exponent = fabs(value) < ldexp(1, least) ? least : ilogb(value);
  Bits bits = ((Bits)(exponent - least) << type->fraction) +
              lrint(ldexp(fabs(value), type->fraction - exponent));
  return negative | (bits < infinity(type) ? bits : infinity(type));
}

// LLVM calls these, and GCC 12's library lacks them.
float __extendhfsf2(_Float16 value) {
  return widen(&HALF, AS(uint16_t, value));
}
_Float16 __truncsfhf2(float value) {
  return AS(_Float16, (uint16_t)narrow(&HALF, value));
}
__bf16 __truncsfbf2(float value) {
  return AS(__bf16, (uint16_t)narrow(&BFLOAT, value));
}

static Bits sum(const Element *type, Bits a, Bits b) {
  switch (type->bits) {
  case 16:
    return narrow(type, widen(type, a) + widen(type, b));
  case 32:
    return AS(uint32_t, AS(float, (uint32_t)a) + AS(float, (uint32_t)b));
  case 64:
    return AS(uint64_t, AS(double, (uint64_t)a) + AS(double, (uint64_t)b));
  default:
    return AS(Bits, AS(Quad, a) + AS(Quad, b));
  }
}

// For numbers, with -0 below +0.
static bool is_below(const Element *type, Bits a, Bits b) {
  if ((a ^ b) & sign(type))
    return a & sign(type);
  return a & sign(type) ? a > b : a < b;
}

static Outcome of_floats(int operation, const Element *type, Bits cell,
                         Bits operand) {
  if (operation == FADD || operation == FSUB) {
    Bits bits =
        sum(type, cell, operation == FSUB ? operand ^ sign(type) : operand);
    return (Outcome){bits, bits, is_nan(type, bits)};
  }
  bool prefers_numbers = operation == FMAX || operation == FMIN;
  if (is_nan(type, cell) || is_nan(type, operand)) {
    Bits nan = is_nan(type, cell) ? cell : operand, rest = nan ^ cell ^ operand;
    if (!prefers_numbers || is_nan(type, rest))
      return (Outcome){nan, nan, true};
    // A signalling NaN may count as a quiet one, or give one.
    return (Outcome){rest, rest, !(nan & quiet(type))};
  }
  if (prefers_numbers && !((cell | operand) & ~sign(type)))
    return (Outcome){cell, operand, false};
  bool wants_larger = operation == FMAX || operation == FMAXIMUM;
  Bits bits = is_below(type, cell, operand) == wants_larger ? operand : cell;
  return (Outcome){bits, bits, false};
}

static Bits of_integers(int operation, Bits sign, Bits cell, Bits operand) {
  bool is_less = (cell ^ sign) < (operand ^ sign);
  // clang-format off
  switch (operation) {
  case XCHG:      return operand;
  case ADD:       return cell + operand;
  case SUB:       return cell - operand;
  case AND:       return cell & operand;
  case NAND:      return ~(cell & operand);
  case OR:        return cell | operand;
  case XOR:       return cell ^ operand;
  case MAX:       return is_less ? operand : cell;
  case MIN:       return is_less ? cell : operand;
  case UMAX:      return cell < operand ? operand : cell;
  case UMIN:      return cell < operand ? cell : operand;
  case UINC_WRAP: return cell >= operand ? 0 : cell + 1;
  case UDEC_WRAP: return cell == 0 || cell > operand ? operand : cell - 1;
  case USUB_COND: return cell >= operand ? cell - operand : cell;
  default:        return cell >= operand ? cell - operand : 0;
  }
  // clang-format on
}

Outcome reference(int operation, const Element *type, Bits cell, Bits operand) {
  if (operation >= FADD)
    return of_floats(operation, type, cell, operand);
  Bits bits = of_integers(operation, sign(type), cell, operand) & ones(type);
  return (Outcome){bits, bits, false};
}

bool allows(Outcome outcome, const Element *type, Bits left) {
  return left == outcome.bits || left == outcome.other ||
         (outcome.any_nan && is_nan(type, left));
}

Bits edge_value(const Element *type, int index) {
  if (!type->fraction) {
    Bits half = bit(type->bits / 2);
    Bits values[EDGES / 2] = {
        0,    1,        2, sign(type) - 1, sign(type) - 2, sign(type) / 2,
        half, half - 1, 7, ones(type) / 3};
    return values[index / 2] ^ (index % 2 ? ones(type) : 0);
  }
  Bits normal = bit(type->fraction), top = infinity(type);
  Bits values[EDGES / 2] = {
      0,   1,       normal - 1,        normal,        one(type), top - 1,
      top, top + 1, top + quiet(type), sign(type) - 1};
  return values[index / 2] | (index % 2 ? sign(type) : 0);
}

uint64_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  uint64_t mixed = (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93u;
  return mixed ^ mixed >> 32;
}

static Bits any_value(const Element *type, uint64_t *seed) {
  Bits high = next_random(seed);
  return (high << 64 | next_random(seed)) & ones(type);
}

Bits tame_value(const Element *type, uint64_t *seed) {
  Bits bits = any_value(type, seed);
  if (!type->fraction)
    return bits;
  return (bits & ~infinity(type)) |
         (one(type) + ((Bits)(next_random(seed) % 4) << type->fraction));
}

Bits random_value(const Element *type, uint64_t *seed) {
  switch (next_random(seed) % 3) {
  case 0:
    return edge_value(type, next_random(seed) % EDGES);
  case 1:
    return tame_value(type, seed);
  default:
    return any_value(type, seed);
  }
}
