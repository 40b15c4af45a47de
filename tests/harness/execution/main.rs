//! Lowered programs run, natively and under qemu-user, against the sequential reference in
//! reference.c. What is lowered for a GPU, or for a processor that qemu lacks, is compiled for one
//! at hand: its loops and rewrites are the same IR anywhere.

mod kernels;

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use atomcc_tests::{llvm, output, program};
use tempfile::TempDir;

use crate::kernels::Variant::{self, *};
use crate::kernels::{Kernel, kernels, module};

const EVERY_WAY: &[Variant] = &[Relaxed, Unused, Cas, Skipping, WordAligned, Misaligned];
const COMMON_WAYS: &[Variant] = &[Relaxed, Cas, Skipping];

#[test]
fn x86_64() {
    on_cpu(&X86_64, "+cx16", EVERY_WAY, &["atomic.loop", "atomic.write"]);
}

#[test]
fn x86_64_without_cmpxchg16b() {
    let wide = only(COMMON_WAYS, |it| it.bytes == 16);
    check(&X86_64, "", &lower(&wide, "", &["--target", X86_64.triple]), wide.len());
}

#[test]
fn aarch64_exclusives() {
    on_cpu(&AARCH64, "", EVERY_WAY, &["atomicrmw fadd", "atomic.write"]);
}

#[test]
fn aarch64_outline_atomics() {
    on_cpu(&AARCH64, "+outline-atomics", COMMON_WAYS, &[]);
}

#[test]
fn aarch64_lse() {
    on_cpu(&AARCH64, "+lse", &[Relaxed, Unused, Cas, Skipping], &[]);
}

#[test]
fn aarch64_lsfe_rewrites() {
    let floats = only(&[Relaxed, Skipping], |it| it.op.starts_with('f'));
    let ir = lower(&floats, "", &["--target", AARCH64.triple, "--features", "+lse,+lsfe"]);
    assert_has(&ir, &["fneg"]);
    check(&AARCH64, "+lse", &ir, floats.len());
}

#[test]
fn riscv64() {
    on_cpu(&RISCV64, RV64GC, EVERY_WAY, &["llvm.ptrmask", "atomic.write"]);
}

#[test]
fn riscv64_zabha_and_zacas_rewrites() {
    let narrow = only(COMMON_WAYS, |it| it.bytes < 4);
    let features = format!("{RV64GC},+zabha,+zacas");
    let ir = lower(&narrow, "", &["--target", RISCV64.triple, "--features", &features]);
    check(&RISCV64, RV64GC, &ir, narrow.len());
}

#[test]
fn amdgpu_rewrites_at_system_scope() {
    on_gpu("amdgcn-amd-amdhsa", "gfx90a", "", &[Relaxed], &["sub i32 0,", "llvm.ptrmask"]);
}

#[test]
fn amdgpu_rewrites_at_agent_scope() {
    let ways = [Relaxed, Skipping, WordAligned, Private];
    on_gpu("amdgcn-amd-amdhsa", "gfx942", "agent", &ways, &["fneg", "atomic.negative"]);
}

#[test]
fn nvptx_rewrites() {
    let signs = ["fneg", "atomic.negative", "llvm.ptrmask"];
    on_gpu("nvptx64-nvidia-cuda", "sm_80", "device", COMMON_WAYS, &signs);
}

#[test]
fn packed_adds() {
    let signs =
        ["llvm.ptrmask", "-2147450880", "<2 x half> %", "<2 x bfloat> %", "getelementptr i8"];
    on_gpu("amdgcn-amd-amdhsa", "gfx942", "agent", &[Packed], &signs);
}

#[test]
fn a_packed_add_of_positive_zero_fails() {
    let kernels = only(&[Packed], |kernel| kernel.bytes == 2);
    let ir = lower(&kernels, "agent", &["--target", "amdgcn-amd-amdhsa", "--cpu", "gfx942"]);
    let ir = replace(&retarget(&ir, "agent"), "-2147450880", "0");
    let broken = build(host(), "", &lower_text(&ir, &["--target", host().triple]));
    assert_fails(broken.run("values", 100), "neighbouring bytes changed");
}

