//! Finds the resident accumulators: those that stay in cooperative matrices, between instructions and around loops.
//!
//! The IR has an accumulator as one value for each of a lane's elements. Those values are written only if something
//! uses one on its own, and not as a part of the whole accumulator.

use super::method::{Method, Methods};
use crate::allocator::{Cell, Request};
use crate::facts::Facts;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::matrix::Instruction;
use warpcheck_ir::{Block, Loop, Op, Space, Value, ValueMap};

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

pub struct Resident {
    pub instruction: Instruction,
    pub values: Vec<Value>,
    pub is_used_by_lanes: bool,
}

/// A resident accumulator that a loop carries, as the values that stand for it at each point.
pub struct Carried {
    pub instruction: Instruction,
    pub initial: Vec<Value>,
    pub params: Vec<Value>,
    pub next: Vec<Value>,
    /// The first of its values after the loop, if the loop gives it.
    pub result: Option<Value>,
}

/// A use of values that can take them as one accumulator.
struct WholeUse {
    instruction: Instruction,
    values: Vec<Value>,
}

impl Accumulators {
    /// `uses` counts the uses of each value.
    pub fn find(facts: &Facts, methods: &Methods, uses: &ValueMap<u32>) -> Accumulators {
        let mut accumulators = Accumulators::default();
        accumulators.find_in(facts, methods, &facts.function.body);

        let mut uses_as_whole = ValueMap::<u32>::new();
        for WholeUse { instruction, values } in &accumulators.whole_uses {
            if accumulators.is_resident(instruction, values) {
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

    /// Asks for the memory through which the largest accumulator of each subgroup can pass to or from its lanes.
    pub fn transfer_request(&self, facts: &Facts) -> Request {
        let bytes = |&Instruction { m, n, lanes, .. }| Cell::F32.bytes() * m * n * facts.threads().div_ceil(lanes);
        Request {
            name: "accumulators".to_owned(),
            comment: "accumulators, on their way to or from the lanes".to_owned(),
            space: Space::Workgroup,
            bytes: self.whole_uses.iter().map(|used| bytes(&used.instruction)).max().unwrap_or(0).into(),
            cell: Cell::F32,
            writable: true,
        }
    }

    /// Whether `value` is an element of a resident accumulator.
    pub fn contains(&self, value: Value) -> bool {
        self.elements.contains(&value)
    }

    /// Whether `values` are exactly a resident accumulator, in the layout of `instruction`.
    pub fn is_resident(&self, instruction: &Instruction, values: &[Value]) -> bool {
        let resident = self.residents.get(&values[0]);
        resident.is_some_and(|resident| resident.instruction == *instruction && resident.values == values)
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
                    self.add_resident(op.instruction, &inst.results);
                    self.add_whole_use(op.instruction, &op.c);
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
            let instruction = resident.instruction;
            let next = resident.values.clone();
            let Some(params) = corresponding(&next, &op.body.results, &op.head.params) else { continue };
            if self.contains(params[0]) || next.iter().any(|value| op.head.params.contains(value)) {
                continue;
            }
            let initial = corresponding(&params, &op.head.params, &op.initial).expect("they are parameters");
            self.add_resident(instruction, &params);
            self.add_whole_use(instruction, &initial);
            self.add_whole_use(instruction, &next);

            let exits = corresponding(&params, &op.head.results, results);
            if let Some(exits) = &exits {
                self.add_resident(instruction, exits);
                self.add_whole_use(instruction, &params);
            }
            let carried = Carried { instruction, initial, params, next, result: exits.map(|exits| exits[0]) };
            self.carried.entry(op.head.params[0]).or_default().push(carried);
        }
    }

    fn add_resident(&mut self, instruction: Instruction, values: &[Value]) {
        self.elements.extend(values);
        self.residents.insert(values[0], Resident { instruction, values: values.to_vec(), is_used_by_lanes: false });
    }

    fn add_whole_use(&mut self, instruction: Instruction, values: &[Value]) {
        self.whole_uses.push(WholeUse { instruction, values: values.to_vec() });
    }
}

/// For each of `wanted`, the value of `to` at the position that it has in `from`. `None` unless all are in `from`.
fn corresponding(wanted: &[Value], from: &[Value], to: &[Value]) -> Option<Vec<Value>> {
    wanted.iter().map(|value| from.iter().position(|other| other == value).map(|position| to[position])).collect()
}
