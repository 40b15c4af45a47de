//! Tells a library's own synchronisation from the atomics that it makes for its caller.
//!
//! `ordering(relaxed)` and `combine(reduction)` say that nothing relies on an ordering. The user can
//! say so of `counter++`, but not of a lock that happens to lie in an object which they passed.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::atomics::is_atomic;
use super::calls::CallGraph;
use super::provenance::certain_base;
use crate::ir::nvvm;
use crate::ir::source::is_exchange;
use crate::llvm::{self, Access, InstructionExt, LoopInfo, Opcode, Ordering, Value};

/// A lock's `unlock` may be one sequentially consistent update, as `counter--` is. Only its name, or
/// that of its class, tells the two apart.
const SYNCHRONISING_WORDS: &[&str] = &[
    "acquire",
    "barrier",
    "latch",
    "lock",
    "mutex",
    "notify",
    "release",
    "rwlock",
    "semaphore",
    "spinlock",
    "trylock",
    "unlock",
    "wait",
];

/// What a wrapper's atomics are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// To update the caller's object.
    Update,
    /// It has a CAS loop, which is an update if `raise` says so, and otherwise may wait.
    Retry,
    Synchronise,
}

/// The purposes of one module's wrappers.
pub struct Purposes<'a, 'ctx> {
    module: &'a Module<'ctx>,
    calls: &'a CallGraph<'a, 'ctx>,
    /// The functions that lead to a compare-and-exchange.
    exchanging: OnceCell<HashSet<FunctionValue<'ctx>>>,
    /// The wrappers that lead to a CAS loop.
    retrying: OnceCell<HashSet<FunctionValue<'ctx>>>,
    /// The wrappers that lead to a loop that waits, or to what may be a lock.
    waiting: OnceCell<HashSet<FunctionValue<'ctx>>>,
    known: RefCell<HashMap<FunctionValue<'ctx>, Purpose>>,
}

impl<'a, 'ctx> Purposes<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, calls: &'a CallGraph<'a, 'ctx>) -> Self {
        let (exchanging, retrying, waiting, known) = Default::default();
        Self { module, calls, exchanging, retrying, waiting, known }
    }

    pub fn of(&self, wrapper: FunctionValue<'ctx>) -> Purpose {
        *self.known.borrow_mut().entry(wrapper).or_insert_with(|| {
            if has_synchronising_name(wrapper) || self.waiting().contains(&wrapper) {
                return Purpose::Synchronise;
            }
            match self.of_loops(wrapper) {
                // It runs the user's lambda, and may count to say that it has.
                Purpose::Update if self.calls.takes_local_type(wrapper) => Purpose::Synchronise,
                purpose => purpose,
            }
        })
    }

    fn waiting(&self) -> &HashSet<FunctionValue<'ctx>> {
        self.waiting.get_or_init(|| {
            self.wrappers_leading_to(|wrapper| {
                self.of_loops(wrapper) == Purpose::Synchronise || self.goes_on_after_retry(wrapper)
            })
        })
    }

    /// A loop that reads an atomic waits, unless it has a compare-and-exchange to retry.
    fn of_loops(&self, function: FunctionValue<'ctx>) -> Purpose {
        let reads = |inst| {
            let is_volatile = Access::of(inst).is_some_and(Access::is_volatile);
            (self.has_atomic(inst) || is_volatile) && is_read(inst.into())
        };
        let loops = LoopInfo::of(function);
        let purposes = loops.loops().iter().map(|body| match () {
            _ if body.instructions().any(|inst| self.exchanges(inst)) => Purpose::Retry,
            _ if body.instructions().any(reads) => Purpose::Synchronise,
            _ => Purpose::Update,
        });
        purposes.max().unwrap_or(Purpose::Update)
    }

    /// Whether an atomic may follow a CAS loop, the function's own or a callee's. That loop may take
    /// a lock which the atomic gives back, or be one attempt of a loop that waits.
    fn goes_on_after_retry(&self, function: FunctionValue<'ctx>) -> bool {
        let calls_loop =
            |&inst: &_| llvm::called_function(inst).is_some_and(|f| self.retrying().contains(&f));
        let calls = llvm::instructions(function).filter(calls_loop);
        let ends = self.ends_of_retries(function).into_iter();
        let starts: Vec<_> = ends.chain(calls.flat_map(llvm::next_instructions)).collect();
        let later = llvm::reachable(starts, |_| false);
        later.into_iter().any(|inst| self.has_atomic(inst))
    }

    fn retrying(&self) -> &HashSet<FunctionValue<'ctx>> {
        self.retrying.get_or_init(|| {
            self.wrappers_leading_to(|wrapper| !self.ends_of_retries(wrapper).is_empty())
        })
    }

    /// The wrappers with atomics that pass a test, and the wrappers that call those.
    fn wrappers_leading_to(
        &self,
        test: impl Fn(FunctionValue<'ctx>) -> bool,
    ) -> HashSet<FunctionValue<'ctx>> {
        let passes = |&one: &_| self.is_atomic_wrapper(one) && test(one);
        let wrappers = self.module.get_functions().filter(passes);
        llvm::with_callers(wrappers, |call| self.calls.is_in_wrapper(call.function()))
    }

    /// Where each of a function's own CAS loops leaves for.
    fn ends_of_retries(&self, function: FunctionValue<'ctx>) -> Vec<InstructionValue<'ctx>> {
        let (loops, mut ends) = (LoopInfo::of(function), vec![]);
        for body in loops.loops() {
            if loops.directly_in(body).into_iter().any(|inst| self.exchanges(inst)) {
                let next = body.instructions().flat_map(llvm::next_instructions);
                ends.extend(next.filter(|&inst| !body.defines(inst.into())));
            }
        }
        ends
    }

    fn exchanges(&self, instruction: InstructionValue<'ctx>) -> bool {
        let swaps = |inst| is_exchange(inst) || nvvm::is_exchange(inst);
        let exchanging = self.exchanging.get_or_init(|| {
            let exchanges = llvm::module_instructions(self.module).filter(|&inst| swaps(inst));
            llvm::with_callers(exchanges.map(InstructionExt::function), |_| true)
        });
        swaps(instruction)
            || llvm::called_function(instruction).is_some_and(|f| exchanging.contains(&f))
    }

    fn has_atomic(&self, instruction: InstructionValue<'ctx>) -> bool {
        is_atomic(instruction)
            || llvm::called_function(instruction).is_some_and(|f| self.is_atomic_wrapper(f))
    }

    fn is_atomic_wrapper(&self, function: FunctionValue<'ctx>) -> bool {
        self.calls.leads_to_atomic(function) && self.calls.is_in_wrapper(function)
    }
}

