//! The places that undefined values come from.

use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::{Cause, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub span: Span,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Taint(Cause),
    /// A read of bytes that nothing wrote, with the buffer's name if the op always reads the same one.
    Unwritten(Option<Arc<str>>),
}

/// Numbers the origins of a whole run, since an undefined value can pass through memory from one kernel to the next.
/// Zero stands for a defined value.
#[derive(Default)]
pub struct Origins {
    list: Vec<Origin>,
    numbers: FxHashMap<Origin, u32>,
}

impl Origins {
    /// No origin has a number as large as this. Shadow memory has room for as many more above it.
    pub const LIMIT: u32 = 1 << 23;

    pub fn intern(&mut self, span: Span, reason: Reason) -> u32 {
        let number = self.numbers.entry(Origin { span, reason }).or_insert_with_key(|origin| {
            self.list.push(origin.clone());
            self.list.len() as u32
        });
        (*number).min(Origins::LIMIT - 1)
    }

    pub fn get(&self, number: u32) -> &Origin {
        &self.list[number as usize - 1]
    }
}
