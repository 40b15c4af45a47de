//! What a block or a command line can ask of its atomics.

use crate::{Combine, ThreadScope};

/// A set of atomic options. `None` means that nobody wrote the option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AtomicOptions {
    pub no_remote_memory: Option<bool>,
    pub no_fine_grained_memory: Option<bool>,
    pub ignore_denormal_mode: Option<bool>,
    pub ignore_nans: Option<bool>,
    pub packed: Option<bool>,
    pub skip_unchanged: Option<bool>,
    pub backoff: Option<bool>,
    pub combine: Option<Combine>,
    pub ordering: Option<Ordering>,
    pub scope: Option<ThreadScope>,
    pub lowering: Option<Lowering>,
    /// About the functions that a block calls.
    pub reach: Option<Reach>,
    /// About the function, not its atomics: it is an atomic wrapper.
    pub inherit: Option<bool>,
}

impl AtomicOptions {
    /// These options, with each one that `inner` sets replaced by that setting.
    #[must_use]
    pub fn overridden_by(self, inner: Self) -> Self {
        Self {
            no_remote_memory: inner.no_remote_memory.or(self.no_remote_memory),
            no_fine_grained_memory: inner.no_fine_grained_memory.or(self.no_fine_grained_memory),
            ignore_denormal_mode: inner.ignore_denormal_mode.or(self.ignore_denormal_mode),
            ignore_nans: inner.ignore_nans.or(self.ignore_nans),
            packed: inner.packed.or(self.packed),
            skip_unchanged: inner.skip_unchanged.or(self.skip_unchanged),
            backoff: inner.backoff.or(self.backoff),
            combine: match (self.combine, inner.combine) {
                (Some(outer), Some(inner)) => Some(outer.overridden_by(inner)),
                (outer, inner) => inner.or(outer),
            },
            ordering: inner.ordering.or(self.ordering),
            scope: inner.scope.or(self.scope),
            lowering: inner.lowering.or(self.lowering),
            reach: inner.reach.or(self.reach),
            inherit: inner.inherit.or(self.inherit),
        }
    }

    /// Only the memory and denormal options that are turned off.
    #[must_use]
    pub fn turned_off(self) -> Self {
        let if_off = |switch: Option<bool>| switch.filter(|on| !on);
        Self {
            no_remote_memory: if_off(self.no_remote_memory),
            no_fine_grained_memory: if_off(self.no_fine_grained_memory),
            ignore_denormal_mode: if_off(self.ignore_denormal_mode),
            ..Self::default()
        }
    }

    /// Only the settings that a program may be wrong without.
    #[must_use]
    pub fn restrictions(self) -> Self {
        Self {
            lowering: self.lowering.filter(|&asked| asked != Lowering::Auto),
            scope: self.scope.and_then(ThreadScope::widening),
            ..self.turned_off()
        }
    }

    /// Whether it has `lowering(native)`.
    pub fn wants_native(self) -> bool {
        self.lowering == Some(Lowering::Native)
    }

    /// The same without `lowering(native)`.
    #[must_use]
    pub fn without_native(self) -> Self {
        Self { lowering: self.lowering.filter(|_| !self.wants_native()), ..self }
    }

    /// Only the settings that are safe on code which the user has never seen.
    #[must_use]
    pub fn without_promises(self) -> Self {
        let lowering = self.lowering.filter(|&asked| asked == Lowering::Cas);
        Self { backoff: self.backoff, lowering, ..self.turned_off() }
    }

    /// Only the settings that are about atomics, rather than about which ones are meant.
    #[must_use]
    pub fn for_atomics(self) -> Self {
        Self { reach: None, inherit: None, ..self }
    }

    /// Only the settings about atomics that are no restrictions.
    #[must_use]
    pub fn promises(self) -> Self {
        let if_on = |switch: Option<bool>| switch.filter(|&on| on);
        Self {
            no_remote_memory: if_on(self.no_remote_memory),
            no_fine_grained_memory: if_on(self.no_fine_grained_memory),
            ignore_denormal_mode: if_on(self.ignore_denormal_mode),
            lowering: self.lowering.filter(|&asked| asked == Lowering::Auto),
            scope: self.scope.filter(|scope| scope.may_narrow || scope.widening().is_none()),
            ..self.for_atomics()
        }
    }

    /// Whether a setting promises that nothing relies on the atomics' orderings, or on their scopes.
    pub fn weakens_ordering(self) -> bool {
        self != self.with_written_ordering()
    }

    /// The same without those settings.
    #[must_use]
    pub fn with_written_ordering(self) -> Self {
        Self {
            combine: self.combine.filter(|combine| !combine.is_reduction()),
            ordering: self.ordering.filter(|&ordering| ordering == Ordering::Written),
            scope: self.scope.map(|scope| ThreadScope { may_narrow: false, ..scope }),
            ..self
        }
    }

    /// The same with `change` made to `combine`, if that is set.
    #[must_use]
    pub fn map_combine(self, change: impl FnOnce(Combine) -> Combine) -> Self {
        Self { combine: self.combine.map(change), ..self }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn reaches_calls(self) -> bool {
        self.reach == Some(Reach::Calls)
    }

    /// A setting that a program's correctness may rest on, as the pragma spells it.
    pub fn requirement(self) -> Option<&'static str> {
        let requirements = [
            (self.lowering == Some(Lowering::Native), "lowering(native)"),
            (self.no_remote_memory == Some(false), "no_remote_memory(off)"),
            (self.no_fine_grained_memory == Some(false), "no_fine_grained_memory(off)"),
        ];
        requirements.into_iter().find_map(|(is_set, spelling)| is_set.then_some(spelling))
    }

    /// The one option that a word of `[[clang::atomic]]` sets, such as `no_remote_memory`.
    /// Clang's flags use the same words, with hyphens.
    pub fn from_clang_word(word: &str) -> Option<Self> {
        let (feature, allowed) =
            word.strip_prefix("no_").map_or((word, true), |rest| (rest, false));
        let mut options = Self::default();
        match feature {
            "remote_memory" => options.no_remote_memory = Some(!allowed),
            "fine_grained_memory" => options.no_fine_grained_memory = Some(!allowed),
            "ignore_denormal_mode" => options.ignore_denormal_mode = Some(allowed),
            _ => return None,
        }
        Some(options)
    }
}

/// The value of the `ordering` option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Written,
    /// Nothing relies on updates and compare-exchanges to order other memory.
    Relaxed,
}

/// The value of the `reach` option, which both pragmas have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The block, and the wrappers that it calls.
    Block,
    /// Every function that the block calls, directly or not, as if it were written at the call.
    Calls,
}

impl Reach {
    pub(crate) const WORDS: &[&str] = &["calls", "block"];

    pub(crate) fn named(word: &str) -> Option<Self> {
        match word {
            "block" => Some(Self::Block),
            "calls" => Some(Self::Calls),
            _ => None,
        }
    }
}

/// The value of the `lowering` option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Lowering {
    /// The cheapest legal form.
    #[default]
    Auto,
    /// A hardware atomic with no retry loop, or a compile error.
    Native,
    /// Always a CAS loop.
    Cas,
}

/// Which atomics the middle-end lowers: the value of `-fatomic-lower=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LowerMode {
    None,
    /// Those under a pragma or `-fatomic=`.
    Annotated,
    All,
}
