//! Works out what each function needs, without changing any. Where a call gives a wrapper options
//! or hints that reach something, the plan is for a private copy of that wrapper.

use std::collections::{HashMap, HashSet};

use atomcc_pragma::AtomicOptions;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::marks::Marked;
use super::provenance::{Root, Tracer, Wrappers};
use crate::ir::events::Listener;
use crate::ir::nvvm;
use crate::ir::source::{FrontEnd, Holder, SiteKind, is_exchange};
use crate::llvm::{self, Access, Call, MemIntrinsic, Value, calls_any};

/// Wrappers are followed this many calls deep.
const MAX_DEPTH: usize = 200;

/// How the mnemonics of atomic updates start.
const ATOMIC_MNEMONICS: &[&str] =
    &["atom.", "red.", "lock", "xchg", "ldxr", "ldaxr", "ldadd", "swp", "cas", "amo", "lr."];

pub struct FunctionPlan<'ctx> {
    pub function: FunctionValue<'ctx>,
    /// The edits are for a copy of the function.
    pub is_copy: bool,
    /// Each with the position of its instruction, which is the same in a copy.
    pub edits: Vec<(usize, Edit)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// The instruction is an atomic of this site.
    Tag { site: u32, passed: Option<Passed> },
    /// The instruction is, or leads to, an atomic in inline assembly.
    OutOfReach,
    /// The operand is reached through the hinted name that is this site.
    Hint { operand: u32, name: u32 },
    /// The call must go to the copy that this plan is for.
    Redirect { plan: usize },
}

/// The options that a call passes to a wrapper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passed {
    pub options: AtomicOptions,
    /// The site of the outermost call, which is the user's.
    pub call: u32,
}

/// What a wrapper inherits from its caller for one piece of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Inherited {
    options: Option<Passed>,
    name: Option<u32>,
}

/// The same for a parameter: for its object and, if that is a view, for the referent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct InheritedByArgument {
    object: Inherited,
    referent: Inherited,
}

struct WrapperPlanner<'a, 'ctx> {
    front_end: &'a dyn FrontEnd,
    marked: &'a Marked<'ctx>,
    wrappers: &'a Wrappers<'a, 'ctx>,
    /// The expression with hinted names that each instruction is in.
    expressions: HashMap<InstructionValue<'ctx>, usize>,
    plans: Vec<FunctionPlan<'ctx>>,
    /// `None` if what is inherited changes nothing.
    copies: HashMap<(FunctionValue<'ctx>, Vec<InheritedByArgument>), Option<usize>>,
    atomics: CallGraphSearch<'ctx>,
    assembly: CallGraphSearch<'ctx>,
    depth: usize,
}

/// The plans for a module, in an order that is the same each time.
pub fn plan<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
    marked: &Marked<'ctx>,
    events: &dyn Listener<'ctx>,
) -> Vec<FunctionPlan<'ctx>> {
    let wrappers = &Wrappers::new(front_end);
    let numbered = marked.expressions.iter().enumerate();
    let expressions = numbered
        .flat_map(|(index, code)| code.instructions.iter().map(move |inst| (*inst, index)))
        .collect();
    let (plans, copies, depth) = Default::default();
    let (atomics, assembly) =
        (CallGraphSearch::new(is_atomic), CallGraphSearch::new(is_atomic_assembly));
    let mut planner = WrapperPlanner {
        front_end,
        marked,
        wrappers,
        expressions,
        plans,
        copies,
        atomics,
        assembly,
        depth,
    };
    for function in module.get_functions().filter(|f| marked.functions.contains(f)) {
        events.enter(function);
        let edits = planner.edits(function, &[]);
        planner.plans.push(FunctionPlan { function, is_copy: false, edits });
    }
    planner.plans
}

