#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

// These have no setter; an explicit instantiation may name a private member.
Stmt *&slotOf(CXXCtorInitializer &);
Stmt *&slotOf(VariableArrayType &);
template <class Class, class Slot, Slot Class::*Member> struct PrivateSlot {
  friend Slot &slotOf(Class &Object) { return Object.*Member; }
};
template struct PrivateSlot<CXXCtorInitializer, Stmt *,
                            &CXXCtorInitializer::Init>;
template struct PrivateSlot<VariableArrayType, Stmt *,
                            &VariableArrayType::SizeExpr>;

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

/// The innermost function that D is written in.
static FunctionDecl *functionAround(Decl *D) {
  for (DeclContext *Outer = D->getLexicalDeclContext(); Outer;
       Outer = Outer->getLexicalParent())
    if (auto *F = dyn_cast<FunctionDecl>(Outer))
      return F;
  return nullptr;
}

static Side sideAround(Decl *D) {
  FunctionDecl *F = functionAround(D);
  return F ? sideOf(F, sideAround(F)) : Side::Here;
}

/// Whether CodeGen could emit this function or block literal.
static bool hasCode(const Decl *D) {
  const auto *F = dyn_cast<FunctionDecl>(D);
  return (!F || F->doesThisDeclarationHaveABody()) &&
         !cast<DeclContext>(D)->isDependentContext();
}

void Marker::mark(Decl *D) {
  walkInPlace(D);
  while (!Detached.empty()) {
    Stmt *Node = Detached.pop_back_val();
    if (auto *Closure = dyn_cast<BlockExpr>(Node)) {
      walkInPlace(Closure->getBlockDecl());
      continue;
    }
    // Each use has a pointer to the initializer, stored right after it.
    auto *Use = cast<CXXDefaultInitExpr>(Node);
    auto *Slot = reinterpret_cast<Stmt **>(Use + 1);
    inPlaceOf(Use->getField(), Slot, [&] { walk(*Slot); });
  }
}

void Marker::walkInPlace(Decl *D) {
  if (auto *Variable = dyn_cast<VarDecl>(D))
    findDetached(D->isTemplated() ? nullptr : Variable->getInit());
  else if (hasCode(D))
    inPlaceOf(D, D, [&] { walkCode(D); });
}

void Marker::inPlaceOf(Decl *D, const void *Code,
                       llvm::function_ref<void()> Walk) {
  // This usually reaches the code, but it skips types, and a reduced BMI may
  // keep a lambda without the body that it is written in.
  if (FunctionDecl *Outer = functionAround(D); Outer && !Done.contains(Outer))
    walkInPlace(Outer);
  if (!Done.insert(Code).second)
    return;
  ArrayRef<Enclosure> Around = Noted.enclosuresOf(
      isa<BlockDecl>(D) ? D : cast<Decl>(D->getLexicalDeclContext()));
  llvm::SaveAndRestore Hinted(HintedBlocks);
  llvm::SaveAndRestore InFunction(Where, sideAround(D));
  for (const Enclosure &Each : Around)
    enter(Each);
  enter({Enclosure::Function});
  Walk();
  for (size_t I = 0; I <= Around.size(); ++I)
    atomcc_leave(S);
}

void Marker::enter(const Enclosure &Around) {
  switch (Around.Is) {
  case Enclosure::Block:
    if (atomcc_enter_block(S, 0, raw(Around.At), Where))
      HintedBlocks.push_back(raw(Around.At));
    return;
  case Enclosure::Attribute: {
    SmallVector<Text> Words;
    llvm::append_range(Words, llvm::split(Around.Words, ' '));
    return atomcc_enter_attribute(S, raw(Around.At), Words.data(),
                                  Words.size());
  }
  case Enclosure::Function:
    break;
  }
  atomcc_enter_nested_function(S);
}

void Marker::walkCode(Decl *D) {
  auto *F = dyn_cast<FunctionDecl>(D);
  llvm::SaveAndRestore InFunction(Where, F ? sideOf(F, Where) : Where);
  llvm::SaveAndRestore<const Stmt *> InBody(JumpScope, D->getBody());
  llvm::SaveAndRestore Written(InGeneratedCode, false);
  atomcc_start_function(S, raw(D->getBeginLoc()), raw(D->getEndLoc()));
  for (ParmVarDecl *Parameter :
       F ? F->parameters() : cast<BlockDecl>(D)->parameters())
    walkType(Parameter->getTypeSourceInfo());
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(D))
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      walk(slotOf(*Initializer));
  walkChildren(D->getBody());
}

