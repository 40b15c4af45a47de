//! One instruction's hints, in the metadata that LLVM's optimiser knows.
//!
//! No one kind follows the rules of `!mem.cache_hint`, so four share the work:
//!
//! - `!noalias` goes wherever an access is retyped, split, widened or moved, and keeps what two
//!   merged accesses share. Each hint is a scope that no `!alias.scope` names, so it says nothing
//!   about aliasing.
//! - `!annotation` is all that a speculated access keeps.
//! - `!nosanitize` stays through a merge only if both accesses have it, even where the first does
//!   not move and so keeps its `!noalias`. It holds the scopes too. A sanitizer would skip such an
//!   access, so code that one may instrument does without this carrier and the next.
//! - `!llvm.preserve.access.index` stays through any merge, and no rebuilt access inherits it. So
//!   where it stands without `!nosanitize`, the access has absorbed one that had no hint.

use inkwell::context::ContextRef;
use inkwell::values::InstructionValue;

use super::hint_node::HintPair;
use super::hint_site::Side;
use crate::llvm::{Access, AccessKind, InstructionExt, Metadata};

const PREFIX: &str = "atomcc.hint.";
const READ: &str = "read";
const WRITE: &str = "write";
/// The function that the hints were written in.
const ORIGIN: &str = "origin";
/// Names the side whose hints came from the other half of a copy. They apply only once the load
/// and the store have become one `memcpy`.
const BORROWED: &str = "borrowed";

#[derive(Clone, Debug, Default)]
pub struct CarriedHints<'ctx> {
    pub hints: Vec<(Side, HintPair<'ctx>)>,
    pub origin: Option<String>,
}

/// Puts carriers on the instructions of one context, and takes them off.
pub struct HintCarriers<'ctx> {
    context: ContextRef<'ctx>,
    noalias: u32,
    annotation: u32,
    nosanitize: u32,
    access_index: u32,
}

/// A label, a key and a value.
type Item = [String; 3];

impl<'ctx> HintCarriers<'ctx> {
    pub fn new(context: ContextRef<'ctx>) -> Self {
        let kind = |name| context.get_kind_id(name);
        Self {
            context,
            noalias: kind("noalias"),
            annotation: kind("annotation"),
            nosanitize: kind("nosanitize"),
            access_index: kind("llvm.preserve.access.index"),
        }
    }

    /// Gives an instruction its own hints, and those of the other half of a copy.
    pub fn attach(
        &self,
        on: InstructionValue<'ctx>,
        own: &CarriedHints<'ctx>,
        partners: &[(Side, HintPair)],
        is_sanitized: bool,
    ) {
        let own_items: Vec<_> = own.hints.iter().map(pack).collect();
        let mut items = own_items.clone();
        items.extend(own.origin.iter().map(|name| [ORIGIN.into(), name.clone(), String::new()]));
        items.extend(partners.iter().map(pack));
        items.extend(partners.first().map(|hint| [BORROWED, label(hint.0), ""].map(String::from)));
        let scopes: Vec<_> = items.iter().map(|item| self.scope(item)).collect();
        self.extend(on, self.noalias, &scopes);

        let kind = Access::of(on).map(Access::kind);
        if !own_items.is_empty() && matches!(kind, Some(AccessKind::Load | AccessKind::Store)) {
            let notes: Vec<_> = own_items.iter().map(|item| self.note(item)).collect();
            self.extend(on, self.annotation, &notes);
            if !is_sanitized
                && on.attachment(self.nosanitize).is_none()
                && on.attachment(self.access_index).is_none()
            {
                let node = Some(Metadata::node(self.context, &scopes));
                on.attach(self.nosanitize, node);
                on.attach(self.access_index, node);
            }
        }
    }

