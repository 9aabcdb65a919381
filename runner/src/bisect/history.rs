//! Follows each kernel through a log, and makes a whole program of it at every dump that holds it.
//!
//! A dump often holds one function and no more. The globals, callees and launch that it omits are taken, as text, from
//! the nearest dump that has them.

use super::log::{Container, Dump, Item, Log, mentions};
use crate::{Source, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

const FUNCTIONS: [&str; 3] = ["func.func", "gpu.func", "llvm.func"];
const EXPORTS: [&str; 4] =
    ["hal.executable.export", "iree_codegen.dispatch_config", "stream.executable.export", "flow.executable.export"];

/// One kernel, or one host function with all that it calls, from its first dump to its last.
pub(super) struct History<'a> {
    pub name: &'a str,
    /// Whether it is one of IREE's dispatches, whose host code is not followed.
    pub is_dispatch: bool,
    /// The chip that its executable is for.
    pub target: Option<&'static Target>,
    /// Each distinct program.
    pub versions: Vec<Source>,
    pub steps: Vec<Step<'a>>,
    /// Whether a dump holds it twice, for two targets. Dumps of one function do not say which they are for.
    pub is_ambiguous: bool,
}

/// A dump that holds a kernel.
pub(super) struct Step<'a> {
    pub dump: &'a Dump,
    pub version: usize,
    pieces: Vec<(&'a Dump, Range<usize>)>,
}

impl Step<'_> {
    /// The kernel's version, with the lines that it has here.
    pub fn source(&self) -> Source {
        Source::joined(self.pieces.iter().map(|(dump, range)| (&dump.source, range.clone())))
    }
}

/// An item, with its dump's position in the log.
#[derive(Clone, Copy)]
struct Entry<'a> {
    position: usize,
    dump: &'a Dump,
    item: &'a Item,
}

impl<'a> Entry<'a> {
    fn op(self) -> &'a str {
        self.dump.text(&self.item.op)
    }

    fn name(self) -> &'a str {
        self.dump.text(&self.item.symbol)
    }

    fn text(self) -> &'a str {
        self.dump.text(&self.item.text)
    }

    fn is_function(self) -> bool {
        FUNCTIONS.contains(&self.op()) && self.text().lines().nth(2).is_some()
    }

    fn gpu_module(self) -> Option<&'a Container> {
        let container = &self.dump.containers[self.item.container?];
        (self.dump.text(&container.op) == "gpu.module").then_some(container)
    }

    fn module_name(self) -> Option<&'a str> {
        Some(self.dump.text(self.gpu_module()?.symbol.as_ref()?))
    }
}

/// Every definition of each symbol, in the order of the log.
struct Index<'a> {
    dumps: &'a [Dump],
    definitions: FxHashMap<&'a str, Vec<Entry<'a>>>,
}

/// The histories of the function that is `wanted`, or else of IREE's dispatches, or else of what nothing calls.
pub(super) fn histories<'a>(log: &'a Log, wanted: Option<&str>) -> Vec<History<'a>> {
    let entries = || {
        let of_dump =
            |(position, dump): (usize, &'a Dump)| dump.items.iter().map(move |item| Entry { position, dump, item });
        log.dumps.iter().enumerate().flat_map(of_dump)
    };
    let mut index = Index { dumps: &log.dumps, definitions: FxHashMap::default() };
    entries().for_each(|entry| index.definitions.entry(entry.name()).or_default().push(entry));
    let mut seen = FxHashSet::default();
    let functions: Vec<&str> =
        entries().filter(|e| e.is_function()).map(Entry::name).filter(|&name| seen.insert(name)).collect();
    let such_that = |test: &dyn Fn(Entry) -> bool| -> Vec<&str> {
        functions.iter().copied().filter(|name| index.definitions[name].iter().any(|&entry| test(entry))).collect()
    };

    // A dispatch that was merged with another never gets an interface.
    let mut roots = such_that(&|entry| entry.op() == EXPORTS[0] || has_interface(entry.text()));
    if roots.is_empty() {
        roots = such_that(&|entry| EXPORTS.contains(&entry.op()));
    }
    let dispatches = roots.clone();
    if let Some(wanted) = wanted {
        roots = such_that(&|entry| entry.name() == wanted);
    } else if roots.is_empty() && functions.contains(&"main") {
        roots = vec!["main"];
    } else if roots.is_empty() {
        let callers = entries().filter(|entry| entry.is_function() && !entry.name().starts_with("_mlir_ciface_"));
        let calls = callers
            .flat_map(|entry| mentions(entry.text()).map(|(_, name)| name).filter(move |&name| name != entry.name()));
        let called: FxHashSet<&str> = calls.collect();
        roots = such_that(&|entry| !called.contains(entry.name()) && !entry.name().starts_with("_mlir_ciface_"));
    }
    roots.into_iter().map(|name| index.history(name, dispatches.contains(&name))).collect()
}

