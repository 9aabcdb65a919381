//! The `llvm.amdgcn` intrinsics that have no op of the `rocdl` dialect, or other operands than theirs.

use super::kernarg;
use crate::dialects::arith::{self, float_math, on_floats, on_ints};
use crate::dialects::hardware::amd_lanes::{self, Dpp};
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{address_space, amd_mode, bit_ops, check_target, immediate, lanes, packed, respelled};
use crate::dialects::hardware::{transfer, with_constants};
use crate::dialects::llvm::atomic::{self, MemoryOrder};
use crate::dialects::llvm::{library, pointer};
use crate::dialects::prelude::*;
use crate::dialects::rocdl;
use crate::dialects::scalars::{I8, I16, I32, I64};
use Binary::*;
use ir::{Chips, Ordering, Scope, Space};

/// Lowers a call of `llvm.amdgcn.{name}`, if it is known.
pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    if name == "s.memtime" || name == "s.memrealtime" {
        return Some(crate::dialects::hardware::clock::intrinsic(cx, op));
    }
    let parts: Vec<&str> = name.split('.').collect();
    let Some(lowered) = control_flow(cx, op, &parts).transpose() else {
        let own = pointers(cx, op, &parts).or_else(|| lane_ops(cx, op, &parts)).or_else(|| numbers(cx, op, &parts));
        return own.inspect(|_| check_target(cx, op, Chips::AMD)).or_else(|| rocdl::intrinsic(cx, op, name));
    };
    Some(lowered)
}

