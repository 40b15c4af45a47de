//! The functions that atomcc adds to a module. Their atomics stand for the user's, which are
//! reported where they were written.

use inkwell::values::FunctionValue;

const PREFIX: &str = "__atomcc_combine_";

/// The symbol of one variant of a routine, or of its data.
pub fn name(routine: &str, variant: &str) -> String {
    format!("{PREFIX}{routine}.{variant}")
}

pub fn is_routine(function: FunctionValue) -> bool {
    function.get_name().to_bytes().starts_with(PREFIX.as_bytes())
}
