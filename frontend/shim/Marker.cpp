// Walks statements and expressions, and marks those that are sites.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

/// An OpenMP region holds its statement twice.
static void updateBody(CapturedStmt *Region) {
  Region->getCapturedDecl()->setBody(Region->getCapturedStmt());
}

void Marker::undo() {
  for (auto [Slot, Original] : llvm::reverse(Changes))
    *Slot = Original;
  llvm::for_each(Regions, updateBody);
  Regions.clear();
  Changes.clear();
  Done.clear();
  WithNames.clear();
  Derived.clear();
  Replacements.clear();
}

void Marker::replace(Stmt *&Slot, Stmt *Marked) {
  Replacements[Slot] = Marked;
  Changes.push_back({&Slot, std::exchange(Slot, Marked)});
  Done.insert(Marked);
}

/// Whether its parent could still reach memory through this expression.
static bool leadsToMemory(const Expr *E) {
  QualType Type = E->getType();
  return E->isGLValue() || Type->isPointerType() || Type->isRecordType() ||
         Type->isArrayType() || Type->isPlaceholderType();
}

bool Marker::walk(Stmt *&Slot, Role Is) {
  // Generated loops lack the blocks that stood between the written ones, so a
  // node must keep the marks that it got there.
  while (Stmt *Marked = InGeneratedCode ? Replacements.lookup(Slot) : nullptr)
    replace(Slot, Marked);
  Stmt *Node = Slot;
  if (!Node)
    return false;
  llvm::SaveAndRestore PastHead(LoopBody,
                                Node == LoopBody ? nullptr : LoopBody);
  unsigned NamesBefore = NamesMarked;
  if (walkLoop(Slot)) {
    if (NamesMarked != NamesBefore && forks(Node))
      replace(Slot, Build.bracket(Slot, ask(ConstructKind::HintedExpression,
                                            Node->getBeginLoc())));
    return false;
  }
  auto *E = dyn_cast<Expr>(Node);
  // Nothing may come between a tail call and its return.
  if (E && E->IgnoreParens() == TailCall) {
    walkChildren(Node);
    return false;
  }

  bool HasNames = true;
  if (Done.contains(Node)) {
    // A node can be shared, and so be met again with its marks on.
    HasNames = WithNames.contains(Node);
  } else if (Expr *Marked = markName(Node)) {
    replace(Slot, Marked);
    ++NamesMarked;
  } else if (isDerived(Node)) {
    ++NamesMarked;
  } else {
    uint32_t Site = siteOf(Node);
    llvm::SaveAndRestore Nested(InSite, InSite || Site);
    HasNames = walkChildren(Node);
    // CodeGen takes this directive's statement apart, marks and all.
    HasNames |= isa<OMPAtomicDirective>(Node) && NamesMarked != NamesBefore;
    HasNames |= forks(Node) && NamesMarked != NamesBefore;
    // An argument in braces may take a pointer to its call.
    HasNames |= isa<InitListExpr>(Node) && Is == Operand && leadsToMemory(E) &&
                NamesMarked != NamesBefore;
    if (Site)
      replace(Slot, Build.bracket(checkOperator(Node), Site));
  }
  if (!HasNames)
    return false;
  if (E && Is == Operand && leadsToMemory(E)) {
    WithNames.insert(Slot);
    return true;
  }
  SourceLocation At = E ? E->getExprLoc() : Node->getBeginLoc();
  // A struct assignment's value would cost a copy.
  bool KeepsValue =
      Is != Statement || E == Result || !E || !E->getType()->isRecordType();
  replace(Slot, Build.bracket(Slot, ask(ConstructKind::HintedExpression, At),
                              KeepsValue));
  return false;
}

bool Marker::walkChildren(Stmt *Node) {
  if (!Node)
    return false;
  if (auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
    bool HasNames = walkCaptures(Lambda);
    walkClass(Lambda->getLambdaClass());
    return HasNames;
  }
  if (auto *Region = dyn_cast<CapturedStmt>(Node)) {
    llvm::SaveAndRestore<const Stmt *> InBody(JumpScope,
                                              Region->getCapturedStmt());
    llvm::SaveAndRestore Inside(InRegion, true);
    // The region's statement is stored after the captures, and is no child.
    walk(*reinterpret_cast<Stmt **>(Region->capture_init_end()));
    Regions.push_back(Region);
    updateBody(Region);
    return false;
  }
  // Clang finds the operands again by the shape of what it rewrote `!=` into.
  if (auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(Node))
    return walkChildren(
        const_cast<Expr *>(Rewritten->getDecomposedForm().InnerBinOp));
  // Of the parts of a co_await, only the awaiter is the user's.
  if (isa<CoroutineSuspendExpr>(Node))
    return walk(*std::next(Node->child_begin()));
  if (auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Node))
    return walkChildren(Coroutine->getBody());

  size_t HintedAround = HintedBlocks.size();
  unsigned Scopes = 0;
  if (auto *Block = dyn_cast<CompoundStmt>(Node)) {
    Loc End = raw(Block->getRBracLoc());
    if (atomcc_enter_block(S, raw(Block->getLBracLoc()), End, Where))
      HintedBlocks.push_back(End);
    ++Scopes;
  } else if (auto *Attributed = dyn_cast<AttributedStmt>(Node)) {
    if (auto Attribute = Enclosure::of(Attributed)) {
      enter(*Attribute);
      ++Scopes;
    }
    if (llvm::any_of(Attributed->getAttrs(), llvm::IsaPred<MustTailAttr>))
      TailCall = cast<ReturnStmt>(Attributed->getSubStmt())
                     ->getRetValue()
                     ->IgnoreParens();
  } else if (auto *Closure = dyn_cast<BlockExpr>(Node)) {
    walkNested(Closure->getBlockDecl());
  } else if (auto *Declarations = dyn_cast<DeclStmt>(Node)) {
    for (Decl *D : Declarations->decls())
      if (auto *Class = dyn_cast<CXXRecordDecl>(D))
        walkClass(Class);
      else if (auto *Variable = dyn_cast<VarDecl>(D))
        walkType(Variable->getTypeSourceInfo());
      else if (auto *Alias = dyn_cast<TypedefNameDecl>(D))
        walkType(Alias->getTypeSourceInfo());
  } else if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(Node)) {
    findDetached(Node);
  } else {
    walkTypeIn(Node);
  }

  llvm::SaveAndRestore OuterResult(Result);
  if (auto *Valued = dyn_cast<StmtExpr>(Node))
    if (auto *Last =
            dyn_cast_or_null<ValueStmt>(Valued->getSubStmt()->body_back()))
      Result = Last->getExprStmt();

  // CodeGen looks for a FullExpr and an InitListExpr, so no mark may hide one.
  Role Is = Whole;
  if (isa<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt, SwitchCase>(Node))
    Is = Statement;
  else if (isa<Expr>(Node) && !isa<FullExpr, InitListExpr>(Node))
    Is = Operand;
  bool HasNames = false;
  for (Stmt *&Child : Node->children()) {
    unsigned NamesBefore = NamesMarked;
    HasNames |= walk(Child, Is);
    if (NamesMarked != NamesBefore)
      noteDerived(Node, &Child);
    markAlignment(Node, Child);
  }
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(Node))
    walkDirective(Directive);
  while (Scopes--)
    atomcc_leave(S);
  HintedBlocks.resize(HintedAround);
  return HasNames;
}

} // namespace atomcc
