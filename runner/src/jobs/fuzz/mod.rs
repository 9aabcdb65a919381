//! Searches for an input on which a kernel is wrong, and shrinks it.
//!
//! `strategy` says what varies, `shapes` which sizes it takes, and `harness` runs one test case against the oracle.

mod harness;
mod options;
mod overflow;
mod reduction;
mod shapes;
mod shrink;
mod strategy;

pub use harness::FailingInput;
pub use options::{Fuzz, Oracle};
pub use reduction::Reduction;

use super::watch::WatchOutcome;
use crate::diagnostic::{Error, Result};
use crate::engine::{Engine, Report};
use harness::{Harness, TestResult};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// The outcome of fuzzing.
#[derive(Clone, Debug)]
pub struct FuzzOutcome {
    pub seed: u64,
    /// How many inputs were tried, with the one that failed.
    pub tried: usize,
    /// How many of those proved nothing, since the oracle had no answer.
    pub inconclusive: usize,
    /// The number of rows of every input, for a reduction that takes one row for each workgroup.
    pub fixed_rows: Option<u64>,
    /// The last input that was tried, shrunk.
    pub failure: Option<FailingInput>,
    /// Only with [`Fuzz::watch`].
    pub watched: Option<WatchOutcome>,
}

impl Engine {
    /// Tries inputs until one fails. The findings of the shrunk one go to `report`.
    pub fn fuzz(&self, fuzz: &Fuzz, report: &mut Report) -> Result<FuzzOutcome> {
        let harness = Harness::new(self, fuzz)?;
        let test_cases = strategy::test_cases(&harness.size_options, harness.parameter_count());
        let seed = self.settings.seed;
        let config = Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
        let mut runner = TestRunner::new(config);
        report.detail("seed", seed);

        let progress = self.progress("fuzzing", Some(fuzz.cases));
        let mut outcome = FuzzOutcome {
            seed,
            tried: 0,
            inconclusive: 0,
            fixed_rows: harness.fixed_rows,
            failure: None,
            watched: None,
        };
        let mut oracle_findings = Vec::new();
        while outcome.tried < fuzz.cases {
            outcome.tried += 1;
            let tree = test_cases.new_tree(&mut runner).map_err(|reason| Error::unsupported(reason.to_string()))?;
            if outcome.tried == 1 {
                outcome.watched = harness.watch(&tree.current())?;
            }
            match harness.check(&tree.current())? {
                TestResult::Passed => {}
                TestResult::Inconclusive(findings) => {
                    outcome.inconclusive += 1;
                    oracle_findings = findings;
                }
                TestResult::Failed => {
                    drop(progress);
                    let _progress = self.progress("shrinking", None);
                    let shrunk = shrink::shrink(&harness, tree)?;
                    outcome.failure = Some(harness.explain(&shrunk, report)?);
                    outcome.watched = harness.watch(&shrunk)?;
                    return Ok(outcome);
                }
            }
            progress.step();
        }
        if outcome.inconclusive == outcome.tried {
            report.findings.extend(oracle_findings);
        }
        Ok(outcome)
    }
}
