//! Staging buffers: where lanes store their parts of A and B, with K contiguous, for the whole subgroup to read.

use super::fragment::Fragment;
use super::method::Method;
use crate::allocator::{Allocator, Cell, Place, Request};
use crate::facts::Facts;
use warpcheck_ir::{Space, Type};

/// A staging buffer has room for the inputs of at most this many instructions.
const MAX_INSTRUCTIONS: u32 = 12;
/// If workgroup memory has no room for the inputs of this many, the buffer spills.
const MIN_INSTRUCTIONS: u32 = 2;

pub struct StagingBuffer {
    pub place: Place,
    pub bytes: u32,
}

impl StagingBuffer {
    /// Places the buffer of `method`, unless it needs none. `inputs` has the staged inputs of each instruction.
    pub fn place(
        facts: &Facts,
        allocator: &mut Allocator,
        method: Method,
        inputs: &[Vec<Fragment>],
    ) -> Option<StagingBuffer> {
        let mut largest_instruction = 0;
        let mut all_instructions = 0u32;
        // The bytes that every lane can store in one piece.
        let mut store_bytes = 16;
        for of_instruction in inputs {
            let mut bytes = 0;
            for input in of_instruction {
                let layout = StagedLayout::of(facts, input, method);
                bytes += layout.workgroup_bytes;
                store_bytes = store_bytes.min(input.run_length().min(4) * layout.element.bytes());
            }
            largest_instruction = largest_instruction.max(bytes);
            all_instructions = all_instructions.saturating_add(bytes);
        }
        if largest_instruction == 0 {
            return None;
        }

        let wanted = all_instructions.min(MAX_INSTRUCTIONS * largest_instruction);
        let needed = wanted.min(MIN_INSTRUCTIONS * largest_instruction);
        let free = allocator.free_workgroup_bytes() as u32;
        let bytes = if free >= needed { wanted.min(free) } else { wanted };
        let cell = match method {
            Method::Emulated => Cell::Words(store_bytes / 4),
            Method::Cooperative => Cell::F16(if store_bytes >= 8 { 4 } else { 1 }),
        };
        let place = allocator.place_local(Request {
            name: format!("stage{}", method as usize),
            comment: "the inputs of matrix instructions".to_owned(),
            space: Space::Workgroup,
            bytes: bytes.into(),
            cell,
            writable: true,
        });
        Some(StagingBuffer { place, bytes })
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
        let instruction = &fragment.instruction;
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
        let pitch = (instruction.k * element.bytes()).next_multiple_of(padding) + padding;
        let subgroup_bytes = instruction.blocks * fragment.outer_size() * pitch;
        let workgroup_bytes = subgroup_bytes * facts.threads().div_ceil(instruction.lanes);
        StagedLayout { element, pitch, subgroup_bytes, workgroup_bytes }
    }
}