/// The intrinsics by which llc marks structured branches. On a chip they pass masks of lanes. Here each lane holds only
/// its own bit.
fn control_flow(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Result<Option<()>> {
    let holds = |cx: &mut Lowering, position: usize| cx.operands(op).scalar(position).map(|it| cx.b.is_nonzero(it));
    match parts {
        ["if", "break", ..] => {
            let leaves = holds(cx, 0)?;
            let has_left = holds(cx, 1)?;
            let either = cx.b.or(leaves, has_left);
            let mask = cx.b.bits(either, 0, op.result_type()?.scalar()?);
            cx.set_result(op, mask)
        }
        // Each gives whether the lane enters, and the mask of those that do not.
        ["if" | "else", ..] => {
            let enters = holds(cx, 0)?;
            let skips = cx.b.not(enters);
            let mask = cx.b.bits(skips, 0, if parts.get(1) == Some(&"i32") { I32 } else { I64 });
            cx.set_result(op, Val::Aggregate([enters.into(), mask.into()].into()))
        }
        ["loop", ..] => holds(cx, 0).and_then(|has_left| cx.set_result(op, has_left)),
        ["end", "cf", ..] => Ok(()),
        ["unreachable"] => {
            crate::dialects::cf::report_unreachable(&mut cx.b);
            Ok(())
        }
        _ => return Ok(None),
    }
    .map(Some)
}

fn pointers(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    let is_in = |cx: &mut Lowering, space| {
        let holds = address_space::is_in(cx, cx.operands(op).pointer(0)?, space)?;
        cx.set_result(op, holds)
    };
    Some(match *parts {
        ["implicitarg", "ptr"] => kernarg::implicit_arguments(cx, op),
        ["dispatch", "ptr"] => kernarg::dispatch_packet(cx, op),
        ["kernarg", "segment", "ptr"] => kernarg::segment(cx, op),
        ["is", "shared"] => is_in(cx, Space::Workgroup),
        ["is", "private"] => is_in(cx, Space::Private),
        ["addrspacecast", "nonnull", ..] => pointer::space_cast(cx, op),
        ["global" | "flat", "atomic", kind, ..] | ["ds", kind @ ("fadd" | "fmin" | "fmax"), ..] => {
            older_atomic(cx, op, kind)
        }
        ["atomic", "inc", ..] => older_atomic(cx, op, "uinc_wrap"),
        ["atomic", "dec", ..] => older_atomic(cx, op, "udec_wrap"),
        ["raw", "buffer", "load", "lds" | "format", ..] | ["raw", "buffer", "store", "format", ..] => return None,
        ["raw", "buffer", "load", ..] => access_by_words(cx, op, 0),
        ["raw", "buffer", "atomic", "cmpswap", ..] => access_by_words(cx, op, 2),
        ["raw", "buffer", ..] => access_by_words(cx, op, 1),
        _ => return None,
    })
}

/// The intrinsics that `atomicrmw` has replaced.
fn older_atomic(cx: &mut Lowering, op: &Operation, kind: &str) -> Result<()> {
    op.require(matches!(kind, "fadd" | "fmin" | "fmax" | "uinc_wrap" | "udec_wrap"), "has an unknown kind")?;
    let order = MemoryOrder::new(Ordering::Relaxed, Scope::Device);
    let old = atomic::update(cx, op, cx.operands(op).pointer(0)?, order, kind, &cx.operands(op).elements(1)?)?;
    cx.set_result(op, old)
}

/// An access through a resource that is four words, at `position`: an address of 48 bits, a stride, a length and flags.
fn access_by_words(cx: &mut Lowering, op: &Operation, position: usize) -> Result<()> {
    let [low, high, bytes, _] = packed::unpack(cx, op, position, I32)?[..] else {
        return Err(cx.operands(op).mistyped(position, "four words"));
    };
    let stride = cx.b.bits(high, 16, ir::Type::Int(14));
    let is_strided = cx.b.is_nonzero(stride);
    refusal::when(cx, is_strided, op.unsupported("with a stride"));
    let address = cx.b.concat(&[low, high], I64);
    let address = cx.b.with_constant(And, address, (1 << 48) - 1);
    let start = Pointer::from_address(&mut cx.b, address, MemorySpace::Global);
    let mut pointer = transfer::resource(cx, op, start, bytes, true);
    for offset in [position + 1, position + 2] {
        let bytes = cx.operands(op).typed(offset, I32)?;
        pointer = transfer::advance(&mut cx.b, pointer, bytes);
    }
    transfer::access_resource(cx, op, pointer)
}

fn lane_ops(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    Some(match *parts {
        ["icmp" | "fcmp", ..] => compare_lanes(cx, op),
        ["inverse", "ballot", ..] => cx.operands(op).scalar(0usize).and_then(|mask| {
            read_register(cx, op, Chips::AMD, |b| {
                let lane = b.lane_id();
                lanes::is_in(b, mask, lane)
            })
        }),
        ["writelane", ..] => write_lane(cx, op),
        ["ds", "permute"] => push_to_lanes(cx, op),
        ["mov", "dpp", ..] => move_by_dpp(cx, op),
        ["permlane16", "swap" | "var", ..] => return None,
        ["mov", "dpp8", ..] | ["permlane64" | "permlane16", ..] | ["wave", "shuffle", ..] => permute(cx, op, parts),
        ["wave", "reduce", kind, ..] => {
            let kinds = [("add", Add), ("and", And), ("or", Or), ("xor", Xor), ("min", MinS), ("max", MaxS)];
            let more = [("umin", MinU), ("umax", MaxU), ("fadd", FAdd), ("fmin", MinNum), ("fmax", MaxNum)];
            let (_, combine) = kinds.into_iter().chain(more).find(|&(name, _)| name == kind)?;
            super::device::reduce(cx, op, combine)
        }
        _ => return None,
    })
}

/// The ballot of a comparison, whose predicate has LLVM's number.
fn compare_lanes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let x = cx.operands(op).scalar(0)?;
    let y = cx.operands(op).typed(1, cx.b.type_of(x))?;
    const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    let number = immediate(cx, op, 2, "predicate")? as usize;
    let holds = match cx.b.type_of(x).is_float() {
        true => arith::FLOAT_PREDICATES.get(number).map(|it| arith::compare_floats(&mut cx.b, it, x, y)),
        false => INTEGER_PREDICATES.get(number.wrapping_sub(32)).map(|it| arith::compare_ints(&mut cx.b, it, x, y)),
    };
    let holds = holds.ok_or_else(|| op.invalid("has an unknown predicate"))?;
    read_register(cx, op, Chips::AMD, |b| b.ballot(holds))
}

