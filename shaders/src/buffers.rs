//! Chooses the cell of each buffer's array from how the kernel accesses it.

use crate::allocator::Request;
use crate::cell::Cell;
use crate::code::quoted;
use crate::facts::Facts;
use std::collections::BTreeMap;
use warpcheck_ir::{KernelBuffer, Op, Scope, Space, Value};

/// The size of `vec4<u32>`.
const WIDEST_CELL: u32 = 16;

/// What the accesses of one buffer have in common.
struct AccessSummary {
    /// Divides the offset and the size of every access.
    granularity: u32,
    /// The same for the stores alone.
    store_granularity: u32,
    /// In bytes, or 0 if there is no atomic.
    widest_atomic: u32,
    /// Whether its atomics are on floats. A prepared kernel then accesses it in no other way.
    has_float_atomics: bool,
}

/// The array that each accessed buffer needs. Unless `barriers_order_storage`, only atomic accesses are ordered there.
pub fn requests(facts: &Facts, barriers_order_storage: bool) -> Vec<(Value, Request)> {
    // In WGSL, only atomic accesses are coherent between workgroups.
    let has_device_fence = facts.function.body.any(&|op| matches!(op, Op::Fence { scope: Scope::Device, .. }));
    let mut has_global_fence = facts.function.body.any(&|op| matches!(op, Op::Fence { .. }));
    facts.function.body.walk(&mut |inst| has_global_fence |= facts.fences.at(inst).global);
    let needs_coherence = has_device_fence || (has_global_fence && !barriers_order_storage);
    let mut requests = Vec::new();
    for (buffer, summary) in summarise_accesses(facts) {
        let cell = choose_cell(facts.buffer(buffer), &summary, needs_coherence);
        requests.push((buffer, request(facts, buffer, cell)));
    }
    requests
}

/// Asks for an array of `cell`s that holds `buffer`.
pub fn request(facts: &Facts, buffer: Value, cell: Cell) -> Request {
    let described = facts.buffer(buffer);
    let letters: String = described.name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    Request {
        name: format!("b{}{letters}", facts.buffer_position(buffer)),
        comment: format!("{} ({} bytes)", quoted(&described.name), described.bytes),
        space: described.space,
        bytes: described.bytes,
        cell,
        writable: described.usage.writes() || cell.is_atomic(),
    }
}

fn choose_cell(buffer: &KernelBuffer, summary: &AccessSummary, needs_coherence: bool) -> Cell {
    // Two threads may store to different bytes of one word, which a plain read-modify-write would lose.
    let shares_words = summary.store_granularity < 4 && buffer.space != Space::Private;
    let must_be_coherent = needs_coherence && buffer.space == Space::Global && buffer.usage.writes();
    match summary.widest_atomic {
        _ if summary.has_float_atomics => Cell::AtomicF32,
        8 => Cell::Atomic64,
        4 => Cell::Atomic32,
        _ if shares_words || must_be_coherent => Cell::Atomic32,
        _ => Cell::Words((summary.granularity / 4).max(1)),
    }
}

fn summarise_accesses(facts: &Facts) -> BTreeMap<Value, AccessSummary> {
    let mut summaries = BTreeMap::new();
    facts.function.body.walk(&mut |inst| {
        let Some(access) = inst.op.access() else { return };
        let Some(granularity) = facts.granularity(inst) else { return };
        let summary = summaries.entry(access.buffer).or_insert(AccessSummary {
            granularity: WIDEST_CELL,
            store_granularity: WIDEST_CELL,
            widest_atomic: 0,
            has_float_atomics: false,
        });
        summary.granularity = summary.granularity.min(granularity);
        match &inst.op {
            Op::Store { .. } => summary.store_granularity = summary.store_granularity.min(granularity),
            Op::Atomic(atomic) => {
                summary.widest_atomic = summary.widest_atomic.max(facts.type_of(atomic.value).bytes());
                summary.has_float_atomics = facts.type_of(atomic.value).is_float();
            }
            _ => {}
        }
    });
    summaries
}
