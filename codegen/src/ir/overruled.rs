//! Notes on an atomic which of the command line's promises an attribute turned off, so that its
//! remark can name that cause and need not advise an option that the user has set.

use atomcc_pragma::{AtomicOptions, InForce};
use atomcc_rules::model::{Location, Overruled, Promise};
use inkwell::values::InstructionValue;

use crate::llvm::InstructionExt;

/// An integer: [`Overruled::promises`], and then [`Overruled::by_hip`] as its lowest bit.
const KIND: &str = "atomcc-report.overruled";

/// The headers that have `__HIP_ATOMIC_BACKWARD_COMPAT_MEMORY` around their atomics.
const HIP_HEADERS: [&str; 2] = ["amd_hip_atomic.h", "amd_hip_unsafe_atomics.h"];

/// `written_at` is the atomic's own line, and not that of the user's call.
pub fn note(atomic: InstructionValue, in_force: InForce, written_at: Option<&Location>) {
    let has = |options: AtomicOptions, promise: Promise| {
        options.settings().any(|(name, value)| format!("{name}({value})") == promise.name())
    };
    let (asked, granted) = (in_force.without_attributes(), in_force.written());
    if asked == granted {
        return;
    }
    let lost = Promise::ALL.iter().filter(|&&it| has(asked, it) && !has(granted, it));
    let promises = lost.fold(0, |bits, &promise| bits | 1 << promise as u32);
    if promises != 0 {
        let by_hip =
            written_at.is_some_and(|at| HIP_HEADERS.iter().any(|it| at.file.ends_with(it)));
        atomic.attach_integer(KIND, promises << 1 | u32::from(by_hip));
    }
}

pub fn read(atomic: InstructionValue) -> Overruled {
    let bits = atomic.attached_integer(KIND).unwrap_or_default();
    Overruled { promises: (bits >> 1) as u8, by_hip: bits & 1 == 1 }
}
