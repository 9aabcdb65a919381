//! Decides where each buffer lies, before any code is written.

use crate::allocator::{Allocator, Cell, Place};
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
    /// Workgroup memory is scarce, and what does not fit spills. It goes first to what cooperative matrices load, then
    /// to the kernel's buffers from the smallest up, and last to the staging of matrix inputs, which can shrink.
    pub fn new(facts: &Facts) -> Result<Plan> {
        let mut allocator = Allocator::new(facts.adapter, facts.threads(), lockstep::helper_bytes(facts));
        let mut matrices = MatrixPlan::new(facts, &mut allocator);
        let mut places: FxHashMap<Value, Place> =
            matrices.tiles.buffers.iter().map(|(&buffer, tiled)| (buffer, tiled.place.clone())).collect();

        // With cooperative matrices, naga declares Vulkan's memory model but marks no access as non-private.
        let barriers_order_storage = !matrices.methods.any_cooperative();
        let mut requests = buffers::requests(facts, barriers_order_storage);
        requests.retain(|(buffer, _)| !places.contains_key(buffer));
        let (mut global, mut local): (Vec<_>, Vec<_>) =
            requests.into_iter().partition(|(_, request)| request.space == Space::Global);

        local.sort_by_key(|(_, request)| request.bytes);
        for (buffer, mut request) in local {
            let will_spill = request.space == Space::Workgroup && request.bytes > allocator.free_workgroup_bytes();
            if will_spill && !barriers_order_storage && !request.cell.is_atomic() {
                request.cell = Cell::Atomic32;
            }
            places.insert(buffer, allocator.place_local(request));
        }
        let spills =
            places.iter().any(|(&buffer, place)| place.in_storage && facts.buffer(buffer).space == Space::Workgroup);
        matrices.place_staging(facts, &mut allocator);

        global.sort_by_key(|&(buffer, _)| facts.buffer_number(buffer));
        let packed = !allocator.has_bindings_for(global.len());
        for (buffer, request) in global {
            places.insert(buffer, allocator.place_global(facts.buffer_number(buffer), request, packed)?);
        }
        Ok(Plan { allocator, places, spills, matrices })
    }
}
