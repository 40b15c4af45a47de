//! Reads the marks, and takes them out.
//!
//! The front end brackets the code of a site with `mark(site, 0)` and `mark(site, 1)`. No jump can
//! enter an expression, so whatever lies on a path from the one to the other is that site's,
//! however control enters or leaves the blocks around it. A hinted variable has a single
//! `mark(site, 2, address)`, between the marks of its expression, and so has an aligned struct. A loop
//! has only its first mark.

use std::collections::{HashMap, HashSet};

use atomcc_rules::rules::Arch;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::source::{FrontEnd, SiteKind};
use crate::ir::{loop_mark, processor};
use crate::llvm::{self, Access, Builder, Call, InstructionExt, Value};

/// The name of the function that a mark calls.
pub const MARK_FUNCTION: &str = "atomcc.mark";

/// What the marks said.
#[derive(Default)]
pub struct Marked<'ctx> {
    /// The atomic or call that each instruction belongs to.
    pub sites: HashMap<InstructionValue<'ctx>, u32>,
    expressions: Vec<Expression<'ctx>>,
    /// The index of the expression that each instruction is in.
    expression_indices: HashMap<InstructionValue<'ctx>, usize>,
    pub functions: HashSet<FunctionValue<'ctx>>,
    pub emitted: HashSet<u32>,
}

impl<'ctx> Marked<'ctx> {
    pub fn expression_of(&self, instruction: InstructionValue<'ctx>) -> Option<&Expression<'ctx>> {
        Some(&self.expressions[*self.expression_indices.get(&instruction)?])
    }
}

/// A [`SiteKind::Expression`].
#[derive(Default)]
pub struct Expression<'ctx> {
    /// The address of each variable that hinted names start at, with its site.
    pub variables: HashMap<Value<'ctx>, u32>,
}

#[derive(Clone, Copy)]
enum Mark<'ctx> {
    Begin,
    End,
    Name(Value<'ctx>),
}

struct Marks<'a, 'ctx> {
    calls: HashMap<InstructionValue<'ctx>, (u32, Mark<'ctx>)>,
    front_end: &'a dyn FrontEnd,
}

/// `None` if the module has no marks.
pub fn take<'ctx>(module: &Module<'ctx>, front_end: &dyn FrontEnd) -> Option<Marked<'ctx>> {
    let function = mark_function(module)?;
    let users = Value::from(function).users().filter_map(Value::as_instruction);
    let calls = users.filter_map(|call| Some((call, read(call)?))).collect();
    let marks = Marks { calls, front_end };

    let mut marked = Marked::default();
    for (&call, &(site, mark)) in &marks.calls {
        marked.emitted.insert(site);
        marked.emitted.extend(front_end.site(site).kind.names());
        marked.functions.insert(call.function());
        if front_end.site(site).kind == SiteKind::Loop {
            loop_mark::insert(module, call, loop_mark::Mark::Loop(site));
        }
        if !matches!(mark, Mark::End) {
            continue;
        }
        let (mut code, mut instructions) = (Expression::default(), vec![]);
        for instruction in marks.inside(call, site) {
            match marks.calls.get(&instruction) {
                Some(&(name, Mark::Name(address))) if marks.alignment(name).is_none() => {
                    code.variables.insert(address, name);
                }
                Some(_) => {}
                None => instructions.push(instruction),
            }
        }
        if marks.is_expression(site) {
            let index = marked.expressions.len();
            marked.expression_indices.extend(instructions.into_iter().map(|inst| (inst, index)));
            // What a declaration stores may be a variable's own address, as in `auto &r = v`.
            if let Some(store) = call.get_next_instruction().and_then(Access::store) {
                marked.expression_indices.entry(store.instruction()).or_insert(index);
            }
            marked.expressions.push(code);
        } else {
            marked.sites.extend(instructions.into_iter().map(|inst| (inst, site)));
        }
    }
    marks.assume_alignments(module);
    marks.calls.into_keys().for_each(InstructionValue::erase_from_basic_block);
    llvm::erase_unused(function);
    Some(marked)
}

