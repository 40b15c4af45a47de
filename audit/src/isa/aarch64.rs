//! AArch64.

use super::processor::{Processor, Special, by_prefix, variable, word};
use crate::instruction::{CMPXCHG, Instruction, Location, OTHER_UPDATE, Role, split};

pub const AARCH64: Processor = Processor {
    name: "aarch64",
    triple: "aarch64-unknown-linux-gnu",
    cpu: "",
    features: "+all",
    alignment: 4,
    role,
    traps: &["brk", "udf", "hlt"],
    prefixes: &[],
    slots,
    exposed_slot,
    refine,
    stub_slot,
    computed_address: |_, _| None,
    untracked: &["SP", "LR", "FPCR"],
    lane_mask: None,
    arguments: &["X0", "X1"],
    results: &["X0", "X1", "Q0"],
    clobbered: &[
        "X2", "X3", "X4", "X5", "X6", "X7", "X8", "X9", "X10", "X11", "X12", "X13", "X14", "X15",
        "X16", "X17", "NZCV", "Q1", "Q2", "Q3",
    ],
};

/// What follows `ld` or `st` in LSE's and LSFE's mnemonics.
const UPDATES: [(&str, &str); 13] = [
    ("add", "add"),
    ("clr", "and"),
    ("set", "or"),
    ("eor", "xor"),
    ("smax", "max"),
    ("smin", "min"),
    ("umax", "umax"),
    ("umin", "umin"),
    ("fadd", "fadd"),
    ("fmaxnm", "fmax"),
    ("fminnm", "fmin"),
    ("fmax", "fmaximum"),
    ("fmin", "fminimum"),
];

fn role(text: &str) -> Role {
    let (mnemonic, _) = split(text);
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|it| mnemonic.starts_with(it));
    // `t` marks the unprivileged forms, and `b` those for bfloat16.
    let update = (mnemonic.strip_prefix("ld").or(mnemonic.strip_prefix("st")))
        .and_then(|rest| by_prefix(rest.trim_start_matches(['t', 'b']), &UPDATES));
    match mnemonic {
        _ if starts_with(&["cas", "rcwcas", "rcwscas"]) => Role::atomic(CMPXCHG, mnemonic, None),
        _ if starts_with(&["swp"]) => Role::atomic("xchg", mnemonic, None),
        _ if starts_with(&["rcw"]) => Role::atomic(OTHER_UPDATE, mnemonic, None),
        _ if starts_with(&["ldx", "ldax", "ldtx", "ldatx"]) => Role::LoadLinked,
        _ if starts_with(&["stx", "stlx", "sttx", "stltx"]) => Role::StoreConditional,
        "dmb" | "dsb" | "isb" => Role::Fence,
        "nop" | "udf" => Role::Padding,
        "add" | "adds" | "adc" => Role::Arithmetic("add"),
        "sub" | "subs" | "sbc" => Role::Arithmetic("sub"),
        "and" | "bic" => Role::Arithmetic("and"),
        "orr" => Role::Arithmetic("or"),
        "eor" => Role::Arithmetic("xor"),
        "fadd" => Role::Arithmetic("fadd"),
        "fsub" => Role::Arithmetic("fsub"),
        "fmaxnm" => Role::Arithmetic("fmax"),
        "fminnm" => Role::Arithmetic("fmin"),
        "mov" | "fmov" => Role::Arithmetic("xchg"),
        _ => update.map_or(Role::Plain, |op| Role::atomic(op, mnemonic, None)),
    }
}

fn slots(text: &str) -> Vec<Location> {
    let address = text.split_once('[').and_then(|(_, rest)| rest.strip_suffix(']'));
    let address = address.unwrap_or_default();
    let (base, offset) = address.split_once(", #").unwrap_or((address, "0"));
    let (Ok(offset), "sp" | "x29") = (offset.parse::<i64>(), base) else { return vec![] };
    let second = match text.get(..5) {
        Some("ldp w" | "stp w") => Some(offset + 4),
        Some("ldp x" | "stp x") => Some(offset + 8),
        _ => None,
    };
    let slot = |offset| Location::Slot { from_frame: base == "x29", offset };
    [offset].into_iter().chain(second).map(slot).collect()
}

