//! What a shader tells its host: prints, failed assertions, and errors that void the run.
//!
//! The log is an array of words: a [`Header`], and then records.
//!
//! Each record is a site's number, a workgroup, a step, a thread, and two words for each argument. The step counts the
//! prints and assertions that the workgroup has reached.

use std::sync::Arc;
use warpcheck_ir::{Error, Finding, FindingKind, Message, Result, Span, Type};

const HEADER_WORDS: usize = 4;
/// The words of a record before its arguments.
const RECORD_HEADER_WORDS: usize = 4;
/// The room for all records together.
const CAPACITY_BYTES: u64 = 16 << 20;

/// The first words of a log, in order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    /// The words of all records, with those that found no room.
    record_words: u32,
    /// Zero, or the number of an error, from one.
    error: u32,
    finished_workgroups: u32,
    /// Zero, or the size of the subgroups if the shader assumed another, or all ones if their lanes are out of order.
    subgroups: u32,
}

impl Header {
    pub const BYTES: u64 = 4 * HEADER_WORDS as u64;

    pub fn of(words: &[u32]) -> Header {
        Header { record_words: words[0], error: words[1], finished_workgroups: words[2], subgroups: words[3] }
    }

    /// What the subgroups were like, if not as the shader assumed. Another shader is then needed.
    pub fn contradicted_subgroups(&self) -> Option<Subgroups> {
        match self.subgroups {
            0 => None,
            u32::MAX => Some(Subgroups::OutOfOrder),
            size => Some(Subgroups::OtherSize(size)),
        }
    }
}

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

/// How the adapter's subgroups differed from what a shader assumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subgroups {
    OtherSize(u32),
    /// A thread's lane is not its number modulo their size.
    OutOfOrder,
}

impl Subgroups {
    /// The error where it is too late for another shader.
    pub fn error(self) -> Error {
        Error::unsupported("the adapter changed the size or the lane order of its subgroups during a launch")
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
        Header::BYTES + if self.sites.is_empty() { 0 } else { CAPACITY_BYTES }
    }

    /// Fails if a run of `workgroups` that left this `header` is void. Otherwise gives how many bytes its log takes.
    pub fn check(&self, header: &Header, workgroups: u32) -> Result<u64> {
        if let Some(subgroups) = header.contradicted_subgroups() {
            return Err(subgroups.error());
        }
        let error_index = (header.error as usize).checked_sub(1);
        if let Some(error) = error_index.and_then(|index| self.errors.get(index)) {
            return Err(error.clone());
        }
        // Metal does not tell wgpu when it aborts a dispatch.
        let finished = header.finished_workgroups;
        if finished != workgroups {
            let message = format!("the adapter finished only {finished} of {workgroups} workgroups");
            return Err(Error::unsupported(message).hint("its driver may end a shader that runs for seconds"));
        }
        let used_bytes = Header::BYTES + 4 * u64::from(header.record_words);
        if used_bytes > self.bytes() {
            let message = format!("the kernel prints more than {} MiB of values", CAPACITY_BYTES >> 20);
            return Err(Error::unsupported(message));
        }
        Ok(used_bytes)
    }

    /// Reads the `words` that [`Log::check`] counted, in order of workgroup, then step, then thread.
    pub fn read(&self, words: &[u32]) -> Logged {
        let mut records = self.records(&words[HEADER_WORDS..]);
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
        logged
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_workgroup_voids_the_run() {
        let log = Log::default();
        let finished = |finished_workgroups| log.check(&Header { finished_workgroups, ..Header::default() }, 8);
        assert_eq!(finished(8).unwrap(), Header::BYTES);
        assert_eq!(finished(7).unwrap_err().message, "the adapter finished only 7 of 8 workgroups");
    }
}
