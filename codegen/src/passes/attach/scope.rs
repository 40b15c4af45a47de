//! What is in force at each instruction of one function, from its own marks and from its callers.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::iter;

use atomcc_pragma::{Combine, Cover, InForce};
use inkwell::values::{FunctionValue, InstructionValue};

use super::atomics;
use super::calls::CallGraph;
use super::context::{Context, InheritedByArgument, Passed};
use super::marks::Marked;
use super::provenance::{Root, Tracer, Wrappers, certain_base};
use super::synchronisation::{self, Purpose, Purposes};
use super::worklist::Task;
use crate::ir::inline_ptx;
use crate::ir::source::SiteKind;
use crate::llvm::{self, Access, Call, InstructionExt, LoopInfo, Opcode, PointerOrigin, Value};

/// The numbers of loops that only the IR shows start here, past those of any site.
const FIRST_LOOP: u32 = 1 << 30;

pub struct FunctionScope<'a, 'ctx> {
    pub function: FunctionValue<'ctx>,
    pub context: &'a Context,
    calls: &'a CallGraph<'a, 'ctx>,
    marked: &'a Marked<'ctx>,
    wrappers: &'a Wrappers<'a, 'ctx>,
    purposes: &'a Purposes<'a, 'ctx>,
    parameters: Vec<Value<'ctx>>,
    around: OnceCell<Option<u32>>,
    loops: OnceCell<LoopInfo<'ctx>>,
    /// The loops that `combine` from a caller has come to cover, by their index.
    covered: RefCell<BTreeSet<usize>>,
}

impl<'a, 'ctx> FunctionScope<'a, 'ctx> {
    pub fn new(
        task: &'a Task<'ctx>,
        calls: &'a CallGraph<'a, 'ctx>,
        marked: &'a Marked<'ctx>,
        wrappers: &'a Wrappers<'a, 'ctx>,
        purposes: &'a Purposes<'a, 'ctx>,
    ) -> Self {
        let (function, (around, loops, covered)) = (task.function, Default::default());
        Self {
            function,
            context: &task.context,
            calls,
            marked,
            wrappers,
            purposes,
            parameters: llvm::parameters(function),
            around,
            loops,
            covered,
        }
    }

    /// The instruction's own site or, if it has none, the one for code that may be in a restricted block.
    pub fn site(&self, instruction: InstructionValue<'ctx>) -> Option<u32> {
        let is_own = |&site: &u32| match self.calls.front_end.site(site).kind {
            SiteKind::Call => {
                !atomics::is_atomic(instruction) || inline_ptx::number(instruction).is_some()
            }
            ref kind => matches!(kind, SiteKind::Atomic { .. }),
        };
        self.marked.sites.get(&instruction).copied().filter(is_own).or_else(|| {
            let around = self.around.get_or_init(|| self.calls.site_around(self.function));
            around.filter(|_| !self.destroys_outer_variable(instruction))
        })
    }

    /// What goes along the chain of calls, at an instruction.
    pub fn ambient(&self, at: InstructionValue<'ctx>) -> Option<Passed> {
        let passed = self.context.ambient?;
        let covering = |cover| passed.with(passed.options.map_combine(|it| it.covering(cover)));
        let wants_loop =
            passed.options.combine.is_some_and(|it| it.is_reduction() && it.wants_loop());
        Some(match () {
            _ if self.is_coroutine() => covering(Cover::default()),
            // What a library calls back is a functor, and the library's loop is not the user's.
            _ if wants_loop && self.calls.is_in_wrapper(self.function) => {
                covering(Cover { source_loop: None, callers: true })
            }
            _ => passed.in_loop(|| self.loop_around(at)),
        })
    }

    /// A coroutine is resumed in a function of its own, which has no marks.
    pub fn is_coroutine(&self) -> bool {
        llvm::has_attribute(self.function, "presplitcoroutine")
    }

