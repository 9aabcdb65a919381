//! What holds for the whole run of a program, and what that has come to so far.

use crate::exec::WorkerState;
use crate::observe::races::Reliance;
use crate::observe::{Findings, Profile, TouchedBytes, Work, Writer};
use crate::options::Options;
use crate::plan::Origins;
use crate::step::Plan;
use std::sync::{Arc, RwLock};
use std::time::Instant;
use warpcheck_ir::{Finding, FindingKind, Span};

pub struct Run<'a> {
    pub options: &'a Options,
    pub deadline: Option<Instant>,
    /// The byte of [`Options::watch`], by its buffer's number.
    pub watch: Option<(u32, u64)>,
    pub origins: Arc<RwLock<Origins>>,
    /// Whether the lanes of a subgroup make progress each by itself.
    pub independent_lanes: bool,
}

impl Run<'_> {
    pub fn worker_state(&self, plan: &Plan) -> WorkerState {
        let mut state = WorkerState::new(plan, self.deadline, self.options.iteration_limit);
        state.interrupt = self.options.interrupt.clone();
        state
    }

    pub fn report_timeout(&self, findings: &mut Findings, span: Span) {
        let seconds = self.options.timeout.unwrap_or_default().as_secs_f64();
        findings.add(Findings::TIMEOUT, 1, u64::MAX, || {
            let mut message = format!("the program is still running after {seconds} s");
            if let Some(limit) = self.options.iteration_limit {
                message += &format!(", or after {limit} iterations");
            }
            let finding = Finding::new(FindingKind::Hang, message);
            finding.label(span, "it was here").hint("if it is only slow, raise --timeout")
        });
    }
}

/// The results of a worker, a launch or the whole run.
#[derive(Default)]
pub struct Tally {
    pub findings: Findings,
    pub printed: String,
    pub work: Work,
    pub profile: Profile,
    pub writer: Option<Writer>,
    pub touched: TouchedBytes,
    /// Where only atomics ordered two accesses, so that another order of those might show a race.
    pub relied_on_atomics: Reliance,
}

impl Tally {
    pub fn merge(&mut self, later: Tally) {
        self.findings.merge(later.findings);
        self.printed.push_str(&later.printed);
        self.work += later.work;
        self.profile.merge(later.profile);
        self.writer = later.writer.or(self.writer);
        self.touched.merge(later.touched);
        self.relied_on_atomics.add(later.relied_on_atomics);
    }

    pub fn of_workers(workers: Vec<Tally>) -> Tally {
        let mut total = Tally::default();
        let mut findings = Vec::new();
        for mut worker in workers {
            findings.push(std::mem::take(&mut worker.findings));
            total.merge(worker);
        }
        Tally { findings: Findings::of_workers(findings), ..total }
    }
}
