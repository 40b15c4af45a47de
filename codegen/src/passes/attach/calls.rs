//! The call graph: what each function is, and which functions lead to an atomic.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

use atomcc_pragma::{Setting, Threads};
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::atomics::{self, is_affected, unchangeable};
use super::marks::Marked;
use crate::ir::metadata::Tags;
use crate::ir::source::{AtomicSyntax, FrontEnd, FunctionKind, SiteKind};
use crate::ir::{outlined, thread_scope};
use crate::llvm::{self, Call, InstructionExt, Opcode, Type, Value};

/// What stands between a function's name and the number of its copy.
pub const COPY_INFIX: &str = ".atomcc.";

/// For each function that leads to some kind of atomic, one such atomic; and the same for each type
/// of function that a call through a pointer may have.
#[derive(Default)]
pub struct Witnesses<'ctx> {
    functions: HashMap<FunctionValue<'ctx>, InstructionValue<'ctx>>,
    signatures: HashMap<Type<'ctx>, InstructionValue<'ctx>>,
}

pub struct CallGraph<'a, 'ctx> {
    module: &'a Module<'ctx>,
    pub front_end: &'a dyn FrontEnd,
    marked: &'a Marked<'ctx>,
    kinds: RefCell<HashMap<FunctionValue<'ctx>, (FunctionKind, bool)>>,
    /// By the restriction that the atomics lack, or with `None` for all atomics.
    witnesses: RefCell<HashMap<Option<Setting>, Witnesses<'ctx>>>,
}

impl<'a, 'ctx> CallGraph<'a, 'ctx> {
    pub fn new(
        module: &'a Module<'ctx>,
        front_end: &'a dyn FrontEnd,
        marked: &'a Marked<'ctx>,
    ) -> Self {
        Self { module, front_end, marked, kinds: RefCell::default(), witnesses: RefCell::default() }
    }

    pub fn kind(&self, function: FunctionValue<'ctx>) -> FunctionKind {
        self.describe(function).0
    }

    /// Whether a private copy would do what the function does.
    pub fn can_copy(&self, function: FunctionValue<'ctx>) -> bool {
        self.describe(function).1
    }

