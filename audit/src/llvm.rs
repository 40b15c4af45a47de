//! LLVM's disassembler, demangler and decompressors, through the shim: this crate's unsafe code.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::NonNull;
use std::slice;

include!(concat!(env!("OUT_DIR"), "/layout.rs"));

/// Decodes one processor's instructions, and remembers the last.
pub struct Disassembler {
    raw: NonNull<c_void>,
    has_instruction: bool,
}

/// What is cheap to know of an instruction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Decoded {
    /// Where it branches to, or else the fixed address that it loads from.
    target: u64,
    /// For bytes that are no instruction, how many to skip.
    pub size: u32,
    pub opcode: u32,
    pub prefixes: u32,
    pub is_valid: bool,
    has_target: bool,
    pub is_call: bool,
    pub is_return: bool,
    pub is_branch: bool,
    pub is_conditional: bool,
    pub is_indirect: bool,
    pub may_load: bool,
    pub may_store: bool,
}

/// A register that an instruction reads or writes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Operand {
    pub register: u32,
    pub is_written: bool,
    pub is_implicit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Zlib,
    Zstd,
}

type Raw = NonNull<c_void>;
type Visit<T> = unsafe extern "C" fn(*mut c_void, *const T, usize);

unsafe extern "C" {
    fn atomcc_disassembler_new(
        triple: *const c_char,
        cpu: *const c_char,
        features: *const c_char,
    ) -> Option<Raw>;
    fn atomcc_disassembler_free(raw: Raw);
    fn atomcc_decode(raw: Raw, bytes: *const u8, count: usize, address: u64, out: &mut Decoded);
    fn atomcc_decoded_text(raw: Raw, state: *mut c_void, visit: Visit<u8>);
    fn atomcc_decoded_operands(raw: Raw, state: *mut c_void, visit: Visit<Operand>);
    fn atomcc_register_count(raw: Raw) -> u32;
    fn atomcc_register_name(raw: Raw, register: u32) -> *const c_char;
    fn atomcc_register_units(raw: Raw, register: u32, state: *mut c_void, visit: Visit<u32>);
    fn atomcc_audit_demangle(name: *const u8, length: usize, state: *mut c_void, visit: Visit<u8>);
    fn atomcc_decompress(
        zstd: bool,
        from: *const u8,
        len: usize,
        to: *mut u8,
        room: usize,
    ) -> usize;
}

impl Decoded {
    pub fn target(&self) -> Option<u64> {
        self.has_target.then_some(self.target)
    }
}

impl Disassembler {
    /// `None` if LLVM was built without the architecture.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let [triple, cpu, features] = [triple, cpu, features].map(|it| CString::new(it).ok());
        let (triple, cpu, features) = (triple?, cpu?, features?);
        // SAFETY: The strings outlive the call.
        let raw =
            unsafe { atomcc_disassembler_new(triple.as_ptr(), cpu.as_ptr(), features.as_ptr()) };
        Some(Self { raw: raw?, has_instruction: false })
    }

    pub fn decode(&mut self, bytes: &[u8], address: u64) -> Decoded {
        let mut decoded = Decoded::default();
        // SAFETY: `raw` is ours, and the shim reads no more than the slice.
        unsafe { atomcc_decode(self.raw, bytes.as_ptr(), bytes.len(), address, &mut decoded) };
        self.has_instruction = decoded.is_valid;
        decoded
    }

    /// The last instruction, with single spaces and no comment.
    pub fn text(&self) -> String {
        assert!(self.has_instruction);
        // SAFETY: `raw` is ours, and holds an instruction.
        let text = collect(|state, visit| unsafe { atomcc_decoded_text(self.raw, state, visit) });
        String::from_utf8_lossy(&text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The last instruction's registers, but for those that are always zero.
    pub fn operands(&self) -> Vec<Operand> {
        assert!(self.has_instruction);
        // SAFETY: `raw` is ours, and holds an instruction.
        collect(|state, visit| unsafe { atomcc_decoded_operands(self.raw, state, visit) })
    }

    /// The register that LLVM's target description names so.
    pub fn register(&self, name: &str) -> Option<u32> {
        (1..self.register_count()).find(|&register| {
            // SAFETY: The register exists, and its name is a static string.
            unsafe { CStr::from_ptr(atomcc_register_name(self.raw, register)) }.to_bytes()
                == name.as_bytes()
        })
    }

    /// A register's smallest parts. Registers overlap if they share one.
    pub fn units(&self, register: u32) -> Vec<u32> {
        assert!((1..self.register_count()).contains(&register));
        // SAFETY: `raw` is ours, and the register exists.
        collect(|state, visit| unsafe { atomcc_register_units(self.raw, register, state, visit) })
    }

    fn register_count(&self) -> u32 {
        // SAFETY: `raw` is ours.
        unsafe { atomcc_register_count(self.raw) }
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: `raw` is ours, and is not used again.
        unsafe { atomcc_disassembler_free(self.raw) }
    }
}

/// A name that is not mangled stays as it is.
pub fn demangle(name: &str) -> String {
    // SAFETY: The shim reads no more than the string.
    let text = collect(|state, visit| unsafe {
        atomcc_audit_demangle(name.as_ptr(), name.len(), state, visit)
    });
    String::from_utf8_lossy(&text).into_owned()
}

/// Says whether the input was sound and filled the output.
pub fn decompress(method: Compression, input: &[u8], output: &mut [u8]) -> bool {
    let (is_zstd, room) = (method == Compression::Zstd, output.len());
    // SAFETY: The shim keeps within both slices.
    room == unsafe {
        atomcc_decompress(is_zstd, input.as_ptr(), input.len(), output.as_mut_ptr(), room)
    }
}

/// Copies the array that `call` has the shim visit.
fn collect<T: Copy>(call: impl FnOnce(*mut c_void, Visit<T>)) -> Vec<T> {
    unsafe extern "C" fn visit<T: Copy>(state: *mut c_void, items: *const T, count: usize) {
        // SAFETY: `state` is the vector below, and the shim's arrays are never null.
        unsafe { (*state.cast::<Vec<T>>()).extend(slice::from_raw_parts(items, count)) }
    }
    let mut items = Vec::new();
    call((&raw mut items).cast(), visit::<T>);
    items
}
