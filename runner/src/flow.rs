//! Traces what each value of a program is computed from, through memory too.

use warpcheck_ir::{Binary, Block, Compare, Expr, Function, Inst, Op, Value, ValueMap};

/// A set of origins. Those past the last bit share it.
pub(crate) type Set = u128;

pub(crate) fn member(index: usize) -> Set {
    1 << index.min(Set::BITS as usize - 1)
}

/// The origins that each value may depend on. Comparisons and masks pass none on, since they give few values.
pub(crate) struct Flow<'a> {
    function: &'a Function,
    /// For a buffer, those of its contents.
    pub sources: ValueMap<Set>,
    pub definitions: ValueMap<Option<Expr>>,
    changed: bool,
}

impl Flow<'_> {
    pub fn of(function: &Function, origins: impl IntoIterator<Item = (Value, Set)>) -> Flow<'_> {
        let mut flow = Flow { function, sources: ValueMap::new(), definitions: ValueMap::new(), changed: true };
        origins.into_iter().for_each(|(value, set)| flow.add(value, set));
        while std::mem::take(&mut flow.changed) {
            function.body.walk(&mut |inst| flow.visit(inst));
        }
        flow
    }

    fn add(&mut self, value: Value, set: Set) {
        self.changed |= set & !self.sources[value] != 0;
        self.sources[value] |= set;
    }

    fn pass(&mut self, from: &[Value], to: &[Value]) {
        from.iter().zip(to).for_each(|(&from, &to)| self.add(to, self.sources[from]));
    }

    fn visit(&mut self, inst: &Inst) {
        let mut set = 0;
        match &inst.op {
            Op::Pure(expr) => {
                self.definitions[inst.results[0]] = Some(*expr);
                match *expr {
                    Expr::Compare(..) | Expr::SizeOf(_) => {}
                    Expr::Binary(Binary::And | Binary::RemU, _, mask) if self.function.constant(mask).is_some() => {}
                    Expr::Select(_, a, b) => set = self.sources[a] | self.sources[b],
                    Expr::Taint { value, .. } => set = self.sources[value],
                    expr => expr.for_each_operand(|value| set |= self.sources[value]),
                }
            }
            Op::Load(access) => set = self.sources[access.buffer],
            Op::Store { access, values, .. } => values.iter().for_each(|&v| self.add(access.buffer, self.sources[v])),
            Op::Atomic(atomic) => {
                self.add(atomic.access.buffer, self.sources[atomic.value]);
                set = self.sources[atomic.access.buffer];
            }
            Op::Shuffle { value, .. } | Op::Reduce { value, .. } => self.pass(&[*value], &inst.results),
            Op::If(_) => inst.op.blocks().for_each(|block: &Block| self.pass(&block.results, &inst.results)),
            Op::Loop(op) => {
                self.pass(&op.initial, &op.head.params);
                self.pass(&op.body.results, &op.head.params);
                self.pass(&op.head.results, &inst.results);
                // A counter takes the values up to its bound.
                if let Some(Expr::Compare(Compare::LtS | Compare::LtU, counter, bound)) = self.definitions[op.condition]
                {
                    self.pass(&[bound], &[counter]);
                }
            }
            _ => {}
        }
        inst.results.iter().for_each(|&result| self.add(result, set));
    }
}
