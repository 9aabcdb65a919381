//! Screens workgroup or private memory, from one barrier to the next.
//!
//! Which bytes are defined is a *state* with a number, so a remembered verdict is a step from one state to another.

use super::require;
use crate::exec::{Access, GiveUp, Observed, SyncEvent};
use crate::mask::Mask;
use crate::memory::Bitmap;
use crate::observe::races::{
    AccessKind, AsyncGroups, Event, Log, LogKey, Masks, Outline, Replay, Replayer, Retention, StoredValues,
};
use crate::observe::{Context, Regions};
use crate::step::Plan;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;
use warpcheck_ir::{FindingKind, Space};

/// A log of more 64-bit words than this is judged without waiting for a barrier.
const MAX_LOG_SIZE: usize = 1 << 18;
/// The 64-bit words of states and verdicts that are remembered.
const MAX_REMEMBERED: usize = 1 << 22;
/// More groups of asynchronous stores in flight than any pipeline has.
const MAX_ASYNC_GROUPS: usize = 64;

/// The number of the state that a log leads to, or `None` if it may be at fault.
type Verdict = Option<usize>;

struct State {
    /// The words of a bitmap of all the buffers, one after another.
    defined: Rc<[u64]>,
    /// The verdicts that hold whatever the details of the log are.
    by_outline: FxHashMap<Outline, Verdict>,
    by_details: FxHashMap<LogKey, Verdict>,
}

pub struct LocalScreen<'a> {
    plan: &'a Plan,
    regions: Regions<'a>,
    checks_definedness: bool,
    /// For each of the kernel's own buffers, its bits in a state. Those of the other space have none.
    extents: Vec<Range<u64>>,

    log: Log<'a>,
    /// The stores in flight, as if all threads had the same groups. Each log begins with them, so that its verdict
    /// depends on nothing before it. `None` if the kernel has no asynchronous stores.
    in_flight: Option<AsyncGroups<Log<'a>>>,
    /// `None` where no races are looked for.
    replayer: Option<Replayer<'a>>,
    /// Whether the replayer holds earlier accesses that those in the log may race with.
    is_mid_interval: bool,

    state: usize,
    states: Vec<State>,
    state_numbers: FxHashMap<Rc<[u64]>, usize>,
    /// The hashes of the logs whose verdicts were not kept.
    seen_once: FxHashSet<u64>,
    remembered: usize,
}

