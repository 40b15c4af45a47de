//! Decides each `atomicrmw`, and leaves the rewriting for later.

use std::collections::HashMap;
use std::rc::Rc;

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AtomicSite, Event, Heat, Kind};
use atomcc_rules::rules::{
    Decision, LoweredBy, Processor, Refusal, Ruling, Strategy, decide, predict, reason,
};
use inkwell::values::{FunctionValue, InstructionValue};

use super::dead;
use crate::ir::convert::{block_heat, op_of, ty_of};
use crate::ir::events::Listener;
use crate::ir::metadata::Tag;
use crate::ir::overruled;
use crate::ir::pointer::declared_space;
use crate::ir::reader::{Environment, Reader};
use crate::llvm::{self, Access};

/// Which atomics to lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Nothing,
    /// The annotated ones that LLVM must not be left with: it would drop their restriction, or get
    /// them wrong.
    Required,
    Annotated,
    All,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub selection: Selection,
    /// Build even the loops that the backend would build at least as well.
    pub in_place: bool,
    /// The optimiser will see the result again.
    pub pre_link: bool,
}

type Verdict = Rc<Result<Decision, Refusal>>;

/// What to do to one atomic.
pub struct Expansion {
    pub site: AtomicSite,
    pub verdict: Verdict,
    /// Replace it, rather than leave it to the backend.
    pub rebuild: bool,
    /// Cast its generic pointer to the site's space first.
    pub narrow: bool,
}

/// The selected atomics of a function, in order. One that cannot be compiled has no expansion.
pub type Expansions<'ctx> = Vec<(Access<'ctx>, Option<Expansion>)>;

pub struct Selector<'a, 'ctx> {
    options: Options,
    events: &'a dyn Listener<'ctx>,
    reader: Reader<'a, 'ctx>,
    /// The reader keeps every processor alive, so its address names it.
    verdicts: HashMap<(*const Processor, AtomicSite), Verdict>,
}

impl<'a, 'ctx> Selector<'a, 'ctx> {
    pub fn new(reader: Reader<'a, 'ctx>, options: Options, events: &'a dyn Listener<'ctx>) -> Self {
        Self { options, events, reader, verdicts: HashMap::new() }
    }

    /// `None` for a function with nothing to change.
    pub fn plan_function(
        &mut self,
        function: FunctionValue<'ctx>,
    ) -> Option<(Environment<'ctx>, Expansions<'ctx>)> {
        let updates: Vec<_> = llvm::instructions(function).filter_map(Access::update).collect();
        if updates.is_empty() {
            return None;
        }
        self.events.enter(function);
        let Some(environment) = self.reader.environment(function) else {
            updates.into_iter().for_each(|update| self.leave_foreign(update));
            return None;
        };
        let (mut heats, mut expansions) = (None, Vec::new());
        for (index, &update) in updates.iter().enumerate() {
            if self.selects(update, &environment) {
                let heat = || heats.get_or_insert_with(|| measure(&updates, &environment))[index];
                expansions.push((update, self.plan(update, &environment, heat)));
            } else if self.events.wants_decisions() {
                self.leave(update, &environment);
            }
        }
        (!expansions.is_empty()).then_some((environment, expansions))
    }

    fn selects(&self, update: Access<'ctx>, environment: &Environment<'ctx>) -> bool {
        let (tags, atomic) = (&self.reader.tags, update.instruction());
        match self.options.selection {
            Selection::Nothing => false,
            Selection::Required => {
                tags.on(atomic).any(|(tag, _)| tag.is_restriction())
                    || tags.is_annotated(atomic) && !self.backend_is_right(update, environment)
            }
            Selection::Annotated => tags.is_annotated(atomic),
            Selection::All => true,
        }
    }

    fn backend_is_right(&self, update: Access<'ctx>, environment: &Environment<'ctx>) -> bool {
        let site = self.reader.site(update, environment, |_| true).ok();
        let decision = site.and_then(|site| predict(&site, &environment.processor).ok());
        decision.is_some_and(|decision| !decision.has_fault())
    }

    /// Decides and reports. `None` after an error.
    fn plan(
        &mut self,
        update: Access<'ctx>,
        environment: &Environment<'ctx>,
        heat: impl FnOnce() -> Heat,
    ) -> Option<Expansion> {
        let (atomic, processor) = (update.instruction(), &environment.processor);
        let site = self.reader.site(update, environment, |_| true);
        let mut site = site.map_err(|message| self.events.error(atomic, &message)).ok()?;
        site.overruled = overruled::read(atomic);
        if site.result_used
            && matches!(*self.verdict(&site, processor), Err(Refusal::NotNative(_)))
            && dead::drop_dead_uses(atomic)
        {
            site.result_used = false;
        }
        // Block frequencies cost more than all the rest, so they are found only if they matter.
        if self.depends_on_heat(&site, processor) {
            site.heat = heat();
        }
        let verdict = self.verdict(&site, processor);
        let refuse =
            |refusal| self.events.error(atomic, &reason::refused(&site, refusal, processor));
        let decision = verdict.as_ref().as_ref().map_err(refuse).ok()?;
        let waits = processor.arch.target().can_lower_at_link()
            && self.waits_for_link(atomic, &site, decision);
        let lowered_by = if waits { LoweredBy::Link } else { LoweredBy::ThisPass };
        let ruling = Ruling { site: &site, processor, verdict: &verdict, lowered_by };
        self.events.decided(atomic, Event::Update(ruling));
        self.respell_permissions(update, environment);
        if waits {
            // The link need not be told of `-fatomic-lower=all`.
            Tag::Annotated.set(atomic, Some(&[]));
        }

        let exits_early = self.reader.tags.on(atomic).any(|(tag, _)| tag == Tag::EarlyExit);
        let rebuild = !waits && (exits_early || decision.needs_building(self.options.in_place));
        let declared = declared_space(update.pointer(), processor.arch.target());
        // The backend need not find the pointer's origin, so it is told if the outcome rests on it.
        // Nor did the optimiser tell it of an atomic that `lowering(native)` kept volatile.
        let was_pinned = site.lowering == Lowering::Native && !site.unoptimized;
        let narrow = declared != site.space
            && decision.kind() != Kind::Plain
            && (rebuild || was_pinned || {
                let generic = self.verdict(&AtomicSite { space: declared, ..site }, processor);
                !matches!(&*generic, Ok(generic) if strategies(generic).eq(strategies(decision)))
            });
        Some(Expansion { site, verdict: verdict.clone(), rebuild, narrow })
    }

