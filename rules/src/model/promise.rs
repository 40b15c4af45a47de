//! The options that may allow a cheaper lowering.

use super::atomic::{AtomicSite, Op, Overruled, Ty};
use super::named::named_enum;

named_enum! {
    /// An option that may allow a cheaper lowering.
    Promise {
        NoFineGrainedMemory = "no_fine_grained_memory(on)",
        NoRemoteMemory = "no_remote_memory(on)",
        IgnoreDenormalMode = "ignore_denormal_mode(on)",
        IgnoreNans = "ignore_nans(on)",
        Packed = "packed(on)",
    }
}

impl Promise {
    /// Every set of the promises that could bear on an update, the empty one first.
    pub fn subsets(site: &AtomicSite) -> impl Iterator<Item = Vec<Self>> + use<> {
        let all: Vec<_> =
            Self::ALL.iter().copied().filter(|promise| promise.bears_on(site)).collect();
        (0..1 << all.len()).map(move |bits: u32| {
            (0..)
                .zip(&all)
                .filter(|(bit, _)| bits >> bit & 1 == 1)
                .map(|(_, &promise)| promise)
                .collect()
        })
    }

    /// The site with this promise made.
    pub fn made(self, site: AtomicSite) -> AtomicSite {
        match self {
            Self::NoFineGrainedMemory => AtomicSite { no_fine_grained_memory: true, ..site },
            Self::NoRemoteMemory => AtomicSite { no_remote_memory: true, ..site },
            Self::IgnoreDenormalMode => {
                AtomicSite { ignore_denormal_mode: true, keep_denormals: false, ..site }
            }
            Self::IgnoreNans => AtomicSite { ignore_nans: true, ..site },
            Self::Packed => AtomicSite { packed: true, ..site },
        }
    }

    pub fn bears_on(self, site: &AtomicSite) -> bool {
        match self {
            Self::IgnoreNans => site.op.is_float_extremum(),
            Self::Packed => {
                matches!(site.op, Op::FAdd | Op::FSub)
                    && !matches!(site.ty, Ty::F32 | Ty::F64 | Ty::F128)
            }
            _ => true,
        }
    }
}

impl Overruled {
    pub fn contains(self, promise: Promise) -> bool {
        self.promises >> promise as u8 & 1 == 1
    }
}
