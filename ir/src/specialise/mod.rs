//! Turns a launch op into a [`SpecialisedKernel`]: folds in the host's values and the sizes, and numbers the buffers.

mod buffers;

use crate::matrix::Family;
use crate::passes::{Copier, Rewrite, remove_dead_code, remove_proven_taints};
use crate::{
    Error, Expr, FindingKind, Function, Geometry, HostBuffer, Id, Inst, Launch, Loop, Op, Result, Space, Span,
    SpecialisedKernel, Task, Type, Value,
};
use buffers::{own_buffers, used_buffers};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A launch op, with what the host holds when it reaches it.
#[derive(Clone, Copy)]
pub struct LaunchRequest<'a> {
    pub launch: &'a Launch,
    pub span: Span,
    pub geometry: Geometry,
    /// The body's [`Function::captures`], with their bits. One that has none becomes a parameter of the kernel.
    pub captured: &'a [(Value, Option<u64>)],
    /// The host's buffers by number, with `None` for the null buffer and those that were freed.
    pub buffers: &'a [Option<HostBuffer>],
    /// Whether the kernel keeps its [`Op::Request`]s.
    pub is_profiled: bool,
}

impl SpecialisedKernel {
    /// Specialises a launch of the function `host`. Only the checks for which `is_checked` holds are kept.
    pub fn specialise(
        host: &Function,
        request: &LaunchRequest,
        is_checked: &dyn Fn(FindingKind) -> bool,
    ) -> Result<SpecialisedKernel> {
        let LaunchRequest { launch, span, geometry, captured, buffers: host_buffers, is_profiled } = *request;
        let mut pass = Specialiser {
            copier: Copier::new(host),
            geometry,
            buffers: host_buffers,
            is_checked,
            is_profiled,
            own: Vec::new(),
            checked_operands: FxHashSet::default(),
            frames: BTreeMap::new(),
            open_tasks: 0,
        };
        for &(value, bits) in captured {
            match bits {
                Some(bits) => {
                    let constant = pass.copier.to.constant(host.type_of(value), bits);
                    pass.copier.bind(&[value], &[constant]);
                }
                None => pass.copier.param(value),
            }
        }
        pass.inline(&launch.body)?;
        let Specialiser { copier, own, .. } = pass;
        let mut function = copier.to.finish(&[]);

        let own = own_buffers(&function, &geometry, own)?;
        remove_dead_code(&mut function);
        let function = remove_proven_taints(function, &geometry)?;
        let buffers = used_buffers(&function, host_buffers, own);
        Ok(SpecialisedKernel { name: launch.name.clone(), span, function, geometry, buffers })
    }
}

struct Specialiser<'a> {
    copier: Copier<'a>,
    geometry: Geometry,
    buffers: &'a [Option<HostBuffer>],
    is_checked: &'a dyn Fn(FindingKind) -> bool,
    is_profiled: bool,
    /// Each `Alloc`, with its size in the new function.
    own: Vec<(&'a Inst, Value)>,
    /// The operands of RDNA3's WMMA that have been checked. Unrolled code uses each many times.
    checked_operands: FxHashSet<&'a [Value]>,
    /// The buffers that may have been added to each open frame.
    frames: BTreeMap<u32, Vec<Value>>,
    open_tasks: u32,
}

impl Specialiser<'_> {
    fn known_id(&self, id: Id) -> Option<u32> {
        let Geometry { grid, block, subgroup_size } = self.geometry;
        match id {
            Id::BlockSize(axis) => Some(block[axis as usize]),
            Id::GridSize(axis) => Some(grid[axis as usize]),
            Id::SubgroupSize => Some(subgroup_size),
            Id::Thread(axis) => (block[axis as usize] == 1).then_some(0),
            Id::Workgroup(axis) => (grid[axis as usize] == 1).then_some(0),
            Id::FlatThread => (self.geometry.threads() == 1).then_some(0),
        }
    }

    fn size_of(&mut self, buffer: Value, span: Span) -> Result<Value> {
        let buffer = self.copier.value(buffer);
        let Some(number) = self.copier.to.as_constant(buffer).map(|number| number as usize) else {
            return Err(
                Error::unsupported("this needs the size of a buffer that is chosen as the kernel runs").at(span)
            );
        };
        Ok(match number.checked_sub(self.buffers.len()).and_then(|own| self.own.get(own)) {
            Some(&(_, bytes)) => bytes,
            None => {
                let bytes = self.buffers.get(number).and_then(Option::as_ref).map_or(0, |buffer| buffer.bytes);
                self.copier.to.constant(Type::I64, bytes)
            }
        })
    }
}

