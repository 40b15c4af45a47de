//! Verifies a module's atomic metadata, and its accesses against their memory spaces.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AccessRequest, MemoryOp, Op, Severity, Ty};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::convert::{memory_op, op_of, ty_of};
use crate::ir::early_exit::EarlyExit;
use crate::ir::events::Listener;
use crate::ir::metadata::{Tag, Tags, parse_combine, parse_location, parse_lowering};
use crate::ir::pointer::{declared_space, is_constant_global, real_space};
use crate::ir::reader::{Environment, Machine, Reader};
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Access, AccessKind, InstructionExt, Metadata, Opcode, Value};

/// Checks atomic metadata and, on an architecture that has rules, every access and cast.
pub fn everything<'ctx>(module: &Module<'ctx>, machine: &Machine, events: &dyn Listener<'ctx>) {
    let mut reader = Reader::new(module, machine);
    let verifier = Verifier::new(module, |_| true);
    for function in module.get_functions().filter(|f| f.get_first_basic_block().is_some()) {
        events.enter(function);
        let environment = reader.environment(function);
        for instruction in llvm::instructions(function) {
            verifier.check_metadata(instruction, events);
            let mut error = |message: String| events.error(instruction, &message);
            check_instruction(instruction, &reader, environment.as_ref(), &mut error);
        }
    }
}

/// Checks only atomcc's own metadata, so it has nothing to say about code that asks for nothing.
pub fn own_metadata<'ctx>(module: &Module<'ctx>, events: &dyn Listener<'ctx>) {
    let verifier = Verifier::new(module, Tag::is_ours);
    if verifier.tags.any_ours() || !verifier.unknown_kinds.is_empty() {
        llvm::module_instructions(module)
            .for_each(|instruction| verifier.check_metadata(instruction, events));
    }
}

struct Verifier {
    tags: Tags,
    checks: fn(Tag) -> bool,
    /// The kinds with atomcc's prefix that it does not know.
    unknown_kinds: Vec<(u32, String)>,
}

impl Verifier {
    fn new(module: &Module, checks: fn(Tag) -> bool) -> Self {
        let mut unknown_kinds: Vec<_> =
            (0..).zip(llvm::metadata_kinds(module.get_context())).collect();
        unknown_kinds.retain(|(_, name)| {
            name.starts_with(Tag::PREFIX) && Tag::ALL.iter().all(|tag| tag.name() != name)
        });
        Self { tags: Tags::of(module.get_context()), checks, unknown_kinds }
    }

    fn check_metadata<'ctx>(
        &self,
        instruction: InstructionValue<'ctx>,
        events: &dyn Listener<'ctx>,
    ) {
        if !instruction.has_metadata() {
            return;
        }
        let report = |severity, name: &str, problem: &str| {
            let message = format!("!{} {problem}", name.escape_debug());
            events.diagnose(severity, instruction, &message);
        };
        let (mut keeps, mut ignores) = (false, false);
        for (tag, node) in self.tags.on(instruction).filter(|&(tag, _)| (self.checks)(tag)) {
            for problem in [misplacement(tag, node, instruction), malformation(tag, node)]
                .into_iter()
                .flatten()
            {
                report(Severity::Error, tag.name(), problem);
            }
            let is_about_denormals = matches!(tag, Tag::IgnoreDenormalMode | Tag::KeepDenormals);
            let op = Access::update(instruction).map(op_of);
            // The optimiser may turn a floating-point operation into an exchange.
            if is_about_denormals && op.is_some_and(|op| !op.is_float() && op != Op::Xchg) {
                report(Severity::Warning, tag.name(), "has no effect on an integer operation");
            }
            keeps |= tag == Tag::KeepDenormals;
            ignores |= tag.portable() == Tag::IgnoreDenormalMode;
        }
        if keeps && ignores {
            let problem = "contradicts the permission to ignore the denormal mode";
            report(Severity::Error, Tag::KeepDenormals.name(), problem);
        }
        for (kind, name) in &self.unknown_kinds {
            if instruction.attachment(*kind).is_some() {
                report(Severity::Warning, name, "is unknown, and has no effect");
            }
        }
    }
}

fn misplacement(tag: Tag, node: Metadata, instruction: InstructionValue) -> Option<&'static str> {
    let access = Access::of(instruction);
    let is_other_atomic =
        instruction.sync_scope().is_some() || AtomicCall::of(instruction).is_some();
    match (tag, access.map(Access::kind)) {
        (Tag::SourceLoop | Tag::Lowered, None | Some(AccessKind::CompareExchange)) => None,
        (Tag::SourceLoop | Tag::Lowered, _) => Some("is only valid on cmpxchg"),
        (Tag::Location, _) | (_, Some(AccessKind::Update)) => None,
        (Tag::Annotated | Tag::Narrowed, _) if is_other_atomic => None,
        (Tag::Lowering, _) if is_other_atomic && parse_lowering(node) == Some(Lowering::Native) => {
            None
        }
        (Tag::Relaxed | Tag::AmdgpuNoRemoteMemory | Tag::AmdgpuNoFineGrainedMemory, kind) => (kind
            != Some(AccessKind::CompareExchange))
        .then_some("is only valid on atomicrmw and cmpxchg"),
        _ => Some("is only valid on atomicrmw"),
    }
}

