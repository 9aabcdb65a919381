//! The part of lowering that is the same for every dialect.
//!
//! [`Lowering`] is the context that each op's lowering function gets. It owns the IR builder and the state below, and
//! walks ops, blocks and regions.
//!
//! | state | holds |
//! |---|---|
//! | [`ValueTable`] | what each SSA value of the source has been lowered to: a [`Val`] |
//! | [`Execution`] | the target, the open launch, and the [`Level`] at which the current code runs |
//! | [`Prologue`] | the program's parameters, globals and constant data |
//! | [`CallStack`] | the functions that are being inlined |
//! | [`stack::Frames`] | the stack allocations of the open functions and scopes |
//! | [`Buffers`] | the buffers behind tensors, and whether each may be overwritten |
//! | [`Budget`] | how much of the limits on nesting and size is used |
//! | [`DialectState`] | whatever a dialect keeps between its ops |
//!
//! The rest is functions over that context, or over the builder alone.
//!
//! | subject | where |
//! |---|---|
//! | an op's operands | [`Operands`], and [`arrays`] for those that may be a tensor or a memref |
//! | index arithmetic | [`indexing`], [`divide`] |
//! | loads and stores | [`MemRef`], [`Pointer`], [`alignment`], [`shared_window`], [`host_addresses`], and [`guards`] to check those already lowered |
//! | constants | [`constant`] |
//! | elementwise ops | [`lower_elementwise`] |
//! | structured control flow | [`control`] |
//! | branches between blocks | `cfg` |
//! | calls | [`call`], and `environment` for a function's denormal modes and width of `index` |
//! | launches and parallel loops | [`launch`], [`parallel`], [`tasks`] |
//! | poison | [`FastMath`], [`promises`] |
//! | what cannot run, and may never be reached | [`refusal`] |
//! | tensors and vectors | [`Tensor`], [`LoopNest`], [`vector`], and [`team`] for Triton's |

pub mod alignment;
pub mod arrays;
mod binding;
mod budget;
pub mod call;
mod cfg;
pub mod constant;
pub mod control;
mod dialect_state;
pub mod divide;
mod elementwise;
mod environment;
mod execution;
mod fast_math;
pub mod guards;
pub mod host_addresses;
pub mod indexing;
pub mod launch;
mod load_store;
mod memref;
mod operands;
pub mod parallel;
mod pointer;
pub mod prologue;
pub mod promises;
pub mod refusal;
mod registry;
pub mod shared_window;
pub mod stack;
mod strided_layout;
pub mod tasks;
pub mod team;
mod tensor;
mod use_counts;
mod value;
mod value_table;
pub mod vector;
mod watch;

pub use budget::Budget;
pub use call::CallStack;
pub use cfg::{Edge, Jump};
pub use dialect_state::DialectState;
pub use elementwise::{
    lower_elementwise, lower_elementwise_on, lower_integer_elementwise, lower_integer_elementwise_on,
};
pub use execution::{Execution, GridSource, Level, OpenLaunch};
pub use fast_math::FastMath;
pub use memref::MemRef;
pub use operands::{Operands, mixed_indices};
pub use pointer::Pointer;
pub use prologue::{Prologue, global_buffer};
pub use registry::{BranchFn, Dataflow, LowerFn, OpDef, Registry, Semantics};
pub use strided_layout::StridedLayout;
pub use tensor::{Buffers, LoopNest, ReassociationGroup, Slice, Tensor};
pub use value::Val;
pub use value_table::ValueTable;

use crate::limits::Limits;
use crate::options::Options;
use crate::syntax::{Block, OperandRef, Operation, Region, SymbolTable, Tree};
use tensor::liveness::{self, TensorLiveness};
use warpcheck_ir::{Builder, Error, Finding, Result, Value, Values};

pub struct Lowering<'m> {
    pub tree: &'m Tree<'m>,
    pub symbols: SymbolTable<'m>,
    pub registry: &'static Registry,
    pub options: &'m Options,

    pub b: Builder,
    pub prologue: Prologue,
    /// Faults that are there whether or not the code runs.
    pub findings: Vec<Finding>,
    /// See [`warpcheck_ir::Program::refusals`].
    pub refusals: Vec<Error>,

    pub values: ValueTable<'m>,
    pub execution: Execution,
    pub calls: CallStack<'m>,
    pub frames: stack::Frames,
    pub buffers: Buffers,
    liveness: TensorLiveness,
    pub budget: Budget,
    pub dialect_state: DialectState,
}

impl<'m> Lowering<'m> {
    pub fn new(tree: &'m Tree, registry: &'static Registry, options: &'m Options, limits: Limits) -> Lowering<'m> {
        Lowering {
            tree,
            symbols: SymbolTable::of(tree),
            registry,
            options,
            b: Builder::default(),
            prologue: Prologue::default(),
            findings: Vec::new(),
            refusals: Vec::new(),
            values: ValueTable::new(tree, registry),
            execution: Execution::on_host(),
            calls: CallStack::default(),
            frames: stack::Frames::default(),
            buffers: Buffers::default(),
            liveness: TensorLiveness::default(),
            budget: Budget::new(limits),
            dialect_state: DialectState::default(),
        }
    }

    /// Checked access to the lowered operands of `op`.
    pub fn operands<'a>(&'a self, op: &'a Operation) -> Operands<'a, 'm> {
        Operands { op, values: &self.values, b: &self.b, budget: &self.budget }
    }

