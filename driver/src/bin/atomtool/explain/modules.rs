//! Precompiles the C++ modules of a project whose build has not, so that their importers compile.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::compile::Compiler;
use super::unit::{Unit, joined};
use crate::interrupt::Scratch;

/// What a file's lines declare. Names are as Clang spells their files: `main-partition`.
#[derive(Default)]
struct Declarations {
    provides: Option<String>,
    imports: Vec<String>,
}

/// Tells the units where the modules are, and gives those folders. A module that does not compile
/// fails again, and is reported, when its unit is explained.
pub fn precompile(compiler: &Compiler, units: &mut [Unit]) -> Result<Vec<Scratch>> {
    let mut by_processor: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for unit in units.iter_mut().filter(|unit| unit.lacks_module_map) {
        by_processor.entry(unit.processor.clone()).or_default().push(unit);
    }
    let mut folders = Vec::new();
    for units in by_processor.into_values() {
        let (folder, mut providers) = (Scratch::new()?, HashMap::new());
        for unit in units {
            let source = fs::read(unit.folder.join(&unit.file)).unwrap_or_default();
            let Declarations { provides, imports } = scan(&String::from_utf8_lossy(&source));
            unit.add_arguments(&[joined("-fprebuilt-module-path=", folder.path())], true);
            providers.extend(provides.map(|name| (name, (&*unit, imports))));
        }
        while let Some(name) = providers.keys().next().cloned() {
            build(compiler, &name, &mut providers, folder.path());
        }
        folders.push(folder);
    }
    Ok(folders)
}

/// Builds a module after those that it imports, unless it has been begun.
fn build(
    compiler: &Compiler,
    name: &str,
    providers: &mut HashMap<String, (&Unit, Vec<String>)>,
    folder: &Path,
) {
    let Some((unit, imports)) = providers.remove(name) else { return };
    imports.iter().for_each(|import| build(compiler, import, providers, folder));
    let mut unit = unit.clone();
    unit.add_arguments(&["-x", "c++-module"].map(OsString::from), true);
    compiler.precompile(&unit, &folder.join(format!("{name}.pcm")));
}

/// The language requires these declarations to start a line, and no macro can make one.
fn scan(source: &str) -> Declarations {
    let (mut found, mut module) = (Declarations::default(), String::new());
    for line in source.lines().filter_map(|line| Some(line.split_once(';')?.0.trim())) {
        let exported = line.strip_prefix("export");
        let line = exported.unwrap_or(line).trim_start();
        if let Some(name) = line.strip_prefix("module").and_then(file_stem) {
            module = name.split('-').next().unwrap_or_default().into();
            if exported.is_some() || name != module {
                found.provides.get_or_insert(name);
            }
        } else if let Some(name) = line.strip_prefix("import").and_then(file_stem) {
            found.imports.push(if name.starts_with('-') { module.clone() + &name } else { name });
        }
    }
    found
}

/// Of what follows `module` or `import`, if that is a module's name.
fn file_stem(text: &str) -> Option<String> {
    let name: String = text.split_whitespace().collect();
    let is_name = text.starts_with([' ', '\t', ':'])
        && !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || "_.:".contains(c));
    is_name.then(|| name.replace(':', "-"))
}
