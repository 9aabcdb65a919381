//! The `wgmma` instructions.

use super::instruction::Instruction;
use crate::dialects::hardware::check_target;
use crate::dialects::hardware::hopper::FROM_HOPPER;
use crate::dialects::hardware::hopper::wgmma::{self, Descriptor, Factor, Source, Wgmma};
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::prelude::*;
use crate::dialects::scalars::{BOOL, I32};

pub fn synchronize(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    match it.which(&["fence", "commit_group", "wait_group"]) {
        Some("fence") => wgmma::fence(&mut cx.b),
        Some("commit_group") => wgmma::commit(&mut cx.b),
        Some(_) => {
            let pending = it.constant(&cx.b, 0)?;
            wgmma::wait(&mut cx.b, it.op, pending)?;
        }
        None => return Err(it.unsupported()),
    }
    Ok(Vec::new())
}

/// The sources are A, B and `scale-d`. Floats have the signs of A and B next, and those of 16 bits then have a flag
/// for each matrix in memory, which says that it is transposed.
pub fn multiply(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    if it.has("sp") {
        return Err(it.unsupported());
    }
    let [output, a, b] = it.types()?;
    let product = Wgmma {
        a: factor(cx, it, 0, a)?,
        b: factor(cx, it, 1, b)?,
        accumulator: reinterpret_bits(&mut cx.b, &it.destinations, output.scalar),
        accumulates: it.read(&mut cx.b, 2, BOOL)?,
        saturates: it.has("satfinite"),
    };
    let sums = product.run(cx, it.op)?;
    Ok(reinterpret_bits(&mut cx.b, &sums, I32))
}

/// `position` is 0 for A and 1 for B.
fn factor(cx: &mut Lowering, it: &Instruction, position: usize, ty: PtxType) -> Result<Factor> {
    let source = match *it.values(position)? {
        [_] => {
            let bits = it.read(&mut cx.b, position, ir::Type::I64)?;
            let flag = it.sources.len().checked_sub(2 - position).filter(|_| ty.scalar.bits() == 16);
            let transposed = flag.map(|flag| it.constant(&cx.b, flag)).transpose()? == Some(1);
            Source::Memory { descriptor: Descriptor::decode(cx, bits)?, transposed }
        }
        ref registers if position == 0 => Source::Registers(registers.to_vec()),
        _ => return Err(it.malformed()),
    };
    let negated = ty.scalar.is_float() && it.constant(&cx.b, 3 + position)? == -1;
    Ok(Factor { source, element: ty.scalar, signed: ty.signed, negated })
}
