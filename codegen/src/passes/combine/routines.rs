//! Gives a module the routines of `codegen/routines/`, made for one kind of update.
//!
//! Their names end in a hash of all that their code depends on, so the linker may keep any one
//! copy, whichever release of atomcc made it.

use std::hash::{DefaultHasher, Hash, Hasher};

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionValue};

use super::candidate::Candidate;
use crate::ir::metadata::{Tag, Tags};
use crate::ir::routine;
use crate::llvm::{self, Access, Builder, InstructionExt, Metadata, Opcode, Type, Value, version};

/// The attributes that say how a function is to be compiled, and that the routines take from the
/// function that calls them.
const INHERITED: &[&str] = &[
    "target-cpu",
    "target-features",
    "tune-cpu",
    "use-soft-float",
    "noimplicitfloat",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "no-nans-fp-math",
    "frame-pointer",
    "uwtable",
    "noredzone",
    "split-stack",
    "shadowcallstack",
    "fn_ret_thunk_extern",
    "branch-target-enforcement",
    "guarded-control-stack",
    "sign-return-address",
    "sign-return-address-key",
    "ptrauth-returns",
];

/// These go to `apply` alone: a sanitizer should check the user's addresses, and not our storage.
const SANITIZERS: &[&str] = &["sanitize_address", "sanitize_hwaddress", "sanitize_thread"];

/// What `accumulator.c` exports.
#[derive(Clone, Copy)]
pub struct Routines<'ctx> {
    pub gather: FunctionValue<'ctx>,
    pub release: FunctionValue<'ctx>,
    pub idle: Value<'ctx>,
}

impl<'ctx> Routines<'ctx> {
    /// Those for updates like this one. They are added to the module unless it has them.
    pub fn of(module: &Module<'ctx>, update: &Candidate<'ctx>) -> Self {
        let bitcode = bitcode_for(module, update);
        let (version, kind) = (format!("{:016x}", hash(bitcode)), kind_of(update, bitcode));
        let function = |name| module.get_function(&routine::name(name, &kind));
        if function("gather").is_none() {
            let library = llvm::parse_library(module, bitcode);
            specialise(&library, update);
            for function in definitions(&library) {
                let name = routine::name(&llvm::name_of(function), &kind);
                llvm::share_definition(&library, function.as_global_value(), &name);
            }
            // Every kind of update draws on one pool.
            for global in library.get_globals() {
                let name = routine::name(&global.get_name().to_string_lossy(), &version);
                llvm::share_definition(&library, global, &name);
            }
            llvm::link_library(module, library);
        }
        let [gather, release] = ["gather", "release"].map(|name| function(name).expect("linked"));
        let idle = module.get_global(&routine::name("idle", &version)).expect("linked");
        Self { gather, release, idle: idle.into() }
    }
}

/// Not in a function with Windows' exception handlers, where a call must name the one that it is in.
pub fn may_be_called_from(function: FunctionValue) -> bool {
    let is_handler = |instruction| {
        matches!(
            Value::from(instruction).opcode(),
            Some(Opcode::LLVMCatchPad | Opcode::LLVMCleanupPad)
        )
    };
    let mut starts = function.get_basic_block_iter().map(llvm::first_non_phi);
    !(function.has_personality_function() && starts.any(is_handler))
}

/// The bits of a value, as the routines' `Total`.
pub fn to_total<'ctx>(builder: &Builder<'_, 'ctx>, value: Value<'ctx>) -> Value<'ctx> {
    let bits = builder.integer_type(value.ty().bits(builder.module()));
    let bits = builder.cast(Opcode::LLVMBitCast, value, bits);
    builder.cast(Opcode::LLVMZExt, bits, builder.integer_type(64))
}

pub fn from_total<'ctx>(
    builder: &Builder<'_, 'ctx>,
    total: Value<'ctx>,
    ty: Type<'ctx>,
) -> Value<'ctx> {
    let bits = builder.integer_type(ty.bits(builder.module()));
    builder.cast(Opcode::LLVMBitCast, builder.cast(Opcode::LLVMTrunc, total, bits), ty)
}

/// The build that asks no more of the system than the update's function may.
fn bitcode_for(module: &Module, update: &Candidate) -> &'static [u8] {
    macro_rules! built {
        ($name:literal) => {
            include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".bc"))
        };
    }
    let triple = llvm::triple(module);
    let is_for = |system: &str| triple.split('-').any(|part| part.starts_with(system));
    let systems = ["linux", "apple", "windows", "freebsd", "netbsd", "openbsd", "fuchsia"];
    // `-ffreestanding` shows as this attribute. A kernel is compiled so, with Linux's triple.
    let is_hosted =
        llvm::function_attribute(update.instruction().function(), "no-builtins").is_none();
    let is_wide = update.access.pointer().ty().bits(module) == 64;
    match version::architecture(&triple) {
        "x86-64" if is_for("linux") && is_hosted && is_wide => built!("x86-64"),
        "aarch64" if is_for("linux") && is_hosted && is_wide => built!("aarch64"),
        "riscv" if is_for("linux") && is_hosted && is_wide => built!("riscv"),
        _ => match (systems.into_iter().any(is_for), is_wide) {
            (true, true) => built!("large-pool-64"),
            (true, false) => built!("large-pool-32"),
            (false, true) => built!("small-pool-64"),
            (false, false) => built!("small-pool-32"),
        },
    }
}

