//! The `warpcheck` command.

mod cli;

/// Parsing and planning allocate a lot, and it gives large arrays huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main().into()
}
