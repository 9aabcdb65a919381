//! Finds the integer inputs that a program uses as indices, shifts or divisors, so that random ones are valid.
//!
//! Each value gets the set of parameters that it is computed from, through memory too. A check that depends on a
//! parameter then says what the parameter is for, and most often how large it may be.

use crate::array::Role;
use warpcheck_ir::{
    Binary, Block, Cause, Compare, Expr, FindingKind, Function, Inst, Op, ParameterKind, Program, Value, ValueMap,
};

/// A set of parameters, by position. Those past the last bit share it.
type Set = u128;

/// For an index that no check bounds, as in code with bare pointers.
const UNKNOWN_BOUND: u64 = 2;
/// Below the width of every common integer type.
const SHIFT_BOUND: u64 = 8;

struct Flow<'a> {
    function: &'a Function,
    /// For a buffer, what its contents come from.
    sources: ValueMap<Set>,
    definitions: ValueMap<Option<Expr>>,
    changed: bool,
}

/// The role of each parameter, where dynamic dimensions have `dynamic_size`.
pub(super) fn of(program: &Program, dynamic_size: u64) -> Vec<Role> {
    let function = &program.host;
    let member = |index: usize| 1 << index.min(Set::BITS as usize - 1);
    let mut flow = Flow { function, sources: ValueMap::new(), definitions: ValueMap::new(), changed: true };
    let mut values = function.body.params.iter();
    for (index, parameter) in program.parameters.iter().enumerate() {
        values.next().into_iter().for_each(|&value| flow.sources[value] = member(index));
        if let ParameterKind::Array { shape, .. } = &parameter.kind {
            values.by_ref().take(shape.iter().filter(|size| size.is_none()).count()).for_each(drop);
        }
    }
    while std::mem::take(&mut flow.changed) {
        function.body.walk(&mut |inst| flow.visit(inst));
    }

    let (mut bounds, mut addresses, mut divisors) = (Vec::new(), 0, 0);
    function.body.walk(&mut |inst| match inst.op {
        Op::Check { failed, kind: FindingKind::OutOfBounds, .. } => flow.compared(failed, dynamic_size, &mut bounds),
        Op::Pure(Expr::Taint { when, cause: Cause::OverwideShift, .. }) => {
            flow.compared(when, SHIFT_BOUND, &mut bounds);
        }
        Op::Pure(Expr::Binary(Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU, _, by)) => {
            divisors |= flow.sources[by];
        }
        ref op => addresses |= op.access().map_or(0, |access| flow.sources[access.offset]),
    });
    let role = |set: Set| match bounds.iter().filter(|(of, _)| of & set != 0).map(|&(_, bound)| bound).min() {
        Some(bound) => Role::Below(bound),
        None if addresses & set != 0 => Role::Below(UNKNOWN_BOUND),
        None if divisors & set != 0 => Role::Divisor,
        None => Role::Data,
    };
    (0..program.parameters.len()).map(member).map(role).collect()
}

impl Flow<'_> {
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
                    // These give the same range whatever goes in.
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

    /// Notes each set of parameters that `condition` compares, with the constant on the other side or else `unknown`.
    fn compared(&self, condition: Value, unknown: u64, bounds: &mut Vec<(Set, u64)>) {
        let mut pending = vec![condition];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(value) = pending.pop() {
            match self.definitions[value].filter(|_| seen.insert(value)) {
                Some(Expr::Compare(_, a, b)) => {
                    for (side, other) in [(a, b), (b, a)].into_iter().filter(|&(side, _)| self.sources[side] != 0) {
                        let bound = self.function.constant(other).unwrap_or(unknown);
                        bounds.extend((bound > 0).then_some((self.sources[side], bound)));
                    }
                }
                Some(Expr::Binary(_, a, b)) => pending.extend([a, b]),
                _ => {}
            }
        }
    }
}
