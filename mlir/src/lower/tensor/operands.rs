//! Operands that may be tensors or memrefs, for the ops that take both.

use super::{Structured, Tensor};
use crate::dialects::affine;
use crate::lower::{Lowering, Val};
use crate::syntax::{AffineExpr, Operation, Pick, ValueId};
use warpcheck_ir::{Binary, Compare, FindingKind, Message, Result, Value, Values};

impl Lowering<'_> {
    /// A tensor, a memref or a vector as a tensor. A number is one of rank 0.
    pub fn array(&mut self, op: &Operation, which: impl Pick) -> Result<Tensor> {
        match self.get(op, which)? {
            Val::Tensor(tensor) => Ok(Tensor::clone(&tensor)),
            Val::MemRef(memref) => Ok(self.in_place((*memref).clone())),
            Val::Scalars(scalars) => {
                let ty = self.type_of(op, which)?;
                let sizes = self.fill_in(ty.shape(), &[])?;
                self.listed(ty.element(), &sizes, &scalars)
            }
            _ => Err(self.mistyped(op, which, "a tensor or a memref")),
        }
    }

    pub fn arrays(&mut self, op: &Operation, ids: &[ValueId]) -> Result<Vec<Tensor>> {
        ids.iter().map(|&id| self.array(op, id)).collect()
    }

    /// The operands that say what an op's results start as, or which memrefs it writes.
    pub fn destinations(&mut self, op: &Operation, ids: &[ValueId]) -> Result<Vec<Tensor>> {
        let arrays = self.arrays(op, ids)?;
        self.take_all(op, ids).map(|_| arrays)
    }

    pub fn destination(&mut self, op: &Operation, which: impl Pick) -> Result<Tensor> {
        Ok(self.destinations(op, &[which.pick(op)?])?.remove(0))
    }

    /// Ends an op with the `results` for its destinations `ids`: gives them, or writes them to those that are memrefs.
    pub fn deliver(&mut self, op: &Operation, ids: &[ValueId], results: Vec<Tensor>) -> Result<()> {
        let mut given = Vec::new();
        for (&id, result) in ids.iter().zip(results) {
            if self.type_of(op, id)?.is_memref() {
                let target = self.array(op, id)?;
                self.write(&target, &result)?;
            } else {
                given.push(result.into());
            }
        }
        self.give_all(op, &given)
    }

    /// Checks that an array has the sizes that `op` needs: now if that can be told, and else as the program runs.
    pub fn check_sizes(&mut self, op: &Operation, actual: &[Value], needed: &[Value]) -> Result<()> {
        op.require(actual.len() == needed.len(), "has operands whose ranks do not agree")?;
        actual.iter().zip(needed).try_for_each(|(&actual, &needed)| {
            let differs = self.b.compare(Compare::Ne, actual, needed);
            self.check_size(op, differs, actual, needed)
        })
    }

    /// Reports a dimension of size `actual` where `wrong` holds.
    pub fn check_size(&mut self, op: &Operation, wrong: Value, actual: Value, needed: Value) -> Result<()> {
        let text = "has an operand with a dimension of %d where it needs %d";
        self.b.check(wrong, FindingKind::OutOfBounds, || {
            Message::new(format!("`{}` {text}", op.name), &[actual, needed])
        });
        // Sizes that the types leave open may be wrong only in code that never runs.
        let is_static =
            |id: &ValueId| self.type_of(op, *id).is_ok_and(|ty| ty.shaped().is_none_or(|s| s.count().is_some()));
        match (self.b.as_constant(wrong), self.b.as_int(actual), self.b.as_int(needed)) {
            (Some(1), Some(actual), Some(needed)) if op.operands.iter().all(is_static) => {
                Err(op.invalid(format!("has an operand with a dimension of {actual} where it needs {needed}")))
            }
            _ => Ok(()),
        }
    }

    /// Checks that each operand of a loop nest is as large as its loops.
    pub fn check_extents(&mut self, op: &Operation, nest: &Structured) -> Result<()> {
        let last: Values = nest.sizes.iter().map(|&size| self.b.with_constant(Binary::Add, size, -1)).collect();
        let (zero, points) = (self.b.index(0), self.product(&nest.sizes));
        let runs = self.b.compare(Compare::LtS, zero, points);
        for (array, map) in nest.inputs.iter().chain(&nest.outputs) {
            op.require(map.results.len() == array.rank(), "has an operand whose rank does not fit its indexing map")?;
            let corners = [affine::apply(self, map, &vec![zero; last.len()])?, affine::apply(self, map, &last)?];
            for (dim, (result, &size)) in map.results.iter().zip(&array.sizes).enumerate() {
                if let AffineExpr::Dim(along) = *result {
                    self.check_sizes(op, &[size], &[nest.sizes[along]])?;
                    continue;
                }
                for corner in &corners {
                    let outside = self.b.compare(Compare::LeU, size, corner[dim]);
                    let (wrong, needed) =
                        (self.b.and(runs, outside), self.b.with_constant(Binary::Add, corner[dim], 1));
                    self.check_size(op, wrong, size, needed)?;
                }
            }
        }
        Ok(())
    }
}
