//! Lays out the tiled buffers: workgroup buffers that only feed cooperative matrices, which load from them directly.
//!
//! Such a buffer is kept as `f16`, in a layout that suits those loads. The kernel's stores convert and move each
//! element, and its own loads are left out.

use super::fragment::Fragment;
use super::method::Methods;
use super::tile_search::{BufferPosition, FoundTile, Tile, find_tiles};
use crate::allocator::{Allocator, Cell, Place, Request};
use crate::buffers;
use crate::facts::Facts;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use warpcheck_ir::{Inst, Op, Type, Value, ValueMap};

#[derive(Default)]
pub struct Tiles {
    pub buffers: BTreeMap<Value, TiledBuffer>,
    /// The tiles to load before each instruction.
    loads: FxHashMap<*const Inst, Vec<Tile>>,
    fragments: FxHashSet<Fragment>,
}

pub struct TiledBuffer {
    pub layout: TiledLayout,
    pub place: Place,
}

/// Keeps the `rows` and `columns` that any tile covers, as vertical panels that lie one after another.
#[derive(Clone, Copy)]
pub struct TiledLayout {
    /// The type that the kernel stores, and the length of a row as the kernel addresses it.
    pub element: Type,
    pub row_length: u32,
    pub rows: u32,
    pub columns: u32,
    pub panel_width: u32,
    /// The elements from one row of a panel to the next.
    pub pitch: u32,
    cell: Cell,
}

impl Tiles {
    /// Tiles what buffers it can. Their rows are padded if that leaves `spare_bytes` of workgroup memory.
    pub fn plan(
        facts: &Facts,
        methods: &Methods,
        uses: &ValueMap<u32>,
        allocator: &mut Allocator,
        spare_bytes: u64,
    ) -> Tiles {
        let found = find_tiles(facts, methods, uses);
        let mut by_buffer = BTreeMap::<Value, Vec<&Tile>>::new();
        for FoundTile { tile, .. } in &found {
            by_buffer.entry(tile.buffer).or_default().push(tile);
        }
        let mut layouts = BTreeMap::new();
        for (buffer, tiles) in by_buffer {
            if let Some(layout) = TiledLayout::padded(facts, buffer, &tiles) {
                layouts.insert(buffer, layout);
            }
        }
        let padded_bytes: u64 = layouts.values().map(TiledLayout::bytes).sum();
        let has_room = padded_bytes + spare_bytes <= allocator.free_workgroup_bytes();

        let mut tiles = Tiles::default();
        for (buffer, padded) in layouts {
            // Panels that are one cooperative matrix wide need no padding, since each load is then contiguous.
            let unpadded = TiledLayout { panel_width: methods.side, pitch: methods.side, ..padded };
            let layout = if has_room { padded } else { unpadded };
            let request = Request { bytes: layout.bytes(), ..buffers::request(facts, buffer, layout.cell) };
            tiles.buffers.insert(buffer, TiledBuffer { layout, place: allocator.place_local(request) });
        }
        for FoundTile { tile, load_before } in found {
            if tiles.buffers.contains_key(&tile.buffer) {
                tiles.fragments.insert(tile.fragment.clone());
                tiles.loads.entry(load_before).or_default().push(tile);
            }
        }
        tiles
    }

    /// Whether `fragment` is loaded straight from a tiled buffer.
    pub fn contains(&self, fragment: &Fragment) -> bool {
        self.fragments.contains(fragment)
    }

    pub fn loaded_before(&self, inst: &Inst) -> &[Tile] {
        self.loads.get(&std::ptr::from_ref(inst)).map_or(&[], Vec::as_slice)
    }
}

impl TiledLayout {
    /// One padded panel that covers `tiles`, if they agree on the buffer's shape and it is written in whole elements.
    fn padded(facts: &Facts, buffer: Value, tiles: &[&Tile]) -> Option<TiledLayout> {
        let element_of = |tile: &Tile| facts.type_of(tile.fragment.values[0]);
        let element = element_of(tiles[0]);
        let row_length = tiles[0].row_length;
        let agree = tiles.iter().all(|tile| element_of(tile) == element && tile.row_length == row_length);
        let row_alignment = 1 << (row_length * element.bytes()).trailing_zeros();
        let granularity = store_granularity(facts, buffer).min(row_alignment);
        if !agree || granularity < element.bytes() {
            return None;
        }
        let ends = || tiles.iter().flat_map(|tile| tile.ends());
        let rows = ends().map(|end| end.row).max()?;
        let columns = ends().map(|end| end.column).max()?;
        // With a pitch that is an odd multiple of 16 bytes, eight rows have no bank conflict.
        let pitch = columns | 8;
        let cell = Cell::F16(if granularity >= 4 * element.bytes() { 4 } else { 1 });
        Some(TiledLayout { element, row_length, rows, columns, panel_width: columns, pitch, cell })
    }

    /// The index of the `f16` that holds the kernel's element at `position`.
    pub fn index(&self, position: BufferPosition) -> u32 {
        let panel = position.column / self.panel_width;
        (panel * self.rows + position.row) * self.pitch + position.column % self.panel_width
    }

    fn bytes(&self) -> u64 {
        2 * u64::from(self.columns / self.panel_width * self.rows * self.pitch)
    }
}

/// A power of two that divides the offset and the size of every store to `buffer`, or 0 if it has an atomic.
fn store_granularity(facts: &Facts, buffer: Value) -> u32 {
    let mut granularity = 1 << 31;
    facts.function.body.walk(&mut |inst| match &inst.op {
        Op::Store { access, .. } if access.buffer == buffer => {
            granularity = facts.granularity(inst).unwrap_or(0).min(granularity);
        }
        Op::Atomic(atomic) if atomic.access.buffer == buffer => granularity = 0,
        _ => {}
    });
    granularity
}
