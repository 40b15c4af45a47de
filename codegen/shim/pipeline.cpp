// Puts passes written in Rust into LLVM's pass pipelines.

#include "llvm-c/Core.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

static_assert(LLVM_PLUGIN_API_VERSION == 2, "see PluginInfo in passes.rs");

// Mirrors RawInvocation in passes.rs.
struct Invocation {
  LLVMModuleRef Module;
  const TargetMachine *Machine;
  bool Unoptimized;
  bool PreLink;
  bool MergesFunctions;
};

// Mirrors Place in passes.rs.
enum class Place : unsigned { Start, End, Named, Midway };

using RunFn = bool (*)(void *State, const Invocation *);
using DropFn = void (*)(void *State);

namespace {

struct AtomccPass : PassInfoMixin<AtomccPass> {
  std::shared_ptr<void> State;
  RunFn Run;
  Invocation Call;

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
Invocation describe(const PassBuilder &Builder);
template <TargetMachine *PassBuilder::*Machine,
          PipelineTuningOptions PassBuilder::*Options>
struct Describer {
  friend Invocation describe(const PassBuilder &Builder) {
    return {nullptr, Builder.*Machine, false, false,
            (Builder.*Options).MergeFunctions};
  }
};
template struct Describer<&PassBuilder::TM, &PassBuilder::PTO>;

cl::opt<std::string>
    LowerMode("atomcc-lower-mode", cl::value_desc("none|annotated|all"),
              cl::desc("Which atomics atomcc lowers in a default pipeline"));

} // namespace

extern "C" const char *atomcc_lower_mode_option() { return LowerMode.c_str(); }

extern "C" void atomcc_add_pass(PassBuilder *Builder, Place Where,
                                const char *Name, void *State, RunFn Run,
                                DropFn Drop) {
  AtomccPass Pass{{}, {State, Drop}, Run, describe(*Builder)};
  auto Add = [Pass](ModulePassManager &Passes, OptimizationLevel Level) {
    Passes.addPass(Pass.at(Level));
  };
  switch (Where) {
  case Place::Start:
    Builder->registerPipelineStartEPCallback(Add);
    Builder->registerFullLinkTimeOptimizationEarlyEPCallback(Add);
    Builder->registerPipelineEarlySimplificationEPCallback(
        [Add](ModulePassManager &Passes, OptimizationLevel Level,
              ThinOrFullLTOPhase Phase) {
          if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
            Add(Passes, Level);
        });
    return;
  case Place::End:
    Builder->registerOptimizerLastEPCallback([Pass](ModulePassManager &Passes,
                                                    OptimizationLevel Level,
                                                    ThinOrFullLTOPhase Phase) {
      Passes.addPass(
          Pass.at(Level, Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                             Phase == ThinOrFullLTOPhase::FullLTOPreLink));
    });
    Builder->registerFullLinkTimeOptimizationLastEPCallback(Add);
    return;
  case Place::Midway:
    Builder->registerOptimizerEarlyEPCallback(
        [Add](ModulePassManager &Passes, OptimizationLevel Level,
              ThinOrFullLTOPhase) { Add(Passes, Level); });
    return;
  case Place::Named:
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
