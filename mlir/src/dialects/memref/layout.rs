//! The strides and the offset that a memref's type states.

use crate::dialects::prelude::*;
use crate::syntax::{AffineExpr, AffineOp, Shaped};

/// Each number may be [`DYNAMIC`].
pub struct Layout {
    pub strides: Vec<i64>,
    pub offset: i64,
}

impl Layout {
    /// `None` for the default, row-major one.
    pub fn of(shaped: &Shaped) -> Result<Option<Layout>> {
        let Some(attr) = &shaped.layout else { return Ok(None) };
        let rank = shaped.shape.len();
        let layout = match attr.map() {
            Some(map) if map.dims != rank => None,
            Some(map) => {
                let mut terms = vec![0; rank + 1];
                if !matches!(&map.results[..], [expr] if add_terms(expr, 1, &mut terms)) {
                    return Err(Error::unsupported("warpcheck cannot run a memref whose layout is not strided"));
                }
                terms.pop().map(|offset| Layout { strides: terms, offset })
            }
            None => attr.parametric().and_then(|strided| {
                let offset = attr.get("offset").map_or(Some(0), Attr::int)?;
                Some(Layout { strides: strided.values.first()?.ints()?, offset })
            }),
        };
        let layout = layout.filter(|layout| layout.strides.len() == rank);
        layout.map(Some).ok_or_else(|| Error::invalid("this memref's layout does not fit its rank"))
    }
}

/// Adds `expr` times `factor` to the strides and the offset in `terms`. False if it is not linear in the dimensions.
fn add_terms(expr: &AffineExpr, factor: i64, terms: &mut [i64]) -> bool {
    let known = |a: i64, b: i64, op: fn(i64, i64) -> Option<i64>| {
        op(a, b).filter(|_| a != DYNAMIC && b != DYNAMIC).unwrap_or(DYNAMIC)
    };
    let rank = terms.len() - 1;
    let number = |expr: &AffineExpr| match expr {
        AffineExpr::Constant(value) => Some(known(factor, *value, i64::checked_mul)),
        _ => (!(0..rank).any(|dim| expr.uses_dim(dim))).then_some(DYNAMIC),
    };
    let (term, value) = match expr {
        AffineExpr::Dim(dim) => (*dim, factor),
        _ if let Some(value) = number(expr) => (rank, value),
        AffineExpr::Binary(AffineOp::Add, sides) => return sides.iter().all(|side| add_terms(side, factor, terms)),
        AffineExpr::Binary(AffineOp::Mul, sides) => {
            return (0..2).any(|i| number(&sides[i]).is_some_and(|factor| add_terms(&sides[1 - i], factor, terms)));
        }
        _ => return false,
    };
    terms[term] = known(terms[term], value, i64::checked_add);
    true
}

/// A memref of type `shaped` at the start of `buffer`. Dynamic strides leave no gaps, and a dynamic offset is 0.
pub fn describe(cx: &mut Lowering, buffer: Value, shaped: &Shaped, dynamic_sizes: &[Value]) -> Result<MemRef> {
    if !shaped.ranked {
        return Err(Error::unsupported("warpcheck needs to know the rank of this array"));
    }
    let sizes = cx.fill_in(&shaped.shape, dynamic_sizes)?;
    let mut memref = cx.contiguous(buffer, shaped.memory_space(), &shaped.element, &sizes);
    if let Some(layout) = Layout::of(shaped)? {
        let mut dense = cx.b.index(1);
        for (dim, &stride) in layout.strides.iter().enumerate().rev() {
            memref.strides[dim] = if stride == DYNAMIC { dense } else { cx.b.index(stride) };
            let span = cx.b.mul(memref.strides[dim], sizes[dim]);
            dense = cx.b.binary(Binary::MaxS, dense, span);
        }
        memref.offset = cx.b.index(if layout.offset == DYNAMIC { 0 } else { layout.offset });
    }
    Ok(memref)
}

/// The memref type that is the op's result.
pub fn result_shape(op: &Operation) -> Result<&Shaped> {
    match op.result_type()?.kind() {
        TypeKind::MemRef(shaped) => Ok(shaped),
        _ => Err(op.invalid("gives a memref")),
    }
}