/// Whether a dispatch has the bindings and push constants that it will keep.
pub(super) fn has_interface(function: &str) -> bool {
    function.contains("hal.interface.binding")
}

impl<'a> Index<'a> {
    fn history(&self, name: &'a str, is_dispatch: bool) -> History<'a> {
        let all = &self.definitions[name];
        let roots: Vec<Entry> = all.iter().copied().filter(|entry| entry.is_function()).collect();
        let holders: FxHashSet<usize> = roots.iter().map(|entry| entry.position).collect();
        let is_ambiguous = is_dispatch && holders.len() < roots.len();
        let mut history = History { name, is_dispatch, is_ambiguous, target: None, versions: vec![], steps: vec![] };
        let configured = roots.iter().find(|root| is_configured(root.text())).map(|root| root.position);
        let mut known = FxHashMap::default();

        for (position, dump) in self.dumps.iter().enumerate().skip(roots[0].position) {
            let root = roots[roots.partition_point(|root| root.position <= position) - 1];
            // Dispatches name their globals alike, so each looks only at its own dumps.
            if is_dispatch && root.position != position {
                continue;
            }
            let mut entries = self.closure(root, position, |entry| !is_dispatch || holders.contains(&entry.position));
            let is_binary = entries.iter().any(|entry| entry.op() == "gpu.binary");
            if is_binary || entries.iter().all(|entry| entry.position != position) {
                continue;
            }
            if is_dispatch {
                let launched = needs_launch(root.text(), configured.is_some_and(|first| first < position));
                entries.extend(launch(all, position).filter(|_| launched));
                history.target = history.target.or_else(|| target_of(root));
            }
            let pieces = pieces(&entries);
            let version = *known.entry(fingerprint(&pieces)).or_insert(history.versions.len());
            let step = Step { dump, version, pieces };
            history.versions.extend((version == history.versions.len()).then(|| step.source()));
            history.steps.push(step);
        }
        history
    }

    /// `root` and all that it names, as they are at the dump at `position`.
    fn closure(&self, root: Entry<'a>, position: usize, is_visible: impl Fn(&Entry) -> bool) -> Vec<Entry<'a>> {
        let mut entries = vec![root];
        let mut seen = FxHashSet::from_iter([(root.module_name(), root.name())]);
        let mut next = 0;
        while let Some(&from) = entries.get(next) {
            next += 1;
            for (qualifier, name) in mentions(from.text()) {
                let module = qualifier.or(from.module_name());
                if !seen.insert((module, name)) {
                    continue;
                }
                let fits = |entry: &&Entry| {
                    is_visible(entry) && entry.module_name() == module && !EXPORTS.contains(&entry.op())
                };
                let candidates = self.definitions.get(name).into_iter().flatten().filter(fits);
                let apart =
                    |entry: &Entry| entry.position != from.position || entry.item.container != from.item.container;
                entries.extend(candidates.min_by_key(|entry| (distance(entry, position), apart(entry))));
            }
        }
        entries
    }
}

/// Orders definitions: those of the dump itself, then earlier ones from the latest, then later ones.
fn distance(entry: &Entry, position: usize) -> (bool, usize) {
    (entry.position > position, entry.position.abs_diff(position))
}

fn is_configured(function: &str) -> bool {
    let mut lines = function.trim_end().lines();
    [lines.next(), lines.next_back()].into_iter().flatten().any(|line| line.contains("translation_info"))
}

/// Whether a dispatch has been spread over workgroups or threads whose number it does not state.
fn needs_launch(function: &str, was_configured: bool) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| function.contains(word));
    let has_threads = || was_configured || has(&["thread_id", "llvm.func"]);
    !has(&["workgroup_mapping"]) && has(&["workgroup.id", "block_id"]) || !is_configured(function) && has_threads()
}

