//! Arrays in workgroup memory, which `ttg` calls memory descriptors. Each is a memref, in row-major order whatever its layout.

use super::blocks::scalars;
use super::memory::{Fill, Places, set_tokens};
use super::shapes::{gathered_indices, order, result_shape};
use super::tile::{self, Tile, team_of};
use super::types::{block_type, stored_type};
use crate::dialects::prelude::*;
use crate::syntax::OperandRef;
use ir::{Ordering, Scope, Space};

/// A bound on one allocation, far above what any chip has.
const MAX_BYTES: i64 = 1 << 28;

/// A memory descriptor, with the sizes and the element that its type states.
pub struct View<'t> {
    pub memref: MemRef,
    pub shape: &'t [i64],
    pub element: &'t Type,
}

fn array_type<'t>(op: &Operation, ty: &'t Type) -> Result<&'t Type> {
    let grow = |count: i64, &size: &i64| count.checked_mul(size).filter(|count| (1..=MAX_BYTES).contains(count));
    let fits = |array: &&Type| array.shape().iter().try_fold(1, grow).is_some();
    block_type(ty).filter(fits).ok_or_else(|| op.invalid(format!("needs a memory descriptor, not `{ty}`")))
}

impl<'t> View<'t> {
    pub fn operand(cx: &Lowering<'t>, op: &Operation, which: impl OperandRef) -> Result<View<'t>> {
        let array = array_type(op, cx.operands(op).type_of(which)?)?;
        let memref = MemRef::clone(&*cx.operands(op).memref(which)?);
        op.require(memref.rank() == array.shape().len(), "has a memory descriptor of another rank than its type's")?;
        Ok(View { memref, shape: array.shape(), element: array.element() })
    }

    /// The address of its first element.
    pub fn start(&self, b: &mut Builder) -> Result<Pointer> {
        self.memref.address(b, self.memref.offset)
    }

    /// Refuses the op, if it is reached, unless the elements lie one after another.
    pub fn require_dense(&self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        let b = &mut cx.b;
        let sizes = indexing::static_sizes(b, self.shape)?;
        let mut has_gaps = b.bool(false);
        for ((dense, &stride), &size) in
            indexing::row_major_strides(b, &sizes).into_iter().zip(&self.memref.strides).zip(self.shape)
        {
            let differs = if size > 1 { b.compare(Compare::Ne, dense, stride) } else { b.bool(false) };
            has_gaps = b.or(has_gaps, differs);
        }
        refusal::when(cx, has_gaps, op.unsupported("on a slice or a transpose of an array in workgroup memory"));
        Ok(())
    }

    fn places_at(&self, b: &mut Builder, shape: &[i64], indices: &[Values]) -> Result<Places> {
        let mut accesses = Vec::new();
        for index in indices {
            let position = self.memref.position(b, index)?;
            accesses.push(self.memref.address(b, position)?.access(None));
        }
        Ok(Places { shape: shape.to_vec(), element: self.element.clone(), accesses })
    }

    pub fn places(&self, cx: &mut Lowering, op: &Operation) -> Result<Places> {
        let team = team_of(cx, op)?;
        let registers = 0..team.registers(team::element_count(self.shape)?);
        let indices: Vec<Values> =
            registers.map(|register| tile::index_of(&mut cx.b, team, self.shape, register)).collect();
        self.places_at(&mut cx.b, self.shape, &indices)
    }

    /// The elements that the op's `indices` pick along its axis.
    fn gathered(&self, cx: &mut Lowering, op: &Operation, masks: Option<&[Value]>) -> Result<Places> {
        let indices = gathered_indices(cx, op, self.shape, masks)?;
        let shape = cx.operands(op).type_of("indices")?.shape();
        self.places_at(&mut cx.b, shape, &indices)
    }
}

/// A dense array of the op's result type from `start` on.
fn dense_result(cx: &mut Lowering, op: &Operation, start: Pointer) -> Result<MemRef> {
    let array = array_type(op, op.result_type()?)?;
    let sizes = indexing::static_sizes(&mut cx.b, array.shape())?;
    let element = stored_type(array.element())?.into();
    Ok(MemRef { base: start, ..MemRef::contiguous(&mut cx.b, start.buffer, start.space, &element, &sizes) })
}

/// A later pass lets arrays share memory, so their sum is not held against the chip's limit.
pub fn allocate(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let array = array_type(op, op.result_type()?)?;
    let sizes = indexing::static_sizes(&mut cx.b, array.shape())?;
    let element = stored_type(array.element())?.into();
    let memref =
        MemRef::allocate(&mut cx.b, cx.values.name(op.results[0].id), Space::Workgroup, &element, &sizes, true)?;
    if let Some(initial) = op.optional("value") {
        let values = Tile::operand(cx, op, initial)?;
        let view = View { memref: memref.clone(), shape: array.shape(), element: array.element() };
        view.places(cx, op)?.store(cx, team_of(cx, op)?, &values)?;
    }
    cx.set_result(op, memref)
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let places = View::operand(cx, op, "source")?.places(cx, op)?;
    places.load(&mut cx.b, &Fill::Zeros)?.set_result(cx, op)
}

/// Loads bytes that hold pairs of 4-bit elements along one dimension, and gives bytes with pairs along another.
pub fn load_repacked(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let source = View::operand(cx, op, "source")?;
    let shape = result_shape(op)?;
    let doubled = |from: &[i64], to: &[i64]| from.iter().zip(to).position(|(from, to)| 2 * from == *to);
    let fits = shape.len() == source.shape.len() && source.element.scalar()? == ir::Type::I8;
    let mismatch = || op.invalid("needs bytes, and a result with one size doubled and another halved");
    if !fits {
        return Err(mismatch());
    }
    let old_axis = doubled(source.shape, shape).ok_or_else(mismatch)?;
    let new_axis = doubled(shape, source.shape).ok_or_else(mismatch)?;
    let b = &mut cx.b;
    let mut bytes = Vec::new();
    for register in 0..team.registers(shape.iter().product()) {
        let mut first = tile::index_of(b, team, shape, register);
        let is_high = b.bits(first[old_axis], 0, ir::Type::BOOL);
        first[old_axis] = b.with_constant(Binary::ShrU, first[old_axis], 1);
        first[new_axis] = b.with_constant(Binary::Mul, first[new_axis], 2);
        let mut second = first.clone();
        second[new_axis] = b.with_constant(Binary::Add, first[new_axis], 1);
        let mut halves = Vec::new();
        for access in source.places_at(b, shape, &[first, second])?.accesses {
            let byte = b.load(access, ir::Type::I8, 1)[0];
            let [low, high] = [0, 4].map(|position| b.bits(byte, position, ir::Type::Int(4)));
            halves.push(b.select(is_high, high, low));
        }
        bytes.push(b.concat(&halves, ir::Type::I8));
    }
    Tile::of_numbers(shape, bytes).set_result(cx, op)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = Tile::operand(cx, op, "value")?;
    View::operand(cx, op, "target")?.places(cx, op)?.store(cx, team_of(cx, op)?, &values)
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let places = View::operand(cx, op, "source")?.gathered(cx, op, None)?;
    places.load(&mut cx.b, &Fill::Zeros)?.set_result(cx, op)
}

pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = Tile::operand(cx, op, "value")?;
    View::operand(cx, op, "target")?.gathered(cx, op, None)?.store(cx, team_of(cx, op)?, &values)
}

