//! On gfx90a no atomic under a restriction rests on a memory promise, unless a warning names it.
//!
//! Each atomic is an `or`, which is one instruction only under such a promise. The programs are
//! random C++, built in each of [`BUILDS`]. `ATOMCC_RANDOM_PROGRAMS` says how many there are.

mod writer;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use atomcc_tests::{llvm, program};
use writer::{Dialect, Expected, Program};

/// The arguments of each compile. Whatever one prints is assembly.
const BUILDS: [(&str, &[&str]); 4] = [
    ("direct", &["-S -o- includer.cpp"]),
    ("PCH", &["-xc++-header all.h -o all.pch", "-include-pch all.pch -S -o- user.cpp"]),
    (
        "reduced BMI",
        &[
            "-fmodules-reduced-bmi -fmodule-output=m.pcm -S -o- m.cppm",
            "-fmodule-file=m=m.pcm -S -o- importer.cpp",
        ],
    ),
    (
        "full BMI",
        &[
            "-fno-modules-reduced-bmi --precompile m.cppm -o m.pcm",
            "-S -o- m.pcm",
            "-fmodule-file=m=m.pcm -S -o- importer.cpp",
        ],
    ),
];

const FLAGS: &str = "-std=c++20 -O2 -isystem system -fno-caret-diagnostics -fno-crash-diagnostics";
const GFX90A: &str = "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -nogpuinc";

/// What a build made of the atomics, by their operands.
#[derive(Default)]
struct Outcome {
    native: HashSet<u32>,
    looped: HashSet<u32>,
    named: HashSet<u32>,
}

#[derive(Debug, Default)]
struct Counts {
    atomics: usize,
    honoured: usize,
    warned: usize,
    silent_losses: usize,
    unrestricted: usize,
    not_emitted: usize,
    builds_that_clang_fails: usize,
}

