//! Stores the lanes' parts of A and B to a staging buffer.

use super::halves::Elements;
use super::{Product, by_lane};
use crate::formula::plus;
use crate::matrix::fragment::Fragment;
use crate::matrix::method::Method;
use crate::matrix::staging::{StagedLayout, staged_inputs};
use crate::repr::Repr;
use crate::write::Writer;
use crate::write::expr::convert_float;
use warpcheck_ir::{Inst, Type, Value};

impl<'a> Writer<'a> {
    /// The byte offset at which this thread's subgroup has staged `fragment`.
    pub(super) fn staged_at(&self, fragment: &Fragment, method: Method) -> String {
        let start = self.matrices.staged[method as usize][fragment];
        let subgroup_bytes = StagedLayout::of(self.facts, fragment, method).subgroup_bytes;
        format!("(thread / {}u * {subgroup_bytes}u + {start}u)", fragment.shape.lanes())
    }

    /// Stages the inputs of `product`, unless they are there. Staging takes two barriers, so it also brings in the
    /// inputs of as many later instructions as are ready and fit.
    pub(super) fn stage_inputs(&mut self, product: Product, method: Method, later: &'a [Inst]) {
        let plan = &self.plan.matrices;
        let own_inputs = staged_inputs(product.op, method, &plan.tiles);
        if own_inputs.iter().all(|input| self.matrices.is_staged(input, method)) {
            return;
        }
        let buffer = plan.staging_buffer(method);
        let later_inputs = self.upcoming(later, method).flat_map(|next| staged_inputs(next.op, method, &plan.tiles));
        let mut batch: Vec<(Fragment, u32)> = Vec::new();
        let mut end = 0;
        for input in own_inputs.into_iter().chain(later_inputs) {
            if batch.iter().any(|(staged, _)| *staged == input) {
                continue;
            }
            let bytes = StagedLayout::of(self.facts, &input, method).workgroup_bytes;
            if end + bytes > buffer.bytes || !self.are_ready(&input.values, product) {
                break;
            }
            batch.push((input, end));
            end += bytes;
        }

        self.matrices.staged[method as usize] = batch.iter().cloned().collect();
        self.barrier_for(&buffer.place);
        for (input, _) in &batch {
            self.store_fragment(input, method);
        }
        self.barrier_for(&buffer.place);
    }

    fn store_fragment(&mut self, fragment: &Fragment, method: Method) {
        let place = &self.plan.matrices.staging_buffer(method).place;
        let StagedLayout { element, pitch, .. } = StagedLayout::of(self.facts, fragment, method);
        let offset = |lane, e| {
            let position = fragment.position(lane, e);
            position.outer * pitch + position.k * element.bytes()
        };
        let lane_offset = by_lane(&fragment.shape, |lane| offset(lane, 0));
        let start = self.code.temporary("at", &format!("{} + {lane_offset}", self.staged_at(fragment, method)));

        // In some layouts, lanes that differ only in these bits hold the same elements. Only the lowest of them stores.
        let lane_bits = (0..fragment.shape.lanes().ilog2()).map(|bit| 1 << bit);
        let copy_bits: u32 = lane_bits.filter(|&lane| offset(lane, 0) == 0).sum();
        if copy_bits != 0 {
            self.code.open(&format!("if (thread & {copy_bits}u) == 0u"));
        }
        let per_cell = (place.cell.bytes() / element.bytes()).max(1) as usize;
        for (e, values) in (0..).step_by(per_cell).zip(fragment.values.chunks(per_cell)) {
            let at = plus(&start, offset(0, e));
            match method {
                Method::Emulated => self.write_words(place, &at, &self.staged_words(values, element)),
                Method::Cooperative => {
                    let elements = Elements { ty: self.facts.type_of(values[0]), words: &self.packed(values) };
                    let cell = place.cell_at(&format!("{at} / {}u", place.cell.bytes()));
                    self.code.line(format!("{cell} = {};", elements.as_cell(place.cell, 0)));
                }
            }
        }
        if copy_bits != 0 {
            self.code.close();
        }
    }

    /// `value` in the type that its arithmetic is done in.
    fn widened(&self, value: Value) -> String {
        let ty = self.facts.type_of(value);
        convert_float(&self.value(value), ty, ty.arithmetic())
    }

    /// The words that `values` make when each is converted to an `element`.
    fn staged_words(&self, values: &[Value], element: Type) -> Vec<String> {
        if element == self.facts.type_of(values[0]) {
            return self.packed(values);
        }
        if element.bytes() > 2 {
            return values.iter().flat_map(|&value| Repr::of(element).split(&self.widened(value))).collect();
        }
        let half_word = |value: Value| match element {
            Type::I16 => format!("({} & 0xFFFFu)", self.word(value)),
            // A `bf16` is the upper half of an `f32`.
            _ => format!("(bitcast<u32>({}) >> 16u)", self.widened(value)),
        };
        values.chunks(2).map(|pair| format!("{} | ({} << 16u)", half_word(pair[0]), half_word(pair[1]))).collect()
    }
}
