//! The `warpcheck` command. The Python package starts the same code.

use std::process::ExitCode;
use warpcheck::cli;

#[global_allocator]
static ALLOCATOR: cli::Allocator = cli::Allocator;

fn main() -> ExitCode {
    cli::main(&Vec::from_iter(std::env::args_os())).into()
}
