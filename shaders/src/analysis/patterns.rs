//! The values that depend on nothing but the thread's number.

use rustc_hash::FxHashMap;
use std::rc::Rc;
use warpcheck_ir::{Expr, Function, Geometry, Id, Op, Value, ValueMap, eval};

/// A longer chain of expressions is taken to depend on something else.
const DEEPEST: u32 = 100;

pub struct Patterns<'a> {
    function: &'a Function,
    geometry: Geometry,
    definitions: ValueMap<Option<Expr>>,
    known: FxHashMap<Value, Option<Rc<[u64]>>>,
}

impl<'a> Patterns<'a> {
    pub fn of(function: &'a Function, geometry: Geometry) -> Patterns<'a> {
        let mut definitions = ValueMap::new();
        function.body.walk(&mut |inst| {
            if let Op::Pure(expr) = inst.op {
                definitions[inst.results[0]] = Some(expr);
            }
        });
        Patterns { function, geometry, definitions, known: FxHashMap::default() }
    }

    /// The bits of `value` in each thread.
    pub fn get(&mut self, value: Value) -> Option<Rc<[u64]>> {
        self.within(value, DEEPEST)
    }

    fn within(&mut self, value: Value, depth: u32) -> Option<Rc<[u64]>> {
        if !self.known.contains_key(&value) {
            let pattern = self.compute(value, depth.checked_sub(1)?);
            self.known.insert(value, pattern);
        }
        self.known[&value].clone()
    }

    fn compute(&mut self, value: Value, depth: u32) -> Option<Rc<[u64]>> {
        let (function, block, threads) = (self.function, self.geometry.block, 0..self.geometry.threads());
        if let Some(bits) = function.constant(value) {
            return Some(threads.map(|_| bits).collect());
        }
        match self.definitions[value]? {
            Expr::Id(Id::FlatThread) => Some(threads.map(u64::from).collect()),
            Expr::Id(Id::Thread(axis)) => {
                let step: u32 = block[..axis as usize].iter().product();
                Some(threads.map(|thread| u64::from(thread / step % block[axis as usize])).collect())
            }
            expr => {
                let mut operands = Vec::new();
                expr.for_each_operand(|operand| operands.push((operand, self.within(operand, depth))));
                let at = |thread: u32| {
                    eval::expr(expr, function.type_of(value), |wanted| {
                        let (_, pattern) = operands.iter().find(|(operand, _)| *operand == wanted)?;
                        Some((function.type_of(wanted), pattern.as_ref()?[thread as usize]))
                    })
                };
                threads.map(at).collect()
            }
        }
    }
}
