//! Builds the calls of the runtime, and the constants that they take.

use std::cell::RefCell;
use std::collections::HashMap;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, FunctionValue, GlobalValue, InstructionValue};
use inkwell::{AddressSpace, GlobalVisibility};
use xxhash_rust::xxh3::xxh3_64;

use super::interface::Touch;
use crate::llvm::{self, Builder, InstructionExt, Opcode, Shape, Value, Variable, version};

pub const PREFIX: &str = "__atomcc_check_";
const START: &str = "__atomcc_check_start_1";

/// The entries that give a number.
const WITH_RESULT: [&str; 4] = ["depth", "enter", "status", "thread"];

/// The entries whose first argument is an address in the program, which they only note.
const WITH_ADDRESS: [&str; 6] = ["access", "allocate", "declare", "free", "gather", "update"];

pub struct Runtime<'a, 'ctx> {
    pub builder: &'a Builder<'a, 'ctx>,
    texts: RefCell<HashMap<String, GlobalValue<'ctx>>>,
}

/// Has the program start the runtime. Returns false if it does so already.
pub fn start(module: &Module) -> bool {
    crate::ir::runtime::start(module, START)
}

impl<'a, 'ctx> Runtime<'a, 'ctx> {
    pub fn new(builder: &'a Builder<'a, 'ctx>) -> Self {
        Self { builder, texts: RefCell::default() }
    }

