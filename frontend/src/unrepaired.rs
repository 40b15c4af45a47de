//! Warns of a miscompiled operator that `reach(calls)` may cover, and that was too early to repair.
//!
//! Clang generates a function with external linkage as soon as it is parsed, and nothing is marked
//! until the first pragma.

use atomcc_codegen::marked_functions;
use atomcc_rules::model::Miscompile;
use inkwell::module::{Linkage, Module};

use crate::bridge::{Clang, Level, Loc};
use crate::functions::Functions;

/// `operators` are all that the walk found, which in the end covers every function. The module must
/// still have its marks.
pub fn warn(clang: Clang, module: &Module, functions: &Functions, operators: &[(Loc, Miscompile)]) {
    let mut operators = operators.to_vec();
    operators.sort_by_key(|(at, _)| at.raw());
    operators.dedup_by_key(|(at, _)| *at);
    if operators.is_empty() {
        return;
    }
    let marked = marked_functions(module);
    let bodies: Vec<_> = module
        .get_functions()
        .filter_map(|function| {
            let body = functions.body(&function.get_name().to_string_lossy())?;
            let (begin, end) = (clang.offset(body.begin), clang.offset(body.end));
            Some((
                begin..=end,
                function.get_linkage() == Linkage::External && !marked.contains(&function),
            ))
        })
        .collect();
    for (at, how) in operators {
        let around = bodies.iter().filter(|(body, _)| body.contains(&clang.offset(at)));
        if around.max_by_key(|(body, _)| *body.start()).is_some_and(|&(_, is_early)| is_early) {
            let message = format!(
                "'reach(calls)' cannot repair this atomic, which is before the file's first \
                 pragma: Clang 22 {how}; make its function 'static', or use -fatomic-lower=all"
            );
            clang.report(Level::NewPragmaWarning, at, &message, &[]);
        }
    }
}
