//! The names in `load(...)` and `store(...)`.

use atomcc_codegen::Holder;
use atomcc_pragma::cache_hint;

use crate::bridge::{Clang, Edit, Level, Loc, Names, Span, TypeKind, Variable};

/// Finds where `name`, which is written at `at`, is declared. Reports one that takes no hint.
pub fn resolve(clang: Clang, names: Names, name: &str, at: Span) -> Option<Loc> {
    let takes_hint =
        |variable: &Variable| variable.ty == TypeKind::Dependent || holder(variable).is_some();
    let found = names.look_up(name);
    if let Some(variable) = found.as_ref().filter(|variable| takes_hint(variable)) {
        return Some(variable.declared);
    }
    let mut others = vec![];
    names.for_each(&mut |variable, in_system_header| {
        if !in_system_header && takes_hint(variable) {
            others.push(variable.name.read().into_owned());
        }
    });
    let others: Vec<_> = others.iter().map(String::as_str).filter(|other| *other != name).collect();
    let (message, best) = match found {
        Some(_) => cache_hint::not_a_pointer(name, &others),
        None => cache_hint::unknown_name(name, &others),
    };
    let fix = best.map(|best| Edit { at, replacement: best.into() });
    clang.report(Level::Error, at.begin, &message, fix.as_slice());
    None
}

/// How a variable leads to memory, if it does.
pub fn holder(variable: &Variable) -> Option<Holder> {
    match variable.ty {
        TypeKind::Pointer => Some(Holder::Pointer),
        TypeKind::Array => Some(Holder::Array),
        TypeKind::Class if cache_hint::is_view(&variable.class.read()) => Some(Holder::View),
        _ => None,
    }
}
