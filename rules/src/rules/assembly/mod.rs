//! Reads the atomics in a piece of inline assembly, and in the name of a function that is called.

mod aarch64;
mod amdgpu;
mod call;
mod exclusive;
mod lone_atom;
mod ptx;
mod riscv;
mod statement;
mod x86;

pub use self::call::read_call;
pub use self::lone_atom::{
    AtomInput, LoneAtom, is_plain_ptx_load, ptx_may_meet_threads, ptx_total_order_fence,
};
use self::statement::Statement;
use super::target::arch::Arch;
use crate::model::{Operation, WrittenAtomic};

/// What a piece of assembly holds.
#[derive(Debug, Default)]
pub struct AssemblyReading {
    pub atomics: Vec<WrittenAtomic>,
    /// Why it may hold more than these.
    pub doubt: Option<&'static str>,
}

/// Directives that put bytes in the code, which may encode any instruction.
const RAW: &[&str] = &[".byte", ".short", ".word", ".long", ".quad", ".inst", ".insn", ".4byte"];

/// Reads assembly as LLVM's IR has it, with `$0` for an operand.
pub fn read(text: &str, arch: Option<Arch>) -> AssemblyReading {
    let text = text.to_ascii_lowercase();
    let statements = statement::split(&text);
    // The 32-bit kin of the targets spell most atomics as these do.
    let Some(arch) = arch else {
        let kin =
            [Arch::X86, Arch::RiscV].into_iter().flat_map(|arch| read(&text, Some(arch)).atomics);
        let doubt = (!statements.is_empty()).then_some("atomcc cannot read this target's assembly");
        return AssemblyReading { atomics: kin.collect(), doubt };
    };
    let read_one = match arch {
        Arch::X86 => x86::read,
        Arch::AArch64 => aarch64::read,
        Arch::RiscV => riscv::read,
        Arch::Amdgpu => amdgpu::read,
        Arch::Nvptx => ptx::read,
    };
    let numbered = |(index, statement)| Some((index, read_one(statement)?));
    let mut found: Vec<_> = statements.iter().enumerate().filter_map(numbered).collect();
    for (index, atomic) in &mut found {
        atomic.is_retried = (atomic.operation == Operation::CompareExchange || atomic.is_exclusive)
            && statement::is_in_loop(&statements, *index);
    }
    let mut atomics = exclusive::join_pairs(&statements, found);
    ptx::join_alternatives(&statements, &mut atomics);
    AssemblyReading { doubt: doubt(&statements, &atomics, arch), atomics }
}

