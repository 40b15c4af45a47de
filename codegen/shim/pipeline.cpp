// Puts passes written in Rust into LLVM's pass pipelines.

#include "Shim.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>
#include <unistd.h>

using namespace llvm;

static_assert(LLVM_PLUGIN_API_VERSION == 2, "see version.rs");
static_assert(sizeof(PassPluginLibraryInfo) == 40 &&
                  offsetof(PassPluginLibraryInfo,
                           RegisterPassBuilderCallbacks) == 24,
              "see PluginInfo in pass_builder.rs");

using RunFn = bool (*)(void *State, const RawInvocation *);
using DropFn = void (*)(void *State);

namespace {

struct AtomccPass : PassInfoMixin<AtomccPass> {
  std::shared_ptr<void> State;
  RunFn Run;
  RawInvocation Call;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Call.Module = wrap(&M);
    return Run(State.get(), &Call) ? PreservedAnalyses::none()
                                   : PreservedAnalyses::all();
  }

  AtomccPass at(OptimizationLevel Level, bool PreLink = false) const {
    AtomccPass Copy = *this;
    Copy.Call.Unoptimized = Level == OptimizationLevel::O0;
    Copy.Call.PreLink = PreLink;
    return Copy;
  }

  static bool isRequired() { return true; }
};

// PassBuilder has no getters for its target machine and its options. An
// explicit instantiation may name a private member.
RawInvocation describe(const PassBuilder &Builder);
template <TargetMachine *PassBuilder::*Machine,
          PipelineTuningOptions PassBuilder::*Options>
struct Describer {
  friend RawInvocation describe(const PassBuilder &Builder) {
    return {nullptr, Builder.*Machine, false, false,
            (Builder.*Options).MergeFunctions};
  }
};
template struct Describer<&PassBuilder::TM, &PassBuilder::PTO>;

cl::opt<std::string>
    LowerMode("atomcc-lower-mode", cl::value_desc("none|annotated|all"),
              cl::desc("Which atomics atomcc lowers in a default pipeline"));

// Another LLVM would crash on the plugin, or load it to no effect. This runs
// before anything of ours has touched LLVM.
[[gnu::constructor(101)]] void checkHost() {
  using GetVersionFn = void (*)(unsigned *, unsigned *, unsigned *);
  auto *GetVersion =
      reinterpret_cast<GetVersionFn>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  // An LLVM before 16 lacks that function, and then ours is found.
  bool IsOurLibrary = dlsym(RTLD_DEFAULT, "LLVMContextCreate") ==
                      reinterpret_cast<void *>(&LLVMContextCreate);
  unsigned Major = 0, Minor = 0, Patch = 0;
  if (GetVersion)
    GetVersion(&Major, &Minor, &Patch);
  bool IsOurVersion =
      Major == LLVM_VERSION_MAJOR && Minor == LLVM_VERSION_MINOR;
  if (IsOurLibrary && IsOurVersion)
    return;
  fprintf(stderr, "error: atomcc was built for LLVM " LLVM_VERSION_STRING
                  ", and is loaded by ");
  if (IsOurVersion || !Major)
    fprintf(stderr, "another LLVM\n");
  else
    fprintf(stderr, "LLVM %u.%u.%u\n", Major, Minor, Patch);
  _exit(1);
}

} // namespace

extern "C" const char *atomcc_lower_mode_option() { return LowerMode.c_str(); }

extern "C" void atomcc_add_pass(PassBuilder *Builder, ExtensionPoint Where,
                                const char *Name, void *State, RunFn Run,
                                DropFn Drop) {
  AtomccPass Pass{{}, {State, Drop}, Run, describe(*Builder)};
  auto Add = [Pass](ModulePassManager &Passes, OptimizationLevel Level) {
    Passes.addPass(Pass.at(Level));
  };
  switch (Where) {
  case ExtensionPoint::Start:
    Builder->registerPipelineStartEPCallback(Add);
    Builder->registerFullLinkTimeOptimizationEarlyEPCallback(Add);
    Builder->registerPipelineEarlySimplificationEPCallback(
        [Add](ModulePassManager &Passes, OptimizationLevel Level,
              ThinOrFullLTOPhase Phase) {
          if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
            Add(Passes, Level);
        });
    return;
  case ExtensionPoint::End:
    Builder->registerOptimizerLastEPCallback([Pass](ModulePassManager &Passes,
                                                    OptimizationLevel Level,
                                                    ThinOrFullLTOPhase Phase) {
      Passes.addPass(
          Pass.at(Level, Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                             Phase == ThinOrFullLTOPhase::FullLTOPreLink));
    });
    Builder->registerFullLinkTimeOptimizationLastEPCallback(Add);
    return;
  case ExtensionPoint::Midway:
    Builder->registerOptimizerEarlyEPCallback(
        [Add](ModulePassManager &Passes, OptimizationLevel Level,
              ThinOrFullLTOPhase) { Add(Passes, Level); });
    return;
  case ExtensionPoint::Named:
    Builder->registerPipelineParsingCallback(
        [Pass, Name](StringRef Wanted, ModulePassManager &Passes,
                     ArrayRef<PassBuilder::PipelineElement>) {
          if (Wanted == Name)
            Passes.addPass(AtomccPass(Pass));
          return Wanted == Name;
        });
    return;
  }
}
