//! Summarises each block once, so that to count what a kernel does is only to count the passes through its blocks.

use crate::step::{BlockSummary, Instructions};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use warpcheck_ir::{Block, Expr, Loop, Op, Span};

#[derive(Default)]
pub struct Blocks {
    pub summaries: Vec<BlockSummary>,
    indices: FxHashMap<*const Block, u32>,
    /// The loops that the planner is in, each with its body.
    loops: Vec<(Span, *const Block)>,
    /// The index of the block that the planner is in.
    pub current: u32,
}

impl Blocks {
    pub fn enter_loop(&mut self, op: &Loop, span: Span) {
        self.loops.push((span, &op.body));
    }

    pub fn leave_loop(&mut self) {
        self.loops.pop();
    }

    pub fn enter(&mut self, block: &Block) {
        self.current = *self.indices.entry(block).or_insert_with(|| {
            self.summaries.push(BlockSummary {
                loops: self.loops.iter().map(|&(span, _)| span).collect(),
                is_loop_body: self.loops.last().is_some_and(|&(_, body)| std::ptr::eq(body, block)),
                float_operations: block.insts.iter().map(|inst| float_operations(&inst.op)).sum(),
                instructions: instructions(block),
            });
            self.summaries.len() as u32 - 1
        });
    }
}

fn instructions(block: &Block) -> Vec<(Span, Instructions)> {
    // The ops that come with a matrix instruction or a request only emulate a part of it.
    let whole = block.insts.iter().filter(|inst| matches!(inst.op, Op::Matrix(_) | Op::Request { .. }));
    let emulated: FxHashSet<Span> = whole.map(|inst| inst.span).collect();
    let mut by_op = BTreeMap::<Span, Instructions>::new();
    for inst in &block.insts {
        let counts = by_op.entry(inst.span).or_default();
        match inst.op {
            Op::Matrix(_) => counts.matrix += 1,
            Op::Barrier { .. } | Op::NamedBarrier(_) | Op::Mbarrier(_) => counts.barriers += 1,
            _ if emulated.contains(&inst.span) => {}
            // These only name a register, or a part of one.
            Op::Pure(Expr::Id(_) | Expr::Bits(..) | Expr::Concat(..) | Expr::Taint { .. } | Expr::Freeze(_)) => {}
            Op::Pure(_) | Op::Shuffle { .. } | Op::Ballot { .. } => counts.other += 1,
            Op::Reduce { size, .. } => counts.other += 2 * u64::from(size.ilog2()),
            _ => {}
        }
    }
    by_op.into_iter().filter(|(_, counts)| counts.total() > 0).collect()
}

/// What each lane does in `op`. A multiply and add counts as two.
fn float_operations(op: &Op) -> u64 {
    match op {
        Op::Pure(Expr::Fma(..)) => 2,
        Op::Pure(Expr::Unary(op, _)) => op.is_float().into(),
        Op::Pure(Expr::Binary(op, ..)) | Op::Reduce { op, .. } => op.is_float().into(),
        Op::Matrix(op) => 2 * op.c.len() as u64 * u64::from(op.instruction.k),
        _ => 0,
    }
}
