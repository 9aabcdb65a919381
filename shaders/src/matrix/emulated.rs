//! A matrix instruction in plain arithmetic: each lane sums its own elements of the result from the staged inputs.

use super::{Fragment, by_lane};
use crate::code::plus;
use crate::write::{Held, Writer, resized_float};
use std::collections::BTreeMap;
use warpcheck_ir::matrix::{Operand, Position, Rounding};
use warpcheck_ir::{Matrix, Type, Value};

impl Writer<'_> {
    pub(super) fn multiply_by_lanes(&mut self, op: &Matrix, results: &[Value]) {
        let key = (op.instruction, [op.a[0], op.b[0], op.c[0]].map(|value| self.type_of(value)));
        if !self.matrices.products.contains_key(&key) {
            let name = format!("product{}", self.matrices.products.len());
            self.define_product(&name, op, key.1);
            self.matrices.products.insert(key, name);
        }
        let [a, b] = Fragment::inputs(op).map(|input| self.staged_at(&input, false));
        let c: Vec<_> = op.c.iter().map(|&value| self.value(value)).collect();
        let sums = self
            .code
            .temporary("sums", &format!("{}({a}, {b}, array({}))", self.matrices.products[&key], c.join(", ")));
        for (e, &result) in results.iter().enumerate() {
            self.code.define(result, &format!("{sums}[{e}]"));
        }
    }

    fn define_product(&mut self, name: &str, op: &Matrix, [a, b, c]: [Type; 3]) {
        let kernel_code = std::mem::take(&mut self.code);
        let (outputs, wide) = (0..op.c.len(), c.arithmetic());
        let first = |e: usize| resized_float(&format!("c[{e}]"), c, wide);
        let results: Vec<_> = if op.instruction.rounding == Rounding::Hopper && wide == Type::F32 {
            let exponent = |x: &str, ty| {
                let Type::Float(format) = ty else { unreachable!("floats are summed in floats") };
                format!("term_exponent({x}, {})", 1 - format.bias())
            };
            outputs.clone().for_each(|e| self.code.line(format!("var top{e} = {};", exponent(&first(e), c))));
            self.for_each_term(op, |e, x, y| format!("top{e} = max(top{e}, {} + {});", exponent(x, a), exponent(y, b)));
            outputs
                .clone()
                .for_each(|e| self.code.line(format!("var sum{e} = cut_term(widen_f32({}), top{e});", first(e))));
            self.for_each_term(op, |e, x, y| format!("sum{e} += cut_term(widen_f32({x}) * widen_f32({y}), top{e});"));
            let rounded = |e| match c {
                Type::F32 => format!("narrow_toward_zero_f32(sum{e})"),
                _ => resized_float(&format!("sum{e}"), Type::F64, c),
            };
            outputs.map(rounded).collect()
        } else {
            outputs.clone().for_each(|e| self.code.line(format!("var sum{e} = {};", first(e))));
            self.for_each_term(op, |e, x, y| format!("sum{e} += {x} * {y};"));
            let kept = |e| if c.is_float() { format!("kept_{wide}(sum{e})") } else { format!("sum{e}") };
            outputs.map(|e| resized_float(&kept(e), wide, c)).collect()
        };
        self.code.line(format!("return array({});", results.join(", ")));

        let (array, instruction) = (format!("array<{}, {}>", Held::of(c), op.c.len()), op.instruction);
        let shape = format!("{}x{}x{}", instruction.m, instruction.n, instruction.k);
        let signature = format!(
            "// This lane's part of a {shape} product of {a} and {b}, whose inputs are staged at `a` and `b`.\n\
             fn {name}(a: u32, b: u32, c: {array}) -> {array}"
        );
        let function = std::mem::replace(&mut self.code, kernel_code).into_function(&signature);
        self.library.add(function);
    }

    /// Writes a loop over K, with the `statement` for each of the lane's results and each pair of its factors.
    fn for_each_term(&mut self, op: &Matrix, statement: impl Fn(usize, &str, &str) -> String) {
        let (instruction, place) = (op.instruction, self.stage(false));
        let step = instruction.k.min(4);
        self.code.open(&format!("for (var k = 0u; k < {}u; k += {step}u)", instruction.k));
        let [rows, columns] = Fragment::inputs(op).map(|input| {
            let (staging, held) = (self.staging(&input, false), Held::of(self.type_of(input.values[0]).arithmetic()));
            let offset = |lane, e| {
                let Position { block, row, column } = instruction.position(Operand::C, lane, e);
                (block * input.outer_size() + if input.role == Operand::A { row } else { column }) * staging.pitch
            };
            let (start, lane_part) =
                (if input.role == Operand::A { "a" } else { "b" }, by_lane(&instruction, |lane| offset(lane, 0)));
            let at = self.code.temporary("at", &format!("{start} + {lane_part} + k * {}u", staging.element));
            let mut read = BTreeMap::new();
            let factors = (0..op.c.len() as u32).map(|e| {
                let along_k = read.entry(offset(0, e)).or_insert_with(|| {
                    let words = self.read_words(&place, &plus(&at, offset(0, e)), step * staging.element / 4);
                    let values = words.chunks(staging.element as usize / 4);
                    values.map(|words| self.code.temporary(start, &held.join(words))).collect::<Vec<_>>()
                });
                along_k.clone()
            });
            factors.collect::<Vec<_>>()
        });
        for (e, (row, column)) in rows.iter().zip(&columns).enumerate() {
            row.iter().zip(column).for_each(|(x, y)| self.code.line(statement(e, x, y)));
        }
        self.code.close();
    }
}
