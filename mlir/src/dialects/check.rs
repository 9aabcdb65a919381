//! IREE's `check` dialect, in which its own tests state their results. A false expectation is an assertion.

use super::iree_host::{constants, storage};
use super::prelude::*;
use warpcheck_ir::{FindingKind, Message};

const DEFAULT_ATOL: f32 = 1e-4;

const SCALAR: &str = "( $actual ) : type($actual)";
const EQUAL: &str = "{ < $device > }? ( $actual , $expected ) : type($actual,$expected)";
const EQUAL_CONSTANT: &str = "{ < $device > }? ( $actual , typed($value) ) : type($actual)";
const NEAR: &str = "{ < $device > }? ( $actual , $expected { , { atol typed($atol) | rtol typed($rtol) } }* ) : type($actual,$expected)";
const NEAR_CONSTANT: &str =
    "{ < $device > }? ( $actual , typed($value) { , { atol typed($atol) | rtol typed($rtol) } }* ) : type($actual)";

pub static OPS: &[OpDef] = &[
    op("check.expect_true", "actual", SCALAR, |cx, op| scalar(cx, op, true)),
    op("check.expect_false", "actual", SCALAR, |cx, op| scalar(cx, op, false)),
    op("check.expect_all_true", "device? actual", "{ < $device > }? ( $actual ) : type($actual)", all_true),
    op("check.expect_eq", "device? actual expected", EQUAL, |cx, op| compare(cx, op, None)),
    op("check.expect_eq_const", "device? actual", EQUAL_CONSTANT, |cx, op| compare(cx, op, None)),
    op("check.expect_almost_eq", "device? actual expected", NEAR, almost_equal),
    op("check.expect_almost_eq_const", "device? actual", NEAR_CONSTANT, almost_equal),
];

fn is_zero(b: &mut Builder, value: Value) -> Value {
    let bits = b.bits(value, 0, ir::Type::I64);
    b.equals(bits, 0)
}

fn scalar(cx: &mut Lowering, op: &Operation, expected: bool) -> Result<()> {
    let actual = cx.operands(op).scalar("actual")?;
    let is_false = is_zero(&mut cx.b, actual);
    let failed = if expected { is_false } else { cx.b.not(is_false) };
    cx.b.check(failed, FindingKind::Assertion, || {
        Message::text(&format!("this is not {expected}, as it is expected to be"))
    });
    Ok(())
}

/// A `printf` format for an index of this rank.
fn index_format(rank: usize) -> String {
    format!("[{}]", vec!["%d"; rank].join(", "))
}

fn all_true(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let actual = storage::contents(cx, op, "actual")?;
    parallel::for_each(cx, &actual.sizes, |cx, index| {
        for value in actual.get(cx, index)? {
            let failed = is_zero(&mut cx.b, value);
            cx.b.check(failed, FindingKind::Assertion, || {
                let text = format!("element {} is not true, as it is expected to be", index_format(index.len()));
                Message::new(text, index)
            });
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
struct Tolerance {
    absolute: f32,
    relative: f32,
}

impl Tolerance {
    /// As NumPy's `isclose` has it, except that two NaNs are close.
    fn allows(self, b: &mut Builder, actual: Value, expected: Value) -> Value {
        let [actual, expected] = [actual, expected].map(|value| b.resize(value, ir::Type::F64, true));
        let [absolute, relative, infinity] =
            [self.absolute, self.relative, f32::INFINITY].map(|x| b.number(ir::Type::F64, x.into()));
        let difference = b.binary(Binary::FSub, actual, expected);
        let error = b.unary(Unary::Abs, difference);
        let magnitude = b.unary(Unary::Abs, expected);
        let scaled = b.binary(Binary::FMul, relative, magnitude);
        let allowed = b.binary(Binary::FAdd, absolute, scaled);
        let is_within = b.compare(Compare::FLe, error, allowed);
        let is_finite = b.compare(Compare::FLt, magnitude, infinity);
        let is_near = b.and(is_within, is_finite);

        let is_equal = b.compare(Compare::FEq, actual, expected);
        let [actual_is_number, expected_is_number] =
            [actual, expected].map(|value| b.compare(Compare::FEq, value, value));
        let either_is_number = b.or(actual_is_number, expected_is_number);
        let both_are_nan = b.not(either_is_number);
        let is_same = b.or(is_equal, both_are_nan);
        b.or(is_same, is_near)
    }
}

fn almost_equal(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let number =
        |name| op.optional_attr(name, |attr| if let Attr::Float(value, _) = attr { Some(*value as f32) } else { None });
    let tolerance =
        Tolerance { absolute: number("atol")?.unwrap_or(DEFAULT_ATOL), relative: number("rtol")?.unwrap_or(0.0) };
    compare(cx, op, Some(tolerance))
}

/// With no `tolerance`, the elements must have the same bits.
fn compare(cx: &mut Lowering, op: &Operation, tolerance: Option<Tolerance>) -> Result<()> {
    let actual = storage::contents(cx, op, "actual")?;
    let expected = expected(cx, op)?;
    let scalar = actual.element.scalar()?;
    op.require(actual.rank() == expected.rank() && actual.element == expected.element, "needs operands of one type")?;
    op.require(scalar.is_float() || tolerance.is_none(), "needs floats")?;
    for (dim, (&size, &expected_size)) in actual.sizes.iter().zip(&expected.sizes).enumerate() {
        let differs = cx.b.compare(Compare::Ne, size, expected_size);
        cx.b.check(differs, FindingKind::Assertion, || {
            Message::new(format!("dimension {dim} has %d elements, where %d are expected"), &[size, expected_size])
        });
    }
    parallel::for_each(cx, &actual.sizes, |cx, index| {
        for (value, wanted) in actual.get(cx, index)?.into_iter().zip(expected.get(cx, index)?) {
            let b = &mut cx.b;
            let passes = match tolerance {
                Some(tolerance) => tolerance.allows(b, value, wanted),
                None => {
                    let [value, wanted] = [value, wanted].map(|value| b.bits(value, 0, ir::Type::I64));
                    b.compare(Compare::Eq, value, wanted)
                }
            };
            let failed = b.not(passes);
            b.check(failed, FindingKind::Assertion, || {
                let number = if scalar.is_float() { "%.9g" } else { "%d" };
                let text = format!("element {} is {number}, where {number} is expected", index_format(index.len()));
                Message::new(text, &[index, &[value, wanted]].concat())
            });
        }
        Ok(())
    })
}

fn expected(cx: &mut Lowering, op: &Operation) -> Result<Tensor> {
    let Some(attr) = op.attr("value") else {
        op.require(!op.name.ends_with("_const"), "needs a constant")?;
        return storage::contents(cx, op, "expected");
    };
    let ty = attr.ty().ok_or_else(|| op.invalid("needs a constant with a type"))?;
    let constant = constants::value(cx, attr, ty)?;
    constant.as_tensor().cloned().ok_or_else(|| op.invalid("needs a constant tensor"))
}
