//! Findings and errors, placed in the files that they are about.

use crate::Source;
use serde::{Serialize, Serializer};
use std::fmt;
use warpcheck_ir::{self as ir, ErrorKind, FindingKind, Span};

/// A place in a file, with what happened there.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub file: String,
    /// Counted from 1, as is the column.
    pub line: usize,
    pub column: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// Where the op came from, if the IR carries its location.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip)]
    pub(crate) source: Source,
    #[serde(skip)]
    pub(crate) span: Span,
}

/// A fault in a program.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[serde(serialize_with = "as_text")]
    pub kind: FindingKind,
    pub message: String,
    /// The place of the fault first, then the places that explain it.
    pub locations: Vec<Location>,
    /// What more there is to see, such as the values that differ.
    pub notes: Vec<String>,
    pub hints: Vec<String>,
    /// How often it happened.
    pub count: u64,
}

/// Why something could not be read or run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub locations: Vec<Location>,
    pub hints: Vec<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Finding {
    pub(crate) fn mismatch(message: String) -> Finding {
        Finding { kind: FindingKind::Mismatch, message, locations: vec![], notes: vec![], hints: vec![], count: 1 }
    }

    pub(crate) fn placed(finding: ir::Finding, source: &Source) -> Finding {
        let ir::Finding { kind, message, labels, hints, count } = finding;
        Finding { kind, message, locations: place(labels, source), notes: Vec::new(), hints, count }
    }
}

impl Error {
    /// The input is wrong.
    pub fn invalid(message: impl Into<String>) -> Error {
        ir::Error::invalid(message).into()
    }

    /// The input is valid, but cannot be run here.
    pub fn unsupported(message: impl Into<String>) -> Error {
        ir::Error::unsupported(message).into()
    }

    pub fn hint(mut self, text: impl Into<String>) -> Error {
        self.hints.push(text.into());
        self
    }

    pub(crate) fn at(mut self, location: Location) -> Error {
        self.locations.push(location);
        self
    }

    /// Says what the message is about.
    pub fn about(self, subject: impl fmt::Display) -> Error {
        Error { message: format!("{subject}: {}", self.message), ..self }
    }

    pub(crate) fn placed(mut error: ir::Error, source: &Source) -> Error {
        Error { locations: place(std::mem::take(&mut error.labels), source), ..error.into() }
    }
}

/// For an error that has no place.
impl From<ir::Error> for Error {
    fn from(error: ir::Error) -> Error {
        Error { kind: error.kind, message: error.message, locations: Vec::new(), hints: error.hints }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => Error::unsupported("out of memory"),
            _ => Error::invalid(error.to_string()),
        }
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let kind = match self.kind {
            ErrorKind::Invalid => "invalid",
            ErrorKind::Unsupported => "unsupported",
        };
        let message = [std::slice::from_ref(&self.message), &self.hints].concat().join("; ");
        serde_json::json!({"kind": kind, "message": message, "locations": self.locations}).serialize(serializer)
    }
}

fn place(labels: Vec<ir::Label>, source: &Source) -> Vec<Location> {
    labels.into_iter().map(|label| source.locate(label.span, label.text)).collect()
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}
