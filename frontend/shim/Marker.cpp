#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

// A member initializer has no setter; an explicit instantiation may name it.
Stmt *&slotOf(CXXCtorInitializer &);
template <Stmt *CXXCtorInitializer::*Member> struct InitializerSlot {
  friend Stmt *&slotOf(CXXCtorInitializer &I) { return I.*Member; }
};
template struct InitializerSlot<&CXXCtorInitializer::Init>;

static Side sideOf(const FunctionDecl *F, Side Around) {
  const LangOptions &Language = F->getASTContext().getLangOpts();
  const auto *Device = F->getAttr<CUDADeviceAttr>();
  if (!Language.CUDA ||
      (Device && Device->isImplicit() && isLambdaCallOperator(F)))
    return Around;
  if (Device && F->hasAttr<CUDAHostAttr>())
    return Language.CUDAIsDevice ? Side::Here : Side::HostOfBoth;
  bool OnDevice = Device || F->hasAttr<CUDAGlobalAttr>();
  return OnDevice == bool(Language.CUDAIsDevice) ? Side::Here : Side::Elsewhere;
}

void Marker::mark(FunctionDecl *F) {
  if (!F->doesThisDeclarationHaveABody() || F->isDependentContext() ||
      !Done.insert(F).second)
    return;
  llvm::SaveAndRestore InFunction(Where, sideOf(F, Where));
  llvm::SaveAndRestore<const Stmt *> InBody(JumpScope, F->getBody());
  atomcc_start_function(S, raw(F->getBeginLoc()), raw(F->getEndLoc()));
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(F))
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      walk(slotOf(*Initializer));
  walkChildren(F->getBody());
}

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
}

void Marker::replace(Stmt *&Slot, Stmt *Marked) {
  Changes.push_back({&Slot, std::exchange(Slot, Marked)});
  Done.insert(Marked);
}

/// Whether its parent could still reach memory through this expression.
static bool leadsToMemory(const Expr *E) {
  QualType Type = E->getType();
  return E->isGLValue() || Type->isPointerType() || Type->isRecordType() ||
         Type->isArrayType() || Type->isPlaceholderType();
}

/// The variable or member whose address a node is.
static const ValueDecl *variableNamedBy(const Stmt *Node) {
  const ValueDecl *Named = nullptr;
  if (const auto *E = dyn_cast<DeclRefExpr>(Node); E && !E->isNonOdrUse())
    Named = E->getDecl();
  else if (const auto *E = dyn_cast<MemberExpr>(Node); E && !E->isNonOdrUse())
    if (isa<CXXThisExpr>(E->getBase()->IgnoreParenImpCasts()))
      Named = E->getMemberDecl();
  // A global register variable has no address.
  if (const auto *V = dyn_cast_or_null<VarDecl>(Named))
    return V->getStorageClass() == SC_Register && V->hasGlobalStorage()
               ? nullptr
               : V;
  return isa_and_nonnull<FieldDecl, BindingDecl>(Named) ? Named : nullptr;
}