    /// Removes every carrier from an instruction, and gives the hints that hold for it.
    pub fn detach(&self, from: InstructionValue<'ctx>) -> CarriedHints<'ctx> {
        if !from.has_metadata() {
            return CarriedHints::default();
        }
        let scopes = self.remove(from, self.noalias, read_scope);
        let notes = self.remove(from, self.annotation, read_note);
        let shared = self.remove(from, self.nosanitize, read_scope);
        let is_original = !self.remove(from, self.access_index, read_scope).is_empty();
        if is_original {
            // A sanitizer's own access may have been merged into this one.
            from.attach(self.nosanitize, None);
            return self.unpack(&shared);
        }
        self.unpack(if scopes.is_empty() { &notes } else { &scopes })
    }

    /// The hints that an instruction's scopes, or else its annotations, carry.
    pub fn read(&self, on: InstructionValue<'ctx>) -> CarriedHints<'ctx> {
        let mut items: Vec<_> = list(on, self.noalias).into_iter().filter_map(read_scope).collect();
        if items.is_empty() {
            items.extend(list(on, self.annotation).into_iter().filter_map(read_note));
        }
        self.unpack(&items)
    }

    /// Copies the hints of an access to its replacement, which has no `!noalias` of its own.
    pub fn copy(&self, from: InstructionValue<'ctx>, to: InstructionValue<'ctx>) {
        let mut scopes = list(from, self.noalias);
        scopes.retain(|&scope| read_scope(scope).is_some());
        self.extend(to, self.noalias, &scopes);
    }

    fn unpack(&self, items: &[Item]) -> CarriedHints<'ctx> {
        let borrowed = |side: &str| items.iter().any(|[tag, of, _]| tag == BORROWED && of == side);
        let mut carried = CarriedHints::default();
        for [label, key, value] in items {
            let side = match label.as_str() {
                READ if !borrowed(READ) => Side::Read,
                WRITE if !borrowed(WRITE) => Side::Write,
                ORIGIN => {
                    carried.origin = Some(key.clone());
                    continue;
                }
                _ => continue,
            };
            if let Some(value) = self.read_value(value)
                && !carried.hints.iter().any(|(known, pair)| *known == side && pair.key == *key)
            {
                carried.hints.push((side, HintPair { key: key.clone(), value }));
            }
        }
        carried
    }

    fn read_value(&self, text: &str) -> Option<Metadata<'ctx>> {
        Some(match text.split_once(':')? {
            ("", word) => Metadata::string(self.context, word),
            (bits, number) => {
                let bits = bits.parse().ok().filter(|bits| (1..=64).contains(bits))?;
                Metadata::sized_integer(self.context, bits, number.parse().ok()?)
            }
        })
    }

    /// A scope is its name, its domain and a description.
    fn scope(&self, item: &Item) -> Metadata<'ctx> {
        let [label, key, value] = self.strings(item);
        Metadata::node(self.context, &[key, Metadata::node(self.context, &[label]), value])
    }

    fn note(&self, item: &Item) -> Metadata<'ctx> {
        Metadata::node(self.context, &self.strings(item))
    }

    fn strings(&self, [label, key, value]: &Item) -> [Metadata<'ctx>; 3] {
        [&format!("{PREFIX}{label}"), key, value].map(|text| Metadata::string(self.context, text))
    }

    fn extend(&self, on: InstructionValue<'ctx>, kind: u32, with: &[Metadata<'ctx>]) {
        if !with.is_empty() {
            let all = [&list(on, kind), with].concat();
            on.attach(kind, Some(Metadata::node(self.context, &all)));
        }
    }

    /// Takes what `read` knows out of a list.
    fn remove(
        &self,
        from: InstructionValue<'ctx>,
        kind: u32,
        read: fn(Metadata) -> Option<Item>,
    ) -> Vec<Item> {
        let (mut items, mut others) = (Vec::new(), list(from, kind));
        others.retain(|&node| read(node).map(|item| items.push(item)).is_none());
        if !items.is_empty() {
            from.attach(kind, (!others.is_empty()).then(|| Metadata::node(self.context, &others)));
        }
        items
    }
}

/// Whether the pair can be carried, which takes a string or an integer for a value.
pub fn fits(pair: &HintPair) -> bool {
    pair.hint().is_some()
}

fn pack((side, pair): &(Side, HintPair)) -> Item {
    let bits = pair.value.integer_bits().map(|bits| bits.to_string()).unwrap_or_default();
    [label(*side).into(), pair.key.clone(), format!("{bits}:{}", pair.value_text())]
}

fn label(side: Side) -> &'static str {
    if side == Side::Read { READ } else { WRITE }
}

fn list(on: InstructionValue<'_>, kind: u32) -> Vec<Metadata<'_>> {
    on.attachment(kind).and_then(Metadata::operands).unwrap_or_default()
}

fn read_scope(scope: Metadata) -> Option<Item> {
    let [key, domain, value] = scope.operands()?[..] else { return None };
    read_item(*domain.operands()?.first()?, key, value)
}

fn read_note(note: Metadata) -> Option<Item> {
    let [label, key, value] = note.operands()?[..] else { return None };
    read_item(label, key, value)
}

fn read_item(label: Metadata, key: Metadata, value: Metadata) -> Option<Item> {
    Some([label.as_string()?.strip_prefix(PREFIX)?.into(), key.as_string()?, value.as_string()?])
}
