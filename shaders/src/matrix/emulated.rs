//! Matrix instructions in plain arithmetic: each lane sums its own elements of the results from the staged inputs.
//!
//! Instructions that do not depend on each other share one loop over K, so that an input is read once for all of them.

use super::{Fragment, by_lane, upcoming};
use crate::code::plus;
use crate::write::{Held, Writer, field, resized_float};
use rustc_hash::FxHashMap;
use warpcheck_ir::matrix::{Operand, Position, Rounding};
use warpcheck_ir::{Inst, Matrix, Type, Value};

/// The most elements that a lane sums in one loop.
const MOST_SUMS: usize = 64;

/// Instructions of one kind, each with its results.
type Group<'a> = Vec<(&'a Matrix, &'a [Value])>;

impl<'a> Writer<'a> {
    pub(super) fn multiply_by_lanes(&mut self, op: &'a Matrix, results: &'a [Value], later: &'a [Inst]) {
        let group = self.group(op, results, later);
        let [a, b, c] = self.operand_types(op);
        let wide = c.arithmetic();
        let pairs = group.iter().flat_map(|(op, results)| results.iter().zip(&op.c));
        let firsts: Vec<_> =
            pairs.map(|(&result, &first)| (result, resized_float(&self.value(first), c, wide))).collect();
        self.matrices.done.extend(firsts.iter().map(|(result, _)| result));

        let is_hopper = op.instruction.rounding == Rounding::Hopper && wide == Type::F32;
        if is_hopper {
            for (v, first) in &firsts {
                self.code.line(format!("var {v}_top = {};", exponent(first, c)));
            }
            self.for_each_term(&group, |v, x, y| {
                format!("{v}_top = max({v}_top, {} + {});", exponent(x, a), exponent(y, b))
            });
            for (v, first) in &firsts {
                self.code.line(format!("var {v}_sum = cut_term(widen_f32({first}), {v}_top);"));
            }
            self.for_each_term(&group, |v, x, y| {
                format!("{v}_sum += cut_term(widen_f32({x}) * widen_f32({y}), {v}_top);")
            });
        } else {
            firsts.iter().for_each(|(v, first)| self.code.line(format!("var {v}_sum = {first};")));
            self.for_each_term(&group, |v, x, y| format!("{v}_sum += {x} * {y};"));
        }
        for (result, _) in firsts {
            let sum = format!("{result}_sum");
            let rounded = match c {
                Type::F32 if is_hopper => format!("narrow_toward_zero_f32({sum})"),
                _ => resized_float(&sum, if is_hopper { Type::F64 } else { wide }, c),
            };
            self.code.define(result, &rounded);
        }
    }

    fn operand_types(&self, op: &Matrix) -> [Type; 3] {
        [op.a[0], op.b[0], op.c[0]].map(|value| self.type_of(value))
    }

    /// `op`, and the later instructions like it that could run now.
    fn group(&self, op: &'a Matrix, results: &'a [Value], later: &'a [Inst]) -> Group<'a> {
        let joins = |&(other, its_results): &(&Matrix, &[Value])| {
            (other.instruction, self.operand_types(other)) == (op.instruction, self.operand_types(op))
                && !self.matrices.done.contains(&its_results[0])
                && !self.matrices.cooperative.contains(&its_results[0])
                && Fragment::inputs(other).iter().all(|input| self.matrices.stages[0].holds(input))
                && self.are_ready(&other.c, results[0])
        };
        let all = std::iter::once((op, results)).chain(upcoming(later).filter(joins));
        all.take((MOST_SUMS / results.len()).max(1)).collect()
    }

    /// Writes a loop over K, with the `statement` for each result and each pair of its factors.
    fn for_each_term(&mut self, group: &Group, statement: impl Fn(Value, &str, &str) -> String) {
        let instruction = group[0].0.instruction;
        let step = instruction.k.min(4);
        // The hidden zero keeps the driver from unrolling this, which can take lavapipe minutes to compile.
        self.code.open(&format!("for (var k = zero; k < {}u; k += {step}u)", instruction.k));
        let mut lines = FxHashMap::default();
        for (op, results) in group {
            let inputs = Fragment::inputs(op);
            for (e, &result) in (0..).zip(*results) {
                let [row, column] = inputs.each_ref().map(|input| {
                    let key = (input.clone(), self.line_offset(input, 0, e));
                    lines.entry(key).or_insert_with(|| self.read_line(input, e, step)).clone()
                });
                row.iter().zip(&column).for_each(|(x, y)| self.code.line(statement(result, x, y)));
            }
        }
        self.code.close();
    }

    /// The offset of the row of A, or of the column of B, that a lane's result number `e` needs.
    fn line_offset(&self, input: &Fragment, lane: u32, e: u32) -> u32 {
        let Position { block, row, column } = input.instruction.position(Operand::C, lane, e);
        (block * input.outer_size() + if input.role == Operand::A { row } else { column })
            * self.staging(input, false).pitch
    }

    /// Reads `count` elements of that line from `k` on, in the type that they are summed in.
    fn read_line(&mut self, input: &Fragment, e: u32, count: u32) -> Vec<String> {
        let element = self.staging(input, false).element;
        let lane_part = by_lane(&input.instruction, |lane| self.line_offset(input, lane, 0));
        let start = plus(&self.staged_at(input, false), self.line_offset(input, 0, e));
        let at = self.code.temporary("at", &format!("{start} + {lane_part} + k * {}u", element.bytes()));
        let words = self.read_words(&self.stage(false), &at, count * element.bytes() / 4);
        let widened = |i: u32| {
            let (words, position) = (&words[(i * element.bytes() / 4) as usize..], i % 2 * 16);
            match element {
                Type::I16 => format!("u32(extractBits(i32({}), {position}u, 16u))", words[0]),
                Type::F16 | Type::BF16 => resized_float(&field(&words[0], position, 16), element, Type::F32),
                _ => Held::of(element).join(words),
            }
        };
        let stem = if input.role == Operand::A { "left" } else { "right" };
        (0..count).map(|i| self.code.temporary(stem, &widened(i))).collect()
    }
}

/// The exponent by which Hopper aligns `x`, which was a `ty`.
fn exponent(x: &str, ty: Type) -> String {
    let Type::Float(format) = ty else { unreachable!("floats are summed in floats") };
    format!("term_exponent({x}, {})", 1 - format.bias())
}
