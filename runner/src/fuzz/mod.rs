//! Searches for an input on which a kernel is wrong, and shrinks it.
//!
//! `plan` says what varies, `shapes` which sizes go together, and `subject` runs one plan against the oracle.

mod plan;
mod reduction;
mod shapes;
mod subject;

pub use reduction::Reduction;

use crate::progress::Progress;
use crate::{Engine, Error, Finding, Inputs, Kernel, Report, Result, Tolerance};
use plan::Plan;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::path::Path;
use subject::{Outcome, Subject};

/// The most runs that proptest's shrinking takes.
const MOST_SHRINKS: usize = 512;

/// What says which outputs are right.
#[derive(Clone, Copy)]
pub enum Oracle<'a> {
    /// Another kernel, on the simulator.
    Kernel(&'a Kernel),
    /// Each output element is this reduction of its row of the first argument.
    Reduction(Reduction),
}

/// A search for a failing input.
#[derive(Clone)]
pub struct Fuzz<'a> {
    pub kernel: &'a Kernel,
    pub oracle: Oracle<'a>,
    /// How many inputs to try.
    pub cases: usize,
    /// Arguments that do not vary.
    pub inputs: Inputs,
    /// For [`Oracle::Kernel`]. By default, what the kernels' rounding can explain.
    pub tolerance: Option<Tolerance>,
    /// Whether IREE's push constants vary with the sizes.
    pub vary_constants: bool,
    /// A folder for the shrunk failure, as a case.
    pub save: Option<&'a Path>,
}

impl<'a> Fuzz<'a> {
    pub const CASES: usize = 256;

    pub fn new(kernel: &'a Kernel, oracle: Oracle<'a>) -> Fuzz<'a> {
        Fuzz {
            kernel,
            oracle,
            cases: Fuzz::CASES,
            inputs: Inputs::new(),
            tolerance: None,
            vary_constants: true,
            save: None,
        }
    }
}

impl Engine {
    /// Tries inputs until one fails. The findings of the shrunk one go to `report`. Returns what was tried, as text.
    pub fn fuzz(&self, fuzz: &Fuzz, report: &mut Report) -> Result<String> {
        let subject = Subject::new(self, fuzz, report)?;
        let plans = plan::plans(&subject.choices, subject.parameters());
        let seed = self.settings.seed;
        let mut runner =
            TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() });
        report.detail("seed", seed);

        let progress = Progress::new(self.settings.progress, "fuzzing", Some(fuzz.cases));
        let (mut unproven, mut oracle_findings): (usize, Vec<Finding>) = (0, Vec::new());
        for case in 1..=fuzz.cases {
            let tree = plans.new_tree(&mut runner).map_err(|reason| Error::unsupported(reason.to_string()))?;
            match subject.check(&tree.current())? {
                Outcome::Right => {}
                Outcome::Unproven(findings) => (unproven, oracle_findings) = (unproven + 1, findings),
                Outcome::Wrong => {
                    drop(progress);
                    let inputs = subject.explain(&self.shrink(&subject, tree)?, report)?;
                    return Ok(format!("input {case} of seed {seed} fails, and shrinks to:\n{inputs}"));
                }
            }
            progress.step();
        }
        if unproven == fuzz.cases {
            report.findings = oracle_findings;
            return Ok("no input proved anything, since the reference has a finding or may leave its range on each\n"
                .to_owned());
        }
        let caveat =
            format!("; {unproven} of them proved nothing, since the reference has a finding or may leave its range");
        Ok(format!(
            "{} of seed {seed} passed{}\n",
            crate::render::counted(fuzz.cases, "input"),
            if unproven > 0 { &caveat } else { "" }
        ))
    }

    fn shrink(&self, subject: &Subject, mut tree: impl ValueTree<Value = Plan>) -> Result<Plan> {
        let _progress = Progress::new(self.settings.progress, "shrinking", None);
        let fails = |plan: &Plan| Ok::<_, Error>(matches!(subject.check(plan)?, Outcome::Wrong));
        let (mut least, mut failed) = (tree.current(), true);
        for _ in 0..MOST_SHRINKS {
            if !(if failed { tree.simplify() } else { tree.complicate() }) {
                break;
            }
            let plan = tree.current();
            failed = fails(&plan)?;
            least = if failed { plan } else { least };
        }

        // Sizes that fail lie between sizes that pass, where proptest's binary search stops short.
        let mut take_first_failing = |change: &dyn Fn(&Plan) -> Vec<Plan>| {
            for plan in change(&least) {
                if fails(&plan)? {
                    least = plan;
                    break;
                }
            }
            Ok::<_, Error>(())
        };
        for _ in 0..2 {
            for (group, choices) in subject.choices.iter().enumerate() {
                take_first_failing(&|plan| {
                    let smaller = choices.iter().take_while(|&&size| size < plan.sizes[group]);
                    smaller.map(|&size| changed(plan, |plan| plan.sizes[group] = size)).collect()
                })?;
            }
            for index in 0..subject.parameters() {
                take_first_failing(&|plan| {
                    plan.fills[index].plainer().map(|fill| changed(plan, |plan| plan.fills[index] = fill)).collect()
                })?;
            }
        }
        Ok(least)
    }
}

fn changed(plan: &Plan, change: impl FnOnce(&mut Plan)) -> Plan {
    let mut plan = plan.clone();
    change(&mut plan);
    plan
}
