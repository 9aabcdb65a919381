//! Why something could not be read or run.

use super::location::{Location, locate_labels};
use super::source::Source;
use serde::{Serialize, Serializer};
use std::fmt;
use warpcheck_ir::{self as ir, ErrorKind};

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

    /// Puts `context`, such as a file's or an argument's name, before the message.
    pub fn about(self, context: impl fmt::Display) -> Error {
        Error { message: format!("{context}: {}", self.message), ..self }
    }

    /// Resolves the spans of `error` in `source`.
    pub(crate) fn located(error: ir::Error, source: &Source) -> Error {
        let locations = locate_labels(error.labels, source);
        Error { kind: error.kind, message: error.message, locations, hints: error.hints }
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
