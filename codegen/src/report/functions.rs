//! What the source's functions were before any was inlined: their names, their loops, and which of
//! them only make an atomic on behalf of their callers.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::ops::RangeInclusive;
use std::path::Path;

use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::outlined::with_parents;
use crate::ir::pointer::roots;
use crate::ir::source::{FunctionKind, offloaded_from};
use crate::llvm::{
    self, Frame, InstructionExt, Loop, LoopInfo, PointerOrigin, SourceFunction, Subprogram,
};

/// A function of the main file that is longer than this does work of its own.
const MAX_HELPER_LINES: u32 = 12;

#[derive(Default)]
pub struct SourceFunctions {
    /// The main file's name, without its folder.
    main_file: String,
    facts: HashMap<SourceFunction, Facts>,
    symbols: HashMap<Subprogram, String>,
}

#[derive(Default)]
struct Facts {
    role: Role,
    /// That of one instance, for the copies that are made later.
    symbol: String,
    /// How many loops are around each line and column that has any.
    loop_depths: HashMap<(u32, u32), usize>,
    /// The lines of those that are a `for`, a `while` or a `do`, innermost first.
    loop_statements: HashMap<(u32, u32), Vec<RangeInclusive<u32>>>,
    /// The lines and columns that use a global variable, which no caller chose.
    uses_global: HashSet<(u32, u32)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    User,
    /// Inline, a template or static, with no pragma.
    Helper,
    Wrapper,
}

impl SourceFunctions {
    pub fn of<'ctx>(
        module: &Module<'ctx>,
        kind: impl Fn(&str) -> FunctionKind,
        with_pragmas: &HashSet<FunctionValue<'ctx>>,
    ) -> Self {
        let main_file = module.get_source_file_name().to_string_lossy();
        let mut known = Self { main_file: file_name(&main_file).into(), ..Self::default() };
        for function in module.get_functions().filter(|function| function.count_basic_blocks() > 0)
        {
            let Some(source) = llvm::source_function(function) else { continue };
            let role = match kind(&llvm::name_of(function)) {
                FunctionKind::Wrapper => Role::Wrapper,
                FunctionKind::Helper
                    if known.is_helper(function, &source) && !with_pragmas.contains(&function) =>
                {
                    Role::Helper
                }
                _ => Role::User,
            };
            let parents = with_parents(function, |function| kind(&llvm::name_of(function)));
            let symbol = llvm::name_of(parents.last().unwrap_or(function));
            known.symbols.extend(llvm::subprogram(function).map(|own| (own, symbol.clone())));
            let new = || Facts { role, symbol, ..Facts::default() };
            known.facts.entry(source).or_insert_with(new).learn_code(function);
        }
        known
    }

    pub fn is_wrapper(&self, function: &SourceFunction) -> bool {
        self.role(function) == Role::Wrapper
    }

    /// The symbol of the function that a frame is written in.
    pub fn symbol(&self, frame: &Frame) -> Option<&str> {
        let exact = frame.subprogram.and_then(|subprogram| self.symbols.get(&subprogram));
        Some(exact.or(self.facts.get(&frame.function).map(|facts| &facts.symbol))?)
    }

    /// Of the frames that lead to an atomic, innermost first, the user's own. `None` if that is
    /// among the callers of the last. For a CAS loop, the loop itself counts as the atomic.
    pub fn users_frame(&self, frames: &[&Frame], is_loop: bool) -> Option<usize> {
        let mut own_loop = is_loop;
        for (index, &frame) in frames.iter().enumerate() {
            let facts = self.facts.get(&frame.function);
            let at = (frame.line, frame.column);
            let mut depth =
                facts.and_then(|facts| facts.loop_depths.get(&at)).copied().unwrap_or(0);
            if own_loop && depth > 0 {
                (own_loop, depth) = (false, depth - 1);
            }
            let is_in_later_loop =
                own_loop && frames[index..].iter().any(|outer| self.is_in_loop(outer));
            let passes_on = match self.role(&frame.function) {
                Role::Wrapper => true,
                _ if is_in_later_loop => true,
                Role::Helper
                    if depth == 0
                        && !facts.is_some_and(|facts| facts.uses_global.contains(&at)) =>
                {
                    self.serves(frame, frames.get(index + 1)?)
                }
                _ => false,
            };
            if !passes_on {
                return Some(index);
            }
        }
        None
    }

    pub fn is_in_loop(&self, frame: &Frame) -> bool {
        let facts = self.facts.get(&frame.function);
        facts.is_some_and(|facts| facts.loop_depths.contains_key(&(frame.line, frame.column)))
    }

    /// The lines of the loop statements around a frame, innermost first.
    pub fn loop_statements(&self, frame: &Frame) -> Vec<RangeInclusive<u32>> {
        let facts = self.facts.get(&frame.function);
        let around = facts.and_then(|facts| facts.loop_statements.get(&(frame.line, frame.column)));
        around.cloned().unwrap_or_default()
    }

    /// Whether a helper works for its caller, rather than being the work that a library was given.
    fn serves(&self, helper: &Frame, caller: &Frame) -> bool {
        let is_in_main_file = |frame: &Frame| file_name(&frame.file) == self.main_file;
        let folder = |frame: &Frame| Path::new(&frame.file).parent().map(Path::to_owned);
        match helper.function.name.starts_with("operator()") {
            true => !is_in_main_file(helper) && folder(helper) == folder(caller),
            false => !is_in_main_file(helper) || is_in_main_file(caller),
        }
    }

    fn role(&self, function: &SourceFunction) -> Role {
        self.facts.get(function).map(|facts| facts.role).unwrap_or_default()
    }

    fn is_helper(&self, function: FunctionValue, source: &SourceFunction) -> bool {
        use Linkage::{AvailableExternally, Internal, LinkOnceODR, WeakODR};
        let is_far = |instruction| {
            line_and_column(instruction)
                .is_some_and(|(line, _)| line > source.line + MAX_HELPER_LINES)
        };
        matches!(function.get_linkage(), AvailableExternally | Internal | LinkOnceODR | WeakODR)
            && !llvm::is_kernel(function)
            && (file_name(&source.file) != self.main_file
                || !llvm::instructions(function).any(is_far))
    }
}

