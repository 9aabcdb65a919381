//! Matrix instructions in plain arithmetic: each lane sums its own elements of the results from the staged inputs.
//!
//! Instructions that do not depend on each other share one loop over K, so that an input is read once for all of them.

use super::{Product, by_lane};
use crate::formula::{bit_field, plus};
use crate::matrix::fragment::Fragment;
use crate::matrix::method::Method;
use crate::matrix::staging::StagedLayout;
use crate::repr::Repr;
use crate::write::Writer;
use crate::write::expr::convert_float;
use rustc_hash::FxHashMap;
use warpcheck_ir::matrix::{Operand, Rounding};
use warpcheck_ir::{Inst, Type, Value};

/// The most elements that a lane sums in one loop.
const MAX_SUMS: usize = 64;

/// An element of a result.
struct Sum {
    result: Value,
    /// The element of C, in the type that the sum is done in.
    initial: String,
}

impl<'a> Writer<'a> {
    pub(super) fn multiply_by_lanes(&mut self, first: Product<'a>, later: &'a [Inst]) {
        let group = self.group(first, later);
        let ty = self.facts.type_of(first.results[0]);
        let mut sums = Vec::new();
        for Product { op, results } in &group {
            for (&result, &c) in results.iter().zip(&op.c) {
                sums.push(Sum { result, initial: convert_float(&self.value(c), ty, ty.arithmetic()) });
                self.matrices.written.insert(result);
            }
        }
        if first.op.instruction.rounding == Rounding::Hopper && ty.arithmetic() == Type::F32 {
            self.sum_like_hopper(&group, &sums, ty);
        } else {
            self.sum_in_order(&group, &sums, ty);
        }
    }

    fn sum_in_order(&mut self, group: &[Product], sums: &[Sum], ty: Type) {
        for Sum { result, initial } in sums {
            self.code.line(format!("var {result}_sum = {initial};"));
        }
        self.for_each_term(group, |result, x, y| format!("{result}_sum += {x} * {y};"));
        for Sum { result, .. } in sums {
            self.code.define(result, &convert_float(&format!("{result}_sum"), ty.arithmetic(), ty));
        }
    }

    /// One pass over the terms finds their largest exponent. A second truncates each to that, and sums them in `f64`.
    fn sum_like_hopper(&mut self, group: &[Product], sums: &[Sum], ty: Type) {
        let [a, b, _] = self.facts.operand_types(group[0].op);
        for Sum { result, initial } in sums {
            self.code.line(format!("var {result}_exponent = {};", exponent(initial, ty)));
        }
        self.for_each_term(group, |result, x, y| {
            format!("{result}_exponent = max({result}_exponent, {} + {});", exponent(x, a), exponent(y, b))
        });

        for Sum { result, initial } in sums {
            self.code.line(format!("var {result}_sum = truncate_term(widen_f32({initial}), {result}_exponent);"));
        }
        self.for_each_term(group, |result, x, y| {
            format!("{result}_sum += truncate_term(widen_f32({x}) * widen_f32({y}), {result}_exponent);")
        });

        for Sum { result, .. } in sums {
            let rounded = match ty {
                Type::F32 => format!("narrow_toward_zero_f32({result}_sum)"),
                _ => convert_float(&format!("{result}_sum"), Type::F64, ty),
            };
            self.code.define(result, &rounded);
        }
    }

    /// `first`, and the later instructions of its kind that could run now.
    fn group(&self, first: Product<'a>, later: &'a [Inst]) -> Vec<Product<'a>> {
        let can_join = |other: &Product| {
            other.op.instruction == first.op.instruction
                && self.facts.operand_types(other.op) == self.facts.operand_types(first.op)
                && Fragment::inputs(other.op).iter().all(|input| self.matrices.is_staged(input, Method::Emulated))
                && self.are_ready(&other.op.c, first)
        };
        let all = std::iter::once(first).chain(self.upcoming(later, Method::Emulated).filter(can_join));
        all.take((MAX_SUMS / first.results.len()).max(1)).collect()
    }

    /// Writes a loop over K, with the `statement` for each result and each pair of its factors.
    fn for_each_term(&mut self, group: &[Product], statement: impl Fn(Value, &str, &str) -> String) {
        let instruction = group[0].op.instruction;
        let step = instruction.k.min(4);
        // The opaque zero keeps the driver from unrolling this, which can take lavapipe minutes to compile.
        self.code.open(&format!("for (var k = zero; k < {}u; k += {step}u)", instruction.k));
        // A row of A or a column of B is read once, however many results need it.
        let mut lines = FxHashMap::default();
        for Product { op, results } in group {
            let inputs = Fragment::inputs(op);
            for (e, &result) in (0..).zip(*results) {
                let [row, column] = inputs.each_ref().map(|input| {
                    let key = (input.clone(), self.line_offset(input, 0, e));
                    lines.entry(key).or_insert_with(|| self.read_line(input, e, step)).clone()
                });
                for (x, y) in row.iter().zip(&column) {
                    self.code.line(statement(result, x, y));
                }
            }
        }
        self.code.close();
    }

    /// The byte offset of the row of A, or of the column of B, that a lane's result number `e` needs.
    fn line_offset(&self, input: &Fragment, lane: u32, e: u32) -> u32 {
        let outer = input.outer_index(input.shape.position(Operand::C, lane, e));
        outer * StagedLayout::of(self.facts, input, Method::Emulated).pitch
    }

    /// Reads `count` elements, from the loop's `k` on, of the row or column that this lane's result number `e` needs.
    /// Gives them in the type that they are summed in.
    fn read_line(&mut self, input: &Fragment, e: u32, count: u32) -> Vec<String> {
        let place = &self.plan.matrices.staging_buffer(Method::Emulated).place;
        let element = StagedLayout::of(self.facts, input, Method::Emulated).element;
        let lane_offset = by_lane(&input.shape, |lane| self.line_offset(input, lane, 0));
        let start = plus(&self.staged_at(input, Method::Emulated), self.line_offset(input, 0, e));
        let at = self.code.temporary("at", &format!("{start} + {lane_offset} + k * {}u", element.bytes()));
        let words = self.read_words(place, &at, count * element.bytes() / 4);
        let widened = |i: u32| {
            let words = &words[(i * element.bytes() / 4) as usize..];
            let position = i % 2 * 16;
            match element {
                Type::I16 => format!("u32(extractBits(i32({}), {position}u, 16u))", words[0]),
                Type::F16 | Type::BF16 => convert_float(&bit_field(&words[0], position, 16), element, Type::F32),
                _ => Repr::of(element).join(words),
            }
        };
        let stem = if input.operand == Operand::A { "left" } else { "right" };
        (0..count).map(|i| self.code.temporary(stem, &widened(i))).collect()
    }
}

/// The exponent by which Hopper aligns `x`, an `f32` that was widened from a `ty`.
fn exponent(x: &str, ty: Type) -> String {
    let Type::Float(format) = ty else { unreachable!("floats are summed in floats") };
    format!("term_exponent({x}, {})", 1 - format.bias())
}
