//! IREE's `iree_linalg_ext` dialect. Each op takes tensors or memrefs.

mod attention;
mod im2col;
mod indexed;
mod rows;

use super::linalg;
use super::prelude::*;

const STRUCTURED: &str = "inputs* outputs*";
const MAP: &str = "$input into $output region : type($input) into type($output) { -> types(result) }?";
const CUSTOM: &str = "{ ins ( $inputs : types($inputs) ) }? { outs ( $outputs : types($outputs) ) }? region \
                      { -> types(result) }?";

/// An op whose generic form lists its operands in groups that differ between versions. They end with its outputs.
const fn ungrouped(name: &'static str, lower: super::LowerFn) -> OpDef {
    custom(name, "operands*", parse_ungrouped, lower)
}

pub static OPS: &[OpDef] = &[
    terminator("iree_linalg_ext.yield"),
    op("iree_linalg_ext.index", "", "$dim : type(result)", linalg::index),
    ungrouped("iree_linalg_ext.scan", rows::scan),
    ungrouped("iree_linalg_ext.sort", rows::sort),
    ungrouped("iree_linalg_ext.topk", rows::top_k),
    ungrouped("iree_linalg_ext.topk_v2", rows::top_k),
    ungrouped("iree_linalg_ext.arg_compare", rows::arg_compare),
    ungrouped("iree_linalg_ext.fft", rows::fft),
    ungrouped("iree_linalg_ext.gather", indexed::gather),
    ungrouped("iree_linalg_ext.scatter", indexed::scatter),
    ungrouped("iree_linalg_ext.attention", attention::lower),
    ungrouped("iree_linalg_ext.online_attention", attention::lower),
    op("iree_linalg_ext.map_store", "input output", MAP, indexed::map_store),
    op("iree_linalg_ext.map_scatter", "input output", MAP, indexed::map_store),
    op("iree_linalg_ext.map_load", "input output", MAP, indexed::map_load),
    op("iree_linalg_ext.map_gather", "input output", MAP, indexed::map_load),
    custom("iree_linalg_ext.im2col", im2col::OPERANDS, im2col::parse, im2col::lower),
    op("iree_linalg_ext.custom_op", STRUCTURED, CUSTOM, custom_op),
];

fn parse_ungrouped(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "{ dimension ( $dimension ) | inclusive ( $inclusive ) | is_stable ( $is_stable ) | ?is_sorted \
         | dimension_map = $dimension_map \
         | unique_indices ( $unique_indices ) }*",
    )?;
    for keyword in ["ins", "outs", "index_base"] {
        if p.eat(keyword) {
            let operands = linalg::typed_operands(p)?;
            state.add("operands", operands);
        }
    }
    p.format(state, "{ region }? { -> types(result) | : types(result) }?")
}

/// Splits off the op's last `count` operands, which are its outputs.
fn inputs_and_outputs(op: &Operation, count: usize) -> Result<(&[ValueId], &[ValueId])> {
    let inputs = op.operands.len().checked_sub(count).ok_or_else(|| op.invalid("has too few operands"))?;
    Ok(op.operands.split_at(inputs))
}

/// Lowers the op's region, which takes elements.
fn apply_region(cx: &mut Lowering, op: &Operation, elements: &[&Values]) -> Result<Values> {
    let arguments: Vec<Val> = elements.iter().map(|&element| element.clone().into()).collect();
    Ok(Val::flatten(&cx.lower_region(op.region(0)?, &arguments)?).into())
}

/// Lowers a region that compares elements.
fn apply_comparator(cx: &mut Lowering, op: &Operation, elements: &[&Values]) -> Result<Value> {
    match apply_region(cx, op, elements)?[..] {
        [holds] if cx.b.type_of(holds) == ir::Type::BOOL => Ok(holds),
        _ => Err(op.invalid("needs a region that yields an i1")),
    }
}

/// The region computes any tile of the op, so here it computes a single tile that is the whole.
fn custom_op(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let loops = linalg::nest::indexing_maps(op)?.and_then(|maps| Some(maps.first()?.dims)).unwrap_or(0);
    let origin = Values::from_elem(cx.b.index(0), loops);
    let operands = arrays::consume_operands(cx, op, &op.operands)?;
    let results = linalg::with_loop_index(cx, &origin, |cx| cx.lower_region(op.region(0)?, &operands))?;
    cx.set_results(op, &results)
}
