//! Keeps private memory in SSA values, as LLVM's SROA does after inlining.
//!
//! Unoptimised code holds every variable in memory. Promoting it is faster to run, and shows again which buffer a
//! stored pointer points into. That may make more buffers promotable, so the pass runs in rounds.

mod addresses;
mod layout;

use super::{Copier, Rewrite, remove_dead_code};
use crate::{Access, Block, Cause, Function, If, Inst, Loop, Op, Result, Value};
use layout::{Layout, Slot, constant_offset};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;

/// Each round promotes one level of pointers to pointers.
const MAX_ROUNDS: usize = 12;

/// Promotes each private buffer whose address does not escape and that is written only at constant offsets.
pub fn promote_private_memory(mut function: Function) -> Result<Function> {
    for round in 0..MAX_ROUNDS {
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

struct Promoter<'a> {
    copier: Copier<'a>,
    layout: &'a Layout,
    /// What each slot holds. `None` where its buffer is not in scope.
    contents: Vec<Option<Value>>,
    /// Each write to `contents`, with what it replaced.
    undo: Vec<(usize, Option<Value>)>,
    /// The new function's parameters and allocations, none of which is the null buffer.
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
}
