//! What can be told of a loop before it is planned: how often it goes round, and whether it waits for others.

use super::{Planner, Setting};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::range::{Counter, Range};
use warpcheck_ir::{Block, Expr, Function, Loop, Op, Space, Value, eval};

/// The most ops that one loop is unrolled to, and that all together are.
const UNROLLED_OPS: usize = 1200;
const UNROLLED_OPS_IN_ALL: usize = 20_000;
/// The most turns in which only some lanes of an unrolled loop take part.
const UNROLLED_EXITS: usize = 4;
/// With fewer workgroups than this, unrolling costs more than it saves.
const UNROLLING_WORKGROUPS: u64 = 4;
/// A loop with no counter is followed for this many turns to see whether it ends.
const FOLLOWED_TURNS: usize = 32;

impl Planner<'_, '_> {
    pub(super) fn is_worth_unrolling(&mut self, op: &Loop) -> bool {
        let function = self.setting.function;
        let known =
            |value| Some(self.get(value).value).filter(|sym| sym.is_known()).and_then(|sym| self.uncut_range(sym));
        let followed =
            || followed_turns(function, op, |value| self.get(value).value.as_constant()).map(|turns| (turns, turns));
        let Some((fewest, most)) = counted_turns(function, op, known).or_else(followed) else { return false };
        let size = most.saturating_mul(unrolled_size(function, &op.head) + unrolled_size(function, &op.body));
        let pays = size <= UNROLLED_OPS
            && most - fewest <= UNROLLED_EXITS
            && self.loops.unrolled + size <= UNROLLED_OPS_IN_ALL
            && self.setting.launch.workgroups() >= UNROLLING_WORKGROUPS;
        self.loops.unrolled += if pays { size } else { 0 };
        pays || most <= 1
    }
}

/// The fewest and the most turns that a lane makes, if the ranges of the start and the constant bound and step tell.
pub fn counted_turns(function: &Function, op: &Loop, known: impl Fn(Value) -> Option<Range>) -> Option<(usize, usize)> {
    let (counter, constant) = (Counter::of(op)?, |value| known(value).filter(|range| range.min == range.max));
    let (start, bound, step) = (known(op.initial[counter.index])?, constant(counter.bound)?, constant(counter.step)?);
    counter.ranges(function.type_of(counter.bound), start, bound, step).filter(|_| step.min > 0)?;
    let turns =
        |start: i64| Some(usize::try_from(bound.min.checked_sub(start)?.max(0)).ok()?.div_ceil(step.min as usize));
    turns(start.max).zip(turns(start.min))
}

/// The turns of a short loop that constants alone steer, such as one that halves a stride.
fn followed_turns(function: &Function, op: &Loop, outside: impl Fn(Value) -> Option<u64>) -> Option<usize> {
    let mut inside: FxHashMap<Value, Option<u64>> = FxHashMap::default();
    let get = |inside: &FxHashMap<_, _>, value| inside.get(&value).copied().unwrap_or_else(|| outside(value));
    let follow = |inside: &mut FxHashMap<_, _>, block: &Block| {
        for inst in &block.insts {
            let bits = match inst.op {
                Op::Pure(Expr::Taint { value, .. }) => get(inside, value),
                Op::Pure(expr) => eval::expr(expr, function.type_of(inst.results[0]), |value| {
                    Some((function.type_of(value), get(inside, value)?))
                }),
                _ => None,
            };
            inside.extend(inst.results.iter().map(|&result| (result, bits)));
        }
    };
    let mut carried = &op.initial[..];
    for turn in 0..=FOLLOWED_TURNS {
        let bits: Vec<Option<u64>> = carried.iter().map(|&value| get(&inside, value)).collect();
        inside.extend(op.head.params.iter().copied().zip(bits));
        follow(&mut inside, &op.head);
        if get(&inside, op.condition)? == 0 {
            return Some(turn);
        }
        follow(&mut inside, &op.body);
        carried = &op.body.results;
    }
    None
}

fn unrolled_size(function: &Function, block: &Block) -> usize {
    let constant = |value| function.constant(value).map(|bits| Range::of_constant(function.type_of(value), bits));
    let size = |op: &Op| {
        let inner: usize = op.blocks().map(|block| unrolled_size(function, block)).sum();
        let turns = if let Op::Loop(op) = op { counted_turns(function, op, constant) } else { None };
        1 + turns.map(|(_, turns)| turns.saturating_mul(inner)).filter(|&size| size <= UNROLLED_OPS).unwrap_or(inner)
    };
    block.insts.iter().map(|inst| size(&inst.op)).sum()
}

/// Whether the loop's end depends on memory that the kernel writes.
pub fn waits(setting: &Setting, op: &Loop) -> bool {
    let Some(kernel) = setting.kernel else { return false };
    let shared = |buffer: Value| {
        let buffer = kernel.function.constant(buffer).map(|number| kernel.buffer(number as u32));
        buffer.is_none_or(|buffer| buffer.is_some_and(|buffer| buffer.usage.writes() && buffer.space != Space::Private))
    };
    let reads_shared =
        |op: &Op| !matches!(op, Op::Store { .. }) && op.access().is_some_and(|access| shared(access.buffer));
    let insts: FxHashMap<Value, &Op> = op
        .head
        .insts
        .iter()
        .chain(&op.body.insts)
        .flat_map(|inst| inst.results.iter().map(|&result| (result, &inst.op)))
        .collect();
    let (mut pending, mut seen) = (vec![op.condition], FxHashSet::default());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        pending.extend(op.head.params.iter().position(|&param| param == value).map(|i| op.body.results[i]));
        let Some(source) = insts.get(&value) else { continue };
        if reads_shared(source) || source.blocks().any(|block| block.any(&reads_shared)) {
            return true;
        }
        source.for_each_operand(|operand| pending.push(operand));
        pending.extend(source.blocks().flat_map(|block| kernel.function.captures(block)));
    }
    false
}
