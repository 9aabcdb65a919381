//! Accumulators that stay in cooperative matrices, and go to the lanes only where a lane uses an element.

use super::by_lane;
use crate::code::plus;
use crate::layout::{Cell, Place, Region};
use crate::write::Writer;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::matrix::{Instruction, Operand};
use warpcheck_ir::{Block, Loop, Op, Space, Value, ValueMap};

#[derive(Default)]
pub struct Sums {
    /// By the first of their values.
    residents: FxHashMap<Value, Resident>,
    members: FxHashSet<Value>,
    /// What each loop carries, by the first parameter of its head.
    carried: FxHashMap<Value, Vec<Carried>>,
    /// Where accumulators pass between lanes and cooperative matrices.
    pub scratch: Option<Place>,
}

#[derive(Clone)]
struct Resident {
    instruction: Instruction,
    values: Vec<Value>,
    is_used_by_lanes: bool,
}

/// An accumulator that a loop carries, as the values that stand for it at each point.
#[derive(Clone)]
struct Carried {
    instruction: Instruction,
    initial: Vec<Value>,
    params: Vec<Value>,
    next: Vec<Value>,
    result: Option<Value>,
}

impl Sums {
    pub fn holds(&self, value: Value) -> bool {
        self.members.contains(&value)
    }

    fn add(&mut self, instruction: Instruction, values: &[Value]) {
        self.members.extend(values);
        self.residents.insert(values[0], Resident { instruction, values: values.to_vec(), is_used_by_lanes: false });
    }

    fn is_resident(&self, instruction: &Instruction, values: &[Value]) -> bool {
        self.residents.get(&values[0]).is_some_and(|it| it.instruction == *instruction && it.values == values)
    }

    /// Makes resident each group of parameters that the body passes a whole resident accumulator on to.
    fn carry_through(&mut self, op: &Loop, results: &[Value]) {
        let positions = |wanted: &[Value], list: &[Value]| -> Option<Vec<usize>> {
            wanted.iter().map(|value| list.iter().position(|it| it == value)).collect()
        };
        let pick = |positions: &[usize], list: &[Value]| positions.iter().map(|&at| list[at]).collect::<Vec<_>>();
        for first in &op.body.results {
            let Some(Resident { instruction, values: next, .. }) = self.residents.get(first).cloned() else { continue };
            let Some(at) = positions(&next, &op.body.results).filter(|at| !self.holds(op.head.params[at[0]])) else {
                continue;
            };
            if next.iter().any(|value| op.head.params.contains(value)) {
                continue;
            }
            let (initial, params) = (pick(&at, &op.initial), pick(&at, &op.head.params));
            let exits = positions(&params, &op.head.results).map(|at| pick(&at, results));
            exits.iter().chain([&params]).for_each(|values| self.add(instruction, values));
            let carried = Carried { instruction, initial, params, next, result: exits.map(|exits| exits[0]) };
            self.carried.entry(op.head.params[0]).or_default().push(carried);
        }
    }

    fn carried_by(&self, op: &Loop) -> Vec<Carried> {
        op.head.params.first().and_then(|first| self.carried.get(first)).cloned().unwrap_or_default()
    }
}

