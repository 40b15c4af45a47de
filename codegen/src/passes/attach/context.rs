//! What a function inherits from one chain of calls.
//!
//! A restriction goes along the chain itself, so it needs no proof of where a pointer came from.
//! A promise or a hint goes with an argument, and reaches only what provably is that argument.

use atomcc_pragma::{AtomicOptions, InForce};

use crate::ir::source::DataPath;

/// Options on their way from a block to an atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passed {
    pub options: AtomicOptions,
    /// The site of the outermost call, which is the user's.
    pub call: u32,
    /// They have come through a wrapper with a CAS loop, which may be one that waits.
    pub through_retry: bool,
    /// A wrapper that synchronises has taken the promises about orderings out of them.
    pub is_withheld: bool,
}

/// A hinted name on its way to an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassedName {
    pub site: u32,
    pub route: Route,
}

/// What a name has gone through since its block, apart from wrappers and the block's lambdas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    Block,
    /// A member function of an object that holds its pointer, and whatever that calls.
    Container,
    /// Any other function, as only `reach(calls)` allows.
    Helper,
}

/// A name, with the way to its data from the pointer that is `part` bytes into an argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedArgument {
    pub index: usize,
    pub part: i64,
    pub path: DataPath,
    pub name: PassedName,
}

/// The options that come with a parameter: for its object and, if that is a view, for the referent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct InheritedByArgument {
    pub object: Option<Passed>,
    pub referent: Option<Passed>,
    /// It provably points to a wrapper's own global or local variable.
    pub is_elsewhere: bool,
    /// If it is an ordering, the user chose it and no wrapper did.
    pub is_users_choice: bool,
}

/// Two calls with equal contexts can share a copy of their callee.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The restrictions and, under `reach(calls)`, every other option.
    pub ambient: Option<Passed>,
    /// Empty if nothing comes with any.
    pub arguments: Vec<InheritedByArgument>,
    pub names: Vec<NamedArgument>,
}

impl Passed {
    /// What goes on from a site, in a function that was passed `outer`. The site's own pragmas win.
    pub fn from_site(site: Option<(u32, InForce)>, outer: Option<Self>) -> Option<Self> {
        match (site, outer) {
            (Some((_, own)), Some(outer)) => {
                Some(outer.with(own.under_caller(outer.options).passed_on()?))
            }
            (Some((call, own)), None) => Some(Self {
                options: own.passed_on()?,
                call,
                through_retry: false,
                is_withheld: false,
            }),
            (None, outer) => outer,
        }
    }

    pub fn with(self, options: AtomicOptions) -> Self {
        Self { options, ..self }
    }

    pub fn restrictions(self) -> Option<Self> {
        Some(self.with(self.options.restrictions())).filter(|passed| !passed.options.is_empty())
    }

    /// What of it goes along the chain of calls.
    pub fn ambient(self) -> Option<Self> {
        if self.options.reaches_calls() { Some(self) } else { self.restrictions() }
    }

    /// The same inside a loop, which `combine` covers unless it covers an outer one.
    pub fn in_loop(self, number: impl FnOnce() -> Option<u32>) -> Self {
        let number = || self.options.reaches_calls().then(number).flatten();
        self.with(self.options.map_combine(|combine| combine.in_loop(number)))
    }
}

impl Context {
    pub fn new(ambient: Option<Passed>, mut arguments: Vec<InheritedByArgument>) -> Self {
        if arguments.iter().all(|argument| *argument == InheritedByArgument::default()) {
            arguments.clear();
        }
        Self { ambient, arguments, names: vec![] }
    }

    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Any of the options that come with the call.
    pub fn passed(&self) -> Option<Passed> {
        self.all_passed().next()
    }

    pub fn all_passed(&self) -> impl Iterator<Item = Passed> {
        let by_argument =
            self.arguments.iter().flat_map(|argument| [argument.object, argument.referent]);
        self.ambient.into_iter().chain(by_argument.flatten())
    }

    /// The restrictions alone, of which there are few enough sets to copy a function for each.
    pub fn reduced(&self) -> Self {
        let reduce = |passed: Passed| {
            let kept = passed.restrictions()?;
            Some(kept.with(AtomicOptions { reach: passed.options.reach, ..kept.options }))
        };
        Self::new(self.ambient.and_then(reduce), vec![])
    }

    /// Whether reducing it would lose a promise or a hint.
    pub fn has_more_than_restrictions(&self) -> bool {
        self.has_names() || self.all_passed().any(|passed| !passed.options.promises().is_empty())
    }
}