fn write_lane(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let chosen = cx.b.with_constant(RemU, cx.operands(op).typed(1, I32)?, cx.execution.subgroup_size.into());
    let lane = cx.b.lane_id();
    let lane = cx.b.bits(lane, 0, I32);
    let is_chosen = cx.b.compare(Compare::Eq, lane, chosen);
    let written = control::select(cx, is_chosen, &cx.operands(op).get(0)?, &cx.operands(op).get(2)?)?;
    cx.set_result(op, written)
}

/// `ds_permute`: each lane sends its value to the lane at a quarter of its address. The highest sender wins.
fn push_to_lanes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let size = i64::from(cx.execution.subgroup_size);
    let address = cx.operands(op).typed(0, I32)?;
    let value = cx.operands(op).typed(1, I32)?;
    let b = &mut cx.b;
    let target = with_constants(b, address, &[(ShrU, 2), (RemU, size)]);
    let lane = b.lane_id();
    let lane = b.bits(lane, 0, I32);
    let mut received = b.int(I32, 0);
    for sender in 0..size {
        let sender = b.index(sender);
        let (its_target, is_active) = b.shuffle(target, sender);
        let (its_value, _) = b.shuffle(value, sender);
        let is_for_this = b.compare(Compare::Eq, its_target, lane);
        let arrives = b.and(is_active, is_for_this);
        received = b.select(arrives, its_value, received);
    }
    cx.set_result(op, received)
}

/// `mov.dpp` is `update.dpp` whose old value is its source.
fn move_by_dpp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let field = |position| immediate(cx, op, position, "dpp");
    let dpp = Dpp { control: field(1)?, row_mask: field(2)?, bank_mask: field(3)?, bound_ctrl: field(4)? != 0 };
    let source = op.operands.get(..1).ok_or_else(|| op.invalid("has too few operands"))?;
    dpp.lower(cx, &respelled(op, "llvm.call", &[&source.repeat(2)], Vec::new()))
}

fn permute(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Result<()> {
    let lane = cx.b.lane_id();
    let (position, source) = match parts[0] {
        "permlane64" => (0, cx.b.with_constant(Xor, lane, if cx.execution.subgroup_size == 64 { 32 } else { 0 })),
        "permlane16" => (1, amd_lanes::selected_in_row(cx, op, false)?),
        "wave" => (0, cx.operands(op).typed(1, I32)?),
        // Three bits for each lane of a group of eight.
        _ => {
            let selectors = cx.b.index(immediate(cx, op, 1, "selectors")?);
            let shift = with_constants(&mut cx.b, lane, &[(And, 7), (Mul, 3)]);
            let selector = cx.b.binary(ShrU, selectors, shift);
            let selector = cx.b.with_constant(And, selector, 7);
            let first = cx.b.with_constant(And, lane, !7);
            (0, cx.b.or(first, selector))
        }
    };
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements(position)?, source)
}

