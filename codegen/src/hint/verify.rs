//! The verifier of `!mem.cache_hint`.

use atomcc_pragma::hint::{HintFormat, HintKey};
use atomcc_pragma::wording::{one_of, suggestion};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::node::{self, Pair};
use crate::llvm::{self, InstructionExt, Metadata};
use crate::{Diagnostic, Severity};

/// Every finding about a module's hints, each of which must be valid in one of `formats`.
pub fn run(module: &Module, kind: u32, formats: &[HintFormat]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for instruction in module.get_functions().flat_map(llvm::instructions) {
        let Some(node) = instruction.attachment(kind) else { continue };
        let results = formats.iter().map(|&format| check(instruction, node, format));
        let errors =
            |found: &Vec<_>| found.iter().filter(|it: &&Finding| it.0 == Severity::Error).count();
        for (severity, problem) in results.min_by_key(errors).unwrap_or_default() {
            let message = format!("!{} {problem}", node::KIND);
            findings.push(Diagnostic::new(severity, instruction, message));
        }
    }
    findings
}

type Finding = (Severity, String);

fn check<'ctx>(
    on: InstructionValue<'ctx>,
    node: Metadata<'ctx>,
    format: HintFormat,
) -> Vec<Finding> {
    let error = |fault: &str| (Severity::Error, fault.to_owned());
    if !llvm::touches_memory(on) {
        return vec![error("is only valid on memory operations")];
    }
    let is_intrinsic = on.callee().is_some_and(|it| it.starts_with("llvm."));
    if format == HintFormat::Llvm23 && llvm::is_call(on) && !is_intrinsic {
        return vec![error("is not supported on non-intrinsic calls")];
    }
    let reading = node::read(on, node, format);
    let doubts = reading.operands.iter().flat_map(|it| &it.pairs).filter_map(doubt);
    reading.faults.into_iter().map(error).chain(doubts.map(|it| (Severity::Warning, it))).collect()
}

/// What is wrong with a key or a value under a known prefix.
fn doubt(pair: &Pair) -> Option<String> {
    let name = pair.key.escape_debug();
    let Some(key) = HintKey::named(&pair.key) else {
        let siblings = HintKey::siblings(&pair.key);
        return (!siblings.is_empty()).then(|| {
            format!(
                "key '{name}' is unknown, and is not lowered; {}",
                suggestion(&pair.key, &siblings)
            )
        });
    };
    if pair.hint().is_some_and(|it| key.accepts(&it.value)) {
        return None;
    }
    let valid = if key.words.is_empty() { "a 64-bit integer".into() } else { one_of(key.words) };
    let value = pair.value_text();
    Some(format!(
        "key '{name}' has the invalid value '{}', and is not lowered; expected {valid}",
        { value.escape_debug() }
    ))
}
