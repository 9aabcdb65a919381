//! Collects findings, each distinct one once.

use rustc_hash::FxHashMap;
use warpcheck_ir::{Finding, FindingKind, Span};

/// What makes a finding distinct: its kind, its place, and the other place that it is about, if there is one.
pub type Key = (FindingKind, Span, Span);

pub fn race_key(one: Span, other: Span) -> Key {
    (FindingKind::DataRace, one.min(other), one.max(other))
}

#[derive(Default)]
pub struct Findings {
    list: Vec<(Key, Finding)>,
    index: FxHashMap<Key, usize>,
    /// The workgroup that is running, and the one that was when each key was added.
    pub workgroup: u64,
    firsts: FxHashMap<Key, u64>,
    /// Where the last one counted is. The next is usually the same.
    last: usize,
}

impl Findings {
    #[inline]
    pub fn add(&mut self, key: Key, count: u64, describe: impl FnOnce() -> Finding) {
        if self.list.get(self.last).is_none_or(|(last, _)| *last != key) {
            self.last = *self.index.entry(key).or_insert_with(|| {
                self.list.push((key, Finding { count: 0, ..describe() }));
                self.firsts.insert(key, self.workgroup);
                self.list.len() - 1
            });
        }
        self.list[self.last].1.count += count;
    }

    /// Those of several workers, as one would have found them that took all the workgroups in order.
    pub fn of_workers(workers: Vec<Findings>) -> Findings {
        let stamped =
            |Findings { list, firsts, .. }| list.into_iter().map(move |(key, finding)| (firsts[&key], key, finding));
        let (mut all, mut findings): (Vec<_>, _) =
            (workers.into_iter().flat_map(stamped).collect(), Findings::default());
        all.sort_by_key(|&(workgroup, ..)| workgroup);
        all.into_iter().for_each(|(_, key, finding)| findings.add(key, finding.count, || finding));
        findings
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

    /// Whether a race has been counted as far as a report goes.
    pub fn has_enough(&self, key: &Key) -> bool {
        self.index.get(key).is_some_and(|&at| self.list[at].1.count >= Finding::MOST_RACES)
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
        let capped = |(_, finding): (Key, Finding)| match finding.kind {
            FindingKind::DataRace => Finding { count: finding.count.min(Finding::MOST_RACES), ..finding },
            _ => finding,
        };
        self.list.into_iter().filter(|(key, _)| !explained(key)).map(capped).collect()
    }
}

pub fn double_free(who: &str, span: Span, earlier: Span) -> Finding {
    let finding = Finding::new(FindingKind::UndefinedBehavior, format!("{who} frees a buffer twice"));
    finding.label(span, "freed again here").label(earlier, "first freed here")
}
