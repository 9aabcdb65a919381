//! Staging buffers: where lanes store their parts of A and B, with K contiguous, for the whole subgroup to read.

use super::fragment::Fragment;
use super::method::{Method, Methods};
use super::tiles::Tiles;
use crate::allocator::{Allocator, Place, Request};
use crate::cell::Cell;
use crate::facts::Facts;
use warpcheck_ir::{Matrix, Op, Space, Type};

/// A staging buffer has room for the inputs of at most this many instructions.
const MAX_INSTRUCTIONS: u64 = 12;

pub struct StagingBuffer {
    pub place: Place,
    pub bytes: u32,
}

/// What the instructions of one method need of their staging buffer.
pub struct StagingNeeds {
    /// The inputs of the largest instruction.
    pub least_bytes: u64,
    pub wanted_bytes: u64,
    method: Method,
    cell: Cell,
}

/// The inputs that `op` reads from a staging buffer.
pub fn staged_inputs(op: &Matrix, method: Method, tiles: &Tiles) -> Vec<Fragment> {
    let is_staged = |input: &Fragment| method == Method::Emulated || !tiles.contains(input);
    Fragment::inputs(op).into_iter().filter(is_staged).collect()
}

impl StagingNeeds {
    pub fn of(facts: &Facts, methods: &Methods, method: Method, tiles: &Tiles) -> StagingNeeds {
        let mut least_bytes = 0;
        let mut all_bytes = 0;
        // The bytes that every lane can store in one piece.
        let mut store_bytes = 16;
        facts.function.body.walk(&mut |inst| {
            if let Op::Matrix(op) = &inst.op
                && methods.of(&inst.results) == method
            {
                let mut bytes = 0;
                for input in staged_inputs(op, method, tiles) {
                    let layout = StagedLayout::of(facts, &input, method);
                    bytes += u64::from(layout.workgroup_bytes);
                    store_bytes = store_bytes.min(input.run_length().min(4) * layout.element.bytes());
                }
                least_bytes = least_bytes.max(bytes);
                all_bytes += bytes;
            }
        });
        let cell = match method {
            Method::Emulated => Cell::Words(store_bytes / 4),
            Method::Cooperative => Cell::for_halves(facts.adapter, store_bytes / 2),
        };
        StagingNeeds { least_bytes, wanted_bytes: all_bytes.min(MAX_INSTRUCTIONS * least_bytes), method, cell }
    }

    /// Places the buffer, unless nothing is staged. It takes more than `room` only if one instruction needs that.
    pub fn place(self, room: u64, allocator: &mut Allocator) -> Option<StagingBuffer> {
        if self.least_bytes == 0 {
            return None;
        }
        let bytes = room.clamp(self.least_bytes, self.wanted_bytes);
        let place = allocator.place_local(Request {
            name: format!("stage{}", self.method as usize),
            comment: "the inputs of matrix instructions".to_owned(),
            space: Space::Workgroup,
            bytes,
            cell: self.cell,
            writable: true,
        });
        Some(StagingBuffer { place, bytes: bytes as u32 })
    }
}

/// How a fragment lies in a staging buffer: each subgroup in turn, and in that a line along K for each outer index.
#[derive(Clone, Copy)]
pub struct StagedLayout {
    /// A type that holds the fragment's values exactly.
    pub element: Type,
    /// The bytes from one line to the next.
    pub pitch: u32,
    pub subgroup_bytes: u32,
    pub workgroup_bytes: u32,
}

impl StagedLayout {
    pub fn of(facts: &Facts, fragment: &Fragment, method: Method) -> StagedLayout {
        let instruction = &fragment.shape.instruction;
        let element = match facts.type_of(fragment.values[0]) {
            _ if method == Method::Cooperative => Type::F16,
            // A lane stores whole words, so an element with no neighbour along K needs a word to itself.
            ty if fragment.run_length() < 2 => ty.arithmetic(),
            Type::I32 if instruction.input_bits <= 8 => Type::I16,
            ty if ty.bits() < 16 => Type::BF16,
            ty => ty,
        };
        // The padding avoids bank conflicts between lines, and keeps them aligned.
        let padding = if element.bytes() == 2 && method == Method::Emulated { 8 } else { 16 };
        let pitch = (fragment.shape.k() * element.bytes()).next_multiple_of(padding) + padding;
        let subgroup_bytes = instruction.blocks * fragment.outer_size() * pitch;
        let workgroup_bytes = subgroup_bytes * facts.threads().div_ceil(instruction.lanes);
        StagedLayout { element, pitch, subgroup_bytes, workgroup_bytes }
    }
}
