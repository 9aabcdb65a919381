//! The context in which ops become IR. Each file adds one subject to [`Lowering`].

mod call;
mod constant;
mod control;
mod elementwise;
mod graph;
mod launch;
mod memory;
mod operands;
mod parallel;
mod symbols;
mod tensor;
mod value;

pub use graph::{Edge, Jump};
pub use launch::{KernelState, Level};
pub use parallel::{LoopBody, SHARING_BLOCK};
pub use symbols::{Symbol, Symbols};
pub(crate) use tensor::free_temporaries;
pub use tensor::{Slice, Structured, Tensor};
pub use value::{MemRef, Pointer, Val};

use crate::dialects::hal::Interface;
use crate::dialects::{self, Meaning};
use crate::syntax::{Block, Operation, Region};
use crate::{Limit, Limits, Module, Options};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use warpcheck_ir::{self as ir, Builder, Error, Finding, Result, Span, Target, Value};

pub struct Lowering<'m> {
    pub b: Builder,
    pub options: &'m Options,
    pub limits: Limits,
    pub target: Option<&'static Target>,
    /// That of the open launch, or of the next.
    pub subgroup_size: u32,
    pub level: Level,
    /// The launch that is open, if one is.
    pub kernel: Option<KernelState>,
    /// The outputs that the iterations of the open `scf.forall`s share.
    pub shared_outputs: Vec<Tensor>,
    /// The index of the innermost linalg op whose region is being lowered.
    pub loop_index: ir::Values,
    /// The workgroup that host code states for the loops that it spreads over workgroups.
    pub stated_block: Option<[u32; 3]>,
    pub symbols: Symbols<'m>,
    pub findings: Vec<Finding>,
    pub interface: Interface,
    pub(crate) module: &'m Module<'m>,
    /// What each value of the source has become.
    values: Vec<Option<Val>>,
    /// The op that gives each value of the source, once that has been asked.
    producers: OnceCell<Vec<Option<&'m Operation>>>,
    /// The functions that are being inlined, outermost first.
    calls: Vec<Symbol<'m>>,
    /// What the host does before anything else.
    pub(crate) prologue: ir::Block,
    /// The buffer of each global, by where it is declared.
    globals: FxHashMap<Span, Value>,
    tensors: tensor::Tensors,
    depth: usize,
    ops_lowered: usize,
}

impl<'m> Lowering<'m> {
    pub(crate) fn new(module: &'m Module<'m>, options: &'m Options) -> Lowering<'m> {
        Lowering {
            b: Builder::default(),
            options,
            limits: module.limits,
            target: options.target,
            subgroup_size: options.subgroup_size.unwrap_or(32),
            level: Level::Host,
            kernel: None,
            symbols: Symbols::of(&module.tree),
            findings: Vec::new(),
            interface: Interface::default(),
            module,
            values: vec![None; module.tree.values.len()],
            producers: OnceCell::new(),
            calls: Vec::new(),
            prologue: ir::Block::default(),
            globals: FxHashMap::default(),
            shared_outputs: Vec::new(),
            loop_index: ir::Values::new(),
            stated_block: None,
            tensors: Default::default(),
            depth: 0,
            ops_lowered: 0,
        }
    }

    /// Lowers one op where the builder stands.
    pub fn operation(&mut self, op: &Operation) -> Result<()> {
        let outer = std::mem::replace(&mut self.b.span, op.span);
        self.ops_lowered += 1;
        let lowered = match Self::meaning(op)? {
            Meaning::Lower(lower) => lower(self, op),
            Meaning::Declaration => Ok(()),
            Meaning::Terminator | Meaning::Branch(_) => Err(op.invalid("must be the last op of its block")),
        };
        self.b.span = outer;
        self.release(op);
        lowered.and_then(|()| self.reserve(0)).map_err(|error| error.at(op.span))
    }

    /// What `op` means, if it is known and was read.
    pub fn meaning(op: &Operation) -> Result<&'static Meaning> {
        match (op.def, &op.unreadable) {
            (None, _) => Err(dialects::explain_unknown(&op.name, dialects::unknown(&op.name).at(op.span))),
            (_, Some(error)) => Err(Error::clone(error)),
            (Some(def), None) => Ok(&def.meaning),
        }
    }

    /// Fails if the program would pass its limit with `values` more. Call it before unrolling something large.
    pub fn reserve(&self, values: usize) -> Result<()> {
        if self.b.value_count().max(self.ops_lowered).saturating_add(values) > self.limits.lowered_size {
            return Err(Limit::LoweredSize.exceeded(self.limits.lowered_size));
        }
        Ok(())
    }

    /// Lowers a region in place, with its arguments bound to `args`, and gives what it yields or returns.
    pub fn region(&mut self, region: &Region, args: &[Val]) -> Result<Vec<Val>> {
        match &region.blocks[..] {
            [] => Ok(Vec::new()),
            [block] if !block.ops.last().is_some_and(|op| matches!(Self::meaning(op), Ok(Meaning::Branch(_)))) => {
                let Some(terminator) = self.block(block, args)? else { return Ok(Vec::new()) };
                let yielded = self.all(&terminator.operands).map_err(|error| error.at(terminator.span));
                let yielded = yielded.and_then(|vals| self.settle_all(terminator, &terminator.operands, vals));
                self.release(terminator);
                yielded
            }
            _ => self.nested(|cx| cx.graph(region, args)),
        }
    }

    /// Lowers a block in place but for its terminator, which it gives.
    pub fn block<'b>(&mut self, block: &'b Block, args: &[Val]) -> Result<Option<&'b Operation>> {
        self.bind_all(&block.args, args)?;
        let ends = |op: &&Operation| matches!(Self::meaning(op), Ok(Meaning::Terminator | Meaning::Branch(_)));
        let terminator = block.ops.last().filter(ends);
        let body = &block.ops[..block.ops.len() - usize::from(terminator.is_some())];
        self.nested(|cx| body.iter().try_for_each(|op| cx.operation(op)))?;
        Ok(terminator)
    }

    /// Runs `lower` one level deeper.
    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= self.limits.nesting {
            return Err(Limit::Nesting.exceeded(self.limits.nesting));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    /// Reports a fault that is there whether or not the code runs. The same one is reported once.
    pub fn finding(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}
