//! `scf.forall`, a parallel loop over threads or workgroups.

mod distribute;

use super::prelude::*;
use super::{bufferization, tensor};

use super::distribution::Mapping;
use crate::syntax::Block;

pub static OPS: &[OpDef] = &[
    custom("scf.forall", "lower* upper* steps* outputs*", parse, lower),
    terminator("scf.forall.in_parallel").with_format("", "region"),
];

/// Ops that write scattered parts of a shared output, and leave the rest to the other iterations.
const SCATTERS: &[&str] = &[
    "iree_linalg_ext.map_store",
    "iree_linalg_ext.map_scatter",
    "iree_linalg_ext.scatter",
    "iree_gpu.coalesced_gather_dma",
];

fn parse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.arguments = p.list("()", Parser::counter)?;
    let loops = state.arguments.len();
    state.set("staticLowerBound", Attr::of_ints(vec![0; loops]));
    state.set("staticStep", Attr::of_ints(vec![1; loops]));
    p.format(
        state,
        "{ in mixed($upper,staticUpperBound) \
         | = mixed($lower,staticLowerBound) to mixed($upper,staticUpperBound) step mixed($steps,staticStep) } \
         { shared_outs assignments($outputs) }? { -> types(result) }? region",
    )
}

fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lower = mixed_indices(cx, op, "lower", "staticLowerBound")?;
    let upper = mixed_indices(cx, op, "upper", "staticUpperBound")?;
    let steps = mixed_indices(cx, op, "steps", "staticStep")?;
    op.require(lower.len() == upper.len() && lower.len() == steps.len(), "needs two bounds and a step for each loop")?;
    op.require(steps.iter().all(|&step| cx.b.as_int(step).is_none_or(|step| step > 0)), "needs positive steps")?;
    let [block] = &op.region(0)?.blocks[..] else { return Err(op.invalid("needs one block")) };
    let count = |dim: usize| {
        let length = cx.b.sub(upper[dim], lower[dim]);
        let length = cx.b.with_constant(Binary::MaxS, length, 0);
        indexing::ceil_div(&mut cx.b, length, steps[dim])
    };
    let counts: Values = (0..lower.len()).map(count).collect();

    let mapping = Mapping::of(op, counts.len())?;
    let outputs = cx.at_level(mapping.outer_level(cx.execution.level), |cx| shared_outputs(cx, op))?;
    let outer = cx.buffers.shared_outputs.len();
    cx.buffers.shared_outputs.extend(outputs.iter().cloned());
    distribute::run(cx, op, &mapping, &counts, &mut |cx, index| {
        let mut arguments: Vec<Val> = Vec::new();
        for dim in 0..index.len() {
            let distance = cx.b.mul(index[dim], steps[dim]);
            arguments.push(cx.b.add(distance, lower[dim]).into());
        }
        arguments.extend(outputs.iter().cloned().map(Val::from));
        iteration(cx, block, &arguments)
    })?;
    cx.buffers.shared_outputs.truncate(outer);
    cx.set_results(op, &outputs.into_iter().map(Val::from).collect::<Vec<_>>())
}

fn shared_outputs(cx: &mut Lowering, op: &Operation) -> Result<Vec<Tensor>> {
    let scatters = op.any(&|inner| SCATTERS.contains(&&*inner.name));
    if scatters
        && let &[initial] = op.group("outputs")
        && let Some(buffer) = bufferization::final_buffer(cx, op, initial)?
    {
        return Ok(vec![buffer]);
    }
    let initial: Vec<Tensor> =
        op.group("outputs").iter().map(|&id| arrays::tensor_init(cx, op, id)).collect::<Result<_>>()?;
    if scatters && initial.iter().any(|tensor| cx.buffers.is_shared_output(tensor)) {
        return initial.iter().map(|tensor| tensor.writable_or_shared_output(cx)).collect();
    }
    Tensor::all_writable(cx, &initial)
}

fn iteration(cx: &mut Lowering, block: &Block, arguments: &[Val]) -> Result<()> {
    let Some(end) = cx.lower_block(block, arguments)? else { return Ok(()) };
    end.require(&*end.name == "scf.forall.in_parallel", "cannot end an `scf.forall`")?;
    for op in end.children() {
        if &*op.name != "tensor.parallel_insert_slice" {
            cx.lower_op(op)?;
            continue;
        }
        // This reports an op that did not parse.
        cx.registry.semantics(op)?;
        let position = block.args.iter().position(|argument| op.optional("dest") == Some(argument.id));
        let Some(Val::Tensor(output)) = position.map(|position| &arguments[position]) else {
            return Err(op.invalid("must insert into a shared output of its loop"));
        };
        let outer = std::mem::replace(&mut cx.b.span, op.span);
        let source = cx.operands(op).tensor("source")?;
        tensor::write_slice(cx, op, output, &source, cx.operands(op).type_of("source")?)
            .map_err(|error| error.at(op.span))?;
        cx.b.span = outer;
    }
    cx.release_operands(end);
    Ok(())
}
