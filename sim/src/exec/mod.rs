//! Executes a plan, one step at a time for all the lanes of a workgroup.

mod access;
mod direct;
mod effects;
mod faults;
mod guard;
mod hopper;
pub mod lanes;
mod matrix;
mod permutation;
mod registers;
mod route;
mod shaped;
mod strand;
pub mod subgroup;
mod tiles;
mod transfer;

pub use direct::{Direct, Stride, Way};
pub use guard::Guard;
pub use matrix::{Arithmetic, MatrixStep};
pub use permutation::Permutation;
pub use registers::{Kernel, Registers};
pub use route::{Route, Traffic};
pub use strand::{Control, Strand};
pub use subgroup::Reduction;
pub use tiles::{Tiles, Tiling};

use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::{Action, Barrier, Class, LoopKind, Step};
use crate::schedule::{Shared, Worker};
use fearless_simd::{Simd, dispatch};
use strand::Frame;
use warpcheck_ir::Span;

/// Why a strand is not running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Done,
    /// It is at a barrier that not all of the workgroup has reached.
    Barrier(Barrier),
    /// It has gone round loops that may never end for a while, and stands at the top of this one.
    Looping(LoopKind, Span),
    /// It is at an op for the host's driver.
    Host(u32),
    /// An assertion failed.
    Aborted,
    /// The time was up in this loop.
    TimedOut(Span),
    /// The screen cannot prove the launch clean.
    Suspect,
}

type Flow = Result<(), Stop>;

/// A strand, with all that it can reach while it runs.
pub struct Machine<'a, 'j> {
    pub worker: &'a mut Worker<'j>,
    pub group: &'a mut Shared,
    pub globals: &'a [Region],
    pub locals: &'a [Region],
    pub r: &'a mut Registers,
    pub control: &'a mut Control,
}

impl Machine<'_, '_> {
    /// Runs until the strand cannot go on. After `patience` turns of loops that may never end, it stops as well.
    pub fn run(&mut self, patience: u32) -> Stop {
        dispatch!(self.r.level, simd => self.run_steps(simd, patience))
    }

    #[inline(always)]
    fn run_steps(&mut self, simd: impl Simd, mut patience: u32) -> Stop {
        let (steps, mut next) = (&self.worker.job.plan.steps[..], self.control.next);
        let stop = loop {
            let Some(step) = steps.get(next) else { break Stop::Done };
            next += 1;
            let r = &mut *self.r;
            match &step.action {
                Action::Lanewise(kernel) | Action::Across(kernel) => kernel(r, step),
                Action::Copy(Class::Lanes) => lanes::copy(r, step),
                Action::Copy(Class::Mask) => r.masks[step.out().index()] = r.masks[step.operand(0).index()],
                Action::Copy(Class::Scalar) => r.scalars[step.out().index()] = r.scalar(step.operand(0)),
                &Action::Linear { factor, constant } => {
                    let product = r.scalar(step.operand(0)).wrapping_mul(factor as u64);
                    r.scalars[step.out().index()] =
                        product.wrapping_add(r.scalar(step.operand(1))).wrapping_add(constant as u64);
                }
                Action::Scalar(formula) => lanes::scalar(r, step, formula),
                Action::LaneByLane(formula) => lanes::lane_by_lane(r, step, formula),
                Action::Guard(guard) => guard.run(r, step),
                Action::Reduce(reduction) => reduction.run(r, step),
                Action::Permute(permutation) => permutation.run(r, step),
                Action::Matrix(matrix) => matrix.run(r, step),
                Action::Tiles(tiles) => tiles.run(r),
                Action::Direct(direct) => {
                    if let Err(stop) = self.direct(simd, direct, step) {
                        break stop;
                    }
                }
                &Action::Access(site) => {
                    if let Err(stop) = self.access(site, step) {
                        break stop;
                    }
                }
                Action::Activate(lanes) => (r.active, r.chunks) = (lanes.0, lanes.1.clone()),
                &Action::Jump(target) => next = target as usize,
                &Action::JumpUnless(target) => {
                    if r.scalar(step.operand(0)) & 1 == 0 {
                        next = target as usize;
                    }
                }
                Action::If { .. }
                | Action::Else
                | Action::Join
                | Action::Enter { .. }
                | Action::Leave { .. }
                | Action::Compact { .. } => {
                    next = self.steer(step).map_or(next, |target| target as usize);
                }
                &Action::Repeat { head, kind, span, .. } => {
                    next = head as usize;
                    if self.worker.is_out_of_time() {
                        break Stop::TimedOut(span);
                    }
                    patience = patience.saturating_sub(kind.weight());
                    if patience == 0 && kind != LoopKind::Counted {
                        break Stop::Looping(kind, span);
                    }
                }
                Action::Barrier(barrier) => {
                    let all_here = r.active.covers(&self.worker.job.lanes);
                    if let Err(stop) = if all_here {
                        self.worker.pass_barrier(self.group, [self.globals, self.locals], barrier)
                    } else {
                        Err(Stop::Barrier(*barrier))
                    } {
                        break stop;
                    }
                }
                _ => {
                    if let Err(stop) = self.effect(step) {
                        break stop;
                    }
                }
            }
        };
        self.control.next = next;
        stop
    }

    /// Changes which lanes are active, and gives the next step if that is not the one that follows.
    #[inline(always)]
    fn steer(&mut self, step: &Step) -> Option<u32> {
        let (r, frames) = (&mut *self.r, &mut self.control.frames);
        match step.action {
            Action::If { otherwise, end } => {
                let taken = r.active & r.masks[step.operand(0).index()];
                if taken.is_empty() && otherwise == end {
                    return Some(end + 1);
                }
                frames.push(Frame { outer: r.active, waiting: r.active - taken, resume: otherwise, end });
                r.activate(taken);
                return r.chunks.is_empty().then_some(otherwise);
            }
            Action::Enter { end } => frames.push(Frame { outer: r.active, waiting: Mask::NONE, resume: end, end }),
            Action::Leave { stay } => {
                let leaving = r.active - r.masks[step.operand(0).index()];
                if leaving.is_empty() {
                    return Some(stay + 1);
                }
                let frame = frames.last_mut()?;
                (frame.waiting, frame.resume) = (r.active - leaving, stay);
                r.activate(leaving);
            }
            Action::Compact { end, scalars } => return (!subgroup::compact(r, step, scalars as usize)).then_some(end),
            Action::Else => {
                let frame = frames.last_mut()?;
                r.activate(std::mem::take(&mut frame.waiting));
                return r.chunks.is_empty().then_some(frame.end);
            }
            _ => {
                r.activate(frames.last()?.outer);
                frames.truncate(frames.len() - 1);
            }
        }
        None
    }
}
