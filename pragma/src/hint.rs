//! Cache hints: their keys and values.

/// One key/value pair of `!mem.cache_hint`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hint {
    /// `PREFIX.NAME`, or [`REUSE`].
    pub key: String,
    pub value: HintValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HintValue {
    Word(String),
    Integer(u64),
}

/// How `!mem.cache_hint` numbers operands: the value of `-fcache-hint-format=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HintFormat {
    /// Only pointers are counted.
    #[default]
    Rfc,
    /// Every operand is counted.
    Llvm23,
}

/// A key whose values we know.
pub struct HintKey {
    pub name: &'static str,
    /// Empty if the value is a 64-bit integer.
    pub words: &'static [&'static str],
}

/// The portable key, which exists only in pragmas: each target spells it with keys of its own.
pub const REUSE: HintKey = HintKey { name: "reuse", words: &["none", "high"] };

/// Every key under a known prefix.
pub const KEYS: &[HintKey] = &[
    HintKey {
        name: "nvvm.l1_eviction",
        words: &["normal", "unchanged", "first", "last", "no_allocate"],
    },
    HintKey { name: "nvvm.l2_eviction", words: &["normal", "first", "last"] },
    HintKey { name: "nvvm.l2_prefetch_size", words: &["64B", "128B", "256B"] },
    HintKey { name: "nvvm.l2_cache_hint", words: &[] },
    HintKey { name: "amdgpu.locality", words: &["temporal", "nontemporal"] },
    HintKey { name: "x86.locality", words: &["temporal", "nontemporal"] },
    HintKey { name: "aarch64.locality", words: &["temporal", "nontemporal"] },
    HintKey {
        name: "riscv.locality",
        words: &["temporal", "ntl_p1", "ntl_pall", "ntl_s1", "ntl_all"],
    },
];

impl HintKey {
    pub fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| key.name == name)
    }

    /// The known keys with the same prefix as `name`; none if the prefix is unknown.
    pub fn siblings(name: &str) -> Vec<&'static str> {
        let prefix = |key: &'_ str| key.split_once('.').map(|(prefix, _)| prefix.to_owned());
        KEYS.iter().map(|key| key.name).filter(|key| prefix(key) == prefix(name)).collect()
    }

    pub fn accepts(&self, value: &HintValue) -> bool {
        match value {
            HintValue::Word(word) => self.words.contains(&word.as_str()),
            HintValue::Integer(_) => self.words.is_empty(),
        }
    }
}
