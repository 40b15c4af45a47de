//! Chooses among the rules of `targets/hints/*.td`.

use atomcc_pragma::hint::{Hint, HintKey};

use super::processor::Processor;
use super::rule::{HintAction, HintRule};
use crate::model::{HintSite, MemoryOp};

/// The rule that honours a hint, or the reason to drop it.
pub type HintVerdict = Result<&'static HintRule, &'static str>;

/// One verdict for each hint on an access. Each comes as its key and, if its value is a word or an
/// integer, as the whole hint.
pub fn decide_hints(
    hints: &[(&str, Option<Hint>)],
    site: &HintSite,
    processor: &Processor,
) -> Vec<HintVerdict> {
    let mut verdicts: Vec<_> =
        hints.iter().map(|(key, hint)| decide_one(key, hint.as_ref(), site, processor)).collect();
    let does = |verdict: &HintVerdict, action| verdict.is_ok_and(|rule| rule.action == action);
    if verdicts.iter().any(|verdict| does(verdict, HintAction::GivenPolicy)) {
        for verdict in verdicts.iter_mut().filter(|verdict| does(verdict, HintAction::MadePolicy)) {
            *verdict = Err("an access takes one cache policy, and this one has its own");
        }
    }
    verdicts
}

fn decide_one(
    key: &str,
    hint: Option<&Hint>,
    site: &HintSite,
    processor: &Processor,
) -> HintVerdict {
    let key = HintKey::named(key).ok_or("atomcc does not know the key")?;
    let hint = hint.filter(|hint| key.accepts(&hint.value));
    let hint = hint.ok_or("the key does not take this value")?;
    let rules = || processor.arch.rules().hints.iter().filter(|rule| rule.is_for(hint));
    let plainest = rules().min_by_key(|it| it.complexity).ok_or("the key is for another target")?;
    match site.op {
        MemoryOp::Call => return Err("the access is a call, or is masked"),
        MemoryOp::Move => {
            return Err("the ranges of a long memmove may overlap, so it stays a call");
        }
        _ => {}
    }
    let lack =
        |rule: &HintRule| rule.needs.iter().find(|need| !(need.holds)(site, processor.answers));
    let best = rules().filter(|rule| lack(rule).is_none()).max_by_key(|rule| rule.complexity);
    best.ok_or_else(|| lack(plainest).map_or("", |need| need.otherwise))
}

#[cfg(test)]
mod tests {
    use atomcc_pragma::hint::KEYS;

    use crate::rules::Arch;

    #[test]
    fn the_rules_cover_the_known_keys_and_values_exactly() {
        let archs = [Arch::X86, Arch::AArch64, Arch::RiscV, Arch::Amdgpu, Arch::Nvptx];
        let rules =
            archs.iter().flat_map(|arch| arch.rules().hints).filter(|rule| rule.complexity == 0);
        let mut covered: Vec<_> = rules.map(|rule| (rule.key, rule.value)).collect();
        let mut known = Vec::new();
        for key in KEYS {
            let values = if key.words.is_empty() { &[""] } else { key.words };
            known.extend(values.iter().map(|&value| (key.name, value)));
        }
        covered.sort();
        known.sort();
        assert_eq!(covered, known);
    }
}
