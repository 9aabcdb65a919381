//! Lanes that share a position in the plan, and the stack that reconverges them after a branch or a loop.

use crate::mask::Mask;
use crate::step::{Action, JumpTarget, Plan, Registers, Step};

/// Some lanes of a workgroup that run together. A workgroup is one strand until the scheduler has to split it.
#[derive(Clone)]
pub struct Strand {
    pub registers: Registers,
    pub control: Control,
}

#[derive(Clone, PartialEq)]
pub struct Control {
    /// All its lanes, active or not.
    pub lanes: Mask,
    pub next: usize,
    /// Whether one of its subgroups has live lanes in another strand.
    pub shares_subgroups: bool,
    frames: Vec<Frame>,
    offload: Option<Offload>,
}

/// An offload that is under way. Nothing waits in one, so a strand never stops there to be split or merged.
#[derive(Clone, PartialEq)]
struct Offload {
    issuers: Mask,
    /// Those that have yet to have their turn.
    waiting: Mask,
}

/// A branch or a loop that some lanes are inside.
#[derive(Clone, PartialEq)]
struct Frame {
    /// The lanes that go on from the `Join` at `end`.
    outer: Mask,
    end: JumpTarget,
    /// The lanes that go on from the step at `resume`.
    waiting: Mask,
    resume: JumpTarget,
}

impl Strand {
    pub fn new(plan: &Plan) -> Strand {
        let control =
            Control { lanes: Mask::NONE, next: 0, shares_subgroups: false, frames: Vec::new(), offload: None };
        Strand { registers: Registers::new(plan), control }
    }

    /// Puts all the lanes of a workgroup at the first step.
    pub fn start(&mut self, plan: &Plan, workgroup: [u32; 3], parameters: &[u64]) {
        self.control.frames.clear();
        self.control.offload = None;
        self.control.lanes = plan.lanes;
        self.control.next = 0;
        self.control.shares_subgroups = false;
        self.registers.activate(plan.lanes);
        for (reg, id) in plan.registers.workgroup_id.iter().zip(workgroup) {
            self.registers.scalars[reg.index()] = id.into();
        }
        for (reg, &bits) in plan.registers.parameters.iter().zip(parameters) {
            self.registers.scalars[reg.index()] = bits;
        }
    }

    pub fn active(&self) -> Mask {
        self.registers.active
    }

    /// The lanes that the active ones were in before the compacted loops around them moved them.
    pub fn active_homes(&self, plan: &Plan) -> Mask {
        let next = self.control.next;
        let mut lanes = self.active();
        let mut inner_end = None;
        for step in plan.steps[..next].iter().rev() {
            // A loop has two such steps, with the same end.
            if let Action::Compact { end, .. } = step.action
                && end as usize >= next
                && inner_end.replace(end) != Some(end)
            {
                let entered_at = self.registers.of(step.operand(1));
                lanes = lanes.lanes().map(|lane| entered_at[lane] as usize).collect();
            }
        }
        lanes
    }

    /// The step that it has stopped at.
    pub fn last_step<'a>(&self, plan: &'a Plan) -> &'a Step {
        &plan.steps[self.control.next - 1]
    }

    /// Moves some of its lanes to a new strand.
    pub fn split_off(&mut self, lanes: Mask) -> Strand {
        let mut other = self.clone();
        other.keep(lanes);
        self.keep(self.control.lanes - lanes);
        other
    }

    /// Keeps only some of the lanes. If none of those is active, it moves on to where they would next be.
    fn keep(&mut self, lanes: Mask) {
        let Strand { registers, control } = self;
        control.lanes = lanes;
        for frame in &mut control.frames {
            frame.outer = frame.outer & lanes;
            frame.waiting = frame.waiting & lanes;
        }
        control.frames.retain(|frame| !frame.outer.is_empty());
        registers.activate(registers.active & lanes);
        if let Some(frame) = control.frames.last().filter(|_| registers.active.is_empty()) {
            control.next = if frame.waiting.is_empty() { frame.end } else { frame.resume } as usize;
        }
    }

    /// Whether the two are at the same step, and agree on every scalar that is still needed, such as a loop's counter.
    pub fn can_merge(&self, other: &Strand, plan: &Plan) -> bool {
        let next = self.control.next;
        let scalars = self.registers.scalars.iter().zip(&other.registers.scalars);
        let mut with_lifetimes = scalars.zip(&plan.registers.scalar_lifetimes);
        next == other.control.next && with_lifetimes.all(|((own, theirs), live)| own == theirs || !live.contains(&next))
    }

    /// Undoes [`Strand::split_off`]. At the same step, both are inside the same branches and loops.
    pub fn merge(&mut self, other: Strand, plan: &Plan) {
        self.registers.copy_lanes_from(&other.registers, &other.control.lanes, plan);
        self.registers.activate(self.active() | other.active());
        self.control.lanes = self.control.lanes | other.control.lanes;
        for (own, theirs) in self.control.frames.iter_mut().zip(other.control.frames) {
            if own.waiting.is_empty() {
                own.resume = theirs.resume;
            }
            own.outer = own.outer | theirs.outer;
            own.waiting = own.waiting | theirs.waiting;
        }
    }

    pub fn has_same_state(&self, earlier: &Strand) -> bool {
        self.control == earlier.control && self.registers.same_values(&earlier.registers)
    }
}

impl Control {
    /// Carries out [`Action::NextIssuer`]. Gives the lane whose turn it is.
    pub(super) fn next_issuer(&mut self, r: &mut Registers, step: &Step, plan: &Plan) -> Option<usize> {
        let offload = self.offload.get_or_insert(Offload { issuers: r.active, waiting: r.active });
        let Some(issuer) = offload.waiting.first() else {
            r.activate(offload.issuers);
            self.offload = None;
            return None;
        };
        offload.waiting = offload.waiting - Mask::of_lane(issuer);
        for (scalar, halves) in step.outs.iter().zip(step.ins.chunks(2)) {
            r.scalars[scalar.index()] = r.wide(halves, issuer);
        }
        r.activate(plan.lanes);
        Some(issuer)
    }

    /// Carries out a step that changes which lanes are active. Gives the next step, if that is not the following one.
    #[inline(always)]
    pub(super) fn diverge_or_join(&mut self, r: &mut Registers, step: &Step) -> Option<JumpTarget> {
        let frames = &mut self.frames;
        match step.action {
            Action::If { otherwise, end } => {
                let taken = r.active & r.masks[step.operand(0).index()];
                if taken.is_empty() && otherwise == end {
                    return Some(end + 1);
                }
                frames.push(Frame { outer: r.active, waiting: r.active - taken, resume: otherwise, end });
                r.activate(taken);
                r.chunks.is_empty().then_some(otherwise)
            }
            Action::Enter { end } => {
                frames.push(Frame { outer: r.active, waiting: Mask::NONE, resume: end, end });
                None
            }
            Action::Leave { stay } => {
                let leaving = r.active - r.masks[step.operand(0).index()];
                if leaving.is_empty() {
                    return Some(stay + 1);
                }
                let frame = frames.last_mut()?;
                frame.waiting = r.active - leaving;
                frame.resume = stay;
                r.activate(leaving);
                None
            }
            Action::Else => {
                let frame = frames.last_mut()?;
                r.activate(std::mem::take(&mut frame.waiting));
                r.chunks.is_empty().then_some(frame.end)
            }
            Action::Join => {
                r.activate(frames.last()?.outer);
                frames.truncate(frames.len() - 1);
                None
            }
            _ => unreachable!("it changes no lanes"),
        }
    }
}
