//! `-p`: turns a compilation database, whatever compiler it is for, into command lines for atomcc.

mod command;
mod file;
mod hipcc;
mod nvcc;
mod program;
mod unbuilt;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use self::command::Command;
use self::program::{Family, Program};
use self::unbuilt::{BuildTree, drop_unusable_module_map};
use super::unit::{Unit, Unwanted, joined, starts_with_any};
use crate::interrupt::Scratch;

const NAME: &str = "compile_commands.json";

#[derive(Default)]
pub struct Project {
    pub units: Vec<Unit>,
    pub omissions: Omissions,
    /// Headers that Clang needs and the project's compiler does not.
    pub stand_ins: Option<Scratch>,
}

/// How the units differ from the database.
#[derive(Default)]
pub struct Omissions {
    pub skipped: Vec<Skipped>,
    pub set_aside: BTreeSet<String>,
    pub other_compilers: BTreeSet<String>,
}

/// An entry that is not compiled.
#[derive(Serialize)]
pub struct Skipped {
    pub file: String,
    /// Reads on from a count, as in "3 in Fortran".
    pub reason: &'static str,
}

/// GCC's flags that Clang takes in another sense, or whose files it cannot read.
const MISUNDERSTOOD: Unwanted = Unwanted {
    flags: &["-fmodules", "-fmodules-ts"],
    pairs: &["-aux-info", "-dumpbase", "-dumpbase-ext", "-specs", "-wrapper"],
    prefixes: &["-Wa,", "-fauto-profile", "-fplugin", "-fprofile-use"],
};

impl Skipped {
    pub const NOT_GENERATED: &str = "not generated yet";
}

impl Project {
    /// Takes the file or its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(NAME) } else { path.into() };
        ensure!(path.is_file(), "cannot find {}", path.display());
        let commands =
            file::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!commands.is_empty(), "{} lists no file", path.display());

        let tree = BuildTree::new(&path, &commands);
        let mut project = Self::default();
        for command in commands {
            let ungenerated = || tree.lacks(&command).then_some(Skipped::NOT_GENERATED);
            match command.other_language().or_else(ungenerated) {
                Some(reason) => {
                    let file = command.source().display().to_string();
                    project.omissions.skipped.push(Skipped { file, reason });
                }
                None => project.add(command, &tree)?,
            }
        }
        let nothing = "lists no C, C++, CUDA or HIP file that can be compiled";
        ensure!(!project.units.is_empty(), "{} {nothing}", path.display());
        Ok(project)
    }

    fn add(&mut self, mut command: Command, tree: &BuildTree) -> Result<()> {
        let mut program = Program::named(&command);
        if !matches!(program.family, Family::Atomcc | Family::Clang) {
            self.omissions.other_compilers.insert(program.file_name());
        }
        let lacks_module_map = drop_unusable_module_map(&mut command);
        let mut set_aside = Vec::new();
        command.expand_response_files();
        match program.family {
            Family::Nvcc => {
                set_aside.extend(nvcc::translate(&mut command, &mut program));
                command.arguments.insert(0, joined("-idirafter", self.stand_ins()?));
            }
            Family::Hipcc => hipcc::translate(&mut command),
            _ => {}
        }
        if matches!(program.family, Family::Nvcc | Family::Other) {
            let (kept, gone) = MISUNDERSTOOD.partition(&command.arguments);
            command.arguments = kept;
            set_aside.extend(gone);
        }
        tree.stand_in_for_outputs(&mut command);
        self.omissions.set_aside.extend(set_aside.iter().map(|it| it.display().to_string()));

        let Command { folder, file, arguments, .. } = command;
        let (foreign, compiler) = (Vec::new(), program.name.clone());
        let mut unit =
            Unit { folder, file, compiler, arguments, foreign, lacks_module_map, processor: None };
        if program.family != Family::Atomcc {
            let flags = unit.arguments.iter().filter(|word| starts_with_any(word, &["-"]));
            unit.foreign = flags.cloned().collect();
            unit.add_arguments(&program.implied_arguments(), true);
            // Clang makes errors of some warnings, in code that its own compiler accepts.
            unit.add_arguments(&[OsString::from("-Wno-everything")], true);
        }
        self.units.push(unit);
        Ok(())
    }

    fn stand_ins(&mut self) -> Result<&Path> {
        let folder = match self.stand_ins.take() {
            Some(folder) => folder,
            None => {
                let folder = Scratch::new()?;
                fs::write(folder.path().join(nvcc::OPTIONAL_HEADER), "")?;
                folder
            }
        };
        Ok(self.stand_ins.insert(folder).path())
    }
}