fn doubt(statements: &[Statement], atomics: &[WrittenAtomic], arch: Arch) -> Option<&'static str> {
    let is_raw = |statement: &Statement| {
        RAW.contains(&statement.mnemonic) && (arch != Arch::X86 || x86::may_encode_lock(statement))
    };
    if statements.iter().any(is_raw) {
        return Some("it spells instructions as bytes");
    }
    let is_half = |atomic: &WrittenAtomic| atomic.is_exclusive && !atomic.operation.modifies();
    atomics.iter().any(is_half).then_some("it has only a part of an LL/SC sequence")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(arch: Arch, text: &str, expected: &str) {
        let AssemblyReading { atomics, doubt } = read(text, Some(arch));
        let describe = |atomic: &WrittenAtomic| {
            let words = [
                Some(atomic.operation.name()),
                atomic.ty.map(|ty| ty.name()),
                atomic.ordering.map(|ordering| ordering.name()),
                atomic.scope.map(|scope| scope.name()),
                atomic.space.map(|space| space.name()),
                atomic.is_exclusive.then_some("llsc"),
                atomic.is_retried.then_some("retried"),
            ];
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let found: Vec<_> = atomics.iter().map(describe).chain(doubt.map(|_| "?".into())).collect();
        assert_eq!(found.join(", "), expected, "{text}");
    }

    #[test]
    fn ptx() {
        let check = |text, expected| check(Arch::Nvptx, text, expected);
        check("atom.add.v4.f32 {$0, $1}, [$4];", "fadd vec128 relaxed device");
        check("{ .reg .pred p; @p atom.max.u32 $0, [$1], 1; }", "umax i32 relaxed device");
        check("{ atom.add.noftz.bf16x2 $0,[$1],$2; }", "fadd v2bf16 relaxed device");
        check(
            "red.release.cta.shared::cta.inc.u32 [$0], 1;",
            "uinc_wrap i32 release workgroup shared",
        );
        check("atom.acq_rel.sys.cas.b64 $0, [$1], 0, 1;", "cmpxchg i64 acq_rel system");
        check("L: atom.cas.b32 r, [$1], 0, 1; @p bra L;", "cmpxchg i32 relaxed device retried");
        check("ld.acquire.gpu.b32 $0, [$1]; ld.b32 $0, [$1];", "load i32 acquire device");
        check("fence.sc.cluster; membar.gl;", "fence seq_cst cluster, fence seq_cst device");
        check(
            "isspacep.global p, $0; @p red.add.global.f32 [$0],$1; @!p red.add.f32 [$0],$1;",
            "fadd f32 relaxed device",
        );
        check("mov.u32 $0, %clock; // atom.add\n redux.sync.add.s32 $0, $1, -1;", "");
        check(
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f16 [$0], [$1], $2;",
            "fadd f16 relaxed device global",
        );
        assert_eq!(
            read("atom.add.u32 $0, [${1:x}+4], $2;", Some(Arch::Nvptx)).atomics[0].address,
            Some(1)
        );
    }

    #[test]
    fn x86() {
        let check = |text, expected| check(Arch::X86, text, expected);
        check("lock; xaddl $0, ($1)", "add i32 seq_cst");
        check("LOCK cmpxchg16b $0", "cmpxchg i128 seq_cst");
        check("lock\n 1: subq $$1, $0", "sub i64 seq_cst");
        check(
            "1: leal 1(%eax), %edx; lock cmpxchgl %edx, $0; jne 1b",
            "cmpxchg i32 seq_cst retried",
        );
        check("lock cmpxchgb $1, $0; jne 1f; nop; 1:", "cmpxchg i8 seq_cst");
        check("lock btsl $1, $0; lock negw $0", "or i32 seq_cst, update i16 seq_cst");
        check("lock; addl $$0,-4(%rsp); mfence", "fence seq_cst, fence seq_cst");
        check("xchgq $0, $1", "xchg i64 seq_cst");
        check("xchg %rbx, $1; cpuid; cmpxchgl $1, $0 # lock add", "");
        check(".byte 0xf0, 0xff, 0x07", "?");
        check(".byte 0x0f, 0x01, 0xd0", "");
    }

    #[test]
    fn aarch64() {
        let check = |text, expected| check(Arch::AArch64, text, expected);
        check("ldaddalb ${0:w}, ${1:w}, [$2]", "add i8 acq_rel");
        check(
            "stclrl x1, [$0]; casp x0, x1, x2, x3, [x4]",
            "and i64 release, cmpxchg i128 relaxed",
        );
        check(
            "1: ldaxr x0, [$1]; add x0, x0, 1; stlxr w9, x0, [$1]; cbnz w9, 1b",
            "add i64 acq_rel llsc",
        );
        check(
            "1: ldxr w0, [$1]; cmp w0, w2; b.ne 2f; stxr w9, w3, [$1]; cbnz w9, 1b; 2:",
            "cmpxchg i32 relaxed llsc",
        );
        check("ldarh w0, [$1]; dmb ishld", "load i16 acquire, fence acquire");
        check("ldxr x0, [$1]", "load i64 relaxed llsc, ?");
        check("adrp $0, cascade; ldr x0, [x0]; str x0, [sp]", "");
        check(".inst 0xb8200020", "?");
        check("nop; .pushsection .note; .long 1; .popsection", "");
    }

    #[test]
    fn riscv_and_amdgpu() {
        check(Arch::RiscV, "amomaxu.d.aqrl $0, $2, ($1)", "umax i64 acq_rel");
        check(
            Arch::RiscV,
            "1: lr.w.aq $0, ($1); sc.w t0, $2, ($1); bnez t0, 1b",
            "xchg i32 acquire llsc",
        );
        check(Arch::RiscV, "fence rw, w; fence.i", "fence release");
        check(Arch::Amdgpu, "global_atomic_or_x2 $0, $1, $2, off glc", "or i64 relaxed global");
        check(Arch::Amdgpu, "flat_atomic_pk_add_bf16 $0, $1", "fadd v2bf16 relaxed");
        check(Arch::Amdgpu, "ds_cmpst_rtn_b32 $0, $1, $2, $3", "cmpxchg i32 relaxed shared");
        check(Arch::Amdgpu, "ds_max_u64 $0, $1; ds_read_b32 $0, $1", "umax i64 relaxed shared");
    }
}
