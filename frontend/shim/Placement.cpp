// Finds a parsed declaration's braces, and looks up a cache hint's names there.
// Sema's own scopes are gone by then, and for a method defined in its class
// they did not yet exist when the pragma was read.

#include "Bridge.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Lookup.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

class Names : public DynamicRecursiveASTVisitor {
public:
  Names(Sema &Semantics, Session *S) : Semantics(Semantics), S(S) {}

  bool TraverseDecl(Decl *D) override {
    if (!D)
      return true;
    if (Function && isa<VarDecl, BindingDecl, UsingDirectiveDecl>(D) &&
        !isa<ParmVarDecl>(D))
      Locals.push_back(cast<NamedDecl>(D));
    else if (auto *Using = dyn_cast<UsingDecl>(D); Using && Function)
      llvm::append_range(Locals, Using->shadows());
    // A function ends with its body even where that was skipped.
    if (!isa<FunctionDecl, TemplateDecl, FriendDecl>(D))
      atomcc_node_ends_at(S, raw(D->getEndLoc()), Node::Other, nullptr);
    auto Traverse = [&] { return DynamicRecursiveASTVisitor::TraverseDecl(D); };
    auto *F = dyn_cast<FunctionDecl>(D);
    return F ? within(F, Traverse) : Traverse();
  }

  bool TraverseLambdaExpr(LambdaExpr *E) override {
    return within(E->getCallOperator(), [&] {
      return DynamicRecursiveASTVisitor::TraverseLambdaExpr(E);
    });
  }

  bool dataTraverseStmtPre(Stmt *Visited) override {
    if (isa<CompoundStmt>(Visited)) {
      bool IsBody = Function && bodyEnd(Function) == Visited->getEndLoc();
      atomcc_node_ends_at(S, raw(Visited->getEndLoc()),
                          IsBody ? Node::FunctionBody : Node::Block, this);
    } else if (isa<Expr>(Visited)) {
      atomcc_node_ends_at(S, raw(Visited->getEndLoc()), Node::Other, nullptr);
    }
    if (opensScope(Visited))
      Scopes.push_back(Locals.size());
    return true;
  }

  bool dataTraverseStmtPost(Stmt *Visited) override {
    if (opensScope(Visited))
      Locals.resize(Scopes.pop_back_val());
    return true;
  }

  NamedDecl *lookUp(IdentifierInfo *Name) {
    for (NamedDecl *D : llvm::reverse(Locals))
      if (D->getIdentifier() == Name)
        return D;
    for (DeclContext *Outer : contexts()) {
      LookupResult Found(Semantics, Name, {}, Sema::LookupOrdinaryName);
      Found.suppressDiagnostics();
      if (Semantics.getLangOpts().CPlusPlus)
        Semantics.LookupQualifiedName(Found, Outer);
      else
        Semantics.LookupName(Found, Semantics.TUScope);
      if (!Found.empty())
        return Found.getRepresentativeDecl();
    }
    return nullptr;
  }

  std::vector<Decl *> all() {
    std::vector<Decl *> Visible(Locals.rbegin(), Locals.rend());
    for (DeclContext *Outer : contexts())
      llvm::append_range(Visible, Outer->noload_decls());
    return Visible;
  }

  Sema &Semantics;

private:
  static bool opensScope(Stmt *Visited) {
    return isa<CompoundStmt, IfStmt, SwitchStmt, WhileStmt, ForStmt,
               CXXForRangeStmt, CXXCatchStmt>(Visited);
  }

  bool within(FunctionDecl *F, llvm::function_ref<bool()> Traverse) {
    size_t Outside = Locals.size();
    // A local class's members hide the variables around it.
    if (auto *Method = dyn_cast<CXXMethodDecl>(F); Method && Function)
      llvm::append_range(Locals, Method->getParent()->fields());
    llvm::append_range(Locals, F->parameters());
    llvm::SaveAndRestore Inside(Function, F);
    Traverse();
    Locals.resize(Outside);
    return true;
  }

  /// The classes and namespaces to search after the locals.
  SmallVector<DeclContext *> contexts() {
    SmallVector<DeclContext *> Found;
    for (NamedDecl *D : Locals)
      if (auto *Using = dyn_cast<UsingDirectiveDecl>(D))
        Found.push_back(Using->getNominatedNamespace());
    for (DeclContext *Outer = Function; Outer; Outer = Outer->getLookupParent())
      if (Outer->isRecord() || Outer->isFileContext())
        Found.push_back(Outer);
    return Found;
  }

  Session *S;
  FunctionDecl *Function = nullptr;
  std::vector<NamedDecl *> Locals;
  SmallVector<size_t> Scopes;
};

SourceLocation bodyEnd(const FunctionDecl *F) {
  const Stmt *Body = F->getBody();
  if (const auto *Try = dyn_cast_or_null<CXXTryStmt>(Body))
    Body = Try->getTryBlock();
  return Body ? Body->getEndLoc() : SourceLocation();
}

void findBraces(CompilerInstance &CI, Session *S, Decl *D) {
  Names(CI.getSema(), S).TraverseDecl(D);
}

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

Variable describe(const ValueDecl *D) {
  if (!D || !D->getIdentifier() || D->getType().isNull())
    return {};
  Variable V;
  V.Name = D->getName();
  V.Declared = raw(asWritten(D)->getCanonicalDecl()->getLocation());
  QualType Type = D->getType().getNonReferenceType();
  if (Type->isPointerType() && !Type->isFunctionPointerType()) {
    V.Ty = TypeKind::Pointer;
  } else if (Type->isArrayType()) {
    V.Ty = TypeKind::Array;
  } else if (Type->isDependentType() || Type->isUndeducedType()) {
    V.Ty = TypeKind::Dependent;
  } else if (const RecordDecl *Class = Type->getAsRecordDecl()) {
    V.Ty = TypeKind::Class;
    V.Class = Class->getName();
  }
  return V;
}

void atomcc_clang_look_up(Names *Visible, Text Name, Variable *Out) {
  NamedDecl *D = Visible->lookUp(&Visible->Semantics.Context.Idents.get(Name));
  *Out = describe(D ? dyn_cast<ValueDecl>(D->getUnderlyingDecl()) : nullptr);
}

void atomcc_clang_list_names(Names *Visible, void *Out,
                             void (*Add)(void *, const Variable *, bool)) {
  const SourceManager &Sources = Visible->Semantics.getSourceManager();
  for (Decl *D : Visible->all())
    if (isa<VarDecl, FieldDecl, BindingDecl>(D)) {
      Variable V = describe(cast<ValueDecl>(D));
      Add(Out, &V, Sources.isInSystemHeader(D->getLocation()));
    }
}

} // namespace atomcc
