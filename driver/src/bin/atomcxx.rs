//! `atomcxx`: `clang++` with the plugin.

fn main() -> std::process::ExitCode {
    atomcc::run(atomcc::Language::Cxx)
}
