//! Arithmetic on integers that are made of several `i64` limbs.

use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::prelude::*;
use crate::dialects::scalars::{BOOL, I64};
use Binary::*;
use ir::{Cause, FindingKind, Message};

/// The lowest limb comes first. The bits above the width are zero.
#[derive(Clone)]
pub struct Wide {
    pub(super) bits: u32,
    pub limbs: Vec<Value>,
}

impl Wide {
    /// Cuts `limbs` to this many bits, or extends them with `fill`.
    pub fn new(b: &mut Builder, bits: u32, mut limbs: Vec<Value>, fill: Value) -> Wide {
        limbs.resize(bits.div_ceil(64) as usize, fill);
        let top = limbs.last_mut().expect("an integer has a bit");
        *top = b.with_constant(And, *top, (u64::MAX >> (bits.wrapping_neg() % 64)) as i64);
        Wide { bits, limbs }
    }

    /// An integer of these bits, the first lowest.
    pub fn from_parts(b: &mut Builder, bits: u32, parts: &[Value]) -> Wide {
        let padding = b.constant(ir::Type::Int(63), 0);
        let limbs = reinterpret_bits(b, &[parts, &[padding]].concat(), I64);
        let zero = b.index(0);
        Wide::new(b, bits, limbs, zero)
    }

    /// Values that hold just its bits.
    pub fn parts(&self, b: &mut Builder) -> Vec<Value> {
        let width = |position: u32| ir::Type::Int((self.bits - 64 * position).min(64) as u8);
        (0..).zip(&self.limbs).map(|(position, &limb)| b.bits(limb, 0, width(position))).collect()
    }

    /// An integer operand of any width.
    pub fn operand(cx: &mut Lowering, op: &Operation, position: usize) -> Result<Wide> {
        let &TypeKind::Int(bits, _) = cx.operands(op).type_of(position)?.kind() else {
            return Err(op.unsupported("between a wide integer and this type"));
        };
        let values = cx.operands(op).elements(position)?;
        Ok(Wide { bits, limbs: values.iter().map(|&value| cx.b.bits(value, 0, I64)).collect() })
    }

    pub(super) fn set_as_result(self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        let values = if self.bits <= 64 { self.parts(&mut cx.b) } else { self.limbs };
        cx.set_result(op, values)
    }

    pub(super) fn is_negative(&self, b: &mut Builder) -> Value {
        b.bits(self.limbs[self.limbs.len() - 1], (self.bits - 1) % 64, BOOL)
    }

    pub(super) fn resized(&self, b: &mut Builder, bits: u32, signed: bool) -> Wide {
        let mut limbs = self.limbs.clone();
        let is_negative = if signed { self.is_negative(b) } else { b.bool(false) };
        let fill = b.resize(is_negative, I64, true);
        if !self.bits.is_multiple_of(64) {
            let above = b.with_constant(Shl, fill, (self.bits % 64).into());
            let top = limbs.last_mut().expect("an integer has a bit");
            *top = b.or(*top, above);
        }
        Wide::new(b, bits, limbs, fill)
    }

    /// An integer of the same width. Missing limbs are zero.
    pub(super) fn with_limbs(&self, b: &mut Builder, limbs: Vec<Value>) -> Wide {
        let zero = b.index(0);
        Wide::new(b, self.bits, limbs, zero)
    }

    fn zip(&self, b: &mut Builder, other: &Wide, mut f: impl FnMut(&mut Builder, Value, Value) -> Value) -> Wide {
        let limbs = self.limbs.iter().zip(&other.limbs).map(|(&x, &y)| f(b, x, y)).collect();
        self.with_limbs(b, limbs)
    }

    pub(super) fn select(b: &mut Builder, condition: Value, x: &Wide, y: &Wide) -> Wide {
        x.zip(b, y, |b, x, y| b.select(condition, x, y))
    }

    fn add_or_subtract(&self, b: &mut Builder, op: Binary, other: &Wide) -> Wide {
        let mut carry = b.index(0);
        self.zip(b, other, |b, x, y| {
            let partial = b.binary(op, x, y);
            let result = b.binary(op, partial, carry);
            let first = b.overflows(op, false, x, y);
            let second = b.overflows(op, false, partial, carry);
            let either = b.or(first, second);
            carry = b.bits(either, 0, I64);
            result
        })
    }

    fn multiply(&self, b: &mut Builder, other: &Wide) -> Wide {
        let zero = b.index(0);
        let mut total = self.with_limbs(b, Vec::new());
        for (position, &factor) in other.limbs.iter().enumerate() {
            for (half, shift) in [(Mul, position), (MulHighU, position + 1)] {
                let mut row = vec![zero; shift];
                for &limb in &self.limbs {
                    row.push(if limb == zero || factor == zero { zero } else { b.binary(half, limb, factor) });
                }
                let row = self.with_limbs(b, row);
                total = total.add_or_subtract(b, Add, &row);
            }
        }
        total
    }

