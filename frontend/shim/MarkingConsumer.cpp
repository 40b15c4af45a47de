// Puts the marks in only while CodeGen looks. Template instances share nodes
// with their patterns, so Sema and AST files must never see one.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"

using namespace clang;

namespace atomcc {
namespace {

class MarkingConsumer : public MultiplexConsumer {
public:
  MarkingConsumer(CompilerInstance &CI, Session *S, Notes &Noted,
                  std::unique_ptr<ASTConsumer> CodeGen)
      : MultiplexConsumer(std::move(CodeGen)), Context(CI.getASTContext()),
        S(S), Noted(Noted), Marks(Context, S, Noted) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    bool Continue = true;
    llvm::for_each(Group, [&](Decl *D) { collect(D); });
    show([&] {
      if (!holdBack(Group))
        Continue = MultiplexConsumer::HandleTopLevelDecl(Group);
    });
    return Continue;
  }

  // A walk loads declarations from AST files. They must wait until it is over,
  // or they would be marked with the options of the place where it stands.
  void HandleInterestingDecl(DeclGroupRef Group) override {
    llvm::for_each(Group, [&](Decl *D) { collect(D); });
    Loaded.push_back(Group);
    if (!IsMarking)
      show([] {});
  }

  // CodeGen keeps these until the next top-level declaration, which for a local
  // class may be a template's instance in the midst of its function.
  void HandleInlineFunctionDefinition(FunctionDecl *F) override {
    collect(F);
    if (isLocal(F) && wantsMarks())
      Held.push_back(F);
    else
      MultiplexConsumer::HandleInlineFunctionDefinition(F);
  }

  // CodeGen emits most inline functions and all lambdas only now.
  void HandleTranslationUnit(ASTContext &) override {
    IsComplete = true;
    show([&] {
      if (wantsMarks()) {
        llvm::for_each(classesOf(Context),
                       [&](CXXRecordDecl *Class) { collectMembers(Class); });
        Shown = 0;
      }
      show([&] {
        for (FunctionDecl *F : Held)
          MultiplexConsumer::HandleTopLevelDecl(DeclGroupRef(F));
        MultiplexConsumer::HandleTranslationUnit(Context);
      });
    });
  }

private:
  bool wantsMarks() {
    return atomcc_wants_marks(S) &&
           !Context.getDiagnostics().hasErrorOccurred();
  }

  static bool isLocal(const Decl *D) { return D->getParentFunctionOrMethod(); }

  /// Runs Emit with the new code marked. It is re-entered when CodeGen loads
  /// declarations from an AST file.
  void show(llvm::function_ref<void()> Emit) {
    ++Depth;
    IsMarking = true;
    // The notes of an AST file are needed once anything comes from it.
    if (!Loaded.empty() || IsComplete)
      Noted.deserialize();
    while (Shown < Code.size())
      if (Decl *D = Code[Shown++]; wantsMarks() && (IsComplete || !isLocal(D)))
        Marks.mark(D);
    IsMarking = false;
    for (DeclGroupRef Group : std::exchange(Loaded, {}))
      if (!holdBack(Group))
        MultiplexConsumer::HandleInterestingDecl(Group);
    Emit();
    // After the last call, CodeGen may have freed the syntax tree.
    if (--Depth == 0 && !IsComplete)
      Marks.undo();
  }

  /// Keeps a local function that CodeGen would look into at once for the end of
  /// the translation unit. The pragmas around it may not have been placed yet.
  bool holdBack(DeclGroupRef Group) {
    if (IsComplete || !Group.isSingleDecl() || Group.isNull())
      return false;
    auto *F = dyn_cast<FunctionDecl>(Group.getSingleDecl());
    if (!F || !isLocal(F) || F->isTemplated() || !wantsMarks())
      return false;
    const LangOptions &Language = Context.getLangOpts();
    if (!Language.EmitAllDecls && !Language.OpenMPIsTargetDevice &&
        !Context.DeclMustBeEmitted(F))
      return false;
    Held.push_back(F);
    return true;
  }

  void collect(Decl *D) {
    if (auto *F = dyn_cast<FunctionDecl>(D)) {
      if (F->doesThisDeclarationHaveABody())
        Code.push_back(F);
    } else if (isa<VarDecl>(D)) {
      Code.push_back(D);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D)) {
      for (Decl *Member : cast<DeclContext>(D)->noload_decls())
        collect(Member);
    }
  }

  /// Collects what no callback brings: a lambda's operator, and an implicit
  /// constructor whose member initializers may be under a pragma.
  void collectMembers(CXXRecordDecl *Class) {
    if (Class->isLambda() || isLocal(Class) || Context.getLangOpts().Blocks)
      for (Decl *Member : Class->noload_decls())
        if (isa<FunctionDecl>(Member))
          collect(Member);
  }

  ASTContext &Context;
  Session *S;
  Notes &Noted;
  Marker Marks;
  /// The declarations that may hold code, and how many of them were marked.
  std::vector<Decl *> Code;
  size_t Shown = 0;
  /// What CodeGen has yet to be given.
  std::vector<DeclGroupRef> Loaded;
  std::vector<FunctionDecl *> Held;
  unsigned Depth = 0;
  bool IsMarking = false, IsComplete = false;
};

/// Reaches the consumers of a multiplexer.
struct Parts : MultiplexConsumer {
  static auto &of(MultiplexConsumer &M) { return M.*&Parts::Consumers; }
};

} // namespace

std::unique_ptr<ASTConsumer> markSites(CompilerInstance &CI, Session *S,
                                       Notes &Noted,
                                       std::unique_ptr<ASTConsumer> CodeGen) {
  // For a module interface, a writer of the module file runs ahead of CodeGen.
  auto *Both = dynamic_cast<MultiplexConsumer *>(CodeGen.get());
  auto &Last = Both ? Parts::of(*Both).back() : CodeGen;
  Last = std::make_unique<MarkingConsumer>(CI, S, Noted, std::move(Last));
  return CodeGen;
}

} // namespace atomcc
