//! Fuses matrix instructions into ops that are whole cooperative matrices, and turns integer ones into float ones.
//!
//! Instructions that add to one accumulator fuse along K, and those that share A fuse along N. The result is outside
//! the IR's rules in two ways: an op has the elements of all its instructions, as [`Shape`] describes, and it may have
//! integer inputs with `f32` sums.

use super::method::{is_whole_squares, suits_cooperative};
use super::shape::Shape;
use crate::analysis::count_uses;
use crate::facts::Facts;
use rustc_hash::FxHashSet;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Binary, Block, Builder, Function, Inst, Matrix, Op, Result, Type, Value, ValueMap};

/// The side of the largest cooperative matrices. Fusing aims for it on every adapter, so that all take the same paths.
const SIDE: u32 = 16;
/// This many products of 8-bit integers sum to less than 2^22, which leaves an `f32` two bits to spare.
const MAX_INTEGER_K: u32 = 64;

pub fn run<'a>(facts: &'a Facts<'a>, side: u32) -> Result<Function> {
    let uses = count_uses(facts.function);
    let mut pass = Fuser { copier: Copier::new(facts.function), facts, side, uses, is_divergent: false };
    pass.inline(&facts.function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct Fuser<'a> {
    copier: Copier<'a>,
    facts: &'a Facts<'a>,
    side: u32,
    uses: ValueMap<u32>,
    is_divergent: bool,
}

#[derive(Clone, Copy)]
struct Link<'a> {
    inst: &'a Inst,
    op: &'a Matrix,
}

/// Instructions of one kind, each of which is the only user of the results of the one before.
type Chain<'a> = Vec<Link<'a>>;

/// The instructions that are held back until more have come. No chain depends on another.
#[derive(Default)]
struct Pending<'a> {
    chains: Vec<Chain<'a>>,
    results: FxHashSet<Value>,
}

/// Chains that lie side by side along N, and the shape of the ops that they become.
struct Group<'a> {
    chains: Vec<Chain<'a>>,
    shape: Shape,
}

impl<'a> Rewrite<'a> for Fuser<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let was_divergent = self.is_divergent;
        self.is_divergent |= self.facts.diverges(inst);
        self.copier.to.span = inst.span;
        self.copy(inst)?;
        self.is_divergent = was_divergent;
        Ok(())
    }

    /// Sinks the instructions to fuse below the loads and the arithmetic that do not need them.
    fn inline(&mut self, block: &'a Block) -> Result<Vec<Value>> {
        let mut pending = Pending::default();
        for inst in &block.insts {
            if let Op::Matrix(op) = &inst.op
                && self.gains_from_fusion(op)
            {
                self.hold_back(Link { inst, op }, &mut pending)?;
                continue;
            }
            if !matches!(inst.op, Op::Pure(_) | Op::Load(_)) || pending.feeds(inst) {
                self.flush(&mut pending)?;
            }
            self.rewrite(inst)?;
        }
        self.flush(&mut pending)?;
        Ok(self.copier.values(&block.results))
    }
}

impl Pending<'_> {
    fn feeds(&self, inst: &Inst) -> bool {
        let mut feeds = false;
        inst.op.for_each_operand(|value| feeds |= self.results.contains(&value));
        feeds
    }
}

impl<'a> Fuser<'a> {
    fn gains_from_fusion(&self, op: &Matrix) -> bool {
        let gains = match self.facts.type_of(op.c[0]) {
            Type::F32 => op.instruction.n < SIDE || op.instruction.k < self.wanted_k(op),
            Type::I32 => self.facts.adapter.exact_matrix_sums && op.instruction.k <= MAX_INTEGER_K,
            _ => false,
        };
        gains && !self.is_divergent && suits_cooperative(self.facts, op)
    }

    fn wanted_k(&self, op: &Matrix) -> u32 {
        // One square of sums can be shared between two of the adapter's subgroups only along K.
        let splits_along_k = op.instruction.lanes > self.facts.native_lanes && op.instruction.m <= SIDE;
        match self.facts.type_of(op.c[0]) {
            Type::I32 => MAX_INTEGER_K,
            _ if splits_along_k => 2 * SIDE,
            _ => SIDE,
        }
    }

    fn are_alike(&self, first: &Matrix, second: &Matrix) -> bool {
        self.facts.operand_types(first) == self.facts.operand_types(second) && first.instruction == second.instruction
    }

