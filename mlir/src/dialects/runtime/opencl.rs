//! OpenCL's built-in functions, where a module only declares them. Their names are mangled, and so give their types' signs.

use super::libm;
use super::work_item::work_item;
use crate::dialects::arith::saturate::{clamp, clamped_integer, saturated, saturated_integer};
use crate::dialects::arith::{self, float_math, on_floats, on_ints, on_vectors};
use crate::dialects::hardware::{bit_ops, lanes, set_integer_result};
use crate::dialects::llvm::atomic::{self, MemoryOrder};
use crate::dialects::llvm::intrinsics::on_integer;
use crate::dialects::llvm::{library, memory};
use crate::dialects::math;
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Fenced, Op, Ordering, Scope, Update};

/// Lowers a call of the function `mangled`, if it is a known built-in.
pub fn call(cx: &mut Lowering, op: &Operation, mangled: &str) -> Option<Result<()>> {
    let rest = mangled.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let (name, parameters) = rest.split_at_checked(length.parse().ok()?)?;
    let signed = is_signed(parameters);
    if name.starts_with("get_") {
        return work_item(cx, op, name);
    }
    if name == "atomic_work_item_fence" {
        return Some(fence(cx, op));
    }
    if let Some(kind) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
        return atomic_function(cx, op, kind, signed).transpose();
    }
    let takes_floats = cx.operands(op).type_of(0usize).and_then(Type::scalar).is_ok_and(ir::Type::is_float);
    Some(match name {
        "barrier" | "work_group_barrier" => barrier(cx, op),
        "mem_fence" | "read_mem_fence" | "write_mem_fence" => {
            cx.b.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope: Scope::Workgroup, fenced: Fenced::ALL });
            Ok(())
        }
        "select" => select(cx, op),
        _ if let Some(kind) = name.strip_prefix("sub_group_") => return sub_group(cx, op, kind, signed).transpose(),
        _ if let Some(form) = name.strip_prefix("convert_") => convert(cx, op, form, signed),
        _ if name.starts_with("vload") || name.starts_with("vstore") => vector_access(cx, op, name),
        _ if takes_floats => float_function(name.trim_start_matches("native_").trim_start_matches("half_"))?(cx, op),
        _ => return integer_function(cx, op, name, signed),
    })
}

/// Whether the first parameter's numbers are signed. Its mangling may start with a pointer, qualifiers and a vector's length.
fn is_signed(parameters: &str) -> bool {
    let without_qualifiers =
        parameters.replace("_Atomic", "").replace("CLglobal", "").replace("CLlocal", "").replace("Dv", "");
    !without_qualifiers.trim_start_matches(|c: char| !c.is_ascii_lowercase()).starts_with(['h', 't', 'j', 'm', 'y'])
}

/// A barrier orders only the memory that its flags name.
fn barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let flags = cx.b.as_constant(cx.operands(op).scalar(0)?);
    let fenced = flags.map_or(Fenced::ALL, |flags| Fenced { workgroup: flags & 1 != 0, global: flags & 2 != 0 });
    cx.b.effect(Op::Barrier { fenced, counts_arrivals: false });
    Ok(())
}

