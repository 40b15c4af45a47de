//! Decides where the lanes of a warp join their updates, and has them do so where no loop gathers.
//!
//! Each lane waits for the warp's atomic, so nothing is ever pending, and no code around it matters.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AccumulatorKind, Combined, NoWarp, Obstacle, Scope, Space};

use super::candidate::Candidate;
use super::lanes::Lanes;
use crate::ir::reader::{Environment, Reader};
use crate::llvm::{Access, Builder};

/// What each lane brings to the warp.
#[derive(Clone, Copy, PartialEq)]
pub enum Brings {
    Operand,
    /// The total of a loop's updates.
    Total,
}

/// Refuses an update whose lanes cannot be joined, or would gain nothing by it.
pub fn check<'ctx>(
    update: &Candidate<'ctx>,
    brings: Brings,
    environment: &Environment<'ctx>,
) -> Result<(), NoWarp> {
    let (site, processor) = (&update.site, &environment.processor);
    let (target, lanes) = (processor.arch.target(), Lanes(environment));
    let (address, block) = (update.access.pointer(), update.instruction().get_parent());
    // Neither tool sees an update in a loop that atomcc has built.
    let is_mergeable = || site.lowering != Lowering::Cas && environment.is_uniform(address);
    let is_same_operand =
        || brings == Brings::Operand && environment.is_uniform(update.access.value());
    Err(match () {
        _ if !target.is_gpu() => NoWarp::Processor,
        _ if target.backend_merges(site) && is_mergeable() => NoWarp::BackendMerges,
        _ if target.assembler_merges(site, is_same_operand()) && is_mergeable() => {
            NoWarp::AssemblerMerges
        }
        _ if !target.can_match_lanes(&processor.features) => NoWarp::Processor,
        _ if site.scope == Scope::Single => NoWarp::Memory,
        _ if !matches!(site.space, Space::Generic | Space::Global | Space::Shared) => {
            NoWarp::Memory
        }
        _ if environment.heat().is_some() => NoWarp::Cold,
        _ if block.is_some_and(|block| lanes.only_one_reaches(block)) => NoWarp::OneLane,
        _ if lanes.all_differ(address) => NoWarp::Distinct,
        _ if brings == Brings::Total => return Ok(()),
        _ if target.settles_conflicts(site.space, site.ty) => NoWarp::Settled,
        _ if update.cost <= AccumulatorKind::Warp.cost() => NoWarp::Cheap,
        _ => return Ok(()),
    })
}

/// The updates of a function that only their warp gathers.
#[derive(Default)]
pub struct Loopless<'ctx>(Vec<Candidate<'ctx>>);

impl<'ctx> Loopless<'ctx> {
    /// Adds an update that `obstacle` keeps out of every loop, if it is a GPU's under `reduction`.
    pub fn add(
        &mut self,
        access: Access<'ctx>,
        obstacle: Obstacle,
        reader: &Reader<'_, 'ctx>,
        environment: &Environment<'ctx>,
    ) -> Result<Combined, Obstacle> {
        // For an address that moves, the planner has tried the warp.
        if !environment.processor.arch.target().is_gpu()
            || matches!(obstacle, Obstacle::Moving(_) | Obstacle::Cheap)
        {
            return Err(obstacle);
        }
        let update = Candidate::read_in_no_loop(access, reader, environment)?;
        let is_reduction = update.combine.is_reduction();
        let why = match check(&update, Brings::Operand, environment) {
            _ if !is_reduction
                && !matches!(obstacle, Obstacle::Uncovered | Obstacle::NoLoopLeft) =>
            {
                return Err(obstacle);
            }
            Ok(()) if is_reduction => {
                self.0.push(update);
                let accumulator = AccumulatorKind::Warp;
                return Ok(Combined { accumulator, interrupted_by: None, over: None });
            }
            Ok(()) => NoWarp::NeedsReduction,
            Err(why) => why,
        };
        Err(Obstacle::Loopless(Box::new(obstacle), why))
    }

    /// Comes after the loops' rewriting, which may put code before these updates. Returns whether
    /// there were any.
    pub fn rewrite(self, builder: &Builder<'_, 'ctx>) -> bool {
        for update in &self.0 {
            update.access.relax();
            builder.move_before(update.instruction());
            update.apply_once_per_warp(builder, update.access.pointer(), update.term(builder));
            update.instruction().erase_from_basic_block();
        }
        !self.0.is_empty()
    }
}
