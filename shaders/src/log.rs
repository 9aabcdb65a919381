//! What a shader tells its host: prints, failed assertions, and errors that void the run.
//!
//! The log is an array of words. The first counts the words of the records. The second is zero, or the number of an
//! error, from one. Each record is a site's number, a workgroup, a step, a thread, and two words for each argument.
//! The step counts the prints and assertions that the workgroup has reached.

use std::sync::Arc;
use warpcheck_ir::{Error, Finding, FindingKind, Message, Result, Span, Type};

const HEADER_WORDS: usize = 2;
/// The words of a record before its arguments.
const RECORD_HEADER_WORDS: usize = 4;
/// The room for all records together.
const CAPACITY_BYTES: u64 = 16 << 20;

/// What the numbers in a shader's log stand for.
#[derive(Clone, Debug, Default)]
pub struct Log {
    sites: Vec<Site>,
    errors: Vec<Error>,
}

/// A print or an assertion.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub format: Arc<str>,
    pub types: Vec<Type>,
    pub is_assertion: bool,
    pub span: Span,
}

/// One thread's print, or one thread's failed assertion.
struct Record<'a> {
    site: &'a Site,
    workgroup: u32,
    step: u32,
    thread: u32,
    arguments: &'a [u32],
}

impl Record<'_> {
    fn text(&self) -> String {
        let bits = self.arguments.chunks(2).map(|pair| u64::from(pair[0]) | (u64::from(pair[1]) << 32));
        let text = Message::render(&self.site.format, self.site.types.iter().copied().zip(bits));
        text.unwrap_or_else(|| self.site.format.to_string())
    }
}

#[derive(Debug, Default)]
pub struct Logged {
    pub printed: String,
    /// The assertions that failed.
    pub findings: Vec<Finding>,
}

impl Log {
    pub(crate) fn add_site(&mut self, site: Site) -> usize {
        self.sites.push(site);
        self.sites.len() - 1
    }

    /// Gives the number by which a shader reports `error`.
    pub(crate) fn add_error(&mut self, error: Error) -> usize {
        self.errors.push(error);
        self.errors.len()
    }

    pub(crate) fn bytes(&self) -> u64 {
        const PADDED_HEADER_BYTES: u64 = 16;
        PADDED_HEADER_BYTES + if self.sites.is_empty() { 0 } else { CAPACITY_BYTES }
    }

    /// Reads what a run left in the log, in order of workgroup, then step, then thread.
    pub fn read(&self, words: &[u32]) -> Result<Logged> {
        let error_index = (words[1] as usize).checked_sub(1);
        if let Some(error) = error_index.and_then(|index| self.errors.get(index)) {
            return Err(error.clone());
        }
        let Some(body) = words[HEADER_WORDS..].get(..words[0] as usize) else {
            let message = format!("the kernel prints more than {} MiB of values", CAPACITY_BYTES >> 20);
            return Err(Error::unsupported(message));
        };
        let mut records = self.records(body);
        records.sort_unstable_by_key(|record| (record.workgroup, record.step, record.thread));

        let mut logged = Logged::default();
        for record in records {
            let site = record.site;
            if !site.is_assertion {
                logged.printed += &record.text();
            } else if let Some(seen) = logged.findings.iter_mut().find(|seen| seen.labels[0].span == site.span) {
                seen.count += 1;
            } else {
                let place = format!("thread {} of workgroup {}", record.thread, record.workgroup);
                logged.findings.push(Finding::new(FindingKind::Assertion, record.text()).label(site.span, place));
            }
        }
        Ok(logged)
    }

    fn records<'a>(&'a self, mut words: &'a [u32]) -> Vec<Record<'a>> {
        let mut records = Vec::new();
        while let Some((&[site, workgroup, step, thread], rest)) = words.split_first_chunk::<RECORD_HEADER_WORDS>() {
            let site = &self.sites[site as usize];
            let (arguments, rest) = rest.split_at(2 * site.types.len());
            records.push(Record { site, workgroup, step, thread, arguments });
            words = rest;
        }
        records
    }
}
