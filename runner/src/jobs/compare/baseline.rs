//! The reference's run on one set of inputs, with which candidates are compared.

use super::atomic_order::require_order_independence;
use super::exemptions::Exemptions;
use super::pairing::{OutputPair, Pairing};
use crate::array::Array;
use crate::diagnostic::{Error, Finding, Result};
use crate::engine::{Backend, Engine, Execution, SimOptions, without_checks};
use crate::kernel::{Kernel, Key};
use crate::numerics::{Agreement, Comparator, NoiseSampler, NoisyOutput, Tolerance, epsilon, printed_mismatch};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The relative error allowed in printed numbers, which have six digits, before any rounding.
const PRINTED_PRECISION: f64 = 2e-5;

/// How near the outputs of two kernels were.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Closeness {
    /// Bit for bit.
    Equal,
    Within(Tolerance),
    Different,
    /// A hang or a failed assertion left nothing to compare.
    Stopped,
    /// The inputs are beyond what a kernel takes, or a difference did not show again with other seeds.
    Inconclusive,
}

/// The reference's run on one draw.
pub(crate) struct Baseline<'a> {
    pub(super) engine: &'a Engine,
    pub(super) comparator: Comparator,
    pub(super) reference: &'a Kernel,
    pub arguments: Arc<Vec<Array>>,
    /// It holds only the outputs that the reference may write.
    pub execution: Execution,
    pub(super) sampler: NoiseSampler<'a>,
    /// Only on a stress draw.
    pub(super) exemptions: Option<Exemptions>,
    /// The outputs that noise has already explained, by their key and the hash of their bytes. In a pass log, most
    /// versions of a kernel give the same bytes.
    pub(super) explained: Mutex<FxHashMap<(Key, u64), Tolerance>>,
}

/// A candidate's run on the inputs of a [`Baseline`].
pub(crate) struct CandidateRun<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) backend: Backend,
    pub(super) pairing: Pairing,
    pub execution: Execution,
    pub(super) sampler: NoiseSampler<'a>,
    /// Empty if a run was stopped.
    pub(super) outputs: Vec<ComparedOutput>,
    /// The mismatches of printed text, and of the sizes of outputs.
    pub(super) other_mismatches: Vec<Finding>,
}

pub(super) struct ComparedOutput {
    pub(super) pair: OutputPair,
    pub(super) agreement: Agreement,
    /// What it was compared with in place of the reference's output, where some elements were exempt.
    pub(super) adjusted: Option<Array>,
}

impl<'a> Baseline<'a> {
    /// Runs `reference` on the simulator.
    pub fn new(
        engine: &'a Engine,
        reference: &'a Kernel,
        arguments: Vec<Array>,
        comparator: Comparator,
    ) -> Result<Self> {
        let arguments = Arc::new(arguments);
        let shared = arguments.clone();
        let sampler = NoiseSampler::new(reference, move || Array::copy_all(&shared));
        let mut execution = reference.simulate(sampler.arguments()?, &comparator.options)?;
        execution.outputs.retain(|output| output.written);
        Ok(Baseline {
            engine,
            comparator,
            reference,
            arguments,
            execution,
            sampler,
            exemptions: None,
            explained: Mutex::default(),
        })
    }

    pub fn has_findings_beyond(&self, other: &Baseline) -> bool {
        has_new(&self.execution.findings, &other.execution.findings)
    }

    pub(super) fn reference_time(&self) -> Duration {
        Duration::from_secs_f64(self.execution.timing.kernel_ms / 1e3)
    }

