//! Checks the operands of an intrinsic, and applies a function to each of their elements.

use crate::dialects::prelude::*;

/// The scalar type of the first `count` operands, which must have one type.
pub fn operand_type(cx: &Lowering, op: &Operation, count: usize, is_float: bool) -> Result<ir::Type> {
    let ty = cx.operands(op).type_of(0)?;
    let alike = (1..count).all(|number| cx.operands(op).type_of(number).is_ok_and(|other| other == ty));
    let complaint = if is_float { "needs floats of one type" } else { "needs integers of one type" };
    op.require(alike && ty.scalar()?.is_float() == is_float, complaint)?;
    ty.scalar()
}

/// An op on the integer that is its first operand.
pub fn on_integer(cx: &mut Lowering, op: &Operation, f: impl Fn(&mut Builder, Value) -> Value) -> Result<()> {
    operand_type(cx, op, 1, false)?;
    lower_on_first(cx, op, f)
}

/// An op on its first operand, whose others are flags.
pub fn lower_on_first(cx: &mut Lowering, op: &Operation, f: impl Fn(&mut Builder, Value) -> Value) -> Result<()> {
    lower_elementwise_on(cx, op, &op.operands[..1], &mut |b, args| Ok(Values::from_elem(f(b, args[0]), 1)))
}

/// An op whose result is a struct of two vectors or numbers.
pub fn lower_to_pair<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    is_float: bool,
    f: impl Fn(&mut Builder, [Value; N]) -> [Value; 2],
) -> Result<()> {
    operand_type(cx, op, N, is_float)?;
    let operands = (0..N).map(|number| cx.operands(op).elements(number)).collect::<Result<Vec<_>>>()?;
    let mut firsts = Vec::new();
    let mut seconds = Vec::new();
    let arguments_at = |at: usize| std::array::from_fn(|number| operands[number][at]);
    for arguments in (0..operands[0].len()).map(arguments_at) {
        let [first, second] = f(&mut cx.b, arguments);
        firsts.push(first);
        seconds.push(second);
    }
    cx.set_result(op, Val::Aggregate([firsts.into(), seconds.into()].into()))
}
