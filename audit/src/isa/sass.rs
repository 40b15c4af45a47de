//! NVIDIA's machine code, as `nvdisasm` prints it: `@!P0 ATOMS.CAST.SPIN R7, [R2.X4], R6, R7`.
//!
//! NVIDIA does not publish which operands are written. They come first, and this goes by that.

use crate::instruction::{CMPXCHG, Flow, Instruction, Location, OTHER_UPDATE, Role, split};
use crate::report::Space;

/// `address_of` finds a label.
pub fn parse(address: u64, text: &str, address_of: impl Fn(&str) -> Option<u64>) -> Instruction {
    let (guard, rest) = if text.starts_with('@') { split(text) } else { ("", text) };
    let (mnemonic, operands) = split(rest);
    let parts: Vec<_> = mnemonic.split('.').collect();
    let operands: Vec<_> = operands.split(", ").collect();
    let (results, sources) = operands.split_at(result_count(parts[0], &operands));

    let width = match parts[0] {
        _ if parts[0].ends_with("SETP") => 1,
        _ if parts.contains(&"128") => 4,
        "DADD" | "DMUL" | "DFMA" => 2,
        _ if parts.iter().any(|part| matches!(*part, "64" | "WIDE")) => 2,
        _ => 1,
    };
    let mut reads: Vec<_> = sources.iter().flat_map(|it| registers(it, 1)).collect();
    let is_constant = reads.is_empty() && (mnemonic.contains("MOV") || parts[0] == "PLOP3");
    reads.extend(registers(guard, 1));
    let mut writes: Vec<_> = results.iter().flat_map(|it| registers(it, width)).collect();
    match parts[0] {
        "STL" => writes.extend(operands.first().and_then(|it| slot(it))),
        "LDL" => reads.extend(operands.last().and_then(|it| slot(it))),
        "ST" => writes.push(Location::GenericMemory),
        "LD" => reads.push(Location::GenericMemory),
        "CALL" => writes.extend(registers("R4", 2)),
        _ => {}
    }

    let is_predicated = !matches!(guard, "" | "@PT" | "@UPT");
    let is_conditional = is_predicated || operands.len() > 1;
    let words = rest.split(|c: char| !(c.is_alphanumeric() || "._$".contains(c)));
    let targets = || words.filter_map(&address_of).collect::<Vec<_>>();
    let flow = match parts[0] {
        "BRA" | "JMP" => Flow::Jump { targets: targets(), is_conditional },
        "BRX" | "BRXU" | "JMX" | "JMXU" => match targets() {
            targets if targets.is_empty() => Flow::IndirectJump,
            targets => Flow::Jump { targets, is_conditional: is_predicated },
        },
        // Before Volta, these jump to where an earlier instruction said.
        "SYNC" | "BRK" | "CONT" => Flow::Jump { targets: targets(), is_conditional: is_predicated },
        "EXIT" | "RET" | "KILL" => Flow::Return { is_conditional: is_predicated },
        "BPT" if !is_predicated => Flow::Stop,
        // ptxas also makes a loop's exit of a call that never comes back.
        "CALL" if rest.contains("(.L") => Flow::Jump { targets: targets(), is_conditional },
        "CALL" | "CAL" | "JCAL" => Flow::Call,
        _ => Flow::Next,
    };
    Instruction {
        address,
        text: text.into(),
        flow,
        role: role(mnemonic, &parts),
        reads,
        writes,
        is_predicated: is_predicated || parts[0] == "ST",
        is_constant,
        ..Instruction::default()
    }
}

/// Whether the text may be an atomic instruction. Most functions have none, and are not parsed.
pub fn may_be_atomic(text: &str) -> bool {
    text.contains("ATOM") || text.contains("RED")
}

/// Where a function's result is.
pub fn results() -> Vec<Location> {
    registers("R4", 2).collect()
}

