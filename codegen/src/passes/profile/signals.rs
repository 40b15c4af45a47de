//! Tells the runtime when the program may have blocked its timers' signal, or taken it for itself.

use inkwell::module::Module;

use crate::ir::runtime;
use crate::llvm::{self, Builder};

const SETTERS: [&str; 6] =
    ["sigprocmask", "pthread_sigmask", "sigaction", "signal", "__sysv_signal", "sigset"];

pub fn follow(module: &Module) {
    let setters = SETTERS.iter().filter_map(|name| module.get_function(name));
    let calls = setters.filter(|own| own.count_basic_blocks() == 0).flat_map(llvm::calls_of);
    let calls = calls.filter(|&call| !llvm::is_must_tail(call));
    let (builder, mut hook) = (Builder::new(module), None);
    let signature = module.get_context().void_type().fn_type(&[], false);
    for next in calls.filter_map(|call| call.get_next_instruction()) {
        builder.move_before(next);
        let declare = || runtime::declare(module, "__atomcc_profile_follow_signal", signature);
        builder.call(*hook.get_or_insert_with(declare), &[]);
    }
}