#[test]
fn no_restriction_is_lost_in_silence() {
    let programs =
        env::var("ATOMCC_RANDOM_PROGRAMS").map_or(4, |count| count.parse().expect("a number"));
    let (mut counts, mut faults) = (Counts::default(), vec![]);
    for seed in 0..programs {
        let dialect = [Dialect::Plain, Dialect::OpenMp, Dialect::Blocks, Dialect::Coroutines]
            [seed as usize % 4];
        let source = writer::write(seed, dialect);
        let mut folder = tempfile::tempdir().unwrap();
        // The files stay if anything goes wrong.
        folder.disable_cleanup(true);
        let (path, known) = (folder.path(), faults.len());
        write_files(path, &source, (seed + seed / 4) % 2 == 0);
        for (name, compiles) in BUILDS {
            let stock =
                LazyCell::new(|| build(|| llvm("clang++"), path, dialect, compiles, &source));
            let found = match build(|| program("atomcxx"), path, dialect, compiles, &source) {
                Ok(outcome) => {
                    let clang_too = |operand| {
                        stock.as_ref().is_ok_and(|stock| stock.of(operand) == outcome.of(operand))
                    };
                    judge(&source, &outcome, clang_too, &mut counts)
                }
                Err(error) if stock.is_ok() => vec![error],
                Err(error) => {
                    println!(
                        "seed {seed}, {name}: Clang itself fails: {}",
                        error.lines().find(|line| line.contains("error: ")).unwrap_or_default()
                    );
                    counts.builds_that_clang_fails += 1;
                    continue;
                }
            };
            faults.extend(found.iter().map(|fault| format!("{}, {name}: {fault}", path.display())));
        }
        if seed == 0 {
            let stock = build(|| llvm("clang++"), path, dialect, BUILDS[0].1, &source);
            let mut counts = Counts::default();
            judge(&source, &stock.unwrap(), |_| false, &mut counts);
            assert!(counts.silent_losses > 0, "stock Clang passes the check: {counts:?}");
        }
        folder.disable_cleanup(faults.len() > known);
    }
    println!("{programs} programs, each built {} ways: {counts:?}", BUILDS.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(counts.builds_that_clang_fails * 8 <= programs as usize * BUILDS.len());
    assert!(counts.honoured > 0 && counts.unrestricted > 0);
}

/// The module either has the code in its purview, or exports it from its global fragment.
fn write_files(folder: &Path, source: &Program, in_purview: bool) {
    let (library, code) = ("#include <library.h>\n", "#include \"code.h\"\n");
    let module = if in_purview {
        format!("module;\n#define EXPORT export\n{library}export module m;\n{code}")
    } else {
        // Clang crashes on a type that a function of the fragment returns, unless that is inline.
        let exports: Vec<_> =
            source.names.iter().map(|name| format!("export using ::{name};\n")).collect();
        format!(
            "module;\n#define OUT_OF_LINE inline\n{library}{code}export module m;\n{}",
            exports.concat()
        )
    };
    let user =
        format!("void use(int *p) {{\n{}}}\n#pragma omp declare target enter(use)\n", source.calls);
    fs::create_dir(folder.join("system")).unwrap();
    for (name, text) in [
        ("system/library.h", include_str!("library.h")),
        ("code.h", &source.header),
        ("all.h", &format!("{library}{code}")),
        ("m.cppm", &module),
        ("user.cpp", &user),
        ("includer.cpp", &format!("{library}{code}{user}")),
        ("importer.cpp", &format!("{library}import m;\n{user}")),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
}

fn build(
    compiler: impl Fn() -> Command,
    folder: &Path,
    dialect: Dialect,
    compiles: &[&str],
    source: &Program,
) -> Result<Outcome, String> {
    let (target, language) = match dialect {
        Dialect::Plain => (GFX90A, ""),
        Dialect::Blocks => (GFX90A, "-fblocks"),
        Dialect::Coroutines => ("--target=x86_64-linux-gnu", "-fno-exceptions"),
        Dialect::OpenMp => (
            GFX90A,
            "-Xclang -fopenmp -Xclang -fopenmp-is-target-device -Xclang -fopenmp-version=60",
        ),
    };
    let mut outcome = Outcome::default();
    for arguments in compiles {
        let mut command = compiler();
        command
            .current_dir(folder)
            .args([FLAGS, target, language, arguments].into_iter().flat_map(str::split_whitespace));
        let done = command.output().unwrap();
        let diagnostics = String::from_utf8_lossy(&done.stderr);
        if !done.status.success() {
            return Err(format!("{command:?} failed:\n{diagnostics}"));
        }
        outcome.read_assembly(&String::from_utf8_lossy(&done.stdout));
        outcome.read_warnings(&diagnostics, &source.header);
    }
    Ok(outcome)
}

/// Counts the atomics, and describes each that is wrong. Clang by itself drops a promise now and
/// then, or a whole lambda; `clang_too` tells whether it does the same with an atomic.
fn judge(
    source: &Program,
    outcome: &Outcome,
    clang_too: impl Fn(u32) -> bool,
    counts: &mut Counts,
) -> Vec<String> {
    let mut faults = vec![];
    for atomic in &source.atomics {
        let mut fault =
            |what| faults.push(format!("{:#x} {what}: {:?}", atomic.operand, atomic.form));
        let (is_native, is_looped) = outcome.of(atomic.operand);
        let is_named = outcome.named.contains(&atomic.operand);
        counts.atomics += 1;
        match atomic.expected {
            _ if !is_native && !is_looped && clang_too(atomic.operand) => counts.not_emitted += 1,
            _ if !is_native && !is_looped => fault("is not in the assembly"),
            Expected::Native if is_looped && !clang_too(atomic.operand) => {
                fault("is restricted, though its block is not")
            }
            Expected::Native | Expected::Either => counts.unrestricted += 1,
            _ if !is_native => counts.honoured += 1,
            Expected::HonouredOrNamed if is_named => counts.warned += 1,
            Expected::Honoured if is_named => fault("is written in the block, yet only warned of"),
            _ => {
                counts.silent_losses += 1;
                fault("lost its restriction in silence");
            }
        }
    }
    faults
}

/// The numbers of the form `0x1234` in a line.
fn numbers(line: &str) -> impl Iterator<Item = u32> {
    line.split("0x").skip(1).filter_map(|rest| {
        let digits = rest.split(|next: char| !next.is_ascii_hexdigit()).next()?;
        u32::from_str_radix(digits, 16).ok()
    })
}

impl Outcome {
    /// Whether any copy of an atomic is an instruction, and whether any is a loop.
    fn of(&self, operand: u32) -> (bool, bool) {
        (self.native.contains(&operand), self.looped.contains(&operand))
    }

    /// A loop has its operand in a plain `or`. An AMDGPU atomic has it in a register, set above.
    fn read_assembly(&mut self, assembly: &str) {
        let lines: Vec<Vec<_>> = assembly
            .lines()
            .map(|line| line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect())
            .collect();
        for (index, words) in lines.iter().enumerate() {
            match words[..] {
                ["v_or_b32_e32", _, operand, _] => self.looped.extend(numbers(operand)),
                ["orl", operand, ..] => self.looped.extend(operand[1..].parse::<u32>()),
                ["lock", "orl", operand, ..] => self.native.extend(operand[1..].parse::<u32>()),
                ["flat_atomic_or" | "global_atomic_or", ..] => {
                    let register = words[if words.contains(&"glc") { 3 } else { 2 }];
                    let operand = lines[..index].iter().rev().find_map(|words| match words[..] {
                        ["v_mov_b32_e32", to, from] if to == register => Some(from),
                        _ => None,
                    });
                    let number = operand.and_then(|operand| numbers(operand).next());
                    self.native
                        .insert(number.unwrap_or_else(|| panic!("no operand for {words:?}")));
                }
                _ => {}
            }
        }
    }

    /// Takes the lines that the notes of a warning about a pragma point to.
    fn read_warnings(&mut self, diagnostics: &str, header: &str) {
        let mut is_about_pragma = false;
        for line in diagnostics.lines() {
            if line.contains(": warning: ") {
                is_about_pragma = line.ends_with("[-Wignored-pragmas]");
            } else if is_about_pragma
                && line.contains(": note: ")
                && let Some((_, place)) = line.split_once("code.h:")
                && let Some(Ok(number)) = place.split(':').next().map(str::parse::<usize>)
            {
                self.named.extend(header.lines().nth(number - 1).into_iter().flat_map(numbers));
            }
        }
    }
}
