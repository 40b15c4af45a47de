//! One line that says what became of an atomic or a hint.

use atomcc_codegen::record::{Atomic, Finding, Hint, Lowering};

pub fn headline(atomic: &Atomic) -> String {
    let Atomic { op, ty, lowering, place, .. } = atomic;
    let total = atomic.applied_as.map_or(String::new(), |kind| format!(", then {},", noun(kind)));
    format!("atomic {op} {ty} is {}{total} on {}", noun(*lowering), place.target)
}

pub fn finding_headline(Finding { name, message }: &Finding) -> String {
    format!("{message} [{name}]")
}

pub fn hint_headline(Hint { key, value, access, applied, place, .. }: &Hint) -> String {
    let fate = if *applied { "applied" } else { "dropped" };
    format!("cache hint {key}({value}) on {access} is {fate} on {}", place.target)
}

pub fn noun(lowering: Lowering) -> &'static str {
    match lowering {
        Lowering::Native => "a native instruction",
        Lowering::Llsc => "an LL/SC loop",
        Lowering::Cas => "a CAS loop",
        Lowering::Libcall => "a library call",
        Lowering::Combined => "combined",
        Lowering::Plain => "a plain access",
        Lowering::SourceLoop => "a CAS loop in the source",
        Lowering::Deleted => "deleted",
        Lowering::Error => "more than LLVM can compile",
        Lowering::Unknown => "left to LLVM",
    }
}
