//! `iree_codegen.inner_tiled` and its forerunner `iree_gpu.multi_mma`: loops over tiles that an intrinsic multiplies.
//!
//! Each operand has outer dimensions, which run along the loops, and then those of a tile. Before distribution a tile
//! is a whole matrix, and afterwards what one lane holds of it.

mod lanes;
mod tile;
mod whole;

use super::iree_intrinsic::{Intrinsic, Role};
use super::iree_vector_ext::{LaidOut, check_shared};
use super::prelude::*;
use super::vector::rearrange::{inverse, permutation};
use super::vector::reduce::indexing_loops;
use crate::lower::vector::canonicalize;
use tile::Tile;

pub static OPS: &[OpDef] = &[
    op(
        "iree_codegen.inner_tiled",
        "inputs* outputs*",
        "ins ( $inputs ) outs ( $outputs ) : types($inputs) into types($outputs,result)",
        lower,
    ),
    op(
        "iree_gpu.multi_mma",
        "lhs rhs acc",
        "$lhs , $rhs , $acc : type($lhs) , type($rhs) into type($acc,result)",
        lower,
    ),
];

struct Operand<'a> {
    id: ValueId,
    role: Role,
    ty: &'a Type,
    /// The loop that each outer dimension runs along.
    loops: Vec<usize>,
    /// The dimensions of the operand, with the inner ones in canonical order.
    order: Vec<usize>,
    tile: Tile,
}

impl Operand<'_> {
    fn inner_shape(&self) -> Vec<i64> {
        self.order[self.loops.len()..].iter().map(|&dim| self.ty.shape()[dim]).collect()
    }

    /// Takes the inner dimensions to be in the order of the loops that were packed to make them.
    fn order_by_loops(&mut self, intrinsic: &Intrinsic, loops: &[Vec<usize>]) {
        let axes = intrinsic.axes(self.role);
        let outer = self.loops.len();
        let packed: Option<Vec<_>> = axes.iter().map(|axis| axis.innermost(loops)).collect();
        let Some(packed) = packed.filter(|packed| outer + packed.len() == self.order.len()) else { return };
        for (dim, number) in self.order[outer..].iter_mut().zip(&packed) {
            *dim = outer + packed.iter().filter(|&other| other < number).count();
        }
    }

    /// Whether its inner dimensions have as many elements as its tile.
    fn has_whole_tile(&self) -> bool {
        let count = |shape: &[i64]| shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size));
        !self.inner_shape().contains(&DYNAMIC) && count(&self.inner_shape()) == count(&self.tile.shape())
    }
}

fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let kind = op.required_attr("kind", Some)?;
    let intrinsic = Intrinsic::read(op, kind)?;
    let count = intrinsic.roles().len();
    if op.operands.len() != count {
        return Err(op.invalid(format!("needs {count} operands for {}", intrinsic.name)));
    }
    let loops = indexing_loops(op, count)?;
    let read = |number| read_operand(cx, op, &intrinsic, number, loops[number].clone());
    let mut operands = (0..count).map(read).collect::<Result<Vec<_>>>()?;
    let stated = op.attr("semantics").and_then(|semantics| semantics.get("distributed")?.int());
    // Older versions do not state it, but a distributed accumulator is smaller than a tile.
    let distributed = stated.map_or(!operands[count - 1].has_whole_tile(), |flag| flag != 0);
    for operand in &mut operands {
        if distributed {
            operand.tile = operand.tile.of_one_thread(&intrinsic, operand.role);
        }
        if !operand.has_whole_tile() {
            let role = operand.role.name();
            let count = operand.tile.count();
            return Err(op.invalid(format!("needs tiles of {count} elements in {role} for {}", intrinsic.name)));
        }
    }
    let result = if distributed {
        lanes::multiply(cx, op, &intrinsic, &operands)?
    } else {
        if has_lost_permutations(cx, op) {
            for operand in &mut operands {
                operand.order_by_loops(&intrinsic, &loops);
            }
        }
        check_layouts(cx, op, &intrinsic, &operands)?;
        whole::multiply(cx, op, &intrinsic, &operands)?.into()
    };
    let result = canonicalize(cx, result, op.result_type()?)?;
    cx.set_result(op, result)
}

/// Where layouts will decide what each lane holds, IREE's vectorizer drops the permutations of the tiles.
fn has_lost_permutations(cx: &Lowering, op: &Operation) -> bool {
    let is_layout = |op: &Operation| &*op.name == "iree_vector_ext.to_layout";
    op.attr("permutations").is_none()
        && op.result_type().is_ok_and(Type::is_vector)
        && cx.calls.current().is_some_and(|function| function.op.any(&is_layout))
}

fn read_operand<'m>(
    cx: &Lowering<'m>,
    op: &Operation,
    intrinsic: &Intrinsic,
    number: usize,
    loops: Vec<usize>,
) -> Result<Operand<'m>> {
    let id = op.operands[number];
    let role = intrinsic.roles()[number];
    let ty = cx.operands(op).type_of(id)?;
    let element = intrinsic.element(role);
    if !(ty.is_vector() || ty.is_tensor()) || ty.shape().len() < loops.len() || *ty.element() != element.into() {
        return Err(cx.operands(op).mistyped(id, &format!("tiles of {element} for {}", intrinsic.name)));
    }
    let inner = ty.shape().len() - loops.len();

    let listed = op.optional_attr("permutations", |lists| lists.array()?.get(number)?.ints())?;
    let older_name = ["lhs_permutation", "rhs_permutation", "acc_permutation"][role.operand() as usize];
    let list = listed.or(op.optional_attr(older_name, Attr::ints)?).unwrap_or_else(|| (0..inner as i64).collect());
    let permuted = permutation(&list, inner).ok_or_else(|| op.invalid("needs a permutation of each tile"))?;
    let order = (0..loops.len()).chain(inverse(&permuted).into_iter().map(|dim| loops.len() + dim)).collect();

    let mut operand = Operand { id, role, ty, loops, order, tile: Tile::plain(intrinsic, role) };
    let kind = op.required_attr("kind", Some)?;
    if kind.get("intrinsic").is_some() && kind.parametric().is_some_and(|kind| kind.name.contains("data_tiled")) {
        let shape: Vec<_> = operand.inner_shape().into_iter().filter(|&size| size != 1).collect();
        let stated = Tile::data_tiled(op, kind, intrinsic, number, false)?;
        let older = Tile::data_tiled(op, kind, intrinsic, number, true)?;
        operand.tile = if stated.shape() != shape && older.shape() == shape { older } else { stated };
    }
    Ok(operand)
}

fn check_layouts(cx: &Lowering, op: &Operation, intrinsic: &Intrinsic, operands: &[Operand]) -> Result<()> {
    let mut traced = Vec::new();
    for operand in operands {
        let Some(laid_out) = LaidOut::trace(cx, operand.role, operand.id)? else { continue };
        let axes = intrinsic.axes(operand.role);
        if operand.inner_shape().into_iter().eq(axes.iter().map(|&axis| intrinsic.size(axis))) {
            for (&dim, &axis) in operand.order[operand.loops.len()..].iter().zip(axes) {
                laid_out.check_axis(op, dim, intrinsic, axis)?;
            }
        }
        traced.push((laid_out, &operand.loops[..]));
    }
    check_shared(op, &traced, true)
}