#[test]
fn extrema_of_numbers() {
    let kernels = only(&[Numbers], |kernel| kernel.bytes <= 8);
    let ir = lower(&kernels, "device", &["--target", "nvptx64-nvidia-cuda", "--cpu", "sm_80"]);
    assert!(!ir.contains("cmpxchg"));
    let ir = lower_text(&retarget(&ir, "device"), &["--target", host().triple]);
    check(host(), "", &ir, kernels.len());
}

#[test]
fn backoff() {
    let some = only(&[Waiting], |it| ["xchg", "add", "umax", "fadd", "fmin"].contains(&it.op));
    for (cpu, features, pause) in [
        (&X86_64, "+cx16", "sse2.pause"),
        (&AARCH64, "+lse", "aarch64.isb"),
        (&RISCV64, RV64GC, "zihintpause"),
    ] {
        let ir = lower(&some, "", &["--target", cpu.triple, "--features", features]);
        assert_has(&ir, &[pause]);
        check(cpu, features, &ir, some.len());
    }
}

#[test]
fn a_loop_that_does_not_retry_fails() {
    let ir = lowered_for_gpu(|it| it.op == "fadd" && it.element == "double" && it.lanes == 1);
    let retry = ir.lines().find(|it| it.contains("label %atomic.done, label %atomic.loop"));
    let never = "br i1 true, label %atomic.done, label %atomic.loop";
    let broken = build(host(), "", &replace(&ir, retry.expect("a retry"), never));
    broken.run("values", 100).expect("one thread cannot tell");
    assert_fails(broken.run("interference", 100), "wrong value in memory");
    // One core runs the threads by turns, so it may take a while to meet in the window.
    assert_fails(broken.run("threads", 10_000_000), "an update was lost");
}

#[test]
fn a_loop_that_spills_out_of_its_lane_fails() {
    let ir = lowered_for_gpu(|it| it.op == "max" && it.element == "i8");
    let broken = build(host(), "", &replace(&ir, "shl i32 255,", "shl i32 511,"));
    assert_fails(broken.run("values", 100), "neighbouring bytes changed");
}

#[test]
fn an_integer_maximum_that_ignores_the_sign_fails() {
    let ir = lowered_for_gpu(|it| it.op == "fmax" && it.element == "float" && it.lanes == 1);
    let broken = build(host(), "", &replace(&ir, "atomicrmw umin", "atomicrmw max"));
    assert_fails(broken.run("values", 100), "wrong value in memory");
}

const RV64GC: &str = "+m,+a,+f,+d,+c";

struct Cpu {
    triple: &'static str,
    /// The runner and the reference, compiled once.
    objects: OnceLock<[PathBuf; 2]>,
}

static X86_64: Cpu = Cpu { triple: "x86_64-linux-gnu", objects: OnceLock::new() };
static AARCH64: Cpu = Cpu { triple: "aarch64-linux-gnu", objects: OnceLock::new() };
static RISCV64: Cpu = Cpu { triple: "riscv64-linux-gnu", objects: OnceLock::new() };

fn host() -> &'static Cpu {
    if ARCH == "aarch64" { &AARCH64 } else { &X86_64 }
}

fn only(variants: &[Variant], keep: impl Fn(&Kernel) -> bool) -> Vec<Kernel> {
    kernels(variants).into_iter().filter(keep).collect()
}

/// `signs` are what shows in the IR that the strategies meant to be tested were chosen.
fn on_cpu(cpu: &'static Cpu, features: &str, variants: &[Variant], signs: &[&str]) {
    let kernels = kernels(variants);
    let ir = lower(&kernels, "", &["--target", cpu.triple, "--features", features]);
    assert_has(&ir, signs);
    check(cpu, features, &ir, kernels.len());
}

fn on_gpu(triple: &str, gpu: &str, scope: &str, variants: &[Variant], signs: &[&str]) {
    let kernels = only(variants, |it| it.bytes <= 8);
    let ir = retarget(&lower(&kernels, scope, &["--target", triple, "--cpu", gpu]), scope);
    assert_has(&ir, signs);
    // What the GPU has an instruction for is still to be lowered.
    check(host(), "", &lower_text(&ir, &["--target", host().triple]), kernels.len());
}

fn lowered_for_gpu(keep: impl Fn(&Kernel) -> bool) -> String {
    let target = ["--target", "nvptx64-nvidia-cuda", "--cpu", "sm_50"];
    retarget(&lower(&only(&[Relaxed], keep), "device", &target), "device")
}

