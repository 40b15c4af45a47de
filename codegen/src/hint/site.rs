//! A hinted access, as far as the rules are concerned.

use inkwell::values::InstructionValue;

use crate::decide::predict;
use crate::llvm::{self, Access, AccessKind, InstructionExt, Origin, Shape, Type, Value};
use crate::origin::{real_space, roots};
use crate::read::{Environment, Reader};
use crate::rules::Strategy;
use crate::site::Space;

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub form: Form,
    pub space: Space,
    /// The pointer is in address space 0.
    pub flat: bool,
    pub volatile: bool,
    pub atomic: bool,
    /// The size of a scalar or a fixed vector of whole bytes; 0 for anything else.
    pub bytes: u64,
    pub alignment: u32,
    pub scalar_float: bool,
    /// It stores a vector of zeros.
    pub zero_vector: bool,
    /// It is an `llvm.vp.load` or an `llvm.vp.store`.
    pub predicated: bool,
    /// It is an update that is one instruction of its own size.
    pub native: bool,
    pub unoptimized: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Load,
    Store,
    Update,
    CompareExchange,
    /// A `memmove` too long to load whole before storing.
    Move,
    /// Any other call.
    Call,
}

/// Whether an address is one that the instruction only reads through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Read,
    Write,
}

/// The addresses of the instructions that the optimiser makes out of one another.
pub fn sides(instruction: InstructionValue) -> Vec<(Side, u32)> {
    let sides: &[Side] = match Access::of(instruction) {
        Some(access) if access.kind() == AccessKind::Load => &[Side::Read],
        Some(_) => &[Side::Write],
        None if !llvm::is_call(instruction) => &[],
        None if is_atom(instruction) => &[Side::Write],
        None => {
            let callee = instruction.callee().unwrap_or_default();
            match callee.split('.').collect::<Vec<_>>()[..] {
                ["llvm", "memcpy" | "memmove", ..] => &[Side::Write, Side::Read],
                ["llvm", "masked" | "vp", "load" | "gather", ..] => &[Side::Read],
                ["llvm", "masked" | "vp", "store" | "scatter", ..] => &[Side::Write],
                ["llvm", "memset", ..] => &[Side::Write],
                _ => &[],
            }
        }
    };
    let mut addresses = llvm::address_operands(instruction);
    // A vector store's first argument is its data, which may be pointers.
    if instruction.callee().is_some_and(|it| it.contains(".store.") || it.contains(".scatter.")) {
        addresses.retain(|&index| index != 0);
    }
    sides.iter().copied().zip(addresses).collect()
}

/// What ends the assembly that an `atomicrmw` becomes on NVPTX.
pub const ATOM_OPERANDS: &str = " $0, [$1], $2;";

pub fn is_atom(instruction: InstructionValue) -> bool {
    llvm::assembly_of(instruction).is_some_and(|(text, _)| {
        let name = text.strip_suffix(ATOM_OPERANDS).unwrap_or_default();
        name.starts_with("atom.") && !name.contains(|it: char| it.is_whitespace() || it == ';')
    })
}

pub fn operand(instruction: InstructionValue<'_>, index: u32) -> Value<'_> {
    Value::from(instruction).operands().nth(index as usize).expect("the operand exists")
}

impl Site {
    /// The site of one address of an instruction. A memory intrinsic reads as a call.
    pub fn of<'ctx>(
        instruction: InstructionValue<'ctx>,
        address: u32,
        reader: &Reader<'_, 'ctx>,
        environment: &Environment<'ctx>,
    ) -> Self {
        let call = Self {
            form: Form::Call,
            space: space(operand(instruction, address), environment),
            flat: operand(instruction, address).ty().address_space() == Some(0),
            volatile: false,
            atomic: false,
            bytes: 0,
            alignment: 1,
            scalar_float: false,
            zero_vector: false,
            predicated: false,
            native: false,
            unoptimized: reader.machine.unoptimized || environment.has("optnone"),
        };
        let size =
            |ty: Type| Some(ty.bits(reader.module)).filter(|it| it % 8 == 0).unwrap_or(0) / 8;
        let Some(access) = Access::of(instruction) else {
            let callee = instruction.callee().unwrap_or_default();
            return match () {
                _ if !sides(instruction).iter().any(|it| it.1 == address) => call,
                _ if callee.starts_with("llvm.vp.load.") => call.predicated(Form::Load),
                _ if callee.starts_with("llvm.vp.store.") => call.predicated(Form::Store),
                _ if is_atom(instruction) => {
                    let bytes = size(Value::from(instruction).ty());
                    Self { form: Form::Update, atomic: true, native: true, bytes, ..call }
                }
                _ => call,
            };
        };
        let (ty, bytes) = (access.ty(), size(access.ty()));
        let is_native = || {
            let site = reader.site(access, environment, |tag| !tag.is_ours()).ok();
            let decision = site.and_then(|it| predict(&it, &environment.processor).ok());
            // The backend orders a 128-bit exchange in its own way.
            bytes <= 8 && decision.is_some_and(|it| it.rule.strategy == Strategy::Native)
        };
        Self {
            form: match access.kind() {
                AccessKind::Load => Form::Load,
                AccessKind::Store => Form::Store,
                AccessKind::Update => Form::Update,
                AccessKind::CompareExchange => Form::CompareExchange,
            },
            volatile: access.is_volatile(),
            atomic: access.scope().is_some(),
            bytes,
            alignment: access.alignment(),
            scalar_float: !matches!(ty.shape(), Shape::Integer | Shape::Pointer | Shape::Vector(_)),
            zero_vector: access.kind() == AccessKind::Store
                && matches!(ty.shape(), Shape::Vector(_))
                && access.value().is_zero(),
            native: access.kind() == AccessKind::Update && is_native(),
            ..call
        }
    }

    fn predicated(self, form: Form) -> Self {
        Self { form, predicated: true, ..self }
    }
}

/// The pointer's space. One that may come from either of two is in whichever is not global.
fn space<'ctx>(pointer: Value<'ctx>, environment: &Environment<'ctx>) -> Space {
    let (function, target) = (environment.function, environment.processor.arch.target());
    let of_root = |root: Value| match root.origin() {
        Origin::Argument { by_value: true, .. } => target.stack(),
        _ => real_space(root, function, target),
    };
    match real_space(pointer, function, target) {
        Space::Generic => {
            let mut spaces = roots(pointer, |_| false).into_iter().map(of_root);
            spaces
                .find(|it| !matches!(it, Space::Generic | Space::Global))
                .unwrap_or(Space::Generic)
        }
        known => known,
    }
}
