//! Ops that treat a vector as a list of its elements.

use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::prelude::*;

pub fn from_elements(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let elements = op.operands.iter().map(|&id| cx.operands(op).scalar(id)).collect::<Result<Vec<_>>>()?;
    cx.set_result(op, elements)
}

pub fn to_elements(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let elements = Vector::of(cx, op, "source")?.scalars(cx)?;
    cx.set_scalar_results(op, &elements)
}

pub fn step(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = vector_result_type(cx, op)?;
    let scalar = ty.scalar()?;
    op.require(ty.shape().len() == 1 && !scalar.is_float(), "gives one dimension of integers")?;
    let result = Vector::lazy(cx, ty, move |b, index| b.bits(index[0], 0, scalar))?;
    set_vector_results(cx, op, [result])
}

pub fn interleave(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let even = Vector::of(cx, op, 0)?;
    let odd = Vector::of(cx, op, 1)?;
    op.require(even.shape == odd.shape, "needs operands of one shape")?;
    let even = even.scalars(cx)?;
    let odd = odd.scalars(cx)?;
    cx.set_result(op, even.iter().zip(&*odd).flat_map(|(&a, &b)| [a, b]).collect::<Vec<_>>())
}

pub fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    shuffle_by(cx, op, op.ints("mask")?)
}

/// The mask picks rows of the concatenated operands, and -1 is poison.
pub fn shuffle_by(cx: &mut Lowering, op: &Operation, mask: Vec<i64>) -> Result<()> {
    let lhs = Vector::of(cx, op, "lhs")?;
    let rhs = Vector::of(cx, op, "rhs")?;
    op.require(lhs.shape.get(1..) == rhs.shape.get(1..), "needs operands that differ only in their first size")?;
    let row = lhs.shape.iter().skip(1).product::<i64>() as usize;
    op.require(
        row.checked_mul(mask.len()) == Some(cx.budget.scalar_count(op.result_type()?)?),
        "has the wrong result type",
    )?;
    let both = [lhs.scalars(cx)?, rhs.scalars(cx)?].concat();
    let mut result = Vec::new();
    for number in mask {
        match usize::try_from(number).ok().and_then(|number| both.chunks(row).nth(number)) {
            Some(picked) => result.extend(picked),
            None if number == -1 => result.extend(vec![cx.b.poison(lhs.element.scalar()?); row]),
            None => return Err(op.invalid(format!("picks {number}, and its operands have {}", both.len() / row))),
        }
    }
    cx.set_result(op, result)
}

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let ty = vector_result_type(cx, op)?;
    let from = source.element.scalar()?;
    let to = ty.scalar()?;
    let bits = ty.scalar_count().map(|count| count * u64::from(to.bits()));
    op.require(bits == Some(source.count() as u64 * u64::from(from.bits())), "must keep the number of bits")?;
    if from.bits() == to.bits() && source.shape[..] == *ty.shape() {
        return lower_elementwise(cx, op, |b, [value]| b.bits(value, 0, to));
    }
    let values = source.scalars(cx)?;
    let recast = reinterpret_bits(&mut cx.b, &values, to);
    cx.set_result(op, recast)
}
