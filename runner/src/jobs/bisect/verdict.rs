//! The verdict on one kernel of a log, and how it follows from the runs of its versions.

use super::history::{History, Role};
use super::log::Banner;
use crate::diagnostic::{Error, Finding, serialize_kind};
use crate::engine::Choices;
use crate::jobs::watch::WatchOutcome;
use serde::Serialize;
use warpcheck_ir::FindingKind;

/// What a log's dumps say of one kernel. Each dump is named by its own line, and by the pass that made it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdict {
    pub kernel: String,
    pub role: Role,
    /// How many distinct dumps hold it.
    pub dumps: usize,
    /// How many of those ran.
    pub ran: usize,
    /// The earliest dump that runs, which the others were compared with.
    pub reference: Option<Banner>,
    /// The last dump that ran.
    pub last_checked: Option<Banner>,
    /// The first dump from which it stays wrong, by its numbers or by a finding.
    pub first_bad: Option<Banner>,
    pub last_good: Option<Banner>,
    /// The first dump from which its numbers stay wrong.
    pub first_mismatch: Option<Banner>,
    /// The kinds of finding that came after the first bad dump, and stayed.
    pub later_faults: Vec<LaterFault>,
    /// The first dump in which its device code is a binary. None from there on was run.
    pub binary: Option<Banner>,
    /// Whether the dumps before the last right one were skipped.
    pub searched: bool,
    /// Whether dumps between two with the same wrong numbers were skipped too, and the checks ran only on the first.
    pub bisected: bool,
    /// For a dispatch that ran as the host calls it, the push constants of that call.
    pub passed_constants: Option<Vec<u32>>,
    /// For a program whose only fault is that of one of its kernels, that kernel.
    pub wrong_through: Option<String>,
    /// Faults that a later pass mended.
    pub mended: Vec<Mended>,
    pub not_run: Vec<NotRun>,
    /// The changes from the last good dump to the first bad one that bear on the findings.
    pub diff: String,
    /// The changes that made the first mismatch, if that is a later dump than the first bad one.
    pub mismatch_diff: String,
    /// Those of the first bad dump, and then those of the first mismatch and the later faults.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub choices: Choices,
    /// For a program, whether the dumps in which its kernels are compiled were left to those kernels' verdicts.
    #[serde(skip)]
    pub(super) stops_early: bool,
    /// Only with [`super::Bisection::watch`]. It is an error if the dump has no such value.
    #[serde(skip)]
    pub watched: Option<Result<WatchOutcome, Error>>,
    /// Why its last dump could not run.
    #[serde(skip)]
    pub final_error: Option<Error>,
    /// Whether that is because no sizes or scalars that warpcheck tried fit.
    #[serde(skip)]
    pub needs_inputs: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct LaterFault {
    #[serde(serialize_with = "serialize_kind")]
    pub kind: FindingKind,
    pub from: Banner,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mended {
    pub from: Banner,
    pub until: Banner,
    pub fault: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct NotRun {
    pub dump: Banner,
    pub error: Error,
}

/// What is known of one version of a kernel.
#[derive(Clone)]
pub(super) enum Status {
    Untried,
    NotRun(Error),
    Ran(Faults),
}

#[derive(Clone, Default)]
pub(super) struct Faults {
    /// The first finding of each kind.
    findings: Vec<Finding>,
    /// Whether its outputs differ from the reference's.
    pub mismatches: bool,
}

impl Faults {
    pub fn of_mismatch() -> Faults {
        Faults { findings: Vec::new(), mismatches: true }
    }

    pub fn add(&mut self, findings: &[Finding]) {
        for finding in findings {
            if !self.has(finding.kind) {
                self.findings.push(finding.clone());
            }
        }
    }

    fn has(&self, kind: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }

    pub fn any(&self) -> bool {
        !self.findings.is_empty() || self.mismatches
    }

    fn description(&self) -> String {
        match self.findings.first() {
            Some(finding) => format!("{}: {}", finding.kind, finding.message),
            None => "its outputs differ".to_owned(),
        }
    }
}

impl Verdict {
    /// Reads the verdict off the status of each version, of which `dumps` count.
    pub(super) fn of(history: &History, dumps: usize, statuses: &[Status]) -> Verdict {
        let mut verdict = Verdict {
            kernel: history.name.to_owned(),
            role: history.role,
            dumps,
            ran: statuses.iter().filter(|status| matches!(status, Status::Ran(_))).count(),
            binary: history.binary.clone(),
            ..Verdict::default()
        };
        let mut is_listed = vec![false; statuses.len()];
        // The fault of `verdict.first_bad`, while there is one.
        let mut open_fault = String::new();
        for step in &history.steps {
            let banner = &step.banner;
            let faults = match &statuses[step.version] {
                Status::Untried => continue,
                Status::NotRun(error) => {
                    verdict.final_error = Some(error.clone());
                    if !is_listed[step.version] {
                        is_listed[step.version] = true;
                        verdict.not_run.push(NotRun { dump: banner.clone(), error: error.clone() });
                    }
                    continue;
                }
                Status::Ran(faults) => faults,
            };
            verdict.final_error = None;
            verdict.reference.get_or_insert_with(|| banner.clone());
            verdict.last_checked = Some(banner.clone());

            if !faults.any() {
                if let Some(from) = verdict.first_bad.take() {
                    verdict.mended.push(Mended { from, until: banner.clone(), fault: open_fault.clone() });
                }
                verdict.last_good = Some(banner.clone());
            } else if verdict.first_bad.is_none() {
                verdict.first_bad = Some(banner.clone());
                open_fault = faults.description();
            }
            verdict.later_faults.retain(|fault| faults.has(fault.kind));
            for &Finding { kind, .. } in &faults.findings {
                if verdict.later_faults.iter().all(|fault| fault.kind != kind) {
                    verdict.later_faults.push(LaterFault { kind, from: banner.clone() });
                }
            }
            if !faults.mismatches {
                verdict.first_mismatch = None;
            } else if verdict.first_mismatch.is_none() {
                verdict.first_mismatch = Some(banner.clone());
            }
        }
        verdict.later_faults.retain(|fault| verdict.first_bad.as_ref() != Some(&fault.from));
        verdict
    }
}
