//! Lists the CAS loops that the source still has, and changes nothing.

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::{Escapes, Search, is_exchange, number, plan, retry};
use crate::llvm::{self, BlockProfile, InstructionExt, LoopNest, Metadata};
use crate::metadata::{Tag, Tags};
use crate::site::{Op, Ty};

/// A CAS loop that the source or a header spells out.
#[derive(Clone, Debug)]
pub struct SourceLoop<'ctx> {
    /// The function that has the loop.
    pub function: FunctionValue<'ctx>,
    /// Its `cmpxchg`, or the library call for one, which may be in a function that the loop calls.
    pub exchange: InstructionValue<'ctx>,
    /// The exchange's `!dbg`, with those calls.
    pub position: Option<Metadata<'ctx>>,
    /// How often the loop is entered.
    pub profile: BlockProfile,
    /// The one update that an annotated block would make of it.
    pub update: Option<(Op, Ty)>,
    pub reason: String,
}

/// The loops, annotated or not, in order.
pub fn source_loops<'ctx>(module: &Module<'ctx>) -> Vec<SourceLoop<'ctx>> {
    let instructions = module.get_functions().flat_map(llvm::instructions);
    let exchanges: Vec<_> = instructions.filter(|&it| is_exchange(it)).collect();
    if exchanges.is_empty() {
        return Vec::new();
    }
    let tags = Tags::of(module.get_context());
    let recorded = |&it: &_| Some(tags.on(it).find(|&(tag, _)| tag == Tag::SourceLoop)?.1);
    let records: Vec<_> = exchanges.iter().map(recorded).collect();

    let (mut search, mut loops) = (Search::new(module, &exchanges), Vec::new());
    let kind = search.kind;
    for function in search.exposer.functions_with_loops() {
        llvm::with_scratch_copy(function, |copy| {
            let _pinned = search.exposer.expose(copy, |it| number(it, kind).is_some());
            let nest = LoopNest::of(copy);
            let (mut entries, mut escapes) = (Vec::new(), Escapes::default());
            let first = loops.len();
            for body in nest.loops() {
                let numbered = |it| Some((it, number(it, kind)?));
                let (inside, numbers): (Vec<_>, Vec<_>) =
                    nest.directly_in(body).into_iter().filter_map(numbered).unzip();
                if !retry::is_retried(body, &inside) {
                    continue;
                }
                let verdict = plan::plan(module, body, &inside, &mut escapes)
                    .map(|plan| (plan.update.op, Ty::of(plan.update.ty, module)));
                let reason = match verdict {
                    Ok((op, _)) => format!("in an annotated block it would become one atomic {op}"),
                    Err(reason) => reason.to_string(),
                };
                let entry = body.lead_in().next().and_then(|it| it.get_parent());
                entries.push(entry.unwrap_or(body.header()));
                loops.push(SourceLoop {
                    function,
                    exchange: exchanges[numbers[0]],
                    position: llvm::position(inside[0]),
                    profile: BlockProfile::default(),
                    update: verdict.ok(),
                    reason,
                });
            }
            for (found, profile) in loops[first..].iter_mut().zip(llvm::block_profiles(&entries)) {
                found.profile = profile;
            }
        });
    }
    exchanges.iter().zip(records).for_each(|(exchange, record)| exchange.attach(kind, record));
    loops
}

#[cfg(test)]
mod tests {
    use inkwell::context::Context;

    use super::super::Reason;
    use super::*;

    /// Checks the reasons for a loop with this update, and that looking changes nothing.
    fn check(update: &str, exit: &str, attachment: &str, expected: &[&str]) {
        let text = format!(
            "target triple = \"x86_64-linux-gnu\"
             define void @f(ptr %p, float %v, i1 %done) {{
             entry:
               br label %again
             again:
               %old = phi i32 [ 0, %entry ], [ %found, %again ]
               %number = bitcast i32 %old to float
               %result = {update} float %number, %v
               %new = bitcast float %result to i32
               %pair = cmpxchg ptr %p, i32 %old, i32 %new monotonic monotonic {attachment}
               %found = extractvalue {{ i32, i1 }} %pair, 0
               %succeeded = extractvalue {{ i32, i1 }} %pair, 1
               br i1 {exit}, label %end, label %again
             end:
               ret void
             }}"
        );
        let context = Context::create();
        let module = llvm::parse_module(&context, "test", text.as_bytes()).unwrap();
        let before = module.to_string();
        let reasons: Vec<_> = source_loops(&module).into_iter().map(|it| it.reason).collect();
        assert_eq!(reasons, expected);
        assert_eq!(module.to_string(), before);
    }

    #[test]
    fn lists_source_loops_with_their_reasons() {
        let raisable = "in an annotated block it would become one atomic fadd";
        check("fadd", "%succeeded", "", &[raisable]);
        check("fmul", "%succeeded", "", &[&Reason::OtherOperation.to_string()]);
        let recorded = r#", !atomcc.source.loop !{!"kept"}"#;
        check("fmul", "%succeeded", recorded, &[&Reason::OtherOperation.to_string()]);
        check("fadd", "%done", "", &[]);
    }
}
