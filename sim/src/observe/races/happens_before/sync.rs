//! Updates the order at each event that synchronises threads.

use super::{EndedLoad, HappensBefore};
use crate::exec::{FIRST_MBARRIER, SyncEvent};
use crate::mask::{Mask, set_bits};
use crate::observe::races::AsyncGroups;
use crate::observe::races::clock::Threads;
use warpcheck_ir::{Space, Span};

impl HappensBefore {
    pub fn sync(&mut self, event: SyncEvent, lanes: &Mask) {
        match event {
            SyncEvent::Barrier { fenced, span } => self.barrier(fenced.includes(self.space), span),
            SyncEvent::Subgroups => self.subgroups_meet(lanes),
            SyncEvent::Arrive { barrier, fenced } if fenced.includes(self.space) => {
                let arrived = self.release_clock_of_all(lanes);
                self.named_barriers.entry(barrier).or_default().arrived.join(&arrived);
            }
            SyncEvent::Arrive { .. } => {
                for ended in self.ended_loads.values_mut() {
                    for thread in lanes.lanes() {
                        ended[thread].at_arrival = ended[thread].for_thread;
                    }
                }
            }
            SyncEvent::CompletePhase { barrier } => self.complete_phase(barrier),
            SyncEvent::Depart { barrier } => {
                self.departed = self.departed | *lanes;
                let completed = self.named_barriers.entry(barrier).or_default().completed.clone();
                self.acquire_all(lanes, &completed);
            }
            SyncEvent::Fence { ordering, scope, fenced } if fenced.includes(self.space) => {
                for thread in lanes.lanes() {
                    self.fence(thread, ordering, scope);
                }
            }
            SyncEvent::Issue => self.issuer = lanes.first().unwrap_or(0),
            SyncEvent::Fence { .. } | SyncEvent::Proxy(_) | SyncEvent::CountOn { .. } => {}
            SyncEvent::AsyncCommit => {
                self.in_flight.resize_with(self.threads, AsyncGroups::default);
                for thread in lanes.lanes() {
                    self.in_flight[thread].commit(Vec::new());
                }
            }
            SyncEvent::AsyncWait { pending } => {
                for (thread, groups) in self.in_flight.iter_mut().enumerate().filter(|(thread, _)| lanes.has(*thread)) {
                    for store in groups.wait(pending).flatten() {
                        self.landed[store as usize][thread] = Some(self.now);
                    }
                }
            }
            SyncEvent::LoadEnded { .. } if self.space != Space::Global => {}
            SyncEvent::LoadEnded { load } => {
                let now = self.tick();
                let ended = self.ended_loads.entry(load).or_insert_with(|| vec![EndedLoad::default(); self.threads]);
                for thread in lanes.lanes() {
                    ended[thread].for_thread = now;
                }
            }
        }
    }

    fn complete_phase(&mut self, barrier: u32) {
        // Only AMD's split barrier leaves memory unfenced, and every thread waits for each of its phases.
        for ended in self.ended_loads.values_mut().flatten() {
            ended.for_workgroup = ended.for_workgroup.max(ended.for_departed);
            ended.for_departed = ended.at_arrival;
        }
        self.departed = Mask::NONE;
        let counted = (barrier >= FIRST_MBARRIER).then(|| (Threads::CountedOn(barrier), self.tick()));
        let barrier = self.named_barriers.entry(barrier).or_default();
        barrier.completed.join(&std::mem::take(&mut barrier.arrived));
        if let Some(counted) = counted {
            barrier.completed.join_workgroup(self.workgroup, &[counted].into());
        }
    }

    /// Even a barrier that does not fence this space orders the loads that have ended. It also hands on what a thread
    /// has acquired at device scope, since such an acquire refreshes the cache that the whole workgroup reads through.
    fn barrier(&mut self, fences: bool, span: Span) {
        let now = self.tick();
        let lanes = self.lanes;
        if fences {
            self.fencing_barrier = now;
            self.unfenced_barrier = None;
            self.share_clocks(&lanes, |clocks| &clocks.acquired);
            self.with_differing_clocks = Mask::NONE;
            return;
        }
        self.unfenced_barrier = Some((now, span));
        self.share_clocks(&lanes, |clocks| &clocks.acquired_from_device);
        for ended in self.ended_loads.values_mut().flatten() {
            ended.for_workgroup = ended.for_thread;
        }
    }

    fn subgroups_meet(&mut self, lanes: &Mask) {
        let now = self.tick();
        for subgroup in 0..self.subgroup_met.len() {
            let first = subgroup * self.subgroup_size;
            let present = lanes.part(first, self.subgroup_size);
            if present == 0 {
                continue;
            }
            let is_whole = present == self.lanes.part(first, self.subgroup_size);
            if is_whole {
                self.subgroup_met[subgroup] = now;
            } else {
                self.some_lanes_meet(set_bits(present).map(|lane| first + lane));
            }
            if self.with_differing_clocks.has(first) {
                let whole = Mask::of_range(first..first + self.subgroup_size);
                self.share_clocks(&(*lanes & whole), |clocks| &clocks.acquired);
                if is_whole {
                    self.with_differing_clocks = self.with_differing_clocks - whole;
                }
            }
        }
    }

    fn some_lanes_meet(&mut self, threads: impl Iterator<Item = usize> + Clone) {
        self.lanes_met.resize(self.threads, [0; 64]);
        let mut met = [0; 64];
        for thread in threads.clone() {
            for (met, &known) in met.iter_mut().zip(&self.lanes_met[thread]) {
                *met = known.max(*met);
            }
            met[thread % 64] = self.now;
        }
        for thread in threads {
            self.lanes_met[thread] = met;
        }
    }
}
