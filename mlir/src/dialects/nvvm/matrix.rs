//! `mma.sync` and its tile loads and stores, and the older `wmma` ops, all on packed registers.

use crate::dialects::hardware::fragment::{self, Fragment};
use crate::dialects::hardware::matrix::Product;
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::hardware::{check_target, ldmatrix, packed};
use crate::dialects::prelude::*;
use ir::matrix::{Family, Input, Operand};
use ir::{Chips, Generation};

/// The attribute with the first of these names that the op has. Generic and custom form do not agree on them.
fn keyword<'a>(op: &'a Operation, names: &[&str]) -> Result<Option<&'a str>> {
    names.iter().find(|name| op.attr(name).is_some()).map(|name| op.keyword(name)).transpose()
}

fn unpack(cx: &mut Lowering, registers: &[ValueId], to: ir::Type) -> Result<Vec<Value>> {
    let registers = Val::flatten(&cx.values.get_all(registers)?);
    Ok(packed::reinterpret_bits(&mut cx.b, &registers, to))
}

pub fn mma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let shape =
        op.required_attr("shape", |attr| Some([attr.get("m")?.int()?, attr.get("n")?.int()?, attr.get("k")?.int()?]))?;
    let mut input = |group, attr| {
        let own = PtxType { scalar: cx.operands(op).type_of(group)?.scalar()?, signed: true, lanes: 1 };
        let ty = keyword(op, &[attr])?.map_or(Ok(own), |name| PtxType::of_element(op, name))?;
        Result::Ok((unpack(cx, op.group(group), ty.scalar)?, ty.signed))
    };
    let (a, signed_a) = input("a", "multiplicandAPtxType")?;
    let (b, signed_b) = input("b", "multiplicandBPtxType")?;
    let c = Val::flatten(&cx.values.get_all(op.group("c"))?);
    let saturates = keyword(op, &["intOverflowBehavior", "int_overflow"])? == Some("satfinite");
    let sums = MmaSync { shape, signed: [signed_a, signed_b], saturates }.run(cx, op, [a, b, c])?;
    packed::set_packed_result(cx, op, &sums)
}

/// Reads `m16n8k16`.
pub fn shape_in(word: &str) -> Option<[i64; 3]> {
    let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
    let (n, k) = rest.split_once('k')?;
    let [m, n, k] = [m, n, k].map(|size| size.parse::<u16>().ok().map(i64::from));
    Some([m?, n?, k?])
}

pub struct MmaSync {
    pub shape: [i64; 3],
    /// How the integers of A and of B are read.
    pub signed: [bool; 2],
    pub saturates: bool,
}

impl MmaSync {
    /// The lane's elements of the result, given those of A, B and C.
    pub fn run(self, cx: &mut Lowering, op: &Operation, operands: [Vec<Value>; 3]) -> Result<Vec<Value>> {
        let mut product = Product::new(cx, op, Family::MmaSync, self.shape, operands)?;
        product.signed = self.signed;
        match product.signature.input {
            Input::F32 => product.signature.input = Input::Tf32,
            Input::F16 if self.shape == [8, 8, 4] => return Err(op.unsupported("in Volta's shape")),
            _ => {}
        }
        if self.saturates { product.run_saturating(cx, op) } else { product.run(cx, op) }
    }
}

/// Whether the op's 8×8 tiles of 16-bit numbers are transposed.
fn is_transposed(op: &Operation) -> Result<bool> {
    match keyword(op, &["eltType", "element_type"])? {
        None | Some("b16") => Ok(op.keyword("layout")? == "col"),
        Some(other) => Err(op.unsupported(format!("on `{other}`"))),
    }
}

pub fn load_tiles(cx: &mut Lowering, op: &Operation) -> Result<()> {
    ldmatrix::load(cx, op, cx.operands(op).pointer("rows")?, op.int("num")?, is_transposed(op)?)
}

pub fn store_tiles(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let rows = cx.operands(op).pointer("rows")?;
    let halves = unpack(cx, op.group("values"), ir::Type::I16)?;
    ldmatrix::store(cx, op, rows, &halves, is_transposed(op)?)
}

