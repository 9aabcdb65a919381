//! Finds the resident accumulators: those that stay in cooperative matrices, between instructions and around loops.
//!
//! The IR has an accumulator as one value for each of a lane's elements. Those values are written only if something
//! uses one on its own, and not as a part of the whole accumulator.

use super::method::{Method, Methods};
use super::shape::Shape;
use super::split::Split;
use crate::facts::Facts;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Block, Loop, Matrix, Op, Type, Value, ValueMap};

#[derive(Default)]
pub struct Accumulators {
    /// By the first of their values.
    residents: FxHashMap<Value, Resident>,
    /// The values of all residents.
    elements: FxHashSet<Value>,
    /// What each loop carries, by the first parameter of its head.
    carried: FxHashMap<Value, Vec<Carried>>,
    whole_uses: Vec<WholeUse>,
}

/// Where the elements of an accumulator lie, in the lanes and in cooperative matrices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AccumulatorLayout {
    pub shape: Shape,
    pub split: Split,
    /// Whether the cooperative matrices hold scaled sums, as they do for `bf16` inputs.
    pub is_scaled: bool,
}

impl AccumulatorLayout {
    /// Ops that differ only along K have the same layout, if they are split alike.
    pub fn of(facts: &Facts, op: &Matrix, side: u32) -> AccumulatorLayout {
        let shape = Shape::of(op);
        AccumulatorLayout {
            shape: Shape { along_k: 1, ..shape },
            split: Split::of(facts, &shape, side),
            is_scaled: facts.type_of(op.a[0]) == Type::BF16,
        }
    }
}

pub struct Resident {
    pub layout: AccumulatorLayout,
    pub values: Vec<Value>,
    pub is_used_by_lanes: bool,
}

/// A resident accumulator that a loop carries, as the values that stand for it at each point.
pub struct Carried {
    pub layout: AccumulatorLayout,
    pub initial: Vec<Value>,
    pub params: Vec<Value>,
    pub next: Vec<Value>,
    /// The first of its values after the loop, if the loop gives it.
    pub result: Option<Value>,
}

/// A use of values that can take them as one accumulator.
struct WholeUse {
    layout: AccumulatorLayout,
    values: Vec<Value>,
}

impl Accumulators {
    /// `uses` counts the uses of each value.
    pub fn find(facts: &Facts, methods: &Methods, uses: &ValueMap<u32>) -> Accumulators {
        let mut accumulators = Accumulators::default();
        accumulators.find_in(facts, methods, &facts.function.body);

        let mut uses_as_whole = ValueMap::<u32>::new();
        for WholeUse { layout, values } in &accumulators.whole_uses {
            if accumulators.is_resident(layout, values) {
                for &value in values {
                    uses_as_whole[value] += 1;
                }
            }
        }
        for resident in accumulators.residents.values_mut() {
            resident.is_used_by_lanes = resident.values.iter().any(|&value| uses[value] > uses_as_whole[value]);
        }
        accumulators
    }

    /// The memory through which the largest accumulator of each subgroup can pass to or from its lanes.
    pub fn transfer_bytes(&self, facts: &Facts) -> u64 {
        let floats_per_thread = |used: &WholeUse| used.layout.shape.sums_per_lane() * used.layout.split.depth;
        let most = self.whole_uses.iter().map(floats_per_thread).max().unwrap_or(0);
        4 * u64::from(most * facts.threads())
    }

    /// Whether `value` is an element of a resident accumulator.
    pub fn contains(&self, value: Value) -> bool {
        self.elements.contains(&value)
    }

    /// Whether `values` are exactly a resident accumulator, in this `layout`.
    pub fn is_resident(&self, layout: &AccumulatorLayout, values: &[Value]) -> bool {
        let resident = self.residents.get(&values[0]);
        resident.is_some_and(|resident| resident.layout == *layout && resident.values == values)
    }

    /// The resident accumulator whose first value is `first`.
    pub fn resident(&self, first: Value) -> &Resident {
        &self.residents[&first]
    }

    pub fn carried_by(&self, op: &Loop) -> &[Carried] {
        op.head.params.first().and_then(|first| self.carried.get(first)).map_or(&[], Vec::as_slice)
    }

    fn find_in(&mut self, facts: &Facts, methods: &Methods, block: &Block) {
        for inst in block.insts.iter().filter(|inst| !facts.diverges(inst)) {
            for inner in inst.op.blocks() {
                self.find_in(facts, methods, inner);
            }
            match &inst.op {
                Op::Matrix(op) if methods.of(&inst.results) == Method::Cooperative => {
                    let layout = AccumulatorLayout::of(facts, op, methods.side);
                    self.add_resident(layout, &inst.results);
                    self.add_whole_use(layout, &op.c);
                }
                Op::Loop(op) => self.carry_through(op, &inst.results),
                _ => {}
            }
        }
    }

    /// Where a loop's body ends with a whole resident accumulator, makes the parameters that take it resident too, and
    /// the results of the loop that come from those.
    fn carry_through(&mut self, op: &Loop, results: &[Value]) {
        for first in &op.body.results {
            let Some(resident) = self.residents.get(first) else { continue };
            let layout = resident.layout;
            let next = resident.values.clone();
            let Some(params) = corresponding(&next, &op.body.results, &op.head.params) else { continue };
            if self.contains(params[0]) || next.iter().any(|value| op.head.params.contains(value)) {
                continue;
            }
            let initial = corresponding(&params, &op.head.params, &op.initial).expect("they are parameters");
            self.add_resident(layout, &params);
            self.add_whole_use(layout, &initial);
            self.add_whole_use(layout, &next);

            let exits = corresponding(&params, &op.head.results, results);
            if let Some(exits) = &exits {
                self.add_resident(layout, exits);
                self.add_whole_use(layout, &params);
            }
            let carried = Carried { layout, initial, params, next, result: exits.map(|exits| exits[0]) };
            self.carried.entry(op.head.params[0]).or_default().push(carried);
        }
    }

    fn add_resident(&mut self, layout: AccumulatorLayout, values: &[Value]) {
        self.elements.extend(values);
        self.residents.insert(values[0], Resident { layout, values: values.to_vec(), is_used_by_lanes: false });
    }

    fn add_whole_use(&mut self, layout: AccumulatorLayout, values: &[Value]) {
        self.whole_uses.push(WholeUse { layout, values: values.to_vec() });
    }
}

/// For each of `wanted`, the value of `to` at the position that it has in `from`. `None` unless all are in `from`.
fn corresponding(wanted: &[Value], from: &[Value], to: &[Value]) -> Option<Vec<Value>> {
    wanted.iter().map(|value| from.iter().position(|other| other == value).map(|position| to[position])).collect()
}
