//! Which inline assembly is an atomic, on any of the targets.

use crate::model::{Op, Ty};

/// An atomic instruction in a piece of assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmAtomic {
    Load,
    /// The operation as a report names it, and the type if the mnemonic tells it.
    Update(&'static str, Option<Ty>),
}

/// How the mnemonics of PTX, RISC-V and AArch64 start.
#[rustfmt::skip]
const UPDATES: &[&str] = &[
    "atom.", "red.", "amo", "sc.", "ldadd", "ldclr", "ldeor", "ldset", "ldsm", "ldum", "swp", "cas",
    "stxr", "stxp", "stlxr", "stlxp",
];
const LOADS: &[&str] = &["ldar", "ldapr", "ldapur", "ldaxr", "ldxr", "lr."];

/// Parts of mnemonics, the more specific first.
#[rustfmt::skip]
const OPERATIONS: &[(&str, Op)] = &[
    ("add", Op::Add), ("sub", Op::Sub), ("and", Op::And), ("clr", Op::And), ("xor", Op::Xor),
    ("eor", Op::Xor), ("or", Op::Or), ("set", Op::Or), ("min", Op::Min), ("max", Op::Max),
    ("inc", Op::UIncWrap), ("dec", Op::UDecWrap), ("exch", Op::Xchg), ("xchg", Op::Xchg),
    ("swp", Op::Xchg), ("swap", Op::Xchg),
];

/// The first update in the text, or else its first atomic load.
pub fn atomic_in(text: &str) -> Option<AsmAtomic> {
    let text = text.to_ascii_lowercase();
    let (mut found, mut is_locked) = (None, false);
    let lines = text.lines().filter_map(|line| line.split("//").next());
    for statement in lines.flat_map(|line| line.split(';')) {
        // Braces, labels and predicates come before the mnemonic.
        let mut words =
            statement.split(|letter: char| letter.is_whitespace() || "{}".contains(letter));
        let mut next = || {
            words.find(|word| !word.is_empty() && !word.ends_with(':') && !word.starts_with('@'))
        };
        let mut word = next();
        if word == Some("lock") {
            (is_locked, word) = (true, next());
        }
        let Some(mnemonic) = word else { continue };
        let starts = |list: &[&str]| list.iter().any(|start| mnemonic.starts_with(start));
        if is_locked
            || starts(UPDATES)
            || mnemonic.starts_with("xchg") && statement.contains(['(', '['])
            || mnemonic.contains("_atomic_")
            || mnemonic.starts_with("ds_") && mnemonic.contains("_rtn_")
        {
            return Some(update(mnemonic));
        }
        let is_ordered = mnemonic.contains(".acquire") || mnemonic.contains(".relaxed");
        if starts(LOADS) || mnemonic.starts_with("ld.") && is_ordered {
            found = Some(AsmAtomic::Load);
        }
    }
    found
}

fn update(mnemonic: &str) -> AsmAtomic {
    let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
    let is_float = has(&["f16", "f32", "f64"]);
    let is_unsigned = has(&[".u", "_u", "umin", "umax", "minu", "maxu"]);
    let op = OPERATIONS.iter().find(|it| has(&[it.0]) && !has(&["cmp"])).map(|it| match it.1 {
        Op::Add if is_float => Op::FAdd,
        Op::Min if is_float => Op::FMin,
        Op::Max if is_float => Op::FMax,
        Op::Min if is_unsigned => Op::UMin,
        Op::Max if is_unsigned => Op::UMax,
        op => op,
    });
    let lanes = [(".v2.", 2), (".v4.", 4), (".v8.", 8)].into_iter().find(|it| has(&[it.0]));
    let lane_bits = if has(&["f32", "f16x2"]) { 32 } else { 16 };
    let ty = lanes.map(|(_, count)| match count * lane_bits {
        32 => Ty::Vec32,
        64 => Ty::Vec64,
        _ => Ty::Vec128,
    });
    AsmAtomic::Update(op.map_or("cmpxchg", Op::name), ty)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mnemonics_count() {
        let update = |op| Some(AsmAtomic::Update(op, None));
        for (text, expected) in [
            ("atom.add.v4.f32 {$0, $1}, [$4];", Some(AsmAtomic::Update("fadd", Some(Ty::Vec128)))),
            ("{ .reg .pred p; @p atom.max.u32 $0, [$1], 1; }", update("umax")),
            ("atom.relaxed.gpu.cas.b32 $0, [$1], 0, 1;", update("cmpxchg")),
            ("lock; xaddl $0, ($1)", update("add")),
            ("LOCK cmpxchgq $0, ($1)", update("cmpxchg")),
            ("1: ldxr $0, [$1]\n stxr w9, $0, [$1]", update("cmpxchg")),
            ("amoswap.w $0, $2, ($1)", update("xchg")),
            ("global_atomic_or $0, $1, $2, off glc", update("or")),
            ("ld.acquire.gpu.b32 $0, [$1];", Some(AsmAtomic::Load)),
            ("xchg %rbx, $1; cpuid", None),
            ("mov.u32 $0, %clock; // atom.add", None),
            ("adrp $0, cascade", None),
        ] {
            assert_eq!(atomic_in(text), expected, "{text}");
        }
    }
}
