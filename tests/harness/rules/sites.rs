//! The finite domain of the rules: updates, and the facts that may vary about one.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AtomicSite, Heat, Op, Order, Scope, Space, Ty};
use atomcc_rules::rules::Pattern;

pub const FLAGS: [fn(&mut AtomicSite) -> &mut bool; 19] = [
    |site| &mut site.skip_unchanged,
    |site| &mut site.backoff,
    |site| &mut site.mergeable,
    |site| &mut site.no_fine_grained_memory,
    |site| &mut site.ignore_denormal_mode,
    |site| &mut site.keep_denormals,
    |site| &mut site.result_used,
    |site| &mut site.misaligned,
    |site| &mut site.pointer,
    |site| &mut site.zero_operand,
    |site| &mut site.bit_test,
    |site| &mut site.flag_test,
    |site| &mut site.sign_operand,
    |site| &mut site.no_remote_memory,
    |site| &mut site.volatile,
    |site| &mut site.flushes_denormals,
    |site| &mut site.unoptimized,
    |site| &mut site.ignore_nans,
    |site| &mut site.packed,
];

/// A change to one fact about a site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Turns over one of `FLAGS`.
    Flag(usize),
    Scope(Scope),
    Order(Order),
    Element(Ty),
    AskForCas,
    Hot,
}

impl Change {
    pub fn all() -> impl Iterator<Item = Self> {
        let scopes = Scope::ALL.iter().map(|&scope| Self::Scope(scope));
        let orders = Order::ALL.iter().map(|&order| Self::Order(order));
        (0..FLAGS.len())
            .map(Self::Flag)
            .chain(scopes)
            .chain(orders)
            .chain([Ty::F16, Ty::F64].map(Self::Element))
            .chain([Self::AskForCas, Self::Hot])
    }

    pub fn apply(self, mut site: AtomicSite) -> AtomicSite {
        match self {
            Self::Flag(index) => *FLAGS[index](&mut site) ^= true,
            Self::Scope(scope) => site.scope = scope,
            Self::Order(order) => site.order = order,
            Self::Element(element) => site.element = element,
            Self::AskForCas => site.lowering = Lowering::Cas,
            Self::Hot => site.heat = Heat::Hot,
        }
        site
    }
}

/// Every operation, type and space that a rule can name.
pub fn updates() -> impl Iterator<Item = AtomicSite> {
    let pairs = Op::ALL.iter().flat_map(|&op| Ty::ALL.iter().map(move |&ty| (op, ty)));
    pairs.filter(|(op, ty)| op.applies_to(*ty)).flat_map(|(op, ty)| {
        let spaces = Space::ALL.iter().take_while(|&&space| space <= Space::Private);
        spaces.map(move |&space| AtomicSite::new(op, ty, space))
    })
}

/// Whether the pattern names the site's operation, type and space.
pub fn covers(pattern: &Pattern, site: &AtomicSite) -> bool {
    Pattern { predicates: |_, _| true, ..*pattern }.matches(site, 0)
}

/// The site in every scope and order, with every set of flags turned over or with none.
pub fn variations(site: AtomicSite, with_flags: bool) -> impl Iterator<Item = AtomicSite> {
    (0..if with_flags { 1u32 << FLAGS.len() } else { 1 }).flat_map(move |set| {
        let mut site = site;
        (0..).zip(FLAGS).for_each(|(bit, flag)| *flag(&mut site) ^= set >> bit & 1 == 1);
        let orders =
            move |&scope| Order::ALL.iter().map(move |&order| AtomicSite { scope, order, ..site });
        Scope::ALL.iter().flat_map(orders)
    })
}
