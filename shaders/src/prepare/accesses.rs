//! Gives each access a known buffer, and a mask in place of its window and its buffer's bounds.

use crate::analysis::Alignment;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::range::{Range, Ranges};
use warpcheck_ir::{Access, Atomic, Binary, Compare, Expr, Function, Inst, Op, Result, SpecialisedKernel, Type, Value};

pub fn run(kernel: &SpecialisedKernel, function: &Function) -> Result<Function> {
    let (ranges, alignment) = (Ranges::of(function, &kernel.geometry), Alignment::of(function));
    let mut pass = Confiner { copier: Copier::new(function), kernel, ranges, alignment };
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct Confiner<'a> {
    copier: Copier<'a>,
    kernel: &'a SpecialisedKernel,
    ranges: Ranges<'a>,
    alignment: Alignment<'a>,
}

impl Confiner<'_> {
    fn zeros(&mut self, inst: &Inst) -> Vec<Value> {
        inst.results.iter().map(|&result| self.copier.to.constant(self.copier.from.type_of(result), 0)).collect()
    }

    /// Does `inst` on whichever buffer it names.
    fn on_any_buffer(&mut self, inst: &Inst, access: &Access) -> Vec<Value> {
        let (buffer, mut results) = (self.copier.value(access.buffer), self.zeros(inst));
        let known = self.copier.to.as_constant(buffer);
        for (number, described) in &self.kernel.buffers {
            if known.is_some_and(|known| known != u64::from(*number)) {
                continue;
            }
            let candidate = self.copier.to.constant(Type::Buffer, u64::from(*number));
            if known.is_some() {
                return self.on_buffer(inst, access, candidate, described.bytes);
            }
            let chosen = self.copier.to.compare(Compare::Eq, buffer, candidate);
            self.copier.to.begin_block();
            let found = self.on_buffer(inst, access, candidate, described.bytes);
            let then = self.copier.to.end_block(&found);
            self.copier.to.begin_block();
            let otherwise = self.copier.to.end_block(&results);
            results = self.copier.to.branch(chosen, then, otherwise);
        }
        results
    }

    fn on_buffer(&mut self, inst: &Inst, access: &Access, buffer: Value, size: u64) -> Vec<Value> {
        let mut op = inst.op.clone();
        op.map_operands(|value| self.copier.value(value));
        let old = if let Op::Store { values, .. } = &inst.op { values } else { &inst.results };
        let (ty, count) = (self.copier.from.type_of(old[0]), old.len());
        let bytes = ty.bytes() * count as u32;
        if let Op::Atomic(atomic) = op {
            let access = self.confine(access, (buffer, size), 0, bytes);
            return vec![self.copier.to.atomic(Atomic { access, ..*atomic })];
        }

        // A window takes each word by itself, and so may take half of a value.
        let piece_bytes = if self.window_may_cut(access, bytes) { 4 } else { bytes };
        let part = if ty.bytes() > piece_bytes { Type::I32 } else { ty };
        let (parts_each, parts_a_piece) = ((ty.bytes() / part.bytes()) as usize, (piece_bytes / part.bytes()) as usize);
        let mut loaded = Vec::new();
        for first in (0..count * parts_each).step_by(parts_a_piece) {
            let parts = first..(first + parts_a_piece).min(count * parts_each);
            let [start, bytes] = [first, parts.len()].map(|parts| parts as u32 * part.bytes());
            let piece = self.confine(access, (buffer, size), start, bytes);
            let to = &mut self.copier.to;
            if let Op::Store { values, .. } = &op {
                let parts: Vec<_> =
                    parts.map(|i| to.bits(values[i / parts_each], (i % parts_each * 32) as u32, part)).collect();
                to.store(piece, &parts);
            } else {
                loaded.extend(to.load(piece, part, parts.len()));
            }
        }
        loaded.chunks(parts_each).map(|parts| self.copier.to.concat(parts, ty)).collect()
    }

    fn window_may_cut(&self, access: &Access, bytes: u32) -> bool {
        let Some([first, end]) = access.window.filter(|_| bytes > 4) else { return false };
        let aligned = [access.offset, first, end].iter().all(|&value| self.alignment.bytes(value) >= bytes);
        let offset = self.ranges.get(access.offset);
        let inside = self.ranges.get(first).max <= offset.min
            && offset.max.saturating_add(bytes.into()) <= self.ranges.get(end).min;
        !(inside || aligned && bytes.is_power_of_two())
    }

    /// The access to `bytes` bytes from `start` on, masked off unless all of them may be touched.
    fn confine(&mut self, access: &Access, (buffer, size): (Value, u64), start: u32, bytes: u32) -> Access {
        let (offset, given) = (self.copier.value(access.offset), access.mask.map(|mask| self.copier.value(mask)));
        let window = access.window.map(|window| window.map(|old| (self.copier.value(old), self.ranges.get(old))));
        let Range { min, max } = self.ranges.get(access.offset);
        let (lowest, highest_end) = (min.saturating_add(start.into()), max.saturating_add((start + bytes).into()));

        let to = &mut self.copier.to;
        let offset = to.with_constant(Binary::Add, offset, start.into());
        let mut tests: Vec<_> = given.into_iter().collect();
        let mut last = size as i64 - i64::from(bytes);
        if let Some([(first, firsts), (end, ends)]) = window {
            // The test against the buffer's bounds is unsigned, so it covers a window that starts at zero.
            if lowest < firsts.max && firsts.max > 0 {
                tests.push(to.compare(Compare::LeS, first, offset));
            }
            if let Some(end) = to.as_int(end) {
                last = last.min(end.saturating_sub(bytes.into()));
            } else if highest_end > ends.min {
                let past = to.with_constant(Binary::Add, offset, bytes.into());
                tests.push(to.compare(Compare::LeS, past, end));
            }
        }
        if last < 0 {
            tests.push(to.bool(false));
        } else if lowest < 0 || highest_end > last + i64::from(bytes) {
            let last = to.index(last);
            tests.push(to.compare(Compare::LeU, offset, last));
        }
        Access { buffer, offset, mask: tests.into_iter().reduce(|a, b| to.and(a, b)), window: None }
    }
}

impl<'a> Rewrite<'a> for Confiner<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let results = if let Some(access) = inst.op.access() {
            self.on_any_buffer(inst, access)
        } else if let Op::Pure(Expr::Compare(op, a, b)) = inst.op
            && let Some(holds) = Range::compare(op, self.ranges.get(a), self.ranges.get(b))
        {
            vec![self.copier.to.bool(holds)]
        } else {
            return self.copy(inst);
        };
        self.copier.bind(&inst.results, &results);
        Ok(())
    }
}