impl<'ctx> WrapperPlanner<'_, 'ctx> {
    fn edits(
        &mut self,
        function: FunctionValue<'ctx>,
        given: &[InheritedByArgument],
    ) -> Vec<(usize, Edit)> {
        let parameters = llvm::parameters(function);
        let from_caller = |root| {
            let of = |value| given.get(parameters.iter().position(|&param| param == value)?);
            match root {
                Root::Object(value) => of(value).map(|arg| arg.object),
                Root::Referent(value) => of(value).map(|arg| arg.referent),
                Root::Unknown => None,
            }
        };
        let in_function = self.wrappers.tracer(None);
        let has_names = given.iter().any(|arg| arg.object.name.or(arg.referent.name).is_some());

        let mut edits = vec![];
        for (position, instruction) in llvm::instructions(function).enumerate() {
            let site = self.marked.sites.get(&instruction).copied();
            let callee = self.wrappers.called_by(instruction);
            let is_atomic = is_atomic(instruction);
            if site.is_some_and(|id| self.front_end.site(id).in_force.passed_on().is_some())
                && (is_atomic_assembly(instruction)
                    || callee.as_ref().is_some_and(|&(f, _)| self.assembly.is_in(f, self.wrappers)))
            {
                edits.push((position, Edit::OutOfReach));
            }
            // What comes with an operand: from the caller, then from a name here, which wins.
            let inherited_with = |pointer: Value<'ctx>| {
                let asks_caller =
                    has_names || (!given.is_empty() && (is_atomic || callee.is_some()));
                let outer = asks_caller.then(|| trace(&in_function, pointer, from_caller));
                [outer.unwrap_or_default(), self.named(instruction, pointer)]
            };

            if let Some((wrapper, arguments)) = &callee {
                let given =
                    arguments.iter().map(|&arg| self.pass_on(site, inherited_with(arg))).collect();
                edits.extend(
                    self.copy(*wrapper, given).map(|plan| (position, Edit::Redirect { plan })),
                );
                continue;
            }
            if !is_atomic && !can_take_hints(instruction) {
                continue;
            }
            let operands: Vec<_> = Value::from(instruction).operands().collect();
            let mut passed = None;
            for operand in llvm::address_operands(instruction) {
                for Inherited { options, name } in
                    inherited_with(operands[operand as usize]).map(|arg| arg.object)
                {
                    passed = passed.or(options);
                    edits.extend(name.map(|name| (position, Edit::Hint { operand, name })));
                }
            }
            edits.extend(
                site.filter(|_| is_atomic).map(|site| (position, Edit::Tag { site, passed })),
            );
        }
        edits
    }

    /// The hinted name, if any, that `instruction` has `pointer` from.
    fn named(
        &self,
        instruction: InstructionValue<'ctx>,
        pointer: Value<'ctx>,
    ) -> InheritedByArgument {
        let Some(expression) = self.expressions.get(&instruction) else {
            return InheritedByArgument::default();
        };
        let expression = &self.marked.expressions[*expression];
        trace(&self.wrappers.tracer(Some(expression)), pointer, |root| {
            let (Root::Object(variable) | Root::Referent(variable)) = root else { return None };
            let name = *expression.names.get(&variable)?;
            let kind = &self.front_end.site(name).kind;
            let is_array = matches!(kind, SiteKind::Name { holder: Holder::Array, .. });
            (is_array == (root == Root::Object(variable)))
                .then_some(Inherited { options: None, name: Some(name) })
        })
    }

    /// What goes with one argument of a call, which may be a site of its own.
    fn pass_on(
        &self,
        site: Option<u32>,
        [outer, named]: [InheritedByArgument; 2],
    ) -> InheritedByArgument {
        let here = site.map(|site| (site, self.front_end.site(site).in_force));
        let inherited = |outer: Inherited, named: Inherited| {
            let options = match (here, outer.options) {
                (Some((_, in_force)), Some(Passed { options, call })) => in_force
                    .under_caller(options)
                    .passed_on()
                    .map(|options| Passed { options, call }),
                (Some((call, in_force)), None) => {
                    in_force.passed_on().map(|options| Passed { options, call })
                }
                (None, passed) => passed,
            };
            Inherited { options, name: named.name.or(outer.name) }
        };
        InheritedByArgument {
            object: inherited(outer.object, named.object),
            referent: inherited(outer.referent, named.referent),
        }
    }

    /// The plan for the copy of `wrapper` that a call with these arguments needs, if it needs one.
    fn copy(
        &mut self,
        wrapper: FunctionValue<'ctx>,
        given: Vec<InheritedByArgument>,
    ) -> Option<usize> {
        let all = || given.iter().flat_map(|arg| [arg.object, arg.referent]);
        let may_matter = all().any(|part| part.name.is_some())
            || all().any(|part| part.options.is_some())
                && self.atomics.is_in(wrapper, self.wrappers);
        if !may_matter || self.depth == MAX_DEPTH {
            return None;
        }
        let key = (wrapper, given);
        if let Some(known) = self.copies.get(&key) {
            return *known;
        }
        // A recursive call goes to the copy too, so its place is taken now.
        let plan = self.plans.len();
        self.plans.push(FunctionPlan { function: wrapper, is_copy: true, edits: vec![] });
        self.copies.insert(key.clone(), Some(plan));
        self.depth += 1;
        let (edits, plain) = (self.edits(wrapper, &key.1), self.edits(wrapper, &[]));
        self.depth -= 1;
        let differs = edits != plain;
        self.plans[plan].edits = edits;
        self.copies.insert(key, differs.then_some(plan));
        differs.then_some(plan)
    }
}

