//! Makes a panic a compiler error.

use std::cell::Cell;
use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;

use crate::llvm;

thread_local! {
    /// How many calls of [`contain_panic`] this thread is in, and what the last panic there said.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static CAUSE: Cell<String> = const { Cell::new(String::new()) };
}

/// Runs `work`, which is the pass or entry point called `name`. If that panics, `fail` is given an
/// error to show, and then the process ends with status 1 and removes its outputs.
///
/// The host must not go on: it would optimise half-built IR, and a linker would cache the result.
/// To test this path, set `ATOMCC_PANIC_AFTER` to a name.
pub fn contain_panic<T>(name: &str, fail: impl FnOnce(&str), work: impl FnOnce() -> T) -> T {
    static INJECTED: LazyLock<Option<String>> = LazyLock::new(|| {
        install_hook();
        env::var("ATOMCC_PANIC_AFTER").ok()
    });
    let is_injected = INJECTED.as_deref() == Some(name);
    DEPTH.set(DEPTH.get() + 1);
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        let result = work();
        assert!(!is_injected, "ATOMCC_PANIC_AFTER asks for this");
        result
    }));
    DEPTH.set(DEPTH.get() - 1);
    result.unwrap_or_else(|_| {
        let (version, cause) = (env!("CARGO_PKG_VERSION"), CAUSE.take());
        let request = "please report this, with the command and its input";
        let message = format!("internal error in atomcc {version} ({name}): {cause}; {request}");
        llvm::exit_with_failure(|| fail(&message))
    })
}

/// Keeps a contained panic's message for the error. Rust prints it too if a backtrace is asked for.
fn install_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        CAUSE.set(info.to_string().replace('\n', " "));
        if DEPTH.get() == 0 || env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0") {
            print(info);
        }
    }));
}
