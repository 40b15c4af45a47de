//! A module with one function for each operation, type and way of asking for it.

use std::collections::BTreeSet;

const INTEGER_OPS: &str =
    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
const FLOAT_OPS: &str = "xchg fadd fsub fmax fmin fmaximum fminimum";
const SKIPPABLE_OPS: &str = "and or max min umax umin fmax fmin fmaximum fminimum";

const WAITING: &str = ", !atomcc.lowering !1, !atomcc.backoff !0, !atomcc.skip.unchanged !0";

/// Each scalar, its size in bytes, and the lengths of its vectors.
const TYPES: &[(&str, u32, &[u32])] = &[
    ("i8", 1, &[]),
    ("i16", 2, &[]),
    ("i32", 4, &[]),
    ("i64", 8, &[]),
    ("i128", 16, &[]),
    ("ptr", 8, &[]),
    ("half", 2, &[2, 4]),
    ("bfloat", 2, &[2]),
    ("float", 4, &[2]),
    ("double", 8, &[2, 4]),
    ("fp128", 16, &[]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Relaxed,
    /// Sequentially consistent, volatile, and with an unused result.
    Unused,
    /// Under `lowering(cas)`.
    Cas,
    Skipping,
    /// In a hot CAS loop under `backoff`, and `skip_unchanged` too.
    Waiting,
    /// A narrow value at the start of a word.
    WordAligned,
    Misaligned,
    /// In a GPU thread's own memory.
    Private,
    /// Under `ignore_nans`.
    Numbers,
    /// Under `packed`.
    Packed,
}

#[derive(Clone, Copy)]
pub struct Kernel {
    pub op: &'static str,
    pub element: &'static str,
    pub lanes: u32,
    pub bytes: u32,
    pub variant: Variant,
}

pub fn kernels(variants: &[Variant]) -> Vec<Kernel> {
    let mut all = Vec::new();
    for &(element, bytes, vectors) in TYPES {
        let ops = match element {
            "ptr" => "xchg",
            _ if element.starts_with('i') => INTEGER_OPS,
            _ => FLOAT_OPS,
        };
        for &lanes in [1].iter().chain(vectors) {
            for op in ops.split(' ') {
                let bytes = bytes * lanes;
                all.extend(variants.iter().map(|&variant| Kernel {
                    op,
                    element,
                    lanes,
                    bytes,
                    variant,
                }));
            }
        }
    }
    all.retain(Kernel::exists);
    all
}

/// The kernels, and the table that runner.c reads. `scope` is empty or a `syncscope`.
pub fn module(kernels: &[Kernel], scope: &str) -> String {
    let mut text: String = kernels.iter().map(|it| it.definition(scope)).collect();
    for (bytes, alignment) in BTreeSet::from_iter(kernels.iter().map(|it| (it.bytes, it.align()))) {
        let swap = format!("i{} %v {scope} monotonic, align {alignment}", bytes * 8);
        let ty = format!("i{}", bytes * 8);
        text += &function(&format!("swap.{bytes}.{alignment}"), &ty, "ptr", "xchg", &swap, true);
    }
    let words = kernels.iter().flat_map(|it| [it.name(), it.op.into(), it.element.into()]);
    for word in BTreeSet::from_iter(words) {
        text +=
            &format!("@text.{word} = private constant [{} x i8] c\"{word}\\00\"\n", word.len() + 1);
    }
    let rows: Vec<_> = kernels.iter().map(Kernel::row).collect();
    let (count, rows) = (rows.len(), rows.join(",\n"));
    format!(
        "%Kernel = type {{ ptr, ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i32 }}
         {text}
         @kernels = constant [{count} x %Kernel] [{rows}]
         @kernel_count = constant i32 {count}
         @never = global i1 false
         declare void @before_atomic_write()
         !0 = !{{}}
         !1 = !{{!\"cas\"}}\n"
    )
}

impl Kernel {
    fn exists(&self) -> bool {
        match self.variant {
            _ if self.element == "half" && self.lanes == 4 && self.variant != Variant::Packed => {
                false
            }
            _ if self.op == "xchg" && self.lanes > 1 => false,
            Variant::Skipping => SKIPPABLE_OPS.split(' ').any(|it| it == self.op),
            Variant::Numbers => self.op.starts_with("fm") && self.lanes == 1 && self.bytes > 2,
            Variant::Packed => {
                ["fadd", "fsub"].contains(&self.op) && (self.bytes == 2 || self.lanes > 1)
            }
            Variant::WordAligned => self.bytes < 4,
            Variant::Misaligned => self.bytes > 1,
            _ => true,
        }
    }

    fn name(&self) -> String {
        format!("{}.{}x{}.{:?}", self.op, self.lanes, self.element, self.variant)
    }

    fn align(&self) -> u32 {
        match self.variant {
            Variant::WordAligned => 4,
            Variant::Misaligned => 1,
            _ => self.bytes,
        }
    }

    fn definition(&self, scope: &str) -> String {
        let Self { op, element, lanes, variant, .. } = *self;
        let ty = if lanes == 1 { element.into() } else { format!("<{lanes} x {element}>") };
        let (op, ordering, tags) = match variant {
            Variant::Unused => (&*format!("volatile {op}"), "seq_cst", ""),
            Variant::Cas => (op, "monotonic", ", !atomcc.lowering !1"),
            Variant::Skipping => (op, "monotonic", ", !atomcc.skip.unchanged !0"),
            Variant::Numbers => (op, "monotonic", ", !atomcc.ignore.nans !0"),
            Variant::Packed => (op, "monotonic", ", !atomcc.packed !0"),
            Variant::Waiting => (op, "monotonic", WAITING),
            _ => (op, "monotonic", ""),
        };
        let pointer = if variant == Variant::Private { "ptr addrspace(5)" } else { "ptr" };
        let rest = format!("{ty} %v {scope} {ordering}, align {}{tags}", self.align());
        let text = function(&self.name(), &ty, pointer, op, &rest, variant != Variant::Unused);
        if variant == Variant::Waiting { looking_hot(&text) } else { text }
    }

    fn row(&self) -> String {
        let Self { op, element, lanes, bytes, variant } = *self;
        let (name, alignment) = (self.name(), self.align());
        let [returns_old, skips, shared, no_nans, packed] = [
            variant != Variant::Unused,
            variant == Variant::Skipping && lanes == 1 && bytes <= 8,
            // GCC 12's libatomic by itself loses updates of a misaligned value.
            !matches!(variant, Variant::Private | Variant::Misaligned),
            variant == Variant::Numbers,
            variant == Variant::Packed,
        ]
        .map(u8::from);
        format!(
            "%Kernel {{ ptr @text.{name}, ptr @text.{op}, ptr @text.{element}, ptr @{name}, \
             ptr @swap.{bytes}.{alignment}, i32 {lanes}, i32 {alignment}, i32 {returns_old}, \
             i32 {skips}, i32 {shared}, i32 {no_nans}, i32 {packed} }}"
        )
    }
}

fn function(name: &str, ty: &str, pointer: &str, op: &str, rest: &str, used: bool) -> String {
    let store = if used { &format!("store {ty} %old, ptr %result, align 1") } else { "" };
    format!(
        "define void @{name}({pointer} %cell, ptr %operand, ptr %result) nounwind {{
           %v = load {ty}, ptr %operand, align 1
           %old = atomicrmw {op} {pointer} %cell, {rest}
           {store}
           ret void
         }}\n"
    )
}

/// Puts a function's body in a loop that runs once.
fn looking_hot(function: &str) -> String {
    let end = "%again = load i1, ptr @never\nbr i1 %again, label %body, label %end\nend: ret void";
    function.replacen("{\n", "{\nbr label %body\nbody:\n", 1).replace("ret void", end)
}
