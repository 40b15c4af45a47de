//! The rule sets, which the build writes from `targets/*.td`.

#![allow(unused_parens, unused_variables, clippy::nonminimal_bool, clippy::double_comparisons)]

use super::features::FeatureTest;
use super::rule::{
    AccessRule, Fault, FenceRule, HintAction, HintRule, Need, Pattern, Rule, RuleKind, RuleSet,
    Strategy,
};
use crate::model::{AccessOp, Cost, Kind, MemoryOp, Op, Order, Scope, Space, Ty};

pub(super) static X86: RuleSet = include!(concat!(env!("OUT_DIR"), "/X86.rs"));
pub(super) static AARCH64: RuleSet = include!(concat!(env!("OUT_DIR"), "/AArch64.rs"));
pub(super) static RISCV: RuleSet = include!(concat!(env!("OUT_DIR"), "/RiscV.rs"));
pub(super) static AMDGPU: RuleSet = include!(concat!(env!("OUT_DIR"), "/Amdgpu.rs"));
pub(super) static NVPTX: RuleSet = include!(concat!(env!("OUT_DIR"), "/Nvptx.rs"));
