//! The types of `shim/Bridge.h`, in the layout that `shim/Layout.def` gives them.

use std::borrow::Cow;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use atomcc_codegen::Receiver;
use atomcc_pragma::loops::LoopFacts;
use atomcc_pragma::placement::{Node, TokenKind};

include!(concat!(env!("OUT_DIR"), "/layout.rs"));

/// Borrowed bytes, which need not be UTF-8.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text<'a> {
    data: BytePointer<'a>,
    size: usize,
}

#[repr(transparent)]
#[derive(Clone, Copy)]
struct BytePointer<'a>(*const u8, PhantomData<&'a [u8]>);

/// A Clang source location. Each expansion of a macro has its own.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loc(u32);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Span {
    pub begin: Loc,
    pub end: Loc,
}

#[repr(C)]
pub struct PragmaToken<'a> {
    pub spelling: Text<'a>,
    pub at: Span,
}

/// A fix-it.
#[repr(C)]
pub struct Edit<'a> {
    pub at: Span,
    pub replacement: Text<'a>,
}

/// The kind of a diagnostic. Each kind of warning has its own `-W` flag.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Level {
    Note,
    FlagWarning,
    PragmaWarning,
    Warning,
    Error,
    /// These two are for code that an earlier release compiled in silence, so `-Werror` leaves them.
    NewPragmaWarning,
    NewWarning,
    /// A note that belongs to no other diagnostic.
    LoneNote,
}

/// What Clang was asked to do.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Compile {
    pub prints_ir: bool,
    pub precedes_lto: bool,
    pub links_bitcode: bool,
    pub remote_memory: bool,
    pub fine_grained_memory: bool,
    pub ignore_denormal_mode: bool,
    pub sanitizes: bool,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConstructKind {
    AtomicBuiltin,
    OtherBuiltin,
    AtomicOperator,
    OpenMPAtomic,
    /// A call, or inline assembly.
    Call,
    /// A default argument or initializer among the operands of a site.
    WrittenElsewhere,
    HintedExpression,
    OpenMPCritical,
    /// A struct that the address of a member of type `float` is taken from.
    AlignedStruct,
}

/// Source code that may become an atomic instruction.
#[repr(C)]
pub struct Construct<'a> {
    pub kind: ConstructKind,
    pub at: Loc,
    /// The memory scope of an atomic builtin; the name of any other; a struct's alignment.
    pub detail: Text<'a>,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Other,
    Bool,
    Signed,
    Unsigned,
    Pointer,
    Floating,
    Complex,
}

/// A compound assignment, `++` or `--` on an `_Atomic` object.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OperatorFacts<'a> {
    pub spelling: Text<'a>,
    pub object: Number,
    /// The type that the language computes in.
    pub computed: Number,
    /// That type has more bits than the object.
    pub widens: bool,
    pub is_postfix: bool,
    /// `-ftrapv` or a sanitizer makes Clang write a loop for the object.
    pub checks_overflow: bool,
    /// The operand is 0 or 1.
    pub boolean_operand: bool,
    /// The operand is a whole constant, not negative, that the object could hold, and its
    /// floating-point type holds any sum of two such.
    pub exact_operand: bool,
}

/// Where a CUDA or HIP function runs, as seen from this side of the compile.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Here,
    /// It is a host-and-device function, and this is the host's side.
    HostOfBoth,
    Elsewhere,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeKind {
    Other,
    Pointer,
    Array,
    Class,
    /// It depends on a template's parameters, or is a class that is not defined yet.
    Unknown,
}

/// A canonical type, without qualifiers.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeId(*const c_void);

/// A variable or member that a cache hint might name, or what one points to. A reference is
/// described as its referent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub name: Text<'a>,
    /// The same in every instance of a template. Nowhere for `this`, and for a member of a
    /// dependent base.
    pub declared: Loc,
    pub ty: TypeKind,
    pub is_member: bool,
    pub is_polymorphic: bool,
    pub class: Text<'a>,
    pub type_id: TypeId,
}

/// A variable as part of an object.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub is: Variable<'a>,
    pub offset: i64,
    /// That of a pointer, an array or a class; 0 if it is not known.
    pub size: i64,
    pub is_reference: bool,
    pub is_public: bool,
}

/// A function's definition.
#[repr(C)]
pub struct Definition<'a> {
    pub file: Text<'a>,
    pub begin: Loc,
    pub body_end: Loc,
    pub is_inline_or_template: bool,
    pub in_system_header: bool,
    /// It is an instance of a template for a lambda's type or a local class, or lies in one.
    /// A system header's lambda that captures nothing does not count.
    pub takes_local_type: bool,
    pub is_no_inline: bool,
    pub this: Receiver,
}

impl Loc {
    pub const NOWHERE: Self = Self(0);

    pub fn raw(self) -> u32 {
        self.0
    }

    /// The location one byte on.
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl Span {
    pub fn empty(at: Loc) -> Self {
        Self { begin: at, end: at }
    }
}

impl<'a> Text<'a> {
    pub fn read(self) -> Cow<'a, str> {
        // SAFETY: a `Text` is only made from bytes that live for `'a`.
        String::from_utf8_lossy(unsafe { array(self.data.0, self.size) })
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self { data: BytePointer(text.as_ptr(), PhantomData), size: text.len() }
    }
}

/// A C++ array, whose pointer may be null when it is empty.
///
/// # Safety
/// `first` points to `count` values that live for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count) } }
}
