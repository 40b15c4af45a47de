//! Why a block's options do not reach an atomic.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NotReached {
    /// It is in a function that is no wrapper, and `reach(calls)` is not in force.
    Helper,
    Assembly,
    /// It is a builtin for one instruction of the target.
    Builtin,
    /// It may be behind a call through a pointer.
    Indirect,
    /// It is in a function that cannot be copied.
    Uncopyable,
    /// It is in another function's `omp target` region, which the device compiles with no caller.
    Offloaded,
    /// It is in a function whose body Clang left out of the IR.
    Omitted,
    /// It is not known to be in the block.
    Unmarked,
    /// The function that may have one is defined in another file.
    External,
    /// Only the restrictions go on: following the rest would take too many copies.
    Budget,
    /// It is how a wrapper synchronises, which no promise about orderings applies to.
    Synchronisation,
    /// The processor's updates reach no further than its own device.
    Processor,
}

impl NotReached {
    /// Where the atomic is, and what the user can do about it.
    pub fn explain(self) -> (&'static str, &'static str) {
        const PORTABLE: &str = "write it with '__scoped_atomic_*' instead";
        const MOVE: &str = "put the pragma in that function";
        match self {
            Self::Helper => ("in a function that is no wrapper", "add 'reach(calls)'"),
            Self::Assembly => ("in inline assembly", PORTABLE),
            Self::Builtin => ("that is a builtin for one instruction", PORTABLE),
            Self::Indirect => ("that may be behind a call through a pointer", MOVE),
            Self::Uncopyable => {
                ("in a function that is weak, or has a computed goto or a label in assembly", MOVE)
            }
            Self::Offloaded => ("in another function's 'omp target' region", MOVE),
            Self::Omitted => {
                ("in a function whose body Clang leaves out", "make it 'static inline'")
            }
            Self::Unmarked => (
                "that Clang may have generated for this block, as for a reduction, a destructor or a default argument",
                "write that code out in the block",
            ),
            Self::External => ("that may be in a function defined elsewhere", MOVE),
            Self::Synchronisation => {
                ("that is a library's own synchronisation", "that keeps its ordering")
            }
            Self::Processor => {
                ("on a GPU that has no system-wide updates", "compile for sm_60 or later")
            }
            Self::Budget => {
                ("past the limit on copies of a function", "only restrictions go there")
            }
        }
    }
}
