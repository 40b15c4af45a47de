// LLVM's cloning, splitting, inlining, unrolling and folding, which its C API
// lacks.

#include "Shim.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

// A block that only resumes, or null where exceptions do not use landing pads.
static BasicBlock *addCleanup(Function &F) {
  Module &M = *F.getParent();
  IRBuilder<> Builder(F.getContext());
  if (M.getTargetTriple().isOSWindows() || M.getTargetTriple().isWasm())
    return nullptr;
  // Functions with different personalities are not inlined into each other.
  for (const Function &Other : M)
    if (!F.hasPersonalityFn() && Other.hasPersonalityFn())
      F.setPersonalityFn(Other.getPersonalityFn());
  if (!F.hasPersonalityFn()) {
    FunctionCallee Personality = M.getOrInsertFunction(
        getEHPersonalityName(getDefaultEHPersonality(M.getTargetTriple())),
        FunctionType::get(Builder.getInt32Ty(), /*isVarArg=*/true));
    F.setPersonalityFn(cast<Constant>(Personality.getCallee()));
  }
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "unwind", &F));
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), 0, 0, Scope));
  LandingPadInst *Pad = Builder.CreateLandingPad(
      StructType::get(Builder.getPtrTy(), Builder.getInt32Ty()), 0);
  Pad->setCleanup(true);
  Builder.CreateResume(Pad);
  return Pad->getParent();
}

extern "C" {

bool atomcc_expose_unwinding(LLVMValueRef *Calls, size_t Count) {
  BasicBlock *Cleanup = nullptr;
  bool Changed = false;
  for (Value *V : ArrayRef(unwrap(Calls), Count)) {
    if (auto *Invoke = dyn_cast<InvokeInst>(V)) {
      // Without this, an exception that no clause matches passes the pad by.
      if (LandingPadInst *Pad = Invoke->getLandingPadInst()) {
        Changed |= !Pad->isCleanup();
        Pad->setCleanup(true);
      }
      continue;
    }
    auto *Call = dyn_cast<CallInst>(V);
    if (!Call || isa<IntrinsicInst>(Call) ||
        (!Cleanup && !(Cleanup = addCleanup(*Call->getFunction()))))
      continue;
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Call->getAllMetadata(Attached);
    BasicBlock *Block = Call->getParent();
    changeToInvokeAndSplitBasicBlock(Call, Cleanup);
    for (auto [Kind, Node] : Attached)
      Block->getTerminator()->setMetadata(Kind, Node);
    Changed = true;
  }
  return Changed;
}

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

bool atomcc_target_may_inline(const TargetMachine *Machine, LLVMValueRef At) {
  auto &Call = *unwrap<CallBase>(At);
  const Function *Callee = Call.getCalledFunction();
  return Machine->getTargetTransformInfo(*Callee).areInlineCompatible(
      Call.getCaller(), Callee);
}

// The largest number if the size is no constant.
uint64_t atomcc_alloca_bytes(LLVMValueRef Alloca) {
  const auto *A = unwrap<AllocaInst>(Alloca);
  std::optional<TypeSize> Size = A->getAllocationSize(A->getDataLayout());
  return Size ? Size->getKnownMinValue() : UINT64_MAX;
}

void atomcc_unroll(LLVMBasicBlockRef Header, unsigned Count) {
  Function &F = *unwrap(Header)->getParent();
  TargetLibraryInfoImpl Target(F.getParent()->getTargetTriple());
  TargetLibraryInfo Library(Target, &F);
  TargetTransformInfo Costs(F.getDataLayout());
  AssumptionCache Assumptions(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ScalarEvolution Evolution(F, Library, Assumptions, Dominators, Loops);
  Loop *L = Loops.getLoopFor(unwrap(Header));
  if (!L || L->getHeader() != unwrap(Header))
    return;
  for (Loop *Nest : SmallVector<Loop *>(Loops.begin(), Loops.end()))
    simplifyLoop(Nest, &Dominators, &Loops, &Evolution, &Assumptions, nullptr,
                 /*PreserveLCSSA=*/false);
  for (Loop *Nest : Loops)
    formLCSSARecursively(*Nest, Dominators, &Loops, &Evolution);
  UnrollLoopOptions Options{};
  Options.Count = Count;
  Options.Force = Options.Runtime = Options.RuntimeUnrollMultiExit = true;
  Options.SCEVExpansionBudget = 8;
  if (UnrollLoop(L, Options, &Loops, &Evolution, &Dominators, &Assumptions,
                 &Costs, nullptr,
                 /*PreserveLCSSA=*/true) == LoopUnrollResult::PartiallyUnrolled)
    L->setLoopAlreadyUnrolled();
}

bool atomcc_is_pure(LLVMValueRef Instr) {
  const auto *I = unwrap<Instruction>(Instr);
  const auto *Call = dyn_cast<CallBase>(I);
  return !I->mayHaveSideEffects() && !I->mayReadFromMemory() &&
         !I->isTerminator() && !I->isEHPad() && !isa<AllocaInst>(I) &&
         !(Call && Call->isConvergent());
}

bool atomcc_may_speculate(LLVMValueRef Instr) {
  return isSafeToSpeculativelyExecute(unwrap<Instruction>(Instr));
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

void atomcc_add_constructor(LLVMValueRef Constructor, uint32_t Priority) {
  auto *F = unwrap<Function>(Constructor);
  appendToGlobalCtors(*F->getParent(), F, Priority);
}

void atomcc_copy_metadata(LLVMValueRef From, LLVMValueRef To) {
  unwrap<Instruction>(To)->copyMetadata(*unwrap<Instruction>(From));
}

void atomcc_move_before(LLVMValueRef I, LLVMValueRef Next) {
  unwrap<Instruction>(I)->moveBefore(unwrap<Instruction>(Next)->getIterator());
}

} // extern "C"
