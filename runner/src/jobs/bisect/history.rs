//! Follows each kernel through a log, and makes a whole program of it at every dump that holds it.
//!
//! A dump often holds one function and no more. The globals, callees and launch that it omits are taken, as text, from
//! the nearest dump that has them.

use super::assemble::ProgramText;
use super::iree;
use super::log::Banner;
use super::spirv;
use super::symbols::{Definition, Symbols, names_used_by};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use warpcheck_ir::Target;

/// One kernel, or one host function with all that it calls, from its first dump to its last.
pub(super) struct History<'a> {
    pub name: &'a str,
    pub role: Role,
    /// Whether it is a dispatch for the CPU, which is no GPU kernel.
    pub is_for_cpu: bool,
    /// Whether a dump holds it twice, for two targets. Dumps of one function do not say which they are for.
    pub is_ambiguous: bool,
    /// The chip that its executable is for.
    pub target: Option<&'static Target>,
    /// That of the device that its SPIR-V is for, if the kernel states none.
    pub subgroup_size: Option<u32>,
    /// Each distinct program, in order of first appearance.
    pub versions: Vec<ProgramText<'a>>,
    pub steps: Vec<Step<'a>>,
    /// The first dump in which its device code is a binary.
    pub binary: Option<Banner>,
    versions_by_fingerprint: FxHashMap<u64, usize>,
    /// The banner of the last dump that held it.
    previous: Option<&'a Banner>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A kernel or a host function of a log that is not IREE's.
    #[default]
    Function,
    /// One of IREE's kernels, which is run by itself.
    Dispatch,
    /// An entry of IREE's host code, with all that it dispatches.
    Program,
}

/// A dump that holds a kernel.
pub(super) struct Step<'a> {
    /// The dump's line, with the pass that made it.
    pub banner: Banner,
    /// An index into [`History::versions`].
    pub version: usize,
    /// That version, with the lines that it has in this dump.
    pub text: ProgramText<'a>,
}

/// The histories of the function that is `wanted`, or else of IREE's dispatches, or else of the entry points.
/// IREE's `programs` are followed in another way, and so left out.
pub(super) fn histories<'a>(symbols: &Symbols<'a>, wanted: Option<&str>, programs: &[History]) -> Vec<History<'a>> {
    let mut seen = FxHashSet::default();
    let functions = symbols.all.iter().filter(|it| it.is_function()).map(|it| it.name());
    let functions: Vec<&str> = functions.filter(|&name| seen.insert(name)).collect();
    let dispatches = dispatches(symbols, &functions);
    let roots = match wanted.filter(|&wanted| programs.iter().all(|program| program.name != wanted)) {
        Some(wanted) => functions.into_iter().filter(|&name| name == wanted).collect(),
        None if dispatches.is_empty() && programs.is_empty() => entry_points(symbols, functions),
        None => dispatches.clone(),
    };
    roots.into_iter().map(|name| History::of(symbols, name, dispatches.contains(&name))).collect()
}

fn dispatches<'a>(symbols: &Symbols, functions: &[&'a str]) -> Vec<&'a str> {
    let with_definition = |test: fn(Definition) -> bool| -> Vec<&str> {
        functions.iter().copied().filter(|name| symbols.named(name).iter().copied().any(test)).collect()
    };
    // A dispatch that IREE merges with another never gets an interface. So a function that is only exported counts as a
    // dispatch only if the log ends before any has an interface.
    let with_interface =
        with_definition(|it| it.op() == "hal.executable.export" || it.text().contains(iree::INTERFACE_OP));
    if with_interface.is_empty() { with_definition(|it| it.is_export()) } else { with_interface }
}

/// `main`, or else the functions that nothing calls.
fn entry_points<'a>(symbols: &Symbols, functions: Vec<&'a str>) -> Vec<&'a str> {
    if functions.contains(&"main") {
        return vec!["main"];
    }
    let is_wrapper = |name: &str| name.starts_with("_mlir_ciface_");
    let called = names_used_by(symbols.all.iter().copied().filter(|it| it.is_function() && !is_wrapper(it.name())));
    functions.into_iter().filter(|name| !called.contains(name) && !is_wrapper(name)).collect()
}

