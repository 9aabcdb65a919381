//! Dispatches on tensor values: as a region, as a region with arguments, and outlined to an executable.

use crate::dialects::iree_host::bitcast::reinterpret;
use crate::dialects::iree_host::dispatch::{Binding, Dispatch, Export};
use crate::dialects::iree_host::{storage, syntax};
use crate::dialects::prelude::*;

const COUNT_REGION: &str = "{ count arguments -> ( type , type , type ) region }?";

pub fn parse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    syntax::entry_points(p, state)?;
    p.format(state, "( $arguments )")?;
    syntax::function_type(p, state)
}

pub fn parse_workgroups(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ [ $workload ] }? ( $arguments )")?;
    syntax::function_type(p, state)?;
    p.format(state, "= arguments region")?;
    p.format(state, COUNT_REGION)
}

pub fn parse_region(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ [ $workload ] }?")?;
    if p.eat("->") {
        let types = p.list("()", |p| syntax::sized_type(p, state, "result_sizes"))?;
        state.result_types.extend(types);
    }
    p.format(state, "region")?;
    p.format(state, COUNT_REGION)
}

pub fn region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let results = cx.lower_region(op.region(0)?, &[])?;
    let types = op.results.iter().map(|result| &result.ty);
    for (sizes, result) in stated_sizes(cx, op, types, "result_sizes")?.iter().zip(&results) {
        if let Some(tensor) = result.as_tensor() {
            arrays::check_sizes(cx, op, &tensor.sizes, sizes)?;
        }
    }
    cx.set_results(op, &results)
}

pub fn workgroups(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.any(&|inner| inner.name.starts_with("flow.dispatch.workgroup.")) {
        return Err(op.unsupported("that asks for workgroup ids, before it is outlined"));
    }
    let body = op.region(0)?;

    let (dispatch, results) = bufferize(cx, op, false)?;
    cx.lower_region(body, &dispatch.arguments(body.arguments())?)?;
    cx.set_results(op, &results)
}

pub fn outlined(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let export = Export::of(cx, op)?;
    let (dispatch, results) = bufferize(cx, op, !export.takes_tensors())?;
    dispatch.lower(cx, &export)?;
    cx.set_results(op, &results)
}

/// The sizes of each of `types`, whose dynamic ones follow each other in the operands `group`.
fn stated_sizes<'a>(
    cx: &mut Lowering,
    op: &Operation,
    types: impl Iterator<Item = &'a Type>,
    group: &str,
) -> Result<Vec<Values>> {
    let mut dims = cx.operands(op).indices(group)?.into_iter();
    let mut all = Vec::new();
    for ty in types {
        let count = ty.shape().iter().filter(|&&size| size == DYNAMIC).count();
        let own: Values = dims.by_ref().take(count).collect();
        all.push(indexing::mixed_list(&mut cx.b, ty.shape(), &own)?);
    }
    Ok(all)
}

/// Puts the op's operands and results in memory, which must be row-major if the kernel takes `bytes`.
/// Returns what the kernel is passed, and the results that it fills in.
fn bufferize(cx: &mut Lowering, op: &Operation, bytes: bool) -> Result<(Dispatch, Vec<Val>)> {
    let ids = op.group("arguments");
    let tied = syntax::tied_operands(op)?;
    let types: Vec<&Type> = ids.iter().map(|&id| cx.values.type_of(id)).collect::<Result<_>>()?;
    let result_types = op.results.iter().map(|result| &result.ty);
    if bytes && types.iter().copied().chain(result_types.clone()).any(|ty| ty.is_tensor() && storage::is_packed(ty)) {
        return Err(op.unsupported("that passes packed elements to a kernel that takes bytes"));
    }
    let argument_sizes = stated_sizes(cx, op, types.into_iter(), "argument_sizes")?;
    let result_sizes = stated_sizes(cx, op, result_types, "result_sizes")?;

    let mut arguments = cx.values.get_all(ids)?;
    for (argument, sizes) in arguments.iter_mut().zip(&argument_sizes) {
        if let Val::Tensor(tensor) = argument {
            arrays::check_sizes(cx, op, &tensor.sizes, sizes)?;
            *argument = in_memory(cx, tensor, bytes)?.into();
        }
    }
    let updated: Vec<usize> = tied.iter().flatten().copied().collect();
    let inits: Option<Vec<Tensor>> = updated.iter().map(|&position| arguments[position].as_tensor().cloned()).collect();
    let inits = inits.ok_or_else(|| op.invalid("can tie its results only to tensors"))?;
    arrays::consume_operands(cx, op, &updated.iter().map(|&position| ids[position]).collect::<Vec<_>>())?;
    for (&position, writable) in updated.iter().zip(Tensor::all_writable(cx, &inits)?) {
        arguments[position] = writable.into();
    }

    let mut dispatch = Dispatch { workload: cx.operands(op).indices("workload")?, ..Dispatch::default() };
    for (position, argument) in arguments.iter().enumerate() {
        match argument {
            Val::Tensor(tensor) => dispatch.bindings.push(binding(&mut cx.b, tensor, !updated.contains(&position))?),
            constant => dispatch.constants.push(constant.clone()),
        }
    }
    let mut results = Vec::new();
    for ((result, sizes), tied) in op.results.iter().zip(&result_sizes).zip(tied) {
        op.require(result.ty.is_tensor(), "must give tensors")?;
        let tensor = match tied.and_then(|position| arguments[position].as_tensor()) {
            Some(updated) => reinterpret(cx, op, updated.clone(), result.ty.element(), sizes)?,
            None => {
                let tensor = Tensor::temporary(cx, result.ty.element(), sizes)?;
                dispatch.bindings.push(binding(&mut cx.b, &tensor, false)?);
                tensor
            }
        };
        results.push(tensor.into());
    }
    Ok((dispatch, results))
}

fn in_memory(cx: &mut Lowering, tensor: &Tensor, row_major: bool) -> Result<Tensor> {
    match tensor.memory() {
        Some(memref) if !row_major || memref.strides == indexing::row_major_strides(&mut cx.b, &memref.sizes) => {
            Ok(tensor.clone())
        }
        _ => tensor.copy(cx),
    }
}

fn binding(b: &mut Builder, tensor: &Tensor, read_only: bool) -> Result<Binding> {
    let memref = tensor.memory().expect("it has been put in memory");
    Ok(Binding { start: memref.address(b, memref.offset)?, read_only, tensor: Some(memref.clone()) })
}