    /// The link knows more, having inlined across modules. But it may run without the plugin, so
    /// only an atomic that LLVM would get right by itself can wait for it.
    fn waits_for_link(
        &self,
        atomic: InstructionValue,
        site: &AtomicSite,
        decision: &Decision,
    ) -> bool {
        self.options.pre_link
            && !site.unoptimized
            && !decision.has_fault()
            && !self.reader.tags.on(atomic).any(|(tag, _)| tag.is_restriction())
    }

    fn verdict(&mut self, site: &AtomicSite, processor: &Rc<Processor>) -> Verdict {
        let entry = self.verdicts.entry((Rc::as_ptr(processor), *site));
        entry.or_insert_with(|| Rc::new(decide(site, processor))).clone()
    }

    /// Costs are linear in heat, so a lowering that wins at both ends wins between them.
    fn depends_on_heat(&mut self, site: &AtomicSite, processor: &Rc<Processor>) -> bool {
        let ends = [Heat::Cold, Heat::Hot]
            .map(|heat| self.verdict(&AtomicSite { heat, ..*site }, processor));
        matches!((&*ends[0], &*ends[1]), (Ok(cold), Ok(hot)) if !cold.is_same_as(hot))
    }

    /// Adds the backend's own tag for each permission that is spelled another way.
    fn respell_permissions(&self, update: Access, environment: &Environment) {
        let (atomic, target) = (update.instruction(), environment.processor.arch.target());
        for (tag, _) in self.reader.tags.on(atomic) {
            let wanted = tag.portable().spelling(target);
            if wanted != tag && !wanted.is_ours() {
                wanted.set(atomic, Some(&[]));
            }
        }
    }

    /// Tells what LLVM will do with an atomic that is not selected.
    fn leave(&self, update: Access<'ctx>, environment: &Environment<'ctx>) {
        let target = environment.processor.arch.target();
        let backend_reads = |tag: Tag| !tag.is_ours() && tag.portable().spelling(target) == tag;
        // No rule of the backend's asks for these, but a promise that is made must not be suggested.
        let is_read = |tag| backend_reads(tag) || matches!(tag, Tag::IgnoreNans | Tag::Packed);
        match self.reader.site(update, environment, is_read) {
            Ok(site) => {
                let space = self.reader.backend_space(update.pointer(), environment);
                self.predict(
                    update.instruction(),
                    &AtomicSite { space, ..site },
                    &environment.processor,
                );
            }
            Err(why) => self.leave_without_rules(update, &why),
        }
    }

    fn predict(&self, atomic: InstructionValue<'ctx>, site: &AtomicSite, processor: &Processor) {
        let (verdict, lowered_by) = (&predict(site, processor), LoweredBy::Backend);
        self.events.decided(atomic, Event::Update(Ruling { site, processor, verdict, lowered_by }));
    }

    /// Leaves an atomic on an architecture that has no rules.
    fn leave_foreign(&self, update: Access<'ctx>) {
        let why = format!("atomcc has no rules for the target '{}'", self.reader.triple);
        let atomic = update.instruction();
        let restricted =
            self.reader.tags.options(atomic).lowering.is_some_and(|asked| asked != Lowering::Auto);
        if restricted && self.options.selection != Selection::Nothing {
            self.events.error(atomic, &format!("the lowering option cannot be met: {why}"));
        } else {
            self.leave_without_rules(update, &why);
        }
    }

    fn leave_without_rules(&self, update: Access<'ctx>, why: &str) {
        let (op, ty) = (op_of(update), ty_of(update.ty(), self.reader.module));
        self.events.decided(update.instruction(), Event::NoRules { op, ty, why });
    }
}

fn strategies(decision: &Decision) -> impl Iterator<Item = Strategy> {
    decision.chain().map(|step| step.rule.strategy)
}

/// The heat of each update.
fn measure(updates: &[Access], environment: &Environment) -> Vec<Heat> {
    if let Some(heat) = environment.heat() {
        return vec![heat; updates.len()];
    }
    let blocks: Vec<_> = updates.iter().filter_map(|rmw| rmw.instruction().get_parent()).collect();
    llvm::block_profiles(&blocks).into_iter().map(block_heat).collect()
}
