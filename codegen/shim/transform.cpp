// LLVM's cloning, splitting, inlining and folding, which its C API lacks.

#include "Shim.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

extern "C" {

LLVMBasicBlockRef atomcc_split_edges(LLVMBasicBlockRef To,
                                     LLVMBasicBlockRef *From, size_t Count,
                                     const char *Suffix) {
  ArrayRef Sources(reinterpret_cast<BasicBlock **>(From), Count);
  return wrap(SplitBlockPredecessors(unwrap(To), Sources, Suffix));
}

// Visits each block and instruction, and then its clone.
void atomcc_clone_blocks(const LLVMBasicBlockRef *Blocks, size_t Count,
                         const char *Suffix, void *State, VisitValueFn Visit) {
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Clones;
  BasicBlock *First = unwrap(Blocks[0]);
  for (LLVMBasicBlockRef Block : ArrayRef(Blocks, Count)) {
    Clones.push_back(
        CloneBasicBlock(unwrap(Block), Map, Suffix, First->getParent()));
    Clones.back()->moveBefore(First);
    Map[unwrap(Block)] = Clones.back();
  }
  for (BasicBlock *Clone : Clones)
    for (PHINode &Phi : Clone->phis())
      Phi.removeIncomingValueIf(
          [&](unsigned I) { return !Map.count(Phi.getIncomingBlock(I)); },
          /*DeletePHIIfEmpty=*/false);
  remapInstructionsInBlocks(Clones, Map);
  for (auto Entry : Map) {
    Visit(State, wrap(Entry.first));
    Visit(State, wrap(Entry.second));
  }
}

LLVMValueRef atomcc_clone_function(LLVMValueRef F) {
  ValueToValueMapTy Map;
  return wrap(CloneFunction(unwrap<Function>(F), Map));
}

// Visits the calls that came in with the callee's body.
bool atomcc_inline_call(LLVMValueRef At, void *State, VisitValueFn Visit) {
  auto &Call = *unwrap<CallBase>(At);
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Callee->isPresplitCoroutine() || !isInlineViable(*Callee).isSuccess())
    return false;
  if (!Callee->hasFnAttribute(Attribute::AlwaysInline) &&
      !AttributeFuncs::areInlineCompatible(*Call.getCaller(), *Callee))
    return false;
  InlineFunctionInfo Info;
  if (!InlineFunction(Call, Info, /*MergeAttributes=*/true, nullptr,
                      /*InsertLifetime=*/false)
           .isSuccess())
    return false;
  for (CallBase *Inner : Info.InlinedCallSites)
    Visit(State, wrap(Inner));
  return true;
}

bool atomcc_is_pure(LLVMValueRef Instr) {
  const auto *I = unwrap<Instruction>(Instr);
  const auto *Call = dyn_cast<CallBase>(I);
  return !I->mayHaveSideEffects() && !I->mayReadFromMemory() &&
         !I->isTerminator() && !I->isEHPad() && !isa<AllocaInst>(I) &&
         !(Call && Call->isConvergent());
}

bool atomcc_same_operation(LLVMValueRef A, LLVMValueRef B) {
  return unwrap<Instruction>(A)->isSameOperationAs(unwrap<Instruction>(B));
}

LLVMValueRef atomcc_fold(LLVMValueRef Instr, LLVMValueRef *Operands) {
  const auto *I = unwrap<Instruction>(Instr);
  size_t Count = I->getNumOperands();
  return wrap(ConstantFoldInstOperands(
      I, {unwrap<Constant>(Operands, Count), Count}, I->getDataLayout()));
}

void atomcc_copy_metadata(LLVMValueRef From, LLVMValueRef To) {
  unwrap<Instruction>(To)->copyMetadata(*unwrap<Instruction>(From));
}

void atomcc_move_before(LLVMValueRef I, LLVMValueRef Next) {
  unwrap<Instruction>(I)->moveBefore(unwrap<Instruction>(Next)->getIterator());
}

} // extern "C"
