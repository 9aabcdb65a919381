//! PTX: its parser, and a table of what its instructions do.
//!
//! Inline assembly is run by [`run`]. NVVM's intrinsics and libdevice's functions name an instruction, which [`call`] runs.

mod convert;
mod float;
mod hopper;
mod instruction;
mod integer;
mod machine;
mod matrix;
mod memory;
mod parse;
mod rounding;
mod special;
mod sync;
mod table;
mod video;
mod wgmma;

pub use instruction::Source;
pub use machine::run;
pub use special::special_register;

use super::hardware::packed;
use super::prelude::*;
use instruction::Instruction;

/// The op's operands, as the sources of an instruction.
pub fn sources(cx: &Lowering, op: &Operation) -> Result<Vec<Source>> {
    let source = |val| {
        if let Val::Pointer(pointer) = val {
            Source::Pointer(pointer, Vec::new())
        } else {
            Source::Values(val.ir_values())
        }
    };
    Ok(cx.values.get_all(&op.operands)?.into_iter().map(source).collect())
}

/// Lowers `op` as the instruction `opcode`, such as `add.rz.f32`, on the op's operands.
pub fn call(cx: &mut Lowering, op: &Operation, opcode: &str) -> Result<()> {
    call_with(cx, op, opcode, sources(cx, op)?)
}

/// Like [`call`], on other sources. Each field of a struct that the op gives is one of the instruction's results.
pub fn call_with(cx: &mut Lowering, op: &Operation, opcode: &str, sources: Vec<Source>) -> Result<()> {
    if op.results.first().is_some_and(|result| result.ty.is_tensor()) {
        return call_for_each_register(cx, op, opcode, &sources);
    }
    let types = match op.results.first().map(|result| (result.ty.kind(), &result.ty)) {
        Some((TypeKind::Struct { fields, .. }, _)) => &fields[..],
        result => result.map_or(&[][..], |(_, ty)| std::slice::from_ref(ty)),
    };
    let instruction = Instruction::new(op, opcode, sources, types.len());
    let results = table::find(&instruction)?.lower(cx, &instruction)?;
    let mut vals = Vec::new();
    for (ty, result) in types.iter().zip(results) {
        let scalar = ty.scalar()?;
        vals.push(match ty.is_vector() {
            true => Val::from(packed::reinterpret_bits(&mut cx.b, &[result], scalar)),
            false => Val::from(cx.b.bits(result, 0, scalar)),
        });
    }
    match op.results.first().map(|result| result.ty.kind()) {
        Some(TypeKind::Struct { .. }) => cx.set_result(op, Val::Aggregate(vals.into())),
        _ => cx.set_results(op, &vals),
    }
}

/// Triton calls libdevice on whole tensors, of which each thread has some elements.
fn call_for_each_register(cx: &mut Lowering, op: &Operation, opcode: &str, sources: &[Source]) -> Result<()> {
    let ty = op.result_type()?;
    let team = team::current(cx).ok_or_else(|| op.unsupported("on tensors"))?;
    let mut elements = Vec::new();
    for register in 0..team.registers(team::element_count(ty.shape())?) {
        let element = |source: &Source| match source {
            Source::Values(values) if let Some(&value) = values.get(register) => Ok(Source::Values(vec![value])),
            _ => Err(op.invalid("needs operands of its result's shape")),
        };
        let instruction = Instruction::new(op, opcode, sources.iter().map(element).collect::<Result<_>>()?, 1);
        let results = table::find(&instruction)?.lower(cx, &instruction)?;
        elements.push(Val::from(cx.b.bits(results[0], 0, ty.scalar()?)));
    }
    cx.set_result(op, Val::Aggregate(elements.into()))
}
