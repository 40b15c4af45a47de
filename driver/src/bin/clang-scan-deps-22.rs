use std::process::ExitCode;

fn main() -> ExitCode {
    atomcc::scan_dependencies()
}
