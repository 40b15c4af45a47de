//! Turns an event into a remark. The caller adds its place in the source.

use atomcc_rules::model::{Event, NoWait, NotReached, Op};
use atomcc_rules::rules::{Ruling, listing, reason};

/// The name and the text of an event's remark. `None` for an access, which is no decision.
pub fn of(event: &Event<Ruling>) -> Option<(&'static str, String)> {
    Some(match *event {
        Event::Diagnostic(_, message) => ("diagnostic", message.into()),
        Event::OutOfReach(NotReached::Assembly) => (
            "out-of-reach",
            "the block's options cannot reach this atomic: it is inline assembly".into(),
        ),
        Event::OutOfReach(why) => {
            let (place, cure) = why.explain();
            (
                "out-of-reach",
                format!(
                    "the block's options or hints do not reach an atomic or access {place}; {cure}"
                ),
            )
        }
        Event::SourceLoop(found, ruling) => {
            let call = ruling.and_then(|it| reason::call_in_loop(it.site, it.processor));
            let call = call.map(|call| format!("; {call}")).unwrap_or_default();
            ("source-loop", format!("this CAS loop stays a loop: {}{call}", found.reason()))
        }
        Event::Backoff(outcome) => ("backoff", NoWait::remark(outcome)),
        Event::Combine(decision) => (
            if decision.outcome.is_ok() { "combined" } else { "not-combined" },
            decision.to_string(),
        ),
        Event::Update(ruling) => (
            ruling.verdict.as_ref().map_or("unknown", |decision| decision.kind().name()),
            reason::remark(ruling),
        ),
        Event::NoRules { op, why, .. } => ("unknown", left_to_llvm(op, why)),
        Event::Listed(listed) if listed.operation.is_update() => {
            (listed.code.map_or("unknown", |code| code.kind.name()), listing::remark(listed))
        }
        Event::Listed(_) | Event::Combinable(_) | Event::LoopMeaning(_) | Event::SplitLock(_) => {
            return None;
        }
        Event::Unread(why) => ("unread", why.into()),
        Event::Unaligned { count } => (
            "not-merged",
            format!(
                "these {count} adds would be one vector atomic if their address were known to be a multiple of {0}; say so with '__builtin_assume_aligned(p, {0})'",
                count * 4
            ),
        ),
        Event::Miscompiled(found) => ("miscompiled", found.message()),
        Event::Hint(decision) => {
            (if decision.applied { "hint-applied" } else { "hint-dropped" }, decision.to_string())
        }
    })
}

pub fn left_to_llvm(op: Op, why: &str) -> String {
    format!("atomic {op} is left to LLVM: {why}")
}
