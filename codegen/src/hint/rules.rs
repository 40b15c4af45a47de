//! The rules of `targets/hints/*.td`, and the choice among them.

use atomcc_pragma::hint::{Hint, HintKey, HintValue};

use super::node::Pair;
use super::site::{Form, Site};
use crate::processor::Processor;

#[derive(Debug)]
pub struct HintRule {
    pub key: &'static str,
    /// Empty for any value.
    pub value: &'static str,
    pub action: Action,
    /// What the action writes: a PTX qualifier, or the number of a RISC-V domain.
    pub spelling: &'static str,
    /// What becomes of the access, for the remark.
    pub effect: &'static str,
    pub complexity: i32,
    pub needs: &'static [Need],
}

#[derive(Debug)]
pub struct Need {
    pub holds: fn(site: &Site, answers: u64) -> bool,
    pub otherwise: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The access is right as it is.
    Ordinary,
    /// `!nontemporal`, on a target where it leaves the ordering alone.
    NonTemporal,
    /// A weakly ordered store, and the fences that it needs.
    Streaming,
    /// A PTX eviction priority.
    Eviction,
    /// A PTX prefetch size.
    Prefetch,
    /// A PTX cache policy, from `createpolicy`.
    MadePolicy,
    /// A PTX cache policy that is the hint's value.
    GivenPolicy,
}

/// The rule that honours a hint, or the reason to drop it.
pub type Verdict = Result<&'static HintRule, &'static str>;

/// One verdict for each hint on an access.
pub fn decide(pairs: &[Pair], site: &Site, processor: &Processor) -> Vec<Verdict> {
    let mut verdicts: Vec<_> = pairs.iter().map(|it| decide_one(it, site, processor)).collect();
    let does = |verdict: &Verdict, action| verdict.is_ok_and(|rule| rule.action == action);
    if verdicts.iter().any(|it| does(it, Action::GivenPolicy)) {
        for verdict in verdicts.iter_mut().filter(|it| does(it, Action::MadePolicy)) {
            *verdict = Err("an access takes one cache policy, and this one has its own");
        }
    }
    verdicts
}

fn decide_one(pair: &Pair, site: &Site, processor: &Processor) -> Verdict {
    let key = HintKey::named(&pair.key).ok_or("atomcc does not know the key")?;
    let hint = pair.hint().filter(|it| key.accepts(&it.value));
    let hint = hint.ok_or("the key does not take this value")?;
    let rules = || processor.arch.rules().hints.iter().filter(|rule| rule.is_for(&hint));
    let plainest = rules().min_by_key(|it| it.complexity).ok_or("the key is for another target")?;
    match site.form {
        Form::Call => return Err("the access is a call, or is masked"),
        Form::Move => return Err("the ranges of a long memmove may overlap, so it stays a call"),
        _ => {}
    }
    let lack = |rule: &HintRule| rule.needs.iter().find(|it| !(it.holds)(site, processor.answers));
    let best = rules().filter(|it| lack(it).is_none()).max_by_key(|it| it.complexity);
    best.ok_or_else(|| lack(plainest).map_or("", |need| need.otherwise))
}

impl HintRule {
    pub fn is_for(&self, hint: &Hint) -> bool {
        self.key == hint.key
            && (self.value.is_empty()
                || matches!(&hint.value, HintValue::Word(word) if word == self.value))
    }
}

#[cfg(test)]
mod tests {
    use atomcc_pragma::hint::KEYS;

    use crate::target::Arch;

    #[test]
    fn the_rules_cover_the_known_keys_and_values_exactly() {
        let archs = [Arch::X86, Arch::AArch64, Arch::RiscV, Arch::Amdgpu, Arch::Nvptx];
        let rules = archs.iter().flat_map(|it| it.rules().hints).filter(|it| it.complexity == 0);
        let mut covered: Vec<_> = rules.map(|it| (it.key, it.value)).collect();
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
