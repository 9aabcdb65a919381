//! Linalg's named elementwise ops, and the arithmetic that all its named ops are defined by.

use super::nest::{self, indexing_maps};
use crate::dialects::complex;
use crate::dialects::prelude::*;
use crate::syntax::AffineMap;

const UNARY: &[(&str, Unary)] = &[
    ("abs", Unary::Abs),
    ("acos", Unary::Acos),
    ("acosh", Unary::Acosh),
    ("asin", Unary::Asin),
    ("asinh", Unary::Asinh),
    ("atan", Unary::Atan),
    ("atanh", Unary::Atanh),
    ("ceil", Unary::Ceil),
    ("cos", Unary::Cos),
    ("erf", Unary::Erf),
    ("exp", Unary::Exp),
    ("floor", Unary::Floor),
    ("log", Unary::Log),
    ("log10", Unary::Log10),
    ("log1p", Unary::Log1p),
    ("log2", Unary::Log2),
    ("negf", Unary::Neg),
    ("round", Unary::Round),
    ("rsqrt", Unary::Rsqrt),
    ("sin", Unary::Sin),
    ("sqrt", Unary::Sqrt),
    ("tan", Unary::Tan),
    ("tanh", Unary::Tanh),
];

/// Converts an element to the type `to`.
pub fn cast(b: &mut Builder, value: &[Value], to: &Type, signed: bool) -> Result<Values> {
    let scalar = to.scalar()?;
    let mut converted: Values = value.iter().map(|&part| b.checked_resize(part, scalar, signed)).collect();
    if value.len() == 1 && matches!(to.kind(), TypeKind::Complex(_)) {
        converted.push(b.number(scalar, 0.0));
    }
    if to.scalar_count() != Some(converted.len() as u64) {
        return Err(Error::invalid(format!("this operand cannot be converted to `{to}`")));
    }
    Ok(converted)
}

/// Whether the op reads integers as signed when it converts them.
pub fn casts_signed(op: &Operation) -> Result<bool> {
    let is_unsigned = op.optional_attr("cast", Attr::keyword)? == Some("cast_unsigned");
    Ok(!is_unsigned && !op.name.ends_with("_unsigned"))
}

/// Computes linalg's function `name` of some elements.
pub fn apply(b: &mut Builder, name: &str, arguments: &[&[Value]]) -> Result<Values> {
    let numbers = if name == "select" { arguments.get(1..).unwrap_or_default() } else { arguments };
    let wrong = || Error::invalid(format!("linalg's `{name}` cannot take these operands"));
    let first = numbers.first().ok_or_else(wrong)?;
    let ty = b.type_of(first[0]);
    if numbers.iter().any(|number| b.type_of(number[0]) != ty || number.len() != first.len()) {
        return Err(wrong());
    }
    let scalar = |value| Ok(Values::from_elem(value, 1));
    match (name, arguments) {
        ("select", &[&[condition], x, y]) if b.type_of(condition) == ir::Type::BOOL => {
            Ok(x.iter().zip(y).map(|(&x, &y)| b.select(condition, x, y)).collect())
        }
        ("square", &[x]) => apply(b, "mul", &[x, x]),
        ("reciprocal", &[&[x]]) if ty.is_float() => {
            let one = b.number(ty, 1.0);
            scalar(b.binary(Binary::FDiv, one, x))
        }
        (_, &[&[x]]) if ty.is_float() => match UNARY.iter().find(|(known, _)| *known == name) {
            Some(&(_, unary)) => scalar(b.unary(unary, x)),
            None => Err(Error::unsupported(format!("warpcheck cannot run linalg's function `{name}`"))),
        },
        (_, &[&[x], &[y]]) => scalar(b.checked_binary(binary(name, ty).ok_or_else(wrong)?, x, y)),
        (_, &[&[x_re, x_im], &[y_re, y_im]]) if ty.is_float() => {
            let result = complex::arithmetic(b, name, [x_re, x_im], [y_re, y_im]).ok_or_else(wrong)?;
            Ok(Values::from_slice(&result))
        }
        _ => Err(wrong()),
    }
}

fn binary(name: &str, ty: ir::Type) -> Option<Binary> {
    let (float, integer) = match name {
        "add" if ty == ir::Type::BOOL => return Some(Binary::Or),
        "add" => (Some(Binary::FAdd), Some(Binary::Add)),
        "sub" => (Some(Binary::FSub), Some(Binary::Sub)),
        "mul" => (Some(Binary::FMul), Some(Binary::Mul)),
        "div" => (Some(Binary::FDiv), Some(Binary::DivS)),
        "div_unsigned" => (None, Some(Binary::DivU)),
        "max" | "max_signed" => (Some(Binary::Maximum), Some(Binary::MaxS)),
        "min" | "min_signed" => (Some(Binary::Minimum), Some(Binary::MinS)),
        "max_unsigned" => (Some(Binary::Maximum), Some(Binary::MaxU)),
        "min_unsigned" => (Some(Binary::Minimum), Some(Binary::MinU)),
        "powf" => (Some(Binary::Pow), None),
        _ => return None,
    };
    if ty.is_float() { float } else { integer }
}

