//! What every format says of a site.

use atomcc_audit::{Lowering, Site};

/// As in `CAS loop on shared memory (ATOMS.CAST.SPIN)`.
pub fn headline(site: &Site) -> String {
    let what = match site.lowering {
        Lowering::Native => format!("native {}", site.op),
        Lowering::Llsc => format!("LL/SC loop for {}", site.op),
        Lowering::Libcall => format!("library {}", site.op),
        other => noun(other).into(),
    };
    let space = site.space.map(|space| format!(" on {} memory", space.name()));
    format!("{what}{} ({})", space.unwrap_or_default(), site.instruction)
}

pub fn noun(lowering: Lowering) -> &'static str {
    match lowering {
        Lowering::Native => "native instruction",
        Lowering::Llsc => "LL/SC loop",
        Lowering::Cas => "CAS loop",
        Lowering::Cmpxchg => "lone compare-exchange",
        Lowering::Libcall => "library call",
    }
}
