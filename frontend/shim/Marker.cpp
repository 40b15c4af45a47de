#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

void Marker::mark(FunctionDecl *F) {
  if (!F->doesThisDeclarationHaveABody() || F->isDependentContext() ||
      !Done.insert(F).second)
    return;

  // A lambda is host-and-device unless it says otherwise, and runs where the
  // function around it does.
  const auto *Device = F->getAttr<CUDADeviceAttr>();
  bool Inherits = Device && Device->isImplicit() && isLambdaCallOperator(F);
  bool Shared = Device && F->hasAttr<CUDAHostAttr>() &&
                !Context.getLangOpts().CUDAIsDevice;
  llvm::SaveAndRestore Side(OnHostSideOfHostDevice,
                            Inherits ? OnHostSideOfHostDevice : Shared);

  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(F))
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      walkChildren(Initializer->getInit());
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
}

void Marker::walk(Stmt *&Slot) {
  // A node can be shared, and so be met again with its marks on.
  if (!Slot || Done.contains(Slot))
    return;
  uint32_t Site = siteOf(Slot);
  llvm::SaveAndRestore Nested(InSite, InSite || Site);
  walkChildren(Slot);
  if (Site) {
    Changes.push_back({&Slot, Slot});
    Slot = bracket(Slot, Site);
    Done.insert(Slot);
  }
}

void Marker::walkChildren(Stmt *Node) {
  if (!Node)
    return;
  if (auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
    for (Expr *&Capture : Lambda->capture_inits())
      walk(reinterpret_cast<Stmt *&>(Capture));
    return walkClass(Lambda->getLambdaClass());
  }

  unsigned Scopes = 0;
  if (auto *Block = dyn_cast<CompoundStmt>(Node)) {
    atomcc_enter_block(S, raw(Block->getRBracLoc()));
    ++Scopes;
  } else if (auto *Attributed = dyn_cast<AttributedStmt>(Node)) {
    for (const Attr *A : Attributed->getAttrs())
      if (const auto *Atomic = dyn_cast<AtomicAttr>(A)) {
        SmallVector<Text> Words;
        for (auto Option : Atomic->atomicOptions())
          Words.emplace_back(AtomicAttr::ConvertConsumedOptionToStr(Option));
        atomcc_enter_attribute(S, Words.data(), Words.size());
        ++Scopes;
      }
  } else if (auto *Region = dyn_cast<CapturedStmt>(Node)) {
    // The region's statement is stored after the captures, and is no child.
    walk(*reinterpret_cast<Stmt **>(Region->capture_init_end()));
    Regions.push_back(Region);
    updateBody(Region);
  } else if (auto *Closure = dyn_cast<BlockExpr>(Node)) {
    atomcc_enter_nested_function(S);
    walkChildren(Closure->getBody());
    ++Scopes;
  } else if (auto *Declarations = dyn_cast<DeclStmt>(Node)) {
    for (Decl *D : Declarations->decls())
      if (auto *Class = dyn_cast<CXXRecordDecl>(D))
        walkClass(Class);
  }

  for (Stmt *&Child : Node->children())
    walk(Child);
  while (Scopes--)
    atomcc_leave(S);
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

uint32_t Marker::siteOf(const Stmt *Node) {
  auto Ask = [&](ConstructKind Kind, SourceLocation At, StringRef Detail = {}) {
    Construct Site{Kind, raw(At), Detail, OnHostSideOfHostDevice};
    return atomcc_site(S, &Site);
  };
  if (const auto *E = dyn_cast<AtomicExpr>(Node))
    return Ask(ConstructKind::AtomicBuiltin, E->getExprLoc(),
               memoryScope(E, Context));
  if (const auto *E = dyn_cast<CallExpr>(Node); E && E->getBuiltinCallee())
    if (const IdentifierInfo *Name = E->getDirectCallee()->getIdentifier())
      return Ask(ConstructKind::OtherBuiltin, E->getExprLoc(), Name->getName());
  if (const auto *E = dyn_cast<UnaryOperator>(Node))
    if (E->isIncrementDecrementOp() &&
        E->getSubExpr()->getType()->isAtomicType())
      return Ask(ConstructKind::AtomicOperator, E->getExprLoc());
  if (const auto *E = dyn_cast<CompoundAssignOperator>(Node))
    if (E->getLHS()->getType()->isAtomicType())
      return Ask(ConstructKind::AtomicOperator, E->getExprLoc());
  if (isa<OMPAtomicDirective>(Node))
    return Ask(ConstructKind::OpenMPAtomic, Node->getBeginLoc());
  if (InSite && isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(Node))
    return Ask(ConstructKind::WrittenElsewhere, {});
  return 0;
}

Stmt *Marker::bracket(Stmt *Node, uint32_t Site) {
  auto *E = dyn_cast<Expr>(Node);
  SourceLocation At = E ? E->getExprLoc() : Node->getBeginLoc();
  Expr *Begin = markCall(Site, false, At), *End = markCall(Site, true, At);
  if (!E)
    return CompoundStmt::Create(Context, {Begin, Node, End}, {}, At,
                                Node->getEndLoc());
  // CodeGen emits a pseudo-object's parts in order and passes one's value on,
  // with no temporary. Behind the opaque value, visitors meet E only once.
  auto *Written = new (Context)
      OpaqueValueExpr(At, E->getType(), E->getValueKind(), OK_Ordinary, E);
  Written->setIsUnique(true);
  return PseudoObjectExpr::Create(Context, Written, {Begin, E, End}, 1);
}

Expr *Marker::markCall(uint32_t Site, bool Ends, SourceLocation At) {
  QualType Unsigned = Context.UnsignedIntTy;
  if (!MarkFunction) {
    Text Name;
    atomcc_mark_function(&Name);
    MarkFunction = FunctionDecl::Create(
        Context, Context.getTranslationUnitDecl(), {}, {},
        &Context.Idents.get(Name),
        Context.getFunctionType(Context.VoidTy, {Unsigned, Unsigned}, {}),
        nullptr, SC_Extern);
    auto Parameter = [&] {
      return ParmVarDecl::Create(Context, MarkFunction, {}, {}, nullptr,
                                 Unsigned, nullptr, SC_None, nullptr);
    };
    MarkFunction->setParams({Parameter(), Parameter()});
    MarkFunction->addAttr(AsmLabelAttr::CreateImplicit(Context, Name));
    MarkFunction->addAttr(NoThrowAttr::CreateImplicit(Context));
    MarkFunction->addAttr(NoDebugAttr::CreateImplicit(Context));
  }
  auto Literal = [&](uint32_t Value) {
    llvm::APInt Bits(Context.getIntWidth(Unsigned), Value);
    return IntegerLiteral::Create(Context, Bits, Unsigned, At);
  };
  QualType Type = MarkFunction->getType();
  auto *Name = new (Context)
      DeclRefExpr(Context, MarkFunction, false, Type, VK_LValue, At);
  auto *Callee = ImplicitCastExpr::Create(Context, Context.getPointerType(Type),
                                          CK_FunctionToPointerDecay, Name,
                                          nullptr, VK_PRValue, {});
  return CallExpr::Create(Context, Callee, {Literal(Site), Literal(Ends)},
                          Context.VoidTy, VK_PRValue, At, {});
}

} // namespace atomcc
