//! Screens global memory, a workgroup at a time.
//!
//! When a workgroup ends, it [claims](super::claims) the bytes that it touched, which finds the races between
//! workgroups. Only if its own threads overlap does their order matter, and then its log is replayed.

use super::claims::{BufferClaims, Claims};
use super::cover::{Cover, RelativeClaim};
use super::{require, require_lanes_to_agree};
use crate::exec::{AccessEvent, Fault, Leaving, Observed, Observer, SyncEvent};
use crate::mask::Mask;
use crate::observe::definedness::is_defined;
use crate::observe::races::{Log, LogKey, LoggedAccess, Masks, Replay, Replayer, Retention, StoredValues, Verdicts};
use crate::observe::{Context, Regions};
use crate::step::{Plan, Registers, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::rc::Rc;
use warpcheck_ir::{Space, Span};

/// In 64-bit words.
const MAX_LOG_SIZE: usize = 1 << 24;

/// The screen of global memory. It also serves beside the exact checks of everything else.
pub struct GlobalScreen<'a> {
    plan: &'a Plan,
    regions: Regions<'a>,
    claims: &'a Claims,
    checks_definedness: bool,
    log: Log<'a>,
    /// The positions, among the log's accesses, of those that read bytes which were not defined before the launch.
    reads_of_undefined: Vec<u64>,
    /// All that a verdict depends on: the log, with its bases counted from the anchors, and `reads_of_undefined`.
    key: Vec<u64>,
    anchors: FxHashMap<u32, i64>,
    /// What a log claims. `None` if its own accesses may be at fault.
    verdicts: Verdicts<Vec<u64>, Option<Rc<[RelativeClaim]>>>,
}

impl Observer for GlobalScreen<'_> {
    /// It follows one workgroup at a time, and only to its end.
    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        let is_clean = why == Leaving::Finished && (self.log.is_empty() || self.check_log());
        self.log.clear();
        require(is_clean)
    }

    #[inline(always)]
    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        if access.region.space != Space::Global {
            return Ok(());
        }
        let Some(claims) = self.claims.of(access.buffer) else {
            return require(!self.checks_definedness || is_defined(access));
        };
        let kind = access.site.kind;
        let misaligns_flag =
            claims.flag_bytes().is_some_and(|bytes| kind.writes() && access.alignment_log2() < bytes.ilog2());
        require(!misaligns_flag && !kind.is_asynchronous())?;
        if claims.are_all_shared() && access.region.defined.is_full() {
            return Ok(());
        }
        require_lanes_to_agree(access, registers, step)?;
        self.log.push_moved_access(access, access.site.home_lanes(registers, step));
        require(self.log.size() < MAX_LOG_SIZE)
    }

    #[inline(always)]
    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        match event {
            SyncEvent::Fence { .. } | SyncEvent::AsyncCommit | SyncEvent::AsyncWait { .. } => return Ok(()),
            SyncEvent::Proxy(_) | SyncEvent::CountOn { .. } => return Ok(()),
            SyncEvent::Barrier { .. } | SyncEvent::Subgroups if self.log.is_empty() => return Ok(()),
            // Only a report needs the place, and without it more barriers are alike.
            SyncEvent::Barrier { fenced, .. } => {
                self.log.push_sync(SyncEvent::Barrier { fenced, span: Span::default() }, lanes)
            }
            _ => self.log.push_sync(event, lanes),
        }
        require(self.log.size() < MAX_LOG_SIZE)
    }

    /// The bytes of an overrun that are inside the buffer are in no log, and another workgroup may use them.
    fn fault(&mut self, fault: &Fault, _: &Mask) -> Observed {
        let Fault::OutOfBounds(access) = fault else { return Ok(()) };
        require(self.claims.of(access.buffer).is_none() || access.bytes_inside().is_empty())
    }
}

