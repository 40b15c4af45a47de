//! Preserves atomic options through LLVM's optimiser.
//!
//! The optimiser merges atomics that differ only in metadata that it does not know, and drops that
//! metadata. It does know `!mmra`: it merges no two instructions whose tags there differ, and keeps
//! the tags when they are the same. So each option travels as such a tag too, its carrier.
//!
//! To LLVM, two operations whose tags have one prefix and different suffixes are not ordered by
//! happens-before. So a carrier is all prefix, `atomcc.carrier:NAME=VALUE`, with an empty suffix.

use std::collections::HashSet;

use atomcc_rules::model::Location;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::metadata::{self, Tag, Tags, parse_location};
use crate::llvm::{self, Access, InstructionExt, Metadata};

/// What the prefix of each of our `!mmra` tags starts with.
const CARRIER: &str = "atomcc.carrier:";

/// Says that the atomic is volatile only while the optimiser runs.
const PINNED: &str = "pinned";

/// Copies the options of every annotated atomic into carriers. Returns whether there were any.
pub fn preserve(module: &Module) -> bool {
    let (context, tags) = (module.get_context(), Tags::of(module.get_context()));
    // Bitcode for a link comes with carriers, perhaps in an earlier release's form.
    let mut changed = restore(module);
    // On any other atomic, only `lowering(native)` has anything to say later.
    let needs_carriers = |&atomic: &InstructionValue| match Access::update(atomic) {
        Some(_) => tags.is_annotated(atomic),
        None => tags.options(atomic).wants_native(),
    };
    for atomic in atomics(module, &tags).filter(needs_carriers) {
        let mut carried = options_of(atomic, &tags);
        // InstCombine rewrites `and 0` as an exchange and `add 0` as an `or`, which the hardware
        // may lack. It leaves a volatile atomic alone.
        if let Some(update) = Access::update(atomic)
            && tags.options(atomic).wants_native()
            && !update.is_volatile()
        {
            update.set_volatile(true);
            carried.push((PINNED, String::new()));
        }
        let mut pairs = relaxations(atomic);
        pairs.extend(carried.iter().map(|(name, value)| {
            let prefix = Metadata::string(context, &format!("{CARRIER}{name}={value}"));
            Metadata::node(context, &[prefix, Metadata::string(context, "")])
        }));
        set_relaxations(atomic, &pairs);
        changed = true;
    }
    changed
}

/// Turns carriers back into the metadata that they stand for. Returns whether there were any.
pub fn restore(module: &Module) -> bool {
    let tags = Tags::of(module.get_context());
    let mut changed = false;
    for atomic in atomics(module, &tags) {
        let mut pairs = relaxations(atomic);
        let count = pairs.len();
        pairs.retain(|&pair| restore_one(atomic, pair).is_none());
        if pairs.len() < count {
            // Merging two atomics lists each of their tags twice.
            let mut seen = HashSet::new();
            pairs.retain(|&pair| seen.insert(pair));
            set_relaxations(atomic, &pairs);
            changed = true;
        }
    }
    changed
}

/// Names each function's options in an attribute. LLVM's function merging ignores an atomic's
/// metadata, `!mmra` too, but compares attributes. Returns whether there were any.
pub fn tell_functions_apart(module: &Module) -> bool {
    let tags = Tags::of(module.get_context());
    let mut changed = false;
    for function in module.get_functions().filter(|_| tags.any_ours()) {
        let atomics: Vec<_> = llvm::instructions(function).filter_map(Access::update).collect();
        if atomics.iter().any(|rmw| tags.is_annotated(rmw.instruction())) {
            let options: Vec<_> =
                atomics.iter().map(|rmw| options_of(rmw.instruction(), &tags)).collect();
            let context = module.get_context();
            let mark = context.create_string_attribute("atomcc-options", &format!("{options:?}"));
            function.add_attribute(AttributeLoc::Function, mark);
            changed = true;
        }
    }
    changed
}

