//! The flags of integer ops, each of which makes the result poison if it does not hold.
//!
//! Custom form writes a flag as a keyword, and generic form as a property of another name. SPIR-V has
//! decorations for two of them.

use crate::dialects::prelude::*;
use Binary::*;
use ir::Cause;

#[derive(Clone, Copy)]
pub struct Flags {
    no_signed_wrap: bool,
    no_unsigned_wrap: bool,
    pub exact: bool,
    pub disjoint: bool,
    pub non_negative: bool,
}

impl Flags {
    pub fn of(op: &Operation) -> Flags {
        let overflow = op.attr("overflow").or(op.attr("overflowFlags"));
        let has =
            |word, bit| overflow.is_some_and(|flags| flags.int().map_or(flags.has_word(word), |bits| bits & bit != 0));
        // MLIR's lowering of a memref's indices to SPIR-V puts both decorations on any sum that is in bounds, even
        // where a term is negative. So the two together promise only that no signed wrap happens.
        let is_decorated_unsigned = op.flag("no_unsigned_wrap") && !op.flag("no_signed_wrap");
        Flags {
            no_signed_wrap: has("nsw", 1) || op.flag("no_signed_wrap"),
            no_unsigned_wrap: has("nuw", 2) || is_decorated_unsigned,
            exact: op.flag("exact") || op.flag("isExact"),
            disjoint: op.flag("disjoint") || op.flag("isDisjoint"),
            non_negative: op.flag("nneg") || op.flag("nonNeg"),
        }
    }

    /// For each kind of overflow that is ruled out: whether it is signed, and the poison that it gives.
    pub fn wraps(self) -> impl Iterator<Item = (bool, Cause)> {
        let signed = self.no_signed_wrap.then_some((true, Cause::SignedOverflow));
        signed.into_iter().chain(self.no_unsigned_wrap.then_some((false, Cause::UnsignedOverflow)))
    }

    pub fn binary(self, b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
        let mut result = b.checked_binary(op, x, y);
        for (signed, cause) in self.wraps() {
            if matches!(op, Add | Sub | Mul | Shl) {
                let overflows = b.overflows(op, signed, x, y);
                result = b.taint(result, overflows, cause);
            }
        }
        let (lost_bits, cause) = match op {
            DivS if self.exact => (b.binary(RemS, x, y), Cause::Inexact),
            DivU if self.exact => (b.binary(RemU, x, y), Cause::Inexact),
            ShrS | ShrU if self.exact => {
                let ones = b.int(b.type_of(x), -1);
                let kept = b.binary(Shl, ones, y);
                let dropped = b.not(kept);
                (b.and(x, dropped), Cause::Inexact)
            }
            Or if self.disjoint => (b.and(x, y), Cause::ExcludedOperand),
            _ => return result,
        };
        let is_broken = b.is_nonzero(lost_bits);
        b.taint(result, is_broken, cause)
    }

    /// Converts `x` to the type `to`. `signed` says how to read the integers.
    pub fn convert(self, b: &mut Builder, x: Value, to: ir::Type, signed: bool) -> Value {
        let from = b.type_of(x);
        let mut result = b.checked_resize(x, to, signed);
        if from.is_float() {
            return result;
        }
        if self.non_negative {
            let zero = b.constant(from, 0);
            let is_negative = b.compare(Compare::LtS, x, zero);
            result = b.taint(result, is_negative, Cause::ExcludedOperand);
        }
        if !to.is_float() && to.bits() < from.bits() {
            for (signed, _) in self.wraps() {
                let is_changed = is_outside(b, x, to, signed);
                result = b.taint(result, is_changed, Cause::Truncated);
            }
        }
        result
    }
}

/// Whether the narrower type `to` cannot hold `x`. Range analysis can decide these comparisons.
fn is_outside(b: &mut Builder, x: Value, to: ir::Type, signed: bool) -> Value {
    let most = if signed { to.mask() >> 1 } else { to.mask() } as i64;
    let least = if signed { !most } else { 0 };
    let [least, most] = [least, most].map(|bound| b.int(b.type_of(x), bound));
    let is_below = b.compare(Compare::LtS, x, least);
    let is_above = b.compare(Compare::LtS, most, x);
    b.or(is_below, is_above)
}
