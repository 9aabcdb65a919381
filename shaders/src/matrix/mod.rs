//! Plans how a kernel's matrix instructions are done.
//!
//! On any adapter they can be emulated: lanes store their inputs to a [`staging`] buffer in workgroup memory, and each
//! then sums its own elements of the result. Where the adapter has cooperative matrices, those do the sums: [`fusion`]
//! makes ops that fit them, and each op is [`split`] among the adapter's subgroups.
//!
//! Two things then avoid round trips through the lanes: [`accumulators`] stay in cooperative matrices from one
//! instruction or iteration to the next, and inputs that are plain [`tiles`] of workgroup memory load from there.
//!
//! Cooperative matrices take only `f16`. Narrower floats and 8-bit integers are exact in it. `bf16` is scaled and
//! checked at run time, by `wgsl/bf16_matrices.wgsl`.

pub mod accumulators;
pub mod fragment;
pub mod fusion;
pub mod method;
pub mod shape;
pub mod split;
pub mod staging;
pub mod tile_search;
pub mod tiles;

use crate::allocator::{Allocator, Place, Request};
use crate::analysis::count_uses;
use crate::cell::Cell;
use crate::facts::Facts;
use accumulators::Accumulators;
use method::{Method, Methods};
use rustc_hash::FxHashMap;
use staging::{StagingBuffer, StagingNeeds};
use tiles::Tiles;
use warpcheck_ir::{Space, Value};

#[derive(Default)]
pub struct MatrixPlan {
    pub methods: Methods,
    pub accumulators: Accumulators,
    pub tiles: Tiles,
    /// Where each tiled buffer lies.
    pub tile_places: FxHashMap<Value, Place>,
    /// The memory through which accumulators pass between lanes and cooperative matrices.
    transfer: Option<Place>,
    /// By [`Method`].
    staging: [Option<StagingBuffer>; 2],
}

impl MatrixPlan {
    /// Decides which instructions cooperative matrices do, and places the memory that those load and store.
    ///
    /// Gives `None` if they do none, or if their inputs do not fit in workgroup memory.
    pub fn cooperative(facts: &Facts, side: u32, allocator: &mut Allocator) -> Option<MatrixPlan> {
        let methods = Methods::choose(facts, side);
        if !methods.any_cooperative() {
            return None;
        }
        let uses = count_uses(facts.function);
        let accumulators = Accumulators::find(facts, &methods, &uses);
        let transfer_bytes = accumulators.transfer_bytes(facts);

        let free = allocator.free_workgroup_bytes();
        let staging_for = |tiles: &Tiles| StagingNeeds::of(facts, &methods, Method::Cooperative, tiles);
        let input_bytes = |tiles: &Tiles| tiles.bytes() + staging_for(tiles).least_bytes;
        let padded = Tiles::find(facts, &methods, &uses);
        let unpadded = padded.clone().unpadded(side);
        // Tiles speed up every iteration, so they are kept even where that makes the accumulators' transfers spill.
        let choices = [(&padded, transfer_bytes), (&unpadded, transfer_bytes), (&unpadded, 0), (&Tiles::default(), 0)];
        let (tiles, _) = choices.into_iter().find(|&(tiles, spare)| input_bytes(tiles) + spare <= free)?;
        let tiles = tiles.clone();
        let tile_places = tiles.place(facts, allocator);

        // Beyond what it must have, staging leaves room for the transfers and for the kernel's other buffers.
        let room = allocator.free_workgroup_bytes().saturating_sub(transfer_bytes + tiles.untiled_bytes(facts));
        let staging = [None, staging_for(&tiles).place(room, allocator)];
        let transfer = Some(allocator.place_local(transfer_request(transfer_bytes)));
        Some(MatrixPlan { methods, accumulators, tiles, tile_places, transfer, staging })
    }

    /// Places the staging buffer of the emulated instructions, sized to the workgroup memory that is left.
    pub fn place_emulated_staging(&mut self, facts: &Facts, allocator: &mut Allocator) {
        let needs = StagingNeeds::of(facts, &self.methods, Method::Emulated, &self.tiles);
        let free = allocator.free_workgroup_bytes();
        // With room for only one of several instructions, each would take its own barriers. Spilling is better.
        let is_enough = free >= needs.wanted_bytes.min(2 * needs.least_bytes);
        let room = if is_enough { free } else { needs.wanted_bytes };
        self.staging[Method::Emulated as usize] = needs.place(room, allocator);
    }

    pub fn staging_buffer(&self, method: Method) -> &StagingBuffer {
        self.staging[method as usize].as_ref().expect("placed for every staged input")
    }

    pub fn transfer_buffer(&self) -> &Place {
        self.transfer.as_ref().expect("placed if any instruction is cooperative")
    }
}

fn transfer_request(bytes: u64) -> Request {
    Request {
        name: "accumulators".to_owned(),
        comment: "accumulators, on their way to or from the lanes".to_owned(),
        space: Space::Workgroup,
        bytes,
        cell: Cell::F32,
        writable: true,
    }
}
