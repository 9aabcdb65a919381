//! The tests that are written in Rust. They share one binary, since linking is slow.

#[cfg(unix)]
mod abrupt_end;
mod checks_change_nothing;
mod command_line;
mod control_flow;
mod damaged_mlir;
mod dialects_page;
mod draws;
mod early_exits;
mod explain;
mod known;
mod layering;
mod limits;
#[cfg(unix)]
mod manual;
mod mutations;
mod program_logs;
mod reports;
mod tolerance;
mod watch;
mod wgsl;

use proptest::test_runner::{Config, RngSeed};
use std::path::{Path, PathBuf};

/// A path from the `tests` folder.
fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(path)
}

/// The same `cases` on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}
