//! Follows IREE's whole program through a log, until its host code becomes calls of the HAL.
//!
//! A version of the program is the latest dump of the whole module, with the functions that were dumped since in place
//! of its own. The last version also has each executable in its final form.

use super::assemble::{Excerpt, ProgramText, Replacement, fingerprint};
use super::history::{History, Role};
use super::iree;
use super::log::Dump;
use super::outline::Container;
use super::symbols::{Definition, Symbols, names_used_by};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

/// A history for each entry of the program. There are none if the log is not IREE's, or holds no whole module.
pub(super) fn histories<'a>(symbols: &Symbols<'a>) -> Vec<History<'a>> {
    let modules = || symbols.dumps.iter().enumerate().filter(|(_, dump)| is_program(dump));
    let end = modules().find(|(_, dump)| iree::is_late_stage(dump.source.text()));
    let end = end.map_or(symbols.dumps.len(), |(position, _)| position);
    let Some((last, _)) = modules().rfind(|&(position, _)| position < end) else { return Vec::new() };
    entries(symbols, last).into_iter().map(|name| follow(symbols, name, end)).collect()
}

fn is_module(dump: &Dump) -> bool {
    dump.outline.containers.first().is_some_and(|outermost| dump.text(&outermost.op).ends_with("module"))
}

/// Whether it is a dump of IREE's whole module.
fn is_program(dump: &Dump) -> bool {
    let outline = &dump.outline;
    let has_host_function = outline.items.iter().any(|item| dump.text(&item.op) == "util.func");
    let has_executable = outline.containers.iter().any(|container| dump.text(&container.op).ends_with(".executable"));
    is_module(dump) && (has_host_function || has_executable) && !folds_constants(dump)
}

fn folds_constants(dump: &Dump) -> bool {
    dump.outline.items.iter().any(|item| iree::folds_constants(dump.text(&item.symbol)))
}

fn is_host_function(definition: &Definition) -> bool {
    definition.item.container == Some(0) && definition.is_function()
}

/// The public functions of the module at `position` that no other calls.
fn entries<'a>(symbols: &Symbols<'a>, position: usize) -> Vec<&'a str> {
    let functions: Vec<Definition> = symbols.defined_at(position).filter(is_host_function).collect();
    let called = names_used_by(functions.iter().copied());
    let is_private = |function: &Definition| {
        let modifiers = function.text().split(['@', '\n']).next().unwrap_or_default();
        modifiers.contains("private")
    };
    functions.iter().filter(|it| !is_private(it)).map(|it| it.name()).filter(|name| !called.contains(name)).collect()
}

fn follow<'a>(symbols: &Symbols<'a>, name: &'a str, end: usize) -> History<'a> {
    let mut history = History::new(name, Role::Program);
    let mut module: Option<CurrentModule> = None;
    for (position, dump) in symbols.dumps[..end].iter().enumerate() {
        let mut definitions = symbols.defined_at(position);
        if is_module(dump) && definitions.any(|it| it.name() == name && is_host_function(&it)) {
            module = Some(CurrentModule::new(symbols, position));
        } else if folds_constants(dump) {
            // IREE's program for folding constants has initializers too, which would be mistaken for this program's. So
            // nothing is followed until this module is dumped again.
            module = None;
        } else if !module.as_mut().is_some_and(|module| module.update(symbols.defined_at(position))) {
            continue;
        }
        if let Some(module) = &module {
            history.push(&dump.banner, module.text(), module.fingerprint());
        }
    }
    if let Some(mut module) = module
        && let Some(last) = module.update_executables(&symbols.dumps[..end])
    {
        history.push(&last.banner, module.text(), module.fingerprint());
    }
    history
}

/// The name and the lines of a container that is a `hal.executable`.
fn as_executable<'a>(dump: &'a Dump, container: &Container) -> Option<(&'a str, Range<usize>)> {
    let name = dump.text(container.symbol.as_ref()?);
    (dump.text(&container.op) == "hal.executable").then_some((name, container.lines()))
}

/// The latest dump of the module, and what has been dumped of it since.
struct CurrentModule<'a> {
    dump: &'a Dump,
    own_fingerprint: u64,
    /// Those that a later dump may replace, in the order of the text.
    members: Vec<Definition<'a>>,
    /// By where they start, each with its fingerprint.
    replacements: BTreeMap<usize, (Replacement<'a>, u64)>,
}

impl<'a> CurrentModule<'a> {
    fn new(symbols: &Symbols<'a>, position: usize) -> CurrentModule<'a> {
        let dump = &symbols.dumps[position];
        // A kernel in code generation depends on more than its function, and has a history of its own.
        let follows_kernels = !iree::has_hal_executables(dump);
        let members = symbols.defined_at(position).filter(|it| follows_kernels || it.item.container == Some(0));
        CurrentModule {
            dump,
            own_fingerprint: ProgramText::of_module(dump, &[]).fingerprint(),
            members: members.collect(),
            replacements: BTreeMap::new(),
        }
    }

    /// Replaces each member by the definition in `later` with its name and op, unless several members have those.
    /// Returns whether any was replaced.
    fn update(&mut self, later: impl Iterator<Item = Definition<'a>>) -> bool {
        let mut has_any = false;
        for definition in later {
            let is_same = |&index: &usize| {
                self.members[index].name() == definition.name() && self.members[index].op() == definition.op()
            };
            let namesakes: Vec<usize> = (0..self.members.len()).filter(is_same).collect();
            let [index] = namesakes[..] else { continue };
            self.replace(self.members[index].item.text.clone(), Excerpt::of(definition));
            has_any = true;
        }
        has_any
    }

    /// Takes the last of `dumps` that holds just one executable, for each executable. Returns the last of all those.
    fn update_executables(&mut self, dumps: &'a [Dump]) -> Option<&'a Dump> {
        let own: FxHashMap<&str, Range<usize>> =
            self.dump.outline.containers.iter().filter_map(|container| as_executable(self.dump, container)).collect();
        let start = self.dump.banner.position;
        let mut last = None;
        for dump in dumps.iter().filter(|dump| dump.banner.position > start) {
            if let Some((name, range)) = dump.outline.containers.first().and_then(|it| as_executable(dump, it))
                && let Some(place) = own.get(name)
            {
                self.replace(place.clone(), Excerpt { dump, range });
                last = Some(dump);
            }
        }
        last
    }

    fn replace(&mut self, place: Range<usize>, later: Excerpt<'a>) {
        let fingerprint = fingerprint([later.text()]);
        self.replacements.insert(place.start, (Replacement { place, later }, fingerprint));
    }

    fn text(&self) -> ProgramText<'a> {
        let replacements: Vec<&Replacement> = self.replacements.values().map(|(replacement, _)| replacement).collect();
        ProgramText::of_module(self.dump, &replacements)
    }

    fn fingerprint(&self) -> u64 {
        let replacements: Vec<u64> = self.replacements.values().map(|&(_, fingerprint)| fingerprint).collect();
        FxBuildHasher.hash_one((self.own_fingerprint, replacements))
    }
}
