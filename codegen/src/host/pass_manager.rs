//! Puts the pass list into LLVM's pass manager, for Clang and for a pass plugin alike.

use std::cell::Cell;
use std::ffi::CStr;

use super::panic::contain_panic;
use super::run::Stage;
use crate::llvm::{self, ExtensionPoint, Invocation, PassBuilder};
use crate::report::listener::REMARK_PASS;

thread_local! {
    static CLAIMED: Cell<Option<PassBuilder>> = const { Cell::new(None) };
}

/// A compile may load the library as a pass plugin too. Once it has claimed its builder, the pass
/// plugin's stages stay idle there.
pub fn claim(builder: PassBuilder) {
    CLAIMED.set(Some(builder));
}

pub fn is_claimed(builder: PassBuilder) -> bool {
    CLAIMED.get() == Some(builder)
}

/// Has a host's default pipelines call `run` for each stage.
pub fn add_stages(
    builder: PassBuilder,
    run: impl Fn(&Invocation, Stage) -> bool + Clone + 'static,
) {
    for point in [ExtensionPoint::Start, ExtensionPoint::Midway, ExtensionPoint::End] {
        let run = run.clone();
        add_pass(builder, point, REMARK_PASS, move |invocation| run(invocation, Stage::At(point)));
    }
}

/// Adds one LLVM pass. Each pass of the list contains its own panics; this contains the rest.
pub fn add_pass(
    builder: PassBuilder,
    point: ExtensionPoint,
    name: &'static CStr,
    run: impl Fn(&Invocation) -> bool + 'static,
) {
    builder.add(point, name, move |invocation| {
        let (module, file) = (invocation.module, invocation.module.get_source_file_name());
        let fail = |message: &str| {
            let text = format!("{}: {message}", file.to_string_lossy());
            llvm::diagnose(module.get_context(), true, &text);
        };
        contain_panic("pipeline", fail, || run(invocation))
    });
}
