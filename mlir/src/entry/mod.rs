//! Makes a program of a parsed file: chooses the entry function and its launch, and builds the host code around it.
//!
//! What is particular to a dialect comes from its [`Convention`].

mod choice;
mod convention;
mod descriptors;
mod launch;
mod names;
mod parameter;
mod results;
mod signature;
mod temporaries;
mod usage;

pub use choice::{FunctionSummary, summarise_functions};
pub use convention::{Container, Convention, Conventions, launch_sizes};
pub use launch::dispatch;
pub use names::{demangled, distance as name_distance};
pub use parameter::HostParameter;

use crate::lower::{Level, Lowering, call};
use crate::options::Options;
use crate::syntax::{Language, Symbol};
use results::Results;
use signature::Signature;
use warpcheck_ir::{Program, Result, passes};

/// A program, and options that state every default that was chosen for it, so that they reproduce it.
pub struct Lowered {
    pub program: Program,
    pub options: Options,
}

pub fn lower(cx: Lowering, conventions: Conventions) -> Result<Lowered> {
    let entry = choice::choose(&cx, conventions)?;
    lower_entry(cx, conventions, &entry).map_err(|error| error.at(entry.op.span))
}

fn lower_entry<'m>(mut cx: Lowering<'m>, conventions: Conventions, entry: &Symbol<'m>) -> Result<Lowered> {
    cx.b.span = entry.op.span;
    for convention in conventions.0 {
        convention.prepare(&mut cx, entry)?;
    }
    launch::configure(&mut cx, conventions, entry)?;
    let mut options = Options {
        function: Some(entry.name.into()),
        subgroup_size: Some(cx.execution.subgroup_size),
        target: cx.execution.target,
        shared_bytes: cx.options.shared_bytes,
        scratch_bytes: cx.options.scratch_bytes,
        tensor_maps: cx.options.tensor_maps.clone(),
        views: cx.options.views.clone(),
        host_addresses: cx.options.host_addresses.clone(),
        dynamic_size: cx.options.dynamic_size,
        aggregates: cx.options.aggregates.clone(),
        arrays: cx.options.arrays.clone(),
        parameters: cx.options.parameters.clone(),
        ..Options::default()
    };

    let mut signature = Signature::of(&mut cx, conventions, entry)?;
    let mut results = Vec::new();
    match conventions.first(|convention| convention.level(&cx, entry)) {
        None | Some(Level::Host) => results = call::inline(&mut cx, entry, &signature.arguments)?,
        Some(level) => {
            let sizes = launch::launch_kernel(&mut cx, conventions, entry, level, &signature.arguments)?;
            options.grid = sizes.grid;
            options.block = Some(sizes.block);
        }
    }
    for convention in conventions.0 {
        convention.finish(&mut cx, entry, &mut results)?;
    }
    signature.finish(&mut cx, conventions)?;
    let results = Results::of(&mut cx, entry, &results)?;
    for convention in conventions.0 {
        convention.record_choices(&cx, entry, &mut options);
    }
    Ok(Lowered { program: build_program(cx, entry.name, signature, results)?, options })
}

fn build_program(cx: Lowering, name: &str, signature: Signature, results: Results) -> Result<Program> {
    let mut host = cx.b.finish(&results.values);
    host.body.params = signature.parameters.iter().flat_map(|parameter| &parameter.values).copied().collect();
    host.body.insts.splice(..0, cx.prologue.insts);
    host.verify()?;
    passes::remove_dead_code(&mut host);
    if cx.tree.language == Language::LlvmIr {
        host = passes::promote_private_memory(host)?;
    }
    temporaries::insert_frees(&mut host.body);
    Ok(Program {
        name: demangled(name),
        parameters: usage::with_accesses(&host, signature.parameters),
        results: results.parameters,
        host,
        target: cx.execution.target,
        findings: cx.findings,
        calls: cx.calls.sites,
        refusals: cx.refusals,
    })
}
