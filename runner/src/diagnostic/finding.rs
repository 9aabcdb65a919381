//! Faults in a program.

use super::location::{Location, locate_labels};
use super::source::Source;
use serde::{Serialize, Serializer};
use warpcheck_ir::{self as ir, FindingKind, Span};

/// A fault in a program.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[serde(serialize_with = "serialize_kind")]
    pub kind: FindingKind,
    pub message: String,
    /// The kernel that it is in, or else the host function.
    pub kernel: String,
    /// Whether an earlier report holds it, so that it does not change the exit status.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// The place of the fault first, then the places that explain it.
    pub locations: Vec<Location>,
    /// What more there is to see, such as the values that differ.
    pub notes: Vec<String>,
    pub hints: Vec<String>,
    /// How often it happened.
    pub count: u64,
    /// The spans that the locations were resolved from, which identify ops of the program.
    #[serde(skip)]
    pub(crate) spans: Vec<Span>,
}

impl Finding {
    pub(crate) fn mismatch(message: String, kernel: &str) -> Finding {
        Finding {
            kind: FindingKind::Mismatch,
            message,
            kernel: kernel.to_owned(),
            known: false,
            locations: vec![],
            notes: vec![],
            hints: vec![],
            count: 1,
            spans: vec![],
        }
    }

    /// Resolves the spans of `finding` in `source`.
    pub(crate) fn located(finding: ir::Finding, source: &Source, kernel: String) -> Finding {
        let ir::Finding { kind, message, labels, hints, count } = finding;
        let spans = labels.iter().map(|label| label.span).collect();
        let locations = locate_labels(labels, source);
        Finding { kind, message, kernel, known: false, locations, notes: Vec::new(), hints, count, spans }
    }

    /// Whether both come from the same lines of the user's program, as when unrolling has copied one fault.
    pub(crate) fn has_same_origins(&self, other: &Finding) -> bool {
        let origins =
            |finding: &Finding| finding.locations.iter().map(|it| it.origin.clone()).collect::<Option<Vec<_>>>();
        self.kind == other.kind && origins(self).is_some_and(|own| !own.is_empty() && Some(own) == origins(other))
    }

    /// Whether one of `others` is the same fault.
    pub(crate) fn is_among(&self, others: &[Finding]) -> bool {
        others.iter().any(|other| other.is_same_fault(self))
    }

    /// Whether both are of one kind and at the same places, as when one fault shows on two inputs.
    fn is_same_fault(&self, other: &Finding) -> bool {
        let same_place = |(a, b): (&Location, &Location)| a.file == b.file && a.line == b.line && a.column == b.column;
        self.kind == other.kind
            && self.kernel == other.kernel
            && self.locations.len() == other.locations.len()
            && self.locations.iter().zip(&other.locations).all(same_place)
    }
}

pub(crate) fn serialize_kind<S: Serializer>(kind: &FindingKind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(kind)
}
