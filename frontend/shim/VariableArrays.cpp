// Walks the code that a type runs: the sizes of variable-length arrays.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace atomcc {

Stmt *&slotOf(VariableArrayType &);
template struct PrivateSlot<VariableArrayType, &VariableArrayType::SizeExpr>;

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

void Marker::walkTypeIn(const Stmt *Node) { walkType(typeWrittenIn(Node)); }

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

} // namespace atomcc
