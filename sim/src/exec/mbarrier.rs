//! The mbarriers of a workgroup. See [`warpcheck_ir::Mbarrier`].

use super::{Fault, GiveUp, Observed, Observer, SyncEvent};
use crate::mask::Mask;
use crate::step::{Registers, Step};
use warpcheck_ir::{Fenced, FindingKind, MbarrierAction, Span};

/// To an observer, an mbarrier is a named barrier with a number from this one up.
pub const FIRST_MBARRIER: u32 = 1 << 16;

/// The counts of an mbarrier stay below this.
const COUNT_LIMIT: i64 = 1 << 20;

/// The operands of a step on an mbarrier, in one lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MbarrierOperands {
    pub buffer: u32,
    pub offset: u32,
    pub operand: u32,
}

impl MbarrierOperands {
    /// The active lanes, in sets that have the same operands.
    pub fn of_active_lanes(r: &Registers, step: &Step) -> smallvec::SmallVec<[(MbarrierOperands, Mask); 1]> {
        let [buffers, offsets, operands] = [0, 1, 2].map(|position| r.of(step.operand(position)));
        let of_lane =
            |lane: usize| MbarrierOperands { buffer: buffers[lane], offset: offsets[lane], operand: operands[lane] };
        r.active.group_by(of_lane).collect()
    }
}

#[derive(Clone, Copy, Default)]
pub struct MbarrierState {
    pub phase: u32,
    /// The arrivals that each phase takes.
    pub expected: i64,
    /// The arrivals that the current phase still lacks.
    pub pending: i64,
    /// The bytes that the current phase has been told to expect, and those that copies have brought.
    pub expected_bytes: i64,
    pub completed_bytes: i64,
    /// The ops that last changed those two.
    pub expected_at: Option<Span>,
    pub completed_at: Option<Span>,
}

impl MbarrierState {
    fn is_mid_phase(&self) -> bool {
        self.pending != self.expected || self.expected_bytes != 0 || self.completed_bytes != 0
    }

    fn end_phase_if_complete(&mut self, barrier: u32, lanes: &Mask, observer: &mut impl Observer) -> Observed {
        if self.pending != 0 || self.expected_bytes != self.completed_bytes {
            return Ok(());
        }
        let phase = self.phase.wrapping_add(1);
        *self = MbarrierState { phase, expected: self.expected, pending: self.expected, ..MbarrierState::default() };
        observer.sync(SyncEvent::CompletePhase { barrier }, lanes)
    }
}

struct Slot {
    buffer: u32,
    offset: u32,
    /// `None` once it has been invalidated.
    state: Option<MbarrierState>,
}

#[derive(Default)]
pub struct Mbarriers {
    /// A kernel has few.
    slots: Vec<Slot>,
    /// How often waits have given up since any mbarrier last changed.
    pub timeouts: u32,
}

