// LLVM's analyses of loops, of aliasing and of what an instruction may do.

#include "llvm-c/Core.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

struct Analyses {
  Function &F;
  TargetLibraryInfoImpl Target{F.getParent()->getTargetTriple()};
  TargetLibraryInfo Library{Target, &F};
  AssumptionCache Assumptions{F};
  DominatorTree Dominators{F};
  LoopInfo Loops{Dominators};
  ScalarEvolution Evolution{F, Library, Assumptions, Dominators, Loops};
  BasicAAResult Basic{F.getDataLayout(), F, Library, Assumptions, &Dominators};
  ScopedNoAliasAAResult Scoped = ScopedNoAliasAAResult();
  TypeBasedAAResult Typed{F.hasFnAttribute(Attribute::SanitizeType)};
  AAResults Aliases{Library};
};

// These three mirror their namesakes in loops.rs.
struct RawLoop {
  BasicBlock *const *Blocks;
  size_t Size;
  BasicBlock *Preheader;
  unsigned MaxTrips;
  bool Ends;
};

struct Effects {
  bool Reads, Writes, Returns, ReturnsTwice;
  bool NoSync, NoFree, Convergent, Volatile, OnlyErrno;
};

enum class Overlap : unsigned { No, Maybe, Certain };

// Whether each trip tests a counter that moves and cannot wrap.
static bool testsCounter(Analyses &A, const Loop &L) {
  auto IsCounter = [&](Value *V) {
    const auto *Series = dyn_cast<SCEVAddRecExpr>(A.Evolution.getSCEV(V));
    return Series && Series->getLoop() == &L && Series->isAffine() &&
           Series->hasNoSelfWrap() &&
           A.Evolution.isKnownNonZero(Series->getOperand(1));
  };
  ICmpInst *Test = L.getLatchCmpInst();
  return Test && L.isRotatedForm() && any_of(Test->operands(), IsCounter);
}

extern "C" {

Analyses *atomcc_analyses(LLVMValueRef F) {
  auto *A = new Analyses{*unwrap<Function>(F)};
  A->Aliases.addAAResult(A->Basic);
  A->Aliases.addAAResult(A->Scoped);
  A->Aliases.addAAResult(A->Typed);
  return A;
}

void atomcc_analyses_drop(Analyses *A) { delete A; }

bool atomcc_is_irreducible(Analyses *A) {
  ReversePostOrderTraversal<const Function *> Order(&A->F);
  return containsIrreducibleCFG<const BasicBlock *>(Order, A->Loops);
}

void atomcc_loops(Analyses *A, void *State,
                  void (*Visit)(void *, const RawLoop &)) {
  for (const Loop *L : A->Loops.getLoopsInPreorder()) {
    const SCEV *Bound = A->Evolution.getSymbolicMaxBackedgeTakenCount(L);
    Visit(State, {L->getBlocks().data(), L->getNumBlocks(),
                  L->isLoopSimplifyForm() ? L->getLoopPreheader() : nullptr,
                  A->Evolution.getSmallConstantMaxTripCount(L),
                  !isa<SCEVCouldNotCompute>(Bound) || testsCounter(*A, *L)});
  }
}

Overlap atomcc_overlap(Analyses *A, LLVMValueRef Access, LLVMValueRef Other,
                       bool AcrossTrips, bool UseScopes) {
  MemoryLocation Bytes = MemoryLocation::get(unwrap<Instruction>(Access));
  if (!UseScopes)
    Bytes.AATags.Scope = Bytes.AATags.NoAlias = nullptr;
  BatchAAResults Aliases(A->Aliases);
  if (AcrossTrips)
    Aliases.enableCrossIterationMode();
  auto *I = unwrap<Instruction>(Other);
  std::optional<MemoryLocation> OtherBytes = MemoryLocation::getOrNone(I);
  if (!OtherBytes)
    return isNoModRef(Aliases.getModRefInfo(I, Bytes)) ? Overlap::No
                                                       : Overlap::Maybe;
  AliasResult Answer = Aliases.alias(Bytes, *OtherBytes);
  return Answer == AliasResult::NoAlias    ? Overlap::No
         : Answer == AliasResult::MayAlias ? Overlap::Maybe
                                           : Overlap::Certain;
}

void atomcc_effects(LLVMValueRef Of, Effects *Out) {
  auto *I = unwrap<Instruction>(Of);
  auto *Call = dyn_cast<CallBase>(I);
  auto Has = [&](auto Kind) { return !Call || Call->hasFnAttr(Kind); };
  *Out = {I->mayReadFromMemory(),
          I->mayWriteToMemory(),
          I->willReturn() && !I->mayThrow(),
          Call && Has(Attribute::ReturnsTwice),
          Has(Attribute::NoSync),
          Has(Attribute::NoFree),
          Call && Call->isConvergent(),
          I->isVolatile(),
          Call && Call->getMemoryEffects().onlyAccessesErrnoMem()};
}

} // extern "C"
