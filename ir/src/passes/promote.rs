//! Keeps private memory in SSA values, as LLVM's SROA does after inlining.
//!
//! Unoptimised code holds every variable in memory. Promoting it is faster to run, and shows again which buffer a stored
//! pointer points into. That may free more buffers, so the pass runs in rounds.

use super::{Copier, Rewrite, remove_dead_code};
use crate::{
    Access, Binary, Block, Cause, Compare, Expr, Function, If, Inst, Loop, OFFSET_BITS, Op, Result, Space, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// Each round frees one level of pointers to pointers.
const MOST_ROUNDS: usize = 12;

/// Promotes each private buffer whose address does not escape and that is written only at constant offsets.
pub fn promote_private_memory(mut function: Function) -> Result<Function> {
    for round in 0..MOST_ROUNDS {
        let layout = Layout::of(&function, round == 0);
        if !layout.has_work {
            break;
        }
        let mut pass = Promoter {
            copier: Copier::new(&function),
            contents: vec![None; layout.slots.len()],
            layout: &layout,
            undo: Vec::new(),
            roots: FxHashSet::default(),
        };
        for &param in &function.body.params {
            pass.copier.param(param);
            pass.roots.insert(pass.copier.value(param));
        }
        let results = pass.inline(&function.body)?;
        function = pass.copier.to.finish(&results);
        remove_dead_code(&mut function);
    }
    Ok(function)
}

/// Bytes of a buffer that every access covers whole or not at all.
#[derive(Clone, Copy)]
struct Slot {
    start: u64,
    ty: Type,
}

struct Promoted {
    slots: Range<usize>,
    /// Whether it is also read at offsets that are computed, so that its stores must stay.
    stays_in_memory: bool,
}

#[derive(Default)]
struct Layout {
    buffers: FxHashMap<Value, Promoted>,
    slots: Vec<Slot>,
    /// Whether any access would be removed.
    has_work: bool,
}

/// How a private buffer is accessed.
#[derive(Default)]
struct Accesses {
    size: u64,
    /// The offset and the type of each scalar that is accessed at a constant offset.
    scalars: Vec<(u64, Type)>,
    has_constant_load: bool,
    has_computed_load: bool,
    is_freed: bool,
}

impl Layout {
    fn of(function: &Function, is_first_round: bool) -> Layout {
        let mut candidates = BTreeMap::new();
        function.body.walk(&mut |inst| note_uses(function, inst, &mut candidates));
        function.body.walk(&mut |inst| {
            for escaping in inst.op.blocks().flat_map(|block| &block.results) {
                candidates.remove(escaping);
            }
        });
        // Folding a comparison of addresses may be what frees a buffer.
        let mut layout = Layout { has_work: is_first_round, ..Layout::default() };
        for (buffer, accesses) in candidates {
            let first = layout.slots.len();
            layout.slots.extend(partition(&accesses.scalars));
            layout.has_work |= accesses.has_constant_load || !accesses.has_computed_load;
            let promoted = Promoted { slots: first..layout.slots.len(), stays_in_memory: accesses.has_computed_load };
            layout.buffers.insert(buffer, promoted);
        }
        layout
    }

    /// The slots that make up `bytes` of a promoted buffer.
    fn slots_in(&self, buffer: Value, bytes: Range<u64>) -> Range<usize> {
        let all = self.buffers[&buffer].slots.clone();
        let position = |offset| all.start + self.slots[all.clone()].partition_point(|slot| slot.start < offset);
        position(bytes.start)..position(bytes.end)
    }
}

/// Adds what `inst` does to the `candidates`, and removes those that it rules out.
fn note_uses(function: &Function, inst: &Inst, candidates: &mut BTreeMap<Value, Accesses>) {
    let (access, values, is_load) = match &inst.op {
        Op::Alloc(alloc) => {
            if let (Space::Private, Some(size)) = (alloc.space, function.constant(alloc.bytes)) {
                candidates.insert(inst.results[0], Accesses { size, ..Accesses::default() });
            }
            return;
        }
        Op::Free { buffer } | Op::Renew { buffer } => {
            if let Some(accesses) = candidates.get_mut(buffer) {
                accesses.is_freed |= matches!(inst.op, Op::Free { .. });
            }
            return;
        }
        Op::Load(access) => (access, &inst.results, true),
        Op::Store { access, values, asynchronous: false } => {
            for stored in values {
                candidates.remove(stored);
            }
            (access, values, false)
        }
        op => return op.for_each_operand(|operand| _ = candidates.remove(&operand)),
    };
    let Some(accesses) = candidates.get_mut(&access.buffer) else { return };
    let ty = values.first().map_or(Type::I8, |&value| function.type_of(value));
    let length = values.len() as u64 * u64::from(ty.bytes());
    match constant_offset(function, access) {
        // The checks must still see an access that is a fault.
        _ if accesses.is_freed => _ = candidates.remove(&access.buffer),
        Some(offset) if offset.saturating_add(length) <= accesses.size => {
            accesses.scalars.extend((offset..offset + length).step_by(ty.bytes() as usize).map(|start| (start, ty)));
            accesses.has_constant_load |= is_load;
        }
        None if is_load => accesses.has_computed_load = true,
        _ => _ = candidates.remove(&access.buffer),
    }
}

/// The offset of an access that always happens, and always at one place.
fn constant_offset(function: &Function, access: &Access) -> Option<u64> {
    function.constant(access.offset).filter(|_| access.mask.is_none() && access.window.is_none())
}

/// Cuts the accessed bytes at both ends of each scalar. A slot that is a whole scalar has that scalar's type.
fn partition(scalars: &[(u64, Type)]) -> Vec<Slot> {
    let end_of = |&(start, ty): &(u64, Type)| start + u64::from(ty.bytes());
    let mut cuts: Vec<u64> = scalars.iter().flat_map(|scalar| [scalar.0, end_of(scalar)]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut slots = BTreeMap::new();
    for scalar in scalars {
        let first = cuts.partition_point(|&cut| cut < scalar.0);
        for &[start, end] in cuts[first..].array_windows().take_while(|[start, _]| *start < end_of(scalar)) {
            let bits = (end - start) as u8 * 8;
            let ty = if u32::from(bits) == scalar.1.bits() { scalar.1 } else { Type::Int(bits) };
            slots.entry(start).or_insert(Slot { start, ty });
        }
    }
    slots.into_values().collect()
}

struct Promoter<'a> {
    copier: Copier<'a>,
    layout: &'a Layout,
    /// What each slot holds. `None` where its buffer is not in scope.
    contents: Vec<Option<Value>>,
    /// Each write to `contents`, with what it replaced.
    undo: Vec<(usize, Option<Value>)>,
    /// The new function's parameters and allocations. None is the null buffer.
    roots: FxHashSet<Value>,
}

impl<'a> Rewrite<'a> for Promoter<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let layout = self.layout;
        let buffer = match &inst.op {
            Op::If(op) => return self.branch(inst, op),
            Op::Loop(op) => return self.repeat(inst, op),
            Op::Pure(expr) if let Some(value) = self.fold_addresses(inst, *expr) => {
                self.copier.bind(&inst.results, &[value]);
                return Ok(());
            }
            Op::Alloc(_) | Op::Data { .. } => Some(inst.results[0]),
            Op::Free { buffer } | Op::Renew { buffer } => Some(*buffer),
            op => op.access().map(|access| access.buffer),
        };
        let promoted = buffer.and_then(|buffer| layout.buffers.get(&buffer));
        if let Some(promoted) = promoted {
            match &inst.op {
                Op::Load(access) if let Some(offset) = constant_offset(self.copier.from, access) => {
                    self.load(inst, access.buffer, offset);
                    return Ok(());
                }
                Op::Store { access, values, .. } => self.store(access, values),
                Op::Alloc(_) | Op::Renew { .. } => self.clear(promoted.slots.clone()),
                _ => {}
            }
        }
        if promoted.is_none_or(|promoted| promoted.stays_in_memory) {
            self.copy(inst)?;
            if matches!(inst.op, Op::Alloc(_) | Op::Data { .. }) {
                self.roots.insert(self.copier.value(inst.results[0]));
            }
        }
        Ok(())
    }
}

