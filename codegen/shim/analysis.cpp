// LLVM's analyses of loops, frequencies, aliasing, uniformity and effects.

#include "Shim.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Utils/Local.h"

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

// A target whose lanes differ in just the values that Rust has named.
struct Lanes : TargetTransformInfoImplCRTPBase<Lanes> {
  DenseSet<const Value *> Sources, Uniform;

  explicit Lanes(const DataLayout &Layout)
      : TargetTransformInfoImplCRTPBase(Layout) {}
  bool hasBranchDivergence(const Function *) const override { return true; }
  InstructionUniformity
  getInstructionUniformity(const Value *V) const override {
    if (Uniform.contains(V))
      return InstructionUniformity::AlwaysUniform;
    return Sources.contains(V) ? InstructionUniformity::NeverUniform
                               : InstructionUniformity::Default;
  }
};

extern "C" {

// Visits each loop's blocks, the header first; then its preheader if the loop
// is in simplified form, or else the header again; then null.
void atomcc_loops(LLVMValueRef F, void *State, VisitValueFn Visit) {
  DominatorTree Dominators(*unwrap<Function>(F));
  LoopInfo Loops(Dominators);
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    for (Value *Block : L->blocks())
      Visit(State, wrap(Block));
    Value *Last =
        L->isLoopSimplifyForm() ? L->getLoopPreheader() : L->getHeader();
    Visit(State, wrap(Last));
    Visit(State, nullptr);
  }
}

void atomcc_block_profiles(const LLVMBasicBlockRef *Blocks, size_t Count,
                           BlockProfile *Profiles) {
  Function &F = *unwrap(Blocks[0])->getParent();
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  BranchProbabilityInfo Branches(F, Loops, nullptr, &Dominators);
  BlockFrequencyInfo Frequencies(F, Branches, Loops);
  ProfileSummaryInfo Summary(*F.getParent());
  double Entry = Frequencies.getEntryFreq().getFrequency();
  for (size_t I = 0; I < Count; ++I) {
    const BasicBlock *Block = unwrap(Blocks[I]);
    Profiles[I] = {Frequencies.getBlockFreq(Block).getFrequency() / Entry,
                   Summary.isHotBlock(Block, &Frequencies),
                   Summary.isColdBlock(Block, &Frequencies)};
  }
}

void atomcc_divergent_values(LLVMValueRef In, LLVMValueRef *Sources,
                             size_t Count, LLVMValueRef *Uniform,
                             size_t UniformCount, void *State,
                             VisitValueFn Visit) {
  Function &F = *unwrap<Function>(In);
  TargetIRAnalysis Target([&](const Function &) {
    auto Model = std::make_unique<Lanes>(F.getDataLayout());
    Model->Sources.insert(unwrap(Sources), unwrap(Sources) + Count);
    Model->Uniform.insert(unwrap(Uniform), unwrap(Uniform) + UniformCount);
    return TargetTransformInfo(std::move(Model));
  });
  FunctionAnalysisManager Manager;
  Manager.registerPass([&] { return Target; });
  Manager.registerPass([] { return PassInstrumentationAnalysis(); });
  Manager.registerPass([] { return DominatorTreeAnalysis(); });
  Manager.registerPass([] { return CycleAnalysis(); });
  UniformityInfo Uniformity = UniformityInfoAnalysis().run(F, Manager);
  for (const Value &V : concat<const Value>(F.args(), instructions(F)))
    if (Uniformity.isDivergent(&V))
      Visit(State, wrap(&V));
}

// Visits the base of an address, the base's known alignment, the constant
// offset, and then the stride of each variable index.
void atomcc_decompose_address(LLVMValueRef Address, LLVMModuleRef M,
                              void *State, VisitValueFn Visit) {
  const DataLayout &Layout = unwrap(M)->getDataLayout();
  Value *Base = unwrap(Address);
  unsigned Bits = Layout.getIndexTypeSizeInBits(Base->getType());
  APInt Offset(Bits, 0);
  SmallMapVector<Value *, APInt, 4> Strides;
  // Unreachable code may index its own result.
  SmallPtrSet<Value *, 8> Seen;
  while (auto *Step = dyn_cast<GEPOperator>(Base)) {
    if (!Seen.insert(Step).second ||
        !Step->collectOffset(Layout, Bits, Strides, Offset))
      break;
    Base = Step->getPointerOperand();
  }
  auto Number = [&](const APInt &N) {
    Visit(State, wrap(ConstantInt::get(Base->getContext(), N.sextOrTrunc(64))));
  };
  Visit(State, wrap(Base));
  Number(APInt(64, Base->getPointerAlignment(Layout).value()));
  Number(Offset);
  for (const auto &[Index, Stride] : Strides)
    Number(Stride.abs());
}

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

Trips atomcc_trips(Analyses *A, LLVMBasicBlockRef Header) {
  const Loop *L = A->Loops.getLoopFor(unwrap(Header));
  if (!L)
    return {1, true};
  const SCEV *Bound = A->Evolution.getSymbolicMaxBackedgeTakenCount(L);
  unsigned Most = A->Evolution.getSmallConstantMaxTripCount(L);
  return {Most ? Most : UINT32_MAX,
          !isa<SCEVCouldNotCompute>(Bound) || testsCounter(*A, *L)};
}

bool atomcc_is_strided(Analyses *A, LLVMValueRef Of, LLVMBasicBlockRef Header) {
  if (!A->Evolution.isSCEVable(unwrap(Of)->getType()))
    return false;
  const auto *Series =
      dyn_cast<SCEVAddRecExpr>(A->Evolution.getSCEV(unwrap(Of)));
  return Series && Series->getLoop()->getHeader() == unwrap(Header) &&
         Series->isAffine() &&
         A->Evolution.isKnownNonZero(Series->getOperand(1));
}

bool atomcc_distance(Analyses *A, LLVMValueRef From, LLVMValueRef To,
                     int64_t *Bytes) {
  ScalarEvolution &Evolution = A->Evolution;
  if (unwrap(From)->getType() != unwrap(To)->getType())
    return false;
  const auto *Distance = dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(
      Evolution.getSCEV(unwrap(To)), Evolution.getSCEV(unwrap(From))));
  *Bytes = Distance ? Distance->getAPInt().trySExtValue().value_or(0) : 0;
  return *Bytes != 0;
}

uint64_t atomcc_known_alignment(Analyses *A, LLVMValueRef Address,
                                LLVMValueRef At) {
  return getKnownAlignment(unwrap(Address), A->F.getDataLayout(),
                           unwrap<Instruction>(At), &A->Assumptions,
                           &A->Dominators)
      .value();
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
          Call && Call->getMemoryEffects().onlyAccessesErrnoMem(),
          Call && Call->getMemoryEffects()
                      .getWithoutLoc(IRMemLocation::ErrnoMem)
                      .onlyReadsMemory(),
          Call && !Call->doesNotThrow() && !I->getFunction()->doesNotThrow()};
}

} // extern "C"