impl<'a> Rewrite<'a> for Specialiser<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn leave_block(&mut self) {
        // What was checked in an arm of a branch or in the body of a loop may not have run.
        self.checked_operands.clear();
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let result = match &inst.op {
            Op::Pure(Expr::Id(id)) if let Some(known) = self.known_id(*id) => self.copier.to.index(known.into()),
            Op::Pure(Expr::SizeOf(buffer)) => self.size_of(*buffer, inst.span)?,
            Op::Pure(Expr::Taint { value, cause, .. }) if !(self.is_checked)(cause.finding()) => {
                self.copier.value(*value)
            }
            Op::Check { kind, .. } if *kind != FindingKind::Assertion && !(self.is_checked)(*kind) => return Ok(()),
            Op::Request { .. } if !self.is_profiled => return Ok(()),
            Op::Task(_) if !(self.is_checked)(FindingKind::DataRace) => self.copier.to.constant(Type::I32, 0),
            Op::Task(task) => {
                match task {
                    Task::Begin => self.open_tasks += 1,
                    Task::End => self.open_tasks = self.open_tasks.saturating_sub(1),
                    _ => {}
                }
                return self.copy(inst);
            }
            Op::AddToFrame { buffer, frame } => {
                self.frames.entry(*frame).or_default().push(self.copier.value(*buffer));
                return Ok(());
            }
            Op::FreeFrame { frame } => {
                for buffer in self.frames.remove(frame).unwrap_or_default() {
                    // A thread that skipped the allocation this time would otherwise free the buffer twice.
                    self.copier.to.effect(Op::Renew { buffer });
                    self.copier.to.effect(Op::Free { buffer });
                }
                return Ok(());
            }
            // The check needs shuffles, which only this pass can leave out of a run that does not check.
            Op::Matrix(op)
                if op.instruction.family == Family::WmmaRdna3 && (self.is_checked)(FindingKind::UndefinedBehavior) =>
            {
                for (elements, name) in [(&op.a, "A"), (&op.b, "B")] {
                    if self.checked_operands.insert(elements) {
                        let elements = self.copier.values(elements);
                        self.copier.to.check_repeated_lanes(&elements, name);
                    }
                }
                return self.copy(inst);
            }
            Op::Alloc(alloc) => {
                let buffer = self.copier.to.constant(Type::Buffer, (self.buffers.len() + self.own.len()) as u64);
                self.own.push((inst, self.copier.value(alloc.bytes)));
                if alloc.space != Space::Workgroup {
                    self.copier.to.effect(Op::Renew { buffer });
                } else if self.open_tasks > 0 {
                    self.copier.to.effect(Op::Task(Task::Reuse(buffer)));
                }
                buffer
            }
            Op::Loop(op) if let Some(alloc) = carried_alloc(op) => {
                let message = "a loop in a kernel carries a buffer that it allocates into its next turn";
                return Err(Error::unsupported(message).at(alloc.span));
            }
            Op::Data { .. } | Op::Protect { .. } | Op::Unprotect { .. } | Op::Trace(_) | Op::Launch(_) => {
                return Err(Error::unsupported("only the host can do this, and it is in a kernel").at(inst.span));
            }
            _ => return self.copy(inst),
        };
        self.copier.bind(&inst.results, &[result]);
        Ok(())
    }
}

/// An allocation of which two would be alive at once.
fn carried_alloc(op: &Loop) -> Option<&Inst> {
    let mut insts = op.head.insts.iter().chain(&op.body.insts);
    insts.find(|inst| matches!(inst.op, Op::Alloc(_)) && op.body.results.contains(&inst.results[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Input, Signature};
    use crate::{Builder, Compare};

    /// Builds a WMMA, with the same A and B each time.
    type Wmma<'a> = &'a dyn Fn(&mut Builder);

    /// The checks of repeated lanes in a kernel. `build` also gets the id of the workgroup.
    fn count_checks(build: impl Fn(&mut Builder, Value, Wmma)) -> usize {
        let signature = Signature {
            family: Family::WmmaRdna3,
            shape: [16; 3],
            blocks: 1,
            input: Input::F16,
            output: Type::F32,
            sparse: false,
        };
        let mut b = Builder::default();
        b.begin_block();
        let operands = [Id::Thread(0), Id::FlatThread].map(|id| {
            let id = b.id(id);
            [b.bits(id, 0, Type::F16); 16]
        });
        let sums = [b.constant(Type::F32, 0); 8];
        let workgroup = b.id(Id::Workgroup(0));
        build(&mut b, workgroup, &|b| _ = b.matrix(signature.instruction(32, None), &operands[0], &operands[1], &sums));
        let body = b.end_block(&[]);

        let geometry = Geometry { grid: [2, 1, 1], block: [32, 1, 1], subgroup_size: 32 };
        let [grid, block] = [geometry.grid, geometry.block].map(|sizes| sizes.map(|size| b.index(size.into())));
        let launch =
            Launch { name: "kernel".into(), grid, block, subgroup_size: 32, generated: false, dispatch: None, body };
        let request = LaunchRequest {
            launch: &launch,
            span: Span::default(),
            geometry,
            captured: &[],
            buffers: &[None],
            is_profiled: false,
        };
        let kernel = SpecialisedKernel::specialise(&b.finish(&[]), &request, &|_| true).unwrap();

        let mut checks = 0;
        kernel.function.body.walk(&mut |inst| checks += usize::from(matches!(inst.op, Op::Check { .. })));
        checks
    }

    #[test]
    fn wmma_operands_are_checked_once_in_straight_code() {
        let checks = count_checks(|b, _, wmma| {
            wmma(b);
            wmma(b);
        });
        assert_eq!(checks, 2);
    }

    #[test]
    fn wmma_operands_are_checked_in_both_arms_of_a_branch() {
        let checks = count_checks(|b, workgroup, wmma| {
            let is_first = b.equals(workgroup, 0);
            let [then, otherwise] = [(); 2].map(|()| {
                b.begin_block();
                wmma(b);
                b.end_block(&[])
            });
            b.branch(is_first, then, otherwise);
        });
        assert_eq!(checks, 4);
    }

    #[test]
    fn wmma_operands_are_checked_again_after_a_loop() {
        let checks = count_checks(|b, workgroup, wmma| {
            let bounds = [b.index(0), workgroup, b.index(1)];
            let open = b.begin_for(bounds, Compare::LtS, &[]);
            wmma(b);
            b.end_for(open, &[]);
            wmma(b);
        });
        assert_eq!(checks, 4);
    }
}
