//! What Rust can ask of Clang.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use atomcc_rules::model::Location;

use super::types::{Definition, Edit, Field, Level, Loc, Text, TypeId, Variable};
use crate::warning_log;

/// The running compiler, which outlives every session.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Clang(*mut c_void);

/// The names that are visible at the start of a block, while the shim stands there.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Names<'a>(NonNull<c_void>, PhantomData<&'a ()>);

/// What made the IR, while it still has the syntax tree.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct CodeGenerator<'a>(NonNull<c_void>, PhantomData<&'a ()>);

type Visit<'a> = &'a mut dyn FnMut(&Variable, bool);
type StoreLocation = extern "C" fn(&mut Option<Location>, Text, u32, u32);

#[expect(improper_ctypes, reason = "C++ only hands the Rust values back")]
unsafe extern "C" {
    fn atomcc_clang_report(_: Clang, _: Level, _: Loc, _: Text, _: *const Edit, _: usize);
    safe fn atomcc_clang_locate(_: Clang, _: Loc, _: &mut Option<Location>, _: StoreLocation);
    safe fn atomcc_clang_expansion(_: Clang, _: Loc) -> Loc;
    safe fn atomcc_clang_find(_: Clang, file: Text, line: u32, column: u32) -> Loc;
    safe fn atomcc_clang_serialize_note(_: Clang, _: Loc, note: Text);
    safe fn atomcc_clang_definition(
        _: CodeGenerator,
        _: Text,
        _: &mut MaybeUninit<Definition>,
    ) -> bool;
    safe fn atomcc_clang_find_call(_: CodeGenerator, _: Text, _: Text, _: usize, _: usize) -> Loc;
    safe fn atomcc_clang_list_fields<'a>(
        _: &Variable<'a>,
        _: &mut Vec<Field<'a>>,
        _: extern "C" fn(&mut Vec<Field<'a>>, &Field<'a>),
    );
    safe fn atomcc_clang_element(_: Clang, _: &Variable, _: &mut MaybeUninit<Field>);
    safe fn atomcc_clang_member_type(_: &Variable, name: Text) -> TypeId;
    safe fn atomcc_clang_look_up(
        _: Names,
        _: Text,
        in_this: bool,
        _: &mut MaybeUninit<Variable>,
    ) -> bool;
    safe fn atomcc_clang_list_names(
        _: Names,
        _: &mut Visit,
        _: extern "C" fn(&mut Visit, &Variable, bool),
    );
}

impl Clang {
    pub fn report(self, level: Level, at: Loc, message: &str, fixes: &[Edit]) {
        let is_warning = !matches!(level, Level::Error | Level::Note);
        let place = || (at != Loc::NOWHERE).then(|| self.locate(at)).flatten();
        if is_warning && warning_log::was_reported(place(), message) {
            return;
        }
        // SAFETY: the pointer and the length come from one slice.
        unsafe { atomcc_clang_report(self, level, at, message.into(), fixes.as_ptr(), fixes.len()) }
    }

    /// The file, line and column that a diagnostic would name.
    pub fn locate(self, at: Loc) -> Option<Location> {
        extern "C" fn store(out: &mut Option<Location>, file: Text, line: u32, column: u32) {
            *out = Some(Location { file: file.read().into_owned(), line, column });
        }
        let mut location = None;
        atomcc_clang_locate(self, at, &mut location, store);
        location
    }

    /// The place in a file where `at`, or its macro, is written. Those of one file are in order.
    pub fn offset(self, at: Loc) -> u32 {
        atomcc_clang_expansion(self, at).raw()
    }

    /// The way back from [`locate`](Self::locate), if this compile read that file.
    pub fn find(self, location: &Location) -> Option<Loc> {
        let file = location.file.as_str().into();
        Some(atomcc_clang_find(self, file, location.line, location.column))
            .filter(|at| *at != Loc::NOWHERE)
    }

    /// Leaves a note in the precompiled header or module that this compile writes, if any.
    pub fn serialize_note(self, at: Loc, note: &str) {
        atomcc_clang_serialize_note(self, at, note.into());
    }
}

impl<'a> Variable<'a> {
    /// A class's fields, and then those of its bases.
    pub fn fields(&self) -> Vec<Field<'a>> {
        extern "C" fn add<'a>(fields: &mut Vec<Field<'a>>, field: &Field<'a>) {
            fields.push(*field);
        }
        let mut fields = vec![];
        atomcc_clang_list_fields(self, &mut fields, add);
        fields
    }

    /// What a pointer points to, or an array's first element.
    pub fn element(&self, clang: Clang) -> Field<'a> {
        let mut element = MaybeUninit::uninit();
        atomcc_clang_element(clang, self, &mut element);
        // SAFETY: the shim always fills it in.
        unsafe { element.assume_init() }
    }

    /// The type that a class calls `name`. If it has none, the result is no variable's type.
    pub fn member_type(&self, name: &str) -> TypeId {
        atomcc_clang_member_type(self, name.into())
    }
}

impl<'a> Names<'a> {
    /// What the language's lookup finds for `name`, or with `in_this` for `this->name`.
    pub fn look_up(self, name: &str, in_this: bool) -> Option<Variable<'a>> {
        let mut found = MaybeUninit::uninit();
        // SAFETY: the shim fills it in if it says so.
        atomcc_clang_look_up(self, name.into(), in_this, &mut found)
            .then(|| unsafe { found.assume_init() })
    }

    /// Visits the variables, the nearest first, each with whether a system header declares it.
    pub fn for_each(self, mut visit: Visit) {
        extern "C" fn add(visit: &mut Visit, variable: &Variable, in_system_header: bool) {
            visit(variable, in_system_header);
        }
        atomcc_clang_list_names(self, &mut visit, add);
    }
}

impl<'a> CodeGenerator<'a> {
    /// See [`FrontEnd::locate_call`](atomcc_codegen::FrontEnd::locate_call).
    pub fn find_call(self, caller: &str, callee: &str, index: usize, count: usize) -> Loc {
        assert!(index < count);
        atomcc_clang_find_call(self, caller.into(), callee.into(), index, count)
    }

    pub fn definition(self, symbol: &str) -> Option<Definition<'a>> {
        let mut found = MaybeUninit::uninit();
        // SAFETY: the shim fills it in if it says so.
        atomcc_clang_definition(self, symbol.into(), &mut found)
            .then(|| unsafe { found.assume_init() })
    }
}
