//! Under `packed`, makes one vector add of the adds to two or four adjacent floats, where the
//! processor has an instruction for that. The earlier adds sink to the last.

use std::collections::HashSet;
use std::iter;

use atomcc_rules::model::{AtomicSite, Event, Op, Order, Ty};
use atomcc_rules::rules::{LoweredBy, Ruling, Strategy, decide};
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::events::Listener;
use crate::ir::hint_carriers::HintCarriers;
use crate::ir::metadata::Tag;
use crate::ir::reader::{Environment, Reader};
use crate::llvm::{
    self, Access, Analyses, Builder, Effects, InstructionExt, MemOperand, Ordering, Overlap, Runs,
};

/// How many adds on either side may be an add's partners, and how many instructions one may sink
/// past. Both keep the search linear.
const NEIGHBOURS: usize = 8;
const LONGEST_SINK: usize = 256;

#[derive(Clone, Copy)]
struct Add<'ctx> {
    access: Access<'ctx>,
    site: AtomicSite,
    /// Its place among its function's adds.
    rank: usize,
}

/// Adds in the order of their addresses, and the site of the one that takes their place.
struct Group<'ctx> {
    adds: Vec<Add<'ctx>>,
    site: AtomicSite,
}

pub fn run<'ctx>(reader: &mut Reader<'_, 'ctx>, events: &dyn Listener<'ctx>) {
    if !reader.tags.knows(Tag::Packed) {
        return;
    }
    for function in reader.module.get_functions() {
        let Some((environment, adds)) = candidates(reader, function) else { continue };
        events.enter(function);
        for group in find_groups(&adds, &environment, events) {
            merge(&group, reader, &environment, events);
        }
    }
}

fn candidates<'ctx>(
    reader: &mut Reader<'_, 'ctx>,
    function: FunctionValue<'ctx>,
) -> Option<(Environment<'ctx>, Vec<Add<'ctx>>)> {
    let is_packed = |&atomic: &InstructionValue| reader.tags.options(atomic).packed == Some(true);
    let updates: Vec<_> =
        llvm::instructions(function).filter(is_packed).filter_map(Access::update).collect();
    updates.get(1)?;
    let (environment, carriers) =
        (reader.environment(function)?, HintCarriers::new(reader.module.get_context()));
    let add = |(rank, access): (usize, Access<'ctx>)| {
        let site = reader.site(access, &environment, |_| true).ok()?;
        let is_plain = !site.volatile
            && !site.result_used
            && carriers.read(access.instruction()).hints.is_empty();
        ((site.op, site.ty, site.order) == (Op::FAdd, Ty::F32, Order::Relaxed) && is_plain)
            .then_some(Add { access, site, rank })
    };
    let mut adds: Vec<_> = updates.into_iter().enumerate().filter_map(add).collect();
    adds.retain(|add| vector_site(add, Ty::Vec64, &environment).is_some());
    (adds.len() > 1).then_some((environment, adds))
}

/// The site of a vector add like this add, if that is one instruction.
fn vector_site(add: &Add, ty: Ty, environment: &Environment) -> Option<AtomicSite> {
    let site = AtomicSite { ty, ..add.site };
    (decide(&site, &environment.processor).ok()?.rule.strategy == Strategy::Assembly)
        .then_some(site)
}