    /// Sets the op's one result, which must have the type that the op states.
    pub fn set_result(&mut self, op: &Operation, val: impl Into<Val>) -> Result<()> {
        self.set_results(op, &[val.into()])
    }

    pub fn set_results(&mut self, op: &Operation, vals: &[Val]) -> Result<()> {
        if op.results.len() != vals.len() {
            return Err(op.invalid(format!("gives {} results, and its type says {}", vals.len(), op.results.len())));
        }
        binding::bind_all(self, &op.results, vals)
    }

    /// Sets each result to one of `values`.
    pub fn set_scalar_results(&mut self, op: &Operation, values: &[Value]) -> Result<()> {
        let vals: Vec<Val> = values.iter().map(|&value| value.into()).collect();
        self.set_results(op, &vals)
    }

    /// Sets the op's one result to an updated copy of its operand `dest`, a thread's vector or an aggregate.
    ///
    /// If this is the operand's last use, it is forgotten before `update` runs, so that [`std::rc::Rc::make_mut`] need
    /// not copy it and a chain of inserts takes linear time. `update` must keep the type, which is not checked again.
    pub fn set_result_in_place(
        &mut self,
        op: &Operation,
        dest: impl OperandRef,
        update: impl FnOnce() -> Result<Val>,
    ) -> Result<()> {
        let dest_type = self.operands(op).type_of(dest)?;
        self.values.forget_if_last_use(op, dest.resolve(op)?);
        let val = update()?;
        match &op.results[..] {
            [result] if result.ty == *dest_type => binding::assign(self, result.id, val),
            _ => self.set_result(op, val),
        }
    }

    /// Lowers one op at the builder's position.
    pub fn lower_op(&mut self, op: &Operation) -> Result<()> {
        let outer_span = std::mem::replace(&mut self.b.span, self.calls.span_of(op));
        self.budget.count_op();
        let lowered = match self.registry.semantics(op)? {
            Semantics::Lower(lower) => lower(self, op),
            Semantics::Declaration => Ok(()),
            Semantics::Terminator | Semantics::Branch(_) => Err(op.invalid("must be the last op of its block")),
        };
        self.b.span = outer_span;
        self.release_operands(op);
        lowered.and_then(|()| self.reserve(0)).map_err(|error| error.at(op.span))
    }

    /// Lowers a region at the builder's position, with its arguments bound to `args`. Returns what it yields.
    pub fn lower_region(&mut self, region: &Region, args: &[Val]) -> Result<Vec<Val>> {
        let block = match &region.blocks[..] {
            [] => return Ok(Vec::new()),
            [block] if !block.ops.last().is_some_and(|op| self.registry.is_branch(op)) => block,
            _ => return self.nested(|cx| cfg::lower(cx, region, args)),
        };
        let Some(terminator) = self.lower_block(block, args)? else { return Ok(Vec::new()) };
        let yielded = self.values.get_all(&terminator.operands).map_err(|error| error.at(terminator.span))?;
        let yielded = vector::canonicalize_all(self, &terminator.operands, yielded)?;
        self.release_operands(terminator);
        Ok(yielded)
    }

    /// [`Lowering::lower_region`] for a region that takes and yields numbers.
    pub fn lower_scalar_region(&mut self, region: &Region, args: &[Value]) -> Result<Values> {
        let args: Vec<Val> = args.iter().copied().map(Val::from).collect();
        Ok(Val::flatten(&self.lower_region(region, &args)?).into())
    }

    /// Lowers a block at the builder's position, except for its terminator, which it returns.
    pub fn lower_block<'b>(&mut self, block: &'b Block, args: &[Val]) -> Result<Option<&'b Operation>> {
        self.bind_arguments(block, args)?;
        let terminator = block.ops.last().filter(|op| self.registry.is_terminator(op));
        let body = &block.ops[..block.ops.len() - usize::from(terminator.is_some())];
        self.nested(|cx| body.iter().try_for_each(|op| cx.lower_op(op)))?;
        Ok(terminator)
    }

    pub fn bind_arguments(&mut self, block: &Block, args: &[Val]) -> Result<()> {
        binding::bind_all(self, &block.args, args)
    }

    /// Forgets the values whose last use is `op`. Whoever reads a terminator's operands calls this for it.
    pub fn release_operands(&mut self, op: &Operation) {
        liveness::release(self, op);
        self.values.release(op);
    }

    /// Fails if `values` more would pass the limit on the program's size. Call it before unrolling something large.
    pub fn reserve(&self, values: usize) -> Result<()> {
        self.budget.check_size(&self.b, values)
    }

    /// Runs `lower` one level of nesting deeper.
    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.enter()?;
        let lowered = lower(self);
        self.budget.leave();
        lowered
    }

    /// Runs `lower` for code that executes at `level`.
    pub fn at_level<T>(&mut self, level: Level, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.execution.level, level);
        let lowered = lower(self);
        self.execution.level = outer;
        lowered
    }
}
