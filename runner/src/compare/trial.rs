//! A reference kernel's run on one set of inputs, against which other kernels are tried.

use super::judge::{Judge, Ruling, Testimony, Witness};
use super::pairing::Pairing;
use super::tolerance::last_place;
use super::{Difference, printed};
use crate::case::Recording;
use crate::run::align;
use crate::{Array, Backend, Engine, Execution, Finding, Kernel, Key, Result, Tolerance};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// The relative error allowed in printed numbers, which have six digits, before any rounding.
const PRINTED_PRECISION: f64 = 2e-5;

pub(crate) struct Trial<'a> {
    engine: &'a Engine,
    judge: Judge,
    pub reference: &'a Kernel,
    pub arguments: Arc<Vec<Array>>,
    /// It holds only the outputs that the reference may write.
    pub execution: Execution,
    witness: Witness<'a>,
    /// Outputs that rounding has explained, by the hash of their bytes. Most passes change no value.
    explained: Mutex<FxHashMap<(Key, u64), Tolerance>>,
}

/// What a candidate came to in a trial.
pub(crate) struct Attempt<'a> {
    pub kernel: &'a Kernel,
    backend: Backend,
    pairing: Pairing,
    pub execution: Execution,
    witness: Witness<'a>,
    /// For each pair of outputs. Empty if a run was stopped.
    rulings: Vec<Ruling>,
    /// The mismatches that are not of values: of printed text, and of sizes.
    others: Vec<Finding>,
}

impl<'a> Trial<'a> {
    /// Runs `reference` on the simulator.
    pub fn new(engine: &'a Engine, reference: &'a Kernel, arguments: Vec<Array>, judge: Judge) -> Result<Trial<'a>> {
        let arguments = Arc::new(arguments);
        let shared = arguments.clone();
        let witness = Witness::new(reference, move || shared.iter().map(Array::copy).collect());
        let mut execution = reference.execute(witness.arguments()?, &judge.options, None)?;
        execution.outputs.retain(|output| output.written);
        Ok(Trial { engine, judge, reference, arguments, execution, witness, explained: Mutex::default() })
    }

    /// Gives up on a candidate that takes far longer than the reference did, unless the user set a limit.
    pub fn with_patience(mut self) -> Trial<'a> {
        let patience = std::time::Duration::from_secs_f64(20.0 + self.execution.timing.kernel_ms);
        self.judge.options.timeout.get_or_insert(patience);
        self
    }

    /// What the reference left in an argument or a result.
    pub fn wanted(&self, key: Key) -> Option<&Array> {
        let mut inputs = self.reference.program.parameters.iter().zip(self.arguments.iter());
        let input = || inputs.find(|(parameter, _)| Key::Argument(parameter.number) == key).map(|(_, array)| array);
        self.execution.output(key).map(|output| &output.array).or_else(input)
    }

    /// Runs `kernel` on the same inputs and compares. The rounding of a `precedent` that was right is allowed for too.
    pub fn attempt<'b>(
        &'b self,
        kernel: &'b Kernel,
        backend: Backend,
        precedent: Option<&Attempt>,
    ) -> Result<Attempt<'b>> {
        let pairing = Pairing::of(self.reference, kernel)?;
        let feeds = pairing.clone();
        let witness = Witness::new(kernel, move || feeds.arguments(kernel, &self.arguments, |key| self.wanted(key)));
        let mut execution = self.engine.execute_on(backend, &self.judge.options, kernel, witness.arguments()?)?;
        execution.outputs.retain(|output| pairing.outputs.iter().any(|&(_, key)| key == output.key));
        let mut attempt = Attempt { kernel, backend, pairing, execution, witness, rulings: vec![], others: vec![] };
        if self.execution.stopped() || attempt.execution.stopped() {
            return Ok(attempt);
        }

        for index in 0..attempt.pairing.outputs.len() {
            let (ours, theirs) = attempt.pairing.outputs[index];
            let got = attempt.execution.outputs.iter_mut().find(|output| output.key == theirs);
            let (Some(got), Some(want)) = (got, self.wanted(ours)) else {
                unreachable!("a whole run has every output")
            };
            if let Err(error) = align(got, want) {
                attempt.others.push(Finding::mismatch(error.about(&got.name).message));
                return Ok(attempt);
            }
            let own = (!std::ptr::eq(kernel, self.reference)).then_some(&attempt);
            let mut witnesses = vec![(&self.witness, ours, want)];
            witnesses.extend(own.and_then(|own| own.testimony(ours)));
            witnesses.extend(precedent.and_then(|precedent| precedent.testimony(ours)));
            let ruling = self.rule(ours, attempt.output(theirs), want, &witnesses)?;
            attempt.rulings.push(ruling);
        }
        if attempt.execution.printed != self.execution.printed {
            let formats = [&self.witness, &attempt.witness].map(|witness| witness.roundings().narrowest);
            let rounding = formats.into_iter().flatten().map(|format| PRINTED_PRECISION + 4.0 * last_place(format));
            let precision = self.judge.given.map_or(rounding.fold(0.0, f64::max), |given| given.rtol);
            let (got, want) = (&attempt.execution.printed, &self.execution.printed);
            attempt.others.extend(printed::difference(got, want, precision, &self.name_for(&attempt)));
        }
        Ok(attempt)
    }

    fn rule(&self, key: Key, got: &Array, want: &Array, witnesses: &[Testimony]) -> Result<Ruling> {
        let explained = || self.explained.lock().unwrap_or_else(PoisonError::into_inner);
        let output = (key, FxBuildHasher.hash_one(got.bytes()));
        if let Some(&tolerance) = explained().get(&output).filter(|_| got.is_all_written()) {
            return Ok(Ruling::Within(tolerance));
        }
        let ruling = self.judge.rule(got, want, witnesses)?;
        if let Ruling::Within(tolerance) = ruling {
            explained().insert(output, tolerance);
        }
        Ok(ruling)
    }

    fn name_for(&self, attempt: &Attempt) -> String {
        let (ours, theirs) = (&self.reference.source, &attempt.kernel.source);
        match (ours.name() == theirs.name(), ours.is(theirs)) {
            (_, true) => "the simulator's".to_owned(),
            (true, false) => "the reference's".to_owned(),
            (false, _) => format!("those of {}", ours.name()),
        }
    }

    /// The candidate's own findings, and its mismatches with the stores that made them.
    pub fn findings(&self, attempt: &Attempt) -> Vec<Finding> {
        let mut findings = attempt.execution.findings.clone();
        for (ours, theirs, difference) in attempt.differences() {
            let (Some(got), Some(want)) = (attempt.execution.output(theirs), self.wanted(ours)) else { continue };
            let mut finding = difference.finding(attempt.kernel, got, want, &self.name_for(attempt));
            difference.trace(&mut finding, (attempt.kernel, got), &self.judge.options, || attempt.witness.arguments());
            findings.push(finding);
        }
        findings.extend_from_slice(&attempt.others);
        findings
    }

    /// Saves the candidate with these inputs, as a case that expects what the reference gave.
    pub fn save(&self, attempt: &Attempt, folder: &Path) -> Result<()> {
        let expected = attempt.pairing.outputs.iter().zip(&attempt.rulings).filter_map(|(&(ours, theirs), ruling)| {
            let tolerance = match ruling {
                Ruling::Differs(difference) => Some(difference.tolerance),
                Ruling::Within(_) | Ruling::Equal => self.judge.given,
            };
            Some((theirs, self.wanted(ours)?, tolerance))
        });
        let (kernel, backend, arguments) = (attempt.kernel, attempt.backend, &attempt.witness.arguments()?);
        Recording { kernel, backend, arguments, expected: expected.collect() }.save(folder)
    }
}

