//! Drops the ops that only serve the simulator's checks, and replaces or refuses the synchronisation that WGSL lacks.

use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{BarrierAction, Error, Expr, Fenced, FindingKind, Function, Inst, NamedBarrier, Op, Result, Scope};

pub fn run(function: &Function) -> Result<Function> {
    let mut pass = OpLegaliser { copier: Copier::new(function) };
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct OpLegaliser<'a> {
    copier: Copier<'a>,
}

impl<'a> Rewrite<'a> for OpLegaliser<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        match &inst.op {
            Op::Pure(Expr::Taint { value, .. } | Expr::Freeze(value)) => {
                let value = self.copier.value(*value);
                self.copier.bind(&inst.results, &[value]);
            }
            Op::Check { kind, .. } if *kind != FindingKind::Assertion => {}
            Op::Free { .. } | Op::Renew { .. } | Op::AsyncCommit | Op::AsyncWait { .. } | Op::Proxy(_) => {}
            Op::Mbarrier(_) => {
                return Err(Error::unsupported("WGSL has no mbarrier, as its subgroups cannot wait for each other")
                    .at(inst.span));
            }
            Op::Offload(_) => return Err(Error::unsupported("WGSL has no TMA copy").at(inst.span)),
            // WGSL cannot wait for one kind of access alone.
            Op::AwaitAccesses(kind) => {
                self.copier.to.span = inst.span;
                self.copier.to.effect(Op::Fence {
                    ordering: kind.ordering(),
                    scope: Scope::Workgroup,
                    fenced: Fenced::GLOBAL,
                });
            }
            Op::NamedBarrier(NamedBarrier { threads: Some(_), .. }) => {
                return Err(Error::unsupported("WGSL has no barrier for a part of a workgroup").at(inst.span));
            }
            // A whole barrier at the wait orders all that the split one does.
            Op::NamedBarrier(NamedBarrier { action: BarrierAction::Arrive, .. }) => {}
            Op::NamedBarrier(barrier) => {
                self.copier.to.span = inst.span;
                self.copier.to.effect(Op::Barrier { fenced: barrier.fenced, counts_arrivals: true });
            }
            _ => self.copy(inst)?,
        }
        Ok(())
    }
}
