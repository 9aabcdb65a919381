//! Cooperative matrices. Which lane holds which element is not defined, so they are [`Fragment`]s.

use super::layout::Layout;
use super::memory::{Direction, Place};
use super::types::fragment;
use super::{bit_cases, environment, integer_operand};
use crate::dialects::arith::saturate::saturated;
use crate::dialects::hardware::fragment::{Fragment, multiply};

use crate::dialects::prelude::*;
use crate::syntax::OperandRef;
use std::rc::Rc;

pub static OPS: &[OpDef] = &[
    op("spirv.KHR.CooperativeMatrixLength", "", ": $cooperative_matrix_type result:i32", length),
    op(
        "spirv.KHR.CooperativeMatrixLoad",
        "pointer stride",
        "$pointer , $stride , $matrix_layout { , $memory_operand { , $alignment }? }? \
         : type($pointer) , type($stride) -> type(result)",
        load,
    ),
    op(
        "spirv.KHR.CooperativeMatrixStore",
        "pointer object stride",
        "$pointer , $object , $stride , $matrix_layout { , $memory_operand { , $alignment }? }? \
         : type($pointer) , type($object) , type($stride)",
        store,
    ),
    op(
        "spirv.KHR.CooperativeMatrixMulAdd",
        "a b c",
        "$a , $b , $c { , $matrix_operands }? : type($a) , type($b) -> type($c,result)",
        multiply_add,
    ),
];

/// An operand that is a cooperative matrix.
struct Matrix {
    fragment: Fragment,
    elements: Rc<[Value]>,
}

impl Matrix {
    fn of(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Matrix> {
        let fragment = fragment(cx, op, cx.operands(op).type_of(which)?)?;
        let elements = cx.operands(op).elements(which)?;
        op.require(elements.len() == fragment.elements_per_lane(), "has a matrix that does not fit its type")?;
        Ok(Matrix { fragment, elements })
    }
}

/// Fails unless each lane holds the same elements of the operand as of the result.
pub fn check_elementwise(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<()> {
    let from = Matrix::of(cx, op, which)?.fragment;
    let to = fragment(cx, op, op.result_type()?)?;
    op.require(from.rows == to.rows && from.columns == to.columns, "needs matrices of one shape")?;
    if from.operand == to.operand { Ok(()) } else { Err(op.unsupported("between matrices of different uses")) }
}

/// Lowers an elementwise op on `N` cooperative matrices of floats, or else of integers.
pub fn map_elements<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    is_float: bool,
    element: impl Fn(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    op.require(op.operands.len() == N, "has the wrong number of operands")?;
    let mut matrices = Vec::new();
    for &id in &op.operands {
        check_elementwise(cx, op, id)?;
        matrices.push(Matrix::of(cx, op, id)?);
    }
    let scalar = matrices[0].fragment.element;
    let agree = matrices.iter().all(|matrix| matrix.fragment.element == scalar);
    op.require(agree && scalar.is_float() == is_float, "cannot take matrices of these types")?;
    let operands_at = |at: usize| std::array::from_fn(|number| matrices[number].elements[at]);
    let results: Values = (0..matrices[0].elements.len()).map(|at| element(&mut cx.b, operands_at(at))).collect();
    cx.set_result(op, results)
}

fn length(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let fragment = fragment(cx, op, op.required_attr("cooperative_matrix_type", Attr::ty)?)?;
    let length = cx.b.constant(ir::Type::I32, fragment.elements_per_lane() as u64);
    cx.set_result(op, length)
}

/// Where a matrix lies in memory.
struct Storage {
    start: Pointer,
    stride_bytes: Value,
    by_columns: bool,
}

impl Storage {
    fn of(cx: &mut Lowering, op: &Operation, direction: Direction) -> Result<Storage> {
        let place = Place::of(cx, op, "pointer", direction)?;
        if place.memory_operand(cx, op, "memory_operand", "alignment")?.is_volatile {
            return Err(op.unsupported("with `Volatile`"));
        }
        let by_columns = match op.keyword("matrix_layout")? {
            "RowMajor" => false,
            "ColumnMajor" => true,
            layout => return Err(op.unsupported(format!("with the layout `{layout}`"))),
        };
        // The stride counts the pointer's elements, which need not be the matrix's.
        let element_bytes = Layout::of(cx, op, place.ty.pointee)?.size;
        let stride = integer_operand(cx, op, "stride", true)?;
        let stride_bytes = cx.b.with_constant(Binary::Mul, stride, element_bytes as i64);
        Ok(Storage { start: place.pointer, stride_bytes, by_columns })
    }
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let fragment = fragment(cx, op, op.result_type()?)?;
    let Storage { start, stride_bytes, by_columns } = Storage::of(cx, op, Direction::Read)?;
    let elements = fragment.load(&mut cx.b, start, stride_bytes, by_columns);
    cx.set_result(op, elements)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let matrix = Matrix::of(cx, op, "object")?;
    let Storage { start, stride_bytes, by_columns } = Storage::of(cx, op, Direction::Write)?;
    matrix.fragment.store(&mut cx.b, start, stride_bytes, by_columns, &matrix.elements);
    Ok(())
}

/// The op's `matrix_operands` say which integers are signed. Their types do not.
fn multiply_add(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let flags = bit_cases(op, "matrix_operands")?;
    let known = ["ASigned", "BSigned", "CSigned", "ResultSigned", "AccSat"];
    if let Some(flag) = flags.iter().find(|flag| !known.contains(flag)) {
        return Err(op.unsupported(format!("with `{flag}`")));
    }
    let mut a = Matrix::of(cx, op, "a")?;
    let mut b = Matrix::of(cx, op, "b")?;
    let c = Matrix::of(cx, op, "c")?;
    a.fragment.signed = flags.contains(&"ASigned");
    b.fragment.signed = flags.contains(&"BSigned");
    let input = a.fragment.element;
    let output = c.fragment.element;
    let inputs_are_known = ir::matrix::Input::of(input, b.fragment.element).is_some();
    let output_fits = if input.is_float() { output.is_float() } else { output == ir::Type::I32 };
    if !inputs_are_known || !output_fits {
        return Err(op.unsupported(format!("from {input} and {} to {output}", b.fragment.element)));
    }
    environment::check_product(cx, op, [a.fragment, b.fragment, c.fragment]);

    let saturates = flags.contains(&"AccSat");
    if saturates && !(flags.contains(&"CSigned") && flags.contains(&"ResultSigned") && output == ir::Type::I32) {
        return Err(op.unsupported("with `AccSat` on anything but signed sums"));
    }
    let zeros = vec![cx.b.constant(output, 0); c.elements.len()];
    let addends = if saturates { &zeros[..] } else { &c.elements[..] };
    let mut sums = multiply(cx, op, [(a.fragment, &a.elements), (b.fragment, &b.elements), (c.fragment, addends)])?;
    if saturates {
        for (sum, &addend) in sums.iter_mut().zip(c.elements.iter()) {
            *sum = saturated(&mut cx.b, Binary::Add, true, *sum, addend);
        }
    }
    cx.set_result(op, sums)
}
