//! Gives each access a known buffer, and a mask in place of its window and its buffer's bounds.

use crate::analysis::{Alignment, accessed_values};
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::range::{Range, Ranges};
use warpcheck_ir::{Access, Atomic, Binary, Compare, Expr, Function, Inst, Op, Result, SpecialisedKernel, Type, Value};

pub fn run(kernel: &SpecialisedKernel, function: &Function) -> Result<Function> {
    let mut pass = AccessLegaliser {
        copier: Copier::new(function),
        kernel,
        ranges: Ranges::of(function, &kernel.geometry),
        alignment: Alignment::of(function),
    };
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct AccessLegaliser<'a> {
    copier: Copier<'a>,
    kernel: &'a SpecialisedKernel,
    ranges: Ranges<'a>,
    alignment: Alignment<'a>,
}

/// One of the kernel's buffers.
#[derive(Clone, Copy)]
struct KnownBuffer {
    /// Its number, as a constant of the new function.
    value: Value,
    bytes: u64,
}

impl AccessLegaliser<'_> {
    fn zeros(&mut self, inst: &Inst) -> Vec<Value> {
        inst.results.iter().map(|&result| self.copier.to.constant(self.copier.from.type_of(result), 0)).collect()
    }

    /// Does `inst` on whichever buffer it names. WGSL cannot index its bindings, so a buffer that is not a constant
    /// takes a branch for each of the kernel's.
    fn on_any_buffer(&mut self, inst: &Inst, access: &Access) -> Vec<Value> {
        let buffer = self.copier.value(access.buffer);
        let mut results = self.zeros(inst);
        let known = self.copier.to.as_constant(buffer);
        for (number, described) in &self.kernel.buffers {
            if known.is_some_and(|known| known != u64::from(*number)) {
                continue;
            }
            let value = self.copier.to.constant(Type::Buffer, u64::from(*number));
            let candidate = KnownBuffer { value, bytes: described.bytes };
            if known.is_some() {
                return self.on_buffer(inst, access, candidate);
            }
            let chosen = self.copier.to.compare(Compare::Eq, buffer, candidate.value);
            self.copier.to.begin_block();
            let found = self.on_buffer(inst, access, candidate);
            let then = self.copier.to.end_block(&found);
            self.copier.to.begin_block();
            let otherwise = self.copier.to.end_block(&results);
            results = self.copier.to.branch(chosen, then, otherwise);
        }
        results
    }

    fn on_buffer(&mut self, inst: &Inst, access: &Access, buffer: KnownBuffer) -> Vec<Value> {
        let mut op = inst.op.clone();
        op.map_operands(|value| self.copier.value(value));
        let accessed = accessed_values(inst);
        let ty = self.copier.from.type_of(accessed[0]);
        let bytes = ty.bytes() * accessed.len() as u32;
        if let Op::Atomic(atomic) = op {
            let access = self.masked(access, buffer, 0, bytes);
            return vec![self.copier.to.atomic(Atomic { access, ..*atomic })];
        }

        // A window masks each word on its own. If it may cut through the access, each word becomes a piece with its own
        // mask, and a 64-bit value is moved in two parts.
        let piece_bytes = if self.window_may_cut(access, bytes) { 4 } else { bytes };
        let part = if ty.bytes() > piece_bytes { Type::I32 } else { ty };
        let parts_per_value = (ty.bytes() / part.bytes()) as usize;
        let parts_per_piece = (piece_bytes / part.bytes()) as usize;
        let part_count = accessed.len() * parts_per_value;
        let mut loaded = Vec::new();
        for first in (0..part_count).step_by(parts_per_piece) {
            let parts = first..(first + parts_per_piece).min(part_count);
            let piece = self.masked(access, buffer, first as u32 * part.bytes(), parts.len() as u32 * part.bytes());
            let to = &mut self.copier.to;
            if let Op::Store { values, .. } = &op {
                let extract = |i: usize| to.bits(values[i / parts_per_value], (i % parts_per_value * 32) as u32, part);
                let stored: Vec<_> = parts.map(extract).collect();
                to.store(piece, &stored);
            } else {
                loaded.extend(to.load(piece, part, parts.len()));
            }
        }
        loaded.chunks(parts_per_value).map(|parts| self.copier.to.concat(parts, ty)).collect()
    }

    /// Whether an access of `bytes` may lie partly inside its window and partly outside.
    fn window_may_cut(&self, access: &Access, bytes: u32) -> bool {
        let Some([first, end]) = access.window.filter(|_| bytes > 4) else { return false };
        let aligned = [access.offset, first, end].iter().all(|&value| self.alignment.bytes(value) >= bytes);
        let offset = self.ranges.get(access.offset);
        let inside = self.ranges.get(first).max <= offset.min
            && offset.max.saturating_add(bytes.into()) <= self.ranges.get(end).min;
        !(inside || (aligned && bytes.is_power_of_two()))
    }

    /// The part of `access` that has `bytes` bytes from `start` on, masked off unless all of them lie in the window and
    /// in the buffer. A test that range analysis decides is left out.
    fn masked(&mut self, access: &Access, buffer: KnownBuffer, start: u32, bytes: u32) -> Access {
        let offset = self.copier.value(access.offset);
        let mut tests = Vec::new();
        if let Some(mask) = access.mask {
            tests.push(self.copier.value(mask));
        }
        let window = access.window.map(|window| window.map(|old| (self.copier.value(old), self.ranges.get(old))));
        let offsets = self.ranges.get(access.offset);
        let lowest = offsets.min.saturating_add(start.into());
        let highest_end = offsets.max.saturating_add((start + bytes).into());

        let to = &mut self.copier.to;
        let offset = to.with_constant(Binary::Add, offset, start.into());
        let mut last_valid = buffer.bytes as i64 - i64::from(bytes);
        if let Some([(first, first_range), (end, end_range)]) = window {
            // The test against the buffer's bounds is unsigned, so it covers a window that starts at zero.
            if lowest < first_range.max && first_range.max > 0 {
                tests.push(to.compare(Compare::LeS, first, offset));
            }
            if let Some(end) = to.as_int(end) {
                last_valid = last_valid.min(end.saturating_sub(bytes.into()));
            } else if highest_end > end_range.min {
                let past = to.with_constant(Binary::Add, offset, bytes.into());
                tests.push(to.compare(Compare::LeS, past, end));
            }
        }
        if last_valid < 0 {
            tests.push(to.bool(false));
        } else if lowest < 0 || highest_end > last_valid + i64::from(bytes) {
            let last_valid = to.index(last_valid);
            tests.push(to.compare(Compare::LeU, offset, last_valid));
        }
        let mask = tests.into_iter().reduce(|a, b| to.and(a, b));
        Access { buffer: buffer.value, offset, mask, window: None, queue: None }
    }
}

impl<'a> Rewrite<'a> for AccessLegaliser<'a> {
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
