//! Modules, functions and structured control flow.

use super::attributes;
use crate::dialects::func::{CALL, call_function};
use crate::dialects::prelude::*;

/// A selection or a loop. Its region is a graph of blocks, of which the last ends in `spirv.mlir.merge`.
const fn construct(name: &'static str) -> OpDef {
    op(name, "", "{ control ( $control ) }? { -> types(result) }? region", |cx, op| {
        let results = cx.lower_region(op.region(0)?, &[])?;
        cx.set_results(op, &results)
    })
}

pub static OPS: &[OpDef] = &[
    declaration("spirv.module", "", "{ symbol }? $addressing_model $memory_model { requires $vce_triple }? region"),
    declaration("spirv.func", "", "symbol signature $function_control { region }?"),
    declaration("spirv.EntryPoint", "", "$execution_model $fn { , $interface }*"),
    declaration("spirv.ExecutionMode", "", "").parsed_by(parse_execution_mode),
    declaration("spirv.ExecutionModeId", "", "").parsed_by(parse_execution_mode),
    op("spirv.FunctionCall", "arguments*", CALL, |cx, op| {
        attributes::check_body(call::resolve(cx, op, "callee")?.op)?;
        call_function(cx, op)
    }),
    construct("spirv.mlir.selection"),
    construct("spirv.mlir.loop"),
    terminator("spirv.mlir.merge"),
    terminator("spirv.Return"),
    terminator("spirv.ReturnValue"),
];

/// `@kernel "LocalSize", 8, 4, 1` or `@kernel "LocalSizeId" @x, @y, @z`.
fn parse_execution_mode(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$fn $execution_mode")?;
    let has_values = p.eat(",") || p.peek() == b'@';
    let values = if has_values { p.separated(Parser::attribute)? } else { Vec::new() };
    state.set("values", Attr::Array(values.into()));
    Ok(())
}
