// Describes each node that may be a site to Rust, which numbers those that are.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace atomcc {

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

} // namespace atomcc
