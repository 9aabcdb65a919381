//! Workgroup buffers that only feed cooperative matrices, which then load from them directly.
//!
//! Such a buffer is kept as `f16`, in a layout that suits those loads: stores convert and move each element, and the
//! kernel's own loads are left out. That needs every load to be part of a plain tile, at an address that follows from
//! the thread's number alone.

use super::Fragment;
use super::stage::halves;
use crate::code::{lookup, plus};
use crate::layout::{Cell, Layout, Region};
use crate::write::{Writer, field, resized_float};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use warpcheck_ir::{Access, Block, Expr, Inst, Op, Space, Type, Value, ValueMap};

#[derive(Default)]
pub struct Tiles {
    buffers: BTreeMap<Value, Panels>,
    /// The tiles to load before each instruction.
    loads: FxHashMap<*const Inst, Vec<Tile>>,
    /// Each tile's squares, once it is loaded.
    squares: FxHashMap<Fragment, Vec<Vec<String>>>,
}

impl Tiles {
    pub fn holds(&self, buffer: Value) -> bool {
        self.buffers.contains_key(&buffer)
    }

    pub(super) fn has(&self, fragment: &Fragment) -> bool {
        self.squares.contains_key(fragment)
    }

    pub(super) fn squares_of(&self, fragment: &Fragment) -> Option<Vec<Vec<String>>> {
        self.squares.get(fragment).cloned()
    }
}

/// An input that is a rectangle of a buffer whose rows have `row_length` elements.
#[derive(Clone)]
struct Tile {
    fragment: Fragment,
    buffer: Value,
    row_length: u32,
    k_is_contiguous: bool,
    /// The row and the column at which each subgroup's starts.
    corners: Vec<(u32, u32)>,
}

impl Tile {
    /// The row and the column of an element, from the corner.
    fn step(&self, outer: u32, k: u32) -> (u32, u32) {
        if self.k_is_contiguous { (outer, k) } else { (k, outer) }
    }

    fn size(&self) -> (u32, u32) {
        self.step(self.fragment.outer_size(), self.fragment.instruction.k)
    }
}

/// The layout of a tiled buffer: the part that is ever loaded, cut into panels of `width` columns.
#[derive(Clone, Copy)]
struct Panels {
    element: Type,
    row_length: u32,
    rows: u32,
    columns: u32,
    width: u32,
    pitch: u32,
}

impl Panels {
    fn index(&self, row: u32, column: u32) -> u32 {
        (column / self.width * self.rows + row) * self.pitch + column % self.width
    }

    fn bytes(&self) -> u64 {
        2 * u64::from(self.columns / self.width * self.rows * self.pitch)
    }
}

/// The load that a value's bits come from.
#[derive(Clone, Copy)]
struct Origin<'a> {
    load: &'a Inst,
    access: &'a Access,
    byte: u32,
    /// Counts the barriers, stores and ends of blocks before the load, between which memory stays as it is.
    epoch: u32,
}

#[derive(Default)]
struct Search<'a> {
    origins: ValueMap<Option<Origin<'a>>>,
    /// Every value that has an origin.
    loaded: Vec<Value>,
    /// How many uses of each value go into a tile.
    tiled_uses: ValueMap<u32>,
    epoch: u32,
    seen: FxHashSet<Fragment>,
    /// Each tile, and the instruction before which to load it.
    found: Vec<(Tile, &'a Inst)>,
}

impl<'a> Writer<'a> {
    /// Tiles what buffers it can. Their rows are padded if that leaves `spare` bytes of workgroup memory.
    pub(super) fn plan_tiles(&mut self, uses: &ValueMap<u32>, layout: &mut Layout, spare: u64) {
        let mut search = Search::default();
        self.search(&self.function.body, &mut search);
        let used_otherwise = search.loaded.iter().filter(|&&value| uses[value] > search.tiled_uses[value]);
        let unfit: FxHashSet<_> =
            used_otherwise.filter_map(|&value| Some(search.origins[value]?.access.buffer)).collect();
        let mut by_buffer = BTreeMap::<_, Vec<_>>::new();
        for (tile, _) in search.found.iter().filter(|(tile, _)| !unfit.contains(&tile.buffer)) {
            by_buffer.entry(tile.buffer).or_default().push(tile);
        }
        let plans: Vec<_> =
            by_buffer.iter().filter_map(|(&buffer, tiles)| Some((buffer, self.panels(buffer, tiles)?))).collect();

        let padded: u64 = plans.iter().map(|(_, (panels, _))| panels.bytes()).sum();
        let has_room = padded + spare <= layout.free_workgroup_bytes();
        for (buffer, (mut panels, cell)) in plans {
            if !has_room {
                (panels.width, panels.pitch) = (self.matrices.side, self.matrices.side);
            }
            self.places.insert(buffer, layout.place(Region { bytes: panels.bytes(), ..self.region(buffer, cell) }));
            self.matrices.tiles.buffers.insert(buffer, panels);
        }
        let tiles = &mut self.matrices.tiles;
        for (tile, before) in search.found.into_iter().filter(|(tile, _)| tiles.buffers.contains_key(&tile.buffer)) {
            tiles.squares.insert(tile.fragment.clone(), Vec::new());
            tiles.loads.entry(before).or_default().push(tile);
        }
    }