fn exposed_slot(text: &str) -> Option<Location> {
    let (mnemonic, operands) = split(text);
    match (mnemonic, &operands.split(", ").collect::<Vec<_>>()[..]) {
        (_, ["sp" | "x29", ..]) => None,
        ("mov", [_, "sp"]) => variable(false, 0),
        ("add", [_, "sp", offset]) => variable(false, offset.strip_prefix('#')?.parse().ok()?),
        ("sub", [_, "x29", offset]) => variable(true, offset.replace('#', "-").parse().ok()?),
        _ => None,
    }
}

fn refine(instruction: &mut Instruction, special: Special) {
    let text = &instruction.text;
    // A pointer that steps on does not depend on what is stored through it.
    if text.starts_with("st") && (text.ends_with("]!") || text.contains("], ")) {
        instruction.writes.retain(|it| !special.first_result.contains(it));
    }
    let stores_zero = text.starts_with("st") && text.contains("zr, [");
    instruction.is_constant =
        stores_zero || (text.starts_with("mov ") && instruction.reads.is_empty());
}

const BTI_C: [u8; 4] = 0xD503_245F_u32.to_le_bytes();

/// A stub starts with `adrp x16, page` and `ldr x17, [x16, offset]`.
fn stub_slot(bytes: &[u8], address: u64) -> Option<u64> {
    let rest = bytes.strip_prefix(&BTI_C).unwrap_or(bytes);
    let (adrp, ldr) = (word(rest, 0)?, word(rest, 1)?);
    if adrp & 0x9F00_001F != 0x9000_0010 || ldr & 0xFFC0_03FF != 0xF940_0211 {
        return None;
    }
    let pages = ((adrp << 8) as i32 >> 13 << 2) | (adrp >> 29 & 3) as i32;
    let page = address.wrapping_add((bytes.len() - rest.len()) as u64) & !0xFFF;
    Some(page.wrapping_add_signed((i64::from(pages) << 12) + i64::from(ldr >> 10 & 0xFFF) * 8))
}

/// The name of the outline atomic that starts with these bytes. Its symbol is local, so stripping
/// takes it, but libgcc's and compiler-rt's all test a flag in `w16` and then run LSE's instruction.
pub fn outline_atomic(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.strip_prefix(&BTI_C).unwrap_or(bytes);
    let (adrp, ldrb, cbz, lse) =
        (word(bytes, 0)?, word(bytes, 1)?, word(bytes, 2)?, word(bytes, 3)?);
    if (adrp & 0x9F00_001F, ldrb & 0xFFC0_03FF, cbz & 0xFF00_001F)
        != (0x9000_0010, 0x3940_0210, 0x3400_0010)
    {
        return None;
    }
    let bit = |index: u32| lse >> index & 1;
    let (name, size, acquires, releases) = if lse & 0xBFA0_7C00 == 0x0820_7C00 {
        ("cas", 16, bit(22), bit(15))
    } else if lse & 0x3FA0_7C00 == 0x08A0_7C00 {
        ("cas", 1 << (lse >> 30), bit(22), bit(15))
    } else if lse & 0x3F20_0C00 == 0x3820_0000 {
        let names = ["ldadd", "ldclr", "ldeor", "ldset"];
        let name = if bit(15) == 1 { "swp" } else { names.get((lse >> 12 & 7) as usize)? };
        (name, 1 << (lse >> 30), bit(23), bit(22))
    } else {
        return None;
    };
    let ordering = ["relax", "acq", "rel", "acq_rel"][(acquires + 2 * releases) as usize];
    Some(format!("__aarch64_{name}{size}_{ordering}"))
}
