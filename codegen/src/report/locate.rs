//! From an instruction to the lines that the user wrote for it.
//!
//! Debug locations are the one thing that follows code through inlining and changes none of it.
//! A wrapper that was inlined is a frame to skip. One that was not is left by way of its callers.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::{Heat, Location};
use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::record::Place;
use crate::ir::convert::{block_heat, function_heat};
use crate::ir::events::Code;
use crate::llvm::{self, BlockProfile, Frame, InstructionExt, Metadata, SourceFunction, Value};

/// A line of the user's source that runs the instruction.
pub struct UserLine<'ctx> {
    /// With `position`, where its remark goes.
    pub host: FunctionValue<'ctx>,
    pub position: Option<Metadata<'ctx>>,
    pub place: Place,
    pub heat: Heat,
    pub frequency: f64,
}

/// Serves one pass over a module.
pub struct Locator<'a, 'ctx> {
    /// `None` where no front end has said, as in a link.
    wrappers: Option<&'a HashSet<SourceFunction>>,
    /// Block frequencies, found on demand. `None` if only remarks are wanted, which need none.
    profiles: Option<HashMap<BasicBlock<'ctx>, BlockProfile>>,
}

impl<'a, 'ctx> Locator<'a, 'ctx> {
    pub fn new(wrappers: Option<&'a HashSet<SourceFunction>>, measures: bool) -> Self {
        Self { wrappers, profiles: measures.then(HashMap::new) }
    }

    /// The user's lines that run the code. If only wrappers lead to it, this is its own line.
    pub fn uses(&mut self, code: &Code<'ctx>) -> Vec<UserLine<'ctx>> {
        let code = &Code {
            profile: code.profile.or_else(|| self.profile(code.instruction?)),
            ..code.clone()
        };
        let is_users = |wrappers: Option<&HashSet<_>>, frame: &Frame| match wrappers {
            Some(wrappers) => !wrappers.contains(&frame.function),
            None => code.location.as_ref().is_none_or(|at| at.line == frame.line),
        };
        let (mut uses, mut visited) = (Vec::new(), HashSet::from([code.function]));
        let mut pending = vec![(code.clone(), None)];
        while let Some((at, called)) = pending.pop() {
            let frames = frames(&at);
            if let Some(index) = frames.iter().position(|frame| is_users(self.wrappers, frame)) {
                let inlined = index.checked_sub(1).map(|inner| frames[inner].function.name.clone());
                uses.push(describe(&at, Some(&frames[index]), inlined.or(called)));
                continue;
            }
            let own = llvm::source_function(at.function);
            let is_wrapper = match (self.wrappers, &own) {
                (Some(wrappers), Some(own)) => wrappers.contains(own),
                (Some(_), None) => true,
                (None, _) => !frames.is_empty(),
            };
            if !is_wrapper {
                uses.push(describe(&at, None, called));
                continue;
            }
            let name = own.map(|function| function.name);
            let calls = Value::from(at.function).users().filter_map(Value::as_instruction);
            for call in calls.filter(|&call| llvm::called_function(call) == Some(at.function)) {
                let mut profile = self.profile(call).unwrap_or_default();
                profile.frequency *= at.profile.unwrap_or_default().frequency;
                let caller = Code { profile: Some(profile), ..Code::of(call) };
                let is_in_wrapper =
                    !self::frames(&caller).iter().any(|frame| is_users(self.wrappers, frame));
                if !is_in_wrapper || visited.insert(caller.function) {
                    pending.push((caller, name.clone()));
                }
            }
        }
        if uses.is_empty() {
            uses.push(describe(code, frames(code).first(), None));
        }
        uses.sort_by(|one, other| one.place.cmp(&other.place));
        uses
    }

    fn profile(&mut self, instruction: InstructionValue<'ctx>) -> Option<BlockProfile> {
        let (profiles, block) = (self.profiles.as_mut()?, instruction.get_parent()?);
        if !profiles.contains_key(&block) {
            let blocks = instruction.function().get_basic_blocks();
            profiles.extend(blocks.iter().copied().zip(llvm::block_profiles(&blocks)));
        }
        profiles.get(&block).copied()
    }
}

fn frames<'ctx>(code: &Code<'ctx>) -> Vec<Frame<'ctx>> {
    let context = code.function.get_type().get_context();
    code.position.map_or(Vec::new(), |at| llvm::frames(context, at))
}

fn describe<'ctx>(
    code: &Code<'ctx>,
    frame: Option<&Frame<'ctx>>,
    wrapper: Option<String>,
) -> UserLine<'ctx> {
    let function =
        frame.map(|frame| frame.function.clone()).or_else(|| llvm::source_function(code.function));
    let (mut function, profile) = (function.unwrap_or_default(), code.profile.unwrap_or_default());
    if function.name.is_empty() {
        function.name = code.function.get_name().to_string_lossy().into_owned();
    }
    let Location { file, line, column } = match (frame, &code.location) {
        (Some(&Frame { ref file, line: line @ 1.., column, .. }), _) => {
            Location { file: file.clone(), line, column }
        }
        (None, Some(location)) => location.clone(),
        _ => Location { file: function.file, line: function.line, column: 0 },
    };
    UserLine {
        host: code.function,
        position: frame.map(|frame| frame.position),
        place: Place { file, line, column, function: function.name, wrapper, ..Place::default() },
        heat: function_heat(code.function).unwrap_or(block_heat(profile)),
        frequency: (profile.frequency * 1e4).round() / 1e4,
    }
}
