//! What the source says of its functions. That holds for their copies and inlined bodies too.

use std::collections::HashSet;

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::ir::source::{FrontEnd, FunctionKind};
use crate::llvm::{self, SourceFunction};

#[derive(Default)]
pub struct Functions {
    wrappers: HashSet<SourceFunction>,
    never_inlined: HashSet<SourceFunction>,
}

impl Functions {
    /// For a module in which nothing has been copied or inlined.
    pub fn of(module: &Module, front_end: &dyn FrontEnd) -> Self {
        let those = |test: &dyn Fn(&str) -> bool| {
            let defined = module.get_functions().filter(|it| it.count_basic_blocks() > 0);
            defined
                .filter(|&it| test(&llvm::name_of(it)))
                .filter_map(llvm::source_function)
                .collect()
        };
        Self {
            wrappers: those(&|name| front_end.function_kind(name) == FunctionKind::Wrapper),
            never_inlined: those(&|name| front_end.is_no_inline(name)),
        }
    }

    /// Only a wrapper has no debug locations where the rest of the source does.
    pub fn is_wrapper(&self, function: FunctionValue) -> bool {
        let source = llvm::source_function(function);
        source.map_or(!self.wrappers.is_empty(), |source| self.was_wrapper(&source))
    }

    pub fn was_wrapper(&self, source: &SourceFunction) -> bool {
        self.wrappers.contains(source)
    }

    pub fn is_never_inlined(&self, function: FunctionValue) -> bool {
        llvm::source_function(function).is_some_and(|source| self.never_inlined.contains(&source))
    }
}

/// Whether the function gets checks.
pub fn is_checked(function: FunctionValue) -> bool {
    let refuses = ["naked", "disable_sanitizer_instrumentation"];
    function.count_basic_blocks() > 0 && !refuses.iter().any(|it| llvm::has_attribute(function, it))
}
