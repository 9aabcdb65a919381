//! Writes matrix instructions, as [`crate::matrix`] planned them.

mod accumulators;
mod cooperative;
mod emulated;
mod halves;
mod staging;
mod tiles;
mod transfer;

use super::Writer;
use crate::formula::lookup;
use crate::matrix::fragment::Fragment;
use crate::matrix::method::Method;
use crate::matrix::shape::Shape;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Inst, Matrix, Op, Value};

/// The names of the cooperative matrices that make up a thread's share of A or B: by outer index, and then along K.
type InputMatrices = Vec<Vec<String>>;

/// What the code so far has done for matrix instructions.
#[derive(Default)]
pub struct MatrixState {
    /// By [`Method`]: the fragments that are in its staging buffer now, each with its byte offset.
    staged: [FxHashMap<Fragment, u32>; 2],
    loaded_tiles: FxHashMap<Fragment, InputMatrices>,
    /// The results of the emulated instructions that have been written. Some are written early, with an earlier one.
    written: FxHashSet<Value>,
}

impl MatrixState {
    /// What was staged is not known to be there any more where control flow splits or joins.
    pub fn forget_staged(&mut self) {
        for fragments in &mut self.staged {
            fragments.clear();
        }
    }

    fn is_staged(&self, fragment: &Fragment, method: Method) -> bool {
        self.staged[method as usize].contains_key(fragment)
    }
}

/// A matrix instruction with its results.
#[derive(Clone, Copy)]
struct Product<'a> {
    op: &'a Matrix,
    results: &'a [Value],
}

impl<'a> Writer<'a> {
    /// `later` is the rest of the instruction's block.
    pub(super) fn matrix(&mut self, op: &'a Matrix, results: &'a [Value], later: &'a [Inst]) {
        let product = Product { op, results };
        if self.is_written(product) {
            return;
        }
        let method = self.plan.matrices.methods.of(results);
        self.stage_inputs(product, method, later);
        match method {
            Method::Cooperative => self.multiply_cooperatively(product),
            Method::Emulated => self.multiply_by_lanes(product, later),
        }
    }

    fn is_written(&self, product: Product) -> bool {
        self.matrices.written.contains(&product.results[0])
    }

    /// Whether `values` are defined before `product`. Values are numbered in program order.
    fn are_ready(&self, values: &[Value], product: Product) -> bool {
        values.iter().all(|&value| {
            value < product.results[0]
                || self.facts.function.constant(value).is_some()
                || self.matrices.written.contains(&value)
        })
    }

    /// The instructions of `method` that are still to be written, up to the first branch or loop in `later`.
    fn upcoming(&self, later: &'a [Inst], method: Method) -> impl Iterator<Item = Product<'a>> {
        let straight_line = later.iter().take_while(|inst| inst.op.blocks().next().is_none());
        let products = straight_line.filter_map(|inst| match &inst.op {
            Op::Matrix(op) => Some(Product { op, results: &inst.results }),
            _ => None,
        });
        products.filter(move |&next| self.plan.matrices.methods.of(next.results) == method && !self.is_written(next))
    }
}

/// A formula for what `of_lane` gives in this thread's lane.
///
/// In every layout, an element's offset is the sum of a term from its lane and a term from its number in the lane. So
/// one such formula and a constant locate each element.
fn by_lane(shape: &Shape, of_lane: impl Fn(u32) -> u32) -> String {
    let table: Vec<u32> = (0..shape.lanes()).map(of_lane).collect();
    lookup(&table, "thread", 1)
}
