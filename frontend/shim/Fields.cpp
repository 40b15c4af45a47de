// Describes the variables that a cache hint may name, and the parts of their
// types, among which Rust looks for the data pointers.

#include "Bridge.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;

namespace atomcc {

/// An instance's parameters may stand where the template was first declared.
static const ValueDecl *asWritten(const ValueDecl *D) {
  const auto *F = dyn_cast<FunctionDecl>(D->getDeclContext());
  if (const FunctionDecl *Pattern = F && isa<ParmVarDecl>(D)
                                        ? F->getTemplateInstantiationPattern()
                                        : nullptr)
    for (const ParmVarDecl *Parameter : Pattern->parameters())
      if (Parameter->getIdentifier() == D->getIdentifier())
        return Parameter;
  return D;
}

static bool hasLayout(const RecordDecl *Class) {
  const RecordDecl *Defined = Class->getDefinition();
  return Defined && Defined->isCompleteDefinition() &&
         !Defined->isInvalidDecl();
}

Variable describe(QualType Written) {
  Variable V;
  const Type *T = Written.getNonReferenceType().getCanonicalType().getTypePtr();
  V.TypeId = T;
  if (T->isPointerType() && !T->isFunctionPointerType()) {
    V.Ty = TypeKind::Pointer;
  } else if (T->isArrayType()) {
    V.Ty = TypeKind::Array;
  } else if (T->isDependentType() || T->isUndeducedType()) {
    V.Ty = TypeKind::Unknown;
  } else if (const RecordDecl *Class = T->getAsRecordDecl()) {
    V.Ty = hasLayout(Class) ? TypeKind::Class : TypeKind::Unknown;
    V.Class = Class->getName();
    const auto *CXX = dyn_cast<CXXRecordDecl>(Class);
    V.IsPolymorphic = CXX && hasLayout(Class) && CXX->isPolymorphic();
  }
  return V;
}

Variable describe(const ValueDecl *D) {
  if (!D || D->getType().isNull())
    return {};
  Variable V = describe(D->getType());
  V.IsMember = D->isCXXClassMember();
  if (D->getIdentifier()) {
    V.Name = D->getName();
    V.Declared = raw(asWritten(D)->getCanonicalDecl()->getLocation());
  }
  return V;
}

static int64_t sizeOf(const Variable &V, const ASTContext &Context) {
  const Type *T = V.TypeId;
  bool IsKnown = V.Ty != TypeKind::Other && V.Ty != TypeKind::Unknown &&
                 !T->isDependentType() && !T->isIncompleteType() &&
                 T->isConstantSizeType();
  const RecordDecl *Class = T->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return IsKnown && (!Class || hasLayout(Class))
             ? Context.getTypeSizeInChars(T).getQuantity()
             : 0;
}

/// Visits a class's own fields, and then those of its bases. A virtual base is
/// left out: code finds it at run time.
static void listFields(const RecordDecl *Class, int64_t Start, bool IsPublic,
                       llvm::function_ref<void(const Field &)> Add) {
  Class = Class->getDefinition();
  const ASTContext &Context = Class->getASTContext();
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  for (const FieldDecl *Member : Class->fields()) {
    Field F{describe(Member)};
    F.Offset = Start + Layout.getFieldOffset(Member->getFieldIndex()) /
                           Context.getCharWidth();
    F.Size = sizeOf(F.Is, Context);
    F.IsReference = Member->getType()->isReferenceType();
    F.IsPublic = IsPublic && Member->getAccess() != AS_private &&
                 Member->getAccess() != AS_protected;
    if (Member->isAnonymousStructOrUnion())
      listFields(Member->getType()->getAsRecordDecl(), F.Offset, F.IsPublic,
                 Add);
    else
      Add(F);
  }
  if (const auto *Derived = dyn_cast<CXXRecordDecl>(Class))
    for (const CXXBaseSpecifier &Written : Derived->bases())
      if (const CXXRecordDecl *Base = Written.getType()->getAsCXXRecordDecl();
          !Written.isVirtual())
        listFields(Base, Start + Layout.getBaseClassOffset(Base).getQuantity(),
                   IsPublic && Written.getAccessSpecifier() == AS_public, Add);
}

void atomcc_clang_list_fields(const Variable *Object, void *Out,
                              void (*Add)(void *, const Field *)) {
  if (Object->Ty == TypeKind::Class)
    listFields(Object->TypeId->getAsRecordDecl(), 0, true,
               [&](const Field &F) { Add(Out, &F); });
}

void atomcc_clang_element(CompilerInstance *CI, const Variable *Of,
                          Field *Out) {
  *Out = {};
  if (Of->Ty == TypeKind::Pointer)
    Out->Is = describe(Of->TypeId->getPointeeType());
  else if (Of->Ty == TypeKind::Array)
    Out->Is = describe(Of->TypeId->getAsArrayTypeUnsafe()->getElementType());
  else
    return;
  Out->Size = sizeOf(Out->Is, CI->getASTContext());
}

static const Type *memberType(const CXXRecordDecl *Class, StringRef Name) {
  IdentifierInfo &Word = Class->getASTContext().Idents.get(Name);
  for (const NamedDecl *D : Class->lookup(&Word))
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(D->getUnderlyingDecl()))
      return describe(Alias->getUnderlyingType()).TypeId;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const Type *T = memberType(Base.getType()->getAsCXXRecordDecl(), Name))
      return T;
  return nullptr;
}

const Type *atomcc_clang_member_type(const Variable *Object, Text Name) {
  const CXXRecordDecl *Class = Object->Ty == TypeKind::Class
                                   ? Object->TypeId->getAsCXXRecordDecl()
                                   : nullptr;
  return Class ? memberType(Class, Name) : nullptr;
}

} // namespace atomcc
