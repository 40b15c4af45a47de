//! Which options are in force as a walk enters and leaves blocks.

use crate::flags::Flags;
use crate::{AtomicOptions, Combine, Cover, Lowering};

/// The blocks around a point in the source, over the command line. `Block` names one that starts
/// with a pragma of either kind, or has Clang's attribute.
///
/// Each `enter_*` is undone by one [`leave`](Self::leave).
pub struct ScopeStack<Block> {
    command_line: InForce,
    frames: Vec<(InForce, Option<Block>)>,
}

/// The atomic options at one point, in the layers that a wrapper's caller comes between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct InForce {
    command_line: AtomicOptions,
    /// From attributes outside any pragma's block.
    attributes: AtomicOptions,
    /// From pragmas, the attributes inside their blocks, and callers. `None` if there are none.
    pragmas: Option<AtomicOptions>,
    flag_given: bool,
    /// A block around this point turns `combine` off, so no caller's loop covers it.
    leaves_callers_loop: bool,
}

impl InForce {
    /// The options, or `None` where neither a pragma nor `-fatomic=` applies.
    pub fn options(self) -> Option<AtomicOptions> {
        (self.flag_given || self.pragmas.is_some()).then(|| self.written())
    }

    /// The options that anyone wrote, Clang's own flags and attribute included.
    pub fn written(self) -> AtomicOptions {
        let in_source = self.attributes.overridden_by(self.pragmas.unwrap_or_default());
        self.command_line.overridden_by(in_source)
    }

    /// The options that would be in force if no attribute overrode the command line.
    pub fn without_attributes(self) -> AtomicOptions {
        self.command_line.overridden_by(self.pragmas.unwrap_or_default())
    }

    /// What a call from here passes to a wrapper. The command line is there already.
    pub fn passed_on(self) -> Option<AtomicOptions> {
        self.pragmas.map(|pragmas| self.attributes.overridden_by(pragmas))
    }

    /// The same without `lowering(native)`, which is not for a host-and-device function's host side.
    #[must_use]
    pub fn without_native(mut self) -> Self {
        for layer in [&mut self.command_line].into_iter().chain(&mut self.pragmas) {
            if layer.lowering == Some(Lowering::Native) {
                layer.lowering = Some(Lowering::Auto);
            }
        }
        self
    }

    /// The same point, given that it is in a wrapper. What `-fatomic=` turns off wins there over the
    /// attributes of a header, which the user cannot edit.
    #[must_use]
    pub fn in_wrapper(self) -> Self {
        let turned_off =
            if self.flag_given { self.command_line.turned_off() } else { AtomicOptions::default() };
        Self { attributes: self.attributes.overridden_by(turned_off), ..self }
    }

    /// The same point, given that it is in a coroutine, which is resumed from anywhere.
    #[must_use]
    pub fn in_coroutine(mut self) -> Self {
        if let Some(combine) = self.combine() {
            *combine = combine.covering(Cover { callers: false, ..combine.cover() });
        }
        self
    }

    /// The same point in a function whose caller passed `passed`.
    #[must_use]
    pub fn under_caller(self, mut passed: AtomicOptions) -> Self {
        passed.combine = passed.combine.filter(|_| !self.leaves_callers_loop);
        Self { pragmas: Some(passed.overridden_by(self.pragmas.unwrap_or_default())), ..self }
    }

    fn combine(&mut self) -> Option<&mut Combine> {
        self.pragmas.as_mut()?.combine.as_mut()
    }
}

impl<Block: Copy> ScopeStack<Block> {
    pub fn new(flags: &Flags) -> Self {
        let command_line = InForce {
            command_line: flags.options,
            flag_given: flags.annotates,
            ..Default::default()
        };
        Self { command_line, frames: vec![] }
    }

    pub fn enter_plain_block(&mut self) {
        self.frames.push((self.in_force(), None));
    }

    /// Enters a block that starts with pragmas. `written` is from `#pragma clang atomic`.
    pub fn enter_pragmas(&mut self, block: Block, written: Option<AtomicOptions>) {
        let mut inner = self.in_force();
        if let Some(written) = written {
            inner.pragmas = Some(inner.pragmas.unwrap_or_default().overridden_by(written));
            inner.leaves_callers_loop |= written.combine == Some(Combine::Off);
        }
        self.frames.push((inner, Some(block)));
    }

    /// Enters a block under `[[clang::atomic]]`, which by itself leaves the code to Clang.
    pub fn enter_attribute(&mut self, block: Block, written: AtomicOptions) {
        let mut inner = self.in_force();
        let layer = inner.pragmas.as_mut().unwrap_or(&mut inner.attributes);
        *layer = layer.overridden_by(written);
        self.frames.push((inner, Some(block)));
    }

    /// Enters a lambda or a local class, which a pragma reaches and an attribute alone does not.
    pub fn enter_nested_function(&mut self) {
        let mut outer = self.in_force();
        // It may be called from anywhere, so the loops around its text mean nothing. Those that call it
        // may.
        if let Some(combine) = outer.combine() {
            *combine = combine.covering(Cover { source_loop: None, callers: true });
        }
        self.frames.push((if outer.pragmas.is_some() { outer } else { self.command_line }, None));
    }

    /// Says that the innermost frame is a loop, or a loop's body. If `combine` is on there and covers
    /// no outer loop, it covers this one.
    pub fn cover_loop(&mut self, number: u32) {
        if let Some(combine) = self.frames.last_mut().and_then(|(in_force, _)| in_force.combine()) {
            *combine = combine.in_loop(|| Some(number));
        }
    }

    pub fn leave(&mut self) {
        self.frames.pop();
    }

    pub fn in_force(&self) -> InForce {
        self.frames.last().map_or(self.command_line, |frame| frame.0)
    }

    /// The blocks with pragmas or attributes around this point, outermost first.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.frames.iter().filter_map(|frame| frame.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(on: bool) -> AtomicOptions {
        AtomicOptions { no_remote_memory: Some(on), ..Default::default() }
    }

    #[test]
    fn the_inner_block_wins_until_it_ends() {
        let mut stack = ScopeStack::new(&Flags::default());
        stack.enter_pragmas((), Some(remote(true)));
        stack.enter_attribute((), remote(false));
        assert_eq!(stack.in_force().options(), Some(remote(false)));
        stack.leave();
        assert_eq!(stack.in_force().options(), Some(remote(true)));
        stack.leave();
        assert_eq!(stack.in_force().options(), None);
    }

    #[test]
    fn an_attribute_reaches_a_lambda_only_inside_a_pragma() {
        let flags = Flags { options: remote(true), annotates: true, ..Default::default() };
        let mut stack = ScopeStack::new(&flags);
        stack.enter_attribute((), remote(false));
        stack.enter_nested_function();
        assert_eq!(stack.in_force().options(), Some(remote(true)));
        stack.leave();
        stack.enter_pragmas((), Some(AtomicOptions::default()));
        stack.enter_nested_function();
        assert_eq!(stack.in_force().options(), Some(remote(false)));
    }

    #[test]
    fn a_caller_beats_a_wrappers_attribute_but_not_its_pragma() {
        let mut wrapper = ScopeStack::new(&Flags::default());
        wrapper.enter_attribute((), remote(false));
        assert_eq!(wrapper.in_force().under_caller(remote(true)).options(), Some(remote(true)));
        wrapper.enter_pragmas((), Some(remote(false)));
        assert_eq!(wrapper.in_force().under_caller(remote(true)).options(), Some(remote(false)));
    }
}
