//! AMD's GPUs, from gfx8 on: LLVM cannot disassemble older ones.

use super::processor::{Processor, Special, by_prefix, word};
use crate::instruction::{CMPXCHG, Flow, Instruction, Location, OTHER_UPDATE, Role, split};
use crate::report::Space;

/// The processors by their `EF_AMDGPU_MACH` number, from 0x28 on.
#[rustfmt::skip]
const MACHINES: [&str; 56] = [
    "gfx801", "gfx802", "gfx803", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906",
    "gfx908", "gfx909", "gfx90c", "gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031",
    "gfx1032", "gfx1033", "", "", "gfx805", "gfx1035", "gfx1034", "gfx90a",
    "gfx940", "gfx1100", "gfx1013", "gfx1150", "gfx1103", "gfx1036", "gfx1101", "gfx1102",
    "gfx1200", "gfx1250", "gfx1151", "gfx941", "gfx942", "", "gfx1201", "gfx950",
    "", "gfx9-generic", "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx1152", "", "",
    "gfx1153", "gfx12-generic", "gfx1251", "", "", "", "", "gfx9-4-generic",
];

/// The processor that an ELF header's flags name.
pub fn amdgpu(flags: u32) -> Option<Processor> {
    let name = *MACHINES.get((flags as usize & 0xFF).checked_sub(0x28)?)?;
    (!name.is_empty()).then_some(Processor {
        name,
        triple: "amdgcn-amd-amdhsa",
        // LLVM has dropped these two, whose instructions were gfx942's.
        cpu: if matches!(name, "gfx940" | "gfx941") { "gfx942" } else { name },
        features: "",
        alignment: 4,
        role,
        traps: &["s_code_end"],
        prefixes: &[],
        slots,
        exposed_slot: |_| None,
        refine,
        stub_slot: |_, _| None,
        computed_address,
        // A mask's low half speaks for it, so that wavefronts of 32 and 64 lanes read alike.
        untracked: &["EXEC_HI", "VCC_HI", "MODE", "FLAT_SCR"],
        lane_mask: Some("EXEC_LO"),
        arguments: &["VGPR0", "VGPR1", "VGPR2", "VGPR3"],
        results: &["VGPR0", "VGPR1"],
        clobbered: &["VGPR2", "VGPR3", "VGPR4", "VGPR5", "VCC", "SCC"],
    })
}

const FAMILIES: [(&str, Space); 7] = [
    ("global_atomic_", Space::Global),
    ("buffer_atomic_", Space::Global),
    ("image_atomic_", Space::Global),
    ("s_atomic_", Space::Global),
    ("s_buffer_atomic_", Space::Global),
    ("flat_atomic_", Space::Generic),
    ("ds_", Space::Shared),
];

const UPDATES: [(&str, &str); 33] = [
    ("cmpswap", CMPXCHG),
    ("fcmpswap", CMPXCHG),
    ("cmpst", CMPXCHG),
    ("swap", "xchg"),
    ("wrxchg", "xchg"),
    ("storexchg", "xchg"),
    ("pk_add", "fadd"),
    ("add", "add"),
    ("append", "add"),
    ("sub_clamp", "usub_sat"),
    ("csub", "usub_sat"),
    ("cond_sub", "usub_cond"),
    ("sub", "sub"),
    ("consume", "sub"),
    ("and", "and"),
    ("or_", "or"),
    ("xor", "xor"),
    ("inc", "uinc_wrap"),
    ("dec", "udec_wrap"),
    ("smin", "min"),
    ("smax", "max"),
    ("umin", "umin"),
    ("umax", "umax"),
    ("fmin", "fmin"),
    ("fmax", "fmax"),
    ("min", "min"),
    ("max", "max"),
    ("rsub", OTHER_UPDATE),
    ("mskor", OTHER_UPDATE),
    ("wrap", OTHER_UPDATE),
    ("condxchg", OTHER_UPDATE),
    ("ordered", OTHER_UPDATE),
    ("atomic", OTHER_UPDATE),
];

