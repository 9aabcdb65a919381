//! Moves a vector from or to memory. Every vector op that reads or writes a memref or a tensor comes down to this.

use super::reduce::LoopVector;
use crate::dialects::memref::check_stated_alignment;
use crate::dialects::prelude::*;
use crate::lower::vector::{Shape, index_of, positions, row_major, should_share};
use rustc_hash::FxHashSet;

/// How the elements of a vector are placed along one dimension of the memory.
#[derive(Clone)]
pub struct Placement {
    pub start: Value,
    /// The dimension of the vector whose index is added.
    pub along: Option<usize>,
    /// Indices that are added, with the dimensions of the vector that select among them.
    pub lookup: Option<LoopVector>,
    /// Whether an element past the end is masked off, rather than a fault.
    pub clipped: bool,
}

/// Where each element of a vector lies in memory.
pub struct Transfer {
    pub shape: Shape,
    pub placements: Vec<Placement>,
    /// Elements are masked off where one of these does not hold.
    pub masks: Vec<LoopVector>,
    /// Whether the last index runs on into the rows after its own.
    pub wraps: bool,
}

/// Elements that are consecutive in memory, and have the same mask.
struct Run {
    position: Value,
    mask: Option<Value>,
    /// Their positions in the vector.
    elements: Vec<usize>,
}

/// Where one element of the vector is in memory.
struct Location {
    indices: Values,
    /// `None` if the element is never masked off.
    mask: Option<Value>,
}

impl Placement {
    pub fn at(start: Value) -> Placement {
        Placement { start, along: None, lookup: None, clipped: false }
    }
}

impl Transfer {
    /// A vector whose dimensions are the last ones of the memory.
    pub fn minor(op: &Operation, starts: &[Value], shape: &[i64]) -> Result<Transfer> {
        let extra = shape.len().saturating_sub(starts.len());
        op.require(shape[..extra].iter().all(|&size| size == 1), "has a vector of a higher rank than its memory")?;
        let placement = |(dim, &start): (usize, _)| Placement {
            along: (dim + shape.len()).checked_sub(starts.len()),
            ..Placement::at(start)
        };
        Ok(Transfer::new(shape, starts.iter().enumerate().map(placement).collect()))
    }

    pub fn new(shape: &[i64], placements: Vec<Placement>) -> Transfer {
        Transfer { shape: shape.into(), placements, masks: Vec::new(), wraps: false }
    }

    /// Adds a mask that has an element for each of the vector's.
    pub fn masked(mut self, op: &Operation, mask: Vector) -> Result<Transfer> {
        self.masks.push(LoopVector::identity(mask.into_mask(op, &self.shape)?));
        Ok(self)
    }

    /// Reads from a memref or a tensor. `other`, a number or a vector, provides the elements that are masked off.
    pub fn read(&self, cx: &mut Lowering, op: &Operation, base: &Val, other: Option<&Vector>) -> Result<Vector> {
        let (element, sizes) = self.check_base(op, base)?;
        let is_valid_padding =
            |other: &Vector| other.element == element && (other.shape.is_empty() || other.shape == self.shape);
        op.require(other.is_none_or(is_valid_padding), "needs a padding of the type that it reads")?;
        let ty = Type::vector(&self.shape, element);
        self.check_stated_alignment(cx, op, base)?;
        let memory = memory_of(base);
        let padded = |cx: &mut Lowering, mask: Option<Value>, value, index: &[Value]| {
            let Some((mask, other)) = mask.zip(other) else { return Ok(value) };
            let other = other.at(cx, &index[..other.shape.len()])?;
            Ok(cx.b.select(mask, value, other))
        };
        let Some(memory) = memory.filter(|_| !should_share(cx, &self.shape)) else {
            return Vector::build(cx, &ty, &mut |cx, index| {
                let Location { indices, mask } = self.locate(cx, &sizes, index)?;
                let value = element_of(cx, base, &indices, mask)?;
                padded(cx, mask, value, index)
            });
        };
        let mut values = vec![Value::default(); cx.budget.scalar_count(&ty)?];
        for run in self.runs(cx, memory)? {
            let loaded = memory.load_at(&mut cx.b, run.position, run.elements.len(), run.mask)?;
            for (loaded, &at) in loaded.iter().zip(&run.elements) {
                let index = if run.mask.is_some() { index_of(&mut cx.b, &self.shape, at) } else { Values::new() };
                values[at] = padded(cx, run.mask, *loaded, &index)?;
            }
        }
        Ok(Vector::new(&self.shape, ty.element(), values))
    }

