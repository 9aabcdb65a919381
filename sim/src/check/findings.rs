//! Collects findings, each distinct one once.

use rustc_hash::FxHashMap;
use warpcheck_ir::{Finding, FindingKind, Span};

/// What makes a finding distinct: its kind, its place, and the other place that it is about, if there is one.
pub type Key = (FindingKind, Span, Span);

#[derive(Default)]
pub struct Findings {
    list: Vec<(Key, Finding)>,
    index: FxHashMap<Key, usize>,
}

impl Findings {
    pub fn add(&mut self, key: Key, count: u64, describe: impl FnOnce() -> Finding) {
        let at = *self.index.entry(key).or_insert_with(|| {
            self.list.push((key, Finding { count: 0, ..describe() }));
            self.list.len() - 1
        });
        self.list[at].1.count += count;
    }

    /// Counts a finding that has been added before.
    pub fn count_again(&mut self, key: Key, count: u64) {
        self.list[self.index[&key]].1.count += count;
    }

    pub fn counts(&self) -> impl Iterator<Item = (Key, u64)> {
        self.list.iter().map(|(key, finding)| (*key, finding.count))
    }

    /// Adds a finding that was made elsewhere.
    pub fn add_whole(&mut self, finding: Finding) {
        let span = finding.labels.first().map(|label| label.span).unwrap_or_default();
        match self.list.iter_mut().find(|(key, known)| key.1 == span && known.message == finding.message) {
            Some((_, known)) => known.count += finding.count,
            None => self.list.push(((finding.kind, span, span), finding)),
        }
    }

    pub fn merge(&mut self, other: Findings) {
        for (key, finding) in other.list {
            self.add(key, finding.count, || finding);
        }
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.list.iter().any(|(key, _)| key.0 == kind)
    }

    /// In the order in which they first happened. A read that races with the write that it needs may find nothing
    /// written; that is the race's doing, and is not reported beside it.
    pub fn into_vec(self) -> Vec<Finding> {
        let races = self.list.iter().filter(|(key, _)| key.0 == FindingKind::DataRace);
        let early_reads: Vec<Span> =
            races.filter(|(key, _)| key.1 != key.2).flat_map(|(key, _)| [key.1, key.2]).collect();
        let explained = |key: &Key| key.0 == FindingKind::Uninitialized && early_reads.contains(&key.2);
        self.list.into_iter().filter(|(key, _)| !explained(key)).map(|(_, finding)| finding).collect()
    }
}

pub fn double_free(who: &str, span: Span, earlier: Span) -> Finding {
    let finding = Finding::new(FindingKind::UndefinedBehavior, format!("{who} frees a buffer twice"));
    finding.label(span, "freed again here").label(earlier, "first freed here")
}
