// Where Clang enters the plugin.
//
// Clang runs an ordinary plugin only beside an action that parses source, but
// -E needs our macro and IR input needs our passes. So the plugin takes the
// place of whatever action was asked for, prepares the compiler, and runs that
// action itself.

#include "Notes.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/Version.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/FrontendTool/Utils.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace clang;

namespace atomcc {
namespace {

/// Whether all that this compile writes is bitcode for a linker to optimise.
bool linkOptimises(const CompilerInstance &CI) {
  const LangOptions &Language = CI.getLangOpts();
  bool IsRelocatable =
      Language.OpenMPIsTargetDevice ||
      (Language.CUDAIsDevice && Language.GPURelocatableDeviceCode);
  if (IsRelocatable && CI.getFrontendOpts().ProgramAction == frontend::EmitBC)
    return true;
  return CI.getCodeGenOpts().PrepareForLTO && !CI.getCodeGenOpts().FatLTO;
}

std::shared_ptr<Session> newSession(CompilerInstance &CI,
                                    ArrayRef<std::string> Arguments) {
  const LangOptions &Language = CI.getLangOpts();
  Compile Facts{CI.getFrontendOpts().ProgramAction == frontend::EmitLLVM,
                linkOptimises(CI),
                !CI.getCodeGenOpts().LinkBitcodeFiles.empty(),
                Language.AtomicRemoteMemory,
                Language.AtomicFineGrainedMemory,
                Language.AtomicIgnoreDenormalMode,
                !Language.Sanitize.empty() ||
                    CI.getCodeGenOpts().hasSanitizeCoverage()};
  SmallVector<Text> Flags;
  for (StringRef Argument : Arguments)
    Flags.emplace_back(Argument);
  return {atomcc_session_new(&CI, &Facts, Flags.data(), Flags.size()),
          atomcc_session_free};
}

/// Applies the command line to IR input.
struct AnnotateInput : llvm::PassInfoMixin<AnnotateInput> {
  Session *S;

