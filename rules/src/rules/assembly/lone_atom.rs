//! Inline PTX that is one `atom` or `red` and nothing else, read to the letter.
//!
//! A report can make do with the words that it knows. Code is rewritten on what is read here, so one
//! word more, a predicate or an offset, and the text is not read at all.

use super::{ptx, statement};
use crate::model::{Op, Operation, Order, Scope, Space, Ty, WrittenAtomic};

/// All that such a piece of assembly says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoneAtom {
    /// An update or a compare-exchange.
    pub operation: Operation,
    pub ty: Ty,
    pub ordering: Order,
    pub scope: Scope,
    pub space: Space,
    /// It is written twice, for global memory and for the rest, behind a test of the address.
    pub tests_space: bool,
    /// It gives the old value as operand 0.
    pub has_result: bool,
    /// The number of the operand that is the address.
    pub address: usize,
    /// An update's one value, or what a compare-exchange expects and what it writes.
    pub inputs: Vec<AtomInput>,
}

/// A value that an `atom` is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomInput {
    /// The assembly's operand of this number.
    Operand(usize),
    Integer(i64),
}

const SEMANTICS: &[&str] = &["relaxed", "acquire", "release", "acq_rel"];
const SCOPES: &[&str] = &["cta", "cluster", "gpu", "sys"];
const SPACES: &[&str] = &["global", "shared", "shared::cta"];

/// Operations, each with the types for which LLVM makes the same instruction.
const FORMS: &[(&[&str], &[&str])] = &[
    (&["add"], &["u32", "s32", "u64", "f32", "f64"]),
    (&["add.noftz"], &["f16", "bf16", "f16x2", "bf16x2"]),
    (&["min", "max"], &["u32", "s32", "u64", "s64"]),
    (&["and", "or", "xor", "exch", "cas"], &["b32", "b64"]),
    (&["inc", "dec"], &["u32"]),
];

impl LoneAtom {
    /// Reads assembly as LLVM's IR has it, with `$0` for an operand.
    pub fn read(text: &str) -> Option<Self> {
        match statements(text)?[..] {
            [only] => Self::of(only),
            [declaration, test, global, rest] => {
                let [".reg", ".pred", flag] = words(declaration)[..] else { return None };
                let guarded = |sign: &str, text: &str| {
                    let (guard, atom) = text.split_once(char::is_whitespace)?;
                    Self::of(atom.trim()).filter(|_| guard == format!("{sign}{flag}"))
                };
                let (global, rest) = (guarded("@", global)?, guarded("@!", rest)?);
                let is_alike = words(test)
                    == ["isspacep.global", flag, &format!("${}", rest.address)]
                    && rest.space == Space::Generic
                    && global == Self { space: Space::Global, ..rest.clone() };
                is_alike.then_some(Self { tests_space: true, ..rest })
            }
            _ => None,
        }
    }

    /// Whether ptxas adds a CAS loop to it, for the case that the address is in shared memory.
    pub fn has_loop_for_shared_memory(&self) -> bool {
        let is_exchange =
            matches!(self.operation, Operation::CompareExchange | Operation::Update(Op::Xchg));
        self.space == Space::Generic
            && !is_exchange
            && !matches!(self.ty, Ty::I32 | Ty::F16 | Ty::BF16)
    }

    fn of(statement: &str) -> Option<Self> {
        let words = words(statement);
        let (mnemonic, operands) = words.split_first()?;
        let (name, qualifiers) = mnemonic.split_once('.')?;
        let (has_result, address, inputs) = match (name, operands) {
            ("atom", ["$0", "[", address, "]", inputs @ ..]) => (true, address, inputs),
            ("red", ["[", address, "]", inputs @ ..]) => (false, address, inputs),
            _ => return None,
        };
        let rest = without_qualifiers(qualifiers)?.join(".");
        let (operation, ty) = rest.rsplit_once('.')?;
        FORMS
            .iter()
            .find(|(operations, types)| operations.contains(&operation) && types.contains(&ty))?;
        let written = read(statement)?;
        let inputs: Vec<_> =
            inputs.iter().map(|word| input(word, written.ty?)).collect::<Option<_>>()?;
        (inputs.len() == if operation == "cas" { 2 } else { 1 }).then_some(Self {
            operation: written.operation,
            ty: written.ty?,
            ordering: written.ordering?,
            scope: written.scope?,
            space: written.space.unwrap_or(Space::Generic),
            tests_space: false,
            has_result,
            address: operand(address)?,
            inputs,
        })
    }
}

/// The scope of assembly that is one `fence.sc`.
pub fn ptx_total_order_fence(text: &str) -> Option<Scope> {
    let [only] = statements(text)?[..] else { return None };
    (without_qualifiers(only)? == ["fence", "sc"]).then(|| read(only)?.scope)?
}

/// Whether assembly is one `ld` of a number, with no qualifier but its ordering, scope and space.
pub fn is_plain_ptx_load(text: &str) -> bool {
    let statements = statements(text).unwrap_or_default();
    let [only] = statements[..] else { return false };
    let [mnemonic, "$0", "[", "$1", "]"] = words(only)[..] else { return false };
    matches!(without_qualifiers(mnemonic).as_deref(), Some(["ld", _type]))
}