impl<'a> LocalScreen<'a> {
    pub fn new(context: Context<'a>, regions: Regions<'a>, space: Space) -> LocalScreen<'a> {
        let plan = context.plan;
        let mut extents = Vec::new();
        let mut end = 0;
        for region in regions.locals {
            let bytes = if region.space == space { region.total_size() } else { 0 };
            extents.push(end..end + bytes);
            end += bytes;
        }
        let finds_races = space == Space::Workgroup && context.checks.has(FindingKind::DataRace);
        let has_asynchronous = finds_races && plan.sites.iter().any(|site| site.kind.is_asynchronous());
        let mut screen = LocalScreen {
            plan,
            regions,
            checks_definedness: context.checks.need_definedness(),
            extents,
            log: Log::new(plan),
            in_flight: has_asynchronous.then(|| AsyncGroups::new(Log::new(plan))),
            replayer: finds_races.then(|| Replayer::new(plan, regions, space, Retention::for_plan(plan), 0)),
            is_mid_interval: false,
            state: 0,
            states: Vec::new(),
            state_numbers: FxHashMap::default(),
            seen_once: FxHashSet::default(),
            remembered: 0,
        };
        screen.state_number(&Bitmap::new(end, !screen.checks_definedness).to_words());
        screen
    }

    #[inline(always)]
    pub fn access(&mut self, access: &Access, homes: Option<&[u32]>) -> Observed {
        if access.site.queue.is_some() {
            self.log.push_bytes(access);
            return self.limit_log();
        }
        self.log.push_moved_access(access, homes);
        if access.site.kind.is_asynchronous()
            && let Some(in_flight) = &mut self.in_flight
        {
            in_flight.open.push_access(access);
        }
        self.limit_log()
    }

    pub fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        match event {
            SyncEvent::Barrier { fenced, .. } if fenced.workgroup => return self.end_interval(),
            SyncEvent::Barrier { .. } | SyncEvent::Fence { .. } | SyncEvent::LoadEnded { .. } => return Ok(()),
            SyncEvent::Proxy(_) | SyncEvent::CountOn { .. } | SyncEvent::Issue => return Ok(()),
            SyncEvent::Subgroups if self.log.is_empty() && !self.is_mid_interval => return Ok(()),
            _ => self.log.push_sync(event, lanes),
        }
        // To miss a commit or a wait that only some threads make leaves more in flight, which is safe.
        if let Some(in_flight) = self.in_flight.as_mut().filter(|_| lanes.covers(&self.plan.lanes)) {
            match event {
                SyncEvent::AsyncCommit => in_flight.commit(Log::new(self.plan)),
                SyncEvent::AsyncWait { pending } => in_flight.wait(pending).for_each(drop),
                _ => {}
            }
            require(in_flight.closed.len() <= MAX_ASYNC_GROUPS)?;
        }
        self.limit_log()
    }

    /// It counts for all lanes, which can only make more bytes undefined.
    pub fn renew(&mut self, buffer: u32) {
        self.log.push_renew(buffer);
    }

    pub fn end_workgroup(&mut self) -> Observed {
        if let Some(in_flight) = &mut self.in_flight {
            *in_flight = AsyncGroups::new(Log::new(self.plan));
        }
        self.end_interval()?;
        self.state = 0;
        Ok(())
    }

    #[inline(always)]
    fn limit_log(&mut self) -> Observed {
        if self.log.size() < MAX_LOG_SIZE { Ok(()) } else { self.check_long_log() }
    }

    #[cold]
    fn check_long_log(&mut self) -> Observed {
        if self.replayer.is_none() {
            return self.end_interval();
        }
        if !self.is_mid_interval {
            self.forget_accesses();
        }
        self.is_mid_interval = true;
        self.state = self.check_log(Masks::AsLogged(self.plan.lanes)).ok_or(GiveUp)?;
        self.log.clear();
        Ok(())
    }

    /// Judges the log, at a point where no later access can race with those in it.
    fn end_interval(&mut self) -> Observed {
        if self.log.is_empty() && !self.is_mid_interval {
            return Ok(());
        }
        let verdict = if self.is_mid_interval {
            self.check_log(Masks::AsLogged(self.plan.lanes))
        } else {
            self.verdict_on_outline().or_else(|| self.verdict_on_details())
        };
        self.state = verdict.ok_or(GiveUp)?;
        self.is_mid_interval = false;
        self.log.clear();
        if let Some(in_flight) = &self.in_flight {
            for group in &in_flight.closed {
                self.log.append(group);
                self.log.push_sync(SyncEvent::AsyncCommit, &self.plan.lanes);
            }
            self.log.append(&in_flight.open);
        }
        if self.remembered > MAX_REMEMBERED {
            self.forget_verdicts();
        }
        Ok(())
    }

    fn verdict_on_outline(&mut self) -> Verdict {
        if let Some(&verdict) = self.states[self.state].by_outline.get(&self.log.key.outline) {
            return verdict;
        }
        self.forget_accesses();
        let verdict = self.check_log(Masks::Worst);
        self.states[self.state].by_outline.insert(self.log.key.outline.clone(), verdict);
        self.remembered += self.log.key.size();
        verdict
    }

    fn verdict_on_details(&mut self) -> Verdict {
        if let Some(&verdict) = self.states[self.state].by_details.get(&self.log.key) {
            return verdict;
        }
        self.forget_accesses();
        let verdict = self.check_log(Masks::AsLogged(self.plan.lanes));
        // Computed addresses seldom come again, so a log with those is only kept once it has.
        let has_shapes = self.log.accesses().all(|access| access.site.shape.is_some());
        if has_shapes || !self.seen_once.insert(FxBuildHasher.hash_one(&self.log.key)) {
            self.states[self.state].by_details.insert(self.log.key.clone(), verdict);
            self.remembered += self.log.key.size();
        }
        self.remembered += 1;
        verdict
    }

    fn forget_accesses(&mut self) {
        if let Some(replayer) = &mut self.replayer {
            replayer.forget();
        }
    }

    /// Keeps only the first state and the current one.
    fn forget_verdicts(&mut self) {
        let [first, current] = [0, self.state].map(|number| self.states[number].defined.clone());
        self.states.clear();
        self.state_numbers.clear();
        self.seen_once.clear();
        self.state_number(&first);
        self.state = self.state_number(&current);
        self.remembered = 0;
    }

    fn state_number(&mut self, defined: &[u64]) -> usize {
        if let Some(&number) = self.state_numbers.get(defined) {
            return number;
        }
        let defined: Rc<[u64]> = defined.into();
        self.remembered += defined.len();
        self.state_numbers.insert(defined.clone(), self.states.len());
        self.states.push(State { defined, by_outline: FxHashMap::default(), by_details: FxHashMap::default() });
        self.states.len() - 1
    }

    fn local_index(&self, buffer: u32) -> usize {
        buffer as usize - self.regions.globals.len()
    }

    fn check_log(&mut self, masks: Masks) -> Verdict {
        let may_race = self.buffers_that_may_conflict();
        let defined = self.defined_after_log(masks, &may_race)?;
        let first_local = self.regions.globals.len();
        let mut has_race = false;
        if let Some(replayer) = self.replayer.as_mut().filter(|_| may_race.contains(&true)) {
            let includes = &|buffer: u32| may_race[buffer as usize - first_local];
            replayer.replay(&self.log, Replay { masks, values: StoredValues::AgreeWithinEachStore, includes }, |_| {
                has_race = true
            });
        }
        (!has_race).then(|| self.state_number(&defined.to_words()))
    }

    /// For each buffer, whether it has two accesses of kinds that may conflict. The lanes of one store are known to
    /// agree with each other.
    fn buffers_that_may_conflict(&self) -> Vec<bool> {
        let mut may_conflict = vec![self.replayer.is_some() && self.is_mid_interval; self.extents.len()];
        let mut kinds: Vec<SmallVec<[AccessKind; 8]>> = vec![SmallVec::new(); self.extents.len()];
        for access in self.log.accesses().filter(|_| self.replayer.is_some()) {
            let index = self.local_index(access.buffer);
            let kind = AccessKind::of(access.site.kind, Space::Workgroup);
            let seen = &mut kinds[index];
            let conflicts_with_itself = kind != AccessKind::Write && kind.may_conflict(kind);
            may_conflict[index] |= conflicts_with_itself || seen.iter().any(|&earlier| kind.may_conflict(earlier));
            if !seen.contains(&kind) {
                seen.push(kind);
            }
        }
        may_conflict
    }

    /// The bytes that are defined after the log. `None` if it may read others, or cannot be judged with these `masks`.
    fn defined_after_log(&self, masks: Masks, may_race: &[bool]) -> Option<Bitmap> {
        let defined = Bitmap::from_words(&self.states[self.state].defined);
        for event in self.log.events() {
            let logged = match event {
                Event::Access(access) => access,
                Event::Sync(..) => continue,
                Event::Bytes { buffer, bytes, writes } => {
                    let start = self.extents[self.local_index(buffer)].start;
                    let bytes = start + bytes.start..start + bytes.end;
                    if writes {
                        defined.put_unshared(bytes, true);
                    } else if !defined.all(bytes) {
                        return None;
                    }
                    continue;
                }
                Event::Renew(buffer) => {
                    defined.put_unshared(self.extents[self.local_index(buffer)].clone(), !self.checks_definedness);
                    continue;
                }
            };
            let site = logged.site;
            let index = self.local_index(logged.buffer);
            let extent = &self.extents[index];
            let is_all_defined = defined.all(extent.clone());
            if is_all_defined && !may_race[index] {
                continue;
            }
            let assumes_worst = matches!(masks, Masks::Worst);
            if assumes_worst && site.shape.is_none() {
                return None;
            }
            let lanes = site.demanded(if assumes_worst { &site.reach } else { logged.lanes() });
            // Whether all of these lanes are known to have made the access.
            let is_sure = !assumes_worst || logged.mask.is_none();
            let access = logged.by(&lanes, self.regions);
            if !is_sure && !lanes.lanes().all(|lane| access.region.holds(access.offset(lane), site.bytes)) {
                return None;
            }
            for (_, address) in access.addresses().take_while(|_| !is_all_defined) {
                let bytes = access.bytes_at(address + extent.start as usize);
                if is_sure && !site.kind.reads() {
                    defined.put_unshared(bytes, true);
                } else if !defined.all(bytes) {
                    return None;
                }
            }
        }
        Some(defined)
    }
}