/// The nearest export that states the grid, or else the block.
fn launch<'a>(definitions: &[Entry<'a>], position: usize) -> Option<Entry<'a>> {
    let exports = definitions.iter().copied().filter(|entry| EXPORTS.contains(&entry.op()));
    let lacks_grid =
        |entry: Entry| entry.text().contains("workgroup_count_from") || entry.text().lines().nth(1).is_none();
    exports
        .min_by_key(|&entry| (lacks_grid(entry), !entry.text().contains("workgroup_size"), distance(&entry, position)))
}

/// The chip of the executable around a function, which an alias may name.
fn target_of(Entry { dump, item, .. }: Entry) -> Option<&'static Target> {
    let holds = |container: &&Container| (container.header.start..container.footer.end).contains(&item.text.start);
    let variant =
        dump.containers.iter().filter(holds).find(|container| dump.text(&container.op) == "hal.executable.variant")?;
    let texts = aliases_of(dump, &variant.header).into_iter().chain([variant.header.clone()]);
    texts.into_iter().find_map(|range| Target::find(dump.text(&range).split_once("arch = \"")?.1.split_once('"')?.0))
}

/// The lines of the aliases that some text of a dump needs, in order. Those of locations are not needed to run it.
fn aliases_of(dump: &Dump, range: &Range<usize>) -> Vec<Range<usize>> {
    let mut needed = vec![range.clone()];
    for alias in dump.aliases.iter().rev() {
        let Some((name, value)) = dump.text(alias).split_once(" = ") else { continue };
        if !value.starts_with("loc(") && needed.iter().any(|user| dump.text(user).contains(name)) {
            needed.push(alias.clone());
        }
    }
    needed.into_iter().skip(1).rev().collect()
}

/// The pieces of text that make a program of `entries`. Those in one GPU module stay together inside it.
fn pieces<'a>(entries: &[Entry<'a>]) -> Vec<(&'a Dump, Range<usize>)> {
    let mut entries = entries.to_vec();
    entries.sort_by_key(|entry| entry.module_name());
    let (mut pieces, mut resources) = (Vec::new(), Vec::new());
    let mut defined = FxHashMap::default();
    for group in entries.chunk_by(|a, b| a.module_name().is_some() && a.module_name() == b.module_name()) {
        let module = group[0].gpu_module();
        let header = module.map(|module| (group[0].dump, module.header.clone()));
        let items = group.iter().map(|entry| (entry.dump, entry.item.text.clone()));
        let body: Vec<_> = header
            .into_iter()
            .chain(items)
            .chain(module.map(|module| (group[0].dump, module.footer.clone())))
            .collect();
        for (dump, range) in &body {
            let is_new = |alias: &Range<usize>| {
                let line = dump.text(alias);
                defined.insert(line.split(' ').next(), line) != Some(line)
            };
            pieces.extend(aliases_of(dump, range).into_iter().filter(is_new).map(|alias| (*dump, alias)));
            resources.extend(
                dump.resources
                    .clone()
                    .filter(|_| dump.text(range).contains("dense_resource"))
                    .map(|range| (*dump, range)),
            );
        }
        pieces.extend(body);
    }
    resources.dedup_by_key(|(dump, _)| dump.banner.line);
    [pieces, resources].concat()
}

/// The same for programs that differ only in their indentation.
fn fingerprint(pieces: &[(&Dump, Range<usize>)]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for line in pieces.iter().flat_map(|(dump, range)| dump.text(range).split_inclusive('\n')) {
        hasher.write(line.trim_ascii_start().as_bytes());
    }
    hasher.finish()
}