fn find_groups<'ctx>(
    adds: &[Add<'ctx>],
    environment: &Environment<'ctx>,
    events: &dyn Listener<'ctx>,
) -> Vec<Group<'ctx>> {
    let analyses = Analyses::of(environment.function);
    let (mut groups, mut taken) = (vec![], HashSet::new());
    // The last two rounds only tell of adds that alignment alone keeps apart.
    for (ty, must_be_aligned) in
        [(Ty::Vec128, true), (Ty::Vec64, true), (Ty::Vec128, false), (Ty::Vec64, false)]
    {
        for (index, lowest) in adds.iter().enumerate() {
            let bytes = ty.bits() / 8;
            if taken.contains(&lowest.rank)
                || must_be_aligned && analyses.alignment(lowest.access) < bytes
            {
                continue;
            }
            let near =
                &adds[index.saturating_sub(NEIGHBOURS)..adds.len().min(index + NEIGHBOURS + 1)];
            let partner = |offset| {
                near.iter().copied().find(|other| {
                    !taken.contains(&other.rank)
                        && other.site == lowest.site
                        && other.access.instruction().get_parent()
                            == lowest.access.instruction().get_parent()
                        && analyses.distance(lowest.access, other.access) == Some(offset)
                })
            };
            let found: Option<Vec<_>> = iter::once(Some(*lowest))
                .chain((4..bytes as i64).step_by(4).map(partner))
                .collect();
            let Some(found) = found.filter(|found| can_sink(found, &analyses)) else { continue };
            if straddles(&found, &analyses) {
                continue;
            }
            let Some(site) = vector_site(lowest, ty, environment) else { continue };
            taken.extend(found.iter().map(|add| add.rank));
            if must_be_aligned {
                groups.push(Group { adds: found, site });
            } else {
                events
                    .decided(lowest.access.instruction(), Event::Unaligned { count: found.len() });
            }
        }
    }
    groups
}

/// Whether a later add is known to be so well aligned that the first cannot be.
fn straddles<'ctx>(adds: &[Add<'ctx>], analyses: &Analyses<'ctx>) -> bool {
    let mut later = adds.iter().zip((0u64..).step_by(4)).skip(1);
    later.any(|(add, offset)| !offset.is_multiple_of(analyses.alignment(add.access)))
}

fn last<'ctx>(adds: &[Add<'ctx>]) -> InstructionValue<'ctx> {
    adds.iter().max_by_key(|add| add.rank).expect("a group has adds").access.instruction()
}

/// Whether nothing between each add and the last could tell that it was made later.
fn can_sink<'ctx>(adds: &[Add<'ctx>], analyses: &Analyses<'ctx>) -> bool {
    let is_member = |instruction| adds.iter().any(|add| add.access.instruction() == instruction);
    let can_pass = |add: &Add<'ctx>, other: InstructionValue<'ctx>| {
        let effects = Effects::of(other);
        let is_relaxed = |access: Access| {
            matches!(access.ordering(), Ordering::LLVMAtomicOrderingMonotonic)
                && access.kind() != llvm::AccessKind::CompareExchange
        };
        let orders = other.sync_scope().is_some() && !Access::of(other).is_some_and(is_relaxed);
        effects.returns
            && !(effects.volatile || effects.convergent || orders)
            && (!effects.touches_memory()
                || effects.no_sync
                    && analyses.overlap(add.access, other, Runs::SameTrip) == Overlap::No)
    };
    adds.iter().all(|add| {
        let after =
            iter::successors(Some(add.access.instruction()), |at| at.get_next_instruction());
        let mut between = after.take_while(|&at| at != last(adds)).enumerate();
        between.all(|(count, other)| {
            count < LONGEST_SINK && (is_member(other) || can_pass(add, other))
        })
    })
}

fn merge<'ctx>(
    Group { adds, site }: &Group<'ctx>,
    reader: &Reader<'_, 'ctx>,
    environment: &Environment<'ctx>,
    events: &dyn Listener<'ctx>,
) {
    let (builder, last, processor) =
        (Builder::new(reader.module), last(adds), &environment.processor);
    builder.move_before(last);
    let operands: Vec<_> = adds.iter().map(|add| add.access.value()).collect();
    let at = MemOperand { alignment: (site.ty.bits() / 8) as u32, ..adds[0].access.mem_operand() };
    let vector = builder.update(at, Op::FAdd.name(), builder.join_lanes(&operands));
    llvm::copy_all_metadata(last, vector);
    let ruling = Ruling {
        site,
        processor,
        verdict: &decide(site, processor),
        lowered_by: LoweredBy::ThisPass,
    };
    for add in adds.iter().map(|add| add.access.instruction()) {
        // The last is told of as the vector add is lowered.
        if add != last {
            events.decided(add, Event::Update(ruling));
        }
        add.erase_from_basic_block();
    }
}
