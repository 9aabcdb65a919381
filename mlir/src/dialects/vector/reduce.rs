//! Reductions, scans and products.

use super::rearrange::column_major;
use super::shared;
use crate::dialects::arith;
use crate::dialects::iree_vector_ext::check_contraction;
use crate::dialects::prelude::*;
use crate::lower::FastMath;
use crate::lower::vector::{Shape, positions, row_major, should_share};
use crate::syntax::Signedness;

/// An operand of a loop nest: a vector, and the loop that indexes each of its dimensions.
#[derive(Clone)]
pub struct LoopVector {
    pub vector: Vector,
    pub loops: Vec<usize>,
}

impl LoopVector {
    pub fn new(vector: Vector, loops: &[usize]) -> LoopVector {
        LoopVector { vector, loops: loops.to_vec() }
    }

    /// Each dimension is indexed by the loop of the same number.
    pub fn identity(vector: Vector) -> LoopVector {
        LoopVector { loops: (0..vector.shape.len()).collect(), vector }
    }

    /// The element for the loops' `index`.
    pub fn at(&self, cx: &mut Lowering, index: &[Value]) -> Result<Value> {
        let own_index: Values = self.loops.iter().map(|&number| index[number]).collect();
        self.vector.at(cx, &own_index)
    }
}

/// Computes the next value of an element of the accumulator, from one element of each input and its last value.
pub type Step<'a> = dyn Fn(&mut Builder, &[Value], Value) -> Value + 'a;

/// Runs loops over `inputs` in row-major order. Those that `acc` does not run along reduce into it.
/// A mask has an element for each iteration, and skips those where it does not hold.
fn fold(
    cx: &mut Lowering,
    op: &Operation,
    mut inputs: Vec<LoopVector>,
    acc: LoopVector,
    mask: Option<Vector>,
    step: &Step,
) -> Result<Vector> {
    let sizes =
        loop_sizes(op, inputs.iter().chain([&acc]).map(|operand| (&operand.vector.shape[..], &operand.loops[..])))?;
    let masked = mask.is_some();
    let fast_math = FastMath::of(op);
    if let Some(mask) = mask {
        inputs.push(LoopVector::identity(mask.into_mask(op, &sizes)?));
    }
    let step: &Step = &|b, elements, last| {
        let next = step(b, elements, last);
        let next = fast_math.map_or(next, |flags| flags.apply(b, elements, next));
        if masked { b.select(elements[elements.len() - 1], next, last) } else { next }
    };
    if should_share(cx, &sizes) || shared::is_long(&sizes) {
        return Ok(Vector { val: shared::fold(cx, &sizes, &inputs, &acc, step)?.into(), ..acc.vector });
    }
    let positions_of = |operand: &LoopVector| loop_positions(&sizes, &operand.vector.shape, &operand.loops);
    let input_values: Vec<_> = inputs.iter().map(|input| input.vector.scalars(cx)).collect::<Result<_>>()?;
    let input_positions: Vec<_> = inputs.iter().map(positions_of).collect();
    let mut totals = acc.vector.scalars(cx)?.to_vec();
    for (iteration, position) in positions_of(&acc).into_iter().enumerate() {
        let inputs = input_values.iter().zip(&input_positions);
        let elements: Values = inputs.map(|(values, positions)| values[positions[iteration]]).collect();
        totals[position] = step(&mut cx.b, &elements, totals[position]);
    }
    Ok(Vector { val: totals.into(), ..acc.vector })
}

/// For each iteration of loops of these `sizes`, the position in an operand of the element that it uses.
pub fn loop_positions(sizes: &[i64], shape: &[i64], loops: &[usize]) -> Vec<usize> {
    let mut strides = Shape::from_elem(0, sizes.len());
    for (&number, stride) in loops.iter().zip(row_major(shape)) {
        strides[number] += stride;
    }
    positions(sizes, 0, &strides)
}

/// The sizes of the loops, from the shape of each operand and the loops that it runs along.
pub fn loop_sizes<'a>(op: &Operation, operands: impl Iterator<Item = (&'a [i64], &'a [usize])>) -> Result<Shape> {
    let mut sizes = Shape::new();
    for (shape, loops) in operands {
        op.require(shape.len() == loops.len(), "has an operand of the wrong rank")?;
        for (&number, &size) in loops.iter().zip(shape) {
            sizes.resize(sizes.len().max(number + 1), 0);
            if ![0, size].contains(&sizes[number]) {
                return Err(op.invalid(format!("has operands of {} and of {size} along d{number}", sizes[number])));
            }
            sizes[number] = size;
        }
    }
    op.require(!sizes.contains(&0), "has a loop that no operand runs along")?;
    Ok(sizes)
}

