//! What the functions of the C and C++ libraries do to memory.

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use self::Deed::*;
use super::interface::Touch;
use super::locals::Locals;
use super::places::Places;
use crate::llvm::{self, Call, Effects, MemIntrinsic, MemOperand, Opcode, Shape, Value};

/// Each names arguments by their indices: that of an address, and those whose product is a size.
#[derive(Clone, Copy)]
enum Deed {
    Reads(usize, &'static [usize]),
    Writes(usize, &'static [usize]),
    Frees(usize, &'static [usize]),
    Allocates(&'static [usize]),
    /// It stores the address of what it allocates, and gives 0.
    AllocatesInto(usize, &'static [usize]),
    /// It ends the process with no more ado.
    Exits,
}

const COPY: &[Deed] = &[Writes(0, &[2]), Reads(1, &[2])];
const SET: &[Deed] = &[Writes(0, &[2])];

/// The functions that LLVM turns into plain accesses, so that `combine` applies nothing before them.
#[rustfmt::skip]
const PLAIN: &[(&[&str], &[Deed])] = &[
    (&["memcpy", "memmove", "mempcpy", "__memcpy_chk", "__memmove_chk"], COPY),
    (&["memset", "__memset_chk"],  SET),
    (&["bzero"],                   &[Writes(0, &[1])]),
    (&["memcmp", "bcmp"],          &[Reads(0, &[2]), Reads(1, &[2])]),
];

#[rustfmt::skip]
const OTHERS: &[(&[&str], &[Deed])] = &[
    (&["explicit_bzero"],          &[Writes(0, &[1])]),
    (&["fwrite"],                  &[Reads(0, &[1, 2])]),
    (&["write", "pwrite"],         &[Reads(1, &[2])]),
    (&["qsort"],                   &[Reads(0, &[1, 2])]),
    (&["__atomic_store"],          &[Writes(1, &[0])]),
    (&["malloc", "valloc", "_Znwm", "_Znam"], &[Allocates(&[0])]),
    (&["calloc"],                  &[Allocates(&[0, 1])]),
    (&["aligned_alloc", "memalign", "mmap", "mmap64"], &[Allocates(&[1])]),
    (&["posix_memalign"],          &[AllocatesInto(0, &[2])]),
    (&["realloc"],                 &[Frees(0, &[]), Allocates(&[1])]),
    (&["reallocarray"],            &[Frees(0, &[]), Allocates(&[1, 2])]),
    (&["free", "_ZdlPv", "_ZdaPv"], &[Frees(0, &[])]),
    (&["munmap", "_ZdlPvm", "_ZdaPvm"], &[Frees(0, &[1])]),
    (&["_exit", "_Exit", "quick_exit"], &[Exits]),
];

/// How the names of the other forms of `new` and `delete` end.
const OPERATOR_TAGS: [&str; 2] = ["RKSt9nothrow_t", "St11align_val_t"];

/// The most bytes that an allocator which is known only by its name is taken to give.
const MAX_GUESSED_SIZE: u64 = 1 << 26;

/// Whether the call only copies, fills or compares.
pub fn is_plain(call: InstructionValue) -> bool {
    MemIntrinsic::of(call).is_some() || find(PLAIN, call).is_some()
}

/// Whether the call may give a new object, of which the runtime does not hear.
pub fn may_allocate_unseen(call: InstructionValue) -> bool {
    let has_body = llvm::called_function(call).is_some_and(|it| it.count_basic_blocks() > 0);
    llvm::is_call(call) && !has_body && Effects::of(call).writes && find(OTHERS, call).is_none()
}

pub fn instrument<'ctx>(
    call: InstructionValue<'ctx>,
    locals: &Locals<'ctx>,
    places: &Places<'_, 'ctx>,
) {
    let (runtime, builder) = (places.runtime, places.runtime.builder);
    let Some(arguments) = Call::of(call).map(Call::arguments) else { return };
    if Effects::of(call).returns_twice {
        let depth = runtime.call("depth", &[]);
        runtime.move_after(call).inspect(|()| _ = runtime.call("land", &[depth, places.of(call)]));
    }
    let deeds = match MemIntrinsic::of(call) {
        Some(MemIntrinsic::Set) => Some(SET),
        Some(_) => Some(COPY),
        None => find(PLAIN, call).or_else(|| find(OTHERS, call)),
    };
    if deeds.is_none() && seems_to_allocate(call) && runtime.move_after(call).is_some() {
        let numbers = arguments.iter().filter(|&&it| is_size(it, builder.module()));
        let largest = |a, b| builder.binary_intrinsic("llvm.umax", a, b);
        let size = numbers.map(|&it| runtime.widen(it)).fold(runtime.number(1), largest);
        let size = builder.binary_intrinsic("llvm.umin", size, runtime.number(MAX_GUESSED_SIZE));
        runtime.call("declare", &[call.into(), size]);
    }
    let size = |factors: &[usize]| {
        let factors = factors.iter().map(|&index| runtime.widen(arguments[index]));
        factors.reduce(|a, b| builder.binary(Opcode::LLVMMul, a, b)).unwrap_or(runtime.number(0))
    };
    for &deed in deeds.into_iter().flatten().filter(|deed| deed.fits(call, &arguments)) {
        builder.move_before(call);
        match deed {
            Reads(at, _) | Writes(at, _) if !locals.may_be_updated(arguments[at]) => {}
            Reads(at, by) => runtime.access(arguments[at], size(by), Touch::Read, places.of(call)),
            Writes(at, by) => {
                runtime.access(arguments[at], size(by), Touch::Write, places.of(call))
            }
            Frees(at, by) => _ = runtime.call("free", &[arguments[at], size(by), places.of(call)]),
            Allocates(by) if runtime.move_after(call).is_some() => {
                runtime.call("allocate", &[call.into(), size(by)]);
            }
            AllocatesInto(at, by) if runtime.move_after(call).is_some() => {
                let (slot, status) = (arguments[at], Value::from(call));
                let is_done =
                    builder.compare(llvm::IntPredicate::LLVMIntEQ, status, status.ty().null());
                let stored = builder.load(MemOperand::plain(slot, 1), slot.ty()).into();
                let address = builder.select(is_done, stored, slot.ty().null());
                runtime.call("allocate", &[address, size(by)]);
            }
            Allocates(_) | AllocatesInto(..) => {}
            Exits => {
                let status = runtime.call("status", &[size(&[0])]);
                let status = builder.cast(Opcode::LLVMTrunc, status, arguments[0].ty());
                Value::from(call).set_operand(0, status);
            }
        }
    }
}

/// A wrong guess costs at most a report that is missed, while an unknown allocator could cause a false one.
fn seems_to_allocate(call: InstructionValue) -> bool {
    let (result, callee) = (Value::from(call).ty(), llvm::called_function(call));
    let is_named_so = |callee| {
        let is_candidate = llvm::name_of(callee).to_lowercase().contains("alloc");
        // `get_allocator` allocates nothing.
        is_candidate && plain_name(callee).to_lowercase().replace("allocator", "").contains("alloc")
    };
    result.shape() == Shape::Pointer
        && result.address_space() == Some(0)
        && (llvm::call_has(call, "allocsize") || callee.is_some_and(is_named_so))
}

/// Without its scope and its parameters.
fn plain_name(function: FunctionValue) -> String {
    let name = llvm::demangle(&llvm::name_of(function));
    name.split('(').next().and_then(|it| it.rsplit("::").next()).unwrap_or_default().into()
}

fn is_size(argument: Value, module: &Module) -> bool {
    argument.ty().shape() == Shape::Integer && [32, 64].contains(&argument.ty().bits(module))
}

/// A program may have a function of its own by one of these names, except for an allocator's.
fn find(table: &[(&[&str], &'static [Deed])], call: InstructionValue) -> Option<&'static [Deed]> {
    let callee = llvm::called_function(call)?;
    let symbol = callee.get_name().to_str().ok()?;
    let name =
        OPERATOR_TAGS.iter().fold(symbol, |name, tag| name.strip_suffix(tag).unwrap_or(name));
    let (_, deeds) = table.iter().find(|(names, _)| names.contains(&name))?;
    let allocates = matches!(deeds[0], Frees(..) | Allocates(_));
    (allocates || callee.count_basic_blocks() == 0).then_some(deeds)
}

impl Deed {
    /// Whether the call has the types that the library's function has.
    fn fits(self, call: InstructionValue, arguments: &[Value]) -> bool {
        let is_address =
            |it: &Value| it.ty().shape() == Shape::Pointer && it.ty().address_space() == Some(0);
        let is_number = |it: &Value| it.ty().shape() == Shape::Integer;
        let (address, factors) = match self {
            Reads(at, by) | Writes(at, by) | Frees(at, by) => (arguments.get(at).copied(), by),
            AllocatesInto(at, by) => {
                (arguments.get(at).copied().filter(|_| is_number(&call.into())), by)
            }
            Allocates(by) => (Some(call.into()), by),
            Exits => return arguments.first().is_some_and(is_number),
        };
        address.is_some_and(|it| is_address(&it))
            && factors.iter().all(|&index| arguments.get(index).is_some_and(is_number))
    }
}
