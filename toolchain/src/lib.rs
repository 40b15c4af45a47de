//! Finds LLVM 22 for the build scripts, and compiles the C++ shims against it.

pub mod layout;

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

const MAJOR: &str = "22";

/// An LLVM installation, as its `llvm-config` describes it.
pub struct Llvm {
    config: PathBuf,
    /// The full version, such as `22.1.8`.
    pub version: String,
}

impl Llvm {
    /// Takes `$LLVM_CONFIG` if set, else the first LLVM 22 on the `PATH`.
    pub fn find() -> Self {
        println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
        let found = match env::var_os("LLVM_CONFIG").filter(|path| !path.is_empty()) {
            Some(named) => Self::at(named.into()),
            None => Self::at(format!("llvm-config-{MAJOR}").into())
                .or_else(|_| Self::at("llvm-config".into())),
        };
        let found = found.map_err(|reason| {
            format!(
                "LLVM {MAJOR} not found ({reason}): install the package llvm-{MAJOR}-dev, \
                 or set LLVM_CONFIG to its llvm-config"
            )
        });
        found.and_then(Self::fit_for_plugins).unwrap_or_else(|message| fail(&message))
    }

    fn at(config: PathBuf) -> Result<Self, String> {
        let name = config.display();
        let version = ask(&config, "--version").ok_or_else(|| format!("cannot run {name}"))?;
        if version.split('.').next() != Some(MAJOR) {
            return Err(format!("{name} is version {version}"));
        }
        Ok(Self { config, version })
    }

    fn fit_for_plugins(self) -> Result<Self, String> {
        let needs = [
            ("--has-rtti", "YES", "LLVM_ENABLE_RTTI"),
            ("--shared-mode", "shared", "LLVM_LINK_LLVM_DYLIB"),
        ];
        for (question, answer, switch) in needs {
            if ask(&self.config, question).as_deref() != Some(answer) {
                let name = self.config.display();
                return Err(format!(
                    "atomcc needs an LLVM built with -D{switch}=ON, and that of {name} was not"
                ));
            }
        }
        Ok(self)
    }

    /// The folder of LLVM's programs.
    pub fn bin_dir(&self) -> PathBuf {
        self.query("--bindir").into()
    }

    /// The folder of LLVM's libraries.
    pub fn lib_dir(&self) -> PathBuf {
        self.query("--libdir").into()
    }

    /// The path of one of LLVM's programs, which Debian ships in `package`.
    pub fn program(&self, name: &str, package: &str) -> PathBuf {
        require(self.bin_dir().join(name), package)
    }

    /// Stops the build unless the header, which Debian ships in `package`, is there.
    pub fn require_header(&self, header: &str, package: &str) {
        require(Path::new(&self.query("--includedir")).join(header), package);
    }

    /// Links the shared `libLLVM`, the one copy that Clang, `opt` and the plugin all use.
    pub fn link_llvm(&self) {
        self.link(&format!("libLLVM-{MAJOR}.so"), "llvm-22-dev");
    }

