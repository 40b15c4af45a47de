//! Assembly as statements, and the branches between them.

use std::mem;

use crate::model::{Op, Operation};

/// One instruction or directive, in lower case.
#[derive(Debug, Default)]
pub struct Statement<'a> {
    pub labels: Vec<&'a str>,
    /// It has x86's `lock` prefix.
    pub is_locked: bool,
    pub mnemonic: &'a str,
    pub operands: &'a str,
}

/// The statements that go in the function's code, without those of other sections.
pub fn split(text: &str) -> Vec<Statement<'_>> {
    let lines = text.lines().filter_map(|line| line.split("//").next()?.split("# ").next());
    let (mut statements, mut next, mut sections) = (Vec::new(), Statement::default(), 0u32);
    for mut rest in lines.flat_map(|line| line.split(';')) {
        // Braces, labels, predicates and prefixes come before the mnemonic.
        while next.mnemonic.is_empty() {
            rest = rest.trim_start_matches(|letter: char| letter <= ' ' || "{}".contains(letter));
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let label_end =
                word.match_indices(':').map(|(at, _)| at).find(|&at| is_label(word, at));
            rest = label_end.map_or(after, |end| &rest[end + 1..]);
            match (word, label_end) {
                ("", _) => break,
                (_, Some(end)) => next.labels.push(&word[..end]),
                ("lock", _) => next.is_locked = true,
                _ if word.starts_with('@') || ["xacquire", "xrelease"].contains(&word) => {}
                _ => (next.mnemonic, next.operands) = (word, rest.trim()),
            }
        }
        match next.mnemonic {
            "" => continue,
            ".pushsection" | ".section" => sections += 1,
            ".popsection" | ".previous" | ".text" => sections = sections.saturating_sub(1),
            _ if sections == 0 => statements.push(mem::take(&mut next)),
            _ => {}
        }
        next = Statement::default();
    }
    statements
}

/// Whether the colon ends a label, and is not part of `${:uid}` or `shared::cta`.
fn is_label(word: &str, colon: usize) -> bool {
    let (before, after) = (&word[..colon], &word[colon + 1..]);
    let is_in_braces = before.rfind('{') > before.rfind('}');
    !is_in_braces && !before.ends_with(':') && !after.starts_with(':')
}

/// Whether a later branch goes back to this statement, or to one before it.
pub fn is_in_loop(statements: &[Statement], index: usize) -> bool {
    (index..statements.len()).any(|from| target(statements, from).is_some_and(|to| to <= index))
}

/// The earlier statement that this one branches to.
pub fn target(statements: &[Statement], from: usize) -> Option<usize> {
    let branch = Some(&statements[from]).filter(|statement| statement.is_branch())?;
    let name = branch.operands.rsplit(',').next()?.trim();
    let local = name.strip_suffix('b').filter(|number| number.parse::<u32>().is_ok());
    statements[..=from].iter().rposition(|earlier| earlier.labels.contains(&local.unwrap_or(name)))
}

impl Statement<'_> {
    pub fn is_branch(&self) -> bool {
        const STARTS: &[&str] = &[
            "j",
            "b.",
            "bne",
            "beq",
            "blt",
            "bge",
            "cbz",
            "cbnz",
            "tbz",
            "tbnz",
            "bra",
            "s_cbranch",
        ];
        self.mnemonic == "b" || STARTS.iter().any(|start| self.mnemonic.starts_with(start))
    }

    /// The number of the operand that stands between brackets or parentheses.
    pub fn address(&self) -> Option<usize> {
        let inside = self.operands.split_once(['[', '('])?.1.trim_start().strip_prefix('$')?;
        let mut words =
            inside.trim_start_matches('{').split(|letter: char| !letter.is_ascii_digit());
        words.next()?.parse().ok()
    }
}

/// The operation that the targets' mnemonics and builtins call by this word. Minima and maxima
/// that do not say otherwise are signed.
pub fn operation(word: &str, is_float: bool, is_unsigned: bool) -> Option<Operation> {
    Some(Operation::Update(match word {
        "cas" | "cmpxchg" | "cmpswap" | "cmpst" | "cmpstore" => {
            return Some(Operation::CompareExchange);
        }
        "exch" | "xchg" | "swap" | "swp" | "wrxchg" | "storexchg" => Op::Xchg,
        "add" if is_float => Op::FAdd,
        "min" if is_float => Op::FMin,
        "max" if is_float => Op::FMax,
        "min" if is_unsigned => Op::UMin,
        "max" if is_unsigned => Op::UMax,
        "smin" => Op::Min,
        "smax" => Op::Max,
        "minu" => Op::UMin,
        "maxu" => Op::UMax,
        "inc" => Op::UIncWrap,
        "dec" => Op::UDecWrap,
        "clr" | "bic" => Op::And,
        "set" | "orr" => Op::Or,
        "eor" => Op::Xor,
        _ => Op::named(word)?,
    }))
}
