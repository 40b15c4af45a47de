//! From an instruction to the lines that the user wrote for it.
//!
//! Debug locations are the one thing that follows code through inlining and changes none of it.
//! A wrapper or helper that was inlined is a frame to skip. One that was not is left by way of its
//! callers.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::{Heat, Location};
use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::functions::{SourceFunctions, display_name};
use super::record::{Callee, Place};
use crate::ir::convert::{block_heat, function_heat};
use crate::ir::events::Code;
use crate::llvm::{self, BlockProfile, Frame, InstructionExt, Metadata};

/// One line of the user's that runs some code.
pub struct UserLine<'ctx> {
    /// The function that the line's code is in now.
    pub host: FunctionValue<'ctx>,
    pub position: Option<Metadata<'ctx>>,
    pub place: Place,
    pub heat: Heat,
    pub frequency: f64,
    /// The line is written in a loop.
    pub is_in_loop: bool,
    /// A function that is no wrapper lies between the line and the code.
    pub has_helper: bool,
}

/// Serves one pass over a module.
pub struct Locator<'a, 'ctx> {
    /// `None` where no front end has said, as in a link.
    functions: Option<&'a SourceFunctions>,
    /// Block frequencies, found on demand. `None` if only remarks are wanted, which need none.
    profiles: Option<HashMap<BasicBlock<'ctx>, BlockProfile>>,
}

/// The frames from some code out to one of its callers. Each has the instruction that it is part
/// of, whose profile is that of the first code in each call of the instruction's function.
#[derive(Clone)]
struct CallStack<'ctx> {
    frames: Vec<(Frame<'ctx>, Code<'ctx>)>,
    outermost: Code<'ctx>,
}

impl<'a, 'ctx> Locator<'a, 'ctx> {
    pub fn new(functions: Option<&'a SourceFunctions>, measures: bool) -> Self {
        Self { functions, profiles: measures.then(HashMap::new) }
    }

