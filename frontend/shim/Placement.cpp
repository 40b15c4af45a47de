// Finds a parsed declaration's braces, and looks up a cache hint's names there.
// Sema's own scopes are gone by then, and for a method defined in its class
// they did not yet exist when the pragma was read.

#include "Notes.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Lookup.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace atomcc {

class Names : public DynamicRecursiveASTVisitor {
public:
  Names(Sema &Semantics, Session *S, Notes &Noted)
      : Semantics(Semantics), S(S), Noted(Noted) {}

  bool TraverseDecl(Decl *D) override {
    if (!D)
      return true;
    // OpenMP moves the expression of some clauses into a variable of its own.
    if (auto *Moved = dyn_cast<OMPCapturedExprDecl>(D))
      return TraverseStmt(Moved->getInit());
    if (Function && isa<VarDecl, BindingDecl, UsingDirectiveDecl>(D) &&
        !isa<ParmVarDecl>(D))
      Locals.push_back(cast<NamedDecl>(D));
    else if (auto *Using = dyn_cast<UsingDecl>(D); Using && Function)
      llvm::append_range(Locals, Using->shadows());
    // A function ends with its body even where that was skipped.
    if (!isa<FunctionDecl, TemplateDecl, FriendDecl>(D))
      atomcc_node_ends_at(S, raw(D->getEndLoc()), Node::Other, nullptr);
    llvm::SaveAndRestore Beside(Siblings, D->getLexicalDeclContext());
    auto Traverse = [&] { return DynamicRecursiveASTVisitor::TraverseDecl(D); };
    if (isa<BlockDecl>(D) || (isa<CXXRecordDecl>(D) && !D->isImplicit()))
      Noted.setEnclosures(D, Around);
    if (auto *Block = dyn_cast<BlockDecl>(D))
      return within(Block, Block->parameters(), Traverse);
    auto *F = dyn_cast<FunctionDecl>(D);
    return F ? within(F, F->parameters(), Traverse) : Traverse();
  }

  bool TraverseLambdaExpr(LambdaExpr *E) override {
    CXXRecordDecl *Class = classWrittenAt(E);
    Noted.setEnclosures(Class, Around);
    if (E->getBody()->getEndLoc() != E->getEndLoc())
      for (Decl *Member : Class->noload_decls())
        TraverseDecl(Member);
    CXXMethodDecl *Operator = E->getCallOperator();
    return within(Operator, Operator->parameters(), [&] {
      return DynamicRecursiveASTVisitor::TraverseLambdaExpr(E);
    });
  }

  bool dataTraverseStmtPre(Stmt *Visited) override {
    if (opensScope(Visited))
      Scopes.emplace_back(Locals.size(), Around.size());
    if (isa<CompoundStmt>(Visited)) {
      SourceLocation End = Visited->getEndLoc();
      auto *F = dyn_cast_or_null<FunctionDecl>(Function);
      Node Is = F && bodyEnd(F) == End ? Node::FunctionBody : Node::Block;
      if (atomcc_node_ends_at(S, raw(End), Is, this))
        Around.push_back({Enclosure::Block, End});
    } else if (auto *Attributed = dyn_cast<AttributedStmt>(Visited)) {
      if (auto Attribute = Enclosure::of(Attributed))
        Around.push_back(*Attribute);
    } else if (isa<Expr>(Visited)) {
      atomcc_node_ends_at(S, raw(Visited->getEndLoc()), Node::Other, nullptr);
    }
    return true;
  }

  bool dataTraverseStmtPost(Stmt *Visited) override {
    if (opensScope(Visited)) {
      auto [LocalCount, EnclosureCount] = Scopes.pop_back_val();
      Locals.resize(LocalCount);
      Around.truncate(EnclosureCount);
    }
    return true;
  }

  NamedDecl *lookUp(IdentifierInfo *Name) {
    for (NamedDecl *D : llvm::reverse(Locals))
      if (D->getIdentifier() == Name)
        return D;
    for (DeclContext *Outer : contexts())
      if (NamedDecl *D = lookUpIn(Outer, Name))
        return D;
    return nullptr;
  }

