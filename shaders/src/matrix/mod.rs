//! Plans how a kernel's matrix instructions are done.
//!
//! On any adapter they can be emulated: lanes store their inputs to a [`staging`] buffer in workgroup memory, and each
//! then sums its own elements of the result. Where the adapter has cooperative matrices that fit, those do the sums.
//! Two things then avoid round trips through the lanes: [`accumulators`] stay in cooperative matrices from one
//! instruction or iteration to the next, and inputs that are plain [`tiles`] of workgroup memory load from there.

pub mod accumulators;
pub mod fragment;
pub mod method;
pub mod staging;
pub mod tile_search;
pub mod tiles;

use crate::allocator::{Allocator, Place};
use crate::analysis::count_uses;
use crate::facts::Facts;
use accumulators::Accumulators;
use fragment::Fragment;
use method::{Method, Methods};
use staging::StagingBuffer;
use tiles::Tiles;
use warpcheck_ir::{Matrix, Op};

#[derive(Default)]
pub struct MatrixPlan {
    pub methods: Methods,
    pub accumulators: Accumulators,
    pub tiles: Tiles,
    /// The memory through which accumulators pass between lanes and cooperative matrices.
    transfer: Option<Place>,
    /// By [`Method`].
    staging: [Option<StagingBuffer>; 2],
}

impl MatrixPlan {
    /// Decides which instructions cooperative matrices do, and places the memory that those load and store.
    pub fn new(facts: &Facts, allocator: &mut Allocator) -> MatrixPlan {
        let methods = Methods::choose(facts);
        if !methods.any_cooperative() {
            return MatrixPlan::default();
        }
        let uses = count_uses(facts.function);
        let accumulators = Accumulators::find(facts, &methods, &uses);
        let transfer = accumulators.transfer_request(facts);
        let tiles = Tiles::plan(facts, &methods, &uses, allocator, transfer.bytes);
        let transfer = Some(allocator.place_local(transfer));
        MatrixPlan { methods, accumulators, tiles, transfer, staging: [None, None] }
    }

    /// Places a staging buffer for each method that needs one, sized to the workgroup memory that is left.
    pub fn place_staging(&mut self, facts: &Facts, allocator: &mut Allocator) {
        for method in [Method::Emulated, Method::Cooperative] {
            let mut inputs = Vec::new();
            facts.function.body.walk(&mut |inst| {
                if let Op::Matrix(op) = &inst.op
                    && self.methods.of(&inst.results) == method
                {
                    inputs.push(self.staged_inputs(op, method));
                }
            });
            self.staging[method as usize] = StagingBuffer::place(facts, allocator, method, &inputs);
        }
    }

    /// The inputs that `op` reads from a staging buffer.
    pub fn staged_inputs(&self, op: &Matrix, method: Method) -> Vec<Fragment> {
        let is_staged = |input: &Fragment| method == Method::Emulated || !self.tiles.contains(input);
        Fragment::inputs(op).into_iter().filter(is_staged).collect()
    }

    pub fn staging_buffer(&self, method: Method) -> &StagingBuffer {
        self.staging[method as usize].as_ref().expect("placed for every staged input")
    }

    pub fn transfer_buffer(&self) -> &Place {
        self.transfer.as_ref().expect("placed if any instruction is cooperative")
    }
}