pub fn scatter_atomically(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let masks = Tile::optional_numbers(cx, op, "mask", cx.operands(op).type_of("indices")?.shape())?;
    let places = View::operand(cx, op, "target")?.gathered(cx, op, masks.as_deref())?.masked(cx, op)?;
    places.read_modify_write(cx, op, (Ordering::Relaxed, Scope::Workgroup))
}

/// Starts to copy `source` to the op's operand `target`. The chips write zeros where the mask does not hold.
pub fn copy_asynchronously(cx: &mut Lowering, op: &Operation, source: Places) -> Result<()> {
    let source = source.masked(cx, op)?;
    let fill = Fill::Zeros.unless_given(cx, op, &source.shape)?;
    let values = source.load(&mut cx.b, &fill)?;
    View::operand(cx, op, "target")?.places(cx, op)?.store_asynchronously(cx, team_of(cx, op)?, &values)?;
    set_tokens(cx, op)
}

/// The part of the operand `source` that has the result's shape and begins at `offsets`. Leading dimensions may be dropped.
fn set_part(cx: &mut Lowering, op: &Operation, offsets: &[Value]) -> Result<()> {
    let source = View::operand(cx, op, "source")?;
    let shape = array_type(op, op.result_type()?)?.shape();
    let dropped = source.shape.len().checked_sub(shape.len()).filter(|_| offsets.len() <= source.shape.len());
    let dropped = dropped.ok_or_else(|| op.invalid("has a result or offsets of too high a rank"))?;
    let b = &mut cx.b;
    let mut index = vec![b.index(0); source.shape.len()];
    for (start, &offset) in index.iter_mut().zip(offsets) {
        *start = b.resize(offset, ir::Type::I64, true);
    }
    let part = MemRef {
        offset: source.memref.position(b, &index)?,
        sizes: indexing::static_sizes(b, shape)?,
        strides: source.memref.strides[dropped..].into(),
        ..source.memref
    };
    cx.set_result(op, part)
}

pub fn part_at_operands(cx: &mut Lowering, op: &Operation) -> Result<()> {
    set_part(cx, op, &scalars(cx, op, "offsets")?)
}

pub fn part_at_constants(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let offsets: Vec<Value> = op.ints("offsets")?.into_iter().map(|offset| cx.b.index(offset)).collect();
    set_part(cx, op, &offsets)
}

pub fn transpose(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = View::operand(cx, op, "source")?.memref;
    let order = order(op, memref.rank())?;
    let permuted = |list: &[Value]| order.iter().map(|&dimension| list[dimension]).collect();
    cx.set_result(op, MemRef { sizes: permuted(&memref.sizes), strides: permuted(&memref.strides), ..memref.clone() })
}

/// A reshape, or a view of the same bytes as another type.
pub fn reinterpret(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = View::operand(cx, op, "source")?;
    source.require_dense(cx, op)?;
    let start = source.start(&mut cx.b)?;
    let memref = dense_result(cx, op, start)?;
    cx.set_result(op, memref)
}

/// Only its own program can reach a program's global scratch memory, so workgroup memory stands for it.
pub fn allocate_scratch(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let start = scratch(cx, op, op.int("nbytes")?)?;
    cx.set_result(op, start)
}

pub fn scratch(cx: &mut Lowering, op: &Operation, bytes: i64) -> Result<Pointer> {
    op.require((0..=MAX_BYTES).contains(&bytes), "asks for too many bytes")?;
    let size = [cx.b.index(bytes)];
    let memref = MemRef::allocate(&mut cx.b, "scratch memory", Space::Workgroup, &Type::int(8), &size, true)?;
    Ok(Pointer { space: MemorySpace::Global, ..memref.base })
}
