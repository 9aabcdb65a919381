//! What a shader tells its host: prints, failed assertions, and reasons not to trust the run.
//!
//! The log is an array of words. The first counts the words of the records, and the second is zero or the number of a
//! reason, from one. Each record is a site's number, a workgroup, a step, a thread, and two words for each argument.

use std::sync::Arc;
use warpcheck_ir::{Error, Finding, FindingKind, Message, Result, Span, Type};

const HEADER_WORDS: usize = 2;
pub(crate) const RECORD_WORDS: usize = 4;
const RECORD_BYTES: u64 = 16 << 20;

/// The key to a shader's log.
#[derive(Clone, Debug, Default)]
pub struct Log {
    sites: Vec<Site>,
    reasons: Vec<Error>,
}

/// A print or an assertion.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub format: Arc<str>,
    pub types: Vec<Type>,
    pub is_assertion: bool,
    pub span: Span,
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

    /// Gives the number by which a shader says that its run ends in `reason`.
    pub(crate) fn add_reason(&mut self, reason: Error) -> usize {
        self.reasons.push(reason);
        self.reasons.len()
    }

    pub(crate) fn bytes(&self) -> u64 {
        16 + if self.sites.is_empty() { 0 } else { RECORD_BYTES }
    }

    /// Reads what a run left in the log. Records count by workgroup, then by step, then by thread.
    pub fn read(&self, words: &[u32]) -> Result<Logged> {
        if let Some(reason) = self.reasons.get((words[1] as usize).wrapping_sub(1)) {
            return Err(reason.clone());
        }
        let too_much =
            || Error::unsupported(format!("the kernel prints more than {} MiB of values", RECORD_BYTES >> 20));
        let mut rest = words[HEADER_WORDS..].get(..words[0] as usize).ok_or_else(too_much)?;
        let mut records = Vec::new();
        while let Some(&site) = rest.first() {
            let record;
            (record, rest) = rest.split_at(RECORD_WORDS + 2 * self.sites[site as usize].types.len());
            records.push(record);
        }
        records.sort_unstable_by_key(|record| &record[1..RECORD_WORDS]);

        let mut logged = Logged::default();
        for record in records {
            let site = &self.sites[record[0] as usize];
            let bits = record[RECORD_WORDS..].chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32);
            let text = Message::render(&site.format, site.types.iter().copied().zip(bits));
            let text = text.unwrap_or_else(|| site.format.to_string());
            if !site.is_assertion {
                logged.printed += &text;
            } else if let Some(seen) = logged.findings.iter_mut().find(|seen| seen.labels[0].span == site.span) {
                seen.count += 1;
            } else {
                let place = format!("thread {} of workgroup {}", record[3], record[1]);
                logged.findings.push(Finding::new(FindingKind::Assertion, text).label(site.span, place));
            }
        }
        Ok(logged)
    }
}