/// The functions that have any mark.
pub fn marked_functions<'ctx>(module: &Module<'ctx>) -> HashSet<FunctionValue<'ctx>> {
    let users = mark_function(module).into_iter().flat_map(|marks| Value::from(marks).users());
    users.filter_map(Value::as_instruction).map(InstructionExt::function).collect()
}

/// The functions that have a mark in the block of some pragma.
pub fn functions_with_pragmas<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
) -> HashSet<FunctionValue<'ctx>> {
    let marks = mark_function(module).into_iter().flat_map(llvm::calls_of);
    let is_in_block =
        |&mark: &_| read(mark).is_some_and(|(site, _)| front_end.site(site).block != 0);
    marks.filter(is_in_block).map(InstructionExt::function).collect()
}

pub fn mark_function<'ctx>(module: &Module<'ctx>) -> Option<FunctionValue<'ctx>> {
    // Where symbols get a prefix, Clang escapes a name that must not.
    let named = |prefix| module.get_function(&format!("{prefix}{MARK_FUNCTION}"));
    named("").or_else(|| named("\x01"))
}

fn read(call: InstructionValue<'_>) -> Option<(u32, Mark<'_>)> {
    let arguments = Call::of(call)?.arguments();
    let mark = match arguments.get(1)?.as_integer()? {
        0 => Mark::Begin,
        1 => Mark::End,
        _ => Mark::Name(*arguments.get(2)?),
    };
    Some((arguments[0].as_integer()?.try_into().ok()?, mark))
}

impl<'ctx> Marks<'_, 'ctx> {
    fn is_expression(&self, site: u32) -> bool {
        self.front_end.site(site).kind == SiteKind::Expression
    }

    fn alignment(&self, site: u32) -> Option<u64> {
        match self.front_end.site(site).kind {
            SiteKind::Aligned(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Only PTX has a vector add that gains from them.
    fn assume_alignments(&self, module: &Module<'ctx>) {
        if processor::arch(&llvm::triple(module)) != Some(Arch::Nvptx) {
            return;
        }
        let builder = Builder::new(module);
        for instruction in llvm::module_instructions(module).collect::<Vec<_>>() {
            if let Some(&(site, Mark::Name(address))) = self.calls.get(&instruction)
                && let Some(bytes) = self.alignment(site)
            {
                builder.move_before(instruction);
                builder.assume_aligned(address, bytes);
            }
        }
    }

    /// The instructions that lead from a site's first mark to `end`, less those of the sites
    /// nested in it. An expression loses instructions only to an inner expression, and an atomic or
    /// a call only to an inner atomic or call.
    fn inside(&self, end: InstructionValue<'ctx>, site: u32) -> Vec<InstructionValue<'ctx>> {
        let (mut found, mut followed) = (vec![], HashSet::new());
        // Each is a place to walk back from, and the inner site that it lies in.
        let mut paths = vec![(end, None)];
        'paths: while let Some((mut at, mut inner)) = paths.pop() {
            while let Some(previous) = at.get_previous_instruction() {
                at = previous;
                match self.calls.get(&at) {
                    Some(&(id, Mark::Begin)) if id == site => continue 'paths,
                    Some(&(id, Mark::Begin)) if inner == Some(id) => inner = None,
                    Some(&(id, Mark::End))
                        if self.is_expression(id) == self.is_expression(site) =>
                    {
                        inner = inner.or(Some(id));
                    }
                    _ if inner.is_none() => found.push(at),
                    _ => {}
                }
            }
            for branch in at
                .get_parent()
                .into_iter()
                .flat_map(llvm::predecessors)
                .filter_map(BasicBlock::get_terminator)
            {
                if followed.insert(branch) {
                    // It may be an `invoke`.
                    found.extend(inner.is_none().then_some(branch));
                    paths.push((branch, inner));
                }
            }
        }
        found
    }
}
