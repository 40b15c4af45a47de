//! The functions that stand for an atomic, by their names.

use super::processor::by_prefix;
use crate::instruction::{CMPXCHG, OTHER_UPDATE};

/// What follows `__atomic_`, `__sync_` or `__aarch64_`, and any `fetch_` or `fetch_and_`.
const OPERATIONS: [(&str, &str); 27] = [
    ("compare_exchange", CMPXCHG),
    ("val_compare_and_swap", CMPXCHG),
    ("bool_compare_and_swap", CMPXCHG),
    ("cas", CMPXCHG),
    ("exchange", "xchg"),
    ("test_and_set", "xchg"),
    ("lock_test_and_set", "xchg"),
    ("swp", "xchg"),
    ("load", "load"),
    ("store", "store"),
    ("lock_release", "store"),
    ("synchronize", "fence"),
    ("add", "add"),
    ("ldadd", "add"),
    ("sub", "sub"),
    ("and", "and"),
    ("ldclr", "and"),
    ("or", "or"),
    ("ldset", "or"),
    ("xor", "xor"),
    ("ldeor", "xor"),
    ("nand", "nand"),
    ("min", "min"),
    ("max", "max"),
    ("umin", "umin"),
    ("umax", "umax"),
    ("swap", "xchg"),
];

/// The operation of a library's atomic: libatomic's, libgcc's, compiler-rt's or OpenMP's.
pub fn operation(symbol: &str) -> Option<&'static str> {
    let is_openmp = symbol.starts_with("__kmpc_atomic_") && symbol != "__kmpc_atomic_end";
    if is_openmp || symbol == "GOMP_atomic_start" {
        return Some(OTHER_UPDATE);
    }
    let families = ["__atomic_", "__sync_", "__aarch64_"];
    let rest = families.iter().find_map(|family| symbol.strip_prefix(family))?;
    let rest = rest
        .strip_prefix("fetch_and_")
        .filter(|rest| by_prefix(rest, &OPERATIONS).is_some())
        .or(rest.strip_prefix("fetch_"))
        .unwrap_or(rest);
    by_prefix(rest, &OPERATIONS)
}

/// Whether a function is known never to return. What follows a call to it is unrelated code.
pub fn never_returns(symbol: &str) -> bool {
    const NAMES: [&str; 12] = [
        "abort",
        "exit",
        "_exit",
        "__assert_fail",
        "__stack_chk_fail",
        "__libc_fatal",
        "__cxa_throw",
        "__cxa_rethrow",
        "__clang_call_terminate",
        "_Unwind_Resume",
        "_ZSt9terminatev",
        "longjmp",
    ];
    const PARTS: [&str; 4] = ["__throw_", "4core9panicking", "13unwrap_failed", "13expect_failed"];
    NAMES.contains(&symbol) || PARTS.iter().any(|part| symbol.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_operations() {
        let check = |symbol, expected| assert_eq!(operation(symbol), expected, "{symbol}");
        check("__atomic_fetch_and_16", Some("and"));
        check("__sync_fetch_and_and_4", Some("and"));
        check("__sync_fetch_and_sub_4", Some("sub"));
        check("__atomic_or_fetch_2", Some("or"));
        check("__atomic_compare_exchange", Some("cmpxchg"));
        check("__aarch64_ldclr8_acq_rel", Some("and"));
        check("__atomic_is_lock_free", None);
        check("__atomic_feraiseexcept", None);
        check("__aarch64_have_lse_atomics", None);
        check("__aarch64_sync_cache_range", None);
    }
}
