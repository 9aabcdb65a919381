//! A short test of an adapter against the simulator.

use super::compare::Comparison;
use crate::diagnostic::{Result, Source};
use crate::engine::{Backend, Engine, Report};
use crate::kernel::{Kernel, Launch};

/// Each has a `gpu.func` of this name in `kernels.mlir`.
const KERNELS: [&str; 6] = ["arithmetic", "functions", "subgroups", "workgroup_memory", "atomics", "matrices"];

/// The outcome of one kernel of the self-test.
#[derive(Debug)]
pub struct SelfTestOutcome {
    pub name: &'static str,
    /// Whether the adapter agreed with the simulator, or why it could not run the kernel.
    pub agrees: Result<bool>,
}

impl Engine {
    /// Compares the adapter with the simulator on a kernel for each kind of op. Mismatches go to `report`.
    pub fn self_test(&self, report: &mut Report) -> Vec<SelfTestOutcome> {
        let outcomes = KERNELS.map(|name| SelfTestOutcome { name, agrees: self.agrees_on(name, report) });
        report.fail_in_part(outcomes.iter().find_map(|outcome| outcome.agrees.clone().err()));
        outcomes.into()
    }

    fn agrees_on(&self, name: &str, report: &mut Report) -> Result<bool> {
        let source = Source::new("self-test", include_str!("kernels.mlir"));
        let kernel = Kernel::new(source, &Launch { function: Some(name.into()), ..Launch::default() })?;
        let earlier_findings = report.findings.len();
        self.compare(&Comparison { backend: Backend::Gpu, ..Comparison::new(&kernel, &kernel) }, report)?;
        Ok(report.findings.len() == earlier_findings)
    }
}