impl<'a> GlobalScreen<'a> {
    pub fn new(
        context: Context<'a>,
        regions: Regions<'a>,
        claims: &'a Claims,
        checks_definedness: bool,
    ) -> GlobalScreen<'a> {
        GlobalScreen {
            plan: context.plan,
            regions,
            claims,
            checks_definedness,
            log: Log::new(context.plan),
            reads_of_undefined: Vec::new(),
            key: Vec::new(),
            anchors: FxHashMap::default(),
            verdicts: Verdicts::default(),
        }
    }

    /// Whether the workgroup's log is clean in itself, and beside those of the other workgroups so far.
    fn check_log(&mut self) -> bool {
        self.make_key();
        let verdict = self.verdicts.get(&self.key).unwrap_or_else(|| {
            let Cover { claims, overlaps } = self.cover();
            let is_clean = (!overlaps || self.has_no_race()) && self.reads_own_stores();
            let size = self.key.len() + 3 * claims.len();
            let verdict: Option<Rc<[RelativeClaim]>> = is_clean.then(|| claims.into());
            // Computed addresses seldom come again, so only a verdict that took a replay is worth keeping.
            if overlaps || self.log.accesses().all(|access| access.site.shape.is_some()) {
                self.verdicts.insert(self.key.clone(), verdict.clone(), size);
            }
            verdict
        });
        let claim_all = |of_one_buffer: &[RelativeClaim]| {
            let buffer = of_one_buffer[0].buffer;
            let claims = self.claims_of(buffer);
            let anchor = self.anchors[&buffer];
            of_one_buffer.iter().all(|wanted| claims.claim(shifted(&wanted.bytes, anchor), wanted.claim))
        };
        verdict.is_some_and(|claims| claims.chunk_by(|one, next| one.buffer == next.buffer).all(claim_all))
    }

    fn make_key(&mut self) {
        self.reads_of_undefined.clear();
        let reads_undefined = |access: &LoggedAccess| {
            let defined = &self.regions.get(access.buffer).defined;
            let is_covered = |bytes| defined.covers(shifted(bytes, access.base));
            access.site.kind.reads() && !defined.is_full() && !access.footprint().ranges.iter().all(is_covered)
        };
        if self.checks_definedness {
            let reads = self.log.accesses().enumerate().filter(|(_, access)| reads_undefined(access));
            self.reads_of_undefined.extend(reads.map(|(position, _)| position as u64));
        }

        let LogKey { outline, details } = &self.log.key;
        self.anchors.clear();
        self.key.clear();
        self.key.extend([outline.words().len() as u64, details.len() as u64]);
        outline.write_rebased(&mut self.key, |buffer, base| {
            base.wrapping_sub(*self.anchors.entry(buffer).or_insert(base))
        });
        self.key.extend(details.iter().chain(&self.reads_of_undefined));
    }

    fn claims_of(&self, buffer: u32) -> &BufferClaims {
        self.claims.of(buffer).expect("only written buffers are logged")
    }

    fn cover(&self) -> Cover {
        let anchor = |buffer| self.anchors[&buffer];
        Cover::of(&self.log, anchor, |access| self.claims_of(access.buffer).claim_for(access.site.kind))
    }

    /// The lanes of each workgroup of the bundle. A barrier orders only the threads of its own.
    fn members(&self) -> impl Iterator<Item = (u32, Mask)> {
        self.plan.lanes.group_by(|lane| self.plan.bundle.member(lane))
    }

    fn has_no_race(&self) -> bool {
        let mut replayer = Replayer::new(self.plan, self.regions, Space::Global, Retention::for_plan(self.plan), 0);
        let mut has_race = false;
        for (member, lanes) in self.members() {
            replayer.switch_workgroup(member.into());
            let how = Replay {
                masks: Masks::AsLogged(lanes),
                values: StoredValues::AgreeWithinEachStore,
                includes: &|_| true,
            };
            replayer.replay(&self.log, how, |_| has_race = true);
        }
        !has_race
    }

    /// Whether the reads of bytes that were undefined before the launch all come after a store of the same workgroup.
    fn reads_own_stores(&self) -> bool {
        let reads = &self.reads_of_undefined;
        if reads.is_empty() {
            return true;
        }
        self.members().all(|(_, member)| {
            let mut stored = FxHashSet::default();
            for (position, logged) in self.log.accesses().enumerate() {
                let lanes = logged.site.demanded(logged.lanes()) & member;
                let access = logged.by(&lanes, self.regions);
                let mut bytes = access
                    .addresses()
                    .flat_map(|(_, address)| access.bytes_at(address))
                    .map(|byte| (logged.buffer, byte));
                if reads.binary_search(&(position as u64)).is_ok() {
                    if !bytes.all(|byte| stored.contains(&byte)) {
                        return false;
                    }
                } else if logged.site.kind.writes() {
                    stored.extend(bytes);
                }
            }
            true
        })
    }
}

fn shifted(bytes: &Range<i64>, base: i64) -> Range<u64> {
    base.wrapping_add(bytes.start) as u64..base.wrapping_add(bytes.end) as u64
}
