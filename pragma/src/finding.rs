//! What the parsers say about bad input.

use std::ops::Range;

/// An error or warning about a pragma. Positions are indices into its tokens, and the index past
/// the last token is the end of the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub message: String,
    pub token: usize,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// Text to put in the place of some tokens. An empty range inserts after the token before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub tokens: Range<usize>,
    pub text: String,
}