/// `atomic_work_item_fence(flags, order, scope)`. An order or a scope that is no constant counts as the strongest.
pub fn fence(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ordering = match cx.b.as_constant(cx.operands(op).scalar(1)?) {
        Some(0) => return Ok(()),
        Some(2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        _ => Ordering::AcquireRelease,
    };
    let is_local = matches!(cx.b.as_constant(cx.operands(op).scalar(2)?), Some(0 | 1 | 4));
    let scope = if is_local { Scope::Workgroup } else { Scope::Device };
    cx.b.effect(Op::Fence { ordering, scope, fenced: Fenced::ALL });
    Ok(())
}

/// The atomics of OpenCL 1, which are relaxed.
fn atomic_function(cx: &mut Lowering, op: &Operation, kind: &str, signed: bool) -> Result<Option<()>> {
    let kind = match kind {
        "add" | "inc" => "add",
        "sub" | "dec" => "sub",
        "and" => "_and",
        "or" => "_or",
        "xor" => "_xor",
        "min" if !signed => "umin",
        "max" if !signed => "umax",
        "min" | "max" | "xchg" | "cmpxchg" => kind,
        _ => return Ok(None),
    };
    let ty = op.result_type()?.scalar()?;
    let pointer = cx.operands(op).pointer(0)?;
    pointer.check_alignment(&mut cx.b, ty.bytes().into(), None);
    let order = MemoryOrder::new(Ordering::Relaxed, Scope::Device);
    let value =
        if op.operands.len() > 1 { cx.operands(op).typed(op.operands.len() - 1, ty)? } else { cx.b.number(ty, 1.0) };
    let old = if kind == "cmpxchg" {
        let expected = cx.operands(op).typed(1, ty)?;
        atomic::for_each_scalar(&mut cx.b, pointer, Update::CompareExchange { expected }, &[value], order)
    } else {
        atomic::update(cx, op, pointer, order, kind, &[value])?
    };
    cx.set_result(op, old).map(Some)
}

fn sub_group(cx: &mut Lowering, op: &Operation, kind: &str, signed: bool) -> Result<Option<()>> {
    if kind == "barrier" {
        cx.b.effect(Op::SubgroupSync { whole: true });
        return Ok(Some(()));
    }
    let x = cx.operands(op).scalar(0)?;
    let pick = |float, signed_op, unsigned| {
        if cx.b.type_of(x).is_float() {
            float
        } else if signed {
            signed_op
        } else {
            unsigned
        }
    };
    let (combine, value) = match kind {
        "broadcast" | "shuffle" => {
            return lanes::set_result_from_lane(cx, op, &[x], cx.operands(op).scalar(1)?).map(Some);
        }
        "reduce_add" => (pick(FAdd, Add, Add), x),
        "reduce_min" => (pick(MinNum, MinS, MinU), x),
        "reduce_max" => (pick(MaxNum, MaxS, MaxU), x),
        "all" => (And, cx.b.is_nonzero(x)),
        "any" => (Or, cx.b.is_nonzero(x)),
        _ => return Ok(None),
    };
    let total = cx.b.reduce(combine, value, cx.execution.subgroup_size, 1);
    set_integer_result(cx, op, total).map(Some)
}

/// A vector's condition is the top bit of each lane.
fn select(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let is_vector = op.result_type()?.is_vector();
    op.require(cx.operands(op).type_of(0)? == cx.operands(op).type_of(1)?, "needs two values of one type")?;
    lower_elementwise(cx, op, |b, [otherwise, then, condition]| {
        let top = b.type_of(condition).bits() - 1;
        let holds = if is_vector { b.bits(condition, top, ir::Type::BOOL) } else { b.is_nonzero(condition) };
        b.select(holds, then, otherwise)
    })
}

/// `form` is a type, and then `_sat` and a rounding mode if it has them.
fn convert(cx: &mut Lowering, op: &Operation, form: &str, signed: bool) -> Result<()> {
    let from = cx.operands(op).type_of(0)?.scalar()?;
    let to = op.result_type()?.scalar()?;
    let to_signed = !form.starts_with('u');
    let rounding = match form.rsplit_once("_rt").map(|(_, mode)| mode) {
        Some("e") => Unary::RoundEven,
        _ if to.is_float() && form.contains("_rt") => return Err(op.unsupported(format!("of `convert_{form}`"))),
        Some("p") => Unary::Ceil,
        Some("n") => Unary::Floor,
        _ => Unary::Trunc,
    };
    lower_elementwise(cx, op, |b, [x]| match (from.is_float(), to.is_float()) {
        (true, false) => {
            let whole = b.unary(rounding, x);
            saturated_integer(b, whole, to, to_signed)
        }
        (false, false) if form.contains("_sat") => clamped_integer(b, x, signed, to, to_signed),
        _ => b.resize(x, to, signed),
    })
}

/// `vloadN(index, pointer)` and `vstoreN(value, index, pointer)`, also with `_half` in memory.
fn vector_access(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let is_load = name.starts_with("vload");
    let ty = if is_load { op.result_type()? } else { cx.operands(op).type_of(0)? };
    if name.contains("a_half") || name.contains("_rt") {
        return Err(op.unsupported(format!("of `{name}`")));
    }
    let stored = if name.contains("half") { ir::Type::F16 } else { ty.scalar()? };
    let count = cx.budget.scalar_count(ty)?;
    let index = memory::size(cx, op, usize::from(!is_load))?;
    let offset = cx.b.with_constant(Mul, index, count as i64 * i64::from(stored.bytes()));
    let pointer = cx.operands(op).pointer(1 + usize::from(!is_load))?.advanced(&mut cx.b, offset);
    pointer.check_alignment(&mut cx.b, stored.bytes().into(), None);
    if is_load {
        let scalar = ty.scalar()?;
        let loaded = cx.b.load(pointer.access(None), stored, count);
        let values: Vec<Value> = loaded.into_iter().map(|value| cx.b.resize(value, scalar, true)).collect();
        return cx.set_result(op, values);
    }
    let values: Vec<Value> =
        cx.operands(op).elements(0)?.iter().map(|&value| cx.b.resize(value, stored, true)).collect();
    cx.b.store(pointer.access(None), &values);
    Ok(())
}

fn float_function(name: &str) -> Option<LowerFn> {
    Some(match name {
        "min" => libm::find("fmin")?,
        "max" => libm::find("fmax")?,
        "clamp" => |cx, op| on_floats(cx, op, |b, operands| clamp(b, [MaxNum, MinNum], operands)),
        "mix" => |cx, op| {
            on_floats(cx, op, |b, [x, y, share]| {
                let difference = b.binary(FSub, y, x);
                b.fma(difference, share, x)
            })
        },
        "step" => |cx, op| on_floats(cx, op, float_math::step),
        "degrees" => |cx, op| on_floats(cx, op, |b, [x]| float_math::times(b, x, 1f64.to_degrees())),
        "radians" => |cx, op| on_floats(cx, op, |b, [x]| float_math::times(b, x, 1f64.to_radians())),
        "dot" => |cx, op| on_vectors(cx, op, |b, [x, y]| vec![dot(b, x, y)]),
        "length" | "fast_length" => |cx, op| on_vectors(cx, op, |b, [x]| vec![length(b, x)]),
        "distance" | "fast_distance" => |cx, op| on_vectors(cx, op, distance),
        "normalize" | "fast_normalize" => |cx, op| on_vectors(cx, op, normalize),
        "cross" => |cx, op| {
            op.require(
                matches!(cx.operands(op).type_of(0)?.shape(), [3 | 4]),
                "needs vectors of three or four components",
            )?;
            on_vectors(cx, op, cross)
        },
        "isnan" => |cx, op| classify(cx, op, "isnan"),
        "isinf" => |cx, op| classify(cx, op, "isinf"),
        "isfinite" => |cx, op| classify(cx, op, "isfinite"),
        "signbit" => |cx, op| classify(cx, op, "signbit"),
        _ => libm::find(name)?,
    })
}

/// Lowers C's test `name`. For a vector, OpenCL gives -1 where C gives 1.
fn classify(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    libm::find(name).expect("libm has it")(cx, op)?;
    let sign = if op.result_type()?.is_vector() { -1 } else { 1 };
    let result = cx.values.get(op.results[0].id)?.map(&mut |holds| cx.b.with_constant(Mul, holds, sign));
    cx.set_result(op, result)
}

fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let zero = b.number(b.type_of(x[0]), 0.0);
    x.iter().zip(y).fold(zero, |sum, (&x, &y)| b.fma(x, y, sum))
}

