//! Adds the probes from which a dependence graph can be rebuilt.
//!
//! Arithmetic can be computed again from its operands, so it gets none. There is one at the start of each block, and
//! one after each other op that gives a value or stores one.

use crate::diagnostic::Result;
use crate::kernel::Kernel;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Access, Block, Compare, Expr, Inst, Op, Probe, Type, Update, Value};

/// The positions of the values in the probe after a load, a store or an atomic.
pub mod access {
    pub const BUFFER: usize = 0;
    pub const OFFSET: usize = 1;
    pub const MASK: usize = 2;
    pub const WINDOW_START: usize = 3;
    pub const WINDOW_END: usize = 4;
    /// What a store writes, or what a load or an atomic reads.
    pub const FIRST_VALUE: usize = 5;
    /// Only for a compare-exchange.
    pub const SUCCEEDED: usize = 6;
}

/// The positions of the values in the probe after a shuffle.
pub mod shuffle {
    pub const VALUE: usize = 0;
    pub const FOUND: usize = 1;
    pub const SOURCE_LANE: usize = 2;
}

/// The host's first record holds its arguments, and its last one its results.
pub fn with_probes(kernel: &Kernel) -> Result<Kernel> {
    kernel.rewritten(Pass { copier: Copier::new(&kernel.program.host), next_id: 0 })
}

struct Pass<'a> {
    copier: Copier<'a>,
    next_id: u32,
}

impl<'a> Rewrite<'a> for Pass<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<(), warpcheck_ir::Error> {
        self.copy(inst)?;
        if let Some(values) = self.probed_after(inst) {
            self.probe(values);
        }
        Ok(())
    }

    fn inline(&mut self, block: &'a Block) -> Result<Vec<Value>, warpcheck_ir::Error> {
        let is_host = std::ptr::eq(block, &self.copier.from.body);
        let arguments = if is_host { self.copier.values(&block.params) } else { Vec::new() };
        self.probe(arguments);
        for inst in &block.insts {
            self.copier.to.span = inst.span;
            self.rewrite(inst)?;
        }
        let results = self.copier.values(&block.results);
        if is_host {
            self.probe(results.clone());
        }
        Ok(results)
    }
}

impl Pass<'_> {
    fn probe(&mut self, values: Vec<Value>) {
        self.copier.to.effect(Op::Probe(Box::new(Probe { id: self.next_id, name: None, values })));
        self.next_id += 1;
    }

    fn probed_after(&mut self, inst: &Inst) -> Option<Vec<Value>> {
        let results = self.copier.values(&inst.results);
        Some(match &inst.op {
            Op::Pure(Expr::Select(condition, ..)) => vec![self.copier.value(*condition)],
            Op::If(op) => vec![self.copier.value(op.condition)],
            Op::Pure(Expr::Id(_) | Expr::SizeOf(_)) => results,
            Op::Pure(_) => return None,
            Op::Loop(_) | Op::Matrix(_) | Op::Reduce { .. } => Vec::new(),
            Op::Shuffle { lane, .. } => [results, vec![self.copier.value(*lane)]].concat(),
            Op::Load(access) => [self.place(access), results].concat(),
            Op::Store { access, values, .. } => [self.place(access), self.copier.values(values)].concat(),
            Op::Atomic(atomic) => {
                let mut values = self.place(&atomic.access);
                values.push(results[0]);
                if let Update::CompareExchange { expected } = atomic.update {
                    let expected = self.copier.value(expected);
                    let b = &mut self.copier.to;
                    let old = b.bits(results[0], 0, Type::I64);
                    let expected = b.bits(expected, 0, Type::I64);
                    values.push(b.compare(Compare::Eq, old, expected));
                }
                values
            }
            _ if results.is_empty() => return None,
            _ => results,
        })
    }

    /// The values before [`access::FIRST_VALUE`].
    fn place(&mut self, access: &Access) -> Vec<Value> {
        let mut values = self.copier.values(&[access.buffer, access.offset]);
        values.push(match access.mask {
            Some(mask) => self.copier.value(mask),
            None => self.copier.to.bool(true),
        });
        values.extend(match access.window {
            Some(window) => window.map(|end| self.copier.value(end)),
            None => [0, i64::MAX].map(|end| self.copier.to.index(end)),
        });
        values
    }
}
