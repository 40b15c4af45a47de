//! The edits for an atomic, a fence, or any other access to memory.

use atomcc_pragma::{AtomicOptions, Threads};
use atomcc_rules::model::NotReached;
use inkwell::values::InstructionValue;

use super::{CallPlanner, Edit, Visit};
use crate::ir::thread_scope;
use crate::llvm::{self, Access, AccessKind, InstructionExt};
use crate::passes::attach::context::Passed;

impl<'ctx> CallPlanner<'_, 'ctx> {
    pub(super) fn fence(&mut self, visit: &Visit<'_, 'ctx>) -> Option<Edit> {
        let Visit { scope, instruction, .. } = *visit;
        let passed = Passed::from_site(self.site(visit), scope.ambient(instruction))?;
        let threads = passed.options.scope?.threads;
        self.usage.restricted.insert(passed.call);
        thread_scope::is_narrower(instruction, None, threads).then(|| {
            self.differing.push(visit.plan);
            Edit::WidenFence(threads)
        })
    }

    pub(super) fn access(&mut self, visit: &Visit<'_, 'ctx>, is_atomic: bool) -> Vec<Edit> {
        let Visit { scope, instruction, site, .. } = *visit;
        let (mut edits, mut passed) = (vec![], None);
        for operand in llvm::address_operands(instruction) {
            let pointer = instruction.operand(operand);
            if is_atomic {
                passed = passed.or(scope.handed(instruction, pointer).object);
            }
            let [handed, own] = self.names.of_address(&scope.context.names, instruction, pointer);
            if !handed.is_empty() || passed.is_some() {
                self.differing.push(visit.plan);
            }
            // A name here comes second, and so wins.
            edits.extend(handed.into_iter().chain(own).map(|name| Edit::Hint { operand, name }));
        }
        if is_atomic && (site.is_some() || passed.is_some()) {
            self.usage
                .restricted
                .extend(site.map(|site| site.0).into_iter().chain(passed.map(|by| by.call)));
            // A promise about orderings leaves loads and stores alone, but one about scopes does not.
            let is_update = !Access::of(instruction).is_some_and(|access| {
                matches!(access.kind(), AccessKind::Load | AccessKind::Store)
            });
            let promises = |options: AtomicOptions| {
                let for_access =
                    AtomicOptions { scope: options.scope, ..options.with_written_ordering() };
                !if is_update { options } else { for_access }.promises().is_empty()
            };
            let own = site.filter(|(_, in_force)| in_force.passed_on().is_none_or(promises));
            let whole = passed.filter(|by| promises(by.options));
            self.usage
                .reached
                .extend(own.map(|site| site.0).into_iter().chain(whole.map(|by| by.call)));
            if let Some(by) = passed.filter(|by| by.is_withheld && is_update) {
                self.missed.note(by.call, None, NotReached::Synchronisation, instruction);
            }
            if let Some(by) = Passed::from_site(site, passed).filter(|_| is_update) {
                self.note_missing_scope(by, instruction);
            }
            edits.push(Edit::Tag { site, passed });
        }
        edits
    }

    fn note_missing_scope(&mut self, by: Passed, update: InstructionValue<'ctx>) {
        if by.options.scope.is_none_or(|scope| scope.threads != Threads::System) {
            return;
        }
        let processor = self.reader.environment(update.function()).map(|it| it.processor);
        if processor.is_some_and(|it| !it.arch.target().has_system_updates(&it.features)) {
            self.missed.note(by.call, Some(("scope", "system")), NotReached::Processor, update);
        }
    }
}
