//! What warpcheck has to say about a program: findings in it, and reasons that it cannot be run.

use std::fmt;

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    /// The call that this copy of an op was inlined at: its position in [`crate::Program::calls`], counted from 1.
    /// It is 0 where calls are not told apart.
    pub call: u32,
}

impl Span {
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end, call: 0 }
    }
}

/// A place in the source, with what happened there. The text may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FindingKind {
    DataRace,
    BarrierDivergence,
    OutOfBounds,
    Uninitialized,
    UndefinedBehavior,
    Hang,
    UnsupportedOnTarget,
    Assertion,
    Mismatch,
}

impl FindingKind {
    pub const ALL: [FindingKind; 9] = {
        use FindingKind::*;
        [
            DataRace,
            BarrierDivergence,
            OutOfBounds,
            Uninitialized,
            UndefinedBehavior,
            Hang,
            UnsupportedOnTarget,
            Assertion,
            Mismatch,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            FindingKind::DataRace => "data-race",
            FindingKind::BarrierDivergence => "barrier-divergence",
            FindingKind::OutOfBounds => "out-of-bounds",
            FindingKind::Uninitialized => "uninitialized",
            FindingKind::UndefinedBehavior => "undefined-behavior",
            FindingKind::Hang => "hang",
            FindingKind::UnsupportedOnTarget => "unsupported-on-target",
            FindingKind::Assertion => "assertion",
            FindingKind::Mismatch => "mismatch",
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A fault in the program. The message and labels describe the first time that it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    /// The place of the fault first, then the places that explain it.
    pub labels: Vec<Label>,
    pub hints: Vec<String>,
    /// How often it happened.
    pub count: u64,
}

impl Finding {
    /// A race is counted up to this, so that the rest of a faulty run need not be slow.
    pub const MOST_RACES: u64 = 1000;

    pub fn new(kind: FindingKind, message: impl Into<String>) -> Finding {
        Finding { kind, message: message.into(), labels: Vec::new(), hints: Vec::new(), count: 1 }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Finding {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn hint(mut self, text: impl Into<String>) -> Finding {
        self.hints.push(text.into());
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is wrong.
    Invalid,
    /// The input is valid, but warpcheck or the adapter cannot run it.
    Unsupported,
}

/// Why a program could not be read or run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub labels: Vec<Label>,
    pub hints: Vec<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn invalid(message: impl Into<String>) -> Error {
        Error { kind: ErrorKind::Invalid, message: message.into(), labels: Vec::new(), hints: Vec::new() }
    }

    pub fn unsupported(message: impl Into<String>) -> Error {
        Error { kind: ErrorKind::Unsupported, ..Error::invalid(message) }
    }

    /// Places the error at `span`, unless it already has a place.
    pub fn at(self, span: Span) -> Error {
        if self.labels.is_empty() { self.label(span, "") } else { self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Error {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn hint(mut self, text: impl Into<String>) -> Error {
        self.hints.push(text.into());
        self
    }
}

/// The known name that `name` was most likely meant to be.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing two names takes the product of their lengths.
    let short = known.into_iter().filter(|candidate| candidate.len().max(name.len()) <= 256);
    let scored = short.map(|candidate| (strsim::damerau_levenshtein(name, candidate), candidate));
    scored.min().filter(|&(distance, _)| distance <= name.len().div_ceil(3)).map(|(_, candidate)| candidate)
}
