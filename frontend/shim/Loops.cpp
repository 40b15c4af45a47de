// Describes the loops that Rust asks about, and marks the way into them.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

using Targets = llvm::DenseSet<const Stmt *>;

static const Stmt *withoutAttributes(const Stmt *Node) {
  while (const auto *Attributed = dyn_cast<AttributedStmt>(Node))
    Node = Attributed->getSubStmt();
  return Node;
}

static const Stmt *bodyOf(const Stmt *Node) {
  if (const auto *Loop = dyn_cast<ForStmt>(Node))
    return Loop->getBody();
  if (const auto *Loop = dyn_cast<WhileStmt>(Node))
    return Loop->getBody();
  if (const auto *Loop = dyn_cast<DoStmt>(Node))
    return Loop->getBody();
  if (const auto *Loop = dyn_cast<CXXForRangeStmt>(Node))
    return Loop->getBody();
  if (const auto *Loop = dyn_cast<OMPLoopDirective>(Node))
    return Loop->getBody();
  return nullptr;
}

static bool refersTo(const Stmt *Node, const Stmt *Loop) {
  if (const auto *Jump = dyn_cast<LoopControlStmt>(Node))
    return Jump->getNamedLoopOrSwitch() == Loop;
  return llvm::any_of(Node->children(), [&](const Stmt *Child) {
    return Child && refersTo(Child, Loop);
  });
}

/// A loop that `break name` or `continue name` refers to must stay right under
/// its labels, so they count as part of its head.
static const Stmt *withoutNames(const Stmt *Node) {
  const auto *Label = dyn_cast<LabelStmt>(Node);
  const Stmt *Loop = Label ? Label->getInnermostLabeledStmt() : nullptr;
  return Loop && bodyOf(Loop) && refersTo(Loop, Loop) ? Loop : Node;
}

/// Whether Node holds a suspension point of the function that it is in.
static bool suspends(const Stmt *Node) {
  if (!Node || isa<CoroutineBodyStmt>(Node))
    return false;
  if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(Node))
    return suspends(Copy->getCommonExpr()->getSourceExpr());
  return isa<CoroutineSuspendExpr>(Node) ||
         llvm::any_of(Node->children(), suspends);
}

static void collectTargets(const Stmt *Node, Targets &Found) {
  if (isa<LabelStmt, SwitchCase>(Node))
    Found.insert(Node);
  for (const Stmt *Child : Node->children())
    if (Child)
      collectTargets(Child, Found);
}

/// Whether anything in Node, but outside Loop, may jump to one of Inside.
static bool jumpsInto(const Stmt *Node, const Stmt *Loop,
                      const Targets &Inside) {
  if (!Node || Node == Loop)
    return false;
  if (const auto *Goto = dyn_cast<GotoStmt>(Node))
    return Inside.contains(Goto->getLabel()->getStmt());
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node))
    for (const AddrLabelExpr *Target : Asm->labels())
      if (Inside.contains(Target->getLabel()->getStmt()))
        return true;
  if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
    for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
         Case = Case->getNextSwitchCase())
      if (Inside.contains(Case))
        return true;
  return isa<IndirectGotoStmt, AddrLabelExpr>(Node) ||
         llvm::any_of(Node->children(), [&](const Stmt *Child) {
           return jumpsInto(Child, Loop, Inside);
         });
}

/// Head is Loop with its names and attributes. This walks the loop, and all of
/// JumpScope if the loop holds a label or a case.
static LoopFacts factsOf(const Stmt *Head, const Stmt *Loop,
                         const Stmt *JumpScope, const LangOptions &Language) {
  LoopFacts Facts{};
  Facts.Suspends = suspends(Loop);
  Targets Inside;
  collectTargets(Head, Inside);
  Facts.HasSideEntry = !Inside.empty() && jumpsInto(JumpScope, Head, Inside);
  if (const auto *Directive = dyn_cast<OMPLoopDirective>(Loop)) {
    OpenMPDirectiveKind Kind = Directive->getDirectiveKind();
    Facts.IsTarget = isOpenMPTargetExecutionDirective(Kind);
    Facts.IsParallel = isOpenMPParallelDirective(Kind);
    Facts.IsTeams = isOpenMPTeamsDirective(Kind);
    Facts.IsDistribute = isOpenMPDistributeDirective(Kind);
  }
  Facts.SimdOnly = Language.OpenMPSimd;
  return Facts;
}

bool Marker::walkLoop(Stmt *&Slot) {
  const Stmt *Loop = withoutAttributes(withoutNames(Slot));
  const Stmt *Body = bodyOf(Loop);
  // These rebuild the loops under them, so no node there may be replaced.
  bool Transforms = !Body && isa<OMPLoopBasedDirective, OMPFuseDirective>(Loop);
  if (LoopBody || !(Body || Transforms))
    return false;
  llvm::SaveAndRestore InHead(LoopBody, Transforms ? Slot : Body);

  const auto *Block = dyn_cast<CompoundStmt>(withoutAttributes(LoopBody));
  Loc End = Block ? raw(Block->getRBracLoc()) : 0;
  if (!Body || !atomcc_wants_loop(S, End)) {
    walkChildren(Slot);
    return true;
  }
  // Rust cannot call back for these: a walk may load declarations from an AST
  // file, which enters the session again.
  LoopFacts Facts = factsOf(Slot, Loop, JumpScope, Context.getLangOpts());
  uint32_t Site = atomcc_enter_loop(S, raw(Loop->getBeginLoc()), End, &Facts);
  walkChildren(Slot);
  atomcc_leave(S);
  if (Site)
    replace(Slot, Build.precede(Slot, Site));
  return true;
}

} // namespace atomcc