bool Marker::walk(Stmt *&Slot, Role Is) {
  Stmt *Node = Slot;
  if (!Node)
    return false;
  llvm::SaveAndRestore PastHead(LoopBody,
                                Node == LoopBody ? nullptr : LoopBody);
  if (walkLoop(Slot))
    return false;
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
  } else if (uint32_t Name = nameSiteOf(Node)) {
    replace(Slot, Build.name(E, Name));
    ++NamesMarked;
  } else {
    uint32_t Site = siteOf(Node);
    unsigned NamesBefore = NamesMarked;
    llvm::SaveAndRestore Nested(InSite, InSite || Site);
    HasNames = walkChildren(Node);
    // CodeGen takes this directive's statement apart, marks and all.
    HasNames |= isa<OMPAtomicDirective>(Node) && NamesMarked != NamesBefore;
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
    for (Expr *&Capture : Lambda->capture_inits())
      walk(reinterpret_cast<Stmt *&>(Capture));
    walkClass(Lambda->getLambdaClass());
    return false;
  }
  if (auto *Region = dyn_cast<CapturedStmt>(Node)) {
    llvm::SaveAndRestore<const Stmt *> InBody(JumpScope,
                                              Region->getCapturedStmt());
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

  llvm::SaveAndRestore Hinted(InHintedBlock);
  unsigned Scopes = 0;
  if (auto *Block = dyn_cast<CompoundStmt>(Node)) {
    InHintedBlock |= atomcc_enter_block(S, raw(Block->getLBracLoc()),
                                        raw(Block->getRBracLoc()), Where);
    ++Scopes;
  } else if (auto *Attributed = dyn_cast<AttributedStmt>(Node)) {
    // Of several, Clang heeds the last.
    auto Attributes = llvm::reverse(Attributed->getAttrs());
    auto Last = llvm::find_if(Attributes, llvm::IsaPred<AtomicAttr>);
    if (Last != Attributes.end()) {
      SmallVector<Text> Words;
      for (auto Option : cast<AtomicAttr>(*Last)->atomicOptions())
        Words.emplace_back(AtomicAttr::ConvertConsumedOptionToStr(Option));
      atomcc_enter_attribute(S, raw((*Last)->getLocation()), Words.data(),
                             Words.size());
      ++Scopes;
    }
    if (llvm::any_of(Attributes, llvm::IsaPred<MustTailAttr>))
      TailCall = cast<ReturnStmt>(Attributed->getSubStmt())
                     ->getRetValue()
                     ->IgnoreParens();
  } else if (auto *Loop = dyn_cast<CXXForRangeStmt>(Node)) {
    // A loop over a hinted name reaches the memory by variables of its own.
    if (const ValueDecl *Range =
            variableNamedBy(Loop->getRangeInit()->IgnoreParens())) {
      Ranges[Loop->getBeginStmt()->getSingleDecl()] = Range;
      if (Loop->getLoopVariable()->getType()->isReferenceType())
        Ranges[Loop->getLoopVariable()] = Range;
    }
  } else if (auto *Closure = dyn_cast<BlockExpr>(Node)) {
    atomcc_enter_nested_function(S);
    llvm::SaveAndRestore<const Stmt *> InBody(JumpScope, Closure->getBody());
    walkChildren(Closure->getBody());
    ++Scopes;
  } else if (auto *Declarations = dyn_cast<DeclStmt>(Node)) {
    for (Decl *D : Declarations->decls())
      if (auto *Class = dyn_cast<CXXRecordDecl>(D))
        walkClass(Class);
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
  for (Stmt *&Child : Node->children())
    HasNames |= walk(Child, Is);
  // `omp tile` and the like make new loops around the same body.
  if (auto *Nest = dyn_cast<OMPCanonicalLoopNestTransformationDirective>(Node))
    walkChildren(Nest->getTransformedStmt());
  else if (auto *Sequence =
               dyn_cast<OMPCanonicalLoopSequenceTransformationDirective>(Node))
    walkChildren(Sequence->getTransformedStmt());
  while (Scopes--)
    atomcc_leave(S);
  return HasNames;
}

void Marker::walkClass(CXXRecordDecl *Class) {
  for (Decl *Member : Class->decls()) {
    if (auto *Method = dyn_cast<FunctionDecl>(Member))
      walkNested(Method);
    else if (auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
      for (FunctionDecl *Instance : Template->specializations())
        walkNested(Instance);
    else if (auto *Inner = dyn_cast<CXXRecordDecl>(Member))
      walkClass(Inner);
    else if (auto *Field = dyn_cast<FieldDecl>(Member))
      walkChildren(Field->getInClassInitializer());
  }
}

void Marker::walkNested(FunctionDecl *F) {
  atomcc_enter_nested_function(S);
  mark(F);
  atomcc_leave(S);
}

/// The memory scope that an atomic builtin names, if that is a constant.
static StringRef memoryScope(const AtomicExpr *E, const ASTContext &Context) {
  auto Model = E->getScopeModel();
  if (!Model)
    return {};
  auto Value = E->getScope()->getIntegerConstantExpr(Context);
  if (!Value || !Model->isValid(Value->getLimitedValue(UINT_MAX)))
    return {};
  return getAsString(Model->map(Value->getZExtValue()));
}

/// Whether a call to F runs code of its own, and comes back.
static bool isRealCall(const FunctionDecl *F) {
  return !F->isTrivial() && !F->isNoReturn();
}

uint32_t Marker::ask(ConstructKind Kind, SourceLocation At, StringRef Detail) {
  Construct Site{Kind, raw(At), Detail};
  return atomcc_site(S, &Site, Where);
}

uint32_t Marker::siteOf(const Stmt *Node) {
  if (const auto *E = dyn_cast<AtomicExpr>(Node))
    return ask(ConstructKind::AtomicBuiltin, E->getExprLoc(),
               memoryScope(E, Context));
  if (const auto *E = dyn_cast<CallExpr>(Node)) {
    const FunctionDecl *F = E->getDirectCallee();
    if (E->getBuiltinCallee() && F->getIdentifier())
      return ask(ConstructKind::OtherBuiltin, E->getExprLoc(), F->getName());
    if (!F || isRealCall(F))
      return ask(ConstructKind::Call, E->getExprLoc());
  }
  if (const auto *E = dyn_cast<CXXConstructExpr>(Node))
    if (isRealCall(E->getConstructor()) && E->getNumArgs() &&
        !E->isElidable() && !E->getType()->isArrayType())
      return ask(ConstructKind::Call, E->getExprLoc());
  if (const auto *E = dyn_cast<CXXRewrittenBinaryOperator>(Node))
    return siteOf(E->getDecomposedForm().InnerBinOp);
  if (isa<GCCAsmStmt>(Node))
    return ask(ConstructKind::Call, Node->getBeginLoc());
  if (const auto *E = dyn_cast<UnaryOperator>(Node))
    if (E->isIncrementDecrementOp() &&
        E->getSubExpr()->getType()->isAtomicType())
      return ask(ConstructKind::AtomicOperator, E->getExprLoc());
  if (const auto *E = dyn_cast<CompoundAssignOperator>(Node))
    if (E->getLHS()->getType()->isAtomicType())
      return ask(ConstructKind::AtomicOperator, E->getExprLoc());
  if (isa<OMPCriticalDirective>(Node))
    return ask(ConstructKind::OpenMPCritical, Node->getBeginLoc());
  if (isa<OMPAtomicDirective>(Node))
    return ask(ConstructKind::OpenMPAtomic, Node->getBeginLoc());
  if (InSite && isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(Node))
    return ask(ConstructKind::WrittenElsewhere, {});
  return 0;
}

uint32_t Marker::nameSiteOf(const Stmt *Node) {
  if (!InHintedBlock)
    return 0;
  const ValueDecl *Named = variableNamedBy(Node);
  if (!Named)
    return 0;
  Variable V = describe(Named);
  if (const ValueDecl *Range = Ranges.lookup(Named)) {
    V.Declared = describe(Range).Declared;
    // A reference to an element stands for that memory, as an array does.
    if (!Named->isImplicit())
      V.Ty = TypeKind::Array;
  }
  return atomcc_name_site(S, &V, raw(cast<Expr>(Node)->getExprLoc()));
}

} // namespace atomcc
