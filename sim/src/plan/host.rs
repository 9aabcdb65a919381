//! Plans the ops that the scheduler carries out for the host. See [`HostOp`].

use super::HostOp;
use super::emitter::{Shadowed, Sym};
use super::planner::Planner;
use crate::step::{Action, Reg};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Inst, Op, Value};

impl<'a> Planner<'a, '_> {
    pub(super) fn host_inst(&mut self, inst: &'a Inst) -> Vec<Shadowed> {
        let mut operands = Vec::new();
        inst.op.for_each_operand(|value| operands.push(value));
        let takes_sizes = matches!(inst.op, Op::Alloc(_) | Op::Launch(_));
        let purpose = if takes_sizes { "used as a size" } else { "used as an address" };
        for &operand in &operands {
            self.require_defined(self.get(operand), purpose);
        }
        let captured = inst.op.blocks().flat_map(|body| self.request.function.captures(body)).collect();
        self.host_op(Some(inst), &operands, captured)
    }

    pub(super) fn host_op(
        &mut self,
        inst: Option<&'a Inst>,
        operands: &[Value],
        captured: Vec<Value>,
    ) -> Vec<Shadowed> {
        let mut ins = Vec::new();
        for &value in operands.iter().chain(&captured) {
            ins.push(self.code.scalar_of(self.get(value).value));
        }
        for &value in &captured {
            let origin = self.code.whole_origin(self.get(value));
            ins.push(self.code.lanes_of(origin));
        }
        let results = inst.map_or(&[][..], |inst| &inst.results);
        let outs: Vec<Reg> = results.iter().map(|_| self.code.new_scalar(Range::new(0, i64::MAX), 1)).collect();
        self.code.emit(Action::Host(self.host_ops.len() as u32), &outs, &ins);
        self.host_ops.push(HostOp { inst, captured });
        let function = self.request.function;
        results.iter().zip(outs).map(|(&result, out)| Sym::scalar(function.type_of(result), out).into()).collect()
    }
}
