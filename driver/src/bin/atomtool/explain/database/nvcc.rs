//! Translates nvcc's command lines, and those of Kokkos's nvcc_wrapper, into Clang's.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, mem};

use super::super::unit::{joined, starts_with_any};
use super::command::{Command, read_words};
use super::program::{Program, locate};

/// Clang includes this header of cuRAND in every CUDA file. A toolkit need not have it.
pub const OPTIONAL_HEADER: &str = "curand_mtgp32_kernel.h";

#[derive(Clone, Copy)]
enum Meaning {
    /// A flag that is these flags of Clang's; none if Clang does so anyway.
    Flag(&'static [&'static str]),
    /// An option that is this flag of Clang's if it has this value.
    Switch(&'static str, &'static str),
    /// Each of a list of values is joined to this option of Clang's.
    Each(&'static str),
    Language,
    Architecture,
    Code,
    GenerateCode,
    HostOptions,
    HostCompiler,
    OptionsFile,
    /// It takes a value, and names a file that is not written.
    Output,
    /// It takes a value, and Clang has nothing like it.
    SetAside,
}

use Meaning::*;

/// Each option's names, without their hyphens.
const OPTIONS: &[(&str, Meaning)] = &[
    ("c compile cubin fatbin ptx MD MMD MP m64", Flag(&[])),
    ("generate-dependencies-with-compile generate-nonsystem-dependencies-with-compile", Flag(&[])),
    ("forward-unknown-to-host-compiler forward-unknown-to-host-linker", Flag(&[])),
    ("expt-relaxed-constexpr", Flag(&[])),
    ("extended-lambda expt-extended-lambda", Flag(&["-D__CUDACC_EXTENDED_LAMBDA__"])),
    ("dc device-c", Flag(&["-fgpu-rdc"])),
    ("G device-debug", Flag(&["-Xarch_device", "-O0"])),
    ("use_fast_math", Flag(&["-fgpu-flush-denormals-to-zero", "-fgpu-approx-transcendentals"])),
    ("noeh no-exceptions", Flag(&["-fno-exceptions"])),
    ("rdc relocatable-device-code", Switch("true", "-fgpu-rdc")),
    ("ftz", Switch("true", "-fgpu-flush-denormals-to-zero")),
    ("fmad", Switch("false", "-ffp-contract=off")),
    ("default-stream", Switch("per-thread", "-fgpu-default-stream=per-thread")),
    ("D define-macro", Each("-D")),
    ("U undefine-macro", Each("-U")),
    ("I include-path", Each("-I")),
    ("O optimize", Each("-O")),
    ("isystem system-include", Each("-isystem")),
    ("include pre-include", Each("--include=")),
    ("std", Each("-std=")),
    ("ftemplate-depth", Each("-ftemplate-depth=")),
    ("x", Language),
    ("arch gpu-architecture", Architecture),
    ("code gpu-code", Code),
    ("gencode generate-code", GenerateCode),
    ("Xcompiler compiler-options", HostOptions),
    ("ccbin compiler-bindir", HostCompiler),
    ("optf options-file", OptionsFile),
    (
        "o output-file odir output-directory MF dependency-output MT MQ dependency-target-name",
        Output,
    ),
    ("Xptxas ptxas-options Xcudafe Xcicc Xfatbin Xlinker linker-options Xnvlink", SetAside),
    ("nvlink-options Xarchive archive-options Werror diag-error diag-suppress diag-warn", SetAside),
    ("maxrregcount t threads split-compile split-compile-extended keep-dir time dopt", SetAside),
    ("prec-div prec-sqrt cudart cudadevrt ldir libdevice-directory target-dir m machine", SetAside),
    ("target-directory e entries l library L library-path opt-info optimization-info", SetAside),
    ("Ofc Ofast-compile compress-mode static-global-template-stub frandom-seed", SetAside),
    ("device-entity-has-hidden-visibility ftemplate-backtrace-limit brief-diagnostics", SetAside),
];

