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
