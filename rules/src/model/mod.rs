//! Plain data: what is decided on, what it costs, and what passes report.

mod access;
mod atomic;
mod combine;
mod cost;
mod diagnostic;
mod event;
mod hint;
mod memory;
mod miscompile;
pub(crate) mod named;
mod promise;
mod reach;
mod source_loop;
mod warp;
mod written;

pub use self::access::{AccessOp, AccessSite};
pub use self::atomic::{AtomicSite, Kind, Op, Order, Overruled, Scope, Ty};
pub use self::combine::{AccumulatorKind, Barrier, CombineDecision, Combined, NoScatter, Obstacle};
pub use self::cost::{Cost, Heat};
pub use self::diagnostic::{Diagnostic, Location, Severity};
pub use self::event::Event;
pub use self::hint::{HintDecision, HintSite};
pub use self::memory::{AccessRequest, MemoryOp, Space};
pub use self::miscompile::{Miscompile, Miscompiled};
pub use self::promise::Promise;
pub use self::reach::NotReached;
pub use self::source_loop::{NoWait, NotRaised, SourceLoop};
pub use self::warp::NoWarp;
pub use self::written::{Listed, ListedCode, Operation, Spelling, WrittenAtomic};
