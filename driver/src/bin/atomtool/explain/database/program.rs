//! What a compiler's name and place say of it. The compiler itself is never run.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use atomcc::{Language, Name};

use super::super::unit::{joined, starts_with_any};
use super::command::Command;

pub struct Program {
    pub family: Family,
    pub name: Name,
    /// As the database spells it.
    spelling: PathBuf,
    /// Where it really is, if it is on this machine.
    path: Option<PathBuf>,
    /// The compiler of the host's code, which for nvcc is another program.
    host_path: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Atomcc,
    Clang,
    Nvcc,
    Hipcc,
    /// GCC, or a compiler with flags like GCC's.
    Other,
}

/// A prefix with one of these is a target, whether or not Clang knows its architecture.
const SYSTEMS: &[&str] = &["eabi", "elf", "gnu", "linux", "mingw32", "none", "unknown"];

impl Program {
    pub fn named(command: &Command) -> Self {
        let path = locate(&command.program, &command.folder);
        let spelt = command.program.file_name().unwrap_or_default().to_string_lossy();
        let real = path.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let is = |names: &[&str]| names.iter().any(|it| spelt.contains(it) || real.contains(it));
        let for_nvidia = ["-gencode", "--generate-code", "-arch=sm_", "-D__HIP_PLATFORM_NV"];
        let family = match () {
            () if is(&["atomcc", "atomcxx"]) => Family::Atomcc,
            () if is(&["nvcc"]) => Family::Nvcc,
            () if is(&["hipcc"]) => {
                let runs_nvcc = command.arguments.iter().any(|it| starts_with_any(it, &for_nvidia));
                if runs_nvcc { Family::Nvcc } else { Family::Hipcc }
            }
            () if is(&["clang"]) => Family::Clang,
            () => Family::Other,
        };
        let is_cxx = ["++", "cxx", "icpx", "icpc", "CC"].iter().any(|it| spelt.contains(it));
        let name = Name::parse(&command.program, if is_cxx { Language::Cxx } else { Language::C });
        let host_path = path.clone().filter(|_| family == Family::Other);
        Self { family, name, spelling: command.program.clone(), path, host_path }
    }

    pub fn file_name(&self) -> String {
        self.spelling.file_name().unwrap_or_default().display().to_string()
    }

    /// For nvcc's `-ccbin`.
    pub fn set_host_compiler(&mut self, program: &Path, folder: &Path) {
        self.name.prefix = Name::parse(program, Language::C).prefix;
        self.host_path = locate(program, folder);
    }

    /// The folders that the compiler is in, innermost first.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let path = self.path.as_deref().unwrap_or(&self.spelling);
        path.ancestors().skip(1).filter(|folder| folder.is_absolute())
    }

    /// What the compiler knows without being told: its target, and where its headers are.
    pub fn implied_arguments(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        let prefix = self.name.prefix.as_ref().map(|prefix| prefix.to_string_lossy());
        let target = prefix.filter(|it| it.split('-').skip(1).any(|part| SYSTEMS.contains(&part)));
        // Clang would compile for this machine, in silence, if it did not know the prefix.
        arguments.extend(target.iter().map(|target| joined("--target=", &**target)));

        let is_own = |root: &&Path| !matches!(root.to_str(), Some("/" | "/usr"));
        let root = self.host_path.as_deref().and_then(|path| path.ancestors().nth(2));
        if let Some(root) = root.filter(is_own).filter(|root| root.join("lib/gcc").is_dir()) {
            arguments.push(joined("--gcc-toolchain=", root));
            if let Some(target) = &target {
                arguments.push(joined("--gcc-triple=", &**target));
                let sysroots = ["sysroot", "libc"].map(|name| root.join(&**target).join(name));
                let sysroot = sysroots.into_iter().find(|folder| folder.is_dir());
                arguments.extend(sysroot.map(|folder| joined("--sysroot=", folder)));
            }
        }
        let mut folders = self.folders().filter(is_own);
        let rocm = folders.find(|folder| folder.join("include/hip/hip_runtime.h").is_file());
        arguments.extend(rocm.map(|folder| joined("--rocm-path=", folder)));
        arguments
    }
}

/// Follows `PATH` and links, but not a link to a launcher that stands in for the compiler.
pub fn locate(program: &Path, folder: &Path) -> Option<PathBuf> {
    let candidates = match program.components().count() {
        1 => env::split_paths(&env::var_os("PATH")?).map(|it| it.join(program)).collect(),
        _ => vec![folder.join(program)],
    };
    let mut real = candidates.into_iter().filter_map(|path| path.canonicalize().ok());
    real.find(|path| path.is_file() && !path.ends_with("ccache"))
}
