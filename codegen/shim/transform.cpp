// LLVM's loop analysis, cloning, inlining and folding, which its C API lacks.

#include "llvm-c/Core.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

// Hands a value to a Rust closure.
using VisitValueFn = void (*)(void *State, LLVMValueRef);

extern "C" {

// Visits each loop's blocks, the header first, and then null.
void atomcc_loop_blocks(LLVMValueRef F, void *State, VisitValueFn Visit) {
  DominatorTree Dominators(*unwrap<Function>(F));
  LoopInfo Loops(Dominators);
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    for (BasicBlock *Block : L->blocks())
      Visit(State, wrap(static_cast<Value *>(Block)));
    Visit(State, nullptr);
  }
}

LLVMValueRef atomcc_scratch_copy(LLVMValueRef F) {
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
