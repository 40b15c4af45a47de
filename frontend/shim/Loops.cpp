// Finds the loops that `combine` may cover, and marks the way into them.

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

/// A coroutine is resumed in a function of its own, which has no mark for the
/// loops that it was in, and can be inlined into a caller's loop.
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

/// Such a loop is entered through OpenMP's runtime, which no update is pending
/// across. It gets no mark, since CodeGen looks for it in a target region.
static bool isRunByTeam(const Stmt *Node, const LangOptions &Language) {
  const auto *Loop = dyn_cast<OMPLoopDirective>(Node);
  if (!Loop || Language.OpenMPSimd)
    return false;
  OpenMPDirectiveKind Kind = Loop->getDirectiveKind();
  return !isOpenMPTargetExecutionDirective(Kind) &&
         (isOpenMPParallelDirective(Kind) || isOpenMPTeamsDirective(Kind) ||
          isOpenMPDistributeDirective(Kind));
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
  Targets Inside;
  bool Covered = Body && atomcc_covers_loop(S, End) && !suspends(Loop);
  if (Covered)
    collectTargets(Slot, Inside);
  if (!Covered || (!Inside.empty() && jumpsInto(JumpScope, Slot, Inside))) {
    walkChildren(Slot);
    return true;
  }
  uint32_t Site = atomcc_enter_loop(S, raw(Loop->getBeginLoc()), End);
  walkChildren(Slot);
  atomcc_leave(S);
  if (!isRunByTeam(Loop, Context.getLangOpts()))
    replace(Slot, Build.precede(Slot, Site));
  return true;
}

} // namespace atomcc