impl Facts {
    fn learn_code(&mut self, function: FunctionValue) {
        let loops = LoopInfo::of(function);
        let may_be_atomic = |&at: &InstructionValue| llvm::is_call(at) || at.sync_scope().is_some();
        for instruction in llvm::instructions(function).filter(may_be_atomic) {
            let Some(at) = line_and_column(instruction) else { continue };
            let nest = iter::successors(loops.around(instruction), |inner| {
                loops.loops().get(inner.parent?)
            });
            if let depth @ 1.. = nest.clone().count() {
                self.loop_depths.insert(at, depth);
                self.loop_statements.insert(at, nest.filter_map(Loop::lines).collect());
            }
            let pointers = llvm::address_operands(instruction).into_iter();
            let mut origins =
                pointers.flat_map(|index| roots(instruction.operand(index), |_| false));
            if origins
                .any(|root| matches!(root.origin(), PointerOrigin::Global { constant: false }))
            {
                self.uses_global.insert(at);
            }
        }
    }
}

/// A symbol as the user knows it, without what the compiler added for a copy or an OpenMP region.
pub fn display_name(symbol: &str) -> String {
    let symbol = symbol.split('.').next().filter(|first| !first.is_empty()).unwrap_or(symbol);
    llvm::demangle(offloaded_from(symbol).unwrap_or(symbol))
}

fn line_and_column(instruction: InstructionValue) -> Option<(u32, u32)> {
    llvm::position(instruction)?.as_position().map(|(_, line, column)| (line, column))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
