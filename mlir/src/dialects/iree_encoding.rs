//! IREE's `iree_encoding` dialect. An encoding changes no element: it says how a binding stores them.

use super::iree_host::syntax::sized_type;
use super::prelude::*;

pub static OPS: &[OpDef] = &[
    custom("iree_encoding.set_encoding", "source encoding_dims*", parse_set, same_elements),
    custom("iree_encoding.unset_encoding", "source sizes* encoding_dims*", parse_unset, same_elements),
];

const OPERANDS: &str = "$source { encoding_dims '{' $encoding_dims '}' }? : type($source) ->";

fn parse_set(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, OPERANDS)?;
    p.format(state, "type(result)")
}

fn parse_unset(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, OPERANDS)?;
    let ty = sized_type(p, state, "sizes")?;
    state.result_types.push(ty);
    Ok(())
}

fn same_elements(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.set_result(op, cx.operands(op).tensor("source")?)
}
