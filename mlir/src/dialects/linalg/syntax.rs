//! The custom syntax of linalg's ops.

use crate::dialects::prelude::*;

const INPUTS: &str = "{ ins ( $inputs { : types($inputs) }? ) }?";
const OUTPUTS: &str = "{ outs ( $outputs { : types($outputs) }? ) }?";
const SETTINGS: &str = "{ kind = $kind | indexing_maps = $indexing_maps }*";

pub fn named(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    // From LLVM 24 on, the kind of `linalg.elementwise` is just `<add>`.
    if state.syntax.is_some_and(|syntax| syntax.name == "linalg.elementwise") && p.sees("<") {
        state.set("kind", p.attribute()?);
    }
    for part in [SETTINGS, INPUTS, OUTPUTS, "{ -> types(result) }?", SETTINGS] {
        p.format(state, part)?;
    }
    Ok(())
}

pub fn generic(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    for part in [INPUTS, OUTPUTS, "{ attrs = }? region { -> types(result) }?"] {
        p.format(state, part)?;
    }
    Ok(())
}

/// `linalg.transpose` and `linalg.broadcast`.
pub fn rearrangement(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "ins ( $input : type($input) ) outs ( $output : type($output) ) \
         { permutation = $permutation | dimensions = $dimensions }",
    )?;
    infer_results(p, state, &state.group("output"))
}

pub fn map(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let payload = p.payload()?;
    p.format(state, INPUTS)?;
    p.format(state, "outs ( $output : type($output) )")?;
    let inputs = state.group("inputs");
    let output = state.group("output");
    infer_results(p, state, &output)?;
    match payload {
        Some(payload) => {
            let result = p.type_of(output[0])?.element().clone();
            let arguments = element_types(p, &inputs)?;
            p.payload_region(state, payload, &arguments, 0, result)
        }
        None => p.format(state, "arguments region"),
    }
}

pub fn reduce(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let payload = p.payload()?;
    for keyword in ["ins", "outs"] {
        p.expect(keyword)?;
        state.add("operands", typed_operands(p)?);
    }
    p.format(state, "dimensions = $dimensions")?;
    let operands = state.group("operands");
    infer_results(p, state, &operands[operands.len() / 2..])?;
    let arguments = element_types(p, &operands)?;
    match (payload, arguments.last()) {
        (Some(payload), Some(result)) => p.payload_region(state, payload, &arguments, 1, result.clone()),
        _ => p.format(state, "arguments region"),
    }
}

/// `(%a, %b : type, type)`.
pub fn typed_operands(p: &mut Parser) -> Result<Vec<ValueId>> {
    p.expect("(")?;
    let operands = p.operands()?;
    p.expect(":")?;
    let types = p.separated(Parser::ty)?;
    p.check_types(&operands, &types)?;
    p.expect(")")?;
    Ok(operands)
}

/// An op has a result for each of its outputs that is a tensor.
pub fn infer_results(p: &mut Parser, state: &mut OperationState, outputs: &[ValueId]) -> Result<()> {
    for &output in outputs {
        let ty = p.type_of(output)?;
        if ty.is_tensor() {
            state.result_types.push(ty);
        }
    }
    Ok(())
}

fn element_types(p: &Parser, operands: &[ValueId]) -> Result<Vec<Type>> {
    operands.iter().map(|&id| Ok(p.type_of(id)?.element().clone())).collect()
}
