//! What goes into a function with each argument of a call.

use atomcc_pragma::InForce;
use inkwell::values::InstructionValue;

use super::context::{Inherited, InheritedByArgument, Passed, PassedName};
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
    let (handed, named) = (scope.handed(call, argument), scope.named(call, argument));
    let pass = |handed: Inherited, named: Inherited| Inherited {
        options: Passed::from_site(site, handed.options),
        name: named.name.or(handed.name),
    };
    let (object, referent) =
        (pass(handed.object, named.object), pass(handed.referent, named.referent));
    let restricts =
        |inherited: Inherited| inherited.options.and_then(Passed::restrictions).is_some();
    let is_elsewhere = handed.is_elsewhere && !restricts(object);
    let beyond_ambient = |inherited: Inherited| Inherited {
        options: inherited
            .options
            .filter(|&options| Some(options) != ambient.and_then(Passed::restrictions)),
        ..inherited
    };
    InheritedByArgument {
        object: beyond_ambient(object),
        referent: beyond_ambient(referent),
        is_elsewhere,
        is_users_choice: scope.may_weaken_ordering(site) && scope.is_users_choice(argument),
    }
}

/// A helper gets no option with an argument, and only the hints that are under `reach(calls)`.
pub fn to_helper<'ctx>(
    scope: &FunctionScope<'_, 'ctx>,
    call: InstructionValue<'ctx>,
    argument: Value<'ctx>,
) -> InheritedByArgument {
    let handed = if scope.context.has_names() {
        scope.handed(call, argument)
    } else {
        InheritedByArgument::default()
    };
    let named = scope.named(call, argument);
    let pass = |handed: Inherited, named: Inherited| {
        let name = named.name.or(handed.name).filter(|name| scope.reaches_calls(name.site));
        Inherited {
            options: None,
            name: name.map(|name| PassedName { through_helper: true, ..name }),
        }
    };
    InheritedByArgument {
        object: pass(handed.object, named.object),
        referent: pass(handed.referent, named.referent),
        ..Default::default()
    }
}
