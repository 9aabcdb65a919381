//! What became of each kernel of a log, and how that is told.

use super::Banner;
use crate::render::counted;
use crate::{Error, Finding};
use serde::Serialize;
use std::fmt;

/// How many causes of dumps not running are listed.
const MOST_CAUSES: usize = 5;

/// What a log's dumps say of one kernel.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdict {
    pub kernel: String,
    /// How many distinct dumps hold it.
    pub dumps: usize,
    /// How many of those ran.
    pub ran: usize,
    /// The earliest dump that runs, which the others were compared with.
    pub reference: Option<Banner>,
    /// The first dump from which it stays wrong, with the pass that made that dump.
    pub first_bad: Option<Banner>,
    pub last_good: Option<Banner>,
    /// Whether a binary search chose which dumps to run, because the kernel is large.
    pub searched: bool,
    /// Faults that a later pass mended.
    pub mended: Vec<Mended>,
    pub not_run: Vec<NotRun>,
    /// The changes from the last good dump to the first bad one that bear on the findings.
    pub diff: String,
    /// Those of the first bad dump.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// Whether its last dump is among those that did not run.
    #[serde(skip)]
    pub(super) ends_unseen: bool,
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

impl fmt::Display for Banner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} (line {})", if self.before { "before" } else { "after" }, self.pass, self.line)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.first_bad, &self.last_good, &self.reference) {
            (Some(bad), Some(good), _) => writeln!(f, "{}: wrong {bad}, and right {good}", self.kernel)?,
            (Some(bad), None, _) => writeln!(f, "{}: wrong from its first dump that runs, {bad}", self.kernel)?,
            (None, _, None) => writeln!(f, "{}: no dump could run", self.kernel)?,
            (None, Some(good), _) if self.ends_unseen => {
                writeln!(f, "{}: right {good}, and unknown from there", self.kernel)?
            }
            (None, ..) => writeln!(f, "{}: no fault found", self.kernel)?,
        }
        if let Some(reference) = &self.reference {
            let (ran, dumps) = (self.ran, counted(self.dumps, "distinct dump"));
            writeln!(f, "  {ran} of {dumps} ran, against the one {reference}")?;
        }
        if self.searched {
            writeln!(f, "  the kernel is large, so a binary search chose the dumps; `--every-dump` runs them all")?;
        }
        for Mended { from, until, fault } in &self.mended {
            writeln!(f, "  wrong {from} and mended {until}: {fault}")?;
        }
        self.write_not_run(f)?;
        if !self.diff.is_empty() {
            write!(f, "  what changed, nearest to the finding:\n{}", self.diff)?;
        }
        Ok(())
    }
}

impl Verdict {
    fn write_not_run(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut causes: Vec<(&NotRun, usize)> = Vec::new();
        for dump in &self.not_run {
            match causes.iter_mut().find(|(first, _)| first.error.message == dump.error.message) {
                Some((_, count)) => *count += 1,
                None => causes.push((dump, 1)),
            }
        }
        for &(NotRun { dump, error }, count) in causes.iter().take(MOST_CAUSES) {
            writeln!(f, "  {} could not run, the first {dump}: {error}", counted(count, "dump"))?;
        }
        if causes.len() > MOST_CAUSES {
            let others = causes[MOST_CAUSES..].iter().map(|(_, count)| count).sum();
            writeln!(f, "  {} could not run for other reasons, which `--report` lists", counted(others, "dump"))?;
        }
        let Some(bad) = &self.first_bad else { return Ok(()) };
        let gap = self.last_good.as_ref().map_or(0, |good| good.line)..bad.line;
        let blurring: Vec<&str> =
            self.not_run.iter().filter(|dump| gap.contains(&dump.dump.line)).map(|dump| &dump.dump.pass[..]).collect();
        if !blurring.is_empty() {
            writeln!(
                f,
                "  the fault may have entered in a dump just before, which could not run: {}",
                blurring.join(", ")
            )?;
        }
        Ok(())
    }
}
