//! Which values may differ between the threads of a workgroup.

use warpcheck_ir::dataflow::{Facts, phi_edges};
use warpcheck_ir::{Expr, Function, Id, Inst, Op, Space, SpecialisedKernel, Value};

pub struct Uniformity {
    varies: Facts<bool>,
}

impl Uniformity {
    pub fn of(kernel: &SpecialisedKernel, function: &Function) -> Uniformity {
        let is_read_only = |buffer| {
            let buffer = function.constant(buffer).and_then(|number| kernel.buffer(number as u32));
            buffer.is_some_and(|buffer| buffer.space == Space::Global && !buffer.usage.writes())
        };
        let mut varies = Facts::new(false, |a, b| a | b);
        varies.solve(function, |varies, inst| {
            let mut any_operand_varies = false;
            inst.op.for_each_operand(|value| any_operand_varies |= varies[value]);
            match &inst.op {
                Op::Pure(Expr::Id(id)) => varies.join_results(inst, !matches!(id, Id::Workgroup(_))),
                Op::Pure(_) => varies.join_results(inst, any_operand_varies),
                Op::Load(access) => varies.join_results(inst, any_operand_varies || !is_read_only(access.buffer)),
                Op::If(op) => join_phis(varies, inst, op.condition),
                Op::Loop(op) => join_phis(varies, inst, op.condition),
                _ => varies.join_results(inst, true),
            }
        });
        Uniformity { varies }
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varies[value]
    }
}

/// A phi varies if an incoming value does, or if threads diverge on `condition`.
fn join_phis(varies: &mut Facts<bool>, inst: &Inst, condition: Value) {
    for edge in phi_edges(inst) {
        varies.join(edge.phi, varies[edge.incoming] || varies[condition]);
    }
}