/// Flags that nvcc does not know go to the host's compiler. These are the ones that may matter.
const FOR_THE_HOST: &[&str] =
    &["-f", "-m", "-W", "-g", "-pthread", "-pedantic", "-stdlib", "--sysroot", "--gcc-toolchain"];

/// What `-arch=all` stands for. The true list depends on the toolkit.
const ALL: [&str; 3] = ["sm_75", "sm_80", "sm_90"];

#[derive(Default)]
struct Translation {
    arguments: Vec<OsString>,
    set_aside: Vec<OsString>,
    language: Option<String>,
    /// From `-arch`. It counts only if there is no `-code`.
    architectures: Vec<String>,
    codes: Vec<String>,
    generated: Vec<String>,
    files_read: Vec<PathBuf>,
}

/// Gives the flags that were set aside.
pub fn translate(command: &mut Command, program: &mut Program) -> Vec<OsString> {
    let mut done = Translation::default();
    let mut words: VecDeque<_> = mem::take(&mut command.arguments).into();
    while let Some(word) = words.pop_front() {
        let Some((meaning, value)) = word.to_str().and_then(recognise) else {
            let stays = !starts_with_any(&word, &["-"]) || starts_with_any(&word, FOR_THE_HOST);
            if stays { &mut done.arguments } else { &mut done.set_aside }.push(word);
            continue;
        };
        let (value, spelling) = match (meaning, value) {
            (Flag(_), _) | (_, Some(_)) => (value.unwrap_or_default().to_owned(), word.clone()),
            (_, None) => {
                let value = words.pop_front().unwrap_or_default().display().to_string();
                (value.clone(), joined(&format!("{} ", word.display()), value))
            }
        };
        match meaning {
            HostCompiler => program.set_host_compiler(value.as_ref(), &command.folder),
            OptionsFile => done.read_options(command, &value, &mut words),
            _ => done.add(meaning, &value, spelling),
        }
    }

    let (extension, name) = (command.extension(), program.file_name());
    // These give nvcc C++ files as CUDA.
    let is_wrapper = name.contains("wrapper") || name.contains("hipcc");
    let is_cuda = match done.language.as_deref() {
        Some(language) => language == "cu",
        None => extension == "cu" || (is_wrapper && extension != "c"),
    };
    let toolkit = toolkit(program);
    let mut start: Vec<OsString> = Vec::new();
    if is_cuda {
        start.extend(["-x".into(), "cuda".into()]);
        start.extend(toolkit.iter().map(|folder| joined("--cuda-path=", folder)));
        start.extend(done.processors().iter().map(|name| joined("--offload-arch=", name)));
        // nvcc's -O is for the host alone.
        if !done.arguments.iter().any(|word| word == "-Xarch_device") {
            done.arguments.extend(["-Xarch_device".into(), "-O3".into()]);
        }
    } else {
        start.extend(done.language.iter().map(|language| joined("-x", language)));
        start.extend(toolkit.iter().map(|folder| joined("-isystem", folder.join("include"))));
    }
    command.arguments = [start, done.arguments].concat();
    done.set_aside
}

/// An option's meaning, and its value if that is in the same word.
fn recognise(word: &str) -> Option<(Meaning, Option<&str>)> {
    let bare = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    let find = |name: &str| {
        let option = OPTIONS.iter().find(|(names, _)| names.split(' ').any(|it| it == name));
        option.map(|&(_, meaning)| meaning)
    };
    let (name, value) = bare.split_once('=').map_or((bare, None), |(name, it)| (name, Some(it)));
    let with_joined_value = || {
        let name = ["D", "U", "I", "O", "isystem"].into_iter().find(|it| bare.starts_with(it))?;
        Some((find(name)?, Some(&bare[name.len()..])))
    };
    find(name).map(|meaning| (meaning, value)).or_else(with_joined_value)
}

