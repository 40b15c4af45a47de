// What Rust asks of Clang: diagnostics, locations and definitions.

#include "Bridge.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/Basic/DiagnosticCategories.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/ScopeExit.h"

using namespace clang;

namespace atomcc {

static unsigned diagnosticID(DiagnosticIDs &IDs, Level L) {
  auto Warning = [&](diag::Group Group) {
    return IDs.getCustomDiagID({diag::Severity::Warning, "%0",
                                DiagnosticIDs::CLASS_WARNING, false, false,
                                Group});
  };
  switch (L) {
  case Level::Note:
  case Level::LoneNote:
    return IDs.getCustomDiagID(DiagnosticIDs::Note, "%0");
  case Level::FlagWarning:
    return Warning(diag::Group::InvalidCommandLineArgument);
  case Level::PragmaWarning:
  case Level::NewPragmaWarning:
    return Warning(diag::Group::IgnoredPragmas);
  case Level::Warning:
  case Level::NewWarning:
    return Warning(diag::Group::BackendPlugin);
  case Level::Error:
    break;
  }
  return IDs.getCustomDiagID(DiagnosticIDs::Error, "%0");
}

// What `#pragma clang diagnostic` has made of each diagnostic at a place is
// private. An explicit instantiation may name a private member.
DiagnosticMapping &mappingAt(DiagnosticsEngine &, SourceLocation, unsigned ID);
template <auto StateAt> struct MappingFinder {
  friend DiagnosticMapping &mappingAt(DiagnosticsEngine &Diags,
                                      SourceLocation At, unsigned ID) {
    return (Diags.*StateAt)(At)->getOrAddMapping(ID);
  }
};
template struct MappingFinder<&DiagnosticsEngine::GetDiagStateForLoc>;

void atomcc_clang_report(CompilerInstance *CI, Level L, Loc At, Text Message,
                         const Edit *Edits, size_t Count) {
  DiagnosticsEngine &Diags = CI->getDiagnostics();
  unsigned ID = diagnosticID(*Diags.getDiagnosticIDs(), L);
  // -Werror=NAME has set the severity itself, and still holds.
  bool IsNew = L == Level::NewPragmaWarning || L == Level::NewWarning;
  DiagnosticMapping &Mapping = mappingAt(Diags, location(At), ID);
  bool WasExempt = Mapping.hasNoWarningAsError();
  Mapping.setNoWarningAsError(WasExempt || IsNew);
  llvm::scope_exit Restore([&] {
    mappingAt(Diags, location(At), ID).setNoWarningAsError(WasExempt);
  });
  if (L == Level::LoneNote)
    Diags.setLastDiagnosticIgnored(false);
  auto Report = Diags.Report(location(At), ID);
  Report << StringRef(Message);
  for (const Edit &E : ArrayRef(Edits, Count)) {
    SourceLocation Begin = location(E.At.Begin), End = location(E.At.End);
    if (Begin.isFileID() && End.isFileID())
      Report << FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(Begin, End), E.Replacement);
  }
}

void atomcc_clang_locate(CompilerInstance *CI, Loc At, void *Out,
                         void (*Store)(void *, Text, uint32_t, uint32_t)) {
  PresumedLoc Place = CI->getSourceManager().getPresumedLoc(location(At));
  if (Place.isInvalid())
    return;
  // -ffile-prefix-map must hold for us too.
  SmallString<256> File(Place.getFilename());
  Preprocessor::processPathForFileMacro(File, CI->getLangOpts(),
                                        CI->getTarget());
  Store(Out, File.str(), Place.getLine(), Place.getColumn());
}

Loc atomcc_clang_expansion(CompilerInstance *CI, Loc At) {
  return raw(CI->getSourceManager().getExpansionLoc(location(At)));
}

Loc atomcc_clang_find(CompilerInstance *CI, Text File, uint32_t Line,
                      uint32_t Column) {
  auto Entry = CI->getFileManager().getOptionalFileRef(File);
  if (!Entry || !Line || !CI->hasPreprocessor())
    return 0;
  return raw(CI->getSourceManager().translateFileLineCol(
      &Entry->getFileEntry(), Line, std::max(Column, 1u)));
}

static bool takesLocalType(const DeclContext *Context, unsigned Depth = 0);

static bool isLocalType(const TemplateArgument &Argument, unsigned Depth) {
  if (Argument.getKind() == TemplateArgument::Pack)
    return llvm::any_of(Argument.pack_elements(), [&](const auto &Element) {
      return isLocalType(Element, Depth);
    });
  if (Argument.getKind() != TemplateArgument::Type)
    return false;
  const CXXRecordDecl *Class =
      Argument.getAsType().getNonReferenceType()->getAsCXXRecordDecl();
  if (!Class)
    return false;
  // A library's lambda that captures nothing holds none of its caller's code.
  const SourceManager &Sources = Class->getASTContext().getSourceManager();
  bool IsLibrarysOwn = Class->isCapturelessLambda() &&
                       Sources.isInSystemHeader(Class->getLocation());
  return (Class->isLocalClass() && !IsLibrarysOwn) ||
         takesLocalType(Class, Depth + 1);
}

static bool takesLocalType(const DeclContext *Context, unsigned Depth) {
  // A type's name may be exponentially longer than its definition.
  constexpr unsigned MaxDepth = 4;
  for (; Context && Depth <= MaxDepth; Context = Context->getParent()) {
    const TemplateArgumentList *Arguments = nullptr;
    if (const auto *F = dyn_cast<FunctionDecl>(Context))
      Arguments = F->getTemplateSpecializationArgs();
    else if (const auto *C = dyn_cast<ClassTemplateSpecializationDecl>(Context))
      Arguments = &C->getTemplateArgs();
    if (Arguments && llvm::any_of(Arguments->asArray(), [&](const auto &Each) {
          return isLocalType(Each, Depth);
        }))
      return true;
  }
  return false;
}

static Receiver receiverOf(const FunctionDecl *F) {
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  if (!Method || Method->isStatic())
    return Receiver::None;
  return Method->getParent()->isLambda() ? Receiver::Closure : Receiver::Object;
}

bool atomcc_clang_definition(CodeGenerator *CodeGen, Text Symbol,
                             Definition *Out) {
  const Decl *Named = CodeGen->GetDeclForMangledName(Symbol);
  if (const auto *Closure = dyn_cast_or_null<BlockDecl>(Named)) {
    const Stmt *Body = Closure->getBody();
    *Out = {StringRef(""),
            raw(Body->getBeginLoc()),
            raw(Body->getEndLoc()),
            false,
            false,
            false,
            false,
            Receiver::None};
    return true;
  }
  const auto *F = dyn_cast_or_null<FunctionDecl>(Named);
  if (!F || !F->getBody(F))
    return false;
  const SourceManager &Sources = F->getASTContext().getSourceManager();
  SourceLocation End = bodyEnd(F);
  PresumedLoc Place = Sources.getPresumedLoc(End);
  *Out = {StringRef(Place.isValid() ? Place.getFilename() : ""),
          raw(F->getBody()->getBeginLoc()),
          raw(End),
          F->isInlined() || F->isTemplateInstantiation(),
          Sources.isInSystemHeader(End),
          takesLocalType(F),
          F->hasAttr<NoInlineAttr>(),
          receiverOf(F)};
  return true;
}

} // namespace atomcc
