//! The middle-end as a pass plugin, in `opt`, lld and a Clang that has no front-end plugin.

use atomcc_pragma::LowerMode;
use atomcc_rules::model::{Diagnostic, Severity};
use inkwell::module::Module;

use super::panic::contain_panic;
use super::pass_manager::{add_pass, add_stages, is_claimed};
use super::run::{COMBINE, LOWER, Part, RAISE, Run, Settings, VERIFY};
use crate::llvm::{self, ExtensionPoint, Invocation, PassBuilder, PluginInfo};
use crate::report::listener::Report;

/// What `opt -load-pass-plugin`, `clang -fpass-plugin` and `lld --load-pass-plugin` look for.
#[expect(unsafe_code, reason = "LLVM fixes the name, and nothing else in the library has it")]
#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    extern "C" fn on_load(builder: PassBuilder) {
        contain_panic("register", |message| eprintln!("error: {message}"), || register(builder));
    }
    PluginInfo::new(c"atomcc", on_load)
}

/// Offers the passes by name, and adds them to the host's default pipelines.
fn register(builder: PassBuilder) {
    for name in [VERIFY, RAISE, COMBINE, LOWER] {
        add_pass(builder, ExtensionPoint::Named, name, move |invocation| {
            run(invocation, Part::Named(&[name]), LowerMode::All)
        });
    }
    add_stages(builder, move |invocation, stage| {
        let lower = match llvm::lower_mode_option().as_str() {
            _ if is_claimed(builder) => return false,
            "" | "annotated" => LowerMode::Annotated,
            "none" => LowerMode::None,
            "all" => LowerMode::All,
            other => {
                let message =
                    format!("-atomcc-lower-mode is none, annotated or all, not '{other}'");
                fail(invocation.module, &message)
            }
        };
        run(invocation, Part::Stage(stage), lower)
    });
}

fn run(invocation: &Invocation, part: Part, lower: LowerMode) -> bool {
    let show = |diagnostics: &[_]| show_in_context(invocation.module, diagnostics);
    Run::invoked(invocation, part, Settings::lowering(lower)).execute(&Report::default(), &show)
}

/// `opt` exits at the first error, so all errors go as one, after the warnings.
fn show_in_context(module: &Module, diagnostics: &[Diagnostic]) {
    let texts = |severity| {
        diagnostics.iter().filter(move |it| it.severity == severity).map(Diagnostic::to_string)
    };
    texts(Severity::Warning)
        .chain(texts(Severity::NewWarning))
        .for_each(|text| llvm::diagnose(module.get_context(), false, &text));
    let errors: Vec<_> = texts(Severity::Error).collect();
    if !errors.is_empty() {
        fail(module, &errors.join("\nerror: "));
    }
}

/// lld would go on after an error, and put the object in ThinLTO's cache for the next link to use.
fn fail(module: &Module, message: &str) -> ! {
    llvm::exit_with_failure(|| llvm::diagnose(module.get_context(), true, message))
}
