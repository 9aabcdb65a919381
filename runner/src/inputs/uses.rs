//! Finds the integer inputs that a program uses as indices, shifts or divisors, so that random ones are valid.
//!
//! A bounds check that depends on a parameter says that it is an index, and most often how large it may be.

use crate::array::IntegerUse;
use crate::kernel::{Dependences, Origins, value_positions};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Binary, Cause, Expr, FindingKind, Function, Inst, Op, Program, Value};

/// For an index that no check bounds, as in code with bare pointers.
const UNKNOWN_BOUND: u64 = 2;
/// Below the width of every common integer type.
const SHIFT_BOUND: u64 = 8;

/// The use of each parameter, where no dynamic dimension is smaller than `dynamic_size`.
pub(super) fn integer_uses(program: &Program, dynamic_size: u64) -> Vec<IntegerUse> {
    let function = &program.host;
    let seeds = value_positions(program).into_iter().map(|position| function.body.params[position]);
    let mut uses = Uses {
        function,
        dependences: Dependences::new(function, seeds),
        dynamic_size,
        visited: FxHashSet::default(),
        bounds: Vec::new(),
        addresses: Origins::NONE,
        divisors: Origins::NONE,
    };
    function.body.walk(&mut |inst| uses.visit(inst));
    (0..program.parameters.len()).map(|index| uses.of_parameter(index)).collect()
}

/// A value that depends on `parameters` is checked against `limit`.
struct Bound {
    parameters: Origins,
    limit: u64,
}

struct Uses<'a> {
    function: &'a Function,
    /// The origins are the parameters, by index.
    dependences: Dependences,
    dynamic_size: u64,
    /// The conditions whose bounds have been added.
    visited: FxHashSet<Value>,
    bounds: Vec<Bound>,
    addresses: Origins,
    divisors: Origins,
}

impl Uses<'_> {
    fn visit(&mut self, inst: &Inst) {
        match inst.op {
            Op::Check { failed, kind: FindingKind::OutOfBounds, .. } => self.add_bounds(failed, self.dynamic_size),
            Op::Pure(Expr::Taint { when, cause: Cause::OverwideShift, .. }) => self.add_bounds(when, SHIFT_BOUND),
            Op::Pure(Expr::Binary(Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU, _, divisor)) => {
                self.divisors |= self.dependences.of(divisor);
            }
            _ => {}
        }
        if let Some(access) = inst.op.access() {
            self.addresses |= self.dependences.of(access.offset);
        }
    }

    /// Adds a bound for each comparison in `condition`. One whose other side is no constant gets `default_limit`.
    fn add_bounds(&mut self, condition: Value, default_limit: u64) {
        let mut pending = vec![condition];
        while let Some(value) = pending.pop() {
            if !self.visited.insert(value) {
                continue;
            }
            match self.dependences.definitions[value] {
                Some(Expr::Compare(_, a, b)) => {
                    self.add_bound(a, self.function.constant(b).unwrap_or(default_limit));
                    self.add_bound(b, self.function.constant(a).unwrap_or(default_limit));
                }
                Some(Expr::Binary(_, a, b)) => pending.extend([a, b]),
                _ => {}
            }
        }
    }

    fn add_bound(&mut self, value: Value, limit: u64) {
        let parameters = self.dependences.of(value);
        if !parameters.is_empty() && limit > 0 {
            self.bounds.push(Bound { parameters, limit });
        }
    }

    fn of_parameter(&self, index: usize) -> IntegerUse {
        let limits = self.bounds.iter().filter(|bound| bound.parameters.contains(index)).map(|bound| bound.limit);
        match limits.min() {
            Some(limit) => IntegerUse::Below(limit),
            None if self.addresses.contains(index) => IntegerUse::Below(UNKNOWN_BOUND),
            None if self.divisors.contains(index) => IntegerUse::Divisor,
            None => IntegerUse::Data,
        }
    }
}
