//! What the shim calls. A panic cannot unwind out of these: `extern "C"` aborts first.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use atomcc_codegen::attach::MARK_FUNCTION;
use atomcc_codegen::pipeline;
use atomcc_pragma::AtomicOptions;
use atomcc_pragma::loops::LoopFacts;
use atomcc_pragma::placement::{Node, TokenKind};
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::module::Module;

use crate::bridge::{
    Clang, CodeGenerator, Compile, Construct, Loc, Names, PragmaToken, Side, Span, Text, Variable,
    array,
};
use crate::session::Session;

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_session_new(
    clang: Clang,
    compile: &Compile,
    flags: *const Text,
    count: usize,
) -> Option<Box<Session>> {
    // SAFETY: the shim passes an array and its length.
    let flags: Vec<_> = unsafe { array(flags, count) }.iter().map(|flag| flag.read()).collect();
    Session::new(clang, *compile, flags.iter().map(AsRef::as_ref)).map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_session_free(_: Option<Box<Session>>) {}

#[unsafe(no_mangle)]
extern "C" fn atomcc_forbids_ignoring_denormals(session: &Session) -> bool {
    session.flags.options.ignore_denormal_mode == Some(false)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_writes_report(session: &Session) -> bool {
    session.flags.report.is_some()
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_token(session: &mut Session, at: Loc, kind: TokenKind) -> bool {
    session.pragmas.placement.token(at, kind)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_pragma(
    session: &mut Session,
    whole: Span,
    tokens: *const PragmaToken,
    count: usize,
) {
    // SAFETY: the shim passes an array and its length.
    session.pragmas.read(whole, unsafe { array(tokens, count) });
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_has_unplaced_pragmas(session: &Session) -> bool {
    session.pragmas.placement.has_pending()
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_node_ends_at(
    session: &mut Session,
    end: Loc,
    node: Node,
    names: Option<Names>,
) {
    session.pragmas.node_ends_at(end, node, names);
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_place_pragmas(session: &mut Session) {
    session.pragmas.place();
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_deserialize_note(session: &mut Session, block_end: Loc, note: Text) {
    session.pragmas.deserialize(block_end, &note.read());
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_wants_marks(session: &Session) -> bool {
    session.wants_marks()
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_enter_block(session: &mut Session, block_end: Loc, side: Side) -> bool {
    session.enter_block(block_end, side)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_enter_attribute(
    session: &mut Session,
    at: Loc,
    words: *const Text,
    count: usize,
) {
    // SAFETY: the shim passes an array and its length.
    let words = unsafe { array(words, count) };
    let settings = words.iter().filter_map(|word| AtomicOptions::from_clang_word(&word.read()));
    session.enter_attribute(at, settings.fold(Default::default(), AtomicOptions::overridden_by));
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_wants_loop(session: &Session, body_end: Loc) -> bool {
    session.wants_loop(body_end)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_enter_loop(
    session: &mut Session,
    at: Loc,
    body_end: Loc,
    facts: &LoopFacts,
) -> u32 {
    session.enter_loop(at, body_end, *facts).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_enter_nested_function(session: &mut Session) {
    session.scopes.enter_nested_function();
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_leave(session: &mut Session) {
    session.scopes.leave();
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_site(session: &mut Session, construct: &Construct, side: Side) -> u32 {
    session.site(construct, side).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_name_site(session: &mut Session, variable: &Variable, at: Loc) -> u32 {
    session.name_site(variable, at).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn atomcc_mark_function(name: &mut Text<'static>) {
    *name = MARK_FUNCTION.into();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_resolve_marks(
    session: &Session,
    module: LLVMModuleRef,
    generator: CodeGenerator,
) {
    // SAFETY: the module is live, and stays Clang's to drop.
    session.resolve_marks(&ManuallyDrop::new(unsafe { Module::new(module) }), generator);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_annotate_ir(session: &Session, module: LLVMModuleRef) {
    // SAFETY: the module is live, and stays Clang's to drop.
    session.annotate_rest(&ManuallyDrop::new(unsafe { Module::new(module) }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn atomcc_add_passes(session: &Session, pass_builder: *mut c_void) {
    // SAFETY: the shim passes a live `llvm::PassBuilder`.
    let builder = unsafe { pipeline::PassBuilder::new(pass_builder) };
    pipeline::install(
        builder,
        session.settings(),
        session.channel.clone(),
        Box::new(session.reporter()),
    );
}