fn kind(op: &Operation, vector: &Vector) -> Result<Binary> {
    arith::combiner(op.optional_attr("kind", Attr::keyword)?.unwrap_or("add"), vector.element.scalar()?)
}

/// The identity element of `op`. That of a float sum is -0, which keeps a sum of -0s negative.
fn identity(b: &mut Builder, op: Binary, ty: ir::Type) -> Value {
    if op == Binary::FAdd { b.number(ty, -0.0) } else { arith::identity(b, op, ty) }
}

fn same_elements(op: &Operation, a: &Vector, b: &Vector) -> Result<()> {
    op.require(a.element == b.element, "needs operands of one element type")
}

pub fn fma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    let alike = op.operands.iter().all(|&id| cx.operands(op).type_of(id).is_ok_and(|operand| operand == ty));
    op.require(alike && ty.scalar()?.is_float(), "needs floats of its result's type")?;
    lower_elementwise(cx, op, |b, [x, y, z]| b.fma(x, y, z))
}

/// Combines `acc` and then each element of `source`, in order.
pub fn reduce_all(
    cx: &mut Lowering,
    op: &Operation,
    kind: Binary,
    source: Vector,
    acc: Option<Vector>,
    mask: Option<Vector>,
) -> Result<()> {
    let acc = match acc {
        Some(acc) => acc,
        None if mask.is_none() && !source.is_shared() => {
            let elements = source.scalars(cx)?;
            let total = elements.iter().copied().reduce(|total, next| cx.b.binary(kind, total, next));
            let total =
                total.map(|total| FastMath::of(op).map_or(total, |flags| flags.apply(&mut cx.b, &elements, total)));
            return cx.set_result(op, Vec::from_iter(total));
        }
        None => Vector::new(&[], &source.element, identity(&mut cx.b, kind, source.element.scalar()?)),
    };
    reduce_into(cx, op, kind, source, LoopVector::new(acc, &[]), mask)
}

fn reduce_into(
    cx: &mut Lowering,
    op: &Operation,
    kind: Binary,
    source: Vector,
    acc: LoopVector,
    mask: Option<Vector>,
) -> Result<()> {
    same_elements(op, &source, &acc.vector)?;
    let result =
        fold(cx, op, vec![LoopVector::identity(source)], acc, mask, &|b, next, total| b.binary(kind, total, next[0]))?;
    set_vector_results(cx, op, [result])
}

pub fn reduction(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let acc = op.optional("acc").map(|acc| Vector::of(cx, op, acc)).transpose()?;
    reduce_all(cx, op, kind(op, &source)?, source, acc, mask)
}

pub fn multi_reduction(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let acc = Vector::of(cx, op, "acc")?;
    let reduced = op.ints("reduction_dims")?;
    let kept: Vec<_> = (0..source.shape.len()).filter(|&dim| !reduced.contains(&(dim as i64))).collect();
    op.require(kept.len() + reduced.len() == source.shape.len(), "reduces a dimension that it does not have")?;
    reduce_into(cx, op, kind(op, &source)?, source, LoopVector::new(acc, &kept), mask)
}

/// For each of the op's `count` operands, the loop that each result of its indexing map is.
pub fn indexing_loops(op: &Operation, count: usize) -> Result<Vec<Vec<usize>>> {
    let loops = op.required_attr("iterator_types", Attr::array)?.len();
    let read = |map: &Attr| map.map().filter(|map| map.dims == loops)?.as_dims();
    let maps = op.required_attr("indexing_maps", Attr::array)?.iter().map(read).collect::<Option<Vec<_>>>();
    let maps = maps.filter(|maps| maps.len() == count);
    maps.ok_or_else(|| op.invalid("needs an indexing map for each operand, whose results are its loops"))
}

/// A step that combines the accumulator with the product of two inputs, which first widen to its type.
fn multiply_into(kind: Binary, inputs: &[LoopVector]) -> impl Fn(&mut Builder, &[Value], Value) -> Value + use<> {
    // The product of these is exact in `f32`, so fusing changes no bit.
    let is_exact = |factor: ir::Type| factor == ir::Type::F16 || factor.bits() <= 8;
    let fuses = kind == Binary::FAdd && inputs.iter().all(|input| input.vector.element.scalar().is_ok_and(is_exact));
    move |b, factors, total| {
        let ty = b.type_of(total);
        let [x, y] = [0, 1].map(|side| b.resize(factors[side], ty, true));
        if fuses && ty == ir::Type::F32 {
            return b.fma(x, y, total);
        }
        let product = b.binary(if ty.is_float() { Binary::FMul } else { Binary::Mul }, x, y);
        b.binary(kind, total, product)
    }
}

