//! Makes a copy of a program that rounds at random, to measure how much its rounding matters.
//!
//! This is Monte Carlo arithmetic: each float result that may be inexact moves by a few places, in a direction that a
//! hash of its bits and a seed choose. Exact results stay, so a sum of small integers has no noise at all.

use super::tolerance::last_place;
use crate::flow::{Flow, member};
use crate::{Float, Kernel, Result, Type};
use rustc_hash::FxHashSet;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Atomic, Binary, Builder, Compare, Convert, Expr, Function, Inst, Op, Ordering};
use warpcheck_ir::{Unary, Update, Value};

/// How much further an op moves when it stands for many roundings, or for a library's approximation.
const COARSE: i64 = 8;

/// Which results move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Jitter {
    /// Those that look inexact, either way.
    Inexact,
    /// All, either way. Values of very different sizes can be rounded and still look exact.
    All,
    /// All, away from zero. The errors of a sum of equal values pile up like this.
    Drift,
}

/// Where a program rounds.
pub(crate) struct Roundings {
    /// The narrowest type that it rounds to on the way to a result, if it rounds at all.
    pub narrowest: Option<Float>,
    /// Whether it turns floats into integers, which a last place can then change.
    pub reach_integers: bool,
    /// The narrowed values that later arithmetic uses. One that is only stored is rounded alike by every honest kernel.
    intermediates: FxHashSet<Value>,
}

fn is_inexact(op: &Op) -> bool {
    use Unary::{Abs, Ceil, Floor, Neg, Round, RoundEven, Trunc};
    match op {
        Op::Pure(Expr::Unary(op, _)) => {
            op.is_float() && !matches!(op, Neg | Abs | Floor | Ceil | Trunc | Round | RoundEven)
        }
        Op::Pure(Expr::Binary(op, ..)) | Op::Reduce { op, .. } => {
            matches!(op, Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv | Binary::Pow | Binary::Atan2)
        }
        Op::Atomic(atomic) => matches!(atomic.update, Update::Combine(Binary::FAdd | Binary::FSub)),
        _ => matches!(op, Op::Pure(Expr::Fma(..)) | Op::Matrix(_)),
    }
}

impl Roundings {
    pub fn of(function: &Function) -> Roundings {
        let (mut narrowed, mut used, mut formats, mut reach_integers) = (Vec::new(), Vec::new(), Vec::new(), false);
        function.body.walk(&mut |inst| match (&inst.op, inst.results.first()) {
            (&Op::Pure(Expr::Convert(Convert::FloatToFloat, from)), Some(&to)) => {
                let narrows = function.type_of(to).bits() < function.type_of(from).bits();
                narrowed.extend(narrows.then_some(to));
                used.push(from);
            }
            (Op::Pure(Expr::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, _)), _) => reach_integers = true,
            (op, Some(&result)) if is_inexact(op) => {
                formats.push(function.type_of(result));
                op.for_each_operand(|operand| used.push(operand));
            }
            _ => {}
        });
        let origins = || narrowed.iter().copied().zip((0..).map(member));
        let flow = Flow::of(function, origins());
        let reused = used.iter().fold(0, |set, &value| set | flow.sources[value]);
        let intermediates: FxHashSet<Value> =
            origins().filter(|(_, set)| set & reused != 0).map(|(value, _)| value).collect();
        formats.extend(intermediates.iter().map(|&value| function.type_of(value)));
        let formats =
            formats.into_iter().filter_map(|ty| if let Type::Float(format) = ty { Some(format) } else { None });
        Roundings { narrowest: formats.min_by_key(|format| format.mantissa_bits()), reach_integers, intermediates }
    }

    /// The copy of `kernel` that rounds as `seed` says.
    pub fn jittered(&self, kernel: &Kernel, jitter: Jitter, seed: u32) -> Result<Kernel> {
        let host = &kernel.program.host;
        let seed = seed.wrapping_add(1).wrapping_mul(0x9E37_79B9);
        let mut pass = Pass { copier: Copier::new(host), intermediates: &self.intermediates, jitter, seed };
        host.body.params.iter().for_each(|&param| pass.copier.param(param));
        let results = pass.inline(&host.body)?;
        let mut jittered = kernel.clone();
        jittered.program.host = pass.copier.to.finish(&results);
        Ok(jittered)
    }
}

struct Pass<'a> {
    copier: Copier<'a>,
    intermediates: &'a FxHashSet<Value>,
    jitter: Jitter,
    seed: u32,
}

impl<'a> Rewrite<'a> for Pass<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<(), warpcheck_ir::Error> {
        match inst.op {
            Op::Pure(Expr::Convert(_, from)) if self.intermediates.contains(&inst.results[0]) => {
                let from = self.copier.value(from);
                let narrowed = self.narrow(from, self.copier.from.type_of(inst.results[0]));
                self.copier.bind(&inst.results, &[narrowed]);
            }
            Op::Reduce { op, value, size, stride } if is_inexact(&inst.op) => {
                // The terms may cancel, so they move as well as their sum.
                let value = self.copier.value(value);
                let value = self.shake(value, 1, None);
                let total = self.copier.to.reduce(op, value, size, stride);
                let total = self.shake(total, 2, None);
                self.copier.bind(&inst.results, &[total]);
            }
            _ => {
                self.copy(inst)?;
                if is_inexact(&inst.op) {
                    inst.results.iter().for_each(|&result| self.disturb(&inst.op, result));
                }
            }
        }
        Ok(())
    }
}