    fn search(&mut self, block: &'a Block, search: &mut Search<'a>) {
        search.epoch += 1;
        for inst in &block.insts {
            inst.op.blocks().for_each(|inner| self.search(inner, search));
            match &inst.op {
                Op::Load(access) if self.buffer(access.buffer).1.space == Space::Workgroup => {
                    for (byte, &result) in
                        (0..).step_by(self.type_of(inst.results[0]).bytes() as usize).zip(&inst.results)
                    {
                        search.origins[result] = Some(Origin { load: inst, access, byte, epoch: search.epoch });
                        search.loaded.push(result);
                    }
                }
                &Op::Pure(Expr::Bits(whole, position)) if let Some(origin) = search.origins[whole] => {
                    let (part, position) = (inst.results[0], u32::from(position));
                    let bits = self.type_of(part).bits();
                    if (position | bits).is_multiple_of(8) && position + bits <= self.type_of(whole).bits() {
                        search.origins[part] = Some(Origin { byte: origin.byte + position / 8, ..origin });
                        search.loaded.push(part);
                        search.tiled_uses[whole] += 1;
                    }
                }
                Op::Matrix(op) if self.matrices.cooperative.contains(&inst.results[0]) => {
                    Fragment::inputs(op).into_iter().for_each(|input| self.consider(input, inst, search));
                }
                Op::Barrier { .. } | Op::Fence { .. } | Op::Store { .. } | Op::Atomic(_) => search.epoch += 1,
                _ => {}
            }
        }
        search.epoch += 1;
    }

    fn consider(&mut self, input: Fragment, user: &'a Inst, search: &mut Search<'a>) {
        if !search.seen.contains(&input) {
            let origins: Option<Vec<_>> = input.values.iter().map(|&value| search.origins[value]).collect();
            let Some((tile, origins)) = origins.and_then(|origins| Some((self.tile(&input, &origins)?, origins)))
            else {
                return;
            };
            // Loading as late as can be saves registers.
            search.found.push((tile, if origins[0].epoch == search.epoch { user } else { origins[0].load }));
            search.seen.insert(input.clone());
        }
        input.values.iter().for_each(|&value| search.tiled_uses[value] += 1);
    }

    /// The tile that `input` is, if its elements' addresses make one in every subgroup.
    fn tile(&mut self, input: &Fragment, origins: &[Origin]) -> Option<Tile> {
        let (buffer, lanes) = (origins[0].access.buffer, input.instruction.lanes);
        let size = u64::from(self.type_of(input.values[0]).bytes());
        // For each element, its index in the buffer by thread.
        let mut indices = Vec::new();
        for Origin { access, byte, epoch, .. } in origins {
            let is_unmasked = access.mask.is_none_or(|mask| self.patterns.get(mask).is_some_and(|it| !it.contains(&0)));
            if access.buffer != buffer || *epoch != origins[0].epoch || !is_unmasked {
                return None;
            }
            let index =
                |offset: &u64| Some(offset + u64::from(*byte)).filter(|at| at % size == 0).map(|at| (at / size) as u32);
            indices.push(self.patterns.get(access.offset)?.iter().map(index).collect::<Option<Vec<_>>>()?);
        }

        let elements = || (0..lanes).flat_map(|lane| (0..origins.len()).map(move |e| (lane, e)));
        let stride_to = |wanted| {
            let (lane, e) = elements().find(|&(lane, e)| input.outer_and_k(lane, e as u32) == wanted)?;
            indices[e][lane as usize].checked_sub(indices[0][0])
        };
        let (outer_stride, k_stride) = (stride_to((1, 0))?, stride_to((0, 1))?);
        let row_length =
            Some(outer_stride.max(k_stride)).filter(|&length| length > 1 && outer_stride.min(k_stride) == 1)?;
        let starts: Vec<_> = indices[0].iter().copied().step_by(lanes as usize).collect();
        let corners = starts.iter().map(|start| (start / row_length, start % row_length)).collect();
        let tile = Tile { fragment: input.clone(), buffer, row_length, k_is_contiguous: k_stride == 1, corners };

        let fits = |&(_, column): &(u32, u32)| column % self.matrices.side == 0 && column + tile.size().1 <= row_length;
        let is_plain = |(subgroup, &start): (u32, &u32)| {
            elements().all(|(lane, e)| {
                let (outer, k) = input.outer_and_k(lane, e as u32);
                let expected =
                    u64::from(start) + u64::from(outer) * u64::from(outer_stride) + u64::from(k) * u64::from(k_stride);
                u64::from(indices[e][(subgroup * lanes + lane) as usize]) == expected
            })
        };
        (tile.corners.iter().all(fits) && (0..).zip(&starts).all(is_plain)).then_some(tile)
    }

