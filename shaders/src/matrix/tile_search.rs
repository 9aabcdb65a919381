//! Finds the inputs of cooperative instructions that are plain rectangles of a workgroup buffer.
//!
//! That can be told only of loads whose addresses follow from the thread's number alone.

use super::fragment::{Fragment, InputPosition};
use super::method::{Method, Methods};
use crate::facts::Facts;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Access, Block, Expr, Fenced, Inst, Op, Space, Value, ValueMap};

/// An input that is a rectangle of a buffer whose rows have `row_length` elements.
#[derive(Clone)]
pub struct Tile {
    pub fragment: Fragment,
    pub buffer: Value,
    pub row_length: u32,
    pub k_is_contiguous: bool,
    /// The first element of each subgroup's rectangle.
    pub corners: Vec<BufferPosition>,
}

/// Where an element lies in a buffer that is seen as rows.
#[derive(Clone, Copy)]
pub struct BufferPosition {
    pub row: u32,
    pub column: u32,
}

impl Tile {
    /// Where the element at `position` lies, in the rectangle that starts at `corner`.
    pub fn locate(&self, corner: BufferPosition, position: InputPosition) -> BufferPosition {
        let InputPosition { outer, k } = position;
        if self.k_is_contiguous {
            BufferPosition { row: corner.row + outer, column: corner.column + k }
        } else {
            BufferPosition { row: corner.row + k, column: corner.column + outer }
        }
    }

    /// The past-the-end row and column of each subgroup's rectangle.
    pub fn ends(&self) -> impl Iterator<Item = BufferPosition> {
        let size = InputPosition { outer: self.fragment.outer_size(), k: self.fragment.shape.k() };
        self.corners.iter().map(move |&corner| self.locate(corner, size))
    }
}

pub struct FoundTile<'a> {
    pub tile: Tile,
    pub load_before: &'a Inst,
}

/// The tiles of the buffers from which nothing but tiles is loaded. `uses` counts the uses of each value.
pub fn find_tiles<'a>(facts: &Facts<'a>, methods: &Methods, uses: &ValueMap<u32>) -> Vec<FoundTile<'a>> {
    let mut search = Search {
        facts,
        methods,
        origins: ValueMap::new(),
        uses_in_tiles: ValueMap::new(),
        memory_version: 0,
        seen: FxHashSet::default(),
        found: Vec::new(),
    };
    search.scan(&facts.function.body);

    let mut read_by_lanes = FxHashSet::default();
    for (value, origin) in search.origins.iter() {
        if let Some(origin) = origin
            && uses[value] > search.uses_in_tiles[value]
        {
            read_by_lanes.insert(origin.access.buffer);
        }
    }
    search.found.retain(|found| !read_by_lanes.contains(&found.tile.buffer));
    search.found
}

/// The load of workgroup memory that a value's bits come from.
#[derive(Clone, Copy)]
struct Origin<'a> {
    load: &'a Inst,
    access: &'a Access,
    /// Where the value starts within the access.
    byte: u32,
    memory_version: u32,
}

struct Search<'s, 'a> {
    facts: &'s Facts<'a>,
    methods: &'s Methods,
    origins: ValueMap<Option<Origin<'a>>>,
    /// How many uses of each value go into a tile, or into another value that has an origin.
    uses_in_tiles: ValueMap<u32>,
    /// Goes up wherever memory may change: at each store, atomic, fence and barrier, and at the ends of blocks.
    memory_version: u32,
    /// The fragments of the tiles in `found`.
    seen: FxHashSet<Fragment>,
    found: Vec<FoundTile<'a>>,
}