  explicit AnnotateInput(Session *S) : S(S) {}
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &) {
    atomcc_annotate_ir(S, wrap(&M));
    return llvm::PreservedAnalyses::none();
  }
};

/// The action that was asked for, with our consumers added to its own.
class WithPragmas : public WrapperFrontendAction {
public:
  WithPragmas(std::unique_ptr<FrontendAction> Action,
              std::shared_ptr<Session> S)
      : WrapperFrontendAction(std::move(Action)), S(std::move(S)) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef File) override {
    auto Main = WrapperFrontendAction::CreateASTConsumer(CI, File);
    if (!Main)
      return nullptr;
    auto Noted = std::make_shared<Notes>(CI, S.get());
    if (dynamic_cast<CodeGenAction *>(WrappedAction.get()))
      Main = markSites(CI, S.get(), *Noted, std::move(Main));
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(readPragmas(CI, S, Noted));
    Consumers.push_back(std::move(Main));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  // The base class would free the input if that is an AST file.
  bool BeginSourceFileAction(CompilerInstance &CI) override {
    std::unique_ptr<ASTUnit> Input =
        isCurrentFileAST() ? takeCurrentASTUnit() : nullptr;
    bool Began = WrapperFrontendAction::BeginSourceFileAction(CI);
    WrappedAction->setCurrentInput(getCurrentInput(), std::move(Input));
    return Began;
  }

private:
  std::shared_ptr<Session> S;
};

/// Undoes what loading us did to the frontend options.
bool restoreAction(CompilerInstance &CI) {
  SmallVector<const char *> Arguments;
  for (const std::string &Argument : CI.getCodeGenOpts().CommandLineArgs)
    Arguments.push_back(Argument.c_str());
  if (Arguments.empty()) {
    atomcc_clang_report(
        &CI, Level::Error, 0,
        StringRef("atomcc cannot run with -gno-codeview-command-line"), {}, 0);
    return false;
  }
  DiagnosticOptions Options;
  DiagnosticsEngine Silent(DiagnosticIDs::create(), Options,
                           new IgnoringDiagConsumer);
  CompilerInvocation Asked;
  CompilerInvocation::CreateFromArgs(Asked, Arguments, Silent);
  CI.getFrontendOpts().ProgramAction = Asked.getFrontendOpts().ProgramAction;
  CI.getFrontendOpts().ActionName = Asked.getFrontendOpts().ActionName;
  return CI.getFrontendOpts().ActionName != "atomcc";
}

void compile(CompilerInstance &CI, const FrontendInputFile &Input,
             std::shared_ptr<Session> S) {
  std::unique_ptr<FrontendAction> Action = CreateFrontendAction(CI);
  if (!Action)
    return;
  auto *CodeGen = dynamic_cast<CodeGenAction *>(Action.get());
  bool IsIR = Input.getKind().getLanguage() == Language::LLVM_IR;
  bool IsAST = Input.getKind().getFormat() == InputKind::Precompiled;
  if (!IsIR && !Action->usesPreprocessorOnly() && (CodeGen || !IsAST))
    Action = std::make_unique<WithPragmas>(std::move(Action), S);

  // Clang would free the syntax tree just before we ask it about wrappers.
  bool ClearsAST = CI.getCodeGenOpts().ClearASTBeforeBackend;
  CI.getCodeGenOpts().ClearASTBeforeBackend = false;
  bool HasOtherPlugins = CI.getFrontendOpts().Plugins.size() > 1;

  auto &Callbacks = CI.getCodeGenOpts().PassBuilderCallbacks;
  Callbacks.push_back([&](llvm::PassBuilder &Passes) {
    if (IsIR)
      Passes.registerPipelineStartEPCallback(
          [&](llvm::ModulePassManager &Start, llvm::OptimizationLevel) {
            Start.addPass(AnnotateInput(S.get()));
          });
    else if (CodeGen) {
      // Not in a pass: -save-temps writes IR that no pass has seen.
      CodeGenerator *Generator = CodeGen->getCodeGenerator();
      atomcc_resolve_marks(S.get(), wrap(Generator->GetModule()), Generator);
      if (ClearsAST && !HasOtherPlugins) {
        CI.getASTContext().cleanup();
        CI.getASTContext().getAllocator().Reset();
      }
    }
    atomcc_add_passes(S.get(), &Passes);
  });
  if (Action->PrepareToExecute(CI) && Action->BeginSourceFile(CI, Input)) {
    llvm::consumeError(Action->Execute()); // It has been diagnosed.
    Action->EndSourceFile();
  }
  Callbacks.pop_back();
  if (CI.getFrontendOpts().DisableFree)
    llvm::BuryPointer(std::move(Action));
}

class Plugin : public PluginASTAction {
  ActionType getActionType() override { return ReplaceAction; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Arguments) override {
    auto &CI = const_cast<CompilerInstance &>(Compiler);
    auto &Macros = CI.getPreprocessorOpts().Macros;
    Macros.insert(Macros.begin(), {"__ATOMCC__", false});
    Flags = Arguments;
    return restoreAction(CI);
  }

  bool BeginInvocation(CompilerInstance &CI) override {
    if (auto S = newSession(CI, Flags)) {
      // Clang's flag also defines a macro that sends HIP down its unsafe path.
      if (atomcc_forbids_ignoring_denormals(S.get()))
        CI.getLangOpts().AtomicIgnoreDenormalMode = false;
      // As -Rpass does: the IR gets locations, and the output does not.
      if (atomcc_needs_places(S.get()) && !CI.getCodeGenOpts().getDebugInfo())
        CI.getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
      compile(CI, getCurrentInput(), S);
    }
    return false; // Nothing is left for Clang to do with this input.
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return nullptr;
  }

  std::vector<std::string> Flags;
};

/// Reads the pragmas of a module that Clang builds on the side.
class ModulePlugin : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &CI,
                 const std::vector<std::string> &) override {
    return CI.getFrontendOpts().BuildingImplicitModule;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    auto S = newSession(CI, {});
    return readPragmas(CI, S, std::make_shared<Notes>(CI, S.get()));
  }
};

// In opt and lld there is no Clang, and its symbols, which are weak, are null.
[[gnu::constructor]] void registerWithClang() {
  auto *volatile AnyOfClang = &getClangFullVersion;
  if (!AnyOfClang)
    return;
  static FrontendPluginRegistry::Add<Plugin> Main("atomcc", "Controls atomics");
  static FrontendPluginRegistry::Add<ModulePlugin> Modules(
      "atomcc.modules", "Reads modules' pragmas");
}

} // namespace
} // namespace atomcc