void Marker::findDetached(Stmt *Node) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  if (isa<BlockExpr>(Node)) {
    Detached.push_back(Node);
  } else if (auto *Argument = dyn_cast<CXXDefaultArgExpr>(Node)) {
    findDetached(Argument->getExpr());
  } else if (auto *Use = dyn_cast<CXXDefaultInitExpr>(Node)) {
    if (Use->hasRewrittenInit() && Use->getField()->getParentFunctionOrMethod())
      Detached.push_back(Node);
    else
      findDetached(Use->getExpr());
  }
  for (Stmt *Child : Node->children())
    findDetached(Child);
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
  } else if (Expr *Marked = markName(Node)) {
    replace(Slot, Marked);
    ++NamesMarked;
  } else if (isDerived(Node)) {
    ++NamesMarked;
  } else {
    uint32_t Site = siteOf(Node);
    unsigned NamesBefore = NamesMarked;
    llvm::SaveAndRestore Nested(InSite, InSite || Site);
    HasNames = walkChildren(Node);
    // CodeGen takes this directive's statement apart, marks and all.
    HasNames |= isa<OMPAtomicDirective>(Node) && NamesMarked != NamesBefore;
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

static const TypeSourceInfo *typeWrittenIn(const Stmt *Node) {
  if (const auto *E = dyn_cast<ExplicitCastExpr>(Node))
    return E->getTypeInfoAsWritten();
  if (const auto *E = dyn_cast<CompoundLiteralExpr>(Node))
    return E->getTypeSourceInfo();
  if (const auto *E = dyn_cast<VAArgExpr>(Node))
    return E->getWrittenTypeInfo();
  if (const auto *E = dyn_cast<UnaryExprOrTypeTraitExpr>(Node))
    return E->isArgumentType() ? E->getArgumentTypeInfo() : nullptr;
  return nullptr;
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
    walkType(typeWrittenIn(Node));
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
  }
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(Node))
    walkDirective(Directive);
  while (Scopes--)
    atomcc_leave(S);
  HintedBlocks.resize(HintedAround);
  return HasNames;
}

// Only a variably modified type runs code. A typedef's runs at the typedef.
void Marker::walkType(const TypeSourceInfo *Written) {
  if (!Written || !Written->getType()->isVariablyModifiedType())
    return;
  for (TypeLoc Part = Written->getTypeLoc(); Part; Part = Part.getNextTypeLoc())
    if (auto OfType = Part.getAs<TypeOfTypeLoc>())
      walkType(OfType.getUnmodifiedTInfo());
    else if (auto OfExpression = Part.getAs<TypeOfExprTypeLoc>())
      walkChildren(OfExpression.getUnderlyingExpr());
    else if (auto Array = Part.getAs<VariableArrayTypeLoc>())
      walkSize(Array.getTypePtr());
}

// CodeGen finds a size by its expression, which several types may share.
void Marker::walkSize(const VariableArrayType *Array) {
  Stmt *&Slot = slotOf(*const_cast<VariableArrayType *>(Array));
  Stmt *Size = Slot;
  walk(Slot);
  if (Slot != Size)
    for (Type *Made : Context.getTypes())
      if (auto *Other = dyn_cast<VariableArrayType>(Made);
          Other && Other->getSizeExpr() == Size)
        replace(slotOf(*Other), Slot);
}

void Marker::walkClass(CXXRecordDecl *Class) {
  for (Decl *Member : Class->decls()) {
    if (isa<FunctionDecl>(Member))
      walkNested(Member);
    else if (auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
      for (FunctionDecl *Instance : Template->specializations())
        walkNested(Instance);
    else if (auto *Inner = dyn_cast<CXXRecordDecl>(Member))
      walkClass(Inner);
  }
}

void Marker::walkNested(Decl *D) {
  if (!hasCode(D) || !Done.insert(D).second)
    return;
  atomcc_enter_nested_function(S);
  walkCode(D);
  atomcc_leave(S);
}

} // namespace atomcc