impl<'a> History<'a> {
    pub fn new(name: &'a str, role: Role) -> History<'a> {
        History {
            name,
            role,
            is_for_cpu: false,
            is_ambiguous: false,
            target: None,
            subgroup_size: None,
            versions: Vec::new(),
            steps: Vec::new(),
            binary: None,
            versions_by_fingerprint: FxHashMap::default(),
            previous: None,
        }
    }

    /// Adds the next dump that holds it. Texts with equal fingerprints are one version.
    pub fn push(&mut self, banner: &'a Banner, text: ProgramText<'a>, fingerprint: u64) {
        let banner = self.attribute(banner);
        let version = *self.versions_by_fingerprint.entry(fingerprint).or_insert_with(|| {
            self.versions.push(text.clone());
            self.versions.len() - 1
        });
        self.steps.push(Step { banner, version, text });
    }

    /// Gives `banner` the name of the pass that made its dump. For a dump printed before a pass, that is the pass of
    /// the previous dump.
    fn attribute(&mut self, banner: &'a Banner) -> Banner {
        match self.previous.replace(banner) {
            Some(previous) if banner.before => Banner {
                pass: previous.pass.clone(),
                invocation: previous.invocation.clone(),
                before: false,
                ..banner.clone()
            },
            _ => banner.clone(),
        }
    }

    fn of(symbols: &Symbols<'a>, name: &'a str, is_dispatch: bool) -> History<'a> {
        let bodies = bodies(symbols, name);
        let holders: FxHashSet<usize> = bodies.iter().map(|body| body.position).collect();
        let first_configured = bodies.iter().find(|body| iree::is_configured(body.text())).map(|body| body.position);
        let mut history = History {
            is_for_cpu: is_dispatch && bodies.iter().copied().any(iree::is_for_cpu),
            is_ambiguous: is_dispatch && holders.len() < bodies.len(),
            target: bodies.iter().copied().find_map(iree::target_of),
            subgroup_size: spirv::device_subgroup_size(&bodies),
            ..History::new(name, if is_dispatch { Role::Dispatch } else { Role::Function })
        };

        for (position, dump) in symbols.dumps.iter().enumerate().skip(bodies[0].position) {
            let latest = bodies[bodies.partition_point(|body| body.position <= position) - 1];
            if is_dispatch && latest.position != position {
                continue;
            }
            // Dispatches name their globals alike, so each looks only at its own dumps.
            let mut program = symbols.closure(latest, position, |it| !is_dispatch || holders.contains(&it.position));
            if program.iter().all(|it| it.position != position) {
                continue;
            }
            if program.iter().any(|it| it.is_binary()) {
                let banner = history.attribute(&dump.banner);
                history.binary.get_or_insert(banner);
                continue;
            }
            let was_configured = first_configured.is_some_and(|first| first < position);
            if is_dispatch
                && iree::needs_export(latest.text(), was_configured)
                && let Some(export) = iree::best_export(symbols.named(name), position)
            {
                program.push(export);
            }

            let text = ProgramText::of(program);
            let fingerprint = text.fingerprint();
            history.push(&dump.banner, text, fingerprint);
        }
        history
    }
}

/// The definitions of the function `name` that have a body, in order.
fn bodies<'a>(symbols: &Symbols<'a>, name: &str) -> Vec<Definition<'a>> {
    let mut bodies: Vec<Definition> = symbols.named(name).iter().copied().filter(|it| it.is_function()).collect();
    // A lowering to SPIR-V leaves an empty function of the same name beside the kernel.
    let is_spirv = |body: &Definition| body.op() == "spirv.func";
    let spirv_dumps: FxHashSet<usize> = bodies.iter().filter(|body| is_spirv(body)).map(|body| body.position).collect();
    bodies.retain(|body| is_spirv(body) || !spirv_dumps.contains(&body.position));
    bodies
}
