// What the shim's files share, with each other and with src/llvm/.

#ifndef ATOMCC_SHIM_H
#define ATOMCC_SHIM_H

#include "llvm-c/Core.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

// These hand a string, or a value, to a Rust closure.
using VisitFn = void (*)(void *State, const char *Text, size_t Length);
using VisitValueFn = void (*)(void *State, LLVMValueRef);

struct BlockProfile {
  double Frequency;
  bool Hot, Cold;
};

struct Trips {
  uint32_t Most;
  bool Ends;
};

struct Effects {
  bool Reads, Writes, Returns, ReturnsTwice, NoSync, NoFree;
  bool Convergent, Volatile, OnlyErrno, WritesOnlyErrno, Unwinds;
};

enum class Overlap : uint32_t { No, Maybe, Certain };

enum class ExtensionPoint : uint32_t { Start, End, Named, Midway };

struct RawInvocation {
  LLVMModuleRef Module;
  const llvm::TargetMachine *Machine;
  bool Unoptimized, PreLink, MergesFunctions;
};

#endif