    /// Each operand is a pointer or has 64 bits.
    pub fn call(&self, entry: &str, operands: &[Value<'ctx>]) -> Value<'ctx> {
        let known = self.builder.module().get_function(&format!("{PREFIX}{entry}"));
        self.builder.call(known.unwrap_or_else(|| self.declare(entry, operands)), operands)
    }

    /// Calls an entry whose last argument is the runtime's state for this thread.
    pub fn call_in_thread(&self, entry: &str, operands: &[Value<'ctx>]) -> Value<'ctx> {
        self.call(entry, &[operands, &[self.call("thread", &[])]].concat())
    }

    pub fn access(&self, at: Value<'ctx>, size: Value<'ctx>, touch: Touch, place: Value<'ctx>) {
        self.call("access", &[at, size, self.number(touch as u64), place]);
    }

    pub fn number(&self, value: u64) -> Value<'ctx> {
        self.builder.integer_type(64).constant(value.cast_signed())
    }

    /// An unsigned integer, as 64 bits.
    pub fn widen(&self, value: Value<'ctx>) -> Value<'ctx> {
        self.builder.cast(Opcode::LLVMZExt, value, self.builder.integer_type(64))
    }

    pub fn text(&self, text: &str) -> GlobalValue<'ctx> {
        let bytes = || self.builder.context().const_string(text.as_bytes(), true);
        let define = || self.constant("place", bytes().into(), 1);
        *self.texts.borrow_mut().entry(text.into()).or_insert_with(define)
    }

    /// The runtime's `Site`: its two places, and then its numbers.
    pub fn site(&self, places: [Option<&str>; 2], numbers: &[u64]) -> Value<'ctx> {
        let context = self.builder.context();
        let null = context.ptr_type(AddressSpace::default()).const_null();
        let places = places.map(|it| it.map_or(null, |it| self.text(it).as_pointer_value()).into());
        let numbers = numbers.iter().map(|&it| context.i64_type().const_int(it, false).into());
        let fields: Vec<_> = places.into_iter().chain(numbers).collect();
        self.constant("site", context.const_struct(&fields, false).into(), 8).into()
    }

    /// A word for each thread. The copies in objects and libraries are merged just as the inline
    /// functions are that use it.
    pub fn thread_local(&self, name: &str, first: u64) -> Variable<'ctx> {
        let (builder, module, name) =
            (self.builder, self.builder.module(), &format!("{PREFIX}{name}"));
        let global = module.get_global(name).unwrap_or_else(|| {
            let word = builder.context().i64_type();
            let global = module.add_global(word, None, name);
            global.set_initializer(&word.const_int(first, false));
            global.set_linkage(Linkage::LinkOnceODR);
            global.set_comdat(module.get_or_insert_comdat(name));
            global.set_thread_local(true);
            global
        });
        let ty = [builder.pointer_type(0)];
        let address = builder.call_intrinsic("llvm.threadlocal.address", &ty, &[global.into()]);
        Variable { address, ty: builder.integer_type(64) }
    }

    /// Tells this translation unit from others.
    pub fn unit(&self) -> u64 {
        xxh3_64(self.builder.module().get_source_file_name().to_bytes()).max(1)
    }

    /// The same, or 0 if the linker may take the function from another.
    pub fn unit_of(&self, function: FunctionValue) -> u64 {
        if is_shared(function) { 0 } else { self.unit() }
    }

    /// Goes to where a call has returned, and keeps its place in the source. Fails if no code may
    /// stand there.
    pub fn move_after(&self, call: InstructionValue<'ctx>) -> Option<()> {
        let next = match Value::from(call).opcode()? {
            Opcode::LLVMInvoke => {
                let (from, to) = (call.get_parent()?, llvm::successors(call)[0]);
                llvm::first_non_phi(llvm::split_edges(&[from], to, c".returned"))
            }
            _ if llvm::is_must_tail(call) => return None,
            _ => call.get_next_instruction()?,
        };
        self.builder.move_before(next);
        Some(())
    }

    /// Goes to the first place for code at or after an instruction that starts a block's body.
    pub fn move_to_body(&self, first: InstructionValue<'ctx>) {
        let is_pad = Value::from(first).opcode() == Some(Opcode::LLVMLandingPad);
        self.builder.move_before(first.get_next_instruction().filter(|_| is_pad).unwrap_or(first));
    }

    /// Goes to the start of a function, past its variables.
    pub fn move_to_entry(&self, function: FunctionValue<'ctx>) {
        let first = llvm::instructions(function).find(|&it| !Value::from(it).is_alloca());
        self.builder.move_before(first.expect("the function has a body"));
    }

    fn constant(&self, name: &str, value: BasicValueEnum<'ctx>, align: u32) -> GlobalValue<'ctx> {
        let module = self.builder.module();
        let global = module.add_global(value.get_type(), None, &format!("atomcc.check.{name}"));
        global.set_initializer(&value);
        global.set_linkage(Linkage::Private);
        global.set_constant(true);
        global.set_unnamed_addr(true);
        global.set_alignment(align);
        global
    }

    /// LLVM is to optimise and inline the program's code as if the call were not there.
    fn declare(&self, entry: &str, operands: &[Value<'ctx>]) -> FunctionValue<'ctx> {
        let context = self.builder.context();
        let (word, pointer) = (context.i64_type(), context.ptr_type(AddressSpace::default()));
        let ty = |it: &Value| {
            if it.ty().shape() == Shape::Pointer { pointer.into() } else { word.into() }
        };
        let parameters: Vec<_> = operands.iter().map(ty).collect();
        let signature = if WITH_RESULT.contains(&entry) {
            word.fn_type(&parameters, false)
        } else {
            context.void_type().fn_type(&parameters, false)
        };
        let function =
            self.builder.module().add_function(&format!("{PREFIX}{entry}"), signature, None);
        function.as_global_value().set_visibility(GlobalVisibility::Hidden);
        let named = |name, value| {
            context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
        };
        let is_free = context.create_string_attribute("call-inline-cost", "0");
        let effects = match entry {
            "thread" => [named("memory", 0), named("speculatable", 0)],
            _ => [named("memory", version::TOUCHES_OWN_MEMORY), named("nomerge", 0)],
        };
        for attribute in
            effects.into_iter().chain([named("nounwind", 0), named("willreturn", 0), is_free])
        {
            function.add_attribute(AttributeLoc::Function, attribute);
        }
        if WITH_ADDRESS.contains(&entry) {
            function.add_attribute(AttributeLoc::Param(0), named("captures", 0));
        }
        function
    }
}

/// Whether other translation units may define the function too.
pub fn is_shared(function: FunctionValue) -> bool {
    !matches!(function.get_linkage(), Linkage::External | Linkage::Internal | Linkage::Private)
}

pub fn is_only_called(function: FunctionValue) -> bool {
    llvm::calls_of(function).count() == Value::from(function).users().count()
}

/// Whether an instruction calls one of these entries.
pub fn calls(instruction: InstructionValue, entries: &[&str]) -> bool {
    let name = instruction.callee().unwrap_or_default();
    name.strip_prefix(PREFIX).is_some_and(|entry| entries.contains(&entry))
}