/// The fragment of a `wmma` operand whose element type is in one of the attributes `names`.
fn wmma_fragment(cx: &mut Lowering, op: &Operation, operand: Operand, names: &[&str]) -> Result<Fragment> {
    check_target(cx, op, Chips::nvidia_from(Generation::Volta));
    let name = keyword(op, names)?.ok_or_else(|| op.invalid("needs an element type"))?;
    let PtxType { scalar: element, signed, .. } = PtxType::of_element(op, name)?;
    let shape = match operand {
        Operand::A => [op.int("m")?, op.int("k")?],
        Operand::B => [op.int("k")?, op.int("n")?],
        Operand::C => [op.int("m")?, op.int("n")?],
    };
    if element.bits() < 8 {
        return Err(op.unsupported(format!("on {element}")));
    }
    let mut fragment = Fragment::new(cx, op, operand, shape, element)?;
    fragment.signed = signed;
    Ok(fragment)
}

/// How many numbers a lane's registers hold. Those of an `f16` input hold 16 whatever its shape, some of them twice.
fn register_elements(fragment: &Fragment) -> usize {
    if fragment.element == ir::Type::F16 && fragment.operand != Operand::C { 16 } else { fragment.elements_per_lane() }
}

/// Where a matrix is in memory.
struct MatrixAddress {
    start: Pointer,
    /// The bytes from one row, or column, to the next.
    stride: Value,
    by_columns: bool,
}

impl MatrixAddress {
    fn of(cx: &mut Lowering, op: &Operation, fragment: &Fragment) -> Result<MatrixAddress> {
        let stride = cx.b.resize(cx.operands(op).typed("stride", ir::Type::I32)?, ir::Type::I64, true);
        let stride = cx.b.with_constant(Binary::Mul, stride, fragment.element.bytes().into());
        let start = cx.operands(op).pointer("start")?;
        fragment.check_wmma_alignment(&mut cx.b, start, stride);
        Ok(MatrixAddress { start, stride, by_columns: op.keyword("layout")? == "col" })
    }
}

const ELEMENT: &[&str] = &["eltype", "element_type"];

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let operand = match keyword(op, &["frag", "fragment"])? {
        Some("a") => Operand::A,
        Some("b") => Operand::B,
        _ => Operand::C,
    };
    let fragment = wmma_fragment(cx, op, operand, ELEMENT)?;
    let MatrixAddress { start, stride, by_columns } = MatrixAddress::of(cx, op, &fragment)?;
    let elements = fragment.load(&mut cx.b, start, stride, by_columns);
    let values: Vec<_> = elements.into_iter().cycle().take(register_elements(&fragment)).collect();
    packed::set_packed_result(cx, op, &values)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let fragment = wmma_fragment(cx, op, Operand::C, ELEMENT)?;
    let MatrixAddress { start, stride, by_columns } = MatrixAddress::of(cx, op, &fragment)?;
    let values = unpack(cx, op.group("values"), fragment.element)?;
    op.require(values.len() == register_elements(&fragment), "has the wrong number of registers")?;
    fragment.store(&mut cx.b, start, stride, by_columns, &values);
    Ok(())
}

pub fn multiply(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = &["eltypeA", "element_type_a"];
    let output = &["eltypeB", "element_type_b"];
    let a = wmma_fragment(cx, op, Operand::A, input)?;
    let b = wmma_fragment(cx, op, Operand::B, input)?;
    let c = wmma_fragment(cx, op, Operand::C, output)?;
    // The operands are the registers of all three, one after another.
    let mut bytes = unpack(cx, &op.operands, ir::Type::I8)?.into_iter();
    let [a_values, b_values, c_values] = [a, b, c].map(|fragment| {
        let own: Vec<_> =
            bytes.by_ref().take(register_elements(&fragment) * fragment.element.bytes() as usize).collect();
        let mut values = packed::reinterpret_bits(&mut cx.b, &own, fragment.element);
        values.truncate(fragment.elements_per_lane());
        values
    });
    let sums = fragment::multiply(cx, op, [(a, &a_values), (b, &b_values), (c, &c_values)])?;
    packed::set_packed_result(cx, op, &sums)
}