    /// One padded panel that covers `tiles`, if they agree and the buffer is written in whole elements.
    fn panels(&self, buffer: Value, tiles: &[&Tile]) -> Option<(Panels, Cell)> {
        let shape = |tile: &Tile| (self.type_of(tile.fragment.values[0]), tile.row_length);
        let (element, row_length) = shape(tiles[0]);
        let mut grain = 1 << (row_length * element.bytes()).trailing_zeros();
        self.function.body.walk(&mut |inst| match &inst.op {
            Op::Store { access, .. } if access.buffer == buffer => grain = self.grain(inst).unwrap_or(0).min(grain),
            Op::Atomic(atomic) if atomic.access.buffer == buffer => grain = 0,
            _ => {}
        });
        let ends =
            tiles.iter().flat_map(|tile| tile.corners.iter().map(|at| (at.0 + tile.size().0, at.1 + tile.size().1)));
        let (rows, columns) = ends.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))?;
        // An odd number of 16-byte pieces puts eight rows on different banks.
        let panels = Panels { element, row_length, rows, columns, width: columns, pitch: columns | 8 };
        let cell = Cell::Halves(if grain >= 4 * element.bytes() { 4 } else { 1 });
        let agree = tiles.iter().all(|tile| shape(tile) == (element, row_length));
        (agree && grain >= element.bytes()).then_some((panels, cell))
    }

    pub fn load_tiles_before(&mut self, inst: &Inst) {
        for tile in self.matrices.tiles.loads.remove(&std::ptr::from_ref(inst)).unwrap_or_default() {
            let (panels, place) = (self.matrices.tiles.buffers[&tile.buffer], self.places[&tile.buffer].clone());
            let element_at = |outer, k| {
                let (down, across) = tile.step(outer, k);
                let by_subgroup: Vec<_> =
                    tile.corners.iter().map(|at| panels.index(at.0 + down, at.1 + across)).collect();
                format!("({})", lookup(&by_subgroup, "thread", tile.fragment.instruction.lanes))
            };
            let squares = self.load_squares(&tile.fragment, &place, (tile.k_is_contiguous, panels.pitch), element_at);
            self.matrices.tiles.squares.insert(tile.fragment, squares);
        }
    }

    /// Stores the first `bytes` of `words` at the byte `offset` of a tiled buffer. What no tile covers is dropped.
    pub fn store_to_tiles(&mut self, buffer: Value, offset: &str, words: &[String], bytes: u32) {
        let Panels { element, row_length, rows, columns, width, pitch } = self.matrices.tiles.buffers[&buffer];
        let (place, size) = (self.places[&buffer].clone(), element.bytes());
        let per_cell = place.cell.bytes() / 2;
        for start in (0..bytes).step_by((per_cell * size) as usize) {
            let at = self.code.temporary("at", &format!("{} / {size}u", plus(offset, start)));
            let row = self.code.temporary("row", &format!("{at} / {row_length}u"));
            let column = self.code.temporary("column", &format!("{at} % {row_length}u"));
            let line = if width == columns { row.clone() } else { format!("({column} / {width}u * {rows}u + {row})") };
            let cell = place.cell_at(&format!("({line} * {pitch}u + {column} % {width}u) / {per_cell}u"));
            let single = |byte: u32| {
                resized_float(&field(&words[byte as usize / 4], byte % 4 * 8, 8 * size), element, Type::F32)
            };
            let singles: Vec<_> = (0..per_cell).map(|i| single(start + i * size)).collect();
            let is_covered = format!("({row} < {rows}u) & ({column} < {columns}u)");
            self.code.line_if(Some(&is_covered), &format!("{cell} = {};", halves(&singles)));
        }
    }
}
