//! Lanes that run together. A workgroup is one strand until its subgroups have to stand at different steps.

use super::Registers;
use crate::mask::Mask;
use crate::plan::{Plan, Target};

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
    pub(super) frames: Vec<Frame>,
}

/// A branch or a loop that some lanes are inside.
#[derive(Clone, PartialEq)]
pub(super) struct Frame {
    /// The lanes that go on from the `Join` at `end`.
    pub outer: Mask,
    pub end: Target,
    /// The lanes that go on from the step at `resume`.
    pub waiting: Mask,
    pub resume: Target,
}

impl Strand {
    pub fn new(plan: &Plan, threads: usize) -> Strand {
        Strand {
            registers: Registers::new(plan, threads),
            control: Control { lanes: Mask::NONE, next: 0, frames: Vec::new() },
        }
    }

    pub fn start(&mut self, plan: &Plan, lanes: Mask, workgroup: [u32; 3]) {
        self.control.frames.clear();
        (self.control.lanes, self.control.next) = (lanes, 0);
        self.registers.activate(lanes);
        for (reg, id) in plan.workgroup_id.iter().zip(workgroup) {
            self.registers.scalars[reg.index()] = id.into();
        }
    }

    /// Keeps only some of the lanes. If none of those is active, it moves on to where they would next be.
    pub fn keep(&mut self, lanes: Mask) {
        let Strand { registers, control } = self;
        control.lanes = lanes;
        control
            .frames
            .iter_mut()
            .for_each(|frame| (frame.outer, frame.waiting) = (frame.outer & lanes, frame.waiting & lanes));
        control.frames.retain(|frame| !frame.outer.is_empty());
        registers.activate(registers.active & lanes);
        if let Some(frame) = control.frames.last().filter(|_| registers.active.is_empty()) {
            control.next = if frame.waiting.is_empty() { frame.end } else { frame.resume } as usize;
        }
    }

    pub fn is_as(&self, earlier: &Strand) -> bool {
        self.control == earlier.control && self.registers.same_values(&earlier.registers)
    }
}
