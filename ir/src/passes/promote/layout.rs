//! Finds the private buffers that can be promoted, and divides each into slots.

use crate::{Access, Function, Inst, Op, Space, Type, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// Bytes of a buffer that every access covers whole or not at all.
#[derive(Clone, Copy)]
pub struct Slot {
    pub start: u64,
    pub ty: Type,
}

pub struct Promoted {
    pub slots: Range<usize>,
    /// Whether it is also read at offsets that are computed, so that its stores must stay.
    pub stays_in_memory: bool,
}

#[derive(Default)]
pub struct Layout {
    pub buffers: FxHashMap<Value, Promoted>,
    pub slots: Vec<Slot>,
    /// Whether any access would be removed.
    pub has_work: bool,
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
    pub fn of(function: &Function, is_first_round: bool) -> Layout {
        let mut candidates = BTreeMap::new();
        function.body.walk(&mut |inst| note_uses(function, inst, &mut candidates));
        function.body.walk(&mut |inst| {
            for escaping in inst.op.blocks().flat_map(|block| &block.results) {
                candidates.remove(escaping);
            }
        });
        // Folding a comparison of addresses may be what makes a buffer promotable.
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
    pub fn slots_in(&self, buffer: Value, bytes: Range<u64>) -> Range<usize> {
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
pub fn constant_offset(function: &Function, access: &Access) -> Option<u64> {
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
