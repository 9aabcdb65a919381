//! Works out the range of every value of a kernel, in one walk.

use super::{InductionRanges, Inductions, Range};
use crate::{Block, Expr, Function, Geometry, Id, Loop, Op, Value, ValueMap};

/// The range of every value of a kernel.
pub struct Ranges<'a> {
    function: &'a Function,
    known: ValueMap<Option<Range>>,
}

impl<'a> Ranges<'a> {
    pub fn of(function: &'a Function, geometry: &Geometry) -> Ranges<'a> {
        let mut ranges = Ranges { function, known: ValueMap::new() };
        ranges.scan(&function.body, geometry);
        ranges
    }

    pub fn get(&self, value: Value) -> Range {
        let ty = self.function.type_of(value);
        let constant = self.function.constant(value).map(|bits| Range::of_constant(ty, bits));
        constant.or(self.known[value]).unwrap_or(Range::of_type(ty))
    }

    fn scan_loop(&mut self, op: &Loop, geometry: &Geometry) {
        let inductions = Inductions::of(self.function, op);
        let of_param =
            |(i, &param): (usize, &Value)| Some((param, inductions.ranges(i, &|value| Some(self.get(value)))?));
        let variables: Vec<(Value, InductionRanges)> = op.head.params.iter().enumerate().filter_map(of_param).collect();
        let set = |known: &mut ValueMap<Option<Range>>, pick: fn(&InductionRanges) -> Range| {
            for (param, ranges) in &variables {
                known[*param] = Some(pick(ranges));
            }
        };
        set(&mut self.known, |ranges| ranges.in_head);
        self.scan(&op.head, geometry);
        set(&mut self.known, |ranges| ranges.in_body);
        self.scan(&op.body, geometry);
        set(&mut self.known, |ranges| ranges.in_head);
    }

    fn scan(&mut self, block: &Block, geometry: &Geometry) {
        let below = |size: u32| Range::new(0, i64::from(size.max(1)) - 1);
        for inst in &block.insts {
            if let Op::Loop(op) = &inst.op {
                self.scan_loop(op, geometry);
            } else {
                for inner in inst.op.blocks() {
                    self.scan(inner, geometry);
                }
            }
            for (i, &result) in inst.results.iter().enumerate() {
                self.known[result] = match &inst.op {
                    Op::Pure(Expr::Id(Id::Thread(axis))) => Some(below(geometry.block[*axis as usize])),
                    Op::Pure(Expr::Id(Id::Workgroup(axis))) => Some(below(geometry.grid[*axis as usize])),
                    Op::Pure(Expr::Id(Id::FlatThread)) => Some(below(geometry.threads())),
                    Op::Pure(expr) => {
                        let operand = |value| (self.function.type_of(value), self.get(value));
                        Some(Range::of_expr(*expr, self.function.type_of(result), operand))
                    }
                    Op::If(op) => Some(self.get(op.then.results[i]).union(self.get(op.otherwise.results[i]))),
                    Op::Loop(op) => Some(self.get(op.head.results[i])),
                    _ => None,
                };
            }
        }
    }
}
