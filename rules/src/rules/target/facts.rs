//! What the passes may ask about an architecture.

use super::memory::MemorySpaces;
use crate::model::{AccessSite, AtomicSite, Op, Order, Promise, Scope, Space, Ty};
use crate::rules::features::Features;
use crate::rules::rule::Strategy;

/// How much of an ordering an atomic instruction can carry itself. Fences do the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carries {
    Everything,
    AcquireAndRelease,
    Nothing,
}

/// A wait runs `instruction` `first` times after one failure, and twice as often after each
/// further one, up to `most` times.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub instruction: PauseInstruction,
    pub first: i64,
    pub most: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum PauseInstruction {
    /// An intrinsic, and its `i32` arguments.
    Intrinsic(&'static str, &'static [i64]),
    Assembly(&'static str),
}

impl PauseInstruction {
    pub(super) fn on_cpu(self) -> Pause {
        Pause { instruction: self, first: 32, most: 1024 }
    }

    /// A lane also fails against its own wavefront, whose other lanes then wait with it.
    pub(super) fn on_gpu(self) -> Pause {
        Pause { instruction: self, first: 1, most: 8 }
    }
}

/// An architecture's scopes, spellings and abilities. The defaults describe a CPU.
pub trait Target: MemorySpaces {
    /// The meaning of a sync scope's name, if the target has it.
    fn scope(&self, name: &str) -> Option<Scope> {
        match name {
            "" => Some(Scope::System),
            "singlethread" => Some(Scope::Single),
            _ => None,
        }
    }

    /// The name of a wider sync scope to build with, if the backend or the processor lacks this.
    fn substitute_scope(&self, _scope: Scope, _features: &Features) -> Option<&'static str> {
        None
    }

    /// The name of the narrowest sync scope that covers this one.
    fn scope_name(&self, _scope: Scope) -> &'static str {
        ""
    }

    /// Whether Clang leaves an update's scope out of the IR, and the backend out of the code.
    fn loses_scopes(&self) -> bool {
        false
    }

    /// Whether an update can be atomic for other devices and the host.
    fn has_system_updates(&self, _: &Features) -> bool {
        true
    }

    /// The ordering and the scope that are left of an update's when the backend lowers it this way.
    fn backend_ordering(&self, site: &AccessSite, _: Strategy, _: &Features) -> (Order, Scope) {
        (site.order, site.scope)
    }

    /// The access with the ordering and the scope that the processor has for it.
    fn on_machine(&self, site: AccessSite, _features: &Features) -> AccessSite {
        site
    }

    /// The type whose rule describes an instruction that the source spells out for `ty`. `None` if
    /// no assembler rewrites what the source says.
    fn assembled_like(&self, _ty: Ty) -> Option<Ty> {
        None
    }

    /// The flag that gives a processor more inline atomics, and the features that it turns on.
    fn inlining_flag(&self) -> Option<(&'static str, &'static [&'static str])> {
        None
    }

    /// Whether any linker for the target can load the plugin.
    fn can_lower_at_link(&self) -> bool {
        true
    }

    /// Whether the backend has tags of its own for the promises.
    fn has_promise_tags(&self) -> bool {
        false
    }

    /// Whether Clang or the backend makes a promise unasked.
    fn assumes(&self, _promise: Promise) -> bool {
        false
    }

    /// Whether the rules' cycles were measured on hardware. The others are estimates.
    fn has_measured_costs(&self) -> bool {
        false
    }

    fn is_gpu(&self) -> bool {
        self.stack() != Space::Generic
    }

    /// Whether the backend makes one atomic of those that a wavefront's lanes aim at one address.
    fn merges_lanes(&self) -> bool {
        false
    }

    /// Whether the backend loads once for all lanes from an address that they share.
    fn has_scalar_loads(&self) -> bool {
        false
    }

    /// Whether a function gives all lanes one result, whatever its arguments.
    fn is_same_in_all_lanes(&self, _function: &str) -> bool {
        false
    }

    /// Whether a function may give each lane its own result for the same arguments.
    fn may_differ_by_lane(&self, _function: &str) -> bool {
        true
    }

    /// The memory that a builtin tests an address for.
    fn space_tested_by(&self, _function: &str) -> Option<Space> {
        None
    }

    /// The processor that the backend takes when nobody names one.
    fn default_cpu(&self) -> &'static str {
        ""
    }

    /// Whether the backend ignores a function's own processor and features.
    fn has_one_processor_per_module(&self) -> bool {
        false
    }

    fn carries(&self, _features: &Features) -> Carries {
        Carries::Everything
    }

    /// How a CAS loop waits between two attempts.
    fn pause(&self) -> Pause;

    /// The keys that `reuse` stands for, each with its value for `none` and for `high`.
    fn reuse_keys(&self) -> &'static [(&'static str, &'static str, &'static str)];

    /// The bytes that one non-temporal access of a long copy moves.
    fn copy_width(&self) -> u64 {
        16
    }

    /// The most bytes that one hinted load or store moves.
    fn widest_access(&self, _space: Space, _features: &Features) -> u64 {
        16
    }

    /// The alignment that a streaming store of a vector must have, if any.
    fn streaming_alignment(&self) -> Option<u32> {
        None
    }

    /// Whether hinted accesses become assembly, which the backend's vectoriser cannot join.
    fn hints_need_assembly(&self) -> bool {
        false
    }

    /// Whether a multiply-add may be one instruction, in a function that lists these features.
    fn may_fuse(&self, _features: Option<&str>) -> bool {
        true
    }

    /// The operation that a function of the device library computes.
    fn library_operation(&self, _function: &str) -> Option<Op> {
        None
    }

    /// Whether a function of the device library is `isnan`.
    fn is_library_isnan(&self, _function: &str) -> bool {
        false
    }

    /// Whether the lanes of a warp can find out which of them share an address.
    fn can_match_lanes(&self, _features: &Features) -> bool {
        false
    }

    /// Whether the assembler joins such updates where all lanes make them to one address.
    fn assembler_merges(&self, _site: &AtomicSite, _has_same_operand: bool) -> bool {
        false
    }

    /// The same for the backend.
    fn backend_merges(&self, _site: &AtomicSite) -> bool {
        false
    }

    /// The axis along which a function numbers a block's threads.
    fn thread_axis(&self, _function: &str) -> Option<char> {
        None
    }

    /// Whether the memory settles conflicts between lanes as fast as joining their updates would.
    fn settles_conflicts(&self, _space: Space, _ty: Ty) -> bool {
        false
    }
}
