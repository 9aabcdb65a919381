//! Counts the users of a value that are still to be lowered, so that the lowering can forget it after the last.
//!
//! A use inside a nested region is charged to the enclosing op in the value's own region. Each such op is lowered once
//! for each time that the value is defined, whatever the control flow. The defining op counts as a user, so a value
//! with no uses is forgotten at once.
//!
//! This is about the lowering's own memory. When the *program* may reuse a buffer is in `tensor/liveness.rs`.

use super::{Dataflow, Registry};
use crate::syntax::{Operation, Region, Tree, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) struct UseCounts {
    /// The values that are charged to each op, by the op's address.
    charged: FxHashMap<*const Operation, SmallVec<[ValueId; 4]>>,
    /// How many ops each value is charged to.
    totals: Vec<u32>,
    /// How many of those are still to be lowered. It is zero for a value that is not being counted.
    remaining: Vec<u32>,
}

impl UseCounts {
    pub fn of(tree: &Tree, registry: &Registry) -> UseCounts {
        let count = tree.values.len();
        let mut scan = Scan {
            registry,
            counts: UseCounts { charged: FxHashMap::default(), totals: vec![0; count], remaining: vec![0; count] },
            enclosing: Vec::new(),
            depths: vec![usize::MAX; count],
            last_users: vec![std::ptr::null(); count],
        };
        for region in tree.ops.iter().flat_map(|op| &op.regions) {
            scan.region(region);
        }
        scan.counts
    }

    /// Starts to count down the users of a value that has just been defined.
    pub fn start(&mut self, id: ValueId) {
        self.remaining[id.index()] = self.totals[id.index()];
    }

    pub fn stop(&mut self, id: ValueId) {
        self.remaining[id.index()] = 0;
    }

    pub fn is_used(&self, id: ValueId) -> bool {
        self.totals[id.index()] > 1
    }

    pub fn is_last_user(&self, op: &Operation, id: ValueId) -> bool {
        let charged = self.charged.get(&std::ptr::from_ref(op));
        self.remaining[id.index()] == 1 && charged.is_some_and(|ids| ids.contains(&id))
    }

    /// Notes that `op` has been lowered, and calls `on_dead` for each value that it was the last to use.
    pub fn finish(&mut self, op: &Operation, mut on_dead: impl FnMut(ValueId)) {
        let Some(ids) = self.charged.get(&std::ptr::from_ref(op)) else { return };
        for &id in ids {
            let remaining = &mut self.remaining[id.index()];
            if *remaining == 1 {
                on_dead(id);
            }
            *remaining = remaining.saturating_sub(1);
        }
    }
}

struct Scan<'a> {
    registry: &'a Registry,
    counts: UseCounts,
    /// The op that is being scanned in each open region, outermost first.
    enclosing: Vec<&'a Operation>,
    /// For each value, the position of its region among the open ones.
    depths: Vec<usize>,
    /// The last op that each value was charged to.
    last_users: Vec<*const Operation>,
}

impl<'a> Scan<'a> {
    fn region(&mut self, region: &'a Region) {
        for definition in region.blocks.iter().flat_map(|block| block.definitions()) {
            self.depths[definition.id.index()] = self.enclosing.len();
        }
        for op in region.blocks.iter().flat_map(|block| &block.ops) {
            self.enclosing.push(op);
            for &operand in &op.operands {
                self.charge(operand);
                if self.registry.dataflow(op) == Dataflow::Transparent {
                    // A user that is never lowered keeps the value.
                    self.counts.totals[operand.index()] += 1;
                }
            }
            for result in &op.results {
                self.charge(result.id);
            }
            for inner in &op.regions {
                self.region(inner);
            }
            self.enclosing.pop();
        }
    }

    fn charge(&mut self, id: ValueId) {
        let Some(&user) = self.enclosing.get(self.depths[id.index()]) else { return };
        let user = std::ptr::from_ref(user);
        if self.last_users[id.index()] != user {
            self.last_users[id.index()] = user;
            self.counts.charged.entry(user).or_default().push(id);
            self.counts.totals[id.index()] += 1;
        }
    }
}
