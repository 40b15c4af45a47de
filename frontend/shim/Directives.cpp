// Walks the code of an OpenMP directive that is not among its children.

#include "Marker.h"

#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

bool Marker::forks(const Stmt *Node) const {
  return !InRegion &&
         isa<OMPParallelDirective, OMPParallelForDirective,
             OMPParallelForSimdDirective, OMPParallelSectionsDirective>(Node);
}

void Marker::walkDirective(OMPExecutableDirective *Directive) {
  for (OMPClause *Clause : Directive->clauses()) {
    walkClauseOperands(Clause->children());
    if (auto *Linear = dyn_cast<OMPLinearClause>(Clause))
      walkChildren(Linear->getCalcStep());
    if (auto *Moved = OMPClauseWithPreInit::get(Clause))
      if (Stmt *Variables = Moved->getPreInitStmt())
        walkClauseOperands(Variables->children());
  }
  // CodeGen takes a loop's bounds from variables that come before it, and
  // `omp tile` and the like make new loops around the same body.
  llvm::SaveAndRestore Generated(InGeneratedCode, true);
  auto WalkTransformed = [&](auto *Transformation) {
    walkChildren(Transformation->getPreInits());
    walkChildren(Transformation->getTransformedStmt());
  };
  if (auto *Loop = dyn_cast<OMPLoopDirective>(Directive))
    walkChildren(Loop->getPreInits());
  else if (auto *Nest =
               dyn_cast<OMPCanonicalLoopNestTransformationDirective>(Directive))
    WalkTransformed(Nest);
  else if (auto *Sequence =
               dyn_cast<OMPCanonicalLoopSequenceTransformationDirective>(
                   Directive))
    WalkTransformed(Sequence);
}

// CodeGen takes a clause's list items apart, so only integers may be replaced.
void Marker::walkClauseOperands(Stmt::child_range Operands) {
  for (Stmt *&Operand : Operands) {
    auto *E = dyn_cast_or_null<Expr>(Operand);
    if (!E)
      continue;
    if (E->isPRValue() && E->getType()->isIntegralOrEnumerationType())
      walk(Operand);
    else if (isa<LambdaExpr, StmtExpr, CallExpr>(E))
      walkChildren(E);
    else
      walkClauseOperands(E->children());
  }
}

} // namespace atomcc