    /// Makes it a hang if a candidate takes far longer than the reference did, unless the user set a timeout.
    pub fn with_relative_timeout(mut self) -> Baseline<'a> {
        let limit = Duration::from_secs(20) + 1000 * self.reference_time();
        self.comparator.options.timeout.get_or_insert(limit);
        self
    }

    /// What the reference left in an argument or a result.
    pub(super) fn expected(&self, key: Key) -> Option<&Array> {
        match self.execution.output(key) {
            Some(output) => Some(&output.array),
            None => self.arguments.get(self.reference.parameter_index(key)?),
        }
    }

    /// Runs `kernel` on the same inputs and compares. The noise of an `earlier` stage that was right counts too.
    pub fn run_candidate<'b>(
        &'b self,
        kernel: &'b Kernel,
        backend: Backend,
        earlier: Option<&CandidateRun>,
    ) -> Result<CandidateRun<'b>> {
        self.run_with(kernel, backend, earlier, &self.comparator.options)
    }

    /// [`Baseline::run_candidate`] with no checks, which is several times quicker on a kernel that has findings.
    pub fn run_unchecked<'b>(&'b self, kernel: &'b Kernel, backend: Backend) -> Result<CandidateRun<'b>> {
        self.run_with(kernel, backend, None, &without_checks(&self.comparator.options))
    }

    fn run_with<'b>(
        &'b self,
        kernel: &'b Kernel,
        backend: Backend,
        earlier: Option<&CandidateRun>,
        options: &SimOptions,
    ) -> Result<CandidateRun<'b>> {
        let pairing = Pairing::of(self.reference, kernel)?;
        let sampler = NoiseSampler::new(kernel, {
            let pairing = pairing.clone();
            move || pairing.arguments(kernel, &self.arguments, |key| self.expected(key))
        });
        let mut execution = self.engine.execute_on(backend, options, kernel, sampler.arguments()?)?;
        execution.outputs.retain(|output| pairing.outputs.iter().any(|pair| pair.candidate == output.key));
        let mut run =
            CandidateRun { kernel, backend, pairing, execution, sampler, outputs: vec![], other_mismatches: vec![] };
        if self.exemptions.is_some() && run.execution.stopped() {
            return Err(Error::unsupported("it stops on inputs that it need not take"));
        }
        if self.execution.stopped() || run.execution.stopped() {
            return Ok(run);
        }

        for pair in run.pairing.outputs.clone() {
            let want = self.expected(pair.reference).expect("a run that ends has every output");
            let got = run.execution.output_mut(pair.candidate).expect("a run that ends has every output");
            if let Err(error) = got.reinterpret_like(want) {
                run.other_mismatches.push(Finding::mismatch(error.about(&got.name).message, &kernel.program.name));
                return Ok(run);
            }
            let compared = self.compare_output(&run, pair, want, earlier)?;
            run.outputs.push(compared);
        }
        if let Some(finding) = self.compare_printed(&run) {
            run.other_mismatches.push(finding);
        }
        Ok(run)
    }

    fn compare_output(
        &self,
        run: &CandidateRun,
        pair: OutputPair,
        want: &Array,
        earlier: Option<&CandidateRun>,
    ) -> Result<ComparedOutput> {
        let own = run.noisy_output(pair.reference).expect("paired outputs are kept");
        let got = own.plain;
        let explained = || self.explained.lock().unwrap_or_else(PoisonError::into_inner);
        let cache_key = (pair.reference, FxBuildHasher.hash_one(got.bytes()));
        if got.is_all_written()
            && let Some(&tolerance) = explained().get(&cache_key)
        {
            return Ok(ComparedOutput { pair, agreement: Agreement::Within(tolerance), adjusted: None });
        }

        let mut noisy = vec![NoisyOutput { sampler: &self.sampler, key: pair.reference, plain: want }];
        if !std::ptr::eq(run.kernel, self.reference) {
            noisy.push(own);
        }
        if let Some(output) = earlier.and_then(|earlier| earlier.noisy_output(pair.reference)) {
            noisy.push(output);
        }
        let adjusted = match &self.exemptions {
            Some(exemptions) if got.bytes() != want.bytes() => {
                let options = &self.comparator.options;
                Some(exemptions.apply(self.reference, &self.arguments, options, pair.reference, got, want)?)
            }
            _ => None,
        };
        let mut agreement = self.comparator.compare(got, adjusted.as_ref().unwrap_or(want), &noisy)?;
        match agreement {
            Agreement::Equal if adjusted.is_some() => agreement = Agreement::Within(Exemptions::tolerance(want)),
            Agreement::Differs(_) => require_order_independence(&self.comparator, got, &noisy)?,
            Agreement::Within(tolerance) => _ = explained().insert(cache_key, tolerance),
            Agreement::Equal => {}
        }
        Ok(ComparedOutput { pair, agreement, adjusted })
    }

    fn compare_printed(&self, run: &CandidateRun) -> Option<Finding> {
        if run.execution.printed == self.execution.printed || self.exemptions.is_some() {
            return None;
        }
        let formats = [&self.sampler, &run.sampler].into_iter().filter_map(|sampler| sampler.roundings().narrowest);
        let rounding = formats.map(|format| PRINTED_PRECISION + 4.0 * epsilon(format)).fold(0.0, f64::max);
        let precision = self.comparator.given.map_or(rounding, |given| given.rtol);
        let kernel = &run.kernel.program.name;
        printed_mismatch(&run.execution.printed, &self.execution.printed, precision, kernel, &self.reference_name(run))
    }

    /// What a finding about `run` calls the reference's values.
    pub(super) fn reference_name(&self, run: &CandidateRun) -> String {
        let source = &self.reference.source;
        if source.is_same(&run.kernel.source) {
            "the simulator's".to_owned()
        } else if source.name() == run.kernel.source.name() {
            "the reference's".to_owned()
        } else {
            format!("those of {}", source.name())
        }
    }

    pub fn closeness(&self, run: &CandidateRun) -> Closeness {
        if self.execution.stopped() || run.execution.stopped() {
            return Closeness::Stopped;
        }
        if run.mismatches() {
            return Closeness::Different;
        }
        let tolerances = run.outputs.iter().filter_map(|output| match output.agreement {
            Agreement::Within(tolerance) => Some(tolerance),
            _ => None,
        });
        tolerances.max_by(|a, b| a.rtol.total_cmp(&b.rtol)).map_or(Closeness::Equal, Closeness::Within)
    }
}

impl CandidateRun<'_> {
    /// The output that is paired with the reference's `key`.
    fn noisy_output(&self, key: Key) -> Option<NoisyOutput<'_>> {
        let key = self.pairing.outputs.iter().find(|pair| pair.reference == key)?.candidate;
        Some(NoisyOutput { sampler: &self.sampler, key, plain: &self.execution.output(key)?.array })
    }

    pub fn mismatches(&self) -> bool {
        self.outputs.iter().any(|output| matches!(output.agreement, Agreement::Differs(_)))
            || !self.other_mismatches.is_empty()
    }

    /// The same for two runs whose outputs have the same bits.
    pub fn output_hash(&self) -> u64 {
        let outputs: Vec<&[u8]> = self.execution.outputs.iter().map(|output| output.array.bytes()).collect();
        FxBuildHasher.hash_one((outputs, &self.execution.printed))
    }

    pub fn is_wrong(&self) -> bool {
        self.mismatches() || !self.execution.findings.is_empty()
    }

    pub fn has_new_fault(&self, known: &[Finding]) -> bool {
        self.mismatches() || has_new(&self.execution.findings, known)
    }

    /// Whether there was anything to compare.
    pub fn has_outputs(&self) -> bool {
        !self.pairing.outputs.is_empty() || !self.execution.printed.is_empty()
    }
}

pub(super) fn has_new(findings: &[Finding], known: &[Finding]) -> bool {
    findings.iter().any(|finding| !finding.is_among(known))
}
