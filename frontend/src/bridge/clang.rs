//! What Rust can ask of Clang.

use std::ffi::c_void;

use atomcc_codegen::Location;

use super::{Edit, Level, Loc, Text};

/// The running compiler, which outlives every session.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Clang(*mut c_void);

type StoreLocation = extern "C" fn(&mut Option<Location>, Text, u32, u32);

#[expect(improper_ctypes, reason = "C++ only hands the `Option` back")]
unsafe extern "C" {
    fn atomcc_clang_report(_: Clang, _: Level, _: Loc, _: Text, _: *const Edit, _: usize);
    safe fn atomcc_clang_locate(_: Clang, _: Loc, _: &mut Option<Location>, _: StoreLocation);
    safe fn atomcc_clang_find(_: Clang, file: Text, line: u32, column: u32) -> Loc;
    safe fn atomcc_clang_remember(_: Clang, _: Loc, note: Text);
}

impl Clang {
    pub fn report(self, level: Level, at: Loc, message: &str, fixes: &[Edit]) {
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

    /// The way back from [`locate`](Self::locate), if this compile read that file.
    pub fn find(self, location: &Location) -> Option<Loc> {
        let file = location.file.as_str().into();
        Some(atomcc_clang_find(self, file, location.line, location.column))
            .filter(|at| *at != Loc::NOWHERE)
    }

    /// Leaves a note in the precompiled header or module that this compile writes, if any.
    pub fn remember(self, at: Loc, note: &str) {
        atomcc_clang_remember(self, at, note.into());
    }
}
