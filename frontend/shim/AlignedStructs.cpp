// Finds the structs whose members may be updated through a pointer, as in
// `atomicAdd(&force[i].x, v)`. Clang keeps their alignment only on an access.

#include "Marker.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace atomcc {

static const FieldDecl *fieldOf(const Stmt *Node) {
  const auto *Member = dyn_cast<MemberExpr>(Node);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  return Field && !Field->getType()->isReferenceType() ? Field : nullptr;
}

/// The slot of the pointer to, or of the use of, the outermost object that a
/// member lies in. Only that one's type is sure: a packed struct may hold any.
static Stmt **outermostObject(Stmt *Node) {
  for (;;) {
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
      Node = Element->getBase()->IgnoreParenImpCasts();
      if (!cast<Expr>(Node)->getType()->isArrayType())
        return nullptr;
      continue;
    }
    if (!fieldOf(Node))
      return nullptr;
    Stmt **Slot = &*Node->child_begin();
    Expr *Base = cast<Expr>(*Slot)->IgnoreParens();
    if (cast<MemberExpr>(Node)->isArrow())
      return isa<ImplicitCastExpr>(Base) &&
                     cast<CastExpr>(Base)->getCastKind() != CK_LValueToRValue
                 ? nullptr
                 : Slot;
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Base);
    if (fieldOf(Base) ||
        (Element &&
         Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType())) {
      Node = Base;
      continue;
    }
    // LLVM knows the alignment of a variable.
    const auto *Use = dyn_cast<DeclRefExpr>(Base);
    bool IsIndirect =
        Use ? Use->getDecl()->getType()->isReferenceType()
            : isa<ArraySubscriptExpr, UnaryOperator, CallExpr>(Base);
    return IsIndirect && Base->isLValue() ? Slot : nullptr;
  }
}

void Marker::markAlignment(const Stmt *Parent, Stmt *Child) {
  const FieldDecl *Field = Child ? fieldOf(Child) : nullptr;
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Parent);
  if (!Field || (Cast && Cast->getCastKind() == CK_LValueToRValue) ||
      !Context.getBaseElementType(Field->getType())
           ->isSpecificBuiltinType(BuiltinType::Float))
    return;
  Stmt **Slot = outermostObject(Child);
  if (!Slot || Done.contains(*Slot))
    return;
  auto *Object = cast<Expr>(*Slot);
  QualType Type = Object->isGLValue() ? Object->getType()
                                      : Object->getType()->getPointeeType();
  // As a base, such a class may be less aligned than its type says.
  if (const auto *Class = Type->getAsCXXRecordDecl();
      Class && Class->getNumVBases())
    return;
  std::string Bytes =
      std::to_string(Context.getTypeAlignInChars(Type).getQuantity());
  if (uint32_t Site =
          ask(ConstructKind::AlignedStruct, Object->getExprLoc(), Bytes))
    replace(*Slot, Build.name(Object, Site, nullptr));
}

} // namespace atomcc