pub fn has_synchronising_name(function: FunctionValue) -> bool {
    words(&llvm::name_of(function)).any(|word| SYNCHRONISING_WORDS.contains(&word.as_str()))
}

/// Whether the atomic acquires or releases, and is not sequentially consistent. Nobody gets those
/// orderings by default, so somebody chose them.
pub fn has_chosen_ordering(atomic: InstructionValue) -> bool {
    use Ordering::*;
    Access::of(atomic).is_some_and(|access| {
        matches!(
            access.ordering(),
            LLVMAtomicOrderingAcquire
                | LLVMAtomicOrderingRelease
                | LLVMAtomicOrderingAcquireRelease
        )
    })
}

/// The parameter that picks an atomic's ordering. Clang switches on such a one, to an atomic for each
/// value; for a `cmpxchg` it then switches on the ordering for failure.
pub fn ordering_parameter<'ctx>(atomic: InstructionValue<'ctx>) -> Option<Value<'ctx>> {
    let switch_before = |inst: InstructionValue<'ctx>| {
        let branch = llvm::predecessors(inst.get_parent()?).next()?.get_terminator()?;
        (Value::from(branch).opcode() == Some(Opcode::LLVMSwitch)).then_some(branch)
    };
    let nearest = switch_before(atomic)?;
    let outer = switch_before(nearest).filter(|_| is_exchange(atomic));
    certain_base(llvm::tested_value(outer.unwrap_or(nearest))?)
}

/// Whether a value has a use beyond the temporary that Clang passes an atomic's result through.
fn is_read(value: Value) -> bool {
    value.users().any(|user| match user.as_instruction().and_then(Access::store) {
        Some(store) => {
            let is_idle =
                |other: Value| other == user || Access::load(other).is_some() && other.is_unused();
            !store.pointer().users().all(is_idle)
        }
        None => true,
    })
}

/// The words in the name of a function and of its classes, up to any template arguments.
fn words(symbol: &str) -> impl Iterator<Item = String> {
    let mut names = vec![];
    match symbol.strip_prefix("_Z") {
        None => names.push(symbol),
        Some(mangled) => {
            let mut rest =
                mangled.trim_start_matches(['N', 'V', 'K', 'L']).trim_start_matches("St");
            while let Some(start) = rest.find(|letter: char| !letter.is_ascii_digit())
                && let Ok(length) = rest[..start].parse()
                && let Some((name, after)) = rest[start..].split_at_checked(length)
            {
                names.push(name);
                rest = after;
            }
        }
    }
    let spaced = names.join("_").chars().fold(String::new(), |mut text, letter| {
        if letter.is_uppercase() && !text.ends_with(char::is_uppercase) {
            text.push('_');
        }
        text.push(letter);
        text
    });
    spaced.split('_').map(str::to_lowercase).collect::<Vec<_>>().into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_word_by_word() {
        let has = |symbol, word| words(symbol).any(|found| found == word);
        assert!(has("_ZN3tbb6detail2d110spin_mutex8try_lockEv", "mutex"));
        assert!(has("_ZN8SpinLock5leaveEv", "lock"));
        assert!(has("ticket_unlock", "unlock"));
        assert!(!has("_Z15atomicAdd_blockPii", "lock"));
        assert!(!has("_ZNSt6atomicIP4LockEppEv", "lock"));
    }
}
