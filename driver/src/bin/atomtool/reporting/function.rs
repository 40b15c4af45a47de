//! Names of functions: recognising one from build to build, and shortening one for people.

/// What a compiler numbers in order of appearance: closures, and a function's outlined parts.
const NUMBERED: &[&str] =
    &["$_", "'lambda", "'unnamed", ")#", "{unnamed type#", "{closure#", "_GLOBAL__N_"];

/// What starts the suffix of a part or a copy of a function.
const PARTS: &[&str] = &[" [clone ", " (.", ".omp_outlined", "_omp_outlined", "._omp_fn", ".llvm."];

/// A longer name is shortened.
const LONGEST_NAME: usize = 80;

/// The name without what changes when other code is added above the function.
pub fn stable_name(name: &str) -> String {
    let whole = PARTS.iter().filter_map(|start| name.find(start)).min().unwrap_or(name.len());
    let name = &name[..whole];
    let mut name = offloading_parent(name).or(without_rust_hash(name)).unwrap_or(name).to_owned();
    for marker in NUMBERED {
        let pieces = name.split(marker).enumerate().map(|(index, piece)| match index {
            0 => piece,
            _ => piece.trim_start_matches(|c: char| c.is_ascii_digit()),
        });
        name = pieces.collect::<Vec<_>>().join(marker);
    }
    name
}

/// `add` of `float ns::Grid<float>::add<int>(int) const`, and `operator` of any operator.
pub fn base_name(name: &str) -> String {
    let (mut outside, mut depth) = (String::new(), 0_usize);
    for c in stable_name(name).chars() {
        match c {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    let last = outside.rsplit("::").next().unwrap_or_default();
    let words = || last.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_name = |word: &&str| !matches!(*word, "" | "const" | "volatile");
    words().find(|&word| word == "operator").or(words().rfind(is_name)).unwrap_or_default().into()
}

/// A long name without its template arguments, as in `Grid<...>::add(float)`.
pub fn short_name(name: &str) -> String {
    let (mut short, mut depth) = (String::new(), 0_usize);
    for c in name.chars() {
        match c {
            '<' if depth == 0 && short.trim_end_matches('<').ends_with("operator") => short.push(c),
            '<' => depth += 1,
            '>' if depth == 1 => (short, depth) = (short + "<...>", 0),
            '>' if depth > 1 => depth -= 1,
            _ if depth == 0 => short.push(c),
            _ => {}
        }
    }
    // An expression among the arguments may leave a bracket open.
    if name.len() > LONGEST_NAME && depth == 0 { short } else { name.into() }
}

/// An OpenMP kernel is `__omp_offloading_DEVICE_INODE_PARENT_lLINE`.
fn offloading_parent(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("__omp_offloading_")?.splitn(3, '_').nth(2)?;
    Some(rest.rsplit_once("_l")?.0)
}

fn without_rust_hash(name: &str) -> Option<&str> {
    let (path, hash) = name.rsplit_once("::h")?;
    (hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbering_makes_no_other_function() {
        for (before, after) in [
            ("f()::$_0::operator()(int) const", "f()::$_12::operator()(int) const"),
            ("f()::'lambda'(int)::operator()(int)", "f()::'lambda0'(int)::operator()(int)"),
            ("f()::{lambda(int)#1}::operator()(int)", "f()::{lambda(int)#2}::operator()(int)"),
            ("__omp_offloading_803_1a_my_loop_l4", "__omp_offloading_2b_9f_my_loop_l40_debug__"),
            ("sum.omp_outlined", "sum.omp_outlined.3"),
            ("f(int) [clone .isra.0]", "f(int)"),
            ("a::f::h0123456789abcdef", "a::f::hfedcba9876543210"),
        ] {
            assert_eq!(stable_name(before), stable_name(after));
        }
        for (one, other) in [("f1", "f2"), ("f<1>(int)", "f<2>(int)"), ("f(int)", "f(long)")] {
            assert_ne!(stable_name(one), stable_name(other));
        }
    }

    #[test]
    fn only_a_long_name_loses_its_arguments() {
        assert_eq!(short_name("Grid<float>::add(float)"), "Grid<float>::add(float)");
        let long = format!("Grid<{}>::operator<<(Cell<int>)", "Pair<int, int>, ".repeat(9));
        assert_eq!(short_name(&long), "Grid<...>::operator<<(Cell<...>)");
    }

    #[test]
    fn a_base_name_has_no_scope_or_type() {
        for (name, base) in [
            ("add<float>", "add"),
            ("float ns::Grid<a::b>::add<int>(std::pair<int, int>) const &", "add"),
            ("std::size_t (anonymous namespace)::add<int>(int)", "add"),
            ("f(int)::$_0::operator()(int) const", "operator"),
            ("Sum::operator float() const", "operator"),
            ("Sum::operator<<=(a::b)", "operator"),
        ] {
            assert_eq!(base_name(name), base);
        }
    }
}