/// All that can have carriers, or nothing in a module that asks for nothing.
fn atomics<'ctx>(
    module: &Module<'ctx>,
    tags: &Tags,
) -> impl Iterator<Item = InstructionValue<'ctx>> {
    let functions = tags.any_ours().then(|| module.get_functions()).into_iter().flatten();
    let may_be_atomic = |&at: &InstructionValue| {
        at.has_metadata() && (at.sync_scope().is_some() || llvm::is_call(at))
    };
    functions.flat_map(llvm::instructions).filter(may_be_atomic)
}

/// An atomic's tags, each as its name and its operands in one string.
fn options_of(atomic: InstructionValue, tags: &Tags) -> Vec<(&'static str, String)> {
    // A location keeps two atomics from merging. That is worth it where an error may need it, and
    // where merging would turn two cells into one computed address.
    let options = tags.options(atomic);
    let apart = options.wants_native() || options.combine.is_some();
    let value = |tag, node: Metadata| match tag {
        Tag::Location => parse_location(node)
            .filter(|_| apart)
            .map(|Location { file, line, column }| format!("{file}:{line}:{column}")),
        Tag::Lowering | Tag::EarlyExit | Tag::SourceLoop => node.operands()?.first()?.as_string(),
        Tag::Combine => {
            let spell =
                |it: Metadata| it.as_string().or_else(|| Some(it.as_integer()?.to_string()));
            Some(node.operands()?.into_iter().filter_map(spell).collect::<Vec<_>>().join(","))
        }
        _ => Some(String::new()),
    };
    tags.on(atomic).filter_map(|(tag, node)| Some((tag.name(), value(tag, node)?))).collect()
}

/// Gives an atomic what one `!mmra` tag carries. `None` if the tag is not a carrier.
fn restore_one<'ctx>(atomic: InstructionValue<'ctx>, pair: Metadata<'ctx>) -> Option<()> {
    let [prefix, suffix] = pair.operands()?[..] else { return None };
    let prefix = prefix.as_string()?;
    let (carrier, suffix) = (prefix.strip_prefix(CARRIER)?, suffix.as_string()?);
    // Bitcode from an earlier release has the value as the tag's suffix.
    let (name, value) = carrier.split_once('=').unwrap_or((carrier, &suffix));
    match Tag::ALL.into_iter().find(|tag| tag.name() == name) {
        Some(Tag::Location) => {
            let mut parts = value.rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            metadata::set_location(atomic, &Location { file: parts.next()?.into(), line, column });
        }
        Some(tag @ (Tag::Lowering | Tag::EarlyExit | Tag::SourceLoop)) => {
            tag.set(atomic, Some(&[Metadata::string(atomic.context(), value)]))
        }
        Some(Tag::Combine) => {
            let operand = |word: &str| match word.parse() {
                Ok(number) => Metadata::integer(atomic.context(), number),
                Err(_) => Metadata::string(atomic.context(), word),
            };
            let operands: Vec<_> = value.split_terminator(',').map(operand).collect();
            Tag::Combine.set(atomic, Some(&operands));
        }
        Some(tag) => tag.set(atomic, Some(&[])),
        None if name == PINNED => Access::update(atomic)?.set_volatile(false),
        None => return None,
    }
    Some(())
}

/// The tags of `!mmra`, which is one pair of strings or a list of such pairs.
fn relaxations(atomic: InstructionValue<'_>) -> Vec<Metadata<'_>> {
    let Some(node) = atomic.attachment(atomic.context().get_kind_id("mmra")) else {
        return Vec::new();
    };
    let operands = node.operands().unwrap_or_default();
    if operands.first().is_some_and(|it| it.as_string().is_some()) { vec![node] } else { operands }
}

fn set_relaxations<'ctx>(atomic: InstructionValue<'ctx>, pairs: &[Metadata<'ctx>]) {
    let node = match pairs {
        [] => None,
        [only] => Some(*only),
        _ => Some(Metadata::node(atomic.context(), pairs)),
    };
    atomic.attach(atomic.context().get_kind_id("mmra"), node);
}
