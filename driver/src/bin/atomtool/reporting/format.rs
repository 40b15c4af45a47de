//! The values of `--format`.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Html,
}

impl Format {
    /// For a command that lacks one.
    pub fn other_than(lacking: Self) -> impl TypedValueParser<Value = Self> {
        let others = Self::value_variants().iter().filter(|&&format| format != lacking);
        PossibleValuesParser::new(others.filter_map(Self::to_possible_value))
            .try_map(|name| Self::from_str(&name, false))
    }
}