    /// Lets this package's programs and shared libraries find LLVM outside the system's folders.
    pub fn set_run_path(&self) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", self.lib_dir().display());
    }

    /// A build of every `.cpp` file in `folder`, with LLVM's own flags.
    ///
    /// If the folder has a `Layout.def`, the build asserts it of the C++ types, which may be global
    /// or in the namespace `atomcc`. Rust must `include!` the same assertions from
    /// `$OUT_DIR/layout.rs`, where its own types and their fields are visible.
    pub fn shim(&self, folder: &str) -> cc::Build {
        self.require_header("llvm/IR/Module.h", "llvm-22-dev");
        println!("cargo::rerun-if-changed={folder}");
        println!("cargo::rerun-if-env-changed=ATOMCC_WERROR");
        let entries = Path::new(folder).read_dir().into_iter().flatten().flatten();
        let mut sources: Vec<_> = entries.map(|entry| entry.path()).collect();
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
        sources.sort();
        sources.extend(write_layout_assertions(&Path::new(folder).join("Layout.def")));

        let mut build = cc::Build::new();
        if env::var_os("CXX").is_none() {
            build.compiler(self.program("clang++", "clang-22"));
        }
        for flag in self.query("--cxxflags").split_whitespace() {
            match flag.strip_prefix("-I") {
                // LLVM's headers are not held to our warnings.
                Some(headers) => build.flag("-isystem").flag(headers),
                None => build.flag(flag),
            };
        }
        // Inline functions in LLVM's headers must agree with the library about assertions.
        if self.query("--assertion-mode") == "OFF" {
            build.define("NDEBUG", None);
        }
        // The shims mostly call into LLVM, so more than -O1 only makes their build longer.
        if env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
            build.opt_level(1);
        }
        build
            .cpp(true)
            .debug(false)
            .flag("-fvisibility-inlines-hidden")
            .warnings(true)
            .extra_warnings(true)
            .warnings_into_errors(env::var_os("ATOMCC_WERROR").is_some())
            .files(sources.pop());
        // As one translation unit the shim builds four times as fast: LLVM's headers are the cost.
        for source in sources {
            build.flag(format!("-include{}", source.display()));
        }
        build
    }

    fn link(&self, library: &str, package: &str) {
        let folder = self.lib_dir();
        require(folder.join(library), package);
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=dylib:+verbatim={library}");
    }

    fn query(&self, question: &str) -> String {
        ask(&self.config, question)
            .unwrap_or_else(|| fail(&format!("{} {question} failed", self.config.display())))
    }
}

/// Ends the build script with a one-line error.
pub fn fail(message: &str) -> ! {
    println!("cargo::error={message}");
    // Cargo fails the build for the line above; a non-zero status would bury it in a dump.
    process::exit(0)
}

/// Writes `layout.rs` and `layout.cpp` if there is a description, and gives the latter's path.
fn write_layout_assertions(description: &Path) -> Option<PathBuf> {
    if !description.exists() {
        return None;
    }
    let name = description.display();
    let text = fs::read_to_string(description)
        .unwrap_or_else(|error| fail(&format!("cannot read {name}: {error}")));
    let assertions =
        layout::assertions(&text).unwrap_or_else(|error| fail(&format!("{name}:{error}")));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for (file, code) in [("layout.rs", assertions.rust), ("layout.cpp", assertions.cpp)] {
        fs::write(out.join(file), code)
            .unwrap_or_else(|error| fail(&format!("cannot write {file}: {error}")));
    }
    Some(out.join("layout.cpp"))
}

fn require(path: PathBuf, package: &str) -> PathBuf {
    if !path.exists() {
        fail(&format!("{} not found: install the package {package}", path.display()));
    }
    path
}

fn ask(config: &Path, question: &str) -> Option<String> {
    let output = Command::new(config).arg(question).output().ok()?;
    let answer = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| answer.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn an_llvm_that_cannot_host_the_plugin_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let check = |version: &str, rtti: &str, mode: &str| {
            let config = folder.path().join("llvm-config");
            let script = format!(
                "#!/bin/sh\ncase $1 in --version) echo {version};; --has-rtti) echo {rtti};; \
                 --shared-mode) echo {mode};; esac"
            );
            fs::write(&config, script).unwrap();
            fs::set_permissions(&config, fs::Permissions::from_mode(0o700)).unwrap();
            Llvm::at(config).and_then(Llvm::fit_for_plugins).err().unwrap_or_default()
        };
        assert_eq!(check("22.1.0", "YES", "shared"), "");
        assert!(check("21.1.0", "YES", "shared").ends_with("is version 21.1.0"));
        assert!(check("22.1.0", "NO", "shared").contains("-DLLVM_ENABLE_RTTI=ON"));
        assert!(check("22.1.0", "YES", "static").contains("-DLLVM_LINK_LLVM_DYLIB=ON"));
    }
}
