//! Multiplies tiles that are whole matrices, as a loop nest like any other.

use super::Operand;
use crate::dialects::iree_intrinsic::{Axis, Intrinsic};
use crate::dialects::prelude::*;
use crate::dialects::vector::rearrange::inverse;
use crate::dialects::vector::shared::resized;
use crate::lower::LoopNest;
use crate::lower::ReassociationGroup;
use crate::syntax::AffineMap;

/// The loops within a tile, which follow the op's own.
const AXES: [Axis; 5] = [Axis::Block, Axis::M, Axis::N, Axis::K, Axis::Group];

pub fn multiply(cx: &mut Lowering, op: &Operation, intrinsic: &Intrinsic, operands: &[Operand]) -> Result<Tensor> {
    let outer = op.required_attr("iterator_types", Attr::array)?.len();
    let mut sizes = Values::from_elem(cx.b.index(1), outer + AXES.len());
    // An instruction sums in a wide type and rounds once.
    let narrow = intrinsic.types[2];
    let wide = intrinsic.types[2].arithmetic();
    let mut inputs = Vec::new();
    for operand in operands {
        let axes: Vec<_> = AXES.into_iter().filter(|axis| intrinsic.axes(operand.role).contains(axis)).collect();
        let loops: Vec<_> =
            operand.loops.iter().copied().chain(axes.iter().map(|&axis| outer + axis as usize)).collect();
        let array = arrays::operand(cx, op, operand.id)?;
        let matrices = operand.as_matrices(cx, &array, &axes)?;
        for (&number, &size) in loops.iter().zip(&matrices.sizes) {
            sizes[number] = size;
        }
        inputs.push((resized(matrices, wide)?, AffineMap::projection(sizes.len(), loops.iter().copied())));
    }
    let outputs = inputs.split_off(operands.len() - 1);
    let nest = LoopNest { sizes, inputs, outputs };
    arrays::check_extents(cx, op, &nest)?;
    let mut sums = nest.lower(cx, |cx, _, elements| {
        let b = &mut cx.b;
        let elements = elements.concat();
        let mut x = elements[0];
        let mut y = elements[1];
        let sum = elements[elements.len() - 1];
        if let [_, _, x_scale, y_scale, _] = elements[..] {
            x = b.binary(Binary::FMul, x, x_scale);
            y = b.binary(Binary::FMul, y, y_scale);
        }
        let next = if wide.is_float() {
            b.fma(x, y, sum)
        } else {
            let product = b.mul(x, y);
            b.add(sum, product)
        };
        Ok(vec![Values::from_elem(next, 1)])
    })?;
    operands[operands.len() - 1].as_tiles(cx, &resized(sums.remove(0), narrow)?)
}

impl Operand<'_> {
    /// The operand with one inner dimension for each of `axes`.
    fn as_matrices(&self, cx: &mut Lowering, tiles: &Tensor, axes: &[Axis]) -> Result<Tensor> {
        let canonical = tiles.permuted(&mut cx.b, &self.order);
        let expanded = self.with_inner(cx, &canonical, &self.tile.shape())?;
        let sorted = expanded.permuted(&mut cx.b, &self.row_major_order());
        self.with_inner(cx, &sorted, &axes.iter().map(|&axis| self.tile.size(axis)).collect::<Vec<_>>())
    }

    /// Undoes [`Operand::as_matrices`].
    fn as_tiles(&self, cx: &mut Lowering, matrices: &Tensor) -> Result<Tensor> {
        let shape: Vec<_> = self.tile.row_major().into_iter().map(|dim| self.tile.0[dim].size).collect();
        let expanded = self.with_inner(cx, matrices, &shape)?.permuted(&mut cx.b, &inverse(&self.row_major_order()));
        Ok(self.with_inner(cx, &expanded, &self.inner_shape())?.permuted(&mut cx.b, &inverse(&self.order)))
    }

    fn row_major_order(&self) -> Vec<usize> {
        let outer = self.loops.len();
        (0..outer).chain(self.tile.row_major().into_iter().map(|dim| outer + dim)).collect()
    }

    /// `tensor` with its inner dimensions reshaped to `shape`.
    fn with_inner(&self, cx: &mut Lowering, tensor: &Tensor, shape: &[i64]) -> Result<Tensor> {
        let outer = self.loops.len();
        let sizes = [&tensor.sizes[..outer], &indexing::static_sizes(&mut cx.b, shape)?].concat();
        if sizes[..] == tensor.sizes[..] {
            return Ok(tensor.clone());
        }
        if sizes.iter().all(|&size| cx.b.as_int(size).is_some()) {
            return Ok(tensor.reshaped(&mut cx.b, &sizes));
        }
        let mut groups = ReassociationGroup::expanding((0..outer).map(|dim| dim..dim + 1).collect());
        groups.push(ReassociationGroup { old: outer..tensor.rank(), new: outer..sizes.len() });
        Ok(tensor.reassociated(&mut cx.b, &sizes, &groups))
    }
}