fn role(mnemonic: &str, parts: &[&str]) -> Role {
    let space = match parts[0] {
        // `RED` was renamed `REDG` for sm_90, and never took a shared address.
        "ATOMG" | "RED" | "REDG" | "SUATOM" | "SURED" | "UTMAREDG" => Space::Global,
        "UBLKRED" if parts.get(1) == Some(&"G") => Space::Global,
        "ATOMS" | "REDAS" | "UBLKRED" => Space::Shared,
        // Only shared memory spins. With a generic address it is that of another block in the cluster.
        "ATOM" if parts.contains(&"SPIN") => Space::Shared,
        "ATOM" => Space::Generic,
        "MEMBAR" | "FENCE" | "CCTL" | "ERRBAR" | "CGAERRBAR" => return Role::Fence,
        "NOP" => return Role::Padding,
        _ => return Role::Plain,
    };
    let has = |prefix: &str| parts[1..].iter().any(|part| part.starts_with(prefix));
    let is_float = ["F16", "BF16", "F32", "F64"].into_iter().any(has);
    let by_type = |float, signed, unsigned| match () {
        () if is_float => float,
        () if has("S32") || has("S64") => signed,
        () => unsigned,
    };
    let op = parts[1..].iter().find_map(|&part| match part {
        "CAS" | "CAST" => Some(CMPXCHG),
        "EXCH" => Some("xchg"),
        "ADD" | "POPC" => Some(by_type("fadd", "add", "add")),
        "MIN" => Some(by_type("fmin", "min", "umin")),
        "MAX" => Some(by_type("fmax", "max", "umax")),
        "INC" => Some("uinc_wrap"),
        "DEC" => Some("udec_wrap"),
        "AND" => Some("and"),
        "OR" => Some("or"),
        "XOR" => Some("xor"),
        _ => None,
    });
    Role::atomic(op.unwrap_or(OTHER_UPDATE), mnemonic, Some(space))
}

/// How many of the first operands are written: predicates, one register, and its carries.
fn result_count(opcode: &str, operands: &[&str]) -> usize {
    const READ_ONLY: [&str; 12] = [
        "BRA",
        "BRX",
        "BRXU",
        "JMP",
        "JMX",
        "JMXU",
        "RET",
        "CALL",
        "EXIT",
        "WARPSYNC",
        "NANOSLEEP",
        "BAR",
    ];
    let is_predicate = |it: &&&str| it.starts_with('P') || it.starts_with("UP");
    let predicates = |from: usize| operands.iter().skip(from).take_while(is_predicate).count();
    let leading = predicates(0);
    let has_register = operands.get(leading).is_some_and(|it| it.starts_with(['R', 'U']));
    match opcode {
        _ if READ_ONLY.contains(&opcode) => 0,
        _ if opcode.contains("SETP") || opcode.ends_with("PLOP3") || opcode == "FCHK" => {
            leading.min(2)
        }
        "VOTE" | "VOTEU" => operands.len() - 1,
        _ if !has_register => leading,
        _ => leading + 1 + predicates(leading + 1),
    }
}

/// The registers in an operand. A general one is the first of `width`.
fn registers(operand: &str, width: u32) -> impl Iterator<Item = Location> {
    const FILES: [&str; 4] = ["R", "UR", "P", "UP"];
    operand.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').flat_map(move |word| {
        let (file, number) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let file = FILES.iter().position(|it| *it == file).zip(number.parse::<u8>().ok());
        let (first, count) = file.map_or((0, 0), |(file, number)| {
            (file as u32 * 512 + u32::from(number), if file < 2 { width } else { 1 })
        });
        (first..first + count).map(Location::Register)
    })
}

/// `R1` is the stack pointer.
fn slot(operand: &str) -> Option<Location> {
    let offset = operand.strip_prefix("[R1")?.strip_suffix(']')?;
    let digits = if offset.is_empty() { "0" } else { offset.strip_prefix("+0x")? };
    Some(Location::Slot { from_frame: false, offset: i64::from_str_radix(digits, 16).ok()? })
}
