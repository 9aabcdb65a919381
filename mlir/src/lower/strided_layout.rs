//! The strides and the offset that a memref's type states.

use super::{MemRef, indexing};
use crate::syntax::{AffineExpr, AffineOp, Attr, DYNAMIC, Shaped};
use warpcheck_ir::{Binary, Builder, Error, Result, Value};

/// Each number may be [`DYNAMIC`].
pub struct StridedLayout {
    pub strides: Vec<i64>,
    pub offset: i64,
}

impl StridedLayout {
    /// `None` for the default, row-major layout.
    pub fn of(shaped: &Shaped) -> Result<Option<StridedLayout>> {
        let Some(attr) = &shaped.layout else { return Ok(None) };
        let rank = shaped.shape.len();
        let layout = match attr.map() {
            Some(map) if map.dims != rank => None,
            Some(map) => {
                let mut layout = StridedLayout { strides: vec![0; rank], offset: 0 };
                if map.results.len() != 1 || !layout.add_terms(&map.results[0], 1) {
                    return Err(Error::unsupported("warpcheck cannot run a memref whose layout is not strided"));
                }
                Some(layout)
            }
            None => StridedLayout::of_strided_attr(attr),
        };
        match layout {
            Some(layout) if layout.strides.len() == rank => Ok(Some(layout)),
            _ => Err(Error::invalid("this memref's layout does not fit its rank")),
        }
    }

    /// Reads `strided<[4, 1], offset: 2>`.
    fn of_strided_attr(attr: &Attr) -> Option<StridedLayout> {
        let strides = attr.parametric()?.values.first()?.ints()?;
        let offset = attr.get("offset").map_or(Some(0), Attr::int)?;
        Some(StridedLayout { strides, offset })
    }

    /// Adds `expr * factor` to the layout. Returns false if `expr` is not linear in the dimensions.
    fn add_terms(&mut self, expr: &AffineExpr, factor: i64) -> bool {
        if let Some(term) = self.scaled_constant(expr, factor) {
            self.offset = combine(self.offset, term, i64::checked_add);
            return true;
        }
        match expr {
            AffineExpr::Dim(dim) => {
                self.strides[*dim] = combine(self.strides[*dim], factor, i64::checked_add);
                true
            }
            AffineExpr::Binary(AffineOp::Add, sides) => sides.iter().all(|side| self.add_terms(side, factor)),
            AffineExpr::Binary(AffineOp::Mul, sides) => {
                let [left, right] = &**sides;
                if let Some(factor) = self.scaled_constant(left, factor) {
                    self.add_terms(right, factor)
                } else if let Some(factor) = self.scaled_constant(right, factor) {
                    self.add_terms(left, factor)
                } else {
                    false
                }
            }
            _ => false,
        }
    }

    /// `expr * factor`, if `expr` uses no dimension. One that is not a plain number is dynamic.
    fn scaled_constant(&self, expr: &AffineExpr, factor: i64) -> Option<i64> {
        match expr {
            AffineExpr::Constant(value) => Some(combine(factor, *value, i64::checked_mul)),
            _ if (0..self.strides.len()).any(|dim| expr.uses_dim(dim)) => None,
            _ => Some(DYNAMIC),
        }
    }
}

/// `op(a, b)`, which is dynamic if either is or if it overflows.
fn combine(a: i64, b: i64, op: fn(i64, i64) -> Option<i64>) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { op(a, b).unwrap_or(DYNAMIC) }
}

impl MemRef {
    /// A memref of type `shaped` at the start of `buffer`. Dynamic strides leave no gaps, and a dynamic offset is 0.
    pub fn of_type(b: &mut Builder, buffer: Value, shaped: &Shaped, dynamic_sizes: &[Value]) -> Result<MemRef> {
        if !shaped.ranked {
            return Err(Error::unsupported("warpcheck needs to know the rank of this array"));
        }
        let sizes = indexing::mixed_list(b, &shaped.shape, dynamic_sizes)?;
        let mut memref = MemRef::contiguous(b, buffer, shaped.memory_space(), &shaped.element, &sizes);
        let Some(layout) = StridedLayout::of(shaped)? else { return Ok(memref) };
        let mut inner_extent = b.index(1);
        for (dim, &stride) in layout.strides.iter().enumerate().rev() {
            memref.strides[dim] = if stride == DYNAMIC { inner_extent } else { b.index(stride) };
            let extent = b.mul(memref.strides[dim], sizes[dim]);
            inner_extent = b.binary(Binary::MaxS, inner_extent, extent);
        }
        memref.offset = b.index(if layout.offset == DYNAMIC { 0 } else { layout.offset });
        Ok(memref)
    }
}
