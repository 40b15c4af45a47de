//! One state for a process, however many copies of the runtime its libraries bring.
//!
//! Symbols cannot join the copies: a version script, `-Bsymbolic` or `RTLD_LOCAL` keeps them apart.
//! So each copy has an ELF note that leads to its [`SLOTS`], and finds the others' among the loaded
//! objects. The first to join owns the state. If that is a shared library, it stays loaded.

use core::ffi::{c_char, c_void};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};
use core::{mem, ptr, slice};

use super::libc::{self, Int, LoadedObject};
use super::output::say;

/// Each tool's place in [`SLOTS`].
#[derive(Clone, Copy)]
pub enum Slot {
    Profile,
    Check,
}

/// A `static` that stands for the same value in every copy.
pub struct Shared<T> {
    slot: Slot,
    own: T,
}

/// The state of each tool that this copy has joined.
static SLOTS: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(ptr::null_mut()) }; 2];

/// Tells builds of the runtime apart, whose states may differ in layout.
const BUILD: u32 = match option_env!("ATOMCC_RUNTIME_BUILD") {
    Some(digits) => match u32::from_str_radix(digits, 16) {
        Ok(build) => build,
        Err(_) => panic!("the build script writes a number"),
    },
    None => 0,
};

#[repr(C)]
struct Note {
    name_size: u32,
    descriptor_size: u32,
    build: u32,
    name: [u8; 8],
    /// From this field.
    offset_of_slots: i32,
}

core::arch::global_asm!(
    ".pushsection .note.atomcc, \"a\", %note",
    ".balign 4",
    ".4byte 7, 4, {build}",
    ".ascii \"atomcc\\0\\0\"",
    ".4byte {slots} - .",
    ".popsection",
    build = const BUILD,
    slots = sym SLOTS,
);

impl<T: Sync> Shared<T> {
    pub const fn new(slot: Slot, value: T) -> Self {
        Self { slot, own: value }
    }

    /// `None` until this copy has joined.
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: `join` stored a static of this type, from an object that stays loaded.
        unsafe { SLOTS[self.slot as usize].load(Acquire).cast::<T>().as_ref() }
    }

    /// For constructors, which the loader runs one at a time. `start` runs once in a process, in the
    /// copy that owns the state. Only that copy's functions may be handed to the system as callbacks.
    pub fn join(&'static self, start: impl FnOnce(&'static T)) -> &'static T {
        if let Some(state) = self.get() {
            return state;
        }
        let (mut found, mut library) = (ptr::null_mut::<c_void>(), ptr::null());
        each_copy(&mut |object, note| {
            let offset = note.offset_of_slots as isize;
            let slots = (&raw const note.offset_of_slots).addr().wrapping_add_signed(offset);
            if note.build != BUILD {
                say(format_args!("warning: parts of this program were linked by another atomcc"));
            } else if slots == SLOTS.as_ptr().addr() {
                library = object.name;
            } else if found.is_null() {
                // SAFETY: the note is that of a copy of this build.
                let slot = unsafe { &*(slots as *const AtomicPtr<c_void>).add(self.slot as usize) };
                found = slot.load(Acquire);
            }
        });
        let is_first = found.is_null();
        let state = if is_first { ptr::from_ref(&self.own).cast_mut().cast() } else { found };
        SLOTS[self.slot as usize].store(state, Release);
        if is_first {
            keep_loaded(library);
            start(&self.own);
        }
        self.get().unwrap_or(&self.own)
    }
}

fn each_copy(mut visit: &mut dyn FnMut(&LoadedObject, &Note)) {
    unsafe extern "C" fn in_object(object: &LoadedObject, _: usize, visit: *mut c_void) -> i32 {
        // SAFETY: the loader describes a loaded object, and hands back the closure below.
        let (segments, visit) = unsafe {
            let visit = &mut *visit.cast::<&mut dyn FnMut(&LoadedObject, &Note)>();
            (slice::from_raw_parts(object.segments, object.segment_count.into()), visit)
        };
        for segment in segments.iter().filter(|segment| segment.kind == libc::PT_NOTE) {
            let mut at = object.base.wrapping_add(segment.address);
            let (end, alignment) = (at + segment.memory_size, segment.alignment.max(4));
            while at + size_of::<Note>() <= end {
                // SAFETY: it lies within a loaded segment, and any bytes make a `Note`.
                let note = unsafe { &*(at as *const Note) };
                if note.name_size == 7 && note.name == *b"atomcc\0\0" {
                    visit(object, note);
                }
                at = (at + 12 + note.name_size as usize).next_multiple_of(alignment);
                at = (at + note.descriptor_size as usize).next_multiple_of(alignment);
            }
        }
        0
    }
    // SAFETY: the closure outlives the call.
    unsafe { libc::dl_iterate_phdr(in_object, (&raw mut visit).cast()) };
}

/// The program itself has an empty name. To name `dlopen` would make every static link warn.
fn keep_loaded(library: *const c_char) {
    // SAFETY: the name is the loader's, and the function is `dlopen`.
    unsafe {
        if library.is_null() || *library == 0 {
            return;
        }
        let open = libc::dlsym(ptr::null_mut(), c"dlopen".as_ptr());
        let open: Option<unsafe extern "C" fn(*const c_char, Int) -> usize> = mem::transmute(open);
        open.map(|open| open(library, libc::RTLD_LAZY_NOLOAD_NODELETE));
    }
}
