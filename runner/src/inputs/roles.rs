//! Finds the integer inputs that a program uses as indices, shifts or divisors, so that random ones are valid.
//!
//! A check that depends on a parameter says what the parameter is for, and most often how large it may be.

use crate::array::Role;
use crate::flow::{Flow, Set, member};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Binary, Cause, Expr, FindingKind, Op, Program, Value};

/// For an index that no check bounds, as in code with bare pointers.
const UNKNOWN_BOUND: u64 = 2;
/// Below the width of every common integer type.
const SHIFT_BOUND: u64 = 8;

/// The role of each parameter, where no dynamic dimension is smaller than `dynamic_size`.
pub(crate) fn of(program: &Program, dynamic_size: u64) -> Vec<Role> {
    let function = &program.host;
    let values = super::positions(program).map(|position| function.body.params[position]);
    let flow = Flow::of(function, values.zip((0..).map(member)));

    // Each set of parameters that a condition compares, with the constant on the other side or else `unknown`.
    let mut bounds: Vec<(Set, u64)> = Vec::new();
    let mut seen = FxHashSet::default();
    let mut compared = |condition: Value, unknown: u64| {
        let mut pending = vec![condition];
        while let Some(value) = pending.pop() {
            match flow.definitions[value].filter(|_| seen.insert(value)) {
                Some(Expr::Compare(_, a, b)) => {
                    let sides = [(a, b), (b, a)]
                        .map(|(side, other)| (flow.sources[side], function.constant(other).unwrap_or(unknown)));
                    bounds.extend(sides.into_iter().filter(|&(set, bound)| set != 0 && bound > 0));
                }
                Some(Expr::Binary(_, a, b)) => pending.extend([a, b]),
                _ => {}
            }
        }
    };
    let (mut addresses, mut divisors) = (0, 0);
    function.body.walk(&mut |inst| match inst.op {
        Op::Check { failed, kind: FindingKind::OutOfBounds, .. } => compared(failed, dynamic_size),
        Op::Pure(Expr::Taint { when, cause: Cause::OverwideShift, .. }) => compared(when, SHIFT_BOUND),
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