impl Translation {
    fn add(&mut self, meaning: Meaning, value: &str, spelling: OsString) {
        match meaning {
            Flag(flags) => self.arguments.extend(flags.iter().map(OsString::from)),
            Switch(on, flag) => self.arguments.extend((value == on).then(|| flag.into())),
            Each(option) => self.arguments.extend(items(value).iter().map(|it| joined(option, it))),
            Language => self.language = Some(value.into()),
            Architecture if value.starts_with("all") => {
                self.architectures = ALL.map(String::from).into();
                self.set_aside.push(spelling);
            }
            Architecture => self.architectures = vec![value.into()],
            Code => self.codes.extend(processors_in(value)),
            GenerateCode => {
                let codes = value.split_once("code=").map_or(value, |(_, codes)| codes);
                let codes = codes.split_once("arch=").map_or(codes, |(codes, _)| codes);
                self.generated.extend(processors_in(codes));
            }
            HostOptions => {
                for options in items(value.trim_matches('"')) {
                    let words = shlex::split(&options).unwrap_or_else(|| vec![options]);
                    self.arguments.extend(words.into_iter().map(OsString::from));
                }
            }
            SetAside => self.set_aside.push(spelling),
            Output | HostCompiler | OptionsFile => {}
        }
    }

    /// Puts the files' words first in line. One that cannot be read is left for Clang to complain of.
    fn read_options(&mut self, command: &Command, names: &str, words: &mut VecDeque<OsString>) {
        for file in items(names).iter().rev().map(|name| command.resolve(name)) {
            match read_words(&file) {
                _ if self.files_read.contains(&file) => {}
                Some(contents) => contents.into_iter().rev().for_each(|it| words.push_front(it)),
                None => self.arguments.push(file.clone().into()),
            }
            self.files_read.push(file);
        }
    }

    /// PTX for a virtual architecture runs as that processor's code, or a later one's.
    fn processors(&self) -> Vec<String> {
        let named = if self.codes.is_empty() { &self.architectures } else { &self.codes };
        let real = |name: &String| name.replace("compute_", "sm_").replace("lto_", "sm_");
        named.iter().chain(&self.generated).map(real).collect()
    }
}

/// Of a list such as `[compute_80,sm_80]`.
fn processors_in(list: &str) -> impl Iterator<Item = String> {
    let words = list.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(String::from)
}

/// Splits at each comma that is neither quoted nor escaped.
fn items(list: &str) -> Vec<String> {
    let (mut items, mut item, mut quoted) = (Vec::new(), String::new(), false);
    for c in list.chars() {
        quoted ^= c == '"';
        match c {
            ',' if item.ends_with('\\') => item.replace_range(item.len() - 1.., ","),
            ',' if !quoted => items.push(mem::take(&mut item)),
            _ => item.push(c),
        }
    }
    items.into_iter().chain([item]).filter(|item| !item.is_empty()).collect()
}

/// The toolkit around the entry's nvcc, at `CUDA_HOME`, or around the nvcc that a wrapper would
/// find on `PATH`. Failing those, Clang looks.
fn toolkit(program: &Program) -> Option<PathBuf> {
    let own = program.folders().take(2).map(Path::to_path_buf);
    let on_path = locate("nvcc".as_ref(), "".as_ref());
    let around = on_path.iter().filter_map(|nvcc| nvcc.ancestors().nth(2)).map(Path::to_path_buf);
    let roots = own.chain(env::var_os("CUDA_HOME").map(PathBuf::from)).chain(around);
    let mut folders = roots.flat_map(|root| {
        let targets = fs::read_dir(root.join("targets")).into_iter().flatten().flatten();
        [root].into_iter().chain(targets.map(|target| target.path()))
    });
    folders.find(|it| it.join("include/cuda.h").is_file() && it.join("nvvm/libdevice").is_dir())
}