    /// What comes with an operand from the caller.
    pub fn handed(&self, at: InstructionValue<'ctx>, pointer: Value<'ctx>) -> InheritedByArgument {
        let argument = |value| self.argument(value);
        let from_caller = |root| match root {
            Root::Object(value) => argument(value)?.object,
            Root::Referent(value) => argument(value)?.referent,
            Root::Unknown => None,
        };
        let mut handed = InheritedByArgument::default();
        if !self.context.arguments.is_empty() {
            handed = trace(&self.wrappers.tracer(), pointer, from_caller);
        }
        let (ambient, is_wrapper) = (self.ambient(at), self.calls.is_in_wrapper(self.function));
        let is_elsewhere = |base: Value<'ctx>| match base.origin() {
            PointerOrigin::Argument { .. } => {
                argument(base).is_some_and(|argument| argument.is_elsewhere)
            }
            _ => true,
        };
        handed.is_elsewhere = is_wrapper
            && ambient.is_some_and(|passed| !passed.options.reaches_calls())
            && certain_base(pointer).is_some_and(is_elsewhere);
        let otherwise = if is_wrapper { ambient.and_then(Passed::restrictions) } else { ambient };
        for (inherited, is_elsewhere) in
            [(&mut handed.object, handed.is_elsewhere), (&mut handed.referent, false)]
        {
            let own = inherited.map(|passed| self.in_wrapper(at, passed));
            *inherited = own.or(otherwise.filter(|_| !is_elsewhere));
        }
        handed
    }

    /// Whether a call from here may pass on a promise about orderings or scopes.
    pub fn may_weaken_ordering(&self, site: Option<(u32, InForce)>) -> bool {
        let own = site.and_then(|(_, in_force)| in_force.passed_on());
        let mut all = own.into_iter().chain(self.context.all_passed().map(|by| by.options));
        all.any(|options| options.weakens_ordering())
    }

    /// Whether a value is an integer that the user wrote, rather than a wrapper.
    pub fn is_users_choice(&self, value: Value<'ctx>) -> bool {
        let parameter = || certain_base(value).and_then(|base| self.argument(base));
        value.ty().shape() == llvm::Shape::Integer
            && (!self.calls.is_in_wrapper(self.function)
                || parameter().is_some_and(|argument| argument.is_users_choice))
    }

    /// The branches into each loop that has come to be covered, with its number.
    pub fn loop_entries(&self) -> HashMap<InstructionValue<'ctx>, u32> {
        let covered = self.covered.borrow();
        let entries = |&index: &usize| {
            let body = &self.loops.get().expect("a loop was covered").loops()[index];
            let outside = llvm::predecessors(body.header()).filter(|&block| !body.has_block(block));
            outside
                .filter_map(move |block| Some((block.get_terminator()?, FIRST_LOOP + index as u32)))
        };
        covered.iter().flat_map(entries).collect()
    }

    fn argument(&self, parameter: Value<'ctx>) -> Option<&InheritedByArgument> {
        self.context.arguments.get(self.parameters.iter().position(|&known| known == parameter)?)
    }

    /// What an instruction of a wrapper gets of the options that came with its operand.
    fn in_wrapper(&self, at: InstructionValue<'ctx>, mut passed: Passed) -> Passed {
        if passed.options.weakens_ordering() {
            let is_librarys_ordering = synchronisation::has_chosen_ordering(at)
                && !synchronisation::ordering_parameter(at)
                    .is_some_and(|it| self.is_users_choice(it));
            let purpose = self.purposes.of(self.function);
            passed.through_retry |= purpose == Purpose::Retry;
            let is_beside_retry = passed.through_retry && Access::update(at).is_some();
            if is_librarys_ordering || is_beside_retry || purpose == Purpose::Synchronise {
                passed.options = passed.options.with_written_ordering();
                passed.is_withheld = true;
            }
        }
        let in_loop = |combine: Combine| match combine {
            _ if self.is_coroutine() => combine.covering(Cover::default()),
            _ if !combine.wants_loop()
                || combine.cover().callers
                || !passed.options.reaches_calls() =>
            {
                combine
            }
            // The loop is the library's, so its calls and atomics may be what a thread waits for.
            _ => self.loop_around(at).map_or(combine, |number| {
                Combine::On(Cover { source_loop: Some(number), callers: false })
            }),
        };
        passed.with(passed.options.map_combine(in_loop))
    }

    /// The number of the outermost loop statement around an instruction. Functions may share a number: a mark
    /// only ever keeps an update from being gathered further.
    fn loop_around(&self, at: InstructionValue<'ctx>) -> Option<u32> {
        if self.is_coroutine() {
            return None;
        }
        let loops = self.loops.get_or_init(|| LoopInfo::of(self.function));
        let outermost = iter::successors(loops.index_of(at.get_parent()?), |&inner| {
            loops.loops()[inner].parent
        })
        .filter(|&index| loops.loops()[index].is_statement())
        .last()?;
        self.covered.borrow_mut().insert(outermost);
        Some(FIRST_LOOP + outermost as u32)
    }

    /// Whether an unmarked call destroys a local variable that is also used under no pragma at all.
    /// Such a variable was declared, and is destroyed, outside every pragma's block.
    fn destroys_outer_variable(&self, call: InstructionValue<'ctx>) -> bool {
        if !call.callee().is_some_and(|name| name.ends_with("D1Ev") || name.ends_with("D2Ev")) {
            return false;
        }
        let is_local = |object: &Value| {
            object.is_alloca() || object.opcode() == Some(Opcode::LLVMAddrSpaceCast)
        };
        let object =
            Call::of(call).and_then(|call| call.arguments().first().copied()).filter(is_local);
        let users = object.into_iter().flat_map(Value::users).filter_map(Value::as_instruction);
        let mut sites = users
            .filter_map(|user| self.marked.sites.get(&user))
            .map(|&site| self.calls.front_end.site(site));
        sites.any(|site| site.kind == SiteKind::Call && site.in_force.passed_on().is_none())
    }
}

/// What comes with `pointer`: only that which comes with everything it may point into.
fn trace<'ctx>(
    tracer: &Tracer<'_, 'ctx>,
    pointer: Value<'ctx>,
    inherited: impl Fn(Root<'ctx>) -> Option<Passed>,
) -> InheritedByArgument {
    let common = |roots: Vec<Root<'ctx>>| {
        let each = roots.into_iter().map(&inherited);
        each.reduce(|one, other| one.filter(|_| one == other)).flatten()
    };
    InheritedByArgument {
        object: common(tracer.roots(pointer)),
        referent: common(tracer.referents(pointer)),
        ..Default::default()
    }
}