impl<'a> Promoter<'a> {
    fn read(&self, slot: usize) -> Value {
        self.contents[slot].expect("an allocation dominates its uses")
    }

    fn write(&mut self, slot: usize, value: Value) {
        self.undo.push((slot, self.contents[slot].replace(value)));
    }

    fn clear(&mut self, slots: Range<usize>) {
        for slot in slots {
            let b = &mut self.copier.to;
            let zero = b.constant(self.layout.slots[slot].ty, 0);
            let always = b.bool(true);
            let unwritten = b.taint(zero, always, Cause::Unwritten);
            self.write(slot, unwritten);
        }
    }

    fn load(&mut self, inst: &Inst, buffer: Value, mut offset: u64) {
        for &result in &inst.results {
            let ty = self.copier.from.type_of(result);
            let end = offset + u64::from(ty.bytes());
            let parts: Vec<Value> = self.layout.slots_in(buffer, offset..end).map(|slot| self.read(slot)).collect();
            let value = self.copier.to.concat(&parts, ty);
            self.copier.bind(&[result], &[value]);
            offset = end;
        }
    }

    fn store(&mut self, access: &Access, values: &[Value]) {
        let mut offset = constant_offset(self.copier.from, access).expect("other stores rule a buffer out");
        for value in self.copier.values(values) {
            let end = offset + u64::from(self.copier.to.type_of(value).bytes());
            for slot in self.layout.slots_in(access.buffer, offset..end) {
                let Slot { start, ty } = self.layout.slots[slot];
                let part = self.copier.to.bits(value, (start - offset) as u32 * 8, ty);
                self.write(slot, part);
            }
            offset = end;
        }
    }

