//! RV64.

use super::processor::{Processor, Special, displaced_slot, variable, word};
use crate::instruction::{CMPXCHG, Instruction, Location, OTHER_UPDATE, Role, split};

pub const RISCV: Processor = Processor {
    name: "riscv64",
    triple: "riscv64-unknown-linux-gnu",
    cpu: "",
    // RVA23, and the atomic extensions beyond it.
    features: "+rva23u64,+zacas,+zabha,+zalasr,+zbc,+zfh,+zifencei,+zk,+zvbc,+zvfh,+zvkng,+zvksg",
    alignment: 2,
    role,
    traps: &["unimp", "ebreak"],
    prefixes: &[],
    slots: |text| displaced_slot(text, "(s0)", "(sp)").into_iter().collect(),
    exposed_slot,
    refine,
    stub_slot,
    computed_address: |_, _| None,
    untracked: &["X1", "X2", "FRM"],
    lane_mask: None,
    arguments: &["X10", "X11"],
    results: &["X10", "X11", "F10_D"],
    clobbered: &[
        "X5", "X6", "X7", "X12", "X13", "X14", "X15", "X16", "X17", "X28", "X29", "X30", "X31",
    ],
};

fn role(text: &str) -> Role {
    let (mnemonic, _) = split(text);
    let atomic = |op| Role::atomic(op, mnemonic, None);
    match mnemonic.split('.').next().unwrap_or_default() {
        "amocas" => atomic(CMPXCHG),
        "amoswap" => atomic("xchg"),
        "amoadd" => atomic("add"),
        "amoand" => atomic("and"),
        "amoor" => atomic("or"),
        "amoxor" => atomic("xor"),
        "amomax" => atomic("max"),
        "amomin" => atomic("min"),
        "amomaxu" => atomic("umax"),
        "amominu" => atomic("umin"),
        "ssamoswap" => atomic(OTHER_UPDATE),
        "lr" => Role::LoadLinked,
        "sc" => Role::StoreConditional,
        "fence" => Role::Fence,
        "nop" | "unimp" => Role::Padding,
        "add" | "addw" | "addi" | "addiw" => Role::Arithmetic("add"),
        "sub" | "subw" => Role::Arithmetic("sub"),
        "and" | "andi" => Role::Arithmetic("and"),
        "or" | "ori" => Role::Arithmetic("or"),
        "xor" | "xori" => Role::Arithmetic("xor"),
        "mv" => Role::Arithmetic("xchg"),
        _ => Role::Plain,
    }
}

fn exposed_slot(text: &str) -> Option<Location> {
    let (mnemonic, operands) = split(text);
    match (mnemonic, &operands.split(", ").collect::<Vec<_>>()[..]) {
        (_, ["sp" | "s0", ..]) => None,
        ("mv", [_, "sp"]) => variable(false, 0),
        ("addi", [_, base @ ("sp" | "s0"), offset]) => {
            variable(*base == "s0", offset.parse().ok()?)
        }
        _ => None,
    }
}

fn refine(instruction: &mut Instruction, _: Special) {
    let (mnemonic, operands) = split(&instruction.text);
    instruction.is_constant = mnemonic == "li" || operands.starts_with("zero, ");
}

/// A stub starts with `auipc t3, high` and `ld t3, low(t3)`.
fn stub_slot(bytes: &[u8], address: u64) -> Option<u64> {
    let (auipc, ld) = (word(bytes, 0)?, word(bytes, 1)?);
    let offset = i64::from((auipc & !0xFFF) as i32) + i64::from(ld as i32 >> 20);
    (auipc & 0xFFF == 0xE17 && ld & 0xF_FFFF == 0xE_3E03)
        .then(|| address.wrapping_add_signed(offset))
}
