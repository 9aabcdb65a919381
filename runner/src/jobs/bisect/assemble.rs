//! Makes the text of a program from definitions that lie in several dumps.

use super::log::Dump;
use super::symbols::Definition;
use crate::diagnostic::Source;
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

/// Whole lines of a dump.
#[derive(Clone)]
pub(super) struct Excerpt<'a> {
    pub dump: &'a Dump,
    pub range: Range<usize>,
}

/// Later text for some lines of a dump.
pub(super) struct Replacement<'a> {
    pub place: Range<usize>,
    pub later: Excerpt<'a>,
}

impl<'a> Excerpt<'a> {
    pub fn of(definition: Definition<'a>) -> Excerpt<'a> {
        Excerpt { dump: definition.dump, range: definition.item.text.clone() }
    }

    pub fn text(&self) -> &'a str {
        self.dump.text(&self.range)
    }
}

/// A program, as excerpts of a log.
#[derive(Clone)]
pub(super) struct ProgramText<'a> {
    excerpts: Vec<Excerpt<'a>>,
}

impl<'a> ProgramText<'a> {
    /// Each definition comes after the aliases that it needs. Those of one device module stay together inside it.
    pub fn of(mut definitions: Vec<Definition<'a>>) -> ProgramText<'a> {
        definitions.sort_by_key(|definition| definition.module_name());
        let mut excerpts = Vec::new();
        let mut resources: Vec<Excerpt> = Vec::new();
        // By the name of each alias, the line that last defined it.
        let mut aliases: FxHashMap<&str, &str> = FxHashMap::default();
        let share_module = |a: &Definition, b: &Definition| {
            a.device_module().is_some() && b.device_module().is_some() && a.module_name() == b.module_name()
        };
        for group in definitions.chunk_by(share_module) {
            let body = inside_module(group);
            for excerpt in &body {
                let dump = excerpt.dump;
                for range in needed_aliases(dump, &excerpt.range) {
                    let line = dump.text(&range);
                    let name = line.split(' ').next().unwrap_or(line);
                    if aliases.insert(name, line) != Some(line) {
                        excerpts.push(Excerpt { dump, range });
                    }
                }
                if let Some(range) = dump.outline.resources.clone()
                    && excerpt.text().contains("dense_resource")
                {
                    resources.push(Excerpt { dump, range });
                }
            }
            excerpts.extend(body);
        }
        resources.dedup_by_key(|excerpt| excerpt.dump.banner.position);
        excerpts.extend(resources);
        ProgramText { excerpts }
    }

    pub fn of_excerpts(excerpts: Vec<Excerpt<'a>>) -> ProgramText<'a> {
        ProgramText { excerpts }
    }

    /// The whole module of `dump`, with later text in some places. Those are in order, and do not overlap.
    pub fn of_module(dump: &'a Dump, replacements: &[&Replacement<'a>]) -> ProgramText<'a> {
        let module = &dump.outline.containers[0];
        let own = |range: Range<usize>| Excerpt { dump, range };
        let mut excerpts: Vec<Excerpt> = dump.outline.aliases.iter().cloned().map(own).collect();
        let mut start = module.header.start;
        for Replacement { place, later } in replacements {
            excerpts.push(own(start..place.start));
            excerpts.push(later.clone());
            start = place.end;
        }
        excerpts.push(own(start..module.footer.end));
        excerpts.extend(dump.outline.resources.clone().map(own));
        excerpts.retain(|excerpt| !excerpt.range.is_empty());
        ProgramText { excerpts }
    }

    /// Its locations are those of the log.
    pub fn source(&self) -> Source {
        Source::joined(self.excerpts.iter().map(|excerpt| (&excerpt.dump.source, excerpt.range.clone())))
    }

    pub fn contains(&self, word: &str) -> bool {
        self.excerpts.iter().any(|excerpt| excerpt.text().contains(word))
    }

    /// The same for programs that differ only in their indentation.
    pub fn fingerprint(&self) -> u64 {
        fingerprint(self.excerpts.iter().map(Excerpt::text))
    }
}

/// A hash of some whole lines that ignores their indentation.
pub(super) fn fingerprint<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for line in texts.into_iter().flat_map(|text| text.split_inclusive('\n')) {
        hasher.write(line.trim_ascii_start().as_bytes());
    }
    hasher.finish()
}

/// The definitions, between the header and the footer of their device module if they have one.
fn inside_module<'a>(group: &[Definition<'a>]) -> Vec<Excerpt<'a>> {
    let mut body: Vec<Excerpt> = group.iter().copied().map(Excerpt::of).collect();
    if let Some(module) = group[0].device_module() {
        let dump = group[0].dump;
        body.insert(0, Excerpt { dump, range: module.header.clone() });
        body.push(Excerpt { dump, range: module.footer.clone() });
    }
    body
}

/// The lines of the aliases that some text of a dump needs, in order. Those of locations are not needed to run it.
pub(super) fn needed_aliases(dump: &Dump, user: &Range<usize>) -> Vec<Range<usize>> {
    let mut needed: Vec<Range<usize>> = Vec::new();
    // An alias uses only earlier ones.
    for alias in dump.outline.aliases.iter().rev() {
        let Some((name, value)) = dump.text(alias).split_once(" = ") else { continue };
        let mut users = std::iter::once(user).chain(&needed);
        if !value.starts_with("loc(") && users.any(|user| dump.text(user).contains(name)) {
            needed.push(alias.clone());
        }
    }
    needed.reverse();
    needed
}
