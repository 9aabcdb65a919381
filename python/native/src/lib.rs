//! `warpcheck._native`, the private half of the Python package. `_native.pyi` has its types.
//!
//! | module | job |
//! |---|---|
//! | `outcome` | findings and errors, as Python gets them |
//! | `pool` | runs work without the GIL, and stops it on Ctrl-C |
//! | `argument` | arrays in Python's memory, and scalars |
//! | `settings` | how to run |
//! | `kernel` | loads a kernel, and runs it in place |
//! | `jobs` | `compare`, `fuzz`, `profile` and `bisect` |

mod argument;
mod jobs;
mod kernel;
mod outcome;
mod pool;
mod settings;

use pyo3::prelude::*;
use std::ffi::OsString;
use warpcheck::{Target, cli};

#[global_allocator]
static ALLOCATOR: cli::Allocator = cli::Allocator;

#[pyfunction]
fn command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| cli::main(&words))
}

/// A chip's own name, the lanes of its subgroups and the bytes of its workgroup memory.
#[pyfunction]
fn chip(name: &str) -> PyResult<(&'static str, u32, u64)> {
    let target = Target::named(name).map_err(|error| outcome::exception(error.into()))?;
    Ok((target.name, target.subgroup_sizes[0], target.workgroup_bytes))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        chip, command,
        jobs::{bisect, compare, fuzz, profile},
        kernel::Kernel,
        pool::set_threads,
        settings::Settings,
    };
}
