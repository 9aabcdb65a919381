//! LLVM's attributes on a value, such as `range` and `align`. A value that breaks one is poison.

use super::{Pointer, Val, alignment};
use crate::syntax::{Attr, Operation};
use warpcheck_ir::{Builder, Cause, Compare, Result, Value};

/// `val`, which is poison where it lies outside the op's `range` attribute.
pub fn within_range(b: &mut Builder, op: &Operation, val: Val) -> Result<Val> {
    Ok(match op.optional_attr("range", range_ends)? {
        Some(_) if !matches!(val, Val::Scalars(_)) => return Err(op.invalid("has a `range`, and gives no integer")),
        Some(ends) => val.map(&mut |value| restrict(b, value, ends)),
        None => val,
    })
}

/// `vals`, each of which is poison where it breaks its attributes in the op's `list`: `arg_attrs` or `res_attrs`.
pub fn with_attributes(b: &mut Builder, op: &Operation, list: &str, vals: &[Val]) -> Vec<Val> {
    let mut vals = vals.to_vec();
    for (val, attrs) in vals.iter_mut().zip(op.attr(list).and_then(Attr::array).unwrap_or_default()) {
        match val {
            Val::Scalars(_) if let Some(ends) = attrs.get("llvm.range").and_then(range_ends) => {
                *val = val.map(&mut |value| restrict(b, value, ends));
            }
            Val::Pointer(Pointer { offset, .. })
                if let Some(bytes) = attrs.get("llvm.align").and_then(alignment::of_attr) =>
            {
                let misaligned = alignment::is_broken(b, *offset, bytes);
                *offset = b.taint(*offset, misaligned, Cause::BrokenAttribute);
            }
            _ => {}
        }
    }
    vals
}

/// Reads `<i32, 0, 32>`.
fn range_ends(attr: &Attr) -> Option<[i64; 2]> {
    let [_, first, end] = &attr.parametric()?.values[..] else { return None };
    Some([first.int()?, end.int()?])
}

/// A range excludes its end, and may wrap round. Equal ends stand for all values.
fn restrict(b: &mut Builder, value: Value, [first, end]: [i64; 2]) -> Value {
    let ty = b.type_of(value);
    if first == end || ty.is_float() {
        return value;
    }
    let length = b.int(ty, end.wrapping_sub(first));
    let first = b.int(ty, first);
    let distance = b.sub(value, first);
    let is_outside = b.compare(Compare::LeU, length, distance);
    b.taint(value, is_outside, Cause::BrokenAttribute)
}