    /// Writes to a memref. For a tensor, the op's result is its operand `base` with the write applied.
    pub fn write(&self, cx: &mut Lowering, op: &Operation, base: Val, value: &Vector) -> Result<()> {
        let (element, _) = self.check_base(op, &base)?;
        op.require(element == value.element, "needs a vector of its memory's element type")?;
        self.check_stated_alignment(cx, op, &base)?;
        let updated = match base {
            Val::Tensor(_) => {
                let tensor = arrays::init(cx, op, "base")?;
                Some(Val::from(tensor.writable(cx)?))
            }
            _ => None,
        };
        let memory = memory_of(updated.as_ref().unwrap_or(&base)).expect("what is writable is in memory");
        if should_share(cx, &self.shape) {
            let sizes = indexing::static_sizes(&mut cx.b, &self.shape)?;
            parallel::for_each(cx, &sizes, |cx, index| {
                let Location { indices, mask } = self.locate(cx, &memory.sizes, index)?;
                let position = memory.checked_position(&mut cx.b, &indices, mask)?;
                let value = value.at(cx, index)?;
                memory.store_at(&mut cx.b, position, &[value], mask)
            })?;
        } else {
            let values = value.scalars(cx)?;
            let runs = self.runs(cx, memory)?;
            parallel::once(cx, |cx| {
                for run in &runs {
                    let values: Values = run.elements.iter().map(|&at| values[at]).collect();
                    memory.store_at(&mut cx.b, run.position, &values, run.mask)?;
                }
                Ok(())
            })?;
        }
        cx.set_results(op, updated.as_slice())
    }

    /// The element type and the sizes of `base`, which must have a dimension for each placement.
    fn check_base(&self, op: &Operation, base: &Val) -> Result<(Type, Values)> {
        let (element, sizes) = match base {
            Val::MemRef(memref) => (memref.element.clone(), memref.sizes.clone()),
            Val::Tensor(tensor) => (tensor.element.clone(), tensor.sizes.clone()),
            _ => return Err(op.invalid("needs a memref or a tensor")),
        };
        op.require(sizes.len() == self.placements.len(), "needs an index for each dimension of its memory")?;
        op.require(element.scalar_count() == Some(1), "needs memory that holds numbers")?;
        Ok((element, sizes))
    }

    /// An op's `alignment` holds for each element of a gather or a scatter, and otherwise for the address that the
    /// access starts at. An access that is masked off altogether needs none.
    fn check_stated_alignment(&self, cx: &mut Lowering, op: &Operation, base: &Val) -> Result<()> {
        if alignment::stated(op)?.is_none() {
            return Ok(());
        }
        let Val::MemRef(memref) = base else { return Ok(()) };
        let is_scattered = matches!(&*op.name, "vector.gather" | "vector.scatter");
        let mut is_any_present = cx.b.bool(self.masks.is_empty());
        if !self.masks.is_empty() {
            for position in 0..self.shape.iter().product::<i64>() as usize {
                cx.reserve(0)?;
                let index = index_of(&mut cx.b, &self.shape, position);
                let Location { indices, mask } = self.locate(cx, &memref.sizes, &index)?;
                if is_scattered {
                    check_stated_alignment(&mut cx.b, op, memref, &indices, mask)?;
                } else {
                    let is_present = mask.unwrap_or_else(|| cx.b.bool(true));
                    is_any_present = cx.b.or(is_any_present, is_present);
                }
            }
        }
        let starts: Values = self.placements.iter().map(|placement| placement.start).collect();
        check_stated_alignment(&mut cx.b, op, memref, &starts, Some(is_any_present))
    }

    fn locate(&self, cx: &mut Lowering, sizes: &[Value], index: &[Value]) -> Result<Location> {
        let mut indices = Values::new();
        let mut present = cx.b.bool(true);
        for mask in &self.masks {
            let holds = mask.at(cx, index)?;
            present = cx.b.and(present, holds);
        }
        for (placement, &size) in self.placements.iter().zip(sizes) {
            let mut at = placement.along.map_or(placement.start, |dim| cx.b.add(placement.start, index[dim]));
            if let Some(lookup) = &placement.lookup {
                let more = lookup.at(cx, index)?;
                let more = cx.b.resize(more, ir::Type::I64, true);
                at = cx.b.add(at, more);
            }
            if placement.clipped {
                let inside = cx.b.compare(Compare::LtS, at, size);
                present = cx.b.and(present, inside);
            }
            indices.push(at);
        }
        if self.wraps && sizes.len() > 1 {
            let strides = indexing::row_major_strides(&mut cx.b, sizes);
            let mut rest = indexing::dot(&mut cx.b, &indices, &strides);
            for dim in (1..sizes.len()).rev() {
                indices[dim] = cx.b.binary(Binary::RemU, rest, sizes[dim]);
                rest = cx.b.binary(Binary::DivU, rest, sizes[dim]);
            }
            indices[0] = rest;
        }
        let is_always_present = cx.b.as_constant(present) == Some(1);
        Ok(Location { indices, mask: if is_always_present { None } else { Some(present) } })
    }

