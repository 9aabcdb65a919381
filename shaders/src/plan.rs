//! Decides where each buffer lies, before any code is written.

use crate::allocator::{Allocator, Place};
use crate::facts::Facts;
use crate::matrix::MatrixPlan;
use crate::{buffers, lockstep};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Result, Space, Value};

pub struct Plan {
    pub allocator: Allocator,
    /// Where each buffer lies.
    pub places: FxHashMap<Value, Place>,
    /// Whether some of the kernel's workgroup memory lies in a storage buffer, so that barriers must order storage too.
    pub spills: bool,
    pub matrices: MatrixPlan,
}

impl Plan {
    /// A plan in which every matrix instruction is emulated.
    pub fn new(facts: &Facts) -> Result<Plan> {
        Plan::place_buffers(facts, empty_allocator(facts), MatrixPlan::default())
    }

    /// `None` if cooperative matrices of this `side` cannot serve the kernel.
    pub fn with_cooperative_matrices(facts: &Facts, side: u32) -> Result<Option<Plan>> {
        let mut allocator = empty_allocator(facts);
        // With cooperative matrices, naga declares Vulkan's memory model but marks no access as non-private.
        allocator.barriers_order_storage = false;
        let Some(matrices) = MatrixPlan::cooperative(facts, side, &mut allocator) else { return Ok(None) };
        Plan::place_buffers(facts, allocator, matrices).map(Some)
    }

    /// Workgroup memory is scarce, and what does not fit spills. What cooperative matrices have left of it goes to the
    /// kernel's buffers from the smallest up, and last to the staging of emulated instructions, which can shrink.
    fn place_buffers(facts: &Facts, mut allocator: Allocator, mut matrices: MatrixPlan) -> Result<Plan> {
        let mut places = matrices.tile_places.clone();
        let mut requests = buffers::requests(facts, allocator.barriers_order_storage);
        requests.retain(|(buffer, _)| !places.contains_key(buffer));
        let (mut global, mut local): (Vec<_>, Vec<_>) =
            requests.into_iter().partition(|(_, request)| request.space == Space::Global);

        local.sort_by_key(|(_, request)| request.bytes);
        for (buffer, request) in local {
            places.insert(buffer, allocator.place_local(request));
        }
        let spills =
            places.iter().any(|(&buffer, place)| place.in_storage && facts.buffer(buffer).space == Space::Workgroup);
        matrices.place_emulated_staging(facts, &mut allocator);

        global.sort_by_key(|&(buffer, _)| facts.buffer_number(buffer));
        let packed = !allocator.has_bindings_for(global.len());
        for (buffer, request) in global {
            places.insert(buffer, allocator.place_global(facts.buffer_number(buffer), request, packed)?);
        }
        Ok(Plan { allocator, places, spills, matrices })
    }
}

fn empty_allocator(facts: &Facts) -> Allocator {
    Allocator::new(facts.adapter, facts.threads(), lockstep::helper_bytes(facts))
}
