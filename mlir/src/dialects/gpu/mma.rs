//! The `gpu.subgroup_mma_*` ops. A value of type `!gpu.mma_matrix` is the lane's elements of a [`Fragment`].

use crate::dialects::hardware::address;
use crate::dialects::hardware::fragment::{self, Fragment};
use crate::dialects::prelude::*;
use crate::syntax::{OperandRef, Signedness};
use ir::matrix::Operand;
use std::rc::Rc;

/// Reads `!gpu.mma_matrix<16x16xf16, "AOp">`.
fn fragment_of(cx: &Lowering, op: &Operation, ty: &Type) -> Result<Fragment> {
    let malformed = || op.invalid(format!("needs a matrix, not `{ty}`"));
    let Some([Attr::Type(matrix), role]) = ty.other().map(|other| &other.values[..]) else { return Err(malformed()) };
    let operand = match role.text() {
        Some("AOp") => Operand::A,
        Some("BOp") => Operand::B,
        Some("COp") => Operand::C,
        _ => return Err(malformed()),
    };
    let shape = matrix.shape().try_into().map_err(|_| malformed())?;
    let element = matrix.element();
    let mut fragment = Fragment::new(cx, op, operand, shape, element.scalar()?)?;
    fragment.signed = !matches!(element.kind(), TypeKind::Int(_, Signedness::Unsigned));
    Ok(fragment)
}

fn matrix(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<(Fragment, Rc<[Value]>)> {
    let fragment = fragment_of(cx, op, cx.operands(op).type_of(which)?)?;
    let values = cx.operands(op).elements(which)?;
    let is_valid = values.len() == fragment.elements_per_lane() && cx.b.type_of(values[0]) == fragment.element;
    if is_valid { Ok((fragment, values)) } else { Err(op.invalid("has a matrix that does not fit its type")) }
}

/// Where the matrix starts in memory, and the bytes from one row to the next.
fn start_and_stride(cx: &mut Lowering, op: &Operation, fragment: &Fragment) -> Result<(Pointer, Value)> {
    let element_bytes = cx.operands(op).memref("memref")?.element_bits()? / 8;
    let start = address::element(cx, op, ["memref", "indices"], None)?;
    let stride = cx.b.index(op.int("leadDimension")?.wrapping_mul(element_bytes));
    if cx.execution.target.is_some_and(|target| target.vendor == ir::Vendor::Nvidia) {
        fragment.check_wmma_alignment(&mut cx.b, start, stride);
    }
    Ok((start, stride))
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let fragment = fragment_of(cx, op, op.result_type()?)?;
    let (start, stride) = start_and_stride(cx, op, &fragment)?;
    let values = fragment.load(&mut cx.b, start, stride, op.flag("transpose"));
    cx.set_result(op, values)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (fragment, values) = matrix(cx, op, "matrix")?;
    let (start, stride) = start_and_stride(cx, op, &fragment)?;
    fragment.store(&mut cx.b, start, stride, op.flag("transpose"), &values);
    Ok(())
}

/// `a_transpose` and `b_transpose` only repeat how the operands were loaded.
pub fn compute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let operands = [matrix(cx, op, "a")?, matrix(cx, op, "b")?, matrix(cx, op, "c")?];
    let sums = fragment::multiply(cx, op, operands.each_ref().map(|(fragment, values)| (*fragment, &values[..])))?;
    cx.set_result(op, sums)
}

pub fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let fragment = fragment_of(cx, op, op.result_type()?)?;
    cx.set_result(op, vec![cx.operands(op).typed("value", fragment.element)?; fragment.elements_per_lane()])
}

pub fn elementwise(cx: &mut Lowering, op: &Operation) -> Result<()> {
    use Binary::*;
    let name = op.keyword("opType")?;
    let to = fragment_of(cx, op, op.result_type()?)?.element;
    let (_, left) = matrix(cx, op, 0)?;
    let (_, right) = matrix(cx, op, op.operands.len() - 1)?;
    let b = &mut cx.b;
    op.require(name.ends_with('f') == b.type_of(left[0]).is_float(), "has a kind that does not fit its type")?;
    let mut results = Vec::new();
    for (&x, &y) in left.iter().zip(right.iter()) {
        results.push(match name {
            "addf" => b.binary(FAdd, x, y),
            "subf" => b.binary(FSub, x, y),
            "mulf" => b.binary(FMul, x, y),
            "divf" => b.binary(FDiv, x, y),
            "maxf" => b.binary(Maximum, x, y),
            "minf" => b.binary(Minimum, x, y),
            "addi" => b.add(x, y),
            "subi" => b.sub(x, y),
            "muli" => b.mul(x, y),
            "divs" => b.checked_binary(DivS, x, y),
            "divu" => b.checked_binary(DivU, x, y),
            "negatef" => b.unary(Unary::Neg, x),
            "negates" => b.with_constant(Mul, x, -1),
            "extf" | "truncf" => b.resize(x, to, true),
            _ => return Err(op.unsupported(format!("with the kind `{name}`"))),
        });
    }
    cx.set_result(op, results)
}

/// For each of the lane's elements, whether the op's one index names it.
fn index_matches(cx: &mut Lowering, op: &Operation, count: usize) -> Result<Vec<Value>> {
    let [index] = cx.operands(op).indices("indices")?[..] else { return Err(op.unsupported("with several indices")) };
    Ok((0..count as i64).map(|i| cx.b.equals(index, i)).collect())
}

pub fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (fragment, values) = matrix(cx, op, "matrix")?;
    let chosen = index_matches(cx, op, values.len())?;
    let none = cx.b.poison(fragment.element);
    let value = values.iter().zip(chosen).fold(none, |other, (&value, chosen)| cx.b.select(chosen, value, other));
    cx.set_result(op, value)
}

pub fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (fragment, values) = matrix(cx, op, "matrix")?;
    let chosen = index_matches(cx, op, values.len())?;
    let new = cx.operands(op).typed("value", fragment.element)?;
    let values: Values = values.iter().zip(chosen).map(|(&old, chosen)| cx.b.select(chosen, new, old)).collect();
    cx.set_result(op, values)
}
