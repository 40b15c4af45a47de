// Puts the marks in only while CodeGen looks. Template instances share nodes
// with their patterns, so Sema and AST files must never see one.

#include "Marker.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExternalASTSource.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"

using namespace clang;

namespace atomcc {
namespace {

class MarkingConsumer : public MultiplexConsumer {
public:
  MarkingConsumer(CompilerInstance &CI, Session *S,
                  std::unique_ptr<ASTConsumer> CodeGen)
      : MultiplexConsumer(std::move(CodeGen)), Context(CI.getASTContext()),
        S(S), Marks(Context, S) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    bool Continue = true;
    show(Group,
         [&] { Continue = MultiplexConsumer::HandleTopLevelDecl(Group); });
    return Continue;
  }

  void HandleInterestingDecl(DeclGroupRef Group) override {
    deserializePragmas();
    show(Group, [&] { MultiplexConsumer::HandleInterestingDecl(Group); });
  }

  // CodeGen holds these back until the next top-level declaration.
  void HandleInlineFunctionDefinition(FunctionDecl *F) override {
    collect(F);
    MultiplexConsumer::HandleInlineFunctionDefinition(F);
  }

  // CodeGen emits most inline functions and all lambdas only now.
  void HandleTranslationUnit(ASTContext &) override {
    ++Depth;
    deserializePragmas();
    if (wantsMarks()) {
      // Outermost functions go first: they know the scope of those inside.
      for (size_t I = 0; I < Functions.size(); ++I)
        if (!Functions[I]->getParentFunctionOrMethod())
          Marks.mark(Functions[I]);
      // No callback brings the lambdas that are outside any function.
      for (size_t I = 0; I < Context.getTypes().size(); ++I)
        if (const auto *Record = dyn_cast<RecordType>(Context.getTypes()[I]))
          if (auto *Class = dyn_cast<CXXRecordDecl>(Record->getDecl()))
            if (Class->isLambda())
              collect(Class->getLambdaCallOperator());
      for (size_t I = 0; I < Functions.size(); ++I)
        Marks.mark(Functions[I]);
    }
    Shown = Functions.size();
    MultiplexConsumer::HandleTranslationUnit(Context);
  }

private:
  bool wantsMarks() {
    return atomcc_wants_marks(S) &&
           !Context.getDiagnostics().hasErrorOccurred();
  }

  /// Runs Emit with the new functions marked. It is re-entered when marking or
  /// CodeGen loads declarations from an AST file.
  void show(DeclGroupRef Group, llvm::function_ref<void()> Emit) {
    ++Depth;
    for (Decl *D : Group)
      collect(D);
    while (Shown < Functions.size())
      if (FunctionDecl *F = Functions[Shown++];
          wantsMarks() && !F->getParentFunctionOrMethod())
        Marks.mark(F);
    Emit();
    if (--Depth == 0)
      Marks.undo();
  }

  void collect(Decl *D) {
    if (auto *Note = dyn_cast<PragmaCommentDecl>(D))
      deserialize(Note);
    else if (auto *F = dyn_cast<FunctionDecl>(D);
             F && F->doesThisDeclarationHaveABody())
      Functions.push_back(F);
    else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D))
      for (Decl *Member : cast<DeclContext>(D)->noload_decls())
        collect(Member);
  }

  /// Reads what atomcc_clang_serialize_note left in the AST files, before the
  /// functions that it is about.
  void deserializePragmas() {
    ExternalASTSource *Files = Context.getExternalSource();
    if (!Files || Generation == Files->getGeneration())
      return;
    Generation = Files->getGeneration();
    TranslationUnitDecl *Unit = Context.getTranslationUnitDecl();
    SmallVector<Decl *> Notes(Unit->noload_decls());
    Files->FindExternalLexicalDecls(
        Unit, [](Decl::Kind K) { return K == Decl::PragmaComment; }, Notes);
    for (Decl *D : Notes)
      if (auto *Note = dyn_cast<PragmaCommentDecl>(D))
        deserialize(Note);
  }

  void deserialize(PragmaCommentDecl *Note) {
    if (Note->isFromASTFile() && DeserializedNotes.insert(Note).second)
      atomcc_deserialize_note(S, raw(Note->getLocation()), Note->getArg());
  }

  ASTContext &Context;
  Session *S;
  Marker Marks;
  std::vector<FunctionDecl *> Functions;
  size_t Shown = 0;
  unsigned Depth = 0;
  std::optional<uint32_t> Generation;
  llvm::DenseSet<Decl *> DeserializedNotes;
};

/// Reaches the consumers of a multiplexer.
struct Parts : MultiplexConsumer {
  static auto &of(MultiplexConsumer &M) { return M.*&Parts::Consumers; }
};

} // namespace

std::unique_ptr<ASTConsumer> markSites(CompilerInstance &CI, Session *S,
                                       std::unique_ptr<ASTConsumer> CodeGen) {
  // For a module interface, a writer of the module file runs ahead of CodeGen.
  auto *Both = dynamic_cast<MultiplexConsumer *>(CodeGen.get());
  auto &Last = Both ? Parts::of(*Both).back() : CodeGen;
  Last = std::make_unique<MarkingConsumer>(CI, S, std::move(Last));
  return CodeGen;
}

} // namespace atomcc
