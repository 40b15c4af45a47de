// Finds each body of code, and walks it inside the blocks that it is written
// in.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

Stmt *&slotOf(CXXCtorInitializer &);
template struct PrivateSlot<CXXCtorInitializer, &CXXCtorInitializer::Init>;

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