impl Writer<'_> {
    /// Finds the resident accumulators, and gives the scratch memory that they need.
    pub(super) fn plan_sums(&mut self, uses: &ValueMap<u32>) -> Region {
        let mut wholes = Vec::new();
        self.find_residents(&self.function.body, &mut wholes);
        let mut uses_as_whole = ValueMap::<u32>::new();
        for (_, values) in
            wholes.iter().filter(|(instruction, values)| self.matrices.sums.is_resident(instruction, values))
        {
            values.iter().for_each(|&value| uses_as_whole[value] += 1);
        }
        for resident in self.matrices.sums.residents.values_mut() {
            resident.is_used_by_lanes = resident.values.iter().any(|&value| uses[value] > uses_as_whole[value]);
        }
        let bytes = wholes.iter().map(|(it, _)| 4 * it.m * it.n * self.subgroups(it)).max().unwrap_or(0).into();
        let (name, about) = ("accumulators".to_owned(), "accumulators, on their way to or from the lanes".to_owned());
        Region { name, about, space: Space::Workgroup, bytes, cell: Cell::Single, writable: true }
    }

    /// Notes in `wholes` each use of values that can take them as one accumulator.
    fn find_residents(&mut self, block: &Block, wholes: &mut Vec<(Instruction, Vec<Value>)>) {
        for inst in &block.insts {
            if self.diverges(inst) {
                continue;
            }
            inst.op.blocks().for_each(|inner| self.find_residents(inner, wholes));
            let sums = &mut self.matrices.sums;
            match &inst.op {
                Op::Matrix(op) if self.matrices.cooperative.contains(&inst.results[0]) => {
                    sums.add(op.instruction, &inst.results);
                    wholes.push((op.instruction, op.c.clone()));
                }
                Op::Loop(op) => {
                    sums.carry_through(op, &inst.results);
                    for Carried { instruction, initial, params, next, result } in sums.carried_by(op) {
                        wholes.extend(
                            [initial, next].into_iter().chain(result.map(|_| params)).map(|it| (instruction, it)),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn square_names(&self, instruction: &Instruction, first: Value) -> Vec<String> {
        (0..instruction.m * instruction.n / self.matrices.side.pow(2)).map(|i| format!("{first}_square{i}")).collect()
    }

    /// The squares of the accumulator that `values` make, row by row.
    pub(super) fn sum_squares(&mut self, instruction: &Instruction, values: &[Value]) -> Vec<String> {
        let names = self.square_names(instruction, values[0]);
        if self.matrices.sums.is_resident(instruction, values) {
            return names;
        }
        if values.iter().all(|&value| self.function.constant(value) == Some(0)) {
            return vec!["MatrixC()".to_owned(); names.len()];
        }
        let (place, elements, squares) = self.scratch_cells(instruction);
        self.barrier_for(&place);
        elements
            .iter()
            .zip(values)
            .for_each(|(cell, &value)| self.code.line(format!("{cell} = {};", self.value(value))));
        self.barrier_for(&place);
        let load = |cell| self.code.temporary("square", &format!("coopLoadT<MatrixC>(&{cell}, {}u)", instruction.n));
        squares.iter().map(load).collect()
    }

    /// Names the squares of the resident accumulator whose first value is `first`.
    pub(super) fn define_sums(&mut self, first: Value, squares: Vec<String>) {
        let instruction = self.matrices.sums.residents[&first].instruction;
        for (name, square) in self.square_names(&instruction, first).iter().zip(squares) {
            self.code.define(name, &square);
        }
        self.spread(first);
    }

    /// Gives the lanes their elements of a resident accumulator, if they use any.
    fn spread(&mut self, first: Value) {
        let Resident { instruction, values, is_used_by_lanes } = self.matrices.sums.residents[&first].clone();
        if !is_used_by_lanes {
            return;
        }
        let (place, elements, squares) = self.scratch_cells(&instruction);
        self.barrier_for(&place);
        for (name, cell) in self.square_names(&instruction, first).iter().zip(squares) {
            self.code.line(format!("coopStoreT({name}, &{cell}, {}u);", instruction.n));
        }
        self.barrier_for(&place);
        values.iter().zip(elements).for_each(|(value, cell)| _ = self.code.define(value, &cell));
    }

    /// The scratch memory, with the cell there of each of this lane's elements, and the first cell of each square.
    fn scratch_cells(&mut self, instruction: &Instruction) -> (Place, Vec<String>, Vec<String>) {
        let (place, side) = (self.matrices.sums.scratch.clone().expect("planned"), self.matrices.side as usize);
        let Instruction { m, n, lanes, .. } = *instruction;
        let index = |lane, e| {
            let position = instruction.position(Operand::C, lane, e);
            position.row * n + position.column
        };
        let start = self.code.temporary("at", &format!("thread / {lanes}u * {}u", m * n));
        let own = self.code.temporary("at", &format!("{start} + {}", by_lane(instruction, |lane| index(lane, 0))));
        let elements = (0..instruction.elements(Operand::C)).map(|e| place.cell_at(&plus(&own, index(0, e)))).collect();
        let corners = (0..m).step_by(side).flat_map(|row| (0..n).step_by(side).map(move |column| row * n + column));
        let squares = corners.map(|corner| place.cell_at(&plus(&start, corner))).collect();
        (place, elements, squares)
    }

    pub fn begin_carrying_sums(&mut self, op: &Loop) {
        for Carried { instruction, initial, params, .. } in self.matrices.sums.carried_by(op) {
            for (name, square) in
                self.square_names(&instruction, params[0]).iter().zip(self.sum_squares(&instruction, &initial))
            {
                self.code.line(format!("var {name} = {square};"));
            }
        }
    }

    pub fn spread_carried_sums(&mut self, op: &Loop) {
        self.matrices.sums.carried_by(op).iter().for_each(|carried| self.spread(carried.params[0]));
    }

    pub fn pass_on_sums(&mut self, op: &Loop) {
        for Carried { instruction, params, next, .. } in self.matrices.sums.carried_by(op) {
            for (name, square) in
                self.square_names(&instruction, params[0]).iter().zip(self.square_names(&instruction, next[0]))
            {
                self.code.line(format!("{name} = {square};"));
            }
        }
    }

    pub fn end_carrying_sums(&mut self, op: &Loop) {
        for Carried { instruction, params, result, .. } in self.matrices.sums.carried_by(op) {
            result.into_iter().for_each(|first| self.define_sums(first, self.square_names(&instruction, params[0])));
        }
    }
}
