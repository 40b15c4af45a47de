//! On gfx90a the pragma must tag atomics exactly as stock Clang tags the same program written with
//! `[[clang::atomic]]`. The programs are random nests of blocks and jumps.

mod random_cxx;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use atomcc_tests::{llvm, output, program};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each option, with the attribute's word for `(on)` and for `(off)`.
const OPTIONS: [(&str, &str, &str); 3] = [
    ("no_remote_memory", "no_remote_memory", "remote_memory"),
    ("no_fine_grained_memory", "no_fine_grained_memory", "fine_grained_memory"),
    ("ignore_denormal_mode", "ignore_denormal_mode", "no_ignore_denormal_mode"),
];

/// Where a block can stand; `@` is the block.
const HOLDERS: [&str; 8] = [
    "@",
    "if (next()) @",
    "if (next()) next(); else @",
    "while (next()) @",
    "for (; next(); next()) @",
    "do @ while (next());",
    "switch (next()) case 1: @",
    "({ @ });",
];

#[derive(Clone, Debug)]
enum Statement {
    FloatAdd,
    IntegerMax,
    Return,
    Break,
    Continue,
    Label,
    Goto(usize),
    Block(&'static str, Block),
}

#[derive(Clone, Debug)]
struct Block {
    /// Indices into `OPTIONS`, with their settings.
    settings: Vec<(usize, bool)>,
    /// Written as an attribute in both programs, so that the two forms nest.
    is_attribute: bool,
    body: Vec<Statement>,
}

fn statements() -> impl Strategy<Value = Statement> {
    let simple = prop_oneof![
        4 => Just(Statement::FloatAdd),
        2 => Just(Statement::IntegerMax),
        1 => Just(Statement::Return),
        1 => Just(Statement::Break),
        1 => Just(Statement::Continue),
        1 => Just(Statement::Label),
        1 => any::<u8>().prop_map(|label| Statement::Goto(label.into())),
    ];
    simple.prop_recursive(6, 60, 4, |inner| {
        let settings = prop::collection::vec((0..OPTIONS.len(), any::<bool>()), 0..4);
        let body = prop::collection::vec(inner, 1..6);
        (prop::sample::select(&HOLDERS[..]), settings, prop::bool::weighted(0.2), body).prop_map(
            |(holder, settings, is_attribute, body)| {
                Statement::Block(holder, Block { settings, is_attribute, body })
            },
        )
    })
}

#[derive(Default)]
struct Writer {
    text: String,
    uses_pragmas: bool,
    atomics: u32,
    labels: usize,
    /// No jump may enter a statement expression, so labels stay out of them.
    in_expression: bool,
}

/// Labels that a function may have; a `goto` picks one before all are placed.
const LABELS: usize = 4;

impl Writer {
    fn program(functions: &[Vec<Statement>], uses_pragmas: bool) -> String {
        let mut writer = Self { uses_pragmas, text: "int next();\n".into(), ..Self::default() };
        for (index, body) in functions.iter().enumerate() {
            writer.labels = 0;
            writeln!(writer.text, "void f{index}(float *f, int *i) {{ while (next()) {{").unwrap();
            body.iter().for_each(|statement| writer.statement(statement));
            (writer.labels..LABELS).for_each(|_| writer.statement(&Statement::Label));
            writer.text += "} }\n";
        }
        writer.text
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::FloatAdd => self.atomic("add(f"),
            Statement::IntegerMax => self.atomic("max(i"),
            Statement::Return => "if (next()) return;\n".into(),
            Statement::Break => "if (next()) break;\n".into(),
            Statement::Continue => "if (next()) continue;\n".into(),
            Statement::Goto(label) => format!("if (next()) goto l{};\n", label % LABELS),
            Statement::Label if self.in_expression || self.labels == LABELS => return,
            Statement::Label => {
                self.labels += 1;
                format!("l{}:;\n", self.labels - 1)
            }
            Statement::Block(holder, block) => return self.block(holder, block),
        };
        self.text += &line;
    }

    /// The operand names the atomic, and the `asm` keeps the optimiser from merging it with another.
    fn atomic(&mut self, call: &str) -> String {
        self.atomics += 1;
        let (number, wall) = (self.atomics, format!("asm(\"; {}\");", self.atomics));
        format!("{wall} __atomic_fetch_{call}, {number}, __ATOMIC_RELAXED); {wall}\n")
    }

    fn block(&mut self, holder: &str, block: &Block) {
        let (before, after) = holder.split_once('@').unwrap();
        let settings = block.settings.iter().map(|&(option, on)| (OPTIONS[option], on));
        self.text += before;
        if block.settings.is_empty() {
            self.text += "{\n";
        } else if self.uses_pragmas && !block.is_attribute {
            self.text += "{\n#pragma clang atomic";
            for ((option, ..), on) in settings {
                write!(self.text, " {option}({})", if on { "on" } else { "off" }).unwrap();
            }
            self.text += "\n";
        } else {
            let words: Vec<_> =
                settings.map(|((_, yes, no), on)| if on { yes } else { no }).collect();
            writeln!(self.text, "[[clang::atomic({})]] {{", words.join(", ")).unwrap();
        }
        let was_in_expression = self.in_expression;
        self.in_expression |= before.starts_with('(');
        block.body.iter().for_each(|statement| self.statement(statement));
        self.in_expression = was_in_expression;
        writeln!(self.text, "}}{after}").unwrap();
    }
}

/// Each `atomicrmw` up to its alignment, with Clang's tags.
fn tagged_atomics(
    mut compiler: Command,
    source: &Path,
    level: &str,
) -> Vec<(String, BTreeSet<String>)> {
    compiler.args(["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-std=gnu23", "-w"]);
    let ir = output(compiler.args([level, "-S", "-emit-llvm", "-o-"]).arg(source));
    let atomics = ir.lines().filter_map(|line| line.split_once("atomicrmw")?.1.split_once("align"));
    let tags = |rest: &str| {
        rest.split(' ').filter(|word| word.starts_with("!amdgpu.")).map(String::from).collect()
    };
    atomics.map(|(atomic, rest)| (atomic.into(), tags(rest))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        max_shrink_iters: 200,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(2026),
        ..Default::default()
    })]

    #[test]
    fn the_pragma_tags_as_clangs_attribute_does(
        functions in prop::collection::vec(prop::collection::vec(statements(), 4), 12..16),
    ) {
        let folder = tempfile::tempdir()?;
        let (pragmas, attributes) = (folder.path().join("p.c"), folder.path().join("a.c"));
        fs::write(&pragmas, Writer::program(&functions, true))?;
        fs::write(&attributes, Writer::program(&functions, false))?;
        for level in ["-O0", "-O2"] {
            let expected = tagged_atomics(llvm("clang"), &attributes, level);
            prop_assert_eq!(&tagged_atomics(program("atomcc"), &pragmas, level), &expected);
            // Stock Clang ignores the pragma, so the comparison can fail.
            prop_assert_ne!(&tagged_atomics(llvm("clang"), &pragmas, level), &expected);
        }
    }
}