fn length(b: &mut Builder, x: &[Value]) -> Value {
    let square = dot(b, x, x);
    b.unary(Unary::Sqrt, square)
}

fn distance(b: &mut Builder, [x, y]: [&[Value]; 2]) -> Vec<Value> {
    let between = float_math::difference(b, x, y);
    vec![length(b, &between)]
}

/// A vector of zeros is left as it is.
fn normalize(b: &mut Builder, [x]: [&[Value]; 1]) -> Vec<Value> {
    let length = length(b, x);
    let zero = b.number(b.type_of(length), 0.0);
    let is_zero = b.compare(Compare::FEq, length, zero);
    let scale = |&component: &Value| {
        let scaled = b.binary(FDiv, component, length);
        b.select(is_zero, component, scaled)
    };
    x.iter().map(scale).collect()
}

/// A fourth component is zero.
fn cross(b: &mut Builder, [x, y]: [&[Value]; 2]) -> Vec<Value> {
    let mut product = float_math::cross(b, [x, y]);
    product.resize(x.len(), b.number(b.type_of(x[0]), 0.0));
    product
}

pub fn integer_function(cx: &mut Lowering, op: &Operation, name: &str, signed: bool) -> Option<Result<()>> {
    let [max, min, high] = if signed { [MaxS, MinS, MulHighS] } else { [MaxU, MinU, MulHighU] };
    let low_product = |b: &mut Builder, x, y| {
        let product = bit_ops::product_24(b, x, y, signed);
        b.bits(product, 0, b.type_of(x))
    };
    Some(match name {
        "min" => arith::integer(cx, op, min),
        "max" => arith::integer(cx, op, max),
        "mul_hi" => arith::integer(cx, op, high),
        "clamp" => on_ints(cx, op, |b, operands| clamp(b, [max, min], operands)),
        "abs" => on_integer(cx, op, |b, x| if signed { math::absolute(b, [x]) } else { x }),
        "abs_diff" => on_ints(cx, op, |b, [x, y]| bit_ops::distance(b, x, y, signed)),
        "add_sat" => on_ints(cx, op, |b, [x, y]| saturated(b, Add, signed, x, y)),
        "sub_sat" => on_ints(cx, op, |b, [x, y]| saturated(b, Sub, signed, x, y)),
        "hadd" | "rhadd" => libm::average(cx, op, signed, name == "rhadd"),
        "mul24" => on_ints(cx, op, |b, [x, y]| low_product(b, x, y)),
        "mad24" | "mad_hi" => on_ints(cx, op, |b, [x, y, z]| {
            let product = if name == "mad24" { low_product(b, x, y) } else { b.binary(high, x, y) };
            b.add(product, z)
        }),
        "bitselect" => on_ints(cx, op, |b, inputs| bit_ops::truth_table(b, inputs, 0b1101_1000)),
        "rotate" => on_ints(cx, op, |b, [x, amount]| {
            let width = i64::from(b.type_of(x).bits());
            let opposite = b.with_constant(Mul, amount, -1);
            let [left, right] = [(Shl, amount), (ShrU, opposite)].map(|(shift, by)| {
                let by = b.with_constant(And, by, width - 1);
                b.binary(shift, x, by)
            });
            b.or(left, right)
        }),
        "popcount" => library::intrinsic("ctpop")?(cx, op),
        "clz" => library::intrinsic("ctlz")?(cx, op),
        "ctz" => library::intrinsic("cttz")?(cx, op),
        "any" | "all" => cx.operands(op).elements(0usize).and_then(|lanes| {
            let b = &mut cx.b;
            let joined = lanes.iter().copied().reduce(|x, y| b.binary(if name == "any" { Or } else { And }, x, y));
            let top = joined.map(|joined| b.bits(joined, b.type_of(joined).bits() - 1, ir::Type::BOOL));
            set_integer_result(cx, op, top.ok_or_else(|| op.invalid("needs a number"))?)
        }),
        _ => return None,
    })
}