fn lower(kernels: &[Kernel], scope: &str, target: &[&str]) -> String {
    let scope = if scope.is_empty() { String::new() } else { format!("syncscope(\"{scope}\")") };
    lower_text(&module(kernels, &scope), target)
}

fn lower_text(ir: &str, target: &[&str]) -> String {
    let scratch = TempDir::new().unwrap();
    let path = scratch.path().join("kernels.ll");
    fs::write(&path, ir).unwrap();
    output(program("atomtool").arg("lower").arg(path).args(target))
}

fn retarget(ir: &str, scope: &str) -> String {
    let lines = ir.lines().filter(|it| !it.starts_with("target "));
    lines.map(|it| it.replace(&format!("syncscope(\"{scope}\")"), "") + "\n").collect()
}

fn check(cpu: &'static Cpu, features: &str, ir: &str, count: usize) {
    let runner = build(cpu, features, ir);
    for (mode, rounds) in [("values", 100), ("interference", 100), ("threads", 512)] {
        let ran = runner.run(mode, rounds).unwrap_or_else(|why| panic!("{mode}:\n{why}"));
        assert_eq!(ran, count);
    }
}

struct Runner {
    arch: &'static str,
    scratch: TempDir,
}

fn build(cpu: &'static Cpu, features: &str, ir: &str) -> Runner {
    let arch = cpu.triple.split('-').next().unwrap();
    let scratch = TempDir::new().unwrap();
    let [source, object, runner] = ["k.ll", "k.o", "runner"].map(|it| scratch.path().join(it));
    fs::write(&source, with_intruder(ir)).unwrap();
    let mut llc = llvm("llc");
    llc.args(["-O1", "-filetype=obj", "-mtriple", cpu.triple, "-mattr", features]);
    output(llc.arg(source).arg("-o").arg(&object));

    let objects = cpu.objects.get_or_init(|| ["runner", "reference"].map(|it| compile(cpu, it)));
    let mut link = llvm("clang");
    link.args(["-target", cpu.triple, "-static", "-fuse-ld=lld", "-pthread"]);
    output(link.args(objects).arg(object).args(["-latomic", "-lm", "-o"]).arg(runner));
    Runner { arch, scratch }
}

fn compile(cpu: &Cpu, name: &str) -> PathBuf {
    let source = format!("{}/harness/execution/{name}.c", env!("CARGO_MANIFEST_DIR"));
    let object = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.o", cpu.triple));
    let flags = ["-target", cpu.triple, "-O2", "-Wall", "-Wextra", "-Werror", "-c", &source, "-o"];
    output(llvm("clang").args(flags).arg(&object));
    object
}

/// Lets the runner change memory just before each atomic write, as another thread might.
fn with_intruder(ir: &str) -> String {
    let line = |text: &str| {
        let writes = text.contains("= cmpxchg ") || text.contains("= atomicrmw ");
        format!("{}{text}\n", if writes { "  call void @before_atomic_write()\n" } else { "" })
    };
    ir.lines().map(line).collect()
}

impl Runner {
    /// The number of kernels that passed, or what went wrong.
    fn run(&self, mode: &str, rounds: u32) -> Result<usize, String> {
        let path = self.scratch.path().join("runner");
        let mut command = Command::new(&path);
        if self.arch != ARCH {
            command = Command::new(format!("qemu-{}", self.arch));
            command.arg(path);
        }
        let done = command.args([mode, &rounds.to_string()]).output().expect("it can be started");
        let count = String::from_utf8_lossy(&done.stdout).trim().parse().ok();
        (count.filter(|_| done.status.success()))
            .ok_or_else(|| format!("{}{}", String::from_utf8_lossy(&done.stderr), done.status))
    }
}

#[track_caller]
fn replace(ir: &str, from: &str, to: &str) -> String {
    assert_has(ir, &[from]);
    ir.replace(from, to)
}

#[track_caller]
fn assert_has(ir: &str, signs: &[&str]) {
    signs.iter().for_each(|sign| assert!(ir.contains(sign), "the lowered IR has no {sign:?}"));
}

#[track_caller]
fn assert_fails(result: Result<usize, String>, why: &str) {
    assert!(result.as_ref().is_err_and(|it| it.contains(why)), "{result:?} is not {why:?}");
}
