//! The options as users spell them.

use crate::{AtomicOptions, Combine, Cover, Lowering, Ordering, Reach, ThreadScope, Threads};

/// An option's name and its value, such as `("scope", "device")`.
pub type Setting = (&'static str, &'static str);

/// An option as users spell it, in the pragma and in `-fatomic=`.
pub(crate) struct Key {
    pub name: &'static str,
    /// The first is the one to suggest when the value is missing.
    pub values: &'static [&'static str],
    store: fn(&mut AtomicOptions, &str),
}

const SWITCH: &[&str] = &["on", "off"];

const KEYS: &[Key] = &[
    Key {
        name: "no_remote_memory",
        values: SWITCH,
        store: |options, value| options.no_remote_memory = Some(value == "on"),
    },
    Key {
        name: "no_fine_grained_memory",
        values: SWITCH,
        store: |options, value| options.no_fine_grained_memory = Some(value == "on"),
    },
    Key {
        name: "ignore_denormal_mode",
        values: SWITCH,
        store: |options, value| options.ignore_denormal_mode = Some(value == "on"),
    },
    Key {
        name: "ignore_nans",
        values: SWITCH,
        store: |options, value| options.ignore_nans = Some(value == "on"),
    },
    Key {
        name: "packed",
        values: SWITCH,
        store: |options, value| options.packed = Some(value == "on"),
    },
    Key {
        name: "skip_unchanged",
        values: SWITCH,
        store: |options, value| options.skip_unchanged = Some(value == "on"),
    },
    Key {
        name: "backoff",
        values: SWITCH,
        store: |options, value| options.backoff = Some(value == "on"),
    },
    Key {
        name: "combine",
        values: Combine::WORDS,
        store: |options, value| options.combine = Combine::named(value),
    },
    Key {
        name: "ordering",
        values: &["relaxed", "written"],
        store: |options, value| {
            options.ordering =
                Some(if value == "relaxed" { Ordering::Relaxed } else { Ordering::Written });
        },
    },
    Key {
        name: "scope",
        values: Threads::WORDS,
        store: |options, value| options.scope = Threads::named(value).map(ThreadScope::exactly),
    },
    Key {
        name: "lowering",
        values: &["auto", "native", "cas"],
        store: |options, value| {
            options.lowering = Some(match value {
                "native" => Lowering::Native,
                "cas" => Lowering::Cas,
                _ => Lowering::Auto,
            });
        },
    },
    Key {
        name: "reach",
        values: Reach::WORDS,
        store: |options, value| options.reach = Reach::named(value),
    },
    Key {
        name: "inherit",
        values: SWITCH,
        store: |options, value| options.inherit = Some(value == "on"),
    },
];

/// The options that are about one block or function, and so not for `-fatomic=`.
pub(crate) const PRAGMA_ONLY: &[&str] = &["combine", "ordering", "scope", "reach", "inherit"];

impl AtomicOptions {
    /// The name and the value of each option that is set.
    pub fn settings(self) -> impl Iterator<Item = Setting> {
        let spelled =
            Self { scope: self.scope.map(|scope| ThreadScope::exactly(scope.threads)), ..self };
        let spelled = spelled.map_combine(|combine| combine.covering(Cover::default()));
        let all = KEYS.iter().flat_map(|key| key.values.iter().map(move |&value| (key, value)));
        all.filter_map(move |(key, value)| {
            let mut alone = Self::default();
            key.set(&mut alone, value);
            (spelled.overridden_by(alone) == spelled).then_some((key.name, value))
        })
    }

    /// Whether the option of this name is set.
    pub fn sets(self, name: &str) -> bool {
        self.settings().any(|setting| setting.0 == name)
    }

    /// The settings as a pragma spells them.
    pub fn spelling(self) -> String {
        let each: Vec<_> =
            self.settings().map(|(name, value)| format!("{name}({value})")).collect();
        each.join(" ")
    }
}

impl Key {
    pub fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| key.name == name)
    }

    pub fn names() -> Vec<&'static str> {
        KEYS.iter().map(|key| key.name).collect()
    }

    /// Stores `value` in `options`, unless it is not one of this key's.
    pub fn set(&self, options: &mut AtomicOptions, value: &str) -> bool {
        let valid = self.values.contains(&value);
        if valid {
            (self.store)(options, value);
        }
        valid
    }
}
