//! Checks that the layouts of a contraction's operands fit each other and its intrinsic.

use super::layout::{self, Field, Tiling};
use crate::dialects::iree_intrinsic::{Axis, Intrinsic, Role, Variant};
use crate::lower::Lowering;
use crate::syntax::{Attr, Operation, ValueId};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Error, Result};

/// A factor of a dimension of a `to_layout`.
#[derive(Clone, Copy)]
struct Piece {
    dim: usize,
    size: i64,
}

/// An operand that comes from a `to_layout`, through ops that only split, transpose or extend it.
pub struct LaidOut<'t> {
    role: Role,
    origin: &'t Operation,
    tilings: Vec<Tiling>,
    /// What each dimension is a part of, where that is certain.
    pieces: Vec<Option<Piece>>,
}

impl<'t> LaidOut<'t> {
    /// Follows `value` back to its `to_layout`, if it has one.
    pub fn trace(cx: &Lowering<'t>, role: Role, mut value: ValueId) -> Result<Option<LaidOut<'t>>> {
        const LONGEST_CHAIN: usize = 16;
        let mut steps = Vec::new();
        let origin = loop {
            let Some(op) = cx.values.defining_op(value).filter(|_| steps.len() < LONGEST_CHAIN) else {
                return Ok(None);
            };
            match (&*op.name, op.operands.first()) {
                ("iree_vector_ext.to_layout", _) => break op,
                (_, Some(&source)) => value = source,
                _ => return Ok(None),
            }
            steps.push(op);
        };
        let whole = origin.result_type()?.shape().iter().enumerate().map(|(dim, &size)| Some(Piece { dim, size }));
        let Some(pieces) = steps.iter().rev().try_fold(whole.collect(), follow) else { return Ok(None) };
        Ok(Some(LaidOut { role, origin, tilings: layout::read(origin)?, pieces }))
    }

    /// The intrinsic that older versions of IREE state beside the layout.
    pub fn intrinsic(&self) -> Option<&'t Attr> {
        self.origin.attr("mma_kind")
    }

    /// The dimension of the `to_layout` that `dim` is a part of, and its tiling.
    fn tiling(&self, dim: usize) -> Option<(usize, Tiling)> {
        let piece = (*self.pieces.get(dim)?)?;
        Some((piece.dim, self.tilings[piece.dim]))
    }

    /// Checks that lanes hold dimension `dim` as `intrinsic` needs its `axis`.
    pub fn check_axis(&self, op: &Operation, dim: usize, intrinsic: &Intrinsic, axis: Axis) -> Result<()> {
        let Some((dim, tiling)) = self.tiling(dim).filter(|_| intrinsic.variant != Variant::Opaque) else {
            return Ok(());
        };
        let layout = intrinsic.axis_layout(self.role, axis);
        let needed = [
            (Field::ThreadTile, layout.thread),
            (Field::ElementTile, layout.element),
            (Field::OuterTile, layout.outer),
            (Field::ThreadStrides, layout.stride),
        ];
        let Some((field, needed)) = needed.into_iter().find(|&(field, needed)| tiling[field] != needed) else {
            return Ok(());
        };
        let role = self.role.name();
        let name = &intrinsic.name;
        let found = tiling[field];
        let field = field.name();
        Err(Error::invalid(format!("the layout of {role} does not fit {name}: `{field}` is {found} along {axis:?}"))
            .label(op.span, format!("this needs a `{field}` of {needed} there"))
            .label(self.origin.span, format!("the layout has {found} for dimension {dim}")))
    }
}

/// The pieces of the result of `op`, given those of its first operand.
fn follow(pieces: Vec<Option<Piece>>, op: &&Operation) -> Option<Vec<Option<Piece>>> {
    let list = |name| op.attr(name)?.ints()?.into_iter().map(|at| usize::try_from(at).ok()).collect::<Option<Vec<_>>>();
    let permuted = |pieces: &[_], order: Vec<usize>| order.iter().map(|&at| pieces.get(at).copied()).collect();
    match &*op.name {
        "vector.transpose" | "linalg.transpose" => permuted(&pieces, list("permutation").or_else(|| list("transp"))?),
        "vector.shape_cast" | "tensor.expand_shape" => split(&pieces, op.result_type().ok()?.shape()),
        "linalg.pack" | "tensor.pack" => {
            let order = list("outer_dims_perm").filter(|order| !order.is_empty());
            let outer = order.unwrap_or_else(|| (0..pieces.len()).collect());
            let parts: Vec<_> = permuted(&pieces, [outer, list("inner_dims_pos")?].concat())?;
            let sizes = op.result_type().ok()?.shape();
            Some(parts.into_iter().zip(sizes).map(|(part, &size)| Some(Piece { size, ..part? })).collect())
        }
        "arith.extf" | "arith.extsi" => Some(pieces),
        _ => None,
    }
}