    /// Undoes the writes since `undo` had this length. Returns what they left in the slots that are still in scope.
    fn roll_back(&mut self, length: usize) -> BTreeMap<usize, Value> {
        let mut written = BTreeMap::new();
        for (slot, old) in self.undo.split_off(length).into_iter().rev() {
            let new = std::mem::replace(&mut self.contents[slot], old);
            written.entry(slot).or_insert(new.expect("it was written"));
        }
        written.retain(|&slot, _| self.contents[slot].is_some());
        written
    }

    fn branch(&mut self, inst: &Inst, op: &'a If) -> Result<()> {
        let condition = self.copier.value(op.condition);
        if let Some(holds) = self.copier.to.as_constant(condition) {
            let results = self.inline(if holds != 0 { &op.then } else { &op.otherwise })?;
            self.copier.bind(&inst.results, &results);
            return Ok(());
        }
        let length = self.undo.len();
        let mut then = self.nested(&op.then)?;
        let then_writes = self.roll_back(length);
        let mut otherwise = self.nested(&op.otherwise)?;
        let else_writes = self.roll_back(length);

        let mut slots: Vec<usize> = then_writes.keys().chain(else_writes.keys()).copied().collect();
        slots.sort_unstable();
        slots.dedup();
        for (block, writes) in [(&mut then, then_writes), (&mut otherwise, else_writes)] {
            block.results.extend(slots.iter().map(|slot| writes.get(slot).copied().unwrap_or(self.read(*slot))));
        }
        let results = self.copier.to.branch(condition, then, otherwise);
        self.finish(inst, &slots, &results);
        Ok(())
    }

