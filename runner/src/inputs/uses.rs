//! Finds the integer inputs that a program uses as indices, counts, shifts or divisors, so that random ones are valid.
//!
//! A bounds check that depends on a parameter says that it is an index, and most often how large it may be.

use crate::array::IntegerUse;
use crate::kernel::{Dependences, Origins, Reach, dynamic_dimensions, is_scalar, parameter_values};
use warpcheck_ir::{Binary, Cause, Compare, Expr, FindingKind, Function, Inst, Op, Program, Value};

/// For an array of indices that no check bounds, as in code with bare pointers.
const UNKNOWN_BOUND: u64 = 2;
/// Below the width of every common integer type.
const SHIFT_BOUND: u64 = 8;
/// The size of a dimension that the program computes, where the arguments have no dynamic one to go by.
pub(super) const DEFAULT_SIZE: u64 = 64;

/// The use of each parameter. `size_of` gives a dynamic dimension's size, by its parameter's index and its axis.
pub(super) fn integer_uses(program: &Program, size_of: impl Fn(usize, usize) -> u64) -> Vec<IntegerUse> {
    let function = &program.host;
    let seeds = || parameter_values(program).into_iter().enumerate();
    let is_scalar = |index: usize| is_scalar(&program.parameters[index]);
    let sizes = dynamic_dimensions(program).into_iter().map(|it| (it.size, size_of(it.index, it.axis)));
    let mut uses = Uses {
        function,
        magnitudes: Dependences::new(function, seeds(), Reach::Magnitude),
        sizes: sizes.collect(),
        buffers: (0..program.parameters.len()).filter(|&index| !is_scalar(index)).collect(),
        bounds: Vec::new(),
        addresses: Origins::NONE,
        divisors: Origins::NONE,
        trip_counts: Origins::NONE,
        extents: Origins::NONE,
    };
    function.body.walk(&mut |inst| uses.visit(inst));
    let asserted = checked_origins(function, seeds(), &[FindingKind::Assertion]);
    let assumed = checked_origins(function, seeds(), &[FindingKind::UndefinedBehavior]);

    let use_of = |index: usize| {
        let limits = uses.bounds.iter().filter(|bound| bound.parameters.contains(index)).map(|bound| bound.limit);
        match limits.min() {
            Some(limit) => IntegerUse::Below(limit),
            None if is_scalar(index) && (uses.addresses | uses.extents | asserted).contains(index) => IntegerUse::Count,
            None if uses.addresses.contains(index) => IntegerUse::Below(UNKNOWN_BOUND),
            None if uses.trip_counts.contains(index) => IntegerUse::Count,
            None if uses.divisors.contains(index) => IntegerUse::Divisor,
            None if is_scalar(index) && assumed.contains(index) => IntegerUse::Count,
            None => IntegerUse::Data,
        }
    };
    (0..program.parameters.len()).map(use_of).collect()
}

/// The origins on which the checks of some `kinds` depend, and the poison whose use is of such a kind.
pub(super) fn checked_origins(
    function: &Function,
    seeds: impl Iterator<Item = (usize, Value)>,
    kinds: &[FindingKind],
) -> Origins {
    let mut conditions = Vec::new();
    function.body.walk(&mut |inst| match inst.op {
        Op::Check { failed, kind, .. } if kinds.contains(&kind) => conditions.push(failed),
        Op::Pure(Expr::Taint { when, cause, .. }) if kinds.contains(&cause.finding()) => conditions.push(when),
        _ => {}
    });
    if conditions.is_empty() {
        return Origins::NONE;
    }
    let dependences = Dependences::new(function, seeds, Reach::Any);
    conditions.into_iter().fold(Origins::NONE, |origins, condition| origins | dependences.of(condition))
}

/// A value that depends on `parameters` is checked against `limit`.
struct Bound {
    parameters: Origins,
    limit: u64,
}

/// Its origins are the parameters, by index.
struct Uses<'a> {
    function: &'a Function,
    magnitudes: Dependences,
    /// The value and the size of each dynamic dimension.
    sizes: Vec<(Value, u64)>,
    buffers: Origins,
    bounds: Vec<Bound>,
    addresses: Origins,
    divisors: Origins,
    trip_counts: Origins,
    /// What sizes a launch or an allocation, or is compared with a thread's id or a loop's counter.
    extents: Origins,
}

impl Uses<'_> {
    fn visit(&mut self, inst: &Inst) {
        match &inst.op {
            &Op::Check { failed, kind: FindingKind::OutOfBounds, .. } => {
                let least_size = self.sizes.iter().map(|&(_, size)| size).min();
                self.add_bounds(failed, least_size.unwrap_or(DEFAULT_SIZE));
            }
            &Op::Pure(Expr::Taint { when, cause: Cause::OverwideShift, .. }) => self.add_bounds(when, SHIFT_BOUND),
            &Op::Pure(Expr::Binary(Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU, _, divisor)) => {
                self.divisors |= self.magnitudes.of(divisor);
            }
            &Op::Pure(Expr::Compare(Compare::LtS | Compare::LeS | Compare::LtU | Compare::LeU, a, b)) => {
                self.add_extent(a, b);
                self.add_extent(b, a);
            }
            Op::Loop(op) => {
                if let Some(Expr::Compare(Compare::LtS | Compare::LtU, counter, _)) =
                    self.magnitudes.definitions[op.condition]
                {
                    self.trip_counts |= self.magnitudes.of(counter);
                }
            }
            Op::Launch(launch) => {
                for &size in launch.grid.iter().chain(&launch.block) {
                    self.extents |= self.magnitudes.of(size);
                }
            }
            Op::Alloc(alloc) => self.extents |= self.magnitudes.of(alloc.bytes),
            _ => {}
        }
        if let Some(access) = inst.op.access() {
            self.addresses |= self.magnitudes.of(access.offset);
        }
    }

    /// `value` is an extent if it is compared with a position: something that varies and is not loaded data.
    fn add_extent(&mut self, value: Value, other: Value) {
        if self.function.constant(other).is_none() && !self.magnitudes.of(other).intersects(self.buffers) {
            self.extents |= self.magnitudes.of(value);
        }
    }

    /// Adds a bound for each comparison in `condition`. One whose other side is unknown gets `default_limit`.
    fn add_bounds(&mut self, condition: Value, default_limit: u64) {
        for [a, b] in self.magnitudes.comparisons(condition) {
            self.add_bound(a, self.known(b).unwrap_or(default_limit));
            self.add_bound(b, self.known(a).unwrap_or(default_limit));
        }
    }

    fn known(&self, value: Value) -> Option<u64> {
        let size = self.sizes.iter().find(|&&(dimension, _)| dimension == value);
        self.function.constant(value).or(size.map(|&(_, size)| size))
    }

    fn add_bound(&mut self, value: Value, limit: u64) {
        let parameters = self.magnitudes.of(value);
        if !parameters.is_empty() && limit > 0 {
            self.bounds.push(Bound { parameters, limit });
        }
    }
}
