//! The atomics in a call: of inline assembly, of a target's builtin, or of the atomic library.

use atomcc_rules::model::{Operation, Spelling, WrittenAtomic};
use atomcc_rules::rules::assembly::{self, AssemblyReading};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::processor;
use crate::llvm::{self, Access, AccessKind, Call, InstructionExt, Opcode, Shape, Value};

/// A call that holds an atomic, or may.
pub struct AtomicCall<'ctx> {
    pub call: Call<'ctx>,
    pub spelling: Spelling,
    pub atomics: Vec<WrittenAtomic>,
    /// Why it may hold more than these.
    pub doubt: Option<&'static str>,
}

impl<'ctx> AtomicCall<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        let call = Call::of(instruction)?;
        if let Some(text) = call.assembly() {
            let arch = processor::arch(&instruction.triple());
            let AssemblyReading { atomics, doubt } = assembly::read(&text, arch);
            let spelling = Spelling::Assembly;
            return (!atomics.is_empty() || doubt.is_some()).then_some(Self {
                call,
                spelling,
                atomics,
                doubt,
            });
        }
        let callee =
            llvm::called_function(instruction).filter(|callee| callee.count_basic_blocks() == 0)?;
        let (spelling, atomic) = assembly::read_call(callee.get_name().to_str().ok()?)?;
        let doubt = atomic.is_exclusive.then_some("it is one half of an LL/SC sequence");
        Some(Self { call, spelling, atomics: vec![atomic], doubt })
    }

    /// Its first atomic that both reads and writes.
    pub fn update(&self) -> Option<WrittenAtomic> {
        self.atomics.iter().copied().find(|atomic| atomic.operation.modifies())
    }

    /// The pointer to the cell of one of its atomics, if the call names one.
    pub fn address(&self, atomic: &WrittenAtomic) -> Option<Value<'ctx>> {
        let is_pointer = |value: &Value| value.ty().shape() == Shape::Pointer;
        let arguments = self.call.arguments();
        let named = match (atomic.address, self.spelling) {
            (Some(number), Spelling::Assembly) => self.call.assembly_operand(number)?,
            (Some(index), _) => *arguments.get(index)?,
            // x86's assembly has its operand in memory as a plain `$0`.
            (None, Spelling::Assembly) => arguments.into_iter().find(is_pointer)?,
            (None, _) => return None,
        };
        let is_converted = named.opcode() == Some(Opcode::LLVMPtrToInt);
        named.operands().next().filter(|_| is_converted).or(Some(named)).filter(is_pointer)
    }
}

/// A compare-exchange, however it is spelled.
pub struct Exchange<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    pub address: Option<Value<'ctx>>,
    /// What it is given besides the address. The library takes its values through pointers.
    pub inputs: Vec<Value<'ctx>>,
}

impl<'ctx> Exchange<'ctx> {
    pub fn of(instruction: InstructionValue<'ctx>) -> Option<Self> {
        if let Some(access) = Access::of(instruction) {
            let (address, inputs) = (Some(access.pointer()), vec![access.value()]);
            return (access.kind() == AccessKind::CompareExchange).then_some(Self {
                instruction,
                address,
                inputs,
            });
        }
        let call = AtomicCall::of(instruction)?;
        let atomic =
            call.atomics.iter().find(|atomic| atomic.operation == Operation::CompareExchange)?;
        let (address, mut inputs) = (call.address(atomic), call.call.arguments());
        inputs.retain(|&input| Some(input) != address);
        Some(Self { instruction, address, inputs })
    }
}

/// Whether an instruction that is no `atomicrmw` may turn out to be a loop or a library call.
pub fn may_not_be_native(instruction: InstructionValue, module: &Module) -> bool {
    let Some(access) = Access::of(instruction) else {
        return AtomicCall::of(instruction).is_some();
    };
    let bits = || access.ty().bits(module);
    match access.kind() {
        AccessKind::Update => false,
        AccessKind::CompareExchange => true,
        _ => access.scope().is_some() && bits() > u64::from(access.alignment().min(8)) * 8,
    }
}
