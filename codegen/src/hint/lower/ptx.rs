//! PTX's qualifiers. LLVM 22 has no way to ask for them, so the access becomes assembly, and what
//! the backend would have done to it is done here: its space, its width, `.nc` and its ordering.

use std::iter;

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::{alignment_at, reinterpret};
use crate::hint::cargo::Hold;
use crate::hint::site::{ATOM_OPERANDS, Form, Site, operand};
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::*;
use crate::llvm::{
    self, Access, Builder, Effect, InstructionExt, Optimiser, Ordered, Origin, Shape, Value,
    function_attribute,
};
use crate::origin::roots;
use crate::read::{Environment, Machine, Reader};
use crate::site::{Op, Scope, Space};
use crate::target::{Arch, NativeUpdate, nvptx};

/// What an access's hints add to its instruction.
#[derive(Default)]
pub struct Qualifiers<'ctx> {
    pub evictions: Vec<&'static str>,
    pub policy: Option<Value<'ctx>>,
    pub prefetch: &'static str,
}

impl Qualifiers<'_> {
    pub fn is_empty(&self) -> bool {
        self.evictions.is_empty() && self.policy.is_none() && self.prefetch.is_empty()
    }

    fn text(&mut self) -> String {
        self.evictions.sort_unstable();
        let policy = self.policy.map_or("", |_| ".L2::cache_hint");
        [&self.evictions.concat(), policy, self.prefetch].concat()
    }
}

/// The cache policies that a function has made.
#[derive(Default)]
pub struct Policies<'ctx>(Vec<(&'static str, Value<'ctx>)>);

impl<'ctx> Policies<'ctx> {
    /// The policy for an eviction priority, made once, on entry to the function.
    pub fn get(
        &mut self,
        builder: &Builder<'_, 'ctx>,
        function: FunctionValue<'ctx>,
        priority: &'static str,
    ) -> Value<'ctx> {
        if let Some(&(_, policy)) = self.0.iter().find(|it| it.0 == priority) {
            return policy;
        }
        let start =
            llvm::instructions(function).find(|&it| Value::from(it).opcode() != Some(LLVMAlloca));
        builder.move_before(start.expect("the entry block has a terminator"));
        let text = format!("createpolicy.fractional{priority}.b64 $0, 1.0;");
        let word = builder.integer_type(64);
        let policy = builder.run_assembly((&text, "=l"), &[word], &[], Effect::None)[0];
        self.0.push((priority, policy));
        policy
    }
}

/// Joins neighbouring accesses as the backend would, while they are still loads and stores.
pub fn vectorise(module: &Module, machine: &Machine) {
    const PASSES: &std::ffi::CStr =
        c"infer-address-spaces,separate-const-offset-from-gep,early-cse,load-store-vectorizer";
    let triple = llvm::triple(module);
    if machine.unoptimized || Arch::of(&triple) != Some(Arch::Nvptx) {
        return;
    }
    let (hold, mut optimiser) = (Hold::new(module.get_context()), None);
    for function in module.get_functions() {
        let mut hints = llvm::instructions(function).flat_map(|it| hold.peek(it).hints);
        if hints.any(|(_, pair)| pair.key.starts_with("nvvm.")) {
            let setting = |key, own: &String| {
                let named = function_attribute(function, key).filter(|_| machine.cpu.is_empty());
                named.unwrap_or_else(|| own.clone())
            };
            let create = || {
                let cpu = setting("target-cpu", &machine.cpu);
                Optimiser::new(&triple, &cpu, &setting("target-features", &machine.features))
            };
            optimiser.get_or_insert_with(create).iter().for_each(|it| it.run(function, PASSES));
        }
    }
}

/// Replaces a load, a store or an update by assembly with the qualifiers.
pub fn rewrite<'ctx>(
    builder: &Builder<'_, 'ctx>,
    instruction: InstructionValue<'ctx>,
    site: &Site,
    mut qualifiers: Qualifiers<'ctx>,
    reader: &Reader<'_, 'ctx>,
    environment: &Environment<'ctx>,
) {
    builder.move_before(instruction);
    let (hints, policy) = (qualifiers.text(), qualifiers.policy);
    let writer = Writer { builder, site, environment, hints, policy };
    match Access::of(instruction) {
        None => writer.qualify_atom(instruction),
        Some(update) if site.form == Form::Update => writer.update(update),
        Some(access) => {
            let target = environment.processor.arch.target();
            // The verifier reports a scope that the target lacks.
            let scope = access.scope().map(|it| reader.scope(it, target).unwrap_or(Scope::System));
            writer.load_or_store(access, scope);
        }
    }
}