/// Such as `fadd.f64.9f0c2a7e5b3d1846`.
fn kind_of(update: &Candidate, bitcode: &[u8]) -> String {
    let (site, function) = (update.site, update.instruction().function());
    let describe = |attribute: Attribute| match attribute.is_string() {
        true => attribute.get_string_value().to_string_lossy().into_owned(),
        false => attribute.get_enum_value().to_string(),
    };
    let names = INHERITED.iter().chain(SANITIZERS);
    let attributes: Vec<_> = names.map(|name| attribute(function, name).map(describe)).collect();
    let tags = Tags::of(function.get_type().get_context());
    let tags: Vec<_> = options(&tags, update.instruction()).map(|(tag, _)| tag).collect();
    let atomic =
        format!("{site:?} {tags:?} {:?} {}", update.access.ordering(), update.access.alignment());
    format!("{}.{}.{:016x}", site.op, site.ty, hash((bitcode, atomic, attributes)))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Defines the functions that `cell.h` declares, and inlines them.
fn specialise<'ctx>(library: &Module<'ctx>, update: &Candidate<'ctx>) {
    // ThreadSanitizer would take a slot's passing between threads for the program's own ordering.
    for instruction in llvm::module_instructions(library) {
        if Access::of(instruction).is_some_and(|access| access.scope().is_some()) {
            instruction.attach_node("nosanitize", &[]);
        }
    }
    let (builder, ty) = (&Builder::new(library), update.access.ty());
    let define = |name, body: &dyn Fn(&[Value<'ctx>]) -> Option<Value<'ctx>>| {
        let function = library.get_function(name).expect("the routines use it");
        function.set_linkage(Linkage::Internal);
        builder.move_to_end(library.get_context().append_basic_block(function, ""));
        builder.return_value(body(&llvm::parameters(function)));
        function
    };
    let word = builder.integer_type(update.access.pointer().ty().bits(library));
    let cell_bytes = define("cell_bytes", &|_| Some(word.constant(ty.bits(library) as i64 / 8)));
    let identity = define("identity", &|_| Some(to_total(builder, update.identity(builder))));
    let join = define("join", &|totals| {
        let [one, other] = [0, 1].map(|index| from_total(builder, totals[index], ty));
        Some(to_total(builder, update.join(builder, one, other)))
    });
    let apply = define("apply", &|operands| {
        update.apply(builder, operands[0], from_total(builder, operands[1], ty));
        None
    });
    llvm::instructions(apply).for_each(keep_only_options);

    let user = update.instruction().function();
    definitions(library).into_iter().for_each(|function| inherit(INHERITED, user, function));
    inherit(SANITIZERS, user, apply);
    for function in [cell_bytes, identity, join, apply] {
        let calls: Vec<_> =
            Value::from(function).users().filter_map(Value::as_instruction).collect();
        // LLVM refuses to inline a sanitized function in one that is not.
        calls.into_iter().for_each(|call| _ = llvm::inline_call(call));
        llvm::erase_unused(function);
    }
    for function in definitions(library) {
        let noinline = Attribute::get_named_enum_kind_id("noinline");
        let noinline = library.get_context().create_enum_attribute(noinline, 0);
        function.add_attribute(AttributeLoc::Function, noinline);
        llvm::run_function_passes(function, c"instsimplify,simplifycfg");
    }
}

/// The routine's atomic serves many lines of source, so it keeps nothing that is about one.
fn keep_only_options(instruction: InstructionValue) {
    let context = instruction.context();
    let tags: Vec<_> = options(&Tags::of(context), instruction).collect();
    (0..llvm::metadata_kinds(context).len()).for_each(|kind| instruction.attach(kind as u32, None));
    for (tag, node) in tags {
        instruction.attach(context.get_kind_id(tag.name()), Some(node));
    }
}

fn options<'ctx>(
    tags: &Tags,
    atomic: InstructionValue<'ctx>,
) -> impl Iterator<Item = (Tag, Metadata<'ctx>)> {
    tags.on(atomic).filter(|(tag, _)| *tag != Tag::Location)
}

fn definitions<'ctx>(module: &Module<'ctx>) -> Vec<FunctionValue<'ctx>> {
    module.get_functions().filter(|function| function.count_basic_blocks() > 0).collect()
}

fn inherit(names: &[&str], from: FunctionValue, to: FunctionValue) {
    for name in names {
        to.remove_string_attribute(AttributeLoc::Function, name);
        attribute(from, name).inspect(|&own| to.add_attribute(AttributeLoc::Function, own));
    }
}

fn attribute(function: FunctionValue, name: &str) -> Option<Attribute> {
    match Attribute::get_named_enum_kind_id(name) {
        0 => function.get_string_attribute(AttributeLoc::Function, name),
        kind => function.get_enum_attribute(AttributeLoc::Function, kind),
    }
}
