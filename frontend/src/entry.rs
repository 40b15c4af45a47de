//! What the shim calls. Each entry that does any work makes a panic a compiler error.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;

use atomcc_codegen::{MARK_FUNCTION, OperatorMark, PassBuilder, contain_panic};
use atomcc_pragma::AtomicOptions;
use atomcc_pragma::loops::LoopFacts;
use atomcc_pragma::placement::{Node, TokenKind};
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::module::Module;

use crate::bridge::{
    Clang, CodeGenerator, Compile, Construct, Level, Loc, Names, OperatorFacts, PragmaToken, Side,
    Span, Text, Variable, array,
};
use crate::operators;
use crate::session::Session;

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_session_new(
    clang: Clang,
    compile: &Compile,
    flags: *const Text,
    count: usize,
) -> Option<Box<Session>> {
    guard(clang, "session-new", Loc::NOWHERE, || {
        // SAFETY: the shim passes an array and its length.
        let flags: Vec<_> = unsafe { array(flags, count) }.iter().map(|flag| flag.read()).collect();
        Session::new(clang, *compile, flags.iter().map(AsRef::as_ref)).map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_session_free(_: Option<Box<Session>>) {}

#[unsafe(no_mangle)]
extern "C" fn atomcc_forbids_ignoring_denormals(session: &Session) -> bool {
    session.flags.options.ignore_denormal_mode == Some(false)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_needs_places(session: &Session) -> bool {
    session.flags.report.is_some() || session.flags.instruments()
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_token(session: &mut Session, at: Loc, kind: TokenKind) -> bool {
    guard(session.clang, "token", at, || session.pragmas.placement.token(at, kind))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_pragma(
    session: &mut Session,
    whole: Span,
    tokens: *const PragmaToken,
    count: usize,
) {
    guard(session.clang, "pragma", whole.begin, || {
        // SAFETY: the shim passes an array and its length.
        session.pragmas.read(whole, unsafe { array(tokens, count) });
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_has_unplaced_pragmas(session: &Session) -> bool {
    guard(session.clang, "has-unplaced-pragmas", Loc::NOWHERE, || {
        session.pragmas.placement.has_pending()
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_node_ends_at(
    session: &mut Session,
    end: Loc,
    node: Node,
    names: Option<Names>,
) -> bool {
    guard(session.clang, "node-ends-at", end, || session.pragmas.node_ends_at(end, node, names))
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_place_pragmas(session: &mut Session) {
    guard(session.clang, "place-pragmas", Loc::NOWHERE, || {
        session.pragmas.place();
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_deserialize_note(session: &mut Session, block_end: Loc, note: Text) {
    guard(session.clang, "deserialize-note", block_end, || {
        session.pragmas.deserialize(block_end, &note.read());
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_wants_marks(session: &Session) -> bool {
    guard(session.clang, "wants-marks", Loc::NOWHERE, || session.wants_marks())
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_start_function(session: &mut Session, begin: Loc, end: Loc) {
    guard(session.clang, "start-function", begin, || session.start_body(Span { begin, end }));
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_enter_block(session: &mut Session, begin: Loc, end: Loc, side: Side) -> bool {
    guard(session.clang, "enter-block", end, || session.enter_block(Span { begin, end }, side))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_enter_attribute(
    session: &mut Session,
    at: Loc,
    words: *const Text,
    count: usize,
) {
    guard(session.clang, "enter-attribute", at, || {
        // SAFETY: the shim passes an array and its length.
        let words = unsafe { array(words, count) };
        let settings = words.iter().filter_map(|word| AtomicOptions::from_clang_word(&word.read()));
        session
            .enter_attribute(at, settings.fold(Default::default(), AtomicOptions::overridden_by));
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_wants_loop(session: &Session, body_end: Loc) -> bool {
    guard(session.clang, "wants-loop", body_end, || session.wants_loop(body_end))
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_enter_loop(
    session: &mut Session,
    at: Loc,
    body_end: Loc,
    facts: &LoopFacts,
) -> u32 {
    guard(session.clang, "enter-loop", at, || session.enter_loop(at, body_end, *facts).unwrap_or(0))
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_enter_nested_function(session: &mut Session) {
    guard(session.clang, "enter-nested-function", Loc::NOWHERE, || {
        session.scopes.enter_nested_function();
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_leave(session: &mut Session) {
    guard(session.clang, "leave", Loc::NOWHERE, || {
        session.scopes.leave();
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_site(session: &mut Session, construct: &Construct, side: Side) -> u32 {
    guard(session.clang, "site", construct.at, || session.site(construct, side).unwrap_or(0))
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_name_site(session: &mut Session, variable: &Variable, at: Loc) -> u32 {
    guard(session.clang, "name-site", at, || session.name_site(variable, at).unwrap_or(0))
}

/// The code to mark an operator with, or 0. `split` tells whether it is to be repaired.
#[unsafe(no_mangle)]
extern "C" fn atomcc_operator(
    session: &mut Session,
    at: Loc,
    facts: &OperatorFacts,
    split: &mut bool,
) -> u32 {
    guard(session.clang, "operator", at, || {
        *split = session.repairs();
        let how = operators::miscompile(facts);
        session.operators.extend(how.map(|how| (at, how)));
        how.map_or(0, |how| OperatorMark { how, is_split: *split }.code())
    })
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_mark_function(name: &mut Text<'static>) {
    *name = MARK_FUNCTION.into();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_resolve_marks(
    session: &mut Session,
    module: LLVMModuleRef,
    generator: CodeGenerator,
) {
    guard(session.clang, "resolve-marks", Loc::NOWHERE, || {
        // SAFETY: the module is live, and stays Clang's to drop.
        session.resolve_marks(&ManuallyDrop::new(unsafe { Module::new(module) }), generator);
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_annotate_ir(session: &Session, module: LLVMModuleRef) {
    guard(session.clang, "annotate-ir", Loc::NOWHERE, || {
        // SAFETY: the module is live, and stays Clang's to drop.
        let module = ManuallyDrop::new(unsafe { Module::new(module) });
        session.compilation.annotate(&module, None, session.reporter());
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_add_passes(session: &Session, pass_builder: *mut c_void) {
    guard(session.clang, "add-passes", Loc::NOWHERE, || {
        // SAFETY: the shim passes a live `llvm::PassBuilder`.
        let builder = unsafe { PassBuilder::new(pass_builder) };
        session.compilation.clone().install(builder, session.reporter());
    })
}

/// Runs the entry called `name`. A panic is reported at `at`, or else where the last entry was.
fn guard<T>(clang: Clang, name: &str, at: Loc, work: impl FnOnce() -> T) -> T {
    thread_local!(static LAST: Cell<Loc> = const { Cell::new(Loc::NOWHERE) });
    if at != Loc::NOWHERE {
        LAST.set(at);
    }
    contain_panic(name, |message| clang.report(Level::Error, LAST.get(), message, &[]), work)
}