fn malformation(tag: Tag, node: Metadata) -> Option<&'static str> {
    match tag {
        Tag::Lowering => {
            parse_lowering(node).is_none().then_some("must be !{!\"native\"} or !{!\"cas\"}")
        }
        Tag::EarlyExit => EarlyExit::parse(node)
            .is_none()
            .then_some("must name a load's ordering, or say that the update is tested"),
        Tag::SourceLoop => {
            let is_text = |list: Vec<Metadata>| list.len() == 1 && list[0].as_string().is_some();
            (!node.operands().is_some_and(is_text)).then_some("must be !{!\"reason\"}")
        }
        Tag::Combine => parse_combine(node).is_none().then_some("must be !{} or !{i32 loop}, either of which may start with !\"reduction\" and then !\"callers\""),
        Tag::Location => {
            parse_location(node).is_none().then_some("must be !{!\"file\", i32 line, i32 column}")
        }
        _ => node.operands().is_none_or(|list| !list.is_empty()).then_some("must be an empty node"),
    }
}

fn check_instruction<'ctx>(
    instruction: InstructionValue<'ctx>,
    reader: &Reader<'_, 'ctx>,
    environment: Option<&Environment<'ctx>>,
    error: &mut impl FnMut(String),
) {
    if let Some((what, pointer, request)) = request_of(instruction, reader.module) {
        let verdict = environment.map_or(Ok(()), |environment| {
            let (processor, target) = (&environment.processor, environment.processor.arch.target());
            let space = real_space(pointer, environment.function, target);
            let verdict = target.check_access(space, &request, &processor.features);
            verdict.map_err(|why| format!("invalid {what} on {space} memory: {why}"))
        });
        match verdict {
            Err(message) => error(message),
            Ok(()) if request.op != MemoryOp::Load && is_constant_global(pointer) => {
                error(format!("invalid {what} on a constant global: it is read-only"));
            }
            Ok(()) => {}
        }
    }
    let Some(environment) = environment else { return };
    if let Some(scope) = instruction.sync_scope() {
        reader.scope(scope, environment.processor.arch.target()).map_err(&mut *error).ok();
    }
    let value = Value::from(instruction);
    let constants = value.operands().filter(|operand| operand.as_instruction().is_none());
    for cast in constants.chain([value]).filter(|v| v.opcode() == Some(Opcode::LLVMAddrSpaceCast)) {
        check_cast(cast, environment).map_err(&mut *error).ok();
    }
}

/// What an instruction asks of memory: in words, through which pointer, and for the memory space.
fn request_of<'ctx>(
    instruction: InstructionValue<'ctx>,
    module: &Module,
) -> Option<(&'static str, Value<'ctx>, AccessRequest)> {
    let Some(access) = Access::of(instruction) else {
        let request = AccessRequest {
            op: MemoryOp::Store,
            bits: 8,
            misaligned: false,
            quad_arithmetic: false,
            atomic: false,
            system_scope: false,
        };
        let destination = Value::from(instruction).operands().next()?;
        let writes = llvm::MemIntrinsic::of(instruction).is_some();
        return writes.then_some(("write", destination, request));
    };
    let bits = access.ty().bits(module);
    let misaligned = u64::from(access.alignment()) * 8 < bits;
    let quad_arithmetic = ty_of(access.ty(), module) == Ty::F128
        && Access::update(instruction).is_some_and(|update| op_of(update).is_float());
    let request = AccessRequest {
        op: memory_op(access),
        bits,
        misaligned,
        quad_arithmetic,
        atomic: access.scope().is_some(),
        system_scope: access.scope() == Some(llvm::sync_scope_id(module.get_context(), "")),
    };
    let what = match (access.kind(), request.atomic) {
        (AccessKind::Load, false) => "load",
        (AccessKind::Load, true) => "atomic load",
        (AccessKind::Store, false) => "store",
        (AccessKind::Store, true) => "atomic store",
        (AccessKind::Update, _) => "atomicrmw",
        (AccessKind::CompareExchange, _) => "cmpxchg",
    };
    Some((what, access.pointer(), request))
}

fn check_cast<'ctx>(cast: Value<'ctx>, environment: &Environment<'ctx>) -> Result<(), String> {
    let target = environment.processor.arch.target();
    let Some(source) = cast.operands().next() else { return Ok(()) };
    // By declared spaces: a cast of a generic pointer may stand behind a test of its space.
    let (from, to) = (declared_space(source, target), declared_space(cast, target));
    if target.can_cast(from, to) {
        return Ok(());
    }
    Err(format!("invalid addrspacecast from {from} to {to} memory"))
}
