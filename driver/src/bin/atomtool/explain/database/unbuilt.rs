//! Does without what a build would have made: folders, precompiled headers and module maps.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::super::unit::{joined, starts_with_any, value_of};
use super::command::Command;

pub struct BuildTree {
    /// The database's folder, if a build system has been configured there.
    root: Option<PathBuf>,
    /// The source of each precompiled header.
    headers: HashMap<PathBuf, PathBuf>,
}

/// Options with a path that is joined to them or follows them.
const TAKE_A_PATH: &[&str] = &[
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "--include=",
    "-imacros",
    "--sysroot=",
];

impl BuildTree {
    pub fn new(database: &Path, commands: &[Command]) -> Self {
        let folder = database.canonicalize().ok().map(|file| file.with_file_name(""));
        let signs = ["CMakeCache.txt", "meson-info"];
        let root = folder.filter(|folder| signs.iter().any(|sign| folder.join(sign).exists()));
        let header = |command: &Command| {
            let output = Path::new(value_of(&command.arguments, "-o")?);
            let is_header = output.extension().is_some_and(|it| it == "gch" || it == "pch");
            is_header.then(|| (command.resolve(output), command.source()))
        };
        Self { root, headers: commands.iter().filter_map(header).collect() }
    }

    /// Whether the file is one that the build is yet to generate.
    pub fn lacks(&self, command: &Command) -> bool {
        let source = command.source();
        self.root.as_ref().is_some_and(|root| source.starts_with(root)) && !source.exists()
    }

    pub fn stand_in_for_outputs(&self, command: &mut Command) {
        self.include_sources_of_headers(command);
        if !command.folder.is_dir() {
            leave_folder(command);
        }
    }

    /// A precompiled header may not be built, or not by us. Meson names nothing but that file.
    fn include_sources_of_headers(&self, command: &mut Command) {
        let words = &command.arguments;
        let folders = words.iter().filter_map(|word| word.as_bytes().strip_prefix(b"-I"));
        let folders: Vec<_> = folders.map(|it| Path::new(OsStr::from_bytes(it))).collect();
        let source = |pair: &[OsString]| match pair[0].to_str()? {
            "-include-pch" => self.headers.get(&command.resolve(&pair[1])),
            "-include" if Path::new(&pair[1]).is_relative() => folders.iter().find_map(|folder| {
                let mut built = folder.join(&pair[1]).into_os_string();
                built.push(".gch");
                self.headers.get(&command.resolve(built))
            }),
            _ => None,
        };
        let found = words.windows(2).enumerate().find_map(|(at, pair)| Some((at, source(pair)?)));
        if let Some((at, source)) = found {
            command.arguments.splice(at..at + 2, ["-include".into(), source.into()]);
        }
    }
}

/// CMake gives each C++20 file a map of the modules that it imports. Takes out one that is not
/// written yet, or leads to GCC's modules, and says whether there was one.
pub fn drop_unusable_module_map(command: &mut Command) -> bool {
    let is_unusable = |word: &OsString| {
        let name = word.as_bytes().strip_prefix(b"@").filter(|it| it.ends_with(b".modmap"));
        name.is_some_and(|name| !command.resolve(OsStr::from_bytes(name)).exists())
            || starts_with_any(word, &["-fmodule-mapper="])
    };
    let index = command.arguments.iter().position(is_unusable);
    index.map(|index| command.arguments.remove(index)).is_some()
}

/// Makes the command one that runs in the nearest folder that exists.
fn leave_folder(command: &mut Command) {
    let (source, mut follows_option) = (command.source(), false);
    let mut arguments = Vec::new();
    for word in mem::take(&mut command.arguments) {
        let is_path = mem::replace(&mut follows_option, TAKE_A_PATH.iter().any(|it| word == *it));
        let option = TAKE_A_PATH.iter().find(|it| starts_with_any(&word, &[it]));
        let path = OsStr::from_bytes(&word.as_bytes()[option.map_or(0, |it| it.len())..]);
        let whole = command.resolve(path);
        // What is not there may be on the include path.
        let moves = whole == source || (!path.is_empty() && (is_path || option.is_some()));
        arguments.push(match moves && whole.exists() {
            true => joined(option.unwrap_or(&""), whole),
            false => word,
        });
    }
    let nearest = command.folder.ancestors().find(|folder| folder.is_dir());
    command.folder = nearest.unwrap_or(Path::new("/")).into();
    (command.file, command.arguments) = (source, arguments);
}