impl Mbarriers {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.timeouts = 0;
    }

    fn position(&self, operands: MbarrierOperands) -> Option<usize> {
        self.slots.iter().position(|slot| slot.buffer == operands.buffer && slot.offset == operands.offset)
    }

    /// `None` unless it is initialised.
    pub fn state(&self, operands: MbarrierOperands) -> Option<MbarrierState> {
        self.slots[self.position(operands)?].state
    }

    /// Of the active lanes at a wait, those whose phase has ended. They acquire it.
    pub fn pass(&self, r: &mut Registers, step: &Step, observer: &mut impl Observer) -> Result<Mask, GiveUp> {
        let mut passed = Mask::NONE;
        for (operands, lanes) in MbarrierOperands::of_active_lanes(r, step) {
            if let Some(position) = self.position(operands)
                && self.slots[position].state.is_some_and(|state| (state.phase ^ operands.operand) & 1 != 0)
            {
                observer.sync(SyncEvent::Depart { barrier: FIRST_MBARRIER + position as u32 }, &lanes)?;
                passed = passed | lanes;
            }
        }
        if let Some(succeeded) = step.outs.first() {
            r.masks[succeeded.index()] = passed;
        }
        Ok(passed)
    }

    /// Carries out any action but a wait, for the active lanes.
    pub(super) fn update(
        &mut self,
        action: MbarrierAction,
        span: Span,
        r: &mut Registers,
        step: &Step,
        observer: &mut impl Observer,
    ) -> Observed {
        self.timeouts = 0;
        for (operands, lanes) in MbarrierOperands::of_active_lanes(r, step) {
            let count = i64::from(operands.operand);
            let least = i64::from(action == MbarrierAction::Init);
            if !(least..COUNT_LIMIT).contains(&count) {
                misuse(&format!("an mbarrier gets the count {count}, which is out of range"), span, &lanes, observer)?;
                continue;
            }
            if action == MbarrierAction::Init {
                self.initialise(operands);
                continue;
            }
            let Some(position) = self.position(operands).filter(|&position| self.slots[position].state.is_some())
            else {
                misuse("an mbarrier is used that is not initialised", span, &lanes, observer)?;
                continue;
            };
            let barrier = FIRST_MBARRIER + position as u32;
            let slot = &mut self.slots[position].state;
            let state = slot.as_mut().expect("it is initialised");
            let total = count * lanes.count() as i64;
            match action {
                MbarrierAction::Invalidate => *slot = None,
                MbarrierAction::Drop => state.expected -= total,
                MbarrierAction::ExpectBytes => {
                    state.expected_bytes += total;
                    state.expected_at = Some(span);
                    state.end_phase_if_complete(barrier, &lanes, observer)?;
                }
                MbarrierAction::CompleteBytes => {
                    observer.sync(SyncEvent::CountOn { barrier }, &lanes)?;
                    state.completed_bytes += total;
                    state.completed_at = Some(span);
                    state.end_phase_if_complete(barrier, &lanes, observer)?;
                }
                MbarrierAction::Arrive => {
                    let phases = r.of_mut(step.out());
                    Arrivals { barrier, count, span }.make(state, lanes, phases, observer)?;
                }
                MbarrierAction::Init | MbarrierAction::Wait | MbarrierAction::TryWait => {
                    unreachable!("these are handled elsewhere")
                }
            }
        }
        Ok(())
    }

    /// Where every thread initialises an mbarrier, which is a race, a late one must not lose the others' arrivals.
    fn initialise(&mut self, operands: MbarrierOperands) {
        let position = self.position(operands).unwrap_or_else(|| {
            self.slots.push(Slot { buffer: operands.buffer, offset: operands.offset, state: None });
            self.slots.len() - 1
        });
        let state = &mut self.slots[position].state;
        if !state.is_some_and(|state| state.is_mid_phase()) {
            let expected = operands.operand.into();
            *state = Some(MbarrierState { expected, pending: expected, ..MbarrierState::default() });
        }
    }
}

/// Lanes that each arrive `count` times.
struct Arrivals {
    barrier: u32,
    count: i64,
    span: Span,
}

impl Arrivals {
    /// The lanes may span several phases. Each gets the number of its own in `phases`.
    fn make(
        &self,
        state: &mut MbarrierState,
        mut lanes: Mask,
        phases: &mut [u32],
        observer: &mut impl Observer,
    ) -> Observed {
        let Arrivals { barrier, count, span } = *self;
        while !lanes.is_empty() {
            // An arrival that counts for nothing only releases.
            let room = state.pending.checked_div(count).map_or(usize::MAX, |room| room.max(0) as usize);
            let in_phase: Mask = lanes.lanes().take(room).collect();
            if in_phase.is_empty() {
                let message = format!("a phase of an mbarrier gets more than its {} arrivals", state.expected);
                return misuse(&message, span, &lanes, observer);
            }
            for lane in in_phase.lanes() {
                phases[lane] = state.phase;
            }
            observer.sync(SyncEvent::Arrive { barrier, fenced: Fenced::ALL }, &in_phase)?;
            state.pending -= count * in_phase.count() as i64;
            state.end_phase_if_complete(barrier, &in_phase, observer)?;
            lanes = lanes - in_phase;
        }
        Ok(())
    }
}

fn misuse(message: &str, span: Span, lanes: &Mask, observer: &mut impl Observer) -> Observed {
    observer.fault(&Fault::FailedCheck { kind: FindingKind::UndefinedBehavior, message, span }, lanes)
}
