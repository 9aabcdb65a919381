//! Evaluates, for every thread of a workgroup, the values that depend on nothing but the thread id.

use rustc_hash::FxHashMap;
use std::rc::Rc;
use warpcheck_ir::{Expr, Function, Geometry, Id, Value, ValueMap, dataflow, eval};

/// Bounds the recursion. A longer chain of expressions counts as unknown.
const MAX_DEPTH: u32 = 100;

pub struct Patterns<'a> {
    function: &'a Function,
    geometry: Geometry,
    definitions: ValueMap<Option<Expr>>,
    known: FxHashMap<Value, Option<Rc<[u64]>>>,
}

impl<'a> Patterns<'a> {
    pub fn of(function: &'a Function, geometry: Geometry) -> Patterns<'a> {
        Patterns { function, geometry, definitions: dataflow::definitions(function), known: FxHashMap::default() }
    }

    /// The bits of `value` in each thread.
    pub fn get(&mut self, value: Value) -> Option<Rc<[u64]>> {
        self.get_within(value, MAX_DEPTH)
    }

    fn get_within(&mut self, value: Value, depth: u32) -> Option<Rc<[u64]>> {
        if !self.known.contains_key(&value) {
            let pattern = self.compute(value, depth.checked_sub(1)?);
            self.known.insert(value, pattern);
        }
        self.known[&value].clone()
    }

    fn compute(&mut self, value: Value, depth: u32) -> Option<Rc<[u64]>> {
        let function = self.function;
        let block = self.geometry.block;
        let threads = 0..self.geometry.threads();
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
                expr.for_each_operand(|operand| operands.push((operand, self.get_within(operand, depth))));
                let evaluate = |thread: u32| {
                    eval::expr(expr, function.type_of(value), |wanted| {
                        let (_, pattern) = operands.iter().find(|(operand, _)| *operand == wanted)?;
                        Some((function.type_of(wanted), pattern.as_ref()?[thread as usize]))
                    })
                };
                threads.map(evaluate).collect()
            }
        }
    }
}
