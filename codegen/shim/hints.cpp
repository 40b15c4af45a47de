// What LLVM's C API lacks for lowering cache hints and reporting on them.

#include "llvm-c/Core.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

extern "C" {

LLVMBasicBlockRef atomcc_split_edges(LLVMBasicBlockRef To,
                                     LLVMBasicBlockRef *From, size_t Count,
                                     const char *Suffix) {
  ArrayRef Sources(reinterpret_cast<BasicBlock **>(From), Count);
  return wrap(SplitBlockPredecessors(unwrap(To), Sources, Suffix));
}

void atomcc_erase_named_metadata(LLVMModuleRef Module, const char *Name) {
  if (NamedMDNode *List = unwrap(Module)->getNamedMetadata(Name))
    List->eraseFromParent();
}

void atomcc_remark_in(LLVMValueRef In, LLVMMetadataRef At, const char *Pass,
                      const char *Name, const char *Text) {
  auto *F = unwrap<Function>(In);
  DebugLoc Where(dyn_cast_or_null<DILocation>(unwrap(At)));
  F->getContext().diagnose(
      OptimizationRemark(Pass, Name, Where, &F->getEntryBlock()) << Text);
}

} // extern "C"