  NamedDecl *lookUpIn(DeclContext *Scope, IdentifierInfo *Name) {
    LookupResult Found(Semantics, Name, {}, Sema::LookupOrdinaryName);
    Found.suppressDiagnostics();
    if (Semantics.getLangOpts().CPlusPlus)
      Semantics.LookupQualifiedName(Found, Scope);
    else
      Semantics.LookupName(Found, Semantics.TUScope);
    return Found.empty() ? nullptr : Found.getRepresentativeDecl();
  }

  CXXRecordDecl *classOfThis() {
    for (DeclContext *Outer = Function; Outer; Outer = Outer->getParent())
      if (auto *Class = dyn_cast<CXXRecordDecl>(Outer);
          Class && !Class->isLambda())
        return Class;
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
               CXXForRangeStmt, CXXCatchStmt, AttributedStmt>(Visited);
  }

  /// If a module has the same lambda, Clang gives the expression that class and
  /// body, yet may emit parts of the ones that it has just parsed.
  CXXRecordDecl *classWrittenAt(LambdaExpr *E) {
    if (E->getLambdaClass()->getLocation() != E->getBeginLoc())
      for (Decl *D : (Function ? Function : Siblings)->noload_decls())
        if (auto *Class = dyn_cast<CXXRecordDecl>(D);
            Class && Class->getLocation() == E->getBeginLoc())
          return Class;
    return E->getLambdaClass();
  }

  bool within(DeclContext *F, ArrayRef<ParmVarDecl *> Parameters,
              llvm::function_ref<bool()> Traverse) {
    size_t Outside = Locals.size();
    // A local class's members hide the variables around it.
    if (auto *Method = dyn_cast<CXXMethodDecl>(F); Method && Function)
      llvm::append_range(Locals, Method->getParent()->fields());
    llvm::append_range(Locals, Parameters);
    llvm::SaveAndRestore Inside(Function, F);
    Around.push_back({Enclosure::Function});
    Traverse();
    Around.pop_back();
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
  Notes &Noted;
  /// The innermost function or block literal.
  DeclContext *Function = nullptr;
  /// Where the innermost declaration stands.
  DeclContext *Siblings = nullptr;
  std::vector<NamedDecl *> Locals;
  SmallVector<Enclosure> Around;
  /// How long those two were outside each statement that opens a scope.
  SmallVector<std::pair<size_t, size_t>> Scopes;
};

SourceLocation bodyEnd(const FunctionDecl *F) {
  const Stmt *Body = F->getBody();
  if (const auto *Try = dyn_cast_or_null<CXXTryStmt>(Body))
    Body = Try->getTryBlock();
  return Body ? Body->getEndLoc() : SourceLocation();
}

void findBraces(CompilerInstance &CI, Session *S, Notes &Noted, Decl *D) {
  Names(CI.getSema(), S, Noted).TraverseDecl(D);
}

std::vector<CXXRecordDecl *> classesOf(ASTContext &Context) {
  std::vector<CXXRecordDecl *> Classes;
  for (const Type *Made : Context.getTypes())
    if (const auto *Record = dyn_cast<RecordType>(Made))
      if (auto *Class = dyn_cast<CXXRecordDecl>(Record->getDecl()))
        Classes.push_back(Class);
  return Classes;
}

bool atomcc_clang_look_up(Names *Visible, Text Name, bool InThis,
                          Variable *Out) {
  IdentifierInfo *Word = &Visible->Semantics.Context.Idents.get(Name);
  CXXRecordDecl *Class = InThis ? Visible->classOfThis() : nullptr;
  NamedDecl *D = Class     ? Visible->lookUpIn(Class, Word)
                 : !InThis ? Visible->lookUp(Word)
                           : nullptr;
  // Only the template's instances have the members of a dependent base.
  if (D ? isa<UnresolvedUsingValueDecl>(D)
        : Class && Class->hasAnyDependentBases()) {
    *Out = {};
    Out->Ty = TypeKind::Unknown;
    return true;
  }
  *Out = describe(D ? dyn_cast<ValueDecl>(D->getUnderlyingDecl()) : nullptr);
  return Out->Declared;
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
