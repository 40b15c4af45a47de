// What LLVM's C API lacks for reading IR, changing it and reporting on it.

#include "Shim.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

extern "C" {

void atomcc_metadata_kinds(LLVMContextRef Context, void *State, VisitFn Visit) {
  SmallVector<StringRef, 64> Names;
  unwrap(Context)->getMDKindNames(Names);
  for (StringRef Name : Names)
    Visit(State, Name.data(), Name.size());
}

void atomcc_sync_scopes(LLVMContextRef Context, void *State, VisitFn Visit) {
  SmallVector<StringRef> Names;
  unwrap(Context)->getSyncScopeNames(Names);
  for (StringRef Name : Names)
    Visit(State, Name.data(), Name.size());
}

void atomcc_demangle(const char *Symbol, size_t Length, void *State,
                     VisitFn Visit) {
  std::string Name = demangle({Symbol, Length});
  Visit(State, Name.data(), Name.size());
}

void atomcc_print_module(LLVMModuleRef M, void *State, VisitFn Visit) {
  struct Stream : raw_ostream {
    void *State;
    VisitFn Visit;
    uint64_t Written = 0;
    Stream(void *State, VisitFn Visit) : State(State), Visit(Visit) {}
    uint64_t current_pos() const override { return Written; }
    void write_impl(const char *Text, size_t Length) override {
      Visit(State, Text, Length);
      Written += Length;
    }
  } Out(State, Visit);
  Out.SetBufferSize(1 << 16);
  unwrap(M)->print(Out, nullptr);
  Out.flush();
}

void atomcc_initialize_targets() {
  InitializeAllTargets();
  InitializeAllTargetMCs();
}

MCSubtargetInfo *atomcc_subtarget(const char *TripleName, const char *CPU,
                                  const char *Features) {
  std::string Error;
  Triple Parsed(TripleName);
  const Target *Found = TargetRegistry::lookupTarget(Parsed, Error);
  return Found ? Found->createMCSubtargetInfo(Parsed, CPU, Features) : nullptr;
}

void atomcc_subtarget_drop(MCSubtargetInfo *Info) { delete Info; }

bool atomcc_subtarget_knows_cpu(const MCSubtargetInfo *Info, const char *CPU) {
  return Info->isCPUStringValid(CPU);
}

void atomcc_subtarget_cpus(const MCSubtargetInfo *Info, void *State,
                           VisitFn Visit) {
  for (const SubtargetSubTypeKV &CPU : Info->getAllProcessorDescriptions())
    Visit(State, CPU.Key, strlen(CPU.Key));
}

void atomcc_subtarget_features(const MCSubtargetInfo *Info, bool EnabledOnly,
                               void *State, VisitFn Visit) {
  for (const SubtargetFeatureKV &Feature : Info->getAllProcessorFeatures())
    if (!EnabledOnly || Info->hasFeature(Feature.Value))
      Visit(State, Feature.Key, strlen(Feature.Key));
}

LLVMBasicBlockRef atomcc_split_block(LLVMBuilderRef Builder, const char *Name) {
  BasicBlock *Head = unwrap(Builder)->GetInsertBlock();
  BasicBlock *Tail =
      Head->splitBasicBlock(unwrap(Builder)->GetInsertPoint(), Name);
  Head->getTerminator()->eraseFromParent();
  unwrap(Builder)->SetInsertPoint(Head);
  return wrap(Tail);
}

LLVMTypeRef atomcc_index_type(LLVMModuleRef M, LLVMTypeRef Pointer) {
  return wrap(unwrap(M)->getDataLayout().getIndexType(unwrap(Pointer)));
}

void atomcc_set_strict_fp(LLVMBuilderRef Builder, bool Strict) {
  unwrap(Builder)->setIsFPConstrained(Strict);
}

bool atomcc_remarks_wanted(LLVMContextRef Context, const char *Pass) {
  return unwrap(Context)->getLLVMRemarkStreamer() ||
         unwrap(Context)->getDiagHandlerPtr()->isPassedOptRemarkEnabled(Pass);
}

void atomcc_remark(LLVMValueRef In, LLVMMetadataRef At, const char *Pass,
                   const char *Name, const char *Text) {
  auto *F = unwrap<Function>(In);
  DebugLoc Where(dyn_cast_or_null<DILocation>(unwrap(At)));
  F->getContext().diagnose(
      OptimizationRemark(Pass, Name, Where, &F->getEntryBlock()) << Text);
}

void atomcc_erase_named_metadata(LLVMModuleRef Module, const char *Name) {
  if (NamedMDNode *List = unwrap(Module)->getNamedMetadata(Name))
    List->eraseFromParent();
}

void atomcc_diagnose(LLVMContextRef Context, bool IsError, const char *Text) {
  unwrap(Context)->diagnose(
      DiagnosticInfoGeneric(Text, IsError ? DS_Error : DS_Warning));
}

void atomcc_remove_outputs() { sys::RunInterruptHandlers(); }

// Not Process::Exit: Clang's driver would take that for a crash in Clang.
[[noreturn]] void atomcc_exit() { std::_Exit(1); }

} // extern "C"