impl<'a> Attempt<'a> {
    fn output(&self, key: Key) -> &Array {
        &self.execution.output(key).expect("paired outputs are kept").array
    }

    /// For the output that the reference calls `ours`.
    fn testimony(&self, ours: Key) -> Option<(&Witness<'a>, Key, &Array)> {
        let &(_, theirs) = self.pairing.outputs.iter().find(|&&(key, _)| key == ours)?;
        Some((&self.witness, theirs, &self.execution.output(theirs)?.array))
    }

    fn differences(&self) -> impl Iterator<Item = (Key, Key, &Difference)> {
        self.pairing.outputs.iter().zip(&self.rulings).filter_map(|(&(ours, theirs), ruling)| match ruling {
            Ruling::Differs(difference) => Some((ours, theirs, difference)),
            _ => None,
        })
    }

    pub fn mismatches(&self) -> bool {
        self.differences().next().is_some() || !self.others.is_empty()
    }

    pub fn is_wrong(&self) -> bool {
        self.mismatches() || !self.execution.findings.is_empty()
    }

    /// The widest tolerance that an output needed, or none if all are equal bit for bit.
    pub fn tolerance(&self) -> Option<Tolerance> {
        let within =
            self.rulings.iter().filter_map(|ruling| if let Ruling::Within(t) = ruling { Some(*t) } else { None });
        within.max_by(|a, b| a.rtol.total_cmp(&b.rtol))
    }

    /// Whether there was anything to compare.
    pub fn has_outputs(&self) -> bool {
        !self.pairing.outputs.is_empty() || !self.execution.printed.is_empty()
    }
}
