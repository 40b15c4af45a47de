//! The options that go into a wrapper with each argument of a call.

use atomcc_pragma::InForce;
use inkwell::values::InstructionValue;

use super::context::{InheritedByArgument, Passed};
use super::scope::FunctionScope;
use crate::llvm::Value;

/// What goes with one argument to a wrapper, besides the `ambient` options that go anyway.
pub fn to_wrapper<'ctx>(
    scope: &FunctionScope<'_, 'ctx>,
    call: InstructionValue<'ctx>,
    site: Option<(u32, InForce)>,
    argument: Value<'ctx>,
    ambient: Option<Passed>,
) -> InheritedByArgument {
    let handed = scope.handed(call, argument);
    let [object, referent] =
        [handed.object, handed.referent].map(|outer| Passed::from_site(site, outer));
    let is_elsewhere = handed.is_elsewhere && object.and_then(Passed::restrictions).is_none();
    let beyond_ambient = |passed: Option<Passed>| {
        passed.filter(|&options| Some(options) != ambient.and_then(Passed::restrictions))
    };
    InheritedByArgument {
        object: beyond_ambient(object),
        referent: beyond_ambient(referent),
        is_elsewhere,
        is_users_choice: scope.may_weaken_ordering(site) && scope.is_users_choice(argument),
    }
}