pub fn contract(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let loops = indexing_loops(op, 3)?;
    let mut operand = |number: usize| Vector::of(cx, op, number).map(|vector| LoopVector::new(vector, &loops[number]));
    let mut inputs = vec![operand(0)?, operand(1)?];
    let acc = operand(2)?;
    check_contraction(cx, op, &loops)?;
    let extends_by_zero = |LoopVector { vector: input, .. }: &LoopVector| {
        input.element != acc.vector.element && matches!(input.element.kind(), TypeKind::Int(_, Signedness::Unsigned))
    };
    if inputs.iter().any(extends_by_zero) {
        return Err(op.unsupported("with unsigned inputs that widen"));
    }
    let step = multiply_into(kind(op, &acc.vector)?, &inputs);
    for LoopVector { vector: input, .. } in &mut inputs {
        if input.is_shared() {
            let widened = shared::resized(input.tensor(cx)?, acc.vector.element.scalar()?)?;
            *input = Vector::new(&input.shape, &acc.vector.element, widened);
        }
    }
    let result = fold(cx, op, inputs, acc, mask, &step)?;
    set_vector_results(cx, op, [result])
}

pub fn outer_product(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let lhs = Vector::of(cx, op, "lhs")?;
    let rhs = Vector::of(cx, op, "rhs")?;
    let ty = vector_result_type(cx, op)?;
    let kind = kind(op, &lhs)?;
    let scalar = lhs.element.scalar()?;
    let acc = match op.optional("acc") {
        Some(acc) => Vector::of(cx, op, acc)?,
        None => Vector::new(&[], &lhs.element, identity(&mut cx.b, kind, scalar)).broadcast(cx, ty.shape())?,
    };
    same_elements(op, &lhs, &rhs)?;
    same_elements(op, &lhs, &acc)?;
    let loops: Vec<_> = (0..=rhs.shape.len()).collect();
    let inputs = vec![LoopVector::new(lhs, &[0]), LoopVector::new(rhs, &loops[1..])];
    // MLIR defines this sum of floats as a fused one.
    let step: &Step = match kind {
        Binary::FAdd => &|b, factors, total| b.fma(factors[0], factors[1], total),
        _ => &multiply_into(kind, &inputs),
    };
    let result = fold(cx, op, inputs, LoopVector::new(acc, &loops), mask, step)?;
    set_vector_results(cx, op, [result])
}

pub fn matrix_multiply(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let m = op.int("lhs_rows")?;
    let k = op.int("lhs_columns")?;
    let n = op.int("rhs_columns")?;
    let lhs = column_major(cx, op, 0, m, k)?;
    let rhs = column_major(cx, op, 1, k, n)?;
    let ty = vector_result_type(cx, op)?;
    op.require(ty.shape() == [m * n], "has the wrong result type")?;
    let zeros = Vector::new(&[], ty.element(), cx.b.constant(ty.scalar()?, 0)).broadcast(cx, &[n, m])?;
    // The loops are n, m and k, since all three matrices are column-major.
    let inputs = vec![LoopVector::new(lhs, &[2, 1]), LoopVector::new(rhs, &[0, 2])];
    let step = multiply_into(arith::combiner("add", ty.scalar()?)?, &inputs);
    let product = fold(cx, op, inputs, LoopVector::identity(zeros), None, &step)?;
    let result = product.reshaped(cx, ty.shape())?;
    set_vector_results(cx, op, [result])
}

/// An inclusive scan starts from the first element, and an exclusive one from the initial value.
pub fn scan(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let initial = Vector::of(cx, op, "initial")?;
    same_elements(op, &source, &initial)?;
    let dim = usize::try_from(op.int("reduction_dim")?).ok().filter(|&dim| dim < source.shape.len());
    let dim = dim.ok_or_else(|| op.invalid("scans a dimension that it does not have"))?;
    let mut others = source.shape.clone();
    let mut strides = row_major(&source.shape);
    let length = others.remove(dim) as usize;
    let stride = strides.remove(dim) as usize;
    op.require(others == initial.shape, "needs an initial value of its shape less the scanned dimension")?;
    let kind = kind(op, &source)?;
    let inclusive = op.flag("inclusive");
    let values = source.scalars(cx)?;
    let mut totals = initial.scalars(cx)?.to_vec();
    let mut scanned = values.to_vec();
    for (start, total) in positions(&others, 0, &strides).into_iter().zip(&mut totals) {
        if inclusive {
            *total = values[start];
        }
        scanned[start] = *total;
        for position in (1..length).map(|step| start + step * stride) {
            *total = cx.b.binary(kind, *total, values[if inclusive { position } else { position - stride }]);
            scanned[position] = *total;
        }
    }
    cx.set_results(op, &[scanned.into(), totals.into()])
}