fn numbers(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    let is_signed = parts.get(1).is_some_and(|ty| ty.starts_with('i'));
    Some(match *parts {
        ["s", "setreg"] => amd_mode::set_register(cx, op),
        ["perm"] => on_words(cx, op, permute_bytes),
        [name @ ("alignbyte" | "alignbit")] => on_words(cx, op, |b, [high, low, amount]| {
            let both = b.concat(&[low, high], I64);
            let amount = b.bits(amount, 0, I64);
            let amount = with_constants(b, amount, &[(Mul, if name == "alignbyte" { 8 } else { 1 }), (And, 31)]);
            let shifted = b.binary(ShrU, both, amount);
            b.bits(shifted, 0, I32)
        }),
        [name @ ("ubfe" | "sbfe"), "i32"] => on_words(cx, op, |b, [x, offset, width]| {
            let [offset, width] = [offset, width].map(|count| b.with_constant(And, count, 31));
            let shifted = b.binary(if name == "sbfe" { ShrS } else { ShrU }, x, offset);
            let all = b.int(I32, -1);
            let above = b.binary(Shl, all, width);
            let mask = b.not(above);
            bit_ops::extended_field(b, shifted, mask, name == "sbfe")
        }),
        [name @ ("mul" | "mulhi"), "i24" | "u24", ..] => op.result_type().and_then(Type::scalar).and_then(|ty| {
            on_words(cx, op, |b, [x, y]| {
                let product = bit_ops::product_24(b, x, y, is_signed);
                b.bits(product, if name == "mul" { 0 } else { 32 }, ty)
            })
        }),
        ["sad", "u8"] => on_words(cx, op, |b, operands| sum_of_distances(b, operands, I8)),
        ["sad", "u16"] => on_words(cx, op, |b, operands| sum_of_distances(b, operands, I16)),
        ["sffbh", ..] => on_words(cx, op, |b, [x]| bit_ops::first_significant_bit(b, x, true)),
        ["bitop3", ..] if op.operands.len() == 4 => immediate(cx, op, 3, "table").and_then(|table| {
            let op = respelled(op, "llvm.call", &[&op.operands[..3]], Vec::new());
            on_ints(cx, &op, |b, inputs| bit_ops::truth_table(b, inputs, table))
        }),
        ["class", ..] => library::intrinsic("is.fpclass")?(cx, op),
        ["ldexp", ..] => library::intrinsic("ldexp")?(cx, op),
        ["fmad", "ftz", ..] => library::intrinsic("fma")?(cx, op),
        ["fdiv", "fast"] => arith::float(cx, op, FDiv),
        ["frexp", "mant", ..] => on_floats(cx, op, |b, [x]| float_math::frexp(b, x)[0]),
        ["frexp", "exp", width, ..] => on_floats(cx, op, |b, [x]| {
            let exponent = float_math::frexp(b, x)[1];
            b.bits(exponent, 0, if width == "i16" { I16 } else { I32 })
        }),
        ["fract", ..] => on_floats(cx, op, fraction),
        // These take their angle in turns.
        [name @ ("sin" | "cos"), ..] => on_floats(cx, op, |b, [turns]| {
            let wide = b.resize(turns, ir::Type::F64, true);
            let angle = float_math::times(b, wide, std::f64::consts::TAU);
            let result = b.unary(if name == "sin" { Unary::Sin } else { Unary::Cos }, angle);
            b.resize(result, b.type_of(turns), true)
        }),
        [name, ..] if name.contains("dot") && op.operands.len() > 3 => return rocdl::dot_intrinsic(cx, op, name),
        _ => return None,
    })
}

/// An op on `N` operands of type `i32`.
fn on_words<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    f: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    cx.operands(op).typed(0, I32)?;
    on_ints(cx, op, f)
}

/// Each byte of the selector picks one of eight bytes, the sign of one of four halves, 0 or 255.
fn permute_bytes(b: &mut Builder, [high, low, selectors]: [Value; 3]) -> Value {
    let bytes = [0, 8, 16, 24].map(|position| {
        let selector = b.bits(selectors, position, I8);
        let is_below = |b: &mut Builder, limit| {
            let limit = b.int(I8, limit);
            b.compare(Compare::LtU, selector, limit)
        };
        let is_byte = is_below(b, 8);
        let upper_of_half = with_constants(b, selector, &[(Mul, 2), (Or, 1)]);
        let number = b.select(is_byte, selector, upper_of_half);
        let number = b.bits(number, 0, ir::Type::Int(3));
        let byte = bit_ops::byte_of(b, [low, high], number);
        let sign = b.with_constant(ShrS, byte, 7);
        let [zero, ones] = [0, -1].map(|constant| b.int(I8, constant));
        let is_sign = is_below(b, 12);
        let is_zero = is_below(b, 13);
        let constant = b.select(is_zero, zero, ones);
        let other = b.select(is_sign, sign, constant);
        b.select(is_byte, byte, other)
    });
    b.concat(&bytes, I32)
}

fn sum_of_distances(b: &mut Builder, [x, y, mut total]: [Value; 3], part: ir::Type) -> Value {
    for position in (0..32).step_by(part.bits() as usize) {
        let [x, y] = [x, y].map(|word| b.bits(word, position, part));
        let distance = bit_ops::distance(b, x, y, false);
        let distance = b.bits(distance, 0, I32);
        total = b.add(total, distance);
    }
    total
}

/// `x - floor(x)`, kept below 1.
fn fraction(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let ty = b.type_of(x);
    let rest = float_math::fraction(b, [x]);
    let one = b.number(ty, 1.0);
    let below_one = b.constant(ty, b.as_constant(one).unwrap_or(1) - 1);
    b.binary(Minimum, rest, below_one)
}
