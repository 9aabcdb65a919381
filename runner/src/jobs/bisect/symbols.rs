//! An index of every definition of each symbol in a log.

use super::log::Dump;
use super::outline::{Container, Item, SymbolUse, symbol_uses};
use rustc_hash::{FxHashMap, FxHashSet};

const EXPORTS: [&str; 4] =
    ["hal.executable.export", "iree_codegen.dispatch_config", "stream.executable.export", "flow.executable.export"];

/// A symbol, as one dump defines it.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    /// The index of its dump in the log.
    pub position: usize,
    pub dump: &'a Dump,
    pub item: &'a Item,
}

impl<'a> Definition<'a> {
    pub fn op(self) -> &'a str {
        self.dump.text(&self.item.op)
    }

    pub fn name(self) -> &'a str {
        self.dump.text(&self.item.symbol)
    }

    pub fn text(self) -> &'a str {
        self.dump.text(&self.item.text)
    }

    /// Whether it is a function with a body. Any dialect counts, so that a form that cannot run is not overlooked.
    pub fn is_function(self) -> bool {
        self.op().ends_with(".func") && self.text().lines().nth(2).is_some()
    }

    /// Whether it is an op of IREE's that describes the launch of the function of the same name.
    pub fn is_export(self) -> bool {
        EXPORTS.contains(&self.op())
    }

    pub fn is_binary(self) -> bool {
        self.op() == "gpu.binary"
    }

    /// The module of device code that holds it directly.
    pub fn device_module(self) -> Option<&'a Container> {
        let container = &self.dump.outline.containers[self.item.container?];
        // Triton states the chip, the warps and the workgroup memory on a plain module.
        let is_tritons = self.dump.text(&container.header).contains("ttg.num-warps");
        (is_tritons || matches!(self.dump.text(&container.op), "gpu.module" | "spirv.module")).then_some(container)
    }

    pub fn module_name(self) -> Option<&'a str> {
        Some(self.dump.text(self.device_module()?.symbol.as_ref()?))
    }

    /// The containers around it, outermost first.
    pub fn enclosing(self) -> impl DoubleEndedIterator<Item = &'a Container> {
        let start = self.item.text.start;
        self.dump.outline.containers.iter().filter(move |container| container.lines().contains(&start))
    }

    /// Ranks a definition as a substitute for one that the dump at `position` lacks. The best is from that dump, then
    /// from earlier dumps, the latest first, and then from later ones.
    pub fn distance_from(self, position: usize) -> impl Ord {
        (self.position > position, self.position.abs_diff(position))
    }
}

pub(super) struct Symbols<'a> {
    pub dumps: &'a [Dump],
    /// In the order of the log.
    pub all: Vec<Definition<'a>>,
    by_name: FxHashMap<&'a str, Vec<Definition<'a>>>,
}

impl<'a> Symbols<'a> {
    pub fn of(dumps: &'a [Dump]) -> Symbols<'a> {
        let mut symbols = Symbols { dumps, all: Vec::new(), by_name: FxHashMap::default() };
        for (position, dump) in dumps.iter().enumerate() {
            for item in &dump.outline.items {
                let definition = Definition { position, dump, item };
                symbols.all.push(definition);
                symbols.by_name.entry(definition.name()).or_default().push(definition);
            }
        }
        symbols
    }

    /// What the dump at `position` defines, in the order of its text.
    pub fn defined_at(&self, position: usize) -> impl Iterator<Item = Definition<'a>> + use<'a> {
        let dump = &self.dumps[position];
        dump.outline.items.iter().map(move |item| Definition { position, dump, item })
    }

    /// In the order of the log.
    pub fn named(&self, name: &str) -> &[Definition<'a>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// What a run of `function` at the dump at `position` needs, although nothing refers to it: its execution modes, or
    /// the SPIR-V that has been made of it.
    fn companions(&self, function: Definition<'a>, position: usize) -> Vec<Definition<'a>> {
        let namesakes = self.named(function.name()).iter().copied();
        if function.op() == "spirv.func" {
            let is_beside =
                |it: &Definition| it.position == function.position && it.item.container == function.item.container;
            return namesakes.filter(|it| it.op().starts_with("spirv.ExecutionMode") && is_beside(it)).collect();
        }
        let Some(module) = function.module_name() else { return Vec::new() };
        let is_conversion = |it: &Definition| {
            it.op() == "spirv.func" && it.module_name().and_then(|name| name.strip_prefix("__spv__")) == Some(module)
        };
        namesakes.filter(is_conversion).rfind(|it| it.position <= position).into_iter().collect()
    }

    /// `root` and all that it names, transitively, as they are at the dump at `position`.
    pub fn closure(
        &self,
        root: Definition<'a>,
        position: usize,
        is_visible: impl Fn(Definition) -> bool,
    ) -> Vec<Definition<'a>> {
        let mut closure = vec![root];
        let mut seen = FxHashSet::from_iter([SymbolUse { module: root.module_name(), name: root.name() }]);
        let mut next = 0;
        while let Some(&user) = closure.get(next) {
            next += 1;
            for companion in self.companions(user, position) {
                seen.insert(SymbolUse { module: companion.module_name(), name: companion.name() });
                closure.push(companion);
            }
            for SymbolUse { module, name } in symbol_uses(user.text()) {
                let module = module.or(user.module_name());
                if !seen.insert(SymbolUse { module, name }) {
                    continue;
                }
                // A module's name comes to mean a binary only once it has been compiled.
                let is_future_binary = |it: Definition| it.is_binary() && it.position > position;
                let candidates = self.named(name).iter().copied().filter(|&it| {
                    is_visible(it) && it.module_name() == module && !it.is_export() && !is_future_binary(it)
                });
                let is_elsewhere =
                    |it: Definition| it.position != user.position || it.item.container != user.item.container;
                if let Some(nearest) = candidates.min_by_key(|&it| (it.distance_from(position), is_elsewhere(it))) {
                    closure.push(nearest);
                }
            }
        }
        closure
    }
}

/// The names that any of `callers` refers to, other than its own.
pub(super) fn names_used_by<'a>(callers: impl IntoIterator<Item = Definition<'a>>) -> FxHashSet<&'a str> {
    let mut used = FxHashSet::default();
    for caller in callers {
        let names = symbol_uses(caller.text()).into_iter().map(|symbol| symbol.name);
        used.extend(names.filter(|&name| name != caller.name()));
    }
    used
}