/// The pieces of `shape`, if each of its dimensions lies within one of the old ones.
fn split(pieces: &[Option<Piece>], shape: &[i64]) -> Option<Vec<Option<Piece>>> {
    let mut old = pieces.iter().flatten().copied().filter(|piece| piece.size != 1);
    let mut rest = Piece { dim: 0, size: 1 };
    let mut new = Vec::new();
    for &size in shape {
        if size == 1 {
            new.push(None);
            continue;
        }
        if rest.size == 1 {
            rest = old.next()?;
        }
        if size <= 0 || rest.size <= 0 || rest.size % size != 0 {
            return None;
        }
        rest.size /= size;
        new.push(Some(Piece { size, ..rest }));
    }
    Some(new)
}

/// Checks that operands agree on the loops that they share. `loops` gives the loop of each dimension of each.
/// An intrinsic moves values between lanes, so with one only the subgroup and batch levels must agree.
pub fn check_shared(op: &Operation, operands: &[(LaidOut, &[usize])], has_intrinsic: bool) -> Result<()> {
    #[derive(Clone, Copy)]
    struct LoopUse<'a> {
        operand: &'a LaidOut<'a>,
        dim: usize,
        tiling: Tiling,
    }

    let outer_fields = [Field::SubgroupTile, Field::SubgroupStrides, Field::BatchTile];
    let fields: &[Field] = if has_intrinsic { &outer_fields } else { &Field::ALL };
    let mut first_uses = FxHashMap::default();
    for (operand, loops) in operands {
        for (dim, &number) in loops.iter().enumerate() {
            let Some((dim, tiling)) = operand.tiling(dim) else { continue };
            let first = *first_uses.entry(number).or_insert(LoopUse { operand, dim, tiling });
            if let Some(&field) = fields.iter().find(|&&field| first.tiling[field] != tiling[field]) {
                let a = first.operand.role.name();
                let b = operand.role.name();
                let name = field.name();
                return Err(Error::invalid(format!("the layouts of {a} and {b} differ in `{name}`"))
                    .label(op.span, format!("both run along d{number} here"))
                    .label(first.operand.origin.span, format!("{} for dimension {}", first.tiling[field], first.dim))
                    .label(operand.origin.span, format!("{} for dimension {dim}", tiling[field])));
            }
        }
    }
    Ok(())
}

/// Checks the layouts of a `vector.contract`, whose operands run along these `loops`.
pub fn check_contraction(cx: &Lowering, op: &Operation, loops: &[Vec<usize>]) -> Result<()> {
    let mut operands = Vec::new();
    for ((role, &value), loops) in [Role::Lhs, Role::Rhs, Role::Acc].into_iter().zip(&op.operands).zip(loops) {
        if let Some(operand) = LaidOut::trace(cx, role, value)? {
            operands.push((operand, &loops[..]));
        }
    }
    // An operand also carries the intrinsic of the contraction that made it, so one alone does not decide.
    let stated = operands.first().and_then(|(operand, _)| operand.intrinsic());
    let stated = stated.filter(|_| operands.iter().all(|(operand, _)| operand.intrinsic() == stated));
    let intrinsic = op.attr("iree.amdgpu.mma").or(op.attr("iree.gpu.mma")).or(stated);
    let intrinsic = intrinsic.map(|kind| Intrinsic::read(op, kind)).transpose()?;
    for axis in [Axis::M, Axis::N, Axis::K] {
        let along = axis.innermost(loops);
        for (operand, loops) in &operands {
            let dim = loops.iter().position(|&number| Some(number) == along);
            if let (Some(dim), Some(intrinsic)) = (dim, &intrinsic) {
                operand.check_axis(op, dim, intrinsic, axis)?;
            }
        }
    }
    let any_intrinsic = intrinsic.is_some() || operands.iter().any(|(operand, _)| operand.intrinsic().is_some());
    check_shared(op, &operands, any_intrinsic)
}
