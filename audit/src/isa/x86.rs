//! x86-64, in AT&T's syntax.

use super::processor::{Processor, Special, by_prefix, displaced_slot, variable, word};
use crate::instruction::{CMPXCHG, Instruction, Location, OTHER_UPDATE, Role, split};

pub const X86: Processor = Processor {
    name: "x86_64",
    triple: "x86_64-unknown-linux-gnu",
    cpu: "",
    features: "",
    alignment: 1,
    role,
    traps: &["ud2", "ud1l", "int3", "hlt"],
    prefixes: &["lock", "xacquire", "xrelease"],
    slots: |text| displaced_slot(text, "(%rbp)", "(%rsp)").into_iter().collect(),
    exposed_slot,
    refine,
    stub_slot,
    computed_address: |_, _| None,
    untracked: &["RSP", "RIP", "SSP", "MXCSR", "FPCW", "DF"],
    lane_mask: None,
    arguments: &["RDI", "RSI"],
    results: &["RAX", "RDX", "XMM0"],
    clobbered: &["RCX", "RDI", "RSI", "R8", "R9", "R10", "R11", "EFLAGS", "XMM1", "XMM2", "XMM3"],
};

const LOCKED: [(&str, &str); 13] = [
    ("cmpxchg", CMPXCHG),
    ("xchg", "xchg"),
    ("xadd", "add"),
    ("add", "add"),
    ("inc", "add"),
    ("sub", "sub"),
    ("dec", "sub"),
    ("and", "and"),
    ("btr", "and"),
    ("or", "or"),
    ("bts", "or"),
    ("xor", "xor"),
    ("btc", "xor"),
];
const REMOTE: [(&str, &str); 4] =
    [("aadd", "add"), ("aand", "and"), ("aor", "or"), ("axor", "xor")];

fn role(text: &str) -> Role {
    let is_prefix = |word: &&str| {
        ["lock", "xacquire", "xrelease", "rep", "repne", "addr32", "data16"].contains(word)
    };
    let mut words = text.split(' ').skip_while(is_prefix);
    let (mnemonic, first) = (words.next().unwrap_or_default(), words.next());
    let is_register = |operand: &str| operand.starts_with('%') && !operand.contains(':');
    let last = text.rsplit(' ').next().unwrap_or_default();
    if text.split(' ').take_while(is_prefix).any(|prefix| prefix == "lock") {
        // Compilers prefer a locked instruction that changes nothing to `mfence`.
        let is_fence = first == Some("$0,") && last.ends_with("(%rsp)");
        let op = if is_fence { Some("fence") } else { by_prefix(mnemonic, &LOCKED) };
        Role::atomic(op.unwrap_or(OTHER_UPDATE), &format!("lock {mnemonic}"), None)
    } else if mnemonic.starts_with("xchg") && !(is_register(last) && first.is_some_and(is_register))
    {
        Role::atomic("xchg", mnemonic, None)
    } else if let Some(op) = by_prefix(mnemonic, &REMOTE) {
        Role::atomic(op, mnemonic, None)
    } else if mnemonic.starts_with("cmp") && mnemonic.ends_with("xadd") {
        Role::atomic(OTHER_UPDATE, mnemonic, None)
    } else if mnemonic.ends_with("fence") {
        Role::Fence
    } else if mnemonic.starts_with("nop") || mnemonic == "int3" {
        Role::Padding
    } else {
        Role::Plain
    }
}

fn exposed_slot(text: &str) -> Option<Location> {
    match split(text) {
        _ if text.ends_with("%rsp") || text.ends_with("%rbp") => None,
        ("movq", operands) if operands.starts_with("%rsp,") => variable(false, 0),
        ("leaq", _) => match displaced_slot(text, "(%rbp)", "(%rsp)")? {
            Location::Slot { from_frame, offset } => variable(from_frame, offset),
            _ => None,
        },
        _ => None,
    }
}

fn refine(instruction: &mut Instruction, _: Special) {
    let (mnemonic, operands) = split(&instruction.text);
    let cancels = mnemonic.contains("xor") || mnemonic.starts_with("sub");
    let mut operands = operands.split(", ");
    if cancels && operands.next() == operands.next() {
        instruction.reads.clear();
        instruction.is_constant = true;
    }
    instruction.is_constant |= mnemonic.starts_with("mov") && instruction.text.contains(" $");
}

/// A stub is `jmp *slot(%rip)`, perhaps after `endbr64` and `bnd`.
fn stub_slot(bytes: &[u8], address: u64) -> Option<u64> {
    let rest = bytes.strip_prefix(b"\xF3\x0F\x1E\xFA").unwrap_or(bytes);
    let rest = rest.strip_prefix(b"\xF2").unwrap_or(rest).strip_prefix(b"\xFF\x25")?;
    let next = address.wrapping_add((bytes.len() - rest.len() + 4) as u64);
    Some(next.wrapping_add_signed((word(rest, 0)? as i32).into()))
}
