//! How to run.

use crate::outcome::exception;
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use warpcheck::{Checks, Engine, Error, SimOptions};

#[pyclass(frozen)]
pub struct Settings {
    checks: Checks,
    timeout: Option<Duration>,
    seed: u64,
}

#[pymethods]
impl Settings {
    #[new]
    fn new(checks: &str, timeout: Option<f64>, seed: u64) -> PyResult<Settings> {
        let invalid = |name, message| exception(Error::invalid(message).about(name));
        let checks = warpcheck::cli::parse_checks(checks).map_err(|message| invalid("checks", message))?;
        let timeout = timeout.map(|seconds| warpcheck::cli::parse_seconds(&seconds.to_string()));
        let timeout = timeout.transpose().map_err(|message| invalid("timeout", message.into()))?;
        Ok(Settings { checks, timeout, seed })
    }
}

impl Settings {
    pub fn sim(&self, interrupt: Arc<AtomicBool>) -> SimOptions {
        SimOptions { checks: self.checks, timeout: self.timeout, interrupt: Some(interrupt), ..SimOptions::default() }
    }

    pub fn engine(&self, interrupt: Arc<AtomicBool>) -> Engine {
        Engine::new(warpcheck::Settings { seed: self.seed, sim: self.sim(interrupt), ..Default::default() })
    }
}