    /// The dimension of the vector along which its elements are consecutive in `memory`.
    fn contiguous_dim(&self, cx: &Lowering, memory: &MemRef) -> Option<usize> {
        let (last, outer) = self.placements.split_last()?;
        let dim = last.along.filter(|_| cx.b.as_int(memory.strides[outer.len()]) == Some(1))?;
        let looks_up =
            |placement: &Placement| placement.lookup.as_ref().is_some_and(|lookup| lookup.loops.contains(&dim));
        let moves_others = self.placements.iter().any(looks_up) || outer.iter().any(|other| other.along == Some(dim));
        (!moves_others).then_some(dim)
    }

    /// Splits the vector into runs that are as long as they can be, and checks their bounds.
    fn runs(&self, cx: &mut Lowering, memory: &MemRef) -> Result<Vec<Run>> {
        let mut rows = self.shape.clone();
        let strides = row_major(&self.shape);
        let mut length = 1;
        let mut stride = 0;
        if let Some(dim) = self.contiguous_dim(cx, memory) {
            length = rows[dim];
            stride = strides[dim];
            rows[dim] = 1;
        }
        let locate = |cx: &mut Lowering, position| {
            let index = index_of(&mut cx.b, &self.shape, position);
            cx.reserve(0)?;
            self.locate(cx, &memory.sizes, &index)
        };
        let mut checked = FxHashSet::default();
        let mut check = |cx: &mut Lowering, location: &Location| {
            for (dim, &at) in location.indices.iter().enumerate() {
                if checked.insert((dim, at, location.mask)) {
                    memory.check_index(&mut cx.b, dim, at, location.mask);
                }
            }
        };
        // An unmasked box is in bounds if its first and last corners are.
        let is_box = self.masks.is_empty() && self.placements.iter().all(|p| !p.clipped && p.lookup.is_none());
        if is_box {
            for corner in [0, self.shape.iter().product::<i64>() as usize - 1] {
                let corner = locate(cx, corner)?;
                check(cx, &corner);
            }
        }
        let mut runs = Vec::new();
        for start in positions(&rows, 0, &strides) {
            let row = positions(&[length], start as i64, &[stride]);
            let located = if is_box { &row[..1] } else { &row };
            let located = located.iter().map(|&position| locate(cx, position)).collect::<Result<Vec<_>>>()?;
            let mut rest = &row[..];
            for group in located.chunk_by(|a, b| a.mask == b.mask) {
                let elements = rest.split_off(..if is_box { row.len() } else { group.len() }).unwrap_or_default();
                if !is_box {
                    check(cx, &group[0]);
                    check(cx, &group[group.len() - 1]);
                }
                runs.push(Run {
                    position: memory.position(&mut cx.b, &group[0].indices)?,
                    mask: group[0].mask,
                    elements: elements.into(),
                });
            }
        }
        Ok(runs)
    }
}

fn memory_of(base: &Val) -> Option<&MemRef> {
    match base {
        Val::MemRef(memref) => Some(memref),
        Val::Tensor(tensor) => tensor.memory(),
        _ => None,
    }
}

/// One element, where `mask` holds. A tensor that is not in memory is asked for just that one.
fn element_of(cx: &mut Lowering, base: &Val, indices: &[Value], mask: Option<Value>) -> Result<Value> {
    let tensor = match (memory_of(base), base) {
        (Some(memory), _) => {
            let position = memory.checked_position(&mut cx.b, indices, mask)?;
            return Ok(memory.load_at(&mut cx.b, position, 1, mask)?[0]);
        }
        (None, Val::Tensor(tensor)) => tensor,
        _ => unreachable!("the base was checked"),
    };
    let wanted = mask.unwrap_or_else(|| cx.b.bool(true));
    let zero = cx.b.constant(tensor.element.scalar()?, 0);
    Ok(tensor.get_or(cx, indices, wanted, &[zero])?[0])
}
