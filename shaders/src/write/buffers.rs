//! Chooses the cell of each buffer from how the kernel uses it, and places it.

use super::Writer;
use crate::code::quoted;
use crate::layout::{Cell, Layout, Region};
use std::collections::BTreeMap;
use warpcheck_ir::{Inst, KernelBuffer, Op, Result, Scope, Space, Value};

/// What the accesses of one buffer have in common.
#[derive(Clone, Copy)]
struct Demands {
    /// Divides the offset and the size of each access, and of each store.
    grain: u32,
    store_grain: u32,
    /// The widest atomic, in bytes.
    atomic: u32,
}

impl Writer<'_> {
    /// The buffer that `value` names, and its position among the kernel's.
    pub fn buffer(&self, value: Value) -> (usize, &KernelBuffer) {
        let is_named = |(number, _): &(u32, _)| Some(u64::from(*number)) == self.function.constant(value);
        let position = self.kernel.buffers.iter().position(is_named).expect("a prepared kernel names its own buffers");
        (position, &self.kernel.buffers[position].1)
    }

    pub fn region(&self, value: Value, cell: Cell) -> Region {
        let (position, buffer) = self.buffer(value);
        let letters: String = buffer.name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
        Region {
            name: format!("b{position}{letters}"),
            about: format!("{} ({} bytes)", quoted(&buffer.name), buffer.bytes),
            space: buffer.space,
            bytes: buffer.bytes,
            cell,
            writable: buffer.usage.writes() || cell.is_atomic(),
        }
    }

    /// The greatest power of two that divides both the offset and the size of the access `inst`.
    pub fn grain(&self, inst: &Inst) -> Option<u32> {
        let values = if let Op::Store { values, .. } = &inst.op { values } else { &inst.results };
        let offset = self.alignment.bytes(inst.op.access()?.offset);
        Some(offset.min(1 << (self.type_of(values[0]).bytes() * values.len() as u32).trailing_zeros()))
    }

    fn demands(&self) -> BTreeMap<Value, Demands> {
        let mut all = BTreeMap::new();
        self.function.body.walk(&mut |inst| {
            let (Some(access), Some(grain)) = (inst.op.access(), self.grain(inst)) else { return };
            let demands = all.entry(access.buffer).or_insert(Demands { grain: 16, store_grain: 16, atomic: 0 });
            demands.grain = demands.grain.min(grain);
            match &inst.op {
                Op::Store { .. } => demands.store_grain = demands.store_grain.min(grain),
                Op::Atomic(atomic) => demands.atomic = demands.atomic.max(self.type_of(atomic.value).bytes()),
                _ => {}
            }
        });
        all
    }

    pub(super) fn place_buffers(&mut self, layout: &mut Layout) -> Result<()> {
        // Only atomics get past the caches of one workgroup.
        let coherent = self.function.body.any(&|op| matches!(op, Op::Fence { scope: Scope::Device, .. }));
        let (mut own, mut global) = (Vec::new(), Vec::new());
        for (value, demands) in self.demands().into_iter().filter(|(value, _)| !self.places.contains_key(value)) {
            let (position, buffer) = self.buffer(value);
            let shares_words = demands.store_grain < 4 && buffer.space != Space::Private;
            let cell = match demands.atomic {
                8 => Cell::Atomic64,
                4 => Cell::Atomic32,
                _ if shares_words || coherent && buffer.space == Space::Global && buffer.usage.writes() => {
                    Cell::Atomic32
                }
                _ => Cell::Words((demands.grain / 4).max(1)),
            };
            let region = self.region(value, cell);
            if buffer.space == Space::Global {
                global.push((position, value, region));
            } else {
                own.push((value, region));
            }
        }

        own.sort_by_key(|(_, region)| region.bytes);
        self.places.extend(own.into_iter().map(|(value, region)| (value, layout.place(region))));
        self.spills =
            self.places.iter().any(|(&value, it)| it.in_storage && self.buffer(value).1.space == Space::Workgroup);
        self.place_stages(layout);

        global.sort_by_key(|&(position, ..)| position);
        let (values, regions): (Vec<_>, _) =
            global.into_iter().map(|(at, value, region)| (value, (at, region))).unzip();
        self.places.extend(values.into_iter().zip(layout.place_globals(regions)?));
        Ok(())
    }
}
