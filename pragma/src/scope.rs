//! Which options are in force as a walk enters and leaves blocks.

use crate::AtomicOptions;
use crate::flags::Flags;

/// The blocks around a point in the source, over the command line.
///
/// Each `enter_*` is undone by one [`leave`](Self::leave).
pub struct ScopeStack {
    command_line: Frame,
    blocks: Vec<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    options: AtomicOptions,
    annotated: bool,
    in_pragma: bool,
}

impl ScopeStack {
    pub fn new(flags: &Flags) -> Self {
        let command_line =
            Frame { options: flags.options, annotated: flags.annotates, in_pragma: false };
        Self { command_line, blocks: vec![] }
    }

    pub fn enter_plain_block(&mut self) {
        self.blocks.push(self.top());
    }

    /// Enters a block that starts with `#pragma clang atomic`.
    pub fn enter_pragma(&mut self, written: AtomicOptions) {
        let options = self.top().options.overridden_by(written);
        self.blocks.push(Frame { options, annotated: true, in_pragma: true });
    }

    /// Enters a block under `[[clang::atomic]]`, which by itself leaves the code to Clang.
    pub fn enter_attribute(&mut self, written: AtomicOptions) {
        let outer = self.top();
        self.blocks.push(Frame { options: outer.options.overridden_by(written), ..outer });
    }

    /// Enters a lambda or a local class, which a pragma reaches and an attribute alone does not.
    pub fn enter_nested_function(&mut self) {
        let outer = self.top();
        self.blocks.push(if outer.in_pragma { outer } else { self.command_line });
    }

    pub fn leave(&mut self) {
        self.blocks.pop();
    }

    /// The options in force, or `None` where neither a pragma nor `-fatomic=` applies.
    pub fn options(&self) -> Option<AtomicOptions> {
        let top = self.top();
        top.annotated.then_some(top.options)
    }

    fn top(&self) -> Frame {
        self.blocks.last().copied().unwrap_or(self.command_line)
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
        stack.enter_pragma(remote(true));
        stack.enter_attribute(remote(false));
        assert_eq!(stack.options(), Some(remote(false)));
        stack.leave();
        assert_eq!(stack.options(), Some(remote(true)));
        stack.leave();
        assert_eq!(stack.options(), None);
    }

    #[test]
    fn an_attribute_reaches_a_lambda_only_inside_a_pragma() {
        let flags = Flags { options: remote(true), annotates: true, ..Default::default() };
        let mut stack = ScopeStack::new(&flags);
        stack.enter_attribute(remote(false));
        stack.enter_nested_function();
        assert_eq!(stack.options(), Some(remote(true)));
        stack.leave();
        stack.enter_pragma(AtomicOptions::default());
        stack.enter_nested_function();
        assert_eq!(stack.options(), Some(remote(false)));
    }
}
