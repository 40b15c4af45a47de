//! Which pieces of source are atomic sites, and the table that their marks index.

use std::collections::HashMap;

use atomcc_codegen::attach::{Form, MarkedSite};
use atomcc_codegen::{Location, Scope};
use atomcc_pragma::{AtomicOptions, Lowering};

use crate::bridge::{Clang, Construct, ConstructKind, Loc};

/// Parts of the names of the builtins that can become an `atomicrmw`. One too many is harmless.
const ATOMIC_BUILTINS: &[&str] = &["atom", "__sync_", "nterlocked", "_ds_f"];

#[derive(Default)]
pub struct Sites {
    /// Site 1 comes first: the shim takes 0 for none.
    sites: Vec<(Loc, MarkedSite)>,
    /// A function may be walked twice, and a template once for each instance.
    numbers: HashMap<(Loc, Form, Option<AtomicOptions>), u32>,
}

impl Sites {
    /// The number of the site that `construct` is under `options`, if it is one.
    pub fn number(
        &mut self,
        clang: Clang,
        construct: &Construct,
        options: Option<AtomicOptions>,
    ) -> Option<u32> {
        let (at, form) = (construct.at, form(construct)?);
        let mut options = options.filter(|_| construct.kind != ConstructKind::WrittenElsewhere);
        if let Some(options) = &mut options
            && construct.on_host_side_of_host_device
        {
            options.lowering.take_if(|lowering| *lowering == Lowering::Native);
        }
        Some(*self.numbers.entry((at, form, options)).or_insert_with(|| {
            self.sites.push((at, MarkedSite { form, options, location: clang.locate(at) }));
            self.sites.len() as u32
        }))
    }

    pub fn get(&self, number: u32) -> &MarkedSite {
        &self.sites[number as usize - 1].1
    }

    pub fn locations(&self) -> impl Iterator<Item = (Location, Loc)> {
        self.sites.iter().filter_map(|(at, site)| Some((site.location.clone()?, *at)))
    }
}

fn form(construct: &Construct) -> Option<Form> {
    let detail = construct.detail.read();
    match construct.kind {
        ConstructKind::AtomicBuiltin => Some(Form::Builtin(scope(&detail))),
        ConstructKind::OtherBuiltin if detail.starts_with("__nvvm_atom_") => {
            Some(Form::NvvmBuiltin)
        }
        ConstructKind::OtherBuiltin => {
            ATOMIC_BUILTINS.iter().any(|part| detail.contains(part)).then_some(Form::Builtin(None))
        }
        ConstructKind::AtomicOperator | ConstructKind::OpenMpAtomic => Some(Form::Operator),
        ConstructKind::WrittenElsewhere => Some(Form::Builtin(None)),
    }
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
