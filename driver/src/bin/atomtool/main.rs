//! `atomtool`: inspects and lowers atomics outside a compile.

mod audit;
mod check;
mod explain;
mod input;
mod interrupt;
mod ir;
mod manual;
mod migrate;
mod output;
mod profile;
mod reporting;
mod rules;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Inspects and lowers the atomics of LLVM IR.
#[derive(Parser)]
#[command(name = "atomtool", version, arg_required_else_help = true)]
#[command(after_help = "Exits with 0 when clean, 1 for findings or bad input, 2 for bad usage.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say what each atomic and cache hint became, why, and what would change that
    Explain(explain::Explain),
    /// List the atomics and CAS loops in machine code from any compiler
    Audit(audit::Audit),
    /// Say which atomics took a run's time, and which line would make it faster
    Profile(profile::Profile),
    /// Check a module's atomic metadata, accesses, scopes and casts
    Verify(ir::Verify),
    /// Verify a module, lower every atomicrmw, and print the IR
    Lower(ir::Lower),
    /// Print a processor's decision table, with costs
    Rules(rules::Rules),
    /// Find misspelt, malformed and misplaced pragmas, with no headers or build flags
    Check(check::Check),
    /// Rewrite blocks between the atomic pragma and Clang's attribute
    Migrate(migrate::Migrate),
    /// Print the script that completes atomtool's arguments in a shell
    Completions(manual::Completions),
    /// Write atomtool's man pages into a folder
    #[command(hide = true)]
    ManPages(manual::ManPages),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Explain(command) => command.run(),
        Command::Audit(command) => command.run(),
        Command::Profile(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Lower(command) => command.run(),
        Command::Rules(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Migrate(command) => command.run(),
        Command::Completions(command) => command.run(Arguments::command()),
        Command::ManPages(command) => command.run(Arguments::command()),
    };
    result.unwrap_or_else(|error| {
        output::report(&format!("atomtool: error: {error:#}\n"));
        ExitCode::FAILURE
    })
}