/// Looks for a kind of instruction in a wrapper, and in the wrappers that it calls in turn.
struct CallGraphSearch<'ctx> {
    is_wanted: fn(InstructionValue) -> bool,
    known: HashMap<FunctionValue<'ctx>, bool>,
}

impl<'ctx> CallGraphSearch<'ctx> {
    fn new(is_wanted: fn(InstructionValue) -> bool) -> Self {
        Self { is_wanted, known: HashMap::new() }
    }

    fn is_in(&mut self, wrapper: FunctionValue<'ctx>, wrappers: &Wrappers<'_, 'ctx>) -> bool {
        let (mut seen, mut waiting) = (HashSet::from([wrapper]), vec![wrapper]);
        while let Some(function) = waiting.pop() {
            let known = self.known.get(&function).copied();
            if known.unwrap_or_else(|| llvm::instructions(function).any(self.is_wanted)) {
                self.known.insert(wrapper, true);
                return true;
            }
            if known.is_none() {
                let calls = llvm::instructions(function).flat_map(|inst| wrappers.called_by(inst));
                waiting.extend(calls.map(|(callee, _)| callee).filter(|&f| seen.insert(f)));
            }
        }
        self.known.extend(seen.into_iter().map(|function| (function, false)));
        false
    }
}

/// What `pointer` inherits. If it may point into several objects, only what they all have counts.
fn trace<'ctx>(
    tracer: &Tracer<'_, 'ctx>,
    pointer: Value<'ctx>,
    inherited: impl Fn(Root<'ctx>) -> Option<Inherited>,
) -> InheritedByArgument {
    let common = |roots: Vec<Root<'ctx>>| {
        let each = roots.into_iter().map(|root| inherited(root).unwrap_or_default());
        let shared = each.reduce(|one, other| Inherited {
            options: one.options.filter(|_| one.options == other.options),
            name: one.name.filter(|_| one.name == other.name),
        });
        shared.unwrap_or_default()
    };
    InheritedByArgument {
        object: common(tracer.roots(pointer)),
        referent: common(tracer.referents(pointer)),
    }
}

fn is_atomic(instruction: InstructionValue) -> bool {
    Access::of(instruction).and_then(Access::scope).is_some()
        || calls_any(instruction, &[nvvm::PREFIX])
        || is_exchange(instruction)
}

fn is_atomic_assembly(instruction: InstructionValue) -> bool {
    Call::of(instruction).and_then(Call::assembly).is_some_and(|text| {
        text.split(|c: char| c.is_whitespace() || matches!(c, ';' | '{')).any(|word| {
            word.contains("_atomic_") || ATOMIC_MNEMONICS.iter().any(|op| word.starts_with(op))
        })
    })
}

fn can_take_hints(instruction: InstructionValue) -> bool {
    Access::of(instruction).is_some() || MemIntrinsic::of(instruction).is_some()
}
