//! Arithmetic and comparison, with PyTorch's broadcasting and its promotion of types.

use super::outside_subset;
use crate::dialects::arith::{compare_floats, compare_ints};
use crate::dialects::prelude::*;
use ir::Type;

pub struct Operand {
    /// A number is a tensor of rank 0 here.
    pub tensor: Tensor,
    is_number: bool,
    ty: Type,
}

impl Operand {
    pub fn of(cx: &Lowering, op: &Operation, position: usize) -> Result<Operand> {
        let (tensor, is_number) = match cx.operands(op).get(position)? {
            Val::Tensor(tensor) => (Tensor::clone(&tensor), false),
            Val::Scalars(number) if number.len() == 1 => {
                (Tensor::splat(&cx.b.type_of(number[0]).into(), &[], &number), true)
            }
            _ => return Err(outside_subset(op, "on anything but tensors and numbers")),
        };
        Ok(Operand { ty: tensor.element.scalar()?, tensor, is_number })
    }

    /// The operand with the highest precedence decides the result's type.
    fn precedence(&self) -> impl Ord {
        (self.ty.is_float(), self.ty != Type::BOOL, !self.is_number, self.tensor.rank() > 0, self.ty.bits())
    }
}

/// Converts a number as PyTorch does.
pub fn cast(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = b.type_of(value);
    if to != Type::BOOL {
        return b.resize(value, to, from != Type::BOOL);
    }
    let zero = b.constant(from, 0);
    compare(b, "ne", value, zero)
}

fn compare(b: &mut Builder, name: &str, x: Value, y: Value) -> Value {
    match (b.type_of(x).is_float(), name) {
        (true, "ne") => compare_floats(b, "une", x, y),
        (true, _) => compare_floats(b, &format!("o{name}"), x, y),
        (false, "eq" | "ne") => compare_ints(b, name, x, y),
        (false, _) => compare_ints(b, &format!("s{name}"), x, y),
    }
}

/// The type that the op computes in. Python's float makes a tensor of integers `f32`, and so does a division.
fn promoted(operands: &[Operand], needs_float: bool) -> Type {
    let float = if operands.iter().all(|operand| operand.is_number) { Type::F64 } else { Type::F32 };
    let Some(first) = operands.iter().max_by_key(|operand| operand.precedence()) else { return float };
    let clashes = operands.iter().any(|other| other.precedence() == first.precedence() && other.ty != first.ty);
    let becomes_default_float = if first.ty.is_float() { first.is_number } else { needs_float };
    if becomes_default_float || clashes { float } else { first.ty }
}

/// The sizes that all operands are broadcast to.
fn broadcast(cx: &mut Lowering, op: &Operation, operands: &[Operand]) -> Result<Vec<Value>> {
    let mut sizes = vec![cx.b.index(1); operands.iter().map(|operand| operand.tensor.rank()).max().unwrap_or(0)];
    for operand in operands {
        for (size, &own) in sizes.iter_mut().rev().zip(operand.tensor.sizes.iter().rev()) {
            let is_one_so_far = cx.b.equals(*size, 1);
            let is_broadcast = cx.b.equals(own, 1);
            *size = cx.b.select(is_one_so_far, own, *size);
            let effective = cx.b.select(is_broadcast, *size, own);
            arrays::check_sizes(cx, op, &[effective], &[*size])?;
        }
    }
    Ok(sizes)
}

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = op.name.split('.').nth(2).unwrap_or_default();
    let operands = (0..op.operands.len()).map(|position| Operand::of(cx, op, position)).collect::<Result<Vec<_>>>()?;
    // Neither the condition of `where` nor the factor `alpha` affects the type.
    let deciding = if name == "where" { operands.get(1..) } else { operands.get(..2) };
    let deciding = deciding.unwrap_or(&operands);
    let common = promoted(deciding, matches!(name, "div" | "sqrt" | "exp" | "log" | "tanh"));
    let compares = matches!(name, "eq" | "ne" | "lt" | "le" | "gt" | "ge");
    let result = if compares { Type::BOOL } else { common };
    let element = |cx: &mut Lowering, index: &[Value]| {
        let mut values = Vec::new();
        for Operand { tensor, is_number, .. } in &operands {
            let mut own = Values::new();
            for (&at, &size) in index[index.len() - tensor.rank()..].iter().zip(&tensor.sizes) {
                // Clamping the index broadcasts a dimension of size 1.
                let last = cx.b.with_constant(Binary::Sub, size, 1);
                own.push(cx.b.binary(Binary::MinS, at, last));
            }
            let value = tensor.get(cx, &own)?[0];
            let value = if *is_number && !compares { value } else { cast(&mut cx.b, value, common) };
            values.push(cast(&mut cx.b, value, common.arithmetic()));
        }
        let value = compute(&mut cx.b, name, &values).ok_or_else(|| outside_subset(op, "with these operands"))?;
        Ok(Values::from_elem(cast(&mut cx.b, value, result), 1))
    };
    let val: Val = if operands.iter().all(|operand| operand.is_number) {
        element(cx, &[])?.into()
    } else {
        let sizes = broadcast(cx, op, &operands)?;
        Tensor::generate(cx, &result.into(), &sizes, element)?.into()
    };
    cx.set_result(op, val)
}

/// The op `name` of `values`, which have one type.
fn compute(b: &mut Builder, name: &str, values: &[Value]) -> Option<Value> {
    use Binary::*;
    let ty = b.type_of(*values.first()?);
    let either = |integer, float| if ty.is_float() { float } else { integer };
    let zero = b.number(ty, 0.0);
    let minus_one = b.number(ty, -1.0);
    Some(match (name, values) {
        ("add" | "sub", &[x, y, alpha]) | ("rsub", &[y, x, alpha]) => {
            let scaled = b.binary(either(Mul, FMul), y, alpha);
            compute(b, name.trim_start_matches('r'), &[x, scaled])?
        }
        ("add", &[x, y]) => b.binary(either(Add, FAdd), x, y),
        ("sub", &[x, y]) => b.binary(either(Sub, FSub), x, y),
        ("mul", &[x, y]) => b.binary(either(Mul, FMul), x, y),
        ("div", &[x, y]) => b.binary(FDiv, x, y),
        ("maximum", &[x, y]) => b.binary(either(MaxS, Maximum), x, y),
        ("minimum", &[x, y]) => b.binary(either(MinS, Minimum), x, y),
        ("eq" | "ne" | "lt" | "le" | "gt" | "ge", &[x, y]) => compare(b, name, x, y),
        ("where", &[condition, x, y]) => {
            let holds = cast(b, condition, Type::BOOL);
            b.select(holds, x, y)
        }
        ("__not__", &[x]) => compare(b, "eq", x, zero),
        ("neg", &[x]) => b.binary(either(Mul, FMul), x, minus_one),
        ("abs", &[x]) => {
            let negated = compute(b, "neg", values)?;
            b.binary(either(MaxS, Maximum), x, negated)
        }
        ("relu", &[x]) => b.binary(either(MaxS, Maximum), x, zero),
        ("sqrt", &[x]) => b.unary(Unary::Sqrt, x),
        ("exp", &[x]) => b.unary(Unary::Exp, x),
        ("log", &[x]) => b.unary(Unary::Log, x),
        ("tanh", &[x]) => b.unary(Unary::Tanh, x),
        _ => return None,
    })
}