impl Pass<'_> {
    /// Moves a result of `op`, which has been copied.
    fn disturb(&mut self, op: &Op, old: Value) {
        let result = self.copier.value(old);
        let moved = match *op {
            _ if !self.copier.to.type_of(result).is_float() => result,
            Op::Pure(Expr::Binary(op @ (Binary::FAdd | Binary::FSub), a, b)) => {
                let [a, b] = [a, b].map(|operand| self.copier.value(operand));
                let exact = is_exact_sum(&mut self.copier.to, op, [a, b], result);
                self.shake(result, 1, Some(exact))
            }
            Op::Pure(Expr::Binary(Binary::FMul | Binary::FDiv, ..) | Expr::Fma(..)) => self.shake(result, 1, None),
            Op::Atomic(ref atomic) => return self.add_noise(**atomic, result),
            _ => self.shake(result, COARSE, None),
        };
        self.copier.bind(&[old], &[moved]);
    }

    /// Follows an atomic sum by another that adds as much as the first may have lost.
    fn add_noise(&mut self, atomic: Atomic, before: Value) {
        let b = &mut self.copier.to;
        let (ty, wide) = (b.type_of(before), b.widen(before, false));
        let moved = self.shake(before, 1, None);
        let b = &mut self.copier.to;
        let moved = b.widen(moved, false);
        let noise = b.binary(Binary::FSub, moved, wide);
        let (is_number, zero) = (b.compare(Compare::FEq, noise, noise), b.constant(ty, 0));
        let noise = b.resize(noise, ty, false);
        let value = b.select(is_number, noise, zero);
        let mut op = Op::Atomic(Box::new(Atomic { ordering: Ordering::Relaxed, ..atomic }));
        op.map_operands(|operand| if operand == atomic.value { value } else { self.copier.value(operand) });
        self.copier.to.push(op, [ty]);
    }

    /// 32 bits that look random, and are the same for the same value.
    fn hash(&mut self, value: Value) -> Value {
        let b = &mut self.copier.to;
        let low = b.bits(value, 0, Type::I32);
        let seeded = b.with_constant(Binary::Xor, low, self.seed.into());
        let spread = b.with_constant(Binary::Mul, seeded, 0x2C1B_3C6D);
        let high = b.with_constant(Binary::ShrU, spread, 15);
        let mixed = b.binary(Binary::Xor, spread, high);
        b.with_constant(Binary::Mul, mixed, 0x297A_2D39)
    }

    /// Moves `value` by up to three times `places`, unless it is `exact`. By default, a value with few digits is.
    fn shake(&mut self, value: Value, places: i64, exact: Option<Value>) -> Value {
        let hash = self.hash(value);
        let b = &mut self.copier.to;
        let ty = b.type_of(value);
        let (Type::Float(format), integer) = (ty, Type::Int(ty.bits() as u8)) else { return value };
        let [first, second] = [30, 28].map(|position| b.bits(hash, position, Type::Int(2)));
        let [first, second] = [first, second].map(|pair| b.bits(pair, 0, integer));
        let steps = if self.jitter == Jitter::Drift { b.int(integer, 1) } else { b.sub(first, second) };
        let steps = b.with_constant(Binary::Mul, steps, if ty == ty.arithmetic() { places } else { 1 });
        let bits = b.bits(value, 0, integer);
        let moved = b.add(bits, steps);
        let moved = b.bits(moved, 0, ty);

        // Zeros, infinities and their near neighbours stay, since a step could make a NaN of them.
        let margin = 3 * COARSE;
        let magnitude = b.with_constant(Binary::And, bits, (ty.mask() >> 1) as i64);
        let inward = b.with_constant(Binary::Sub, magnitude, margin);
        let room = b.int(integer, format.largest() as i64 - 2 * margin);
        let mut stays = b.compare(Compare::LtU, room, inward);
        if self.jitter == Jitter::Inexact {
            let exact = exact.unwrap_or_else(|| {
                let tail = b.with_constant(Binary::And, bits, (1 << (format.mantissa_bits() / 3)) - 1);
                b.equals(tail, 0)
            });
            stays = b.or(stays, exact);
        }
        b.select(stays, value, moved)
    }

    /// Rounds `value` to `to` at random, with no bias, unless it is exact there.
    fn narrow(&mut self, value: Value, to: Type) -> Value {
        let hash = self.hash(value);
        let b = &mut self.copier.to;
        let (Type::Float(format), ty) = (to, b.type_of(value)) else { return value };
        let nearest = b.resize(value, to, false);
        let back = b.resize(nearest, ty, false);
        let exact = b.compare(Compare::FEq, back, value);

        let (size, least_normal) = (b.unary(Unary::Abs, value), b.number(ty, 2f64.powi(1 - format.bias())));
        let size = b.binary(Binary::MaxNum, size, least_normal);
        let (random, scale) = (b.resize(hash, ty, true), b.number(ty, last_place(format) / 2f64.powi(31)));
        let share = b.binary(Binary::FMul, random, scale);
        let step = b.binary(Binary::FMul, size, share);
        let moved = b.binary(Binary::FAdd, value, step);
        let moved = b.binary(Binary::CopySign, moved, value);
        let largest = b.number(ty, format.to_f64(format.largest()));
        let moved_size = b.unary(Unary::Abs, moved);
        let (in_range, inexact) = (b.compare(Compare::FLe, moved_size, largest), b.not(exact));
        let (moves, moved) = (b.and(in_range, inexact), b.resize(moved, to, false));
        b.select(moves, moved, nearest)
    }
}

/// Whether both operands can be had back from their sum or difference.
fn is_exact_sum(b: &mut Builder, op: Binary, [x, y]: [Value; 2], result: Value) -> Value {
    let y = if op == Binary::FSub { b.unary(Unary::Neg, y) } else { y };
    let [x_back, y_back] = [(y, x), (x, y)].map(|(taken, left)| {
        let rest = b.binary(Binary::FSub, result, taken);
        b.compare(Compare::FEq, rest, left)
    });
    b.and(x_back, y_back)
}
