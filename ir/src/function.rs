//! Values, instructions and the blocks that hold them.

use crate::{Loop, Op, Span, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

/// A scalar in SSA form: a constant, a block's parameter or an instruction's result.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

impl Value {
    /// Stands for the operand at this position, in an expression that belongs to no function.
    pub const fn operand(position: u32) -> Value {
        Value(position)
    }
}

pub type Values = SmallVec<[Value; 4]>;

/// A side table with an entry for each value.
pub type ValueMap<T> = SecondaryMap<Value, T>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueInfo {
    pub ty: Type,
    pub constant: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub results: Values,
    /// The source op that this came from.
    pub span: Span,
}

impl Inst {
    /// Visits this instruction, and then those nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        visit(self);
        for block in self.op.blocks() {
            block.walk(visit);
        }
    }
}

/// A straight run of instructions. It sees the values of the blocks around it.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub results: Vec<Value>,
}

impl Block {
    /// Whether the block uses or gives a result of one of its ops for which `test` holds.
    pub fn uses_result_of(&self, test: &impl Fn(&Op) -> bool) -> bool {
        let mut is_used = ValueMap::<bool>::new();
        let mut results: Vec<Value> = Vec::new();
        self.walk(&mut |inst| {
            inst.op.for_each_operand(|value| is_used[value] = true);
            for &value in inst.op.blocks().flat_map(|block| &block.results) {
                is_used[value] = true;
            }
            if test(&inst.op) {
                results.extend(&inst.results);
            }
        });
        results.iter().any(|result| is_used[*result] || self.results.contains(result))
    }

    /// Visits every instruction in program order, each before those nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        for inst in &self.insts {
            inst.walk(visit);
        }
    }

    /// The first value that it stores to `buffer`.
    pub fn first_stored(&self, buffer: Value) -> Option<Value> {
        let mut first = None;
        self.walk(&mut |inst| match &inst.op {
            Op::Store { access, values, .. } if access.buffer == buffer => first = first.or(values.first().copied()),
            Op::Atomic(atomic) if atomic.access.buffer == buffer => first = first.or(Some(atomic.value)),
            _ => {}
        });
        first
    }

    /// Whether any op in the block, however deep, passes `test`.
    pub fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        self.insts.iter().any(|inst| test(&inst.op) || inst.op.blocks().any(|block| block.any(test)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub body: Block,
    pub(crate) values: PrimaryMap<Value, ValueInfo>,
}

impl Function {
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        self.values[value].constant
    }

    /// The values that `block` uses and does not define, constants aside, in order of first use.
    pub fn captures(&self, block: &Block) -> Vec<Value> {
        let mut seen = ValueMap::<bool>::new();
        let mut captures = Vec::new();
        self.collect_captures(block, &mut seen, &mut captures);
        captures
    }

    /// [`Function::captures`] for a loop, with its initial values.
    pub fn captures_of_loop(&self, op: &Loop) -> Vec<Value> {
        let mut seen = ValueMap::<bool>::new();
        let mut captures = Vec::new();
        let operands = Block { results: [&op.initial[..], &[op.condition]].concat(), ..Block::default() };
        for block in [&op.head, &op.body, &operands] {
            self.collect_captures(block, &mut seen, &mut captures);
        }
        captures
    }

    fn collect_captures(&self, block: &Block, seen: &mut ValueMap<bool>, captures: &mut Vec<Value>) {
        let note = |value: Value, seen: &mut ValueMap<bool>, captures: &mut Vec<Value>| {
            if self.constant(value).is_none() && !std::mem::replace(&mut seen[value], true) {
                captures.push(value);
            }
        };
        for &param in &block.params {
            seen[param] = true;
        }
        for inst in &block.insts {
            for inner in inst.op.blocks() {
                self.collect_captures(inner, seen, captures);
            }
            inst.op.for_each_operand(|value| note(value, seen, captures));
            for &result in &inst.results {
                seen[result] = true;
            }
        }
        for &value in &block.results {
            note(value, seen, captures);
        }
    }
}