    pub(super) fn shift(&self, b: &mut Builder, op: Binary, amount: Value) -> Wide {
        // The limb above the value holds what a shift to the right brings in.
        let count = self.limbs.len();
        let mut limbs = self.resized(b, 64 * (count as u32 + 1), op == ShrS).limbs;
        let fill = limbs[count];
        limbs.truncate(count);
        let forward = if op == Shl { Shl } else { ShrU };
        let backward = if op == Shl { ShrU } else { Shl };
        if op == Shl {
            limbs.reverse();
        }
        let at = |limbs: &[Value], position: usize| limbs.get(position).copied().unwrap_or(fill);
        for step in (0..count.next_power_of_two().ilog2()).map(|bit| bit as usize) {
            let moves = b.bits(amount, 6 + step as u32, BOOL);
            limbs = (0..count).map(|i| b.select(moves, at(&limbs, i + (1 << step)), limbs[i])).collect();
        }
        let within = b.with_constant(And, amount, 63);
        let rest = b.with_constant(Xor, within, 63);
        let join = |i: usize| {
            let own = b.binary(forward, limbs[i], within);
            let next = b.with_constant(backward, at(&limbs, i + 1), 1);
            let next = b.binary(backward, next, rest);
            b.or(own, next)
        };
        let mut shifted: Vec<Value> = (0..count).map(join).collect();
        if op == Shl {
            shifted.reverse();
        }
        self.with_limbs(b, shifted)
    }

    pub(super) fn is_nonzero(&self, b: &mut Builder) -> Value {
        let any = self.limbs.iter().copied().reduce(|any, limb| b.or(any, limb)).expect("an integer has a bit");
        b.is_nonzero(any)
    }

    pub(super) fn differs(&self, b: &mut Builder, other: &Wide) -> Value {
        self.apply(b, Xor, other).is_nonzero(b)
    }

    pub(super) fn is_less(&self, b: &mut Builder, other: &Wide, signed: bool) -> Value {
        let [x, y] = [self, other].map(|operand| operand.resized(b, self.bits + 1, signed));
        x.add_or_subtract(b, Sub, &y).is_negative(b)
    }

    pub(super) fn negated_if(&self, b: &mut Builder, condition: Value) -> Wide {
        let negated = self.with_limbs(b, Vec::new()).add_or_subtract(b, Sub, self);
        Wide::select(b, condition, &negated, self)
    }

    /// The unsigned quotient and remainder, a bit at a time.
    pub(super) fn divide(&self, b: &mut Builder, divisor: &Wide) -> [Wide; 2] {
        let divisor = divisor.resized(b, self.bits + 1, false);
        let [zero, width, one] = [0, self.bits.into(), 1].map(|number| b.index(number));
        let initial = [self.limbs.clone(), vec![zero; divisor.limbs.len()]].concat();
        let split = |values: &[Value]| {
            let (quotient, remainder) = values.split_at(self.limbs.len());
            [Wide { bits: self.bits, limbs: quotient.to_vec() }, Wide { bits: divisor.bits, limbs: remainder.to_vec() }]
        };
        let open = b.begin_for([zero, width, one], Compare::LtS, &initial);
        let [quotient, remainder] = split(&open.carried);
        let shifted_in = |b: &mut Builder, value: &Wide, bit: Value| {
            let mut doubled = value.shift(b, Shl, one);
            let bit = b.bits(bit, 0, I64);
            doubled.limbs[0] = b.or(doubled.limbs[0], bit);
            doubled
        };
        let top_bit = quotient.is_negative(b);
        let remainder = shifted_in(b, &remainder, top_bit);
        let is_below = remainder.is_less(b, &divisor, false);
        let fits = b.not(is_below);
        let reduced = remainder.add_or_subtract(b, Sub, &divisor);
        let next = [shifted_in(b, &quotient, fits).limbs, Wide::select(b, fits, &reduced, &remainder).limbs].concat();
        let [quotient, remainder] = split(&b.end_for(open, &next));
        [quotient, remainder.resized(b, self.bits, false)]
    }

    fn checked_divide(&self, b: &mut Builder, op: Binary, divisor: &Wide) -> Wide {
        let is_nonzero = divisor.is_nonzero(b);
        let by_zero = b.not(is_nonzero);
        b.check(by_zero, FindingKind::UndefinedBehavior, || Message::text("a wide integer is divided by zero"));
        let [x_sign, y_sign] = [self, divisor].map(|it| if op.is_signed() { it.is_negative(b) } else { b.bool(false) });
        let divisor = divisor.negated_if(b, y_sign);
        let [quotient, remainder] = self.negated_if(b, x_sign).divide(b, &divisor);
        let signs_differ = b.binary(Xor, x_sign, y_sign);
        if op.is_signed() {
            // Only the least integer over -1 has a positive quotient that reaches the sign bit.
            let both_negative = b.and(x_sign, y_sign);
            let is_too_large = quotient.is_negative(b);
            let overflows = b.and(both_negative, is_too_large);
            b.check(overflows, FindingKind::UndefinedBehavior, || {
                Message::text("a division of wide integers overflows")
            });
        }
        if matches!(op, DivS | DivU) { quotient.negated_if(b, signs_differ) } else { remainder.negated_if(b, x_sign) }
    }

    pub(super) fn apply(&self, b: &mut Builder, op: Binary, other: &Wide) -> Wide {
        match op {
            Add | Sub => self.add_or_subtract(b, op, other),
            Mul => self.multiply(b, other),
            Shl | ShrS | ShrU => self.shift(b, op, other.limbs[0]),
            DivS | DivU | RemS | RemU => self.checked_divide(b, op, other),
            _ => self.zip(b, other, |b, x, y| b.binary(op, x, y)),
        }
    }

    /// Whether `result` is not the exact value of this `op`.
    pub(super) fn overflows(&self, b: &mut Builder, op: Binary, other: &Wide, result: &Wide, signed: bool) -> Value {
        let [x, y, result] = [self, other, result].map(|it| it.resized(b, 2 * self.bits, signed));
        x.apply(b, op, &y).differs(b, &result)
    }

    pub(super) fn tainted(mut self, b: &mut Builder, when: Value, cause: Cause) -> Wide {
        for limb in &mut self.limbs {
            *limb = b.taint(*limb, when, cause);
        }
        self
    }
}
