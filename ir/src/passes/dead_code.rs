//! Removes what nothing depends on.

use crate::{Block, Function, Inst, Op, Value, ValueMap};

/// Removes unused expressions, loads, and values that branches and loops pass on.
pub fn remove_dead_code(function: &mut Function) {
    let mut liveness = Liveness::default();
    liveness.pending.extend(&function.body.results);
    liveness.scan(&function.body);
    let live = liveness.solve();
    sweep(&mut function.body, &live);
}

/// Whether `op` matters even when its results are unused.
fn has_effect(op: &Op) -> bool {
    match op {
        Op::Pure(_) | Op::Load(_) | Op::Alloc(_) | Op::Data { .. } => false,
        Op::If(_) => op.blocks().any(|block| block.insts.iter().any(|inst| has_effect(&inst.op))),
        _ => true,
    }
}

/// What a value depends on.
#[derive(Clone, Copy, Default)]
enum Source<'a> {
    #[default]
    None,
    Operands(&'a Inst),
    /// The values that a branch or a loop passes into this one, and the condition that picks among them.
    Phi([Value; 3]),
}

#[derive(Default)]
struct Liveness<'a> {
    sources: ValueMap<Source<'a>>,
    pending: Vec<Value>,
}

impl<'a> Liveness<'a> {
    fn scan(&mut self, block: &'a Block) {
        for inst in &block.insts {
            inst.op.blocks().for_each(|inner| self.scan(inner));
            for (i, &result) in inst.results.iter().enumerate() {
                self.sources[result] = match &inst.op {
                    Op::If(op) => Source::Phi([op.then.results[i], op.otherwise.results[i], op.condition]),
                    Op::Loop(op) => Source::Phi([op.head.results[i]; 3]),
                    _ => Source::Operands(inst),
                };
            }
            if let Op::Loop(op) = &inst.op {
                for (i, &param) in op.head.params.iter().enumerate() {
                    self.sources[param] = Source::Phi([op.initial[i], op.body.results[i], op.condition]);
                }
                self.pending.push(op.condition);
            } else if has_effect(&inst.op) {
                inst.op.for_each_operand(|value| self.pending.push(value));
            }
        }
    }

    fn solve(mut self) -> ValueMap<bool> {
        let mut live = ValueMap::new();
        while let Some(value) = self.pending.pop() {
            if !std::mem::replace(&mut live[value], true) {
                match self.sources[value] {
                    Source::None => {}
                    Source::Operands(inst) => inst.op.for_each_operand(|operand| self.pending.push(operand)),
                    Source::Phi(values) => self.pending.extend(values),
                }
            }
        }
        live
    }
}

fn sweep(block: &mut Block, live: &ValueMap<bool>) {
    // Keeps the incoming values whose phis are live.
    let retain_live = |values: &mut Vec<Value>, phis: &[Value]| {
        let mut phis = phis.iter();
        values.retain(|_| phis.next().is_some_and(|&phi| live[phi]));
    };
    block.insts.retain(|inst| inst.results.iter().any(|&result| live[result]) || has_effect(&inst.op));
    for Inst { op, results, .. } in &mut block.insts {
        match op {
            Op::If(op) => {
                for arm in [&mut op.then, &mut op.otherwise] {
                    retain_live(&mut arm.results, results);
                    sweep(arm, live);
                }
            }
            Op::Loop(op) => {
                retain_live(&mut op.initial, &op.head.params);
                retain_live(&mut op.body.results, &op.head.params);
                retain_live(&mut op.head.results, results);
                op.head.params.retain(|&param| live[param]);
                sweep(&mut op.head, live);
                sweep(&mut op.body, live);
            }
            Op::Launch(op) => sweep(&mut op.body, live),
            Op::Offload(body) => sweep(body, live),
            _ => continue,
        }
        results.retain(|result| live[*result]);
    }
}