impl<'a> Search<'_, 'a> {
    fn scan(&mut self, block: &'a Block) {
        self.memory_version += 1;
        for inst in &block.insts {
            for inner in inst.op.blocks() {
                self.scan(inner);
            }
            match &inst.op {
                Op::Load(access) if self.facts.buffer(access.buffer).space == Space::Workgroup => {
                    self.note_load(inst, access);
                }
                Op::Pure(Expr::Bits(whole, position)) => self.note_part(inst.results[0], *whole, u32::from(*position)),
                Op::Matrix(op) if self.methods.of(&inst.results) == Method::Cooperative => {
                    for input in Fragment::inputs(op) {
                        self.note_input(&input, inst);
                    }
                }
                Op::Barrier { .. } | Op::Fence { .. } | Op::Store { .. } | Op::Atomic(_) => self.memory_version += 1,
                _ => {}
            }
            // Past the barrier that a subgroup op may become, other threads go on to their stores.
            if self.facts.fences.at(inst) != Fenced::NONE {
                self.memory_version += 1;
            }
        }
        self.memory_version += 1;
    }

    fn note_load(&mut self, load: &'a Inst, access: &'a Access) {
        for (i, &result) in (0..).zip(&load.results) {
            let byte = i * self.facts.type_of(result).bytes();
            self.origins[result] = Some(Origin { load, access, byte, memory_version: self.memory_version });
        }
    }

    /// Whole bytes of a loaded value have an origin of their own.
    fn note_part(&mut self, part: Value, whole: Value, position: u32) {
        let Some(origin) = self.origins[whole] else { return };
        let bits = self.facts.type_of(part).bits();
        let is_whole_bytes = position.is_multiple_of(8) && bits.is_multiple_of(8);
        if is_whole_bytes && position + bits <= self.facts.type_of(whole).bits() {
            self.origins[part] = Some(Origin { byte: origin.byte + position / 8, ..origin });
            self.uses_in_tiles[whole] += 1;
        }
    }

    fn note_input(&mut self, input: &Fragment, user: &'a Inst) {
        if !self.facts.type_of(input.values[0]).is_float() {
            return;
        }
        if !self.seen.contains(input) {
            let origins: Option<Vec<Origin>> = input.values.iter().map(|&value| self.origins[value]).collect();
            let Some(origins) = origins else { return };
            let Some(tile) = self.as_tile(input, &origins) else { return };
            // Loading at the use saves registers, but is right only if memory has not changed since the kernel's load.
            let load_before = if origins[0].memory_version == self.memory_version { user } else { origins[0].load };
            self.found.push(FoundTile { tile, load_before });
            self.seen.insert(input.clone());
        }
        for &value in &input.values {
            self.uses_in_tiles[value] += 1;
        }
    }

    /// The tile that `input` is, if the addresses of its elements make one in every subgroup.
    fn as_tile(&self, input: &Fragment, origins: &[Origin]) -> Option<Tile> {
        let indices = self.element_indices(input, origins)?;
        let lanes = input.shape.lanes();
        let index_of = |thread: u32, e: u32| indices[e as usize][thread as usize];
        let elements = || (0..lanes).flat_map(|lane| (0..origins.len() as u32).map(move |e| (lane, e)));

        // Takes the strides from the first subgroup, and then checks every element against them.
        let stride_to = |position| {
            let (lane, e) = elements().find(|&(lane, e)| input.position(lane, e) == position)?;
            index_of(lane, e).checked_sub(index_of(0, 0))
        };
        let outer_stride = stride_to(InputPosition { outer: 1, k: 0 })?;
        let k_stride = stride_to(InputPosition { outer: 0, k: 1 })?;
        let row_length = outer_stride.max(k_stride);
        if outer_stride.min(k_stride) != 1 || row_length == 1 {
            return None;
        }
        let mut corners = Vec::new();
        for first_thread in (0..self.facts.threads()).step_by(lanes as usize) {
            let start = index_of(first_thread, 0);
            let is_strided = elements().all(|(lane, e)| {
                let InputPosition { outer, k } = input.position(lane, e);
                let distance = u64::from(outer) * u64::from(outer_stride) + u64::from(k) * u64::from(k_stride);
                u64::from(index_of(first_thread + lane, e)) == u64::from(start) + distance
            });
            if !is_strided {
                return None;
            }
            corners.push(BufferPosition { row: start / row_length, column: start % row_length });
        }

        let buffer = origins[0].access.buffer;
        let tile = Tile { fragment: input.clone(), buffer, row_length, k_is_contiguous: k_stride == 1, corners };
        let is_aligned = tile.corners.iter().all(|corner| corner.column.is_multiple_of(self.methods.side));
        let stays_in_rows = tile.ends().all(|end| end.column <= row_length);
        (is_aligned && stays_in_rows).then_some(tile)
    }

    /// For each element of `input`, its index in the buffer in each thread. The elements must come from unmasked,
    /// aligned loads of one buffer, with no change to memory between them.
    fn element_indices(&self, input: &Fragment, origins: &[Origin]) -> Option<Vec<Vec<u32>>> {
        let first = origins[0];
        let size = u64::from(self.facts.type_of(input.values[0]).bytes());
        let always_holds = |mask| self.facts.per_thread(mask).is_some_and(|bits| !bits.contains(&0));
        let mut indices = Vec::new();
        for Origin { access, byte, memory_version, .. } in origins {
            let is_same_memory = access.buffer == first.access.buffer && *memory_version == first.memory_version;
            if !is_same_memory || !access.mask.is_none_or(always_holds) {
                return None;
            }
            let index = |offset: &u64| {
                let address = offset + u64::from(*byte);
                address.is_multiple_of(size).then_some((address / size) as u32)
            };
            indices.push(self.facts.per_thread(access.offset)?.iter().map(index).collect::<Option<_>>()?);
        }
        Some(indices)
    }
}