    /// The user's lines that run the code. If only wrappers lead to it, this is its own line.
    pub fn uses(&mut self, code: &Code<'ctx>, is_loop: bool) -> Vec<UserLine<'ctx>> {
        let profile = code.profile.or_else(|| self.profile(code.instruction?));
        let start = CallStack::new(Vec::new(), Code { profile, ..code.clone() });
        let (mut uses, mut visited) = (Vec::new(), HashSet::from([code.function]));
        let mut pending = vec![start.clone()];
        while let Some(stack) = pending.pop() {
            let at = &stack.outermost;
            if let Some(index) = self.users_frame(&stack, code, is_loop) {
                uses.push(self.describe(&stack, Some(index)));
                continue;
            }
            if at.position.is_none() && !self.is_wrapper(at.function) {
                uses.push(self.describe(&stack, None));
                continue;
            }
            let calls: Vec<_> = llvm::calls_of(at.function).collect();
            if calls.iter().all(|call| call.function() == at.function) {
                let helper = stack.frames.iter().rposition(|(frame, _)| self.is_helper(frame));
                uses.extend(helper.map(|index| self.describe(&stack, Some(index))));
            }
            for call in calls {
                let mut profile = self.profile(call).unwrap_or_default();
                profile.frequency *= at.profile.unwrap_or_default().frequency;
                let caller = Code { profile: Some(profile), ..Code::of(call) };
                let longer = CallStack::new(stack.frames.clone(), caller);
                if self.users_frame(&longer, code, is_loop).is_some()
                    || visited.insert(call.function())
                {
                    pending.push(longer);
                }
            }
        }
        if uses.is_empty() {
            uses.push(self.describe(&start, Some(0).filter(|_| !start.frames.is_empty())));
        }
        uses.sort_by(|one, other| one.place.cmp(&other.place));
        uses.dedup_by(|one, other| one.place == other.place);
        uses
    }

    fn users_frame(&self, stack: &CallStack, code: &Code, is_loop: bool) -> Option<usize> {
        let frames: Vec<_> = stack.frames.iter().map(|(frame, _)| frame).collect();
        let is_written =
            |frame: &&Frame| code.location.as_ref().is_none_or(|at| at.line == frame.line);
        match self.functions {
            Some(functions) => functions.users_frame(&frames, is_loop),
            None => frames.iter().position(is_written),
        }
    }

    fn is_helper(&self, frame: &Frame) -> bool {
        self.functions.is_some_and(|known| !known.is_wrapper(&frame.function))
    }

    /// Only a wrapper has no debug locations where the rest of the source does.
    fn is_wrapper(&self, function: FunctionValue) -> bool {
        let own = llvm::source_function(function);
        self.functions.is_some_and(|known| own.is_none_or(|own| known.is_wrapper(&own)))
    }

    fn profile(&mut self, instruction: InstructionValue<'ctx>) -> Option<BlockProfile> {
        let (profiles, block) = (self.profiles.as_mut()?, instruction.get_parent()?);
        if !profiles.contains_key(&block) {
            let blocks = instruction.function().get_basic_blocks();
            profiles.extend(blocks.iter().copied().zip(llvm::block_profiles(&blocks)));
        }
        profiles.get(&block).copied()
    }

    /// The line of the frame with this index, or else of the outermost code, which has no frame.
    fn describe(&self, stack: &CallStack<'ctx>, index: Option<usize>) -> UserLine<'ctx> {
        let (frame, code) = index.map_or((None, &stack.outermost), |index| {
            let (frame, code) = &stack.frames[index];
            (Some(frame), code)
        });
        let source = frame.map(|frame| frame.function.clone());
        let source = source.or_else(|| llvm::source_function(code.function)).unwrap_or_default();
        let Location { file, line, column } = match (frame, &code.location) {
            (Some(&Frame { ref file, line: line @ 1.., column, .. }), _) => {
                Location { file: file.clone(), line, column }
            }
            (None, Some(location)) => location.clone(),
            _ => Location { file: source.file, line: source.line, column: 0 },
        };
        let beneath = &stack.frames[..index.unwrap_or(stack.frames.len())];
        let callee = |(frame, code): &(Frame, Code)| Callee {
            function: self.display_name(frame, code),
            file: frame.file.clone(),
            line: frame.line,
            column: frame.column,
        };
        let (symbol, profile) = (llvm::name_of(code.function), code.profile.unwrap_or_default());
        UserLine {
            host: code.function,
            position: frame.map(|frame| frame.position),
            place: Place {
                file,
                line,
                column,
                display_name: frame
                    .map_or(display_name(&symbol), |own| self.display_name(own, code)),
                function: if source.name.is_empty() { symbol } else { source.name },
                wrapper: beneath.last().map(|(frame, _)| frame.function.name.clone()),
                chain: beneath.iter().rev().map(callee).collect(),
                target: String::new(),
            },
            is_in_loop: self.functions.zip(frame).is_some_and(|(known, own)| known.is_in_loop(own)),
            has_helper: beneath.iter().any(|(frame, _)| self.is_helper(frame)),
            heat: function_heat(code.function).unwrap_or(block_heat(profile)),
            frequency: (profile.frequency * 1e4).round() / 1e4,
        }
    }

    fn display_name(&self, frame: &Frame, code: &Code) -> String {
        match self.functions.and_then(|known| known.symbol(frame)) {
            Some(symbol) => display_name(symbol),
            None if frame.subprogram == llvm::subprogram(code.function) => {
                display_name(&llvm::name_of(code.function))
            }
            None => frame.function.name.clone(),
        }
    }
}

impl<'ctx> CallStack<'ctx> {
    fn new(mut frames: Vec<(Frame<'ctx>, Code<'ctx>)>, outermost: Code<'ctx>) -> Self {
        frames.extend(outermost.frames().into_iter().map(|frame| (frame, outermost.clone())));
        Self { frames, outermost }
    }
}
