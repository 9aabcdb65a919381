//! Builds functions, with constant folding and common subexpression elimination (CSE) as it goes.
//!
//! The builder trusts its caller with types: a front end checks them first, and [`Function::verify`] afterwards.

mod arithmetic;
mod control;
mod denormals;
mod fences;
mod memory;
mod poison;
mod simplify;
mod subgroup;
mod trailing_zeros;

pub use control::OpenLoop;
pub use denormals::{Denormal, DenormalMode, DenormalModes};
pub use fences::PendingAccesses;

use crate::function::ValueInfo;
use crate::{Block, Expr, Function, Inst, Op, Space, Span, Type, Value, ValueMap, Values};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Builder {
    /// The source op that new instructions come from.
    pub span: Span,
    /// The mode of new float arithmetic.
    pub denormals: DenormalModes,
    /// Whether a division by zero gives an undefined value, and is no finding in itself. One that overflows then wraps.
    pub divisions_are_speculative: bool,
    /// While blocks are open, `function.body` is the innermost one, and `outer_blocks` holds those around it.
    function: Function,
    outer_blocks: Vec<Block>,
    constants: FxHashMap<(Type, u64), Value>,
    /// For CSE: the expressions that the open blocks have computed, and which so dominate the next instruction.
    available: FxHashMap<(Expr, Type), Value>,
    /// What was available outside each open isolated block.
    hidden: Vec<FxHashMap<(Expr, Type), Value>>,
    definitions: ValueMap<Option<Expr>>,
    /// The address space of each buffer that this builder allocated.
    spaces: ValueMap<Option<Space>>,
    trailing_zeros: ValueMap<u8>,
    /// The floats that cannot be denormal, because [`Builder::flush`] gave them.
    is_flushed: ValueMap<bool>,
}

impl Builder {
    /// Ends the function. Every block that was begun must have been ended.
    pub fn finish(mut self, results: &[Value]) -> Function {
        self.function.body.results = results.to_vec();
        self.function
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    /// The value of an integer constant, read as signed.
    pub fn as_int(&self, value: Value) -> Option<i64> {
        self.as_constant(value).map(|bits| self.type_of(value).signed(bits))
    }

    /// The expression that computes `value`, if one does.
    pub fn definition(&self, value: Value) -> Option<Expr> {
        self.definitions[value]
    }

    /// How many values there are so far: a measure of the function's size.
    pub fn value_count(&self) -> usize {
        self.function.values.len()
    }

    /// How many blocks are open.
    pub fn depth(&self) -> usize {
        self.outer_blocks.len()
    }

    /// What the innermost open block holds so far.
    pub fn open_block(&self) -> &Block {
        &self.function.body
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & ty.mask();
        let values = &mut self.function.values;
        *self.constants.entry((ty, bits)).or_insert_with(|| values.push(ValueInfo { ty, constant: Some(bits) }))
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(ty, value as u64)
    }

    /// An `i64` constant.
    pub fn index(&mut self, value: i64) -> Value {
        self.int(Type::I64, value)
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::BOOL, value.into())
    }

    /// The number of type `ty` that is nearest to `value`.
    pub fn number(&mut self, ty: Type, value: f64) -> Value {
        match ty {
            Type::Float(format) => self.constant(ty, format.round_f64(value)),
            _ => self.int(ty, value as i64),
        }
    }

    /// Adds a parameter to the innermost open block, or to the function if there is none.
    pub fn param(&mut self, ty: Type) -> Value {
        let value = self.fresh(ty);
        self.function.body.params.push(value);
        value
    }

    /// Opens a block inside the current one. New instructions go there until [`Builder::end_block`].
    pub fn begin_block(&mut self) {
        self.outer_blocks.push(std::mem::take(&mut self.function.body));
    }

    pub fn end_block(&mut self, results: &[Value]) -> Block {
        let outer = self.outer_blocks.pop().expect("a block is open");
        let block = std::mem::replace(&mut self.function.body, outer);
        for inst in &block.insts {
            if let Op::Pure(expr) = inst.op {
                self.available.remove(&(expr, self.type_of(inst.results[0])));
            }
        }
        Block { results: results.to_vec(), ..block }
    }

    /// Ends the blocks that were begun since the builder had this [`Builder::depth`], and drops them.
    pub fn abandon_blocks(&mut self, depth: usize) {
        while self.depth() > depth {
            self.end_block(&[]);
        }
    }

    /// Hides the open blocks' expressions from CSE until the matching [`Builder::end_isolated_block`], for code that
    /// will stand elsewhere.
    pub fn begin_isolated_block(&mut self) {
        self.hidden.push(std::mem::take(&mut self.available));
        self.begin_block();
    }

    pub fn end_isolated_block(&mut self) -> Block {
        let block = self.end_block(&[]);
        self.available = self.hidden.pop().expect("an isolated block is open");
        block
    }

    /// Appends `op`, with no folding or CSE.
    pub fn push(&mut self, op: Op, result_types: impl IntoIterator<Item = Type>) -> Values {
        let results: Values = result_types.into_iter().map(|ty| self.fresh(ty)).collect();
        self.function.body.insts.push(Inst { op, results: results.clone(), span: self.span });
        results
    }

    /// Adds an op that has no results.
    pub fn effect(&mut self, op: Op) {
        self.push(op, []);
    }

    /// The value of `expr`, after folding and CSE. Nothing is widened: its types must be ones that back ends handle.
    pub fn pure(&mut self, expr: Expr, ty: Type) -> Value {
        let expr = self.move_constant_right(expr);
        if let Some(value) = self.simplify(expr, ty) {
            return value;
        }
        if let Some(&value) = self.available.get(&(expr, ty)) {
            return value;
        }
        let value = self.push(Op::Pure(expr), [ty])[0];
        self.definitions[value] = Some(expr);
        self.trailing_zeros[value] = self.trailing_zeros_of(expr, ty);
        // Taints are exempt from CSE, so that a finding names the source op that made the value undefined.
        if !matches!(expr, Expr::Taint { .. }) {
            self.available.insert((expr, ty), value);
        }
        value
    }

    fn fresh(&mut self, ty: Type) -> Value {
        self.function.values.push(ValueInfo { ty, constant: None })
    }
}