/// Whether PTX may have an instruction that several threads must run together.
pub fn ptx_may_meet_threads(text: &str) -> bool {
    const WORDS: &[&str] =
        &["activemask", "aligned", "bar", "barrier", "call", "shfl", "sync", "vote"];
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| WORDS.contains(&word))
}

fn statements(text: &str) -> Option<Vec<&str>> {
    let text = text.trim();
    let inside = text.strip_prefix('{').map_or(Some(text), |rest| rest.strip_suffix('}'))?;
    Some(inside.trim().strip_suffix(';')?.split(';').map(str::trim).collect())
}

/// The words of a statement, of which each bracket is one.
fn words(statement: &str) -> Vec<&str> {
    let fields = statement.split(|letter: char| letter == ',' || letter.is_whitespace());
    let pieces = fields.flat_map(|field| field.split_inclusive(['[', ']']));
    let words =
        pieces.flat_map(|piece| piece.strip_suffix(']').map_or([piece, ""], |word| [word, "]"]));
    words.filter(|word| !word.is_empty()).collect()
}

/// The parts of a mnemonic, less one ordering, one scope and one space. `None` if it has two of any.
fn without_qualifiers(mnemonic: &str) -> Option<Vec<&str>> {
    let mut parts: Vec<_> = mnemonic.split('.').collect();
    for kind in [SEMANTICS, SCOPES, SPACES] {
        let count = parts.len();
        parts.retain(|part| !kind.contains(part));
        (count - parts.len() < 2).then_some(())?;
    }
    Some(parts)
}

fn read(text: &str) -> Option<WrittenAtomic> {
    ptx::read(statement::split(text).first()?)
}

fn operand(word: &str) -> Option<usize> {
    word.strip_prefix('$').filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn input(word: &str, ty: Ty) -> Option<AtomInput> {
    let integer = || match word.strip_prefix("0x") {
        _ if !matches!(ty, Ty::I32 | Ty::I64) => None,
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        // One that starts with 0 is octal.
        None => word.parse().ok().filter(|number: &i64| number.to_string() == word),
    };
    operand(word).map(AtomInput::Operand).or_else(|| integer().map(AtomInput::Integer))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let describe = |atom: LoneAtom| {
            let LoneAtom { operation, ty, ordering, scope, space, address, inputs, .. } = atom;
            let words = [operation.name(), ty.name(), ordering.name(), scope.name(), space.name()];
            format!("{} [{address}] {inputs:?}", words.join(" "))
        };
        assert_eq!(LoneAtom::read(text).map(describe).unwrap_or_default(), expected, "{text}");
    }

    #[test]
    fn one_instruction_is_read() {
        check(
            "atom.add.acquire.cta.f32 $0,[$1],$2;",
            "fadd f32 acquire workgroup generic [1] [Operand(2)]",
        );
        check(
            "{ atom.add.noftz.f16x2 $0,[$1],$2; }\n",
            "fadd v2f16 relaxed device generic [1] [Operand(2)]",
        );
        check("red.shared.max.u64 [ $1 ], -7;", "umax i64 relaxed device shared [1] [Integer(-7)]");
        check(
            "atom.sys.global.cas.b32 $0, [$1], 0, 0x10;",
            "cmpxchg i32 relaxed system global [1] [Integer(0), Integer(16)]",
        );
        check(
            "{\n\t.reg .pred p;\n\tisspacep.global p, $0;\n\t@p  red.min.global.s32 [$0],$1;\n\t\
             @!p red.min.s32 [$0],$1;\n\t}\n\t",
            "min i32 relaxed device generic [0] [Operand(1)]",
        );
    }

    #[test]
    fn anything_more_is_not() {
        for text in [
            "@p red.add.u32 [$0], $1;",
            "red.add.u32 [$0+4], $1;",
            "red.add.u32 [$0], 010;",
            "red.add.f32 [$0], 1;",
            "red.add.u32 [$0], $1; red.add.u32 [$0], $1;",
            "red.add.L2::cache_hint.u32 [$0], $1, $2;",
            "red.async.add.u32 [$0], $1;",
            "red.cta.gpu.add.u32 [$0], $1;",
            "red.shared::cluster.add.u32 [$0], $1;",
            "// red.add.u32 [$0], $1;",
            "red.add.u32 [$0], $1",
            "atom.add.u32 r, [$1], $2;",
            "atom.cas.b16 $0, [$1], $2, $3;",
            "atom.add.v2.f32 {$0, $1}, [$2], {$3, $4};",
            "{ .reg .pred p; isspacep.global p, $1; @p red.global.or.b32 [$0],$1; @!p red.or.b32 [$0],$1; }",
            "{ .reg .pred p; isspacep.global p, $0; @p red.global.or.b32 [$0],$1; @!p red.or.b32 [$0],1; }",
        ] {
            check(text, "");
        }
    }

    #[test]
    fn fences_and_loads() {
        assert_eq!(ptx_total_order_fence("fence.cta.sc;"), Some(Scope::Workgroup));
        assert_eq!(ptx_total_order_fence("fence.gpu.acq_rel;"), None);
        assert!(!ptx_may_meet_threads("nanosleep.u32 $0; membar.gl;"));
        assert!(ptx_may_meet_threads("nanosleep.u32 $0; bar.sync 0;"));
        assert!(is_plain_ptx_load("ld.relaxed.gpu.b64 $0,[$1];"));
        assert!(!is_plain_ptx_load("ld.mmio.relaxed.sys.b64 $0,[$1];"));
    }
}
