//! Induction variables: the parameters of a loop that change by the same amount in each iteration.
//!
//! The loop may test them before or after the step, count up or down, and have other exits too.

use super::{Comparison, Definitions, Implications, Range, Relation};
use crate::{Binary, Expr, Function, Loop, Op, Value};
use smallvec::SmallVec;

/// Loop-invariant values that are added to a parameter.
pub type Addends = SmallVec<[Value; 2]>;

/// Gives the range of a value from outside the loop, if that is known.
pub type OuterRanges<'r> = &'r dyn Fn(Value) -> Option<Range>;

/// The back edges of the lane that takes the fewest, and of the one that takes the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trips {
    pub fewest: u64,
    pub most: u64,
}

/// The range of an induction variable. That in the body is narrower, since the loop's condition holds there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InductionRanges {
    pub in_head: Range,
    pub in_body: Range,
}

/// The loop only goes on while `comparison` holds, whose left side is a parameter plus `offset`.
struct ExitTest {
    param: usize,
    offset: Addends,
    comparison: Comparison,
}

pub struct Inductions<'a> {
    function: &'a Function,
    op: &'a Loop,
    /// For each parameter that is an induction variable, its step.
    steps: Vec<Option<Addends>>,
    tests: Vec<ExitTest>,
    has_one_exit: bool,
}

impl<'a> Inductions<'a> {
    pub fn of(function: &'a Function, op: &'a Loop) -> Inductions<'a> {
        let definitions = Definitions::of(function, &[&op.head, &op.body]);
        let on_back_edge = Implications::of(&definitions, op.condition, true);
        let sums = Sums { op, definitions: &definitions, on_back_edge: &on_back_edge };
        let step = |(param, &next): (usize, &Value)| {
            let (from, addends) = sums.of(next)?;
            (from == param && !addends.is_empty()).then_some(addends)
        };
        let steps: Vec<Option<Addends>> = op.body.results.iter().enumerate().map(step).collect();
        let test = |comparison: Comparison| {
            let (param, offset) = sums.of(comparison.left)?;
            (steps[param].is_some() && sums.is_invariant(comparison.right)).then_some(ExitTest {
                param,
                offset,
                comparison,
            })
        };
        let both_ways = on_back_edge.comparisons.iter().flat_map(|&comparison| [comparison, comparison.mirrored()]);
        let tests = both_ways.filter_map(test).collect();
        Inductions { function, op, steps, tests, has_one_exit: !on_back_edge.is_compound }
    }

    /// The step of the parameter at this position, if it is an induction variable.
    pub fn step(&self, param: usize) -> Option<&[Value]> {
        self.steps[param].as_deref()
    }

    /// Whether the loop's condition is just one test of an induction variable.
    pub fn is_counted(&self) -> bool {
        self.has_one_exit && !self.tests.is_empty()
    }

    /// Whether it is counted, and its counter moves towards a bound that ends it.
    pub fn ends(&self, outside: OuterRanges) -> bool {
        let approaches = |test: &ExitTest| {
            let step = self.step_range(test.param, outside)?;
            Some(match test.comparison.relation {
                Relation::Below => step.min > 0,
                Relation::Above => step.max < 0,
                _ => self.count(test, outside).is_some(),
            })
        };
        self.is_counted() && approaches(&self.tests[0]) == Some(true)
    }

    pub fn trips(&self, outside: OuterRanges) -> Option<Trips> {
        let counts = self.tests.iter().filter_map(|test| self.count(test, outside));
        let trips = counts.map(|(trips, _)| trips).min_by_key(|trips| trips.most)?;
        Some(if self.has_one_exit { trips } else { Trips { fewest: 0, ..trips } })
    }

    /// The ranges of the parameter at this position, if it is an induction variable that cannot wrap round.
    pub fn ranges(&self, param: usize, outside: OuterRanges) -> Option<InductionRanges> {
        let mut own_tests = self.tests.iter().filter(|test| test.param == param);
        if let Some((_, ranges)) = own_tests.find_map(|test| self.count(test, outside)) {
            return Some(ranges);
        }
        let step = self.step_range(param, outside)?;
        let most = i64::try_from(self.trips(outside)?.most).ok()?;
        let start = outside(self.op.initial[param])?;
        let after =
            |trips: i64| Range::exact(Binary::Add, start, Range::exact(Binary::Mul, step, Range::new(0, trips))?);
        let in_head = after(most).filter(|range| range.within(self.whole_range(param)))?;
        Some(InductionRanges { in_head, in_body: after((most - 1).max(0))? })
    }

    pub fn step_range(&self, param: usize, outside: OuterRanges) -> Option<Range> {
        sum_of_ranges(self.step(param)?, outside)
    }

    fn whole_range(&self, param: usize) -> Range {
        Range::of_type(self.function.type_of(self.op.head.params[param]))
    }

    /// The trips that a test allows, and the ranges of its variable. `None` if that may wrap round or miss its bound.
    fn count(&self, test: &ExitTest, outside: OuterRanges) -> Option<(Trips, InductionRanges)> {
        let Comparison { relation, right, signed, .. } = test.comparison;
        let step = self.step_range(test.param, outside)?;
        // A count down is worked out as a count up of the negated values.
        let counts_down = step.max < 0;
        let upward =
            |range: Range| if counts_down { Range::exact(Binary::Sub, Range::new(0, 0), range) } else { Some(range) };
        let relation = if counts_down { relation.mirrored() } else { relation };
        let step = upward(step).filter(|step| step.min > 0)?;
        let start = upward(outside(self.op.initial[test.param])?)?;
        let offset = upward(sum_of_ranges(&test.offset, outside)?)?;
        let bound = upward(outside(right)?)?;

        let first = Range::exact(Binary::Add, start, offset)?;
        let limit = match relation {
            Relation::Below => bound,
            Relation::AtMost => Range::exact(Binary::Add, bound, Range::new(1, 1))?,
            Relation::Differs if lands_on(first, step, bound) => bound,
            _ => return None,
        };
        let trips = |from: i64, to: i64, step: i64| if from < to { to.abs_diff(from).div_ceil(step as u64) } else { 0 };
        let fewest = trips(first.max, limit.min, step.max);
        let most = trips(first.min, limit.max, step.min);

        let last_passing = limit.max.checked_sub(1)?;
        let tested = Range::new(first.min, last_passing.checked_add(step.max)?.max(first.max));
        let in_body = Range::new(start.min, last_passing.checked_sub(offset.min)?.max(start.min));
        let in_head = Range::new(start.min, in_body.max.checked_add(step.max)?.max(start.max));

        // Ranges are signed, so an unsigned test means the same only if neither side can be negative.
        let whole = self.whole_range(test.param);
        let compared = if signed { whole } else { Range::new(0, whole.max) };
        let ranges = InductionRanges { in_head: upward(in_head)?, in_body: upward(in_body)? };
        let never_wraps = ranges.in_head.within(whole) && upward(tested.union(bound))?.within(compared);
        never_wraps.then_some((Trips { fewest, most }, ranges))
    }
}

