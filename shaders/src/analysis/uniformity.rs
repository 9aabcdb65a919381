//! Which values may differ between the threads of a workgroup.

use super::{passed, settle};
use warpcheck_ir::{Expr, Function, Id, Op, Space, SpecialisedKernel, Value, ValueMap};

pub struct Uniformity {
    varies: ValueMap<bool>,
}

impl Uniformity {
    pub fn of(kernel: &SpecialisedKernel, function: &Function) -> Uniformity {
        let is_read_only = |buffer| {
            let buffer = function.constant(buffer).and_then(|number| kernel.buffer(number as u32));
            buffer.is_some_and(|buffer| buffer.space == Space::Global && !buffer.usage.writes())
        };
        let mut varies = ValueMap::<bool>::new();
        settle(function, |inst| {
            let mut any_operand = false;
            inst.op.for_each_operand(|value| any_operand |= varies[value]);
            let all = |vary: bool| if vary { inst.results.to_vec() } else { Vec::new() };
            let merged = |condition: Value| {
                let varying = passed(inst).into_iter().filter(|&(_, from)| varies[from] || varies[condition]);
                varying.map(|(to, _)| to).collect()
            };
            let varying = match &inst.op {
                Op::Pure(Expr::Id(id)) => all(!matches!(id, Id::Workgroup(_))),
                Op::Pure(_) => all(any_operand),
                Op::Load(access) => all(any_operand || !is_read_only(access.buffer)),
                Op::If(op) => merged(op.condition),
                Op::Loop(op) => merged(op.condition),
                _ => all(true),
            };
            let changed = varying.iter().any(|&value| !varies[value]);
            varying.into_iter().for_each(|value| varies[value] = true);
            changed
        });
        Uniformity { varies }
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varies[value]
    }
}