fn role(text: &str) -> Role {
    const FENCES: [&str; 8] = [
        "buffer_wb",
        "buffer_inv",
        "buffer_gl",
        "global_wb",
        "global_inv",
        "s_waitcnt",
        "s_wait_",
        "s_dcache_",
    ];
    let (mnemonic, _) = split(text);
    for (family, space) in FAMILIES {
        let Some(rest) = mnemonic.strip_prefix(family) else { continue };
        let op = by_prefix(&format!("{rest}_"), &UPDATES);
        let is_float = ["_f32", "_f64", "_flt"].iter().any(|it| rest.ends_with(it));
        let is_unsigned = ["_u32", "_u64", "_uint"].iter().any(|it| rest.ends_with(it));
        let op = match op {
            None if space == Space::Shared => return Role::Plain,
            None => OTHER_UPDATE,
            Some("add") if is_float => "fadd",
            Some("min") if is_float => "fmin",
            Some("max") if is_float => "fmax",
            Some("min") if is_unsigned => "umin",
            Some("max") if is_unsigned => "umax",
            Some(op) => op,
        };
        return Role::atomic(op, mnemonic, Some(space));
    }
    match mnemonic {
        "s_nop" | "s_code_end" => Role::Padding,
        _ if FENCES.iter().any(|it| mnemonic.starts_with(it)) => Role::Fence,
        _ => Role::Plain,
    }
}

/// A spill has no address register, only an offset.
fn slots(text: &str) -> Vec<Location> {
    let is_spill = (text.starts_with("scratch_") || text.starts_with("buffer_"))
        && text.contains(" off")
        && text.split([' ', ',']).any(|word| word == "off");
    let offset = text.split_once("offset:").map_or(Ok(0), |(_, rest)| split(rest).0.parse());
    let offset = offset.ok().filter(|_| is_spill);
    offset.map(|offset| Location::Slot { from_frame: true, offset }).into_iter().collect()
}

fn refine(instruction: &mut Instruction, special: Special) {
    let (mnemonic, operands) = split(&instruction.text);
    let is_masked = |it: &Location| special.lane_mask.contains(it);
    instruction.is_constant =
        mnemonic.contains("_mov_b") && instruction.reads.iter().all(is_masked);
    if !mnemonic.starts_with("s_") && !instruction.is_constant {
        // A lane's value does not depend on which other lanes run, unless it is a flag that is set.
        instruction.reads.retain(|it| !is_masked(it));
    } else if mnemonic.starts_with("s_or_b") && operands.starts_with("exec") {
        // This is how the lanes meet again after a branch, whichever way each went.
        instruction.reads.clear();
    }
    match mnemonic {
        "s_endpgm" | "s_setpc_b64" | "s_set_pc_i64" => {
            instruction.flow = Flow::Return { is_conditional: false };
        }
        "s_swappc_b64" | "s_swap_pc_i64" => instruction.flow = Flow::Call,
        _ if mnemonic.starts_with("flat_load") => instruction.reads.push(Location::GenericMemory),
        _ if mnemonic.starts_with("flat_store") => {
            instruction.writes.push(Location::GenericMemory);
            instruction.is_predicated = true;
        }
        _ => {}
    }
}

/// A callee's address is `s_getpc_b64` and an `s_add_u32` of a literal, which gfx12 puts one later.
fn computed_address(bytes: &[u8], address: u64) -> Option<u64> {
    const REGISTERS: u32 = 0x007F_00FF;
    let getpc = word(bytes, 0)? & !REGISTERS;
    if ![0xBE80_1C00, 0xBE80_1F00, 0xBE80_4700].contains(&getpc) {
        return None;
    }
    let add =
        (1..=3).find(|&at| word(bytes, at).is_some_and(|it| it & !REGISTERS == 0x8000_FF00))?;
    Some(address.wrapping_add_signed(4 + i64::from(word(bytes, add + 1)? as i32)))
}