/// Whether a count up from `first` is sure to meet `bound` exactly.
fn lands_on(first: Range, step: Range, bound: Range) -> bool {
    let are_constants = [first, step, bound].iter().all(|range| range.min == range.max);
    let divides = are_constants && bound.min.abs_diff(first.min).is_multiple_of(step.min as u64);
    first.max <= bound.min && (step.max == 1 || divides)
}

fn sum_of_ranges(addends: &[Value], outside: OuterRanges) -> Option<Range> {
    addends.iter().try_fold(Range::new(0, 0), |sum, &addend| Range::exact(Binary::Add, sum, outside(addend)?))
}

/// Decomposes a value into a loop parameter plus invariants, for an iteration that takes the back edge.
struct Sums<'s, 'a> {
    op: &'a Loop,
    definitions: &'s Definitions<'a>,
    on_back_edge: &'s Implications<'a>,
}

impl Sums<'_, '_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.definitions.get(value).is_none() && !self.op.head.params.contains(&value)
    }

    /// The position of the parameter, and what is added to it.
    fn of(&self, mut value: Value) -> Option<(usize, Addends)> {
        let mut addends = Addends::new();
        while let Some((op, position)) = self.definitions.get(value) {
            value = match *op {
                Op::Pure(Expr::Taint { value, .. }) => value,
                Op::Pure(Expr::Binary(Binary::Add, a, b)) if self.is_invariant(b) => {
                    addends.push(b);
                    a
                }
                Op::Pure(Expr::Binary(Binary::Add, a, b)) if self.is_invariant(a) => {
                    addends.push(a);
                    b
                }
                Op::If(ref branch) => {
                    let (_, arm) = self.on_back_edge.arms.iter().find(|(taken, _)| std::ptr::eq(*taken, &**branch))?;
                    arm.results[position]
                }
                _ => return None,
            };
        }
        Some((self.op.head.params.iter().position(|&param| param == value)?, addends))
    }
}
