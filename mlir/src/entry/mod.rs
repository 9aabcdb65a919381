//! Chooses the function and the launch, and describes what the program takes and gives.

mod choice;
mod launch;
mod level;
mod signature;
mod usage;

use crate::dialects::hal;
use crate::lower::{Level, Lowering, Symbol, free_temporaries};
use crate::{Lowered, Module, Options};
use launch::Stated;
use signature::Signature;
use warpcheck_ir::{Error, Program, Result, passes};

/// Prime, and more than a subgroup.
const DYNAMIC_SIZE: u64 = 67;

pub fn lower(module: &Module, options: &Options) -> Result<Lowered> {
    let cx = Lowering::new(module, options);
    let function = choice::choose(&cx, options.function.as_deref())?;
    lower_function(cx, &function).map_err(|error| error.at(function.op.span))
}

fn lower_function<'m>(mut cx: Lowering<'m>, function: &Symbol<'m>) -> Result<Lowered> {
    let (given, stated) = (cx.options, Stated::about(&cx, function));
    let mut beside =
        function.parents.last().into_iter().flat_map(|module| module.children()).chain(&cx.module.tree.ops);
    if let Some(op) = beside.find(|op| matches!(&*op.name, "llvm.mlir.global_ctors" | "llvm.mlir.global_dtors")) {
        return Err(op.unsupported("or the functions that it lists"));
    }
    cx.b.span = function.op.span;
    cx.target = given.target.or_else(|| stated.target(&cx));
    cx.subgroup_size = stated.subgroup_size(&cx)?;
    cx.stated_block = stated.block(&cx)?;
    cx.interface.constants = push_constants(function, given)?;

    let mut signature = Signature::of(&mut cx, function)?;
    let (results, sizes) = match level::level_of(&cx, function) {
        Level::Host => (cx.inline(function, &signature.arguments)?, None),
        level => (Vec::new(), Some(stated.launch(&mut cx, level, &signature.arguments)?)),
    };
    let results = signature.finish(&mut cx, function, &results)?;
    let options = Options {
        function: Some(function.name.into()),
        grid: sizes.and_then(|(grid, _)| grid),
        block: sizes.map(|(_, block)| block),
        subgroup_size: Some(cx.subgroup_size),
        target: cx.target,
        constants: Some(cx.interface.constants.clone()).filter(|constants| !constants.is_empty()),
        dynamic_size: given.dynamic_size,
        workload: stated.workload(&cx),
    };

    let mut host = cx.b.finish(&results);
    host.body.params = signature.parameters.iter().flat_map(|(_, values)| values.iter().copied()).collect();
    host.body.insts.splice(..0, cx.prologue.insts);
    host.verify()?;
    passes::remove_dead_code(&mut host);
    free_temporaries(&mut host.body);
    let parameters = usage::noted(&host, signature.parameters);
    let (name, results) = (function.name.into(), signature.results);
    Ok(Lowered {
        program: Program { name, host, parameters, results, target: cx.target, findings: cx.findings },
        options,
    })
}

fn push_constants(function: &Symbol, options: &Options) -> Result<Vec<u32>> {
    let (loads, count) = hal::constant_loads(function.op);
    match &options.constants {
        Some(given) if count > 0 && given.len() != count => Err(Error::invalid(format!(
            "`@{}` takes {count} push constants, and {} are given",
            function.name,
            given.len()
        ))),
        Some(given) => Ok(given.clone()),
        None if count == 0 => Ok(Vec::new()),
        None => Ok(hal::default_constants(function.op, &loads, count, options.dynamic_size.unwrap_or(DYNAMIC_SIZE))),
    }
}
