// What the shim shares with src/llvm.rs.

#ifndef ATOMCC_AUDIT_SHIM_H
#define ATOMCC_AUDIT_SHIM_H

#include <cstddef>
#include <cstdint>

// Hands an array to a Rust closure.
template <typename T>
using Visit = void (*)(void *State, const T *Items, size_t Count);

struct Decoded {
  uint64_t Target;
  uint32_t Size, Opcode, Prefixes;
  bool IsValid, HasTarget;
  bool IsCall, IsReturn, IsBranch, IsConditional, IsIndirect;
  bool MayLoad, MayStore;
};

struct Operand {
  uint32_t Register;
  bool IsWritten, IsImplicit;
};

#endif
