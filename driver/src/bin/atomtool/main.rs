//! `atomtool`: inspects and lowers atomics outside a compile.

use clap::Parser;

/// Inspects and lowers the atomics of LLVM IR.
#[derive(Parser)]
#[command(name = "atomtool", version, arg_required_else_help = true)]
struct Arguments {}

fn main() {
    Arguments::parse();
}
