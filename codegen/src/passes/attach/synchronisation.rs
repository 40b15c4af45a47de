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
    /// The wrappers that lead to a loop that waits.
    waiting: OnceCell<HashSet<FunctionValue<'ctx>>>,
    known: RefCell<HashMap<FunctionValue<'ctx>, Purpose>>,
}

impl<'a, 'ctx> Purposes<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, calls: &'a CallGraph<'a, 'ctx>) -> Self {
        let (exchanging, waiting, known) = Default::default();
        Self { module, calls, exchanging, waiting, known }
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
            let waits = |&function: &FunctionValue<'ctx>| {
                self.calls.leads_to_atomic(function)
                    && self.calls.is_in_wrapper(function)
                    && self.of_loops(function) == Purpose::Synchronise
            };
            let wrappers = self.module.get_functions().filter(waits);
            llvm::with_callers(wrappers, |call| self.calls.is_in_wrapper(call.function()))
        })
    }

    /// A loop that reads an atomic waits, unless it has a compare-and-exchange to retry.
    fn of_loops(&self, function: FunctionValue<'ctx>) -> Purpose {
        let swaps = |inst| is_exchange(inst) || nvvm::is_exchange(inst);
        let exchanging = self.exchanging.get_or_init(|| {
            let exchanges = llvm::module_instructions(self.module).filter(|&inst| swaps(inst));
            llvm::with_callers(exchanges.map(InstructionExt::function), |_| true)
        });
        let exchanges = |inst| {
            swaps(inst) || llvm::called_function(inst).is_some_and(|f| exchanging.contains(&f))
        };
        let reads = |inst| {
            let calls_atomic = llvm::called_function(inst).is_some_and(|callee| {
                self.calls.leads_to_atomic(callee) && self.calls.is_in_wrapper(callee)
            });
            let is_volatile = Access::of(inst).is_some_and(Access::is_volatile);
            (is_atomic(inst) || is_volatile || calls_atomic) && is_read(inst.into())
        };
        let loops = LoopInfo::of(function);
        let purposes = loops.loops().iter().map(|body| match () {
            _ if body.instructions().any(exchanges) => Purpose::Retry,
            _ if body.instructions().any(reads) => Purpose::Synchronise,
            _ => Purpose::Update,
        });
        purposes.max().unwrap_or(Purpose::Update)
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
