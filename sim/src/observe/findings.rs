//! Collects findings, each distinct one once.

use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Finding, FindingKind, Label, Span};

/// What makes a finding distinct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: FindingKind,
    pub span: Span,
    /// The other op that it is about, or else `span` again.
    pub other: Span,
}

impl Key {
    pub fn at(kind: FindingKind, span: Span) -> Key {
        Key { kind, span, other: span }
    }

    /// It is the same whichever of the two accesses came first.
    pub fn of_race(one: Span, other: Span) -> Key {
        Key { kind: FindingKind::DataRace, span: one.min(other), other: one.max(other) }
    }
}

struct Entry {
    key: Key,
    finding: Finding,
    /// The workgroup that was running when it was first found.
    workgroup: u64,
    /// For a race of a load whose value is not yet known to be used, the workgroups of its first occurrence.
    unconfirmed: Option<[u64; 2]>,
}

/// In the order in which they were first found.
#[derive(Default)]
pub struct Findings {
    entries: Vec<Entry>,
    positions: FxHashMap<Key, usize>,
    /// The position of the entry that was counted last. The next is usually the same.
    last: Option<usize>,
}

impl Findings {
    /// Counts a finding, which is described only if it is new.
    #[inline]
    pub fn add(&mut self, key: Key, count: u64, workgroup: u64, describe: impl FnOnce() -> Finding) {
        self.count(key, count, None, || (workgroup, describe()));
    }

    /// Counts a race that is confirmed only if the value of its load is used. `workgroups` are those of its two
    /// threads.
    #[inline]
    pub fn add_unconfirmed(&mut self, key: Key, workgroups: [u64; 2], describe: impl FnOnce() -> Finding) {
        self.count(key, 1, Some(workgroups), || (workgroups[1], describe()));
    }

    #[inline]
    fn count(&mut self, key: Key, count: u64, unconfirmed: Option<[u64; 2]>, first: impl FnOnce() -> (u64, Finding)) {
        let position = self.last.filter(|&last| self.entries[last].key == key).unwrap_or_else(|| {
            *self.positions.entry(key).or_insert_with(|| {
                let (workgroup, finding) = first();
                self.entries.push(Entry { key, finding: Finding { count: 0, ..finding }, workgroup, unconfirmed });
                self.entries.len() - 1
            })
        });
        self.last = Some(position);
        let entry = &mut self.entries[position];
        entry.finding.count += count;
        if unconfirmed.is_none() {
            entry.unconfirmed = None;
        }
    }

    /// Counts a finding that has been added before.
    pub fn count_again(&mut self, key: Key, count: u64) {
        self.entries[self.positions[&key]].finding.count += count;
    }

    pub fn counts(&self) -> Vec<(Key, u64)> {
        self.entries.iter().map(|entry| (entry.key, entry.finding.count)).collect()
    }

    /// Adds a finding that no observer made. Those at one place are distinct if their messages are.
    pub fn add_finished(&mut self, finding: Finding) {
        let key = Key::at(finding.kind, finding.labels.first().map(|label| label.span).unwrap_or_default());
        match self.entries.iter_mut().find(|entry| entry.key == key && entry.finding.message == finding.message) {
            Some(known) => known.finding.count += finding.count,
            None => self.entries.push(Entry { key, finding, workgroup: 0, unconfirmed: None }),
        }
    }

    /// Adds a last label to each finding.
    pub fn label_all(&mut self, span: Span, text: &str) {
        for entry in &mut self.entries {
            entry.finding.labels.push(Label { span, text: text.into() });
        }
    }

    pub fn merge(&mut self, later: Findings) {
        self.extend(later.entries);
    }

    fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for Entry { key, finding, workgroup, unconfirmed } in entries {
            self.count(key, finding.count, unconfirmed, || (workgroup, finding));
        }
    }

    /// Adds the new races of another run of the same launch, and its timeout if it had one.
    pub fn add_new_races(&mut self, other: Findings) {
        let is_wanted = |key: &Key| key.kind == FindingKind::DataRace || *key == Findings::TIMEOUT;
        let new: Vec<Entry> =
            other.entries.into_iter().filter(|entry| is_wanted(&entry.key) && !self.contains(&entry.key)).collect();
        self.extend(new);
    }

    /// The key of a run that is past its deadline.
    pub const TIMEOUT: Key = Key { kind: FindingKind::Hang, span: Span::new(0, 0), other: Span::new(0, 0) };

    /// Merges the findings of several workers, in the order in which a single worker would have found them.
    pub fn of_workers(workers: Vec<Findings>) -> Findings {
        let mut entries: Vec<Entry> = workers.into_iter().flat_map(|findings| findings.entries).collect();
        entries.sort_by_key(|entry| entry.workgroup);
        let mut findings = Findings::default();
        findings.extend(entries);
        findings
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.positions.contains_key(key)
    }

    pub fn has_kind(&self, kind: FindingKind) -> bool {
        self.entries.iter().any(|entry| entry.key.kind == kind)
    }

    /// Whether a race has been counted as far as a report goes.
    pub fn is_saturated(&self, key: &Key) -> bool {
        self.positions.get(key).is_some_and(|&at| self.entries[at].finding.count >= Finding::MOST_RACES)
    }

    /// The races that wait for a use of their load, each with the workgroups in which it first happened.
    pub fn unconfirmed(&self) -> impl Iterator<Item = (Key, [u64; 2])> {
        self.entries.iter().filter_map(|entry| Some((entry.key, entry.unconfirmed?)))
    }

    /// Marks a race as confirmed. `used` describes an occurrence whose load is used.
    pub fn confirm(&mut self, key: Key, used: Finding) {
        let Some(&at) = self.positions.get(&key) else { return self.add(key, used.count, 0, || used) };
        let entry = &mut self.entries[at];
        if entry.unconfirmed.take().is_some() {
            entry.finding = Finding { count: entry.finding.count, ..used };
        }
    }

    /// Marks some races as confirmed, and keeps their descriptions.
    pub fn confirm_where(&mut self, is_confirmed: impl Fn(&Key) -> bool) {
        for entry in self.entries.iter_mut().filter(|entry| is_confirmed(&entry.key)) {
            entry.unconfirmed = None;
        }
    }

    /// Confirms all races, and adds a hint to those whose loads are not known to be used.
    pub fn presume_used(&mut self) {
        for entry in &mut self.entries {
            if entry.unconfirmed.take().is_some() {
                let hint =
                    "this is harmless if the loaded value is unused, which is checked once the other races are mended";
                entry.finding.hints.push(hint.into());
            }
        }
    }

    pub fn drop_unconfirmed(&mut self) {
        let entries = std::mem::take(self).entries;
        self.extend(entries.into_iter().filter(|entry| entry.unconfirmed.is_none()));
    }

    pub fn into_vec(self) -> Vec<Finding> {
        // A read that races with the write that it needs may find nothing written, so the race's finding tells of that.
        let keys = |kind| self.entries.iter().map(|entry| entry.key).filter(move |key| key.kind == kind);
        let races = keys(FindingKind::DataRace).filter(|key| key.span != key.other);
        let racing: FxHashSet<Span> = races.flat_map(|key| [key.span, key.other]).collect();
        let reading_unwritten: FxHashSet<Span> = keys(FindingKind::Uninitialized).map(|key| key.other).collect();
        let mut findings = Vec::new();
        for Entry { key, mut finding, .. } in self.entries {
            match key.kind {
                FindingKind::Uninitialized if racing.contains(&key.other) => continue,
                FindingKind::DataRace => {
                    finding.count = finding.count.min(Finding::MOST_RACES);
                    if key.span != key.other
                        && [key.span, key.other].iter().any(|span| reading_unwritten.contains(span))
                    {
                        finding
                            .hints
                            .push("the read also finds unwritten memory, perhaps only through this race".into());
                    }
                }
                _ => {}
            }
            findings.push(finding);
        }
        findings
    }
}