struct Writer<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    site: &'a Site,
    environment: &'a Environment<'ctx>,
    hints: String,
    policy: Option<Value<'ctx>>,
}

impl<'ctx> Writer<'_, 'ctx> {
    fn load_or_store(&self, access: Access<'ctx>, scope: Option<Scope>) {
        let (builder, site, loads) = (self.builder, self.site, self.site.form == Form::Load);
        if access.ordering() == LLVMAtomicOrderingSequentiallyConsistent {
            let fence = format!("fence.sc{};", self.scope(scope));
            builder.run_assembly((&fence, "~{memory}"), &[], &[], Effect::Anything);
        }
        let lane_bytes = self.lane_bytes(access);
        let (lane, count) = (builder.integer_type(lane_bytes * 8), site.bytes / lane_bytes);
        // PTX has no 8-bit registers.
        let register = builder.integer_type(lane_bytes.max(2) * 8);
        let mut lanes = Vec::new();
        if !loads {
            let whole = reinterpret(builder, access.value(), lane.lanes(count));
            let widened = |it| builder.cast(LLVMZExt, builder.lane(whole, it, lane), register);
            lanes.extend((0..count).map(widened));
        }

        let (name, base) = (self.name(access, scope), self.narrowed(access.pointer()));
        let effect = match () {
            _ if site.volatile || site.atomic => Effect::Anything,
            _ if loads => Effect::Reads,
            _ => Effect::Writes,
        };
        let mut done = 0;
        while done < count {
            let offset = done * lane_bytes;
            let group = self.group(lane_bytes, offset, count - done);
            let address = builder.offset(base, builder.integer_type(64).constant(offset as i64));
            let shape = if group == 1 { String::new() } else { format!(".v{group}") };
            let name = format!("{name}{shape}.b{}", lane_bytes * 8);
            let (results, stored) = match loads {
                true => (vec![register; group as usize], &[][..]),
                false => (Vec::new(), &lanes[done as usize..][..group as usize]),
            };
            let loaded = self.instruction(&name, &results, address, stored, effect);
            lanes.extend(loaded.into_iter().map(|it| builder.cast(LLVMTrunc, it, lane)));
            done += group;
        }
        if loads {
            let value = reinterpret(builder, builder.join_lanes(&lanes), access.ty());
            access.instruction().replace_with(value);
        } else {
            access.instruction().erase_from_basic_block();
        }
    }

    /// The size of one register's worth of the value.
    fn lane_bytes(&self, access: Access) -> u64 {
        let Site { bytes, alignment, atomic, .. } = *self.site;
        let natural = match access.ty().shape() {
            Shape::Vector(lane) if !atomic && lane.bits(self.builder.module()) < 64 => 4,
            _ => 8,
        };
        u64::from(alignment_at(alignment, bytes)).min(natural)
    }

    /// How many of the lanes that are left one instruction can take.
    fn group(&self, lane_bytes: u64, offset: u64, left: u64) -> u64 {
        let features = &self.environment.processor.features;
        let has_256_bits = self.site.space == Space::Global
            && features.level("sm_") >= 100
            && features.level("ptx") >= 88;
        let widest = if has_256_bits { 32 } else { 16 };
        let bytes = u64::from(alignment_at(self.site.alignment, offset)).min(widest);
        let most = if lane_bytes < 4 { 4 } else { 8 };
        1 << (bytes / lane_bytes).min(left).min(most).ilog2()
    }

    /// The instruction's name, up to its type.
    fn name(&self, access: Access<'ctx>, scope: Option<Scope>) -> String {
        let loads = self.site.form == Form::Load;
        let ordering = match access.ordering() {
            LLVMAtomicOrderingNotAtomic if self.site.volatile => ".volatile",
            LLVMAtomicOrderingNotAtomic => "",
            LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic => ".relaxed",
            _ if loads => ".acquire",
            _ => ".release",
        };
        let space = match self.site.space {
            Space::Global if loads && ordering.is_empty() && self.is_invariant(access) => {
                ".global.nc"
            }
            Space::Global => ".global",
            _ => "",
        };
        [if loads { "ld" } else { "st" }, ordering, self.scope(scope), space, &self.hints].concat()
    }

    fn scope(&self, scope: Option<Scope>) -> &'static str {
        match scope {
            None => "",
            Some(Scope::System) => ".sys",
            Some(Scope::Cluster) if self.environment.processor.features.level("sm_") >= 90 => {
                ".cluster"
            }
            Some(Scope::Cluster | Scope::Device) => ".gpu",
            Some(Scope::Workgroup | Scope::Wavefront | Scope::Single) => ".cta",
        }
    }

    /// Whether nothing writes what the load reads for as long as the kernel runs.
    fn is_invariant(&self, load: Access<'ctx>) -> bool {
        let (function, target) =
            (self.environment.function, self.environment.processor.arch.target());
        let is_unchanging = |&root: &Value<'ctx>| {
            matches!(root.origin(), Origin::Global { constant: true })
                || llvm::is_unchanging_parameter(function, root)
        };
        let roots = roots(load.pointer(), |_| false);
        load.instruction()
            .attachment(self.builder.context().get_kind_id("invariant.load"))
            .is_some()
            || !self.site.unoptimized
                && target.is_kernel(function.get_call_conventions())
                && !roots.is_empty()
                && roots.iter().all(is_unchanging)
    }

    /// The pointer in the global space, if that is where it is known to point.
    fn narrowed(&self, pointer: Value<'ctx>) -> Value<'ctx> {
        let space = self.environment.processor.arch.target().address_space(self.site.space);
        space.map_or(pointer, |it| {
            self.builder.cast(LLVMAddrSpaceCast, pointer, self.builder.pointer_type(it))
        })
    }

    /// Builds `name results, [address], sources, policy;` with those that there are.
    fn instruction(
        &self,
        name: &str,
        results: &[llvm::Type<'ctx>],
        address: Value<'ctx>,
        sources: &[Value<'ctx>],
        effect: Effect,
    ) -> Vec<Value<'ctx>> {
        let mut numbers = (0..).map(|it: u32| format!("${it}"));
        let mut registers = |count: usize| {
            let list = numbers.by_ref().take(count).collect::<Vec<_>>().join(", ");
            if count > 1 { format!("{{{list}}}") } else { list }
        };
        let mut fields = vec![registers(results.len()), format!("[{}]", registers(1))];
        fields.extend([registers(sources.len()), registers(self.policy.iter().len())]);
        fields.retain(|it| !it.is_empty());
        let text = format!("{name} {};", fields.join(", "));

        let operands: Vec<_> =
            iter::once(address).chain(sources.iter().copied()).chain(self.policy).collect();
        let class = |ty: llvm::Type| {
            nvptx::register(ty.bits(self.builder.module())).expect("the lane fits a register")
        };
        let outputs = results.iter().map(|&it| format!("={},", class(it)));
        let inputs = operands.iter().map(|it| format!("{},", class(it.ty())));
        let constraints = outputs.chain(inputs).collect::<String>() + "~{memory}";
        self.builder.run_assembly((&text, &constraints), results, &operands, effect)
    }

    /// An `atomicrmw` that is still here gets the `atom` that the backend would give it, which is
    /// relaxed and device-wide. Atomic lowering has spelled out each that must be more.
    fn update(&self, update: Access<'ctx>) {
        let (builder, processor) = (self.builder, &self.environment.processor);
        let (op, operand) = match (update.operation().into(), update.value()) {
            (Op::Sub, by) => (Op::Add, builder.binary(LLVMSub, by.ty().constant(0), by)),
            same => same,
        };
        let at = Ordered {
            pointer: self.narrowed(update.pointer()),
            alignment: update.alignment(),
            ordering: LLVMAtomicOrderingMonotonic,
            scope: 0,
            volatile: false,
        };
        let native = NativeUpdate { op, at, scope: Scope::Device, operand };
        let old = processor.arch.target().assemble(builder, &native, &processor.features);
        let old = old.expect("the target can spell its native updates");
        let mut made = iter::once(old).chain(old.operands()).flat_map(Value::as_instruction);
        let atom = made.find(|&it| llvm::is_call(it)).expect("the result comes from assembly");
        update.instruction().replace_with(old);
        builder.move_before(atom);
        self.qualify_atom(atom);
    }

    fn qualify_atom(&self, atom: InstructionValue<'ctx>) {
        let (text, _) = llvm::assembly_of(atom).expect("the rule needs an update");
        let (name, ty) = text.trim_end_matches(ATOM_OPERANDS).rsplit_once('.').expect("atom.TYPE");
        let (name, result) = (format!("{name}{}.{ty}", self.hints), Value::from(atom).ty());
        let (address, source) = (operand(atom, 0), operand(atom, 1));
        atom.replace_with(
            self.instruction(&name, &[result], address, &[source], Effect::Anything)[0],
        );
    }
}