    /// An atomic that the call, or the outlined function that it is handed, leads to. With an `option`,
    /// only an atomic or fence that this restriction would change, and whose own pragmas do not set it.
    pub fn witness(
        &self,
        call: InstructionValue<'ctx>,
        callee: Option<FunctionValue<'ctx>>,
        option: Option<Setting>,
    ) -> Option<InstructionValue<'ctx>> {
        let mut all = self.witnesses.borrow_mut();
        let found = all.entry(option).or_insert_with(|| self.find_witnesses(option));
        match callee {
            Some(function) => found.functions.get(&function).copied(),
            None => found.signatures.get(&Call::of(call)?.indirect_signature()?).copied(),
        }
    }

    pub fn leads_to_atomic(&self, function: FunctionValue<'ctx>) -> bool {
        let mut all = self.witnesses.borrow_mut();
        all.entry(None)
            .or_insert_with(|| self.find_witnesses(None))
            .functions
            .contains_key(&function)
    }

    /// The site for a function's unmarked code. An outlined function has that of the one it came from.
    pub fn site_around(&self, function: FunctionValue<'ctx>) -> Option<u32> {
        self.with_parents(function)
            .find_map(|function| self.front_end.site_around(&function.get_name().to_string_lossy()))
    }

    /// Whether the function is the host's copy of a region that another compile makes for a device.
    pub fn is_offloaded(&self, function: FunctionValue<'ctx>) -> bool {
        function.get_name().to_bytes().starts_with(b"__omp_offloading_")
            && self.module.get_function("__tgt_target_kernel").is_some()
    }

    /// Whether the function is a wrapper, or was outlined from one.
    pub fn is_in_wrapper(&self, function: FunctionValue<'ctx>) -> bool {
        self.with_parents(function).any(|function| self.kind(function) == FunctionKind::Wrapper)
    }

    /// Whether the function is a wrapper or a template that was handed a lambda, or was outlined from one.
    pub fn is_library(&self, function: FunctionValue<'ctx>) -> bool {
        self.is_in_wrapper(function) || self.takes_local_type(function)
    }

    /// Whether the function is an instance of a template for a lambda, or was outlined from one.
    pub fn takes_local_type(&self, function: FunctionValue<'ctx>) -> bool {
        self.with_parents(function).any(|it| self.front_end.takes_local_type(&source_name(it)))
    }

    fn with_parents(
        &self,
        function: FunctionValue<'ctx>,
    ) -> impl Iterator<Item = FunctionValue<'ctx>> {
        outlined::with_parents(function, |function| self.kind(function))
    }

    fn describe(&self, function: FunctionValue<'ctx>) -> (FunctionKind, bool) {
        *self.kinds.borrow_mut().entry(function).or_insert_with(|| {
            // A copy would jump to the original's labels, if a static table has their addresses.
            let jumps = |inst| Value::from(inst).opcode() == Some(Opcode::LLVMIndirectBr);
            let kind = self.front_end.function_kind(&source_name(function));
            // A wrapper is inline, so its assembly is written to stand twice.
            let has_label = |inst| kind == FunctionKind::Helper && defines_symbol(inst);
            // The linker may take another body for a weak function.
            let can_copy = function.get_first_basic_block().is_some()
                && !matches!(function.get_linkage(), Linkage::WeakAny | Linkage::LinkOnceAny)
                && !llvm::instructions(function).any(|inst| jumps(inst) || has_label(inst));
            (kind, can_copy)
        })
    }

    /// Whether `scope(value)` would widen the instruction. A device library knows its own scopes.
    fn is_narrower(&self, instruction: InstructionValue<'ctx>, value: &str) -> bool {
        let named = self.marked.sites.get(&instruction).and_then(|&site| {
            match self.front_end.site(site).kind {
                SiteKind::Atomic { syntax: AtomicSyntax::Builtin(scope), .. } => scope,
                _ => None,
            }
        });
        (instruction.sync_scope().is_some() || llvm::is_call(instruction))
            && Threads::named(value)
                .is_some_and(|asked| thread_scope::is_narrower(instruction, named, asked))
            && self.kind(instruction.function()) != FunctionKind::Library
    }

    /// Spreads from the atomics to their callers, so it takes linear time however many calls ask.
    fn find_witnesses(&self, option: Option<Setting>) -> Witnesses<'ctx> {
        let is_open = |inst: &InstructionValue<'ctx>| {
            let own = self.marked.sites.get(inst).map(|&site| self.front_end.site(site).in_force);
            option.zip(own).is_none_or(|((option, _), own)| {
                !own.passed_on().is_some_and(|set| set.sets(option))
                    && !own.written().restrictions().sets(option)
            })
        };
        let tags = Tags::of(self.module.get_context());
        let is_wanted = |inst: InstructionValue<'ctx>| match (
            atomics::is_atomic(inst) || unchangeable(inst).is_some(),
            option,
        ) {
            (_, Some(("scope", value))) => self.is_narrower(inst, value),
            (false, _) => false,
            // A device library is written for any memory, except where its metadata says otherwise.
            _ if self.kind(inst.function()) == FunctionKind::Library => {
                !matches!(option, Some(("lowering", _))) && tags.on(inst).next().is_some()
            }
            (true, Some(option)) => is_affected(inst, option),
            (true, None) => true,
        };
        let (mut found, mut pending, mut indirect) =
            (Witnesses::default(), VecDeque::new(), HashMap::<_, Vec<_>>::new());
        for inst in llvm::module_instructions(self.module) {
            let is_hidden = || {
                llvm::called_function(inst).is_some_and(|callee| {
                    callee.get_first_basic_block().is_none()
                        && self.front_end.hides_atomics(&callee.get_name().to_string_lossy())
                })
            };
            if is_wanted(inst) || is_hidden() {
                pending.push_back((inst, inst));
            } else if let Some(signature) = Call::of(inst).and_then(Call::indirect_signature) {
                indirect.entry(signature).or_default().push(inst);
            }
        }
        while let Some((inst, atomic)) = pending.pop_front() {
            let function = inst.function();
            if found.functions.contains_key(&function) || !is_open(&inst) {
                continue;
            }
            found.functions.insert(function, atomic);
            let is_outlined = self.kind(function) == FunctionKind::Outlined;
            let is_alias = |user: &Value| user.aliasee().is_some();
            let names = Value::from(function).users().filter(is_alias).chain([function.into()]);
            for user in names.flat_map(Value::users).filter(|user| !is_alias(user)) {
                let runs_it = |&call: &InstructionValue<'ctx>| {
                    is_outlined && llvm::is_call(call)
                        || llvm::called_function(call) == Some(function)
                };
                if let Some(call) = user.as_instruction().filter(runs_it) {
                    pending.push_back((call, atomic));
                } else {
                    found.signatures.entry(llvm::signature(function)).or_insert(atomic);
                    let calls = indirect.remove(&llvm::signature(function)).unwrap_or_default();
                    pending.extend(calls.into_iter().map(|call| (call, atomic)));
                }
            }
        }
        found
    }
}

/// The name of a function or, if it is a copy, of its original.
pub fn source_name(function: FunctionValue) -> String {
    llvm::name_of(function).split(COPY_INFIX).next().unwrap_or_default().into()
}

/// Whether the instruction is assembly with a label that a second copy would define again.
fn defines_symbol(instruction: InstructionValue) -> bool {
    let is_symbol = |label: &str| {
        label.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter))
            && label.contains(|letter: char| !letter.is_numeric())
    };
    Call::of(instruction).and_then(Call::assembly).is_some_and(|text| {
        // PTX's braces make a label local.
        let mut statements =
            text.split(['\n', ';']).take_while(|line| !line.trim().starts_with('{'));
        statements.any(|line| {
            line.split_once(':')
                .is_some_and(|(label, rest)| is_symbol(label.trim()) && !rest.starts_with(':'))
        })
    })
}
