//! The places that undefined values come from.

use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::{Cause, Finding, FindingKind, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Taint(Cause),
    /// A read of bytes that nothing wrote, with the buffer's name if the op always reads the same one.
    Unwritten(Option<Arc<str>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub span: Span,
    source: Source,
}

/// Numbers the origins of a whole run, as an undefined value can pass through memory from one kernel to the next.
#[derive(Default)]
pub struct Origins {
    list: Vec<Origin>,
    numbers: FxHashMap<Origin, u32>,
}

impl Origins {
    /// The origin as lanes hold it, with no byte marked.
    pub fn intern(&mut self, span: Span, source: Source) -> u32 {
        *self.numbers.entry(Origin { span, source }).or_insert_with_key(|origin| {
            self.list.push(origin.clone());
            (self.list.len() as u32) << 8
        })
    }

    pub fn get(&self, origin: u32) -> &Origin {
        &self.list[(origin >> 8) as usize - 1]
    }
}

impl Origin {
    pub fn kind(&self) -> FindingKind {
        if let Source::Taint(cause) = self.source { cause.finding() } else { FindingKind::Uninitialized }
    }

    pub fn finding(&self, who: &str, purpose: &str, span: Span) -> Finding {
        let (what, how) = match &self.source {
            Source::Taint(Cause::Poison) => ("a poison value".into(), "the poison comes from here"),
            Source::Taint(Cause::OverwideShift) => {
                ("the result of an over-wide shift".into(), "this shifts by the width or more")
            }
            Source::Taint(Cause::InactiveLane) => {
                ("a value from an inactive lane".into(), "this reads a lane that is inactive or does not exist")
            }
            Source::Unwritten(Some(name)) => {
                (format!("an unwritten value of {name}"), "read here, where nothing had been written")
            }
            Source::Unwritten(None) => ("an unwritten value".into(), "read here, where nothing had been written"),
        };
        let finding = Finding::new(self.kind(), format!("{what} is {purpose} by {who}"));
        if span == self.span {
            finding.label(span, how)
        } else {
            finding.label(span, format!("{purpose} here")).label(self.span, how)
        }
    }
}