    fn hold_back(&mut self, link: Link<'a>, pending: &mut Pending<'a>) -> Result<()> {
        let is_continued = |chain: &&mut Chain| {
            let last = chain[chain.len() - 1];
            last.inst.results[..] == link.op.c[..]
                && link.op.c.iter().all(|&sum| self.uses[sum] == 1)
                && self.are_alike(last.op, link.op)
        };
        let has_pending_input = link.op.a.iter().chain(&link.op.b).any(|input| pending.results.contains(input));
        if let Some(chain) = pending.chains.iter_mut().find(is_continued)
            && !has_pending_input
        {
            chain.push(link);
        } else {
            if pending.feeds(link.inst) {
                self.flush(pending)?;
            }
            pending.chains.push(vec![link]);
        }
        pending.results.extend(&link.inst.results);
        // The instruction orders memory among its lanes, which must still happen here.
        self.copier.to.span = link.inst.span;
        self.copier.to.effect(Op::SubgroupSync { whole: false });
        Ok(())
    }

    fn flush(&mut self, pending: &mut Pending<'a>) -> Result<()> {
        let mut groups = Vec::new();
        for group in self.groups(std::mem::take(pending).chains) {
            if is_whole_squares(&group.shape, self.side) {
                groups.push(group);
            } else {
                group.chains.iter().flatten().try_for_each(|link| self.rewrite(link.inst))?;
            }
        }
        // K is outermost, so that an input is live only until each accumulator has taken it.
        let longest = groups.iter().map(|group| group.chains[0].len()).max().unwrap_or(0);
        for first in 0..longest {
            for group in &groups {
                if first < group.chains[0].len() && first.is_multiple_of(group.shape.along_k as usize) {
                    self.fuse(group, first);
                }
            }
        }
        Ok(())
    }

    /// Puts each chain that is too narrow beside the next one that has the same A throughout.
    fn groups(&self, chains: Vec<Chain<'a>>) -> Vec<Group<'a>> {
        let mut groups: Vec<Group> = Vec::new();
        for chain in chains {
            let op = chain[0].op;
            let takes_chain = |group: &&mut Group| {
                let other = &group.chains[0];
                group.shape.n() < SIDE
                    && self.are_alike(other[0].op, op)
                    && other.iter().map(|link| &link.op.a).eq(chain.iter().map(|link| &link.op.a))
            };
            if let Some(group) = groups.iter_mut().find(takes_chain) {
                group.shape.along_n += 1;
                group.chains.push(chain);
                continue;
            }
            // All ops of a chain get one shape, so that its accumulator has one layout.
            let along_k = (self.wanted_k(op) / op.instruction.k).clamp(1, 1 << chain.len().trailing_zeros());
            groups
                .push(Group { chains: vec![chain], shape: Shape { instruction: op.instruction, along_k, along_n: 1 } });
        }
        groups
    }

    /// Builds the op that starts at link number `first` of each chain.
    fn fuse(&mut self, group: &Group, first: usize) {
        let links = first..first + group.shape.along_k as usize;
        let leading = &group.chains[0][links.clone()];
        let a: Vec<Value> = leading.iter().flat_map(|link| self.copier.values(&link.op.a)).collect();
        let mut b = Vec::new();
        let mut c = Vec::new();
        let mut results = Vec::new();
        for chain in &group.chains {
            b.extend(chain[links.clone()].iter().flat_map(|link| self.copier.values(&link.op.b)));
            c.extend(self.copier.values(&chain[first].op.c));
            results.extend_from_slice(&chain[links.end - 1].inst.results);
        }

        let to = &mut self.copier.to;
        to.span = leading[0].inst.span;
        let sums = if to.type_of(c[0]) == Type::F32 {
            to.matrix(group.shape.instruction, &a, &b, &c).to_vec()
        } else {
            let zeros = vec![to.number(Type::F32, 0.0); c.len()];
            let products = to.matrix(group.shape.instruction, &a, &b, &zeros);
            products.iter().zip(c).map(|(&product, sum)| add_rounded(to, sum, product)).collect()
        };
        self.copier.bind(&results, &sums);
    }
}

/// Adds to the `i32` `sum` the integer that is nearest to `x`, an `f32` of less than 2^22 in magnitude.
fn add_rounded(to: &mut Builder, sum: Value, x: Value) -> Value {
    // Around this number the ULP is 1, so adding it leaves the integer in the low bits.
    const BIAS: f32 = (3 << 22) as f32;
    let bias = to.number(Type::F32, BIAS.into());
    let biased = to.binary(Binary::FAdd, x, bias);
    let bits = to.bits(biased, 0, Type::I32);
    let integer = to.with_constant(Binary::Sub, bits, BIAS.to_bits().into());
    to.add(sum, integer)
}
