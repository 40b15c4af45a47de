// Finds the uses of a cache hint's names, and of the local variables that may
// have got a pointer from one. The IR will tell whether they really have.

#include "Marker.h"

#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

/// The variable, or the member of `*this`, whose address a node is.
static const ValueDecl *variableNamedBy(const Stmt *Node) {
  const ValueDecl *Named = nullptr;
  if (const auto *E = dyn_cast<DeclRefExpr>(Node); E && !E->isNonOdrUse())
    Named = E->getDecl();
  else if (const auto *E = dyn_cast<MemberExpr>(Node); E && !E->isNonOdrUse())
    if (isa<CXXThisExpr>(E->getBase()->IgnoreParenImpCasts()))
      Named = E->getMemberDecl();
  // CodeGen would not find the register of a variable that a mark hides.
  if (const auto *V = dyn_cast_or_null<VarDecl>(Named))
    return V->getStorageClass() == SC_Register && V->hasAttr<AsmLabelAttr>()
               ? nullptr
               : V;
  return isa_and_nonnull<FieldDecl, BindingDecl>(Named) ? Named : nullptr;
}

/// CodeGen skips a reference that is a constant, such as that of a range-based
/// loop over a global, and goes straight to the variable that it refers into.
VarDecl *Marker::constantReferent(const Stmt *Node) const {
  const auto *Use = dyn_cast<DeclRefExpr>(Node);
  const auto *Reference = Use && Use->isNonOdrUse() == NOUR_Constant
                              ? dyn_cast<VarDecl>(Use->getDecl())
                              : nullptr;
  if (!Reference || !Reference->getType()->isReferenceType() ||
      !llvm::is_contained(HintedBlocks, Derived.lookup(Reference)))
    return nullptr;
  const APValue *Value = Reference->evaluateValue();
  if (!Value || !Value->isLValue())
    return nullptr;
  return const_cast<VarDecl *>(dyn_cast_or_null<VarDecl>(
      Value->getLValueBase().dyn_cast<const ValueDecl *>()));
}

Expr *Marker::markName(Stmt *Node) {
  if (HintedBlocks.empty() || InPlainCapture)
    return nullptr;
  VarDecl *Referent = constantReferent(Node);
  Variable V = describe(Referent ? Referent : variableNamedBy(Node));
  if (const auto *This = dyn_cast<CXXThisExpr>(Node)) {
    V = describe(This->getType()->getPointeeType());
    V.Name = StringRef("this");
  } else if (!V.Declared) {
    return nullptr;
  }
  auto *Use = cast<Expr>(Node);
  uint32_t Site = atomcc_name_site(S, &V, raw(Use->getExprLoc()));
  return Site ? Build.name(Use, Site, Referent) : nullptr;
}

bool Marker::isDerived(const Stmt *Node) const {
  if (HintedBlocks.empty())
    return false;
  const ValueDecl *Named = variableNamedBy(Node);
  if (const auto *Binding = dyn_cast_or_null<BindingDecl>(Named))
    Named = Binding->getDecomposedDecl();
  return llvm::is_contained(HintedBlocks, Derived.lookup(Named));
}

/// The variable that is, or has as a member, what an assignment changes.
static const VarDecl *assignedBy(const Stmt *Node) {
  const Expr *Left = nullptr;
  if (const auto *E = dyn_cast<BinaryOperator>(Node);
      E && E->getOpcode() == BO_Assign)
    Left = E->getLHS();
  else if (const auto *E = dyn_cast<CXXOperatorCallExpr>(Node);
           E && E->getOperator() == OO_Equal)
    Left = E->getArg(0);
  while (const auto *Member = dyn_cast_or_null<MemberExpr>(Left))
    Left = Member->isArrow() ? nullptr : Member->getBase()->IgnoreImpCasts();
  const auto *Use = dyn_cast_or_null<DeclRefExpr>(Left);
  return Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
}

void Marker::noteDerived(Stmt *Parent, Stmt **Source) {
  const VarDecl *Variable = assignedBy(Parent);
  if (auto *Declarations = dyn_cast<DeclStmt>(Parent))
    for (Decl *D : Declarations->decls())
      if (auto *V = dyn_cast<VarDecl>(D);
          V && V->hasInit() && V->getInitAddress() == Source)
        Variable = V;
  if (!Variable || !Variable->hasLocalStorage() || HintedBlocks.empty())
    return;
  QualType Type = Variable->getType();
  if (Type->isReferenceType() || Type->isPointerType() ||
      Type->isRecordType() || Type->isArrayType())
    Derived[Variable] = HintedBlocks.back();
}

// The lambda's body has marks of its own for the names that it captures.
bool Marker::walkCaptures(LambdaExpr *Lambda) {
  unsigned NamesBefore = NamesMarked;
  for (auto [Capture, Value] :
       llvm::zip(Lambda->captures(), Lambda->capture_inits())) {
    llvm::SaveAndRestore Plain(InPlainCapture,
                               !Lambda->isInitCapture(&Capture));
    walk(reinterpret_cast<Stmt *&>(Value));
  }
  return NamesMarked != NamesBefore;
}

} // namespace atomcc
