//! LLVM's intrinsics on integers of more than 64 bits.

use super::Wide;
use crate::dialects::prelude::*;
use Binary::*;

/// Lowers a call of `llvm.{name}`, if it is known and its first operand is wide.
pub fn intrinsic(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    super::width(cx.operands(op).type_of(0usize).ok()?)?;
    let (stem, _) = name.rsplit_once('.')?;
    let operands: Result<Vec<Wide>> = (0..op.operands.len()).map(|position| Wide::operand(cx, op, position)).collect();
    let b = &mut cx.b;
    let result = match (stem, &operands.ok()?[..]) {
        ("ctpop", [x]) => {
            let counts: Vec<Value> = x.limbs.iter().map(|&limb| b.unary(Unary::CountOnes, limb)).collect();
            let total = counts.into_iter().reduce(|total, count| b.add(total, count))?;
            x.with_limbs(b, vec![total])
        }
        ("ctlz" | "cttz", [x, zero_is_poison]) => {
            let is_nonzero = x.is_nonzero(b);
            let is_zero = b.not(is_nonzero);
            let count = count_zeros(b, x, stem == "ctlz");
            poison_if_flagged(b, count, zero_is_poison, is_zero)
        }
        ("abs", [x, least_is_poison]) => {
            let is_negative = x.is_negative(b);
            let magnitude = x.negated_if(b, is_negative);
            let is_least = magnitude.is_negative(b);
            poison_if_flagged(b, magnitude, least_is_poison, is_least)
        }
        (_, [x, y, ..]) if x.bits != y.bits => return None,
        ("smin" | "umin" | "smax" | "umax", [x, y]) => {
            let is_less = x.is_less(b, y, stem.starts_with('s'));
            if stem.ends_with("min") { Wide::select(b, is_less, x, y) } else { Wide::select(b, is_less, y, x) }
        }
        ("fshl" | "fshr", [high, low, amount]) => funnel_shift(b, [high, low], amount, stem == "fshl"),
        (_, [x, y]) if let Some(checked) = stem.strip_suffix(".with.overflow") => {
            let binary = match checked {
                "sadd" | "uadd" => Add,
                "ssub" | "usub" => Sub,
                "smul" | "umul" => Mul,
                _ => return None,
            };
            let result = x.apply(b, binary, y);
            let overflows = x.overflows(b, binary, y, &result, checked.starts_with('s'));
            return Some(cx.set_result(op, Val::Aggregate([result.limbs.into(), overflows.into()].into())));
        }
        _ => return None,
    };
    Some(result.set_as_result(cx, op))
}

/// `result`, which is poison where the intrinsic's operand `flag` is set and its input `is_excluded`.
fn poison_if_flagged(b: &mut Builder, result: Wide, flag: &Wide, is_excluded: Value) -> Wide {
    let is_set = flag.is_nonzero(b);
    let is_poison = b.and(is_set, is_excluded);
    result.tainted(b, is_poison, ir::Cause::ExcludedOperand)
}

fn count_zeros(b: &mut Builder, x: &Wide, is_leading: bool) -> Wide {
    let mut count = b.index(x.bits.into());
    let mut limbs: Vec<(i64, Value)> = (0..).zip(x.limbs.iter().copied()).collect();
    if !is_leading {
        limbs.reverse();
    }
    // The last limb that is not zero decides.
    for (position, limb) in limbs {
        let before = if is_leading { i64::from(x.bits) - 64 * (position + 1) } else { 64 * position };
        let within = b.unary(if is_leading { Unary::LeadingZeros } else { Unary::TrailingZeros }, limb);
        let own = b.with_constant(Add, within, before);
        let decides = b.is_nonzero(limb);
        count = b.select(decides, own, count);
    }
    x.with_limbs(b, vec![count])
}

fn funnel_shift(b: &mut Builder, [high, low]: [&Wide; 2], amount: &Wide, is_left: bool) -> Wide {
    let bits = high.bits;
    let width = b.index(bits.into());
    let modulus = amount.with_limbs(b, vec![width]);
    let amount = if bits.is_power_of_two() { amount.limbs[0] } else { amount.divide(b, &modulus)[1].limbs[0] };
    let amount = b.binary(RemU, amount, width);
    let parts = [low.parts(b), high.parts(b)].concat();
    let distance = if is_left { b.sub(width, amount) } else { amount };
    Wide::from_parts(b, 2 * bits, &parts).shift(b, ShrU, distance).resized(b, bits, false)
}
