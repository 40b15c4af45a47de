#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace atomcc {

Stmt *MarkBuilder::bracket(Stmt *Node, uint32_t Site, bool KeepsValue) {
  auto *E = dyn_cast<Expr>(Node);
  SourceLocation At = E ? E->getExprLoc() : Node->getBeginLoc();
  Expr *First = call(Site, Begin, At), *Last = call(Site, End, At);
  if (E)
    return sequence(E, {First, E, Last},
                    KeepsValue ? 1u : PseudoObjectExpr::NoResult);
  return CompoundStmt::Create(Context, {First, Node, Last}, {}, At,
                              Node->getEndLoc());
}

Stmt *MarkBuilder::precede(Stmt *Node, uint32_t Site) {
  SourceLocation At = Node->getBeginLoc();
  return CompoundStmt::Create(Context, {call(Site, Begin, At), Node}, {}, At,
                              Node->getEndLoc());
}

Expr *MarkBuilder::name(Expr *Use, uint32_t Site, VarDecl *Whole) {
  SourceLocation At = Use->getExprLoc();
  auto *Once = new (Context) OpaqueValueExpr(
      At, Use->getType(), Use->getValueKind(), OK_Ordinary, Use);
  Expr *Address = Once;
  if (Whole)
    Address = new (Context)
        DeclRefExpr(Context, Whole, false, Whole->getType(), VK_LValue, At);
  // `this` is an address already.
  if (Address->isGLValue())
    Address = UnaryOperator::Create(Context, Address, UO_AddrOf,
                                    Context.getPointerType(Address->getType()),
                                    VK_PRValue, OK_Ordinary, At, false, {});
  // The parentheses put the variable's load after the mark.
  auto *Again = new (Context) ParenExpr(At, At, Once);
  return sequence(Use, {Once, call(Site, Name, At, Address), Again}, 2);
}

// CodeGen emits a pseudo-object's parts in order and passes one's value on,
// with no temporary. Behind the opaque value, visitors meet the original once.
Expr *MarkBuilder::sequence(Expr *Original, ArrayRef<Expr *> Parts,
                            unsigned Result) {
  auto *Written = new (Context)
      OpaqueValueExpr(Original->getExprLoc(), Original->getType(),
                      Original->getValueKind(), OK_Ordinary, Original);
  Written->setIsUnique(true);
  // Coverage mapping looks only at the children of this one.
  auto *Outer = new (Context)
      ParenExpr(Original->getBeginLoc(), Original->getEndLoc(), Written);
  return PseudoObjectExpr::Create(Context, Outer, Parts, Result);
}

Expr *MarkBuilder::call(uint32_t Site, Phase When, SourceLocation At,
                        Expr *Address) {
  if (!Function)
    Function = declare();
  SmallVector<Expr *, 3> Arguments;
  QualType Unsigned = Context.UnsignedIntTy;
  for (uint32_t Value : {Site, uint32_t(When)})
    Arguments.push_back(IntegerLiteral::Create(
        Context, llvm::APInt(Context.getIntWidth(Unsigned), Value), Unsigned,
        At));
  if (Address)
    Arguments.push_back(Address);
  QualType Type = Function->getType();
  auto *Callee = ImplicitCastExpr::Create(
      Context, Context.getPointerType(Type), CK_FunctionToPointerDecay,
      new (Context) DeclRefExpr(Context, Function, false, Type, VK_LValue, At),
      nullptr, VK_PRValue, {});
  return CallExpr::Create(Context, Callee, Arguments, Context.VoidTy,
                          VK_PRValue, At, {});
}

// `constexpr void mark(...) {}`, which constant folding sees through. CodeGen
// is never given the definition, so the IR has only a declaration.
FunctionDecl *MarkBuilder::declare() {
  Text Symbol;
  atomcc_mark_function(&Symbol);
  FunctionProtoType::ExtProtoInfo Variadic;
  Variadic.Variadic = true;
  auto *F = FunctionDecl::Create(
      Context, Context.getTranslationUnitDecl(), {}, {},
      &Context.Idents.get(Symbol),
      Context.getFunctionType(Context.VoidTy, {}, Variadic), nullptr,
      SC_Extern);
  F->setConstexprKind(ConstexprSpecKind::Constexpr);
  F->setBody(CompoundStmt::Create(Context, {}, {}, {}, {}));
  F->addAttr(AsmLabelAttr::CreateImplicit(Context, Symbol));
  F->addAttr(ConstAttr::CreateImplicit(Context));
  F->addAttr(NoThrowAttr::CreateImplicit(Context));
  F->addAttr(NoDebugAttr::CreateImplicit(Context));
  return F;
}

} // namespace atomcc
