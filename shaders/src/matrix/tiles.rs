//! Lays out the tiled buffers: workgroup buffers that only feed cooperative matrices, which load from them directly.
//!
//! Such a buffer is kept as `f16`, in a layout that suits those loads. The kernel's stores convert and move each
//! element, and its own loads are left out.

use super::fragment::Fragment;
use super::method::Methods;
use super::tile_search::{BufferPosition, FoundTile, Tile, find_tiles};
use crate::allocator::{Allocator, Place, Request, local_size};
use crate::buffers;
use crate::cell::Cell;
use crate::facts::Facts;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use warpcheck_ir::{Inst, Op, Space, Type, Value, ValueMap};

#[derive(Clone, Default)]
pub struct Tiles {
    pub layouts: BTreeMap<Value, TiledLayout>,
    /// The tiles to load before each instruction.
    loads: FxHashMap<*const Inst, Vec<Tile>>,
    fragments: FxHashSet<Fragment>,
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
    /// Tiles what buffers it can, with padded rows.
    pub fn find(facts: &Facts, methods: &Methods, uses: &ValueMap<u32>) -> Tiles {
        let found = find_tiles(facts, methods, uses);
        let mut by_buffer = BTreeMap::<Value, Vec<&Tile>>::new();
        for FoundTile { tile, .. } in &found {
            by_buffer.entry(tile.buffer).or_default().push(tile);
        }
        let mut tiles = Tiles::default();
        for (buffer, of_buffer) in by_buffer {
            if let Some(layout) = TiledLayout::padded(facts, buffer, &of_buffer) {
                tiles.layouts.insert(buffer, layout);
            }
        }
        for FoundTile { tile, load_before } in found {
            if tiles.layouts.contains_key(&tile.buffer) {
                tiles.fragments.insert(tile.fragment.clone());
                tiles.loads.entry(load_before).or_default().push(tile);
            }
        }
        tiles
    }

    /// Uses panels that are one cooperative matrix wide in place of padding. Each load is then contiguous.
    pub fn unpadded(mut self, side: u32) -> Tiles {
        for layout in self.layouts.values_mut() {
            layout.panel_width = side;
            layout.pitch = side;
        }
        self
    }

    /// The workgroup memory that the tiled buffers take.
    pub fn bytes(&self) -> u64 {
        self.layouts.values().map(TiledLayout::bytes).sum()
    }

    /// The workgroup memory that the kernel's other buffers take.
    pub fn untiled_bytes(&self, facts: &Facts) -> u64 {
        let is_tiled = |number| self.layouts.keys().any(|&buffer| facts.buffer_number(buffer) == number);
        let buffers = facts.kernel.buffers.iter();
        let untiled = buffers.filter(|(number, buffer)| buffer.space == Space::Workgroup && !is_tiled(*number));
        untiled.map(|(_, buffer)| local_size(buffer.bytes)).sum()
    }

    pub fn place(&self, facts: &Facts, allocator: &mut Allocator) -> FxHashMap<Value, Place> {
        let mut places = FxHashMap::default();
        for (&buffer, layout) in &self.layouts {
            let request = Request { bytes: layout.bytes(), ..buffers::request(facts, buffer, layout.cell) };
            places.insert(buffer, allocator.place_local(request));
        }
        places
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
        let cell = Cell::for_halves(facts.adapter, granularity / element.bytes());
        Some(TiledLayout { element, row_length, rows, columns, panel_width: columns, pitch, cell })
    }

    /// The index of the `f16` that holds the kernel's element at `position`.
    pub fn index(&self, position: BufferPosition) -> u32 {
        let panel = position.column / self.panel_width;
        (panel * self.rows + position.row) * self.pitch + position.column % self.panel_width
    }

    fn bytes(&self) -> u64 {
        local_size(2 * u64::from(self.columns / self.panel_width) * u64::from(self.rows) * u64::from(self.pitch))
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
