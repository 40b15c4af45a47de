//! What a block or a command line can ask of its atomics.

/// A set of atomic options. `None` means that nobody wrote the option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AtomicOptions {
    pub no_remote_memory: Option<bool>,
    pub no_fine_grained_memory: Option<bool>,
    pub ignore_denormal_mode: Option<bool>,
    pub skip_unchanged: Option<bool>,
    pub lowering: Option<Lowering>,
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
