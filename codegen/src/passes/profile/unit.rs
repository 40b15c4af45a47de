//! What a module defines for the runtime, and declares of it.

use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, FunctionValue};
use inkwell::{AddressSpace, ThreadLocalMode};
use xxhash_rust::xxh3::xxh3_64;

use crate::ir::probe::Probe;
use crate::ir::runtime;
use crate::llvm::{self, Value};

/// Of the runtime's `Counter`, in bytes.
pub const COUNTER_SIZE: usize = 64;

pub struct Unit<'ctx> {
    /// The runtime's `Unit`.
    pub description: Value<'ctx>,
    /// A thread-local pointer to the first probe's counter.
    pub counters: Value<'ctx>,
    pub refill: FunctionValue<'ctx>,
}

impl<'ctx> Unit<'ctx> {
    pub fn define(module: &Module<'ctx>, probes: &[Probe]) -> Self {
        let context = module.get_context();
        let (word, pointer) = (context.i64_type(), context.ptr_type(AddressSpace::default()));
        let define = |name: &str, value: BasicValueEnum<'ctx>| {
            let name = format!("__atomcc_profile_{name}");
            let global = module.add_global(value.get_type(), None, &name);
            global.set_linkage(Linkage::Internal);
            global.set_initializer(&value);
            global
        };
        let json = serde_json::to_vec(probes).expect("it is plain data");
        let text = define("description", context.const_string(&json, false).into());
        text.set_constant(true);
        let words = (probes.len() * COUNTER_SIZE / 8) as u32;
        let spares = define("spares", word.array_type(words).const_zero().into());
        let number = |value: u64| word.const_int(value, false).into();
        let fields = [
            number(xxh3_64(&json)),
            number(probes.len() as u64),
            spares.as_pointer_value().into(),
            text.as_pointer_value().into(),
            number(json.len() as u64),
        ];
        let unit = define("unit", context.const_struct(&fields, false).into());
        unit.set_constant(true);
        let counters = define("counters", spares.as_pointer_value().into());
        counters.set_thread_local_mode(Some(thread_local_mode(module)));

        let parameters = [
            pointer.into(),
            pointer.into(),
            pointer.into(),
            word.into(),
            pointer.into(),
            word.into(),
        ];
        let refill = runtime::declare(
            module,
            "__atomcc_profile_refill",
            pointer.fn_type(&parameters, false),
        );
        llvm::add_attribute(refill, "cold");
        Self { description: unit.into(), counters: counters.into(), refill }
    }
}

/// The usual way to a shared library's variable may call `malloc`, so an allocator takes another.
fn thread_local_mode(module: &Module) -> ThreadLocalMode {
    let direct = ThreadLocalMode::InitialExecTLSModel;
    let is_allocator =
        module.get_function("malloc").is_some_and(|own| own.count_basic_blocks() > 0)
            || module.get_globals().any(|global| global.get_thread_local_mode() == Some(direct));
    if is_allocator { direct } else { ThreadLocalMode::GeneralDynamicTLSModel }
}