    fn repeat(&mut self, inst: &Inst, op: &'a Loop) -> Result<()> {
        let slots = self.slots_written_in([&op.head, &op.body]);
        let current = |pass: &Promoter| slots.iter().map(|&slot| pass.read(slot)).collect::<Vec<_>>();
        let initial = [self.copier.values(&op.initial), current(self)].concat();
        let length = self.undo.len();

        self.copier.to.begin_block();
        for &param in &op.head.params {
            self.copier.param(param);
        }
        for &slot in &slots {
            let param = self.copier.to.param(self.layout.slots[slot].ty);
            self.write(slot, param);
        }
        let exits = [self.inline(&op.head)?, current(self)].concat();
        let mut body = self.nested(&op.body)?;
        body.results.extend(current(self));
        let head = self.copier.to.end_block(&exits);
        self.roll_back(length);

        let condition = self.copier.value(op.condition);
        self.copier.to.span = inst.span;
        let results = self.copier.to.repeat(&initial, head, condition, body);
        self.finish(inst, &slots, &results);
        Ok(())
    }

    /// Binds the results of a branch or a loop: its own, and then one for each of `slots`.
    fn finish(&mut self, inst: &Inst, slots: &[usize], results: &[Value]) {
        self.copier.bind(&inst.results, results);
        for (&slot, &value) in slots.iter().zip(&results[inst.results.len()..]) {
            self.write(slot, value);
        }
    }

    /// The slots in scope that the blocks may change.
    fn slots_written_in(&self, blocks: [&Block; 2]) -> Vec<usize> {
        let function = self.copier.from;
        let mut slots = Vec::new();
        for block in blocks {
            block.walk(&mut |inst| match &inst.op {
                Op::Store { access, values, .. } if self.layout.buffers.contains_key(&access.buffer) => {
                    let start = constant_offset(function, access).unwrap_or_default();
                    let length: u32 = values.iter().map(|&value| function.type_of(value).bytes()).sum();
                    slots.extend(self.layout.slots_in(access.buffer, start..start + u64::from(length)));
                }
                Op::Renew { buffer } if let Some(promoted) = self.layout.buffers.get(buffer) => {
                    slots.extend(promoted.slots.clone());
                }
                _ => {}
            });
        }
        slots.retain(|&slot| self.contents[slot].is_some());
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Computes on addresses without them, where their buffers are now known. Those then no longer escape.
    fn fold_addresses(&mut self, inst: &Inst, expr: Expr) -> Option<Value> {
        let ty = self.copier.from.type_of(inst.results[0]);
        let expr = expr.map(|operand| self.copier.value(operand));
        let b = &mut self.copier.to;
        let (x, y) = match expr {
            Expr::Bits(address, OFFSET_BITS) if ty == Type::Buffer => return Some(b.traced_pointer(address)?.0),
            Expr::Binary(Binary::Sub, x, y) | Expr::Compare(_, x, y) if b.type_of(x) == Type::I64 => (x, y),
            _ => return None,
        };
        let (buffer, offset) = b.traced_pointer(x)?;
        let other = b.traced_pointer(y);
        if let Some((_, other_offset)) = other.filter(|&(other, _)| other == buffer) {
            return Some(match expr {
                Expr::Compare(Compare::LtU, ..) => b.compare(Compare::LtS, offset, other_offset),
                Expr::Compare(Compare::LeU, ..) => b.compare(Compare::LeS, offset, other_offset),
                Expr::Compare(test, ..) => b.compare(test, offset, other_offset),
                _ => b.sub(offset, other_offset),
            });
        }
        let is_elsewhere = b.as_constant(y) == Some(0) || other.is_some_and(|(other, _)| self.roots.contains(&other));
        // Two arguments may be one buffer, but an allocation is no other.
        let has_allocation = other.is_none_or(|(other, _)| b.space_of(buffer).or(b.space_of(other)).is_some());
        match expr {
            Expr::Compare(test @ (Compare::Eq | Compare::Ne), ..)
                if self.roots.contains(&buffer) && is_elsewhere && has_allocation =>
            {
                Some(b.bool(test == Compare::Ne))
            }
            _ => None,
        }
    }
}