/// The op's inputs and its one output, and the type of that one's elements.
pub fn operands<'a, 'm>(cx: &Lowering<'m>, op: &'a Operation) -> Result<([&'a [ValueId]; 2], &'m Type)> {
    op.require(op.group("outputs").len() == 1, "needs one output")?;
    Ok(([op.group("inputs"), op.group("outputs")], cx.operands(op).type_of("outputs")?.element()))
}

/// The op's indexing maps. By default each is the identity, and a scalar operand is broadcast.
fn maps(cx: &Lowering, op: &Operation) -> Result<Vec<AffineMap>> {
    if let Some(maps) = indexing_maps(op)? {
        return Ok(maps);
    }
    let dims = cx.operands(op).type_of("outputs")?.shape().len();
    let mut maps = Vec::new();
    for &id in &op.operands {
        let rank = cx.operands(op).type_of(id)?.shape().len();
        maps.push(AffineMap::projection(dims, 0..rank.min(dims)));
    }
    Ok(maps)
}

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (name, converts) = match op.name.trim_start_matches("linalg.") {
        "elementwise" => (op.keyword("kind")?, false),
        "elemwise_unary" => (op.optional_attr("fun", Attr::keyword)?.unwrap_or("exp"), true),
        "elemwise_binary" => (op.optional_attr("fun", Attr::keyword)?.unwrap_or("add"), true),
        name => (name, false),
    };
    let (operands, element) = operands(cx, op)?;
    let signed = casts_signed(op)?;
    nest::run(cx, op, operands, maps(cx, op)?, |cx, _, elements| {
        let convert =
            |input: &Values| if converts { cast(&mut cx.b, input, element, signed) } else { Ok(input.clone()) };
        let inputs: Vec<Values> = elements[..operands[0].len()].iter().map(convert).collect::<Result<_>>()?;
        Ok(vec![apply(&mut cx.b, name, &inputs.iter().map(|input| &input[..]).collect::<Vec<_>>())?])
    })
}

pub fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (operands, element) = operands(cx, op)?;
    let signed = casts_signed(op)?;
    op.require(operands[0].len() == 1, "needs one input")?;
    if cx.operands(op).type_of("inputs")?.element() != element {
        return nest::run(cx, op, operands, maps(cx, op)?, |cx, _, elements| {
            Ok(vec![cast(&mut cx.b, &elements[0], element, signed)?])
        });
    }
    let source = arrays::operand(cx, op, "inputs")?;
    super::set_output_to_view(cx, op, "outputs", &source)
}

pub fn fill(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ([inputs, _], element) = operands(cx, op)?;
    let value = cx.operands(op).elements("inputs")?;
    op.require(inputs.len() == 1, "needs one value")?;
    let sizes = arrays::operand(cx, op, "outputs")?.sizes;
    let filled = Tensor::splat(element, &sizes, &cast(&mut cx.b, &value, element, true)?);
    super::set_output_to_view(cx, op, "outputs", &filled)
}

/// Two rounds of a linear congruential generator on the index, scaled to lie between two bounds.
pub fn fill_randomly(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (operands, element) = operands(cx, op)?;
    let low = cx.operands(op).typed(0, ir::Type::F64)?;
    let high = cx.operands(op).typed(1, ir::Type::F64)?;
    let seed = cx.operands(op).typed(2, ir::Type::I32)?;
    nest::run(cx, op, operands, maps(cx, op)?, |cx, index, _| {
        let b = &mut cx.b;
        let mut random = seed;
        for &position in index {
            let position = b.resize(position, ir::Type::I32, true);
            let mixed = b.add(position, random);
            let scaled = b.with_constant(Binary::Mul, mixed, 1_103_515_245);
            random = b.with_constant(Binary::Add, scaled, 12345);
        }
        let [offset, unit] = [2_147_483_647.0, 2.328_306_4e-10].map(|number| b.number(ir::Type::F64, number));
        let width = b.binary(Binary::FSub, high, low);
        let random = b.resize(random, ir::Type::F64, true);
        let step = b.binary(Binary::FMul, width, unit);
        let steps = b.binary(Binary::FAdd, offset, random);
        let above = b.binary(Binary::FMul, steps, step);
        let value = b.binary(Binary::FAdd, above, low);
        Ok(vec![cast(b, &[value], element, true)?])
    })
}
