//! The verifier of `!mem.cache_hint`.

use atomcc_pragma::hint::{HintFormat, HintKey};
use atomcc_pragma::wording::{one_of, suggestion};
use atomcc_rules::model::Severity;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::events::Listener;
use crate::ir::hint_node::{self, HintPair};
use crate::llvm::{self, Effects, InstructionExt, Metadata};

/// `forced` is the format of any module, and `default` that of one that declares none.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    forced: Option<HintFormat>,
    default: HintFormat,
    events: &dyn Listener<'ctx>,
) {
    let Some(kind) = hint_node::registered_kind(module) else { return };
    let formats = forced.map_or_else(|| hint_node::formats(module, default), |only| vec![only]);
    for instruction in llvm::module_instructions(module) {
        let Some(node) = instruction.attachment(kind) else { continue };
        let results = formats.iter().map(|&format| check(instruction, node, format));
        let advice = || {
            let mut all = [HintFormat::Rfc, HintFormat::Llvm23].into_iter();
            let name = hint_node::format_name(
                all.find(|&other| errors(&check(instruction, node, other)) == 0)?,
            );
            Some(format!(
                "; it is valid in the {name} format, which atomtool reads with '--cache-hint-format {name}', and a compiler with '-fcache-hint-format={name}'"
            ))
        };
        for (severity, problem) in results.min_by_key(|found| errors(found)).unwrap_or_default() {
            let advice = (severity == Severity::Error).then(advice).flatten().unwrap_or_default();
            events.diagnose(
                severity,
                instruction,
                &format!("!{} {problem}{advice}", hint_node::KIND),
            );
        }
    }
}

type Finding = (Severity, String);

fn errors(found: &[Finding]) -> usize {
    found.iter().filter(|(severity, _)| *severity == Severity::Error).count()
}

fn check<'ctx>(
    on: InstructionValue<'ctx>,
    node: Metadata<'ctx>,
    format: HintFormat,
) -> Vec<Finding> {
    let error = |fault: &str| (Severity::Error, fault.to_owned());
    if !Effects::of(on).touches_memory() {
        return vec![error("is only valid on memory operations")];
    }
    let is_intrinsic = on.callee().is_some_and(|name| name.starts_with("llvm."));
    if format == HintFormat::Llvm23 && llvm::is_call(on) && !is_intrinsic {
        return vec![error("is not supported on non-intrinsic calls")];
    }
    let reading = hint_node::read(on, node, format);
    let pairs = reading.operands.iter().flat_map(|operand| &operand.pairs);
    let warnings = pairs.filter_map(warning).map(|why| (Severity::Warning, why));
    reading.faults.into_iter().map(error).chain(warnings).collect()
}

/// What is wrong with a key or a value under a known prefix.
fn warning(pair: &HintPair) -> Option<String> {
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
    if pair.hint().is_some_and(|hint| key.accepts(&hint.value)) {
        return None;
    }
    let valid = if key.words.is_empty() { "a 64-bit integer".into() } else { one_of(key.words) };
    let value = pair.value_text();
    Some(format!(
        "key '{name}' has the invalid value '{}', and is not lowered; expected {valid}",
        { value.escape_debug() }
    ))
}
