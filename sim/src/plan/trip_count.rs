//! What can be told of a loop before it is planned: its trip count, its size, and whether it spins on memory.

use super::Request;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::range::{Inductions, OuterRanges, Range, Trips};
use warpcheck_ir::{Block, Expr, Function, Loop, Op, Space, Value, eval};

/// The most ops that one loop is unrolled to.
pub const MAX_UNROLLED_OPS: usize = 1200;
/// A loop with no counter is simulated for this many iterations, to see whether it ends.
const MAX_SIMULATED_TRIPS: u64 = 32;

/// For a loop that only a counter ends, whose start, step and bound have `known` ranges.
pub fn counted(function: &Function, op: &Loop, known: OuterRanges) -> Option<Trips> {
    let inductions = Inductions::of(function, op);
    inductions.trips(known).filter(|_| inductions.is_counted())
}

/// For a short loop that constants alone steer, such as one that halves a stride. `outside` gives those constants.
pub fn simulated(function: &Function, op: &Loop, outside: impl Fn(Value) -> Option<u64>) -> Option<Trips> {
    let mut values = Constants { function, inside: FxHashMap::default(), outside };
    let mut carried = &op.initial[..];
    for trips in 0..=MAX_SIMULATED_TRIPS {
        let bits: Vec<Option<u64>> = carried.iter().map(|&value| values.get(value)).collect();
        values.inside.extend(op.head.params.iter().copied().zip(bits));
        values.evaluate(&op.head);
        if values.get(op.condition)? == 0 {
            return Some(Trips { fewest: trips, most: trips });
        }
        values.evaluate(&op.body);
        carried = &op.body.results;
    }
    None
}

struct Constants<'a, F> {
    function: &'a Function,
    /// `None` for a value of the loop that is not constant.
    inside: FxHashMap<Value, Option<u64>>,
    outside: F,
}

impl<F: Fn(Value) -> Option<u64>> Constants<'_, F> {
    fn get(&self, value: Value) -> Option<u64> {
        self.inside.get(&value).copied().unwrap_or_else(|| (self.outside)(value))
    }

    fn evaluate(&mut self, block: &Block) {
        for inst in &block.insts {
            let operand = |value| Some((self.function.type_of(value), self.get(value)?));
            let bits = match inst.op {
                Op::Pure(Expr::Taint { value, .. }) => self.get(value),
                Op::Pure(expr) => eval::expr(expr, self.function.type_of(inst.results[0]), operand),
                _ => None,
            };
            self.inside.extend(inst.results.iter().map(|&result| (result, bits)));
        }
    }
}

/// The ops of one iteration, with the inner loops unrolled that would be.
pub fn iteration_size(function: &Function, op: &Loop) -> usize {
    block_size(function, &op.head) + block_size(function, &op.body)
}

fn block_size(function: &Function, block: &Block) -> usize {
    let constant = |value| function.constant(value).map(|bits| Range::of_constant(function.type_of(value), bits));
    let size = |op: &Op| {
        let once: usize = op.blocks().map(|block| block_size(function, block)).sum();
        let trips = if let Op::Loop(op) = op { counted(function, op, &constant) } else { None };
        let unrolled =
            trips.map(|trips| (trips.most as usize).saturating_mul(once)).filter(|&size| size <= MAX_UNROLLED_OPS);
        1 + unrolled.unwrap_or(once)
    };
    block.insts.iter().map(|inst| size(&inst.op)).sum()
}

/// Whether the loop's end depends on memory that other threads may write.
pub fn spins(request: &Request, op: &Loop) -> bool {
    if request.kernel.is_none() {
        return false;
    }
    let function = request.function;
    let others_may_write = |buffer: Value| match function.constant(buffer) {
        Some(number) => {
            request.buffer(number).is_some_and(|buffer| buffer.usage.writes() && buffer.space != Space::Private)
        }
        None => true,
    };
    let is_private = |buffer: Value| {
        let buffer = function.constant(buffer).and_then(|number| request.buffer(number));
        buffer.is_some_and(|buffer| buffer.space == Space::Private)
    };
    let polls =
        |op: &Op| !matches!(op, Op::Store { .. }) && op.access().is_some_and(|access| others_may_write(access.buffer));

    // Stores are not followed, so in a loop that polls, a private load may give back what it polled.
    let has_poll = op.head.any(&polls) || op.body.any(&polls);
    let may_give_polled =
        |op: &Op| polls(op) || has_poll && matches!(op, Op::Load(access) if is_private(access.buffer));

    let insts = op.head.insts.iter().chain(&op.body.insts);
    let definitions: FxHashMap<Value, &Op> =
        insts.flat_map(|inst| inst.results.iter().map(|&result| (result, &inst.op))).collect();
    let mut pending = vec![op.condition];
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        if let Some(i) = op.head.params.iter().position(|&param| param == value) {
            pending.push(op.body.results[i]);
        }
        let Some(definition) = definitions.get(&value) else { continue };
        if may_give_polled(definition) || definition.blocks().any(|block| block.any(&may_give_polled)) {
            return true;
        }
        definition.for_each_operand(|operand| pending.push(operand));
        pending.extend(definition.blocks().flat_map(|block| function.captures(block)));
    }
    false
}
