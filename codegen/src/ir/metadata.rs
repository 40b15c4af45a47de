//! The metadata that carries atomic options on an `atomicrmw`.

use atomcc_pragma::{AtomicOptions, Combine, Cover, Lowering, Ordering};
use atomcc_rules::model::{Location, Op, Promise};
use atomcc_rules::rules::Target;
use inkwell::context::ContextRef;
use inkwell::values::InstructionValue;

use super::convert::op_of;
use super::processor::target_of;
use crate::llvm::{self, Access, InstructionExt, Metadata, Shape, version};

/// A kind of metadata that atomcc reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Annotated,
    Location,
    NoRemoteMemory,
    NoFineGrainedMemory,
    IgnoreDenormalMode,
    KeepDenormals,
    IgnoreNans,
    Packed,
    SkipUnchanged,
    Backoff,
    Lowering,
    /// Until the `combine` pass: the promise, and the loops that the update may be gathered over.
    Combine,
    /// The atomic was written with a stronger ordering, which `ordering(relaxed)` took away.
    Relaxed,
    /// The atomic was written with a wider scope, which the `scope` option took away.
    Narrowed,
    /// The update was a loop that compares floats, which `ignore_nans` let be raised.
    Compared,
    /// On the exchange of a CAS loop in the source: why that stays a loop.
    SourceLoop,
    /// On the exchange of a CAS loop that atomcc built. It implies no option.
    Lowered,
    /// See [`super::early_exit`].
    EarlyExit,
    /// The update was inline PTX that tests for global memory, which has a faster instruction.
    GlobalFirst,
    /// The update was inline PTX that adds a pair element by element, so `packed` is no promise.
    Elementwise,
    AmdgpuNoRemoteMemory,
    AmdgpuNoFineGrainedMemory,
    AmdgpuIgnoreDenormalMode,
    /// Later LLVMs' target-neutral spelling.
    LlvmIgnoreDenormalMode,
}

impl Tag {
    pub const ALL: [Self; 24] = [
        Self::Annotated,
        Self::Location,
        Self::NoRemoteMemory,
        Self::NoFineGrainedMemory,
        Self::IgnoreDenormalMode,
        Self::KeepDenormals,
        Self::IgnoreNans,
        Self::Packed,
        Self::SkipUnchanged,
        Self::Backoff,
        Self::Lowering,
        Self::Combine,
        Self::Relaxed,
        Self::Narrowed,
        Self::Compared,
        Self::SourceLoop,
        Self::Lowered,
        Self::EarlyExit,
        Self::GlobalFirst,
        Self::Elementwise,
        Self::AmdgpuNoRemoteMemory,
        Self::AmdgpuNoFineGrainedMemory,
        Self::AmdgpuIgnoreDenormalMode,
        Self::LlvmIgnoreDenormalMode,
    ];

    /// What the names of atomcc's own kinds start with.
    pub const PREFIX: &str = "atomcc.";

    pub fn name(self) -> &'static str {
        match self {
            Self::Annotated => "atomcc.annotated",
            Self::Location => "atomcc.location",
            Self::NoRemoteMemory => "atomcc.no.remote.memory",
            Self::NoFineGrainedMemory => "atomcc.no.fine.grained.memory",
            Self::IgnoreDenormalMode => "atomcc.ignore.denormal.mode",
            Self::KeepDenormals => "atomcc.keep.denormals",
            Self::IgnoreNans => "atomcc.ignore.nans",
            Self::Packed => "atomcc.packed",
            Self::SkipUnchanged => "atomcc.skip.unchanged",
            Self::Backoff => "atomcc.backoff",
            Self::Lowering => "atomcc.lowering",
            Self::Combine => "atomcc.combine",
            Self::Relaxed => "atomcc.relaxed",
            Self::Narrowed => "atomcc.narrowed",
            Self::Compared => "atomcc.compared",
            Self::SourceLoop => "atomcc.source.loop",
            Self::Lowered => "atomcc.lowered",
            Self::EarlyExit => "atomcc.early.exit",
            Self::GlobalFirst => "atomcc.global.first",
            Self::Elementwise => "atomcc.elementwise",
            Self::AmdgpuNoRemoteMemory => "amdgpu.no.remote.memory",
            Self::AmdgpuNoFineGrainedMemory => "amdgpu.no.fine.grained.memory",
            Self::AmdgpuIgnoreDenormalMode => version::AMDGPU_IGNORE_DENORMAL_MODE,
            Self::LlvmIgnoreDenormalMode => version::IGNORE_DENORMAL_MODE,
        }
    }

    pub fn is_ours(self) -> bool {
        self.name().starts_with(Self::PREFIX)
    }

    /// Whether dropping the tag could change what the program does, or hide an error.
    pub fn is_restriction(self) -> bool {
        matches!(self, Self::Lowering | Self::KeepDenormals | Self::EarlyExit)
    }

    /// The tag that gives the same permission under atomcc's own name.
    pub fn portable(self) -> Self {
        match self {
            Self::AmdgpuNoRemoteMemory => Self::NoRemoteMemory,
            Self::AmdgpuNoFineGrainedMemory => Self::NoFineGrainedMemory,
            Self::AmdgpuIgnoreDenormalMode | Self::LlvmIgnoreDenormalMode => {
                Self::IgnoreDenormalMode
            }
            own => own,
        }
    }

    /// The backend's own tag for one of ours, if it has one.
    pub fn spelling(self, target: &dyn Target) -> Self {
        match self {
            _ if !target.has_promise_tags() => self,
            Self::NoRemoteMemory => Self::AmdgpuNoRemoteMemory,
            Self::NoFineGrainedMemory => Self::AmdgpuNoFineGrainedMemory,
            Self::IgnoreDenormalMode => Self::AmdgpuIgnoreDenormalMode,
            _ => self,
        }
    }

    /// Attaches the tag with these operands, or with `None` removes it.
    pub fn set<'ctx>(self, on: InstructionValue<'ctx>, operands: Option<&[Metadata<'ctx>]>) {
        let context = on.context();
        let node = operands.map(|operands| Metadata::node(context, operands));
        on.attach(context.get_kind_id(self.name()), node);
    }

    pub fn switch(self, atomic: InstructionValue, on: bool) {
        self.set(atomic, on.then_some(&[]));
    }
}

