// What the syntax tree says of the atomics that Clang may miscompile.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/ModuleBuilder.h"

using namespace clang;

namespace atomcc {

static Number numberOf(QualType T) {
  if (T->isBooleanType())
    return Number::Bool;
  if (T->isSignedIntegerOrEnumerationType())
    return Number::Signed;
  if (T->isUnsignedIntegerOrEnumerationType())
    return Number::Unsigned;
  if (T->isPointerType())
    return Number::Pointer;
  if (T->isRealFloatingType())
    return Number::Floating;
  return T->isAnyComplexType() ? Number::Complex : Number::Other;
}

static bool isExact(const Expr *Operand, unsigned Bits, ASTContext &Context) {
  llvm::APFloat Value(0.0);
  llvm::APSInt Whole(Bits);
  bool IsExact = false;
  if (Operand->EvaluateAsFloat(Value, Context))
    Value.convertToInteger(Whole, llvm::APFloat::rmTowardZero, &IsExact);
  return IsExact &&
         llvm::APFloat::semanticsPrecision(Value.getSemantics()) > Bits;
}

Stmt *Marker::checkOperator(Stmt *Node) {
  auto *Step = dyn_cast<UnaryOperator>(Node);
  auto *Assign = dyn_cast<CompoundAssignOperator>(Node);
  if (!Step && !Assign)
    return Node;
  Expr *Object = Step ? Step->getSubExpr() : Assign->getLHS();
  QualType Value = Object->getType().getAtomicUnqualifiedType();
  QualType Computed = Step ? Value : Assign->getComputationResultType();
  unsigned Bits = Context.getTypeSize(Value);
  const LangOptions &Language = Context.getLangOpts();

  OperatorFacts Facts{};
  Facts.Spelling = Step ? UnaryOperator::getOpcodeStr(Step->getOpcode())
                        : Assign->getOpcodeStr();
  Facts.Object = numberOf(Value);
  Facts.Computed = numberOf(Computed);
  Facts.Widens = Context.getTypeSize(Computed) > Bits;
  Facts.IsPostfix = Step && Step->isPostfix();
  Facts.ChecksOverflow =
      Language.getSignedOverflowBehavior() == LangOptions::SOB_Trapping ||
      (Facts.Object == Number::Unsigned &&
       Language.Sanitize.has(SanitizerKind::UnsignedIntegerOverflow));
  if (Assign) {
    const Expr *Operand = Assign->getRHS();
    auto Constant = Operand->getIntegerConstantExpr(Context);
    Facts.BooleanOperand =
        Operand->IgnoreParenImpCasts()->isKnownToHaveBooleanValue() ||
        (Constant && Constant->ule(1));
    Facts.ExactOperand = isExact(Operand, Bits, Context);
  }

  bool Split = false;
  SourceLocation At = cast<Expr>(Node)->getExprLoc();
  uint32_t Code = atomcc_operator(S, raw(At), &Facts, &Split);
  if (!Code)
    return Node;
  // A copy, since the instances of a template may share the node.
  Object = Build.object(Object, Code, Split);
  if (Step)
    return UnaryOperator::Create(Context, Object, Step->getOpcode(),
                                 Step->getType(), Step->getValueKind(),
                                 Step->getObjectKind(), At, Step->canOverflow(),
                                 Step->getFPOptionsOverride());
  return CompoundAssignOperator::Create(
      Context, Object, Assign->getRHS(), Assign->getOpcode(), Assign->getType(),
      Assign->getValueKind(), Assign->getObjectKind(), At,
      Assign->getFPFeatures(), Assign->getComputationLHSType(), Computed);
}

// CodeGen converts by the expression's type, and accesses by the type that the
// lvalue had before a cast that does nothing.
Expr *MarkBuilder::object(Expr *Object, uint32_t Code, bool Split) {
  Expr *Marked =
      sequence(Object, {Object, call(Code, Operator, Object->getExprLoc())}, 0);
  if (!Split)
    return Marked;
  QualType Atomic = Object->getType();
  QualType Plain = Context.getQualifiedType(Atomic.getAtomicUnqualifiedType(),
                                            Atomic.getQualifiers());
  return ImplicitCastExpr::Create(Context, Plain, CK_NoOp, Marked, nullptr,
                                  VK_LValue, {});
}

/// Lists the calls of Callee, or with none the assembly, in CodeGen's order.
static void listCalls(const Stmt *Node, const Decl *Callee,
                      SmallVectorImpl<SourceLocation> &Found) {
  if (!Node || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node))
    return;
  SmallVector<const Stmt *> Parts(Node->children());
  // A loop's step is written before its body, and runs after it.
  if (isa<ForStmt>(Node))
    std::swap(Parts.end()[-2], Parts.back());
  for (const Stmt *Part : Parts)
    listCalls(Part, Callee, Found);
  const auto *Call = dyn_cast<CallExpr>(Node);
  const Decl *Called = Call ? Call->getCalleeDecl() : nullptr;
  if (Callee ? declaresSameEntity(Called, Callee) : isa<AsmStmt>(Node))
    Found.push_back(Node->getBeginLoc());
}

Loc atomcc_clang_find_call(CodeGenerator *CodeGen, Text Caller, Text Callee,
                           size_t Index, size_t Count) {
  const Decl *F = CodeGen->GetDeclForMangledName(Caller);
  if (!F)
    return 0;
  SmallVector<SourceLocation> Found;
  listCalls(F->getBody(), CodeGen->GetDeclForMangledName(Callee), Found);
  return raw(Found.size() == Count ? Found[Index] : F->getLocation());
}

} // namespace atomcc
