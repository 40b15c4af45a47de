//! Finds a function's atomics, and the loops that they are in.

mod dependence;
mod exclusive;
mod graph;
mod listing;
mod loops;
mod retry;

use std::ops::Range;

use self::dependence::Dependence;
pub use self::dependence::users_of_address;
use self::exclusive::Exclusive;
use self::graph::Graph;
use self::retry::Retries;
use crate::instruction::{Atomic, CMPXCHG, Form, Instruction, Location, Role};
use crate::report::{Frame, Lowering, Options, Site};
use crate::source;

/// An atomic, before it is known whose it is.
pub struct Found {
    pub address: u64,
    atomic: Atomic,
    lowering: Lowering,
    listing: Vec<String>,
}

#[derive(Default)]
pub struct Findings {
    pub found: Vec<Found>,
    /// The function always makes a compare-exchange, and returns its outcome: its callers may retry.
    pub is_wrapper: bool,
    /// Some compare-exchange that is listed as lone may be retried.
    pub is_too_large: bool,
}

pub const TOO_LARGE: &str =
    "it has too many compare-exchanges in one loop to tell which of them are retried";

/// Where a [`Found`] is.
pub struct Owner<'a> {
    pub object: &'a str,
    pub target: &'a str,
    pub section: &'a str,
    pub symbol: Option<&'a str>,
}

/// The atomics at `wanted` addresses of a function, which returns its value in `results`.
pub fn find(
    code: &[Instruction],
    wanted: Range<u64>,
    results: &[Location],
    options: Options,
) -> Findings {
    let mut graph = Graph::new(code);
    let exclusives: Vec<_> = (0..code.len()).filter_map(|at| Exclusive::at(&graph, at)).collect();
    // A store-conditional that failed by chance starts again, which retries no compare-exchange.
    for &(from, to) in exclusives.iter().flat_map(|it| &it.restarts) {
        graph.remove_edge(from, to);
    }
    graph.detach_dead_ends();

    let mut findings = Findings::default();
    let (mut retries, mut lone) = (Retries::new(&graph), vec![]);
    for (at, instruction) in code.iter().enumerate() {
        let exclusive = exclusives.binary_search_by_key(&at, |it| it.load).ok();
        let exclusive = exclusive.map(|index| &exclusives[index]);
        let atomic = match (&instruction.role, exclusive) {
            _ if !wanted.contains(&instruction.address) => continue,
            (_, Some(exclusive)) => exclusive.atomic(code),
            (Role::Atomic(atomic), _) => atomic.clone(),
            _ => continue,
        };
        let mut body = exclusive.map_or(vec![at], |it| it.body.clone());
        let mut lowering = match atomic.form {
            Form::LibraryCall => Lowering::Libcall,
            _ if atomic.op == CMPXCHG => Lowering::Cmpxchg,
            _ if exclusive.is_some() => Lowering::Llsc,
            _ => Lowering::Native,
        };
        if atomic.op == CMPXCHG {
            let origins: Vec<_> =
                [at].into_iter().chain(exclusive.map(|exclusive| exclusive.store)).collect();
            match retries.find(&origins) {
                Some(retry_loop) => (lowering, body) = (Lowering::Cas, retry_loop),
                None => lone.extend(origins),
            }
        }
        // The wrapper's own compare-exchange is listed where it is.
        if atomic.form != Form::WrapperCall || lowering == Lowering::Cas {
            let listing = if options.listings { listing::of(code, at, body) } else { vec![] };
            findings.found.push(Found { address: instruction.address, atomic, lowering, listing });
        }
    }
    findings.is_too_large = retries.is_exhausted();
    findings.is_wrapper = is_wrapper(&graph, &lone, results);
    findings
}

/// Whether each way through a function has one of its `lone` compare-exchanges, whose outcome it
/// returns.
fn is_wrapper(graph: &Graph, lone: &[usize], results: &[Location]) -> bool {
    const MOST_ORDERINGS: usize = 64;
    (1..MOST_ORDERINGS).contains(&lone.len())
        && !graph.can_return(0, |at| lone.contains(&at))
        && (lone.iter().any(|&at| graph.returns(at))
            || Dependence::on_outcome(graph, lone, |_| true).is_returned(graph, results))
}

impl Found {
    pub fn library_call(&self) -> Option<&str> {
        (self.atomic.form == Form::LibraryCall).then_some(&self.atomic.name)
    }

    pub fn into_site(self, owner: &Owner, frames: Vec<Frame>) -> Site {
        let library_call = self.library_call().map(Into::into);
        let Atomic { op, name, form, space } = self.atomic;
        let users = source::users_frame(&frames);
        Site {
            function: owner.symbol.map_or(source::UNNAMED.into(), source::demangle),
            symbol: owner.symbol.map(Into::into),
            target: owner.target.into(),
            op,
            lowering: self.lowering,
            library_call,
            instruction: match form {
                Form::Instruction => name,
                _ => format!("call {}", source::demangle(&name)),
            },
            space,
            file: users.map(|frame| frame.file.clone()),
            line: users.and_then(|frame| frame.line),
            column: users.and_then(|frame| frame.column),
            frames,
            object: owner.object.into(),
            section: owner.section.into(),
            address: self.address,
            listing: self.listing,
        }
    }
}