/// The tags that a context has met. A module that asks for nothing has none of ours, and looking
/// here registers none, so its bitcode stays as it was.
pub struct Tags(Vec<(Tag, u32)>);

impl Tags {
    pub fn of(context: ContextRef) -> Self {
        let names = llvm::metadata_kinds(context);
        let kind = |tag: Tag| Some((tag, names.iter().position(|name| name == tag.name())? as u32));
        Self(Tag::ALL.into_iter().filter_map(kind).collect())
    }

    /// Whether any instruction can have a tag of ours.
    pub fn any_ours(&self) -> bool {
        self.0.iter().any(|(tag, _)| tag.is_ours())
    }

    /// Whether any instruction can have this tag.
    pub fn knows(&self, tag: Tag) -> bool {
        self.0.iter().any(|&(known, _)| known == tag)
    }

    /// The tags on an instruction, each with its node.
    pub fn on<'ctx>(
        &self,
        instruction: InstructionValue<'ctx>,
    ) -> impl Iterator<Item = (Tag, Metadata<'ctx>)> {
        let candidates = if instruction.has_metadata() { &self.0[..] } else { &[] };
        candidates.iter().filter_map(move |&(tag, kind)| Some((tag, instruction.attachment(kind)?)))
    }

    /// Whether the atomic was under a pragma or `-fatomic=`, or has an option of ours anyway.
    pub fn is_annotated(&self, atomic: InstructionValue) -> bool {
        self.on(atomic)
            .any(|(tag, _)| tag.is_ours() && !matches!(tag, Tag::Location | Tag::Lowered))
    }

    /// The options on an atomic. A permission that is absent reads as `None`.
    pub fn options(&self, atomic: InstructionValue) -> AtomicOptions {
        let mut options = AtomicOptions::default();
        for (tag, node) in self.on(atomic) {
            match tag.portable() {
                Tag::NoRemoteMemory => options.no_remote_memory = Some(true),
                Tag::NoFineGrainedMemory => options.no_fine_grained_memory = Some(true),
                Tag::IgnoreDenormalMode => _ = options.ignore_denormal_mode.get_or_insert(true),
                Tag::KeepDenormals => options.ignore_denormal_mode = Some(false),
                Tag::IgnoreNans => options.ignore_nans = Some(true),
                Tag::Packed => options.packed = Some(true),
                Tag::SkipUnchanged => options.skip_unchanged = Some(true),
                Tag::Backoff => options.backoff = Some(true),
                Tag::Combine => options.combine = parse_combine(node),
                Tag::Relaxed => options.ordering = Some(Ordering::Relaxed),
                Tag::Lowering => options.lowering = parse_lowering(node),
                _ => {}
            }
        }
        options
    }
}

