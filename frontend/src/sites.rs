//! Which pieces of source are atomic sites, and the table that their marks index.

use std::collections::HashMap;

use atomcc_codegen::{AtomicSyntax, HintedData, SiteKind, SourceSite};
use atomcc_pragma::InForce;
use atomcc_rules::model::{Location, Scope};

use crate::bridge::{Clang, Construct, ConstructKind, Loc, Span};

/// Parts of the names of the builtins that can become an `atomicrmw`. One too many is harmless.
const ATOMIC_BUILTINS: &[&str] = &["atom", "__sync_", "nterlocked", "_ds_f"];

/// The size of the shortest vector of floats.
const PAIR_BYTES: u64 = 8;

#[derive(Default)]
pub struct Sites {
    /// Site 1 comes first: the shim takes 0 for none.
    sites: Vec<(Loc, SourceSite)>,
    /// A function may be walked twice, and a template once for each instance.
    numbers: HashMap<(Loc, SiteKind, InForce), u32>,
    /// For the site of a name, the code from its innermost pragma to the end of that block.
    hinted_code: HashMap<u32, Span>,
}

impl Sites {
    pub fn number(
        &mut self,
        clang: Clang,
        at: Loc,
        kind: SiteKind,
        in_force: InForce,
        block: Option<Loc>,
    ) -> u32 {
        *self.numbers.entry((at, kind.clone(), in_force)).or_insert_with(|| {
            let block = block.map_or(0, Loc::raw);
            self.sites.push((at, SourceSite { kind, in_force, block, location: clang.locate(at) }));
            self.sites.len() as u32
        })
    }

    pub fn name(&mut self, clang: Clang, at: Loc, data: HintedData, code: Span) -> u32 {
        let number = self.number(clang, at, SiteKind::Name(data), InForce::default(), None);
        self.hinted_code.insert(number, code);
        number
    }

    pub fn hinted_code(&self, name: u32) -> Option<Span> {
        self.hinted_code.get(&name).copied()
    }

    pub fn get(&self, number: u32) -> &SourceSite {
        &self.sites[number as usize - 1].1
    }

    pub fn place(&self, number: u32) -> Loc {
        self.sites[number as usize - 1].0
    }

    pub fn atomics(&self) -> impl Iterator<Item = Loc> {
        self.sites
            .iter()
            .filter(|(_, site)| matches!(site.kind, SiteKind::Atomic { .. }))
            .map(|&(at, _)| at)
    }

    pub fn locations(&self) -> impl Iterator<Item = (Location, Loc)> {
        self.sites.iter().filter_map(|(at, site)| Some((site.location.clone()?, *at)))
    }
}

/// The kind of site that `construct` is, if it is one.
pub fn kind(construct: &Construct) -> Option<SiteKind> {
    let detail = construct.detail.read();
    let syntax = match construct.kind {
        ConstructKind::AtomicBuiltin => AtomicSyntax::Builtin(scope(&detail)),
        ConstructKind::OtherBuiltin if detail.starts_with("__nvvm_atom_") => {
            AtomicSyntax::NvvmBuiltin
        }
        ConstructKind::OtherBuiltin if ATOMIC_BUILTINS.iter().any(|part| detail.contains(part)) => {
            AtomicSyntax::Builtin(None)
        }
        ConstructKind::OtherBuiltin | ConstructKind::OpenMPCritical => return None,
        ConstructKind::AtomicOperator | ConstructKind::OpenMPAtomic => AtomicSyntax::Operator,
        ConstructKind::AlignedStruct => {
            return detail.parse().ok().filter(|&bytes| bytes >= PAIR_BYTES).map(SiteKind::Aligned);
        }
        ConstructKind::Call => return Some(SiteKind::Call),
        ConstructKind::WrittenElsewhere => return Some(SiteKind::Unmarked),
        ConstructKind::HintedExpression => return Some(SiteKind::Expression),
    };
    Some(SiteKind::Atomic { syntax, is_unsigned: detail.contains("_gen_u") })
}

/// Reads Clang's name for a memory scope. Without one an atomic keeps the widest.
fn scope(name: &str) -> Option<Scope> {
    Some(match name {
        "device_scope" | "hip_agent" | "opencl_device" => Scope::Device,
        "cluster_scope" | "hip_cluster" => Scope::Cluster,
        "workgroup_scope" | "hip_workgroup" | "opencl_workgroup" => Scope::Workgroup,
        "wavefront_scope" | "hip_wavefront" | "opencl_subgroup" => Scope::Wavefront,
        "single_scope" | "hip_singlethread" => Scope::Single,
        _ => return None,
    })
}