/// Marks an `atomicrmw` as annotated, adds the options that are on, removes those that are off,
/// and leaves the rest as they were. Does nothing to any other instruction.
pub fn apply(atomic: InstructionValue, options: &AtomicOptions) {
    let Some(update) = Access::update(atomic) else { return };
    let target = target_of(atomic);
    let spelling = |tag: Tag| target.map_or(tag, |target| tag.spelling(target));
    Tag::Annotated.switch(atomic, true);
    for (tag, setting) in [
        (Tag::NoRemoteMemory, options.no_remote_memory),
        (Tag::NoFineGrainedMemory, options.no_fine_grained_memory),
        (Tag::SkipUnchanged, options.skip_unchanged),
        (Tag::Backoff, options.backoff),
    ] {
        if let Some(on) = setting {
            spelling(tag).switch(atomic, on);
        }
    }
    let op = op_of(update);
    for (tag, setting) in [(Tag::IgnoreNans, options.ignore_nans), (Tag::Packed, options.packed)] {
        if let Some(on) = setting.filter(|_| op.is_float()) {
            tag.switch(atomic, on);
        }
    }
    if let Some(on) = options.ignore_denormal_mode
        && op.is_float()
    {
        let tag = spelling(Tag::IgnoreDenormalMode);
        // A backend's own tag goes only where Clang puts it.
        match (op, update.ty().shape()) {
            _ if tag.is_ours() => tag.switch(atomic, on),
            (Op::FAdd, Shape::Float) => tag.switch(atomic, on),
            // It may become that addition.
            (Op::FSub, Shape::Float) => Tag::IgnoreDenormalMode.switch(atomic, on),
            (Op::FAdd | Op::FSub, Shape::Vector(element)) if element.shape() == Shape::Float => {
                Tag::IgnoreDenormalMode.switch(atomic, on);
            }
            _ => {}
        }
        if target.is_some_and(|target| target.assumes(Promise::IgnoreDenormalMode)) {
            Tag::KeepDenormals.switch(atomic, !on);
        }
    }
    if let Some(combine) = options.combine {
        set_combine(atomic, combine);
    }
    apply_ordering(atomic, options);
    match options.lowering {
        None => {}
        Some(Lowering::Auto) => Tag::Lowering.set(atomic, None),
        Some(Lowering::Native) => set_lowering(atomic, "native"),
        Some(Lowering::Cas) => set_lowering(atomic, "cas"),
    }
}

/// Makes an `atomicrmw` or a `cmpxchg` relaxed, if the options say so.
pub fn apply_ordering(atomic: InstructionValue, options: &AtomicOptions) {
    if options.ordering == Some(Ordering::Relaxed) && Access::of(atomic).is_some_and(Access::relax)
    {
        Tag::Relaxed.switch(atomic, true);
    }
}

/// Puts an atomic that is no `atomicrmw` under `lowering(native)`, or says that it is not.
pub fn set_native(atomic: InstructionValue, is_native: bool) {
    Tag::Annotated.switch(atomic, true);
    if is_native {
        set_lowering(atomic, "native");
    }
}

/// Records where an atomic was written, so that its errors are located without debug info.
pub fn set_location(atomic: InstructionValue, location: &Location) {
    let context = atomic.context();
    let operands = [
        Metadata::string(context, &location.file),
        Metadata::integer(context, location.line),
        Metadata::integer(context, location.column),
    ];
    Tag::Location.set(atomic, Some(&operands));
}

/// Where an instruction was written, by `!atomcc.location` or else by `!dbg`.
pub fn location(instruction: InstructionValue) -> Option<Location> {
    let tags = Tags::of(instruction.context());
    let tagged = tags.on(instruction).find(|&(tag, _)| tag == Tag::Location);
    tagged.and_then(|(_, node)| parse_location(node)).or_else(|| {
        let (file, line, column) = llvm::position(instruction)?.as_position()?;
        Some(Location { file, line, column })
    })
}

const REDUCTION: &str = "reduction";
const CALLERS: &str = "callers";

fn set_combine(atomic: InstructionValue, combine: Combine) {
    let (context, Cover { source_loop, callers }) = (atomic.context(), combine.cover());
    let word = |is_set: bool, word| is_set.then(|| Metadata::string(context, word));
    let number = source_loop.map(|id| Metadata::integer(context, id));
    let operands = [word(combine.is_reduction(), REDUCTION), word(callers, CALLERS), number];
    let operands: Vec<_> = operands.into_iter().flatten().collect();
    Tag::Combine.set(atomic, (combine != Combine::Off).then_some(&operands));
}

/// Reads `!{[!"reduction" [, !"callers"]] [, i32 loop]}`.
pub fn parse_combine(node: Metadata) -> Option<Combine> {
    let mut operands = node.operands()?.into_iter().peekable();
    let mut has = |word| operands.next_if(|it| it.as_string().as_deref() == Some(word)).is_some();
    let is_reduction = has(REDUCTION);
    let callers = is_reduction && has(CALLERS);
    let source_loop = match operands.collect::<Vec<_>>()[..] {
        [] => None,
        [number] => Some(number.as_integer()?.try_into().ok()?),
        _ => return None,
    };
    let cover = Cover { source_loop, callers };
    Some(if is_reduction { Combine::Reduction(cover) } else { Combine::On(cover) })
}

fn set_lowering(atomic: InstructionValue, value: &str) {
    Tag::Lowering.set(atomic, Some(&[Metadata::string(atomic.context(), value)]));
}

pub fn parse_lowering(node: Metadata) -> Option<Lowering> {
    let [value] = node.operands()?[..] else { return None };
    match value.as_string()?.as_str() {
        "native" => Some(Lowering::Native),
        "cas" => Some(Lowering::Cas),
        _ => None,
    }
}

pub fn parse_location(node: Metadata) -> Option<Location> {
    let [file, line, column] = node.operands()?[..] else { return None };
    let number = |node: Metadata| u32::try_from(node.as_integer()?).ok();
    Some(Location { file: file.as_string()?, line: number(line)?, column: number(column)? })
}
