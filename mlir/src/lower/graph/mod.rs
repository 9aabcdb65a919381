//! Turns a graph of blocks into structured control flow.
//!
//! Each block is lowered once, in the scope of the block that dominates it, under a test of whether the lane is headed
//! there. Lanes therefore reconverge wherever their paths join, and after a loop once all have left it.

mod shape;

use super::{Lowering, Val};
use crate::dialects::Meaning;
use crate::syntax::{Region, ValueId};
use shape::Shape;
use std::collections::BTreeMap;
use warpcheck_ir::{Builder, Compare, Error, Expr, Result, Value};

/// Where a block's terminator sends each lane: along the first of `cases` whose condition holds, else `otherwise`.
/// With no edge, the lane leaves the region.
pub struct Jump {
    pub cases: Vec<(Value, Edge)>,
    pub otherwise: Option<Edge>,
}

pub struct Edge {
    pub block: usize,
    pub args: Vec<Val>,
}

/// The node after the region's last.
const END: usize = usize::MAX;

/// Where the lanes are headed. Each lane has exactly one of the targets.
#[derive(Clone, Default)]
struct Flow {
    /// For each node, an `i1` that holds in the lanes that go there.
    targets: BTreeMap<usize, Value>,
    carried: BTreeMap<Slot, Val>,
}

/// Something that a lane takes along.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Argument {
        node: usize,
        position: usize,
    },
    /// A value of a loop that is used after it.
    Escaping(ValueId),
}

impl Flow {
    fn to(b: &mut Builder, node: usize, args: Vec<Val>) -> Flow {
        let slots = (0..).map(|position| Slot::Argument { node, position });
        Flow { targets: [(node, b.bool(true))].into(), carried: slots.zip(args).collect() }
    }

    /// Takes out the lanes that go to `node`, and gives which they are and their arguments.
    fn take(&mut self, b: &mut Builder, node: usize) -> (Value, Vec<Val>) {
        let alone = self.targets.len() == 1;
        let going = self.targets.remove(&node).map(|going| if alone { b.bool(true) } else { going });
        let args = (0..).map_while(|position| self.carried.remove(&Slot::Argument { node, position })).collect();
        (going.unwrap_or_else(|| b.bool(false)), args)
    }

    /// Gives `self` every target and slot of `other`, with no lanes and with zeros.
    fn cover(&mut self, b: &mut Builder, other: &Flow) {
        other.targets.keys().for_each(|&node| _ = self.targets.entry(node).or_insert(b.bool(false)));
        for (&slot, val) in &other.carried {
            self.carried.entry(slot).or_insert_with(|| val.map(&mut |value| b.constant(b.type_of(value), 0)));
        }
    }

    fn vals(&self) -> Vec<Val> {
        self.targets.values().map(|&going| going.into()).chain(self.carried.values().cloned()).collect()
    }

    /// Undoes the flattening of [`Flow::vals`], with other values.
    fn replace(&mut self, flat: Vec<Value>) {
        let mut flat = flat.into_iter();
        self.targets.values_mut().zip(flat.by_ref()).for_each(|(going, value)| *going = value);
        self.carried.values_mut().for_each(|val| *val = val.map(&mut |old| flat.next().unwrap_or(old)));
    }

    /// Makes it plain that all lanes go to a target that is the only one.
    fn settled(mut self, b: &mut Builder) -> Flow {
        if self.targets.len() == 1 {
            self.targets.values_mut().for_each(|going| *going = b.bool(true));
        }
        self
    }
}

struct Structuriser<'a, 'm> {
    cx: &'a mut Lowering<'m>,
    region: &'a Region,
    shape: &'a Shape,
}

impl Lowering<'_> {
    pub(super) fn graph(&mut self, region: &Region, args: &[Val]) -> Result<Vec<Val>> {
        let (shape, start) = (Shape::of(region)?, Flow::to(&mut self.b, 0, args.to_vec()));
        let mut end = Structuriser { cx: self, region, shape: &shape }.run(start, 0, None)?;
        Ok(end.take(&mut self.b, END).1)
    }
}

impl Structuriser<'_, '_> {
    /// Lowers every node that the lanes reach, that `root` dominates and that is directly in the loop `within`.
    fn run(&mut self, mut flow: Flow, root: usize, within: Option<usize>) -> Result<Flow> {
        let shape = self.shape;
        let is_ours = |node: &usize| shape.dominates(root, *node) && shape.nodes[*node].within == within;
        while let Some(node) = flow.targets.keys().copied().find(is_ours) {
            let (going, args) = flow.take(&mut self.cx.b, node);
            if flow.targets.is_empty() {
                flow = if shape.nodes[node].is_header { self.repeat(node, args)? } else { self.block(node, &args)? };
                continue;
            }
            let (taken, rest) = (Flow::to(&mut self.cx.b, node, args), flow.settled(&mut self.cx.b));
            // The other arm of a two-way branch goes in the `else`.
            let other = rest.targets.keys().copied().find(|other| {
                let entries = || shape.nodes[*other].predecessors.iter().filter(|&from| from < other).count();
                rest.targets.len() == 1 && is_ours(other) && entries() == 1
            });
            flow = self.branch(going, [(taken, Some(node)), (rest, other)], within)?;
        }
        Ok(flow)
    }

    /// Runs each of two flows from its root, if it has one: the first where `condition` holds, and the second elsewhere.
    fn branch(&mut self, condition: Value, arms: [(Flow, Option<usize>); 2], within: Option<usize>) -> Result<Flow> {
        let (region, shape) = (self.region, self.shape);
        let mut lower = |(flow, root): (Flow, Option<usize>)| {
            self.cx.b.begin_block();
            let flow = match root {
                Some(root) => self.cx.nested(|cx| Structuriser { cx, region, shape }.run(flow, root, within))?,
                None => flow,
            };
            Ok::<_, Error>((flow.settled(&mut self.cx.b), self.cx.b.end_block(&[])))
        };
        let is_guard = arms[1].1.is_none();
        let [first, second] = arms;
        let ((mut flow, mut then), (mut other, mut otherwise)) = (lower(first)?, lower(second)?);
        if is_guard && other.targets.len() > 1 {
            // These hold in none of the first arm's lanes, so they can pass by unchanged.
            other.targets.iter().for_each(|(&node, &going)| _ = flow.targets.entry(node).or_insert(going));
        }
        if is_guard {
            other.carried.iter().for_each(|(&slot, val)| _ = flow.carried.entry(slot).or_insert_with(|| val.clone()));
        }
        flow.cover(&mut self.cx.b, &other);
        other.cover(&mut self.cx.b, &flow);
        let (vals, others) = (flow.vals(), other.vals());
        self.cx.check_alike(&vals, &others)?;
        (then.results, otherwise.results) = (Val::flatten(&vals), Val::flatten(&others));
        flow.replace(self.cx.b.branch(condition, then, otherwise));
        Ok(flow)
    }

    /// Lowers one block, and gives where its lanes go.
    fn block(&mut self, node: usize, args: &[Val]) -> Result<Flow> {
        let cx = &mut *self.cx;
        let block = &self.region.blocks[self.shape.nodes[node].block];
        let Some(end) = cx.block(block, args)? else {
            let error = Error::invalid("this block needs a terminator");
            return Err(block.ops.last().into_iter().fold(error, |error, op| error.at(op.span)));
        };
        cx.b.span = end.span;
        let flow = match Lowering::meaning(end)? {
            Meaning::Branch(jump) => jump(cx, end).and_then(|jump| self.follow(node, jump)),
            _ if !end.successors.is_empty() => Err(end.invalid("cannot have successors")),
            _ => cx.all(&end.operands).map(|results| Flow::to(&mut cx.b, END, results)),
        };
        flow.map_err(|error| error.at(end.span))
    }

    fn follow(&mut self, from: usize, jump: Jump) -> Result<Flow> {
        let (cx, shape) = (&mut *self.cx, self.shape);
        let Some(otherwise) = jump.otherwise else { return Ok(Flow::to(&mut cx.b, END, Vec::new())) };
        let (mut flow, mut undecided) = (Flow::default(), cx.b.bool(true));
        for (condition, Edge { block, args }) in jump.cases.into_iter().chain([(undecided, otherwise)]) {
            let types = self.region.blocks[block].args.iter().map(|arg| &arg.ty);
            if args.len() != types.len() || !args.iter().zip(types).all(|(val, ty)| cx.fits(val, ty)) {
                return Err(Error::invalid("this branch does not pass the types that its block takes"));
            }
            if args.iter().any(|val| matches!(val, Val::Tensor(_))) {
                return Err(Error::unsupported("warpcheck cannot pass a tensor from one block to another"));
            }
            let (going, not_going) = (cx.b.and(undecided, condition), opposite(&mut cx.b, condition));
            undecided = cx.b.and(undecided, not_going);
            if cx.b.as_constant(going) == Some(0) {
                continue;
            }
            let node = shape.numbers[block];
            flow.targets.entry(node).and_modify(|also| *also = cx.b.or(*also, going)).or_insert(going);
            for (position, val) in args.into_iter().enumerate() {
                let slot = Slot::Argument { node, position };
                let val = flow.carried.get(&slot).map_or(Ok(val.clone()), |other| cx.select(going, &val, other))?;
                flow.carried.insert(slot, val);
            }
            let escaping = shape.loops_left(from, node).flat_map(|header| &shape.nodes[header].escaping);
            for &(id, _) in escaping.filter(|(_, home)| shape.dominates(*home, from)) {
                flow.carried.insert(Slot::Escaping(id), cx.value(id)?);
            }
        }
        Ok(flow)
    }

    /// Lowers the loop of `header`, and gives where its lanes go once all have left.
    fn repeat(&mut self, header: usize, initial: Vec<Val>) -> Result<Flow> {
        let (region, shape) = (self.region, self.shape);
        let (span, b) = (self.cx.b.span, &mut self.cx.b);
        b.begin_block();
        let params: Vec<_> = initial.iter().map(|val| val.map(&mut |value| b.param(b.type_of(value)))).collect();
        let mut exits = self.block(header, &params)?;
        let rest = |cx: &mut Lowering, flow| {
            cx.nested(|cx| Structuriser { cx, region, shape }.run(flow, header, Some(header)))
        };

        // A loop that only its header leaves keeps the shape of a counted loop.
        let stays = |node: &usize| shape.loops_left(header, *node).next().is_none();
        let (inside, outside): (Vec<_>, Vec<_>) = exits.targets.keys().copied().partition(stays);
        let (again, next, mut body);
        if let (&[first], [_], 1) = (&inside[..], &outside[..], shape.nodes[header].exits) {
            let (going, args) = exits.take(&mut self.cx.b, first);
            let start = Flow::to(&mut self.cx.b, first, args);
            self.cx.b.begin_block();
            (again, next) = (going, rest(self.cx, start)?.take(&mut self.cx.b, header).1);
            body = self.cx.b.end_block(&[]);
        } else {
            exits = rest(self.cx, exits)?;
            (again, next) = exits.take(&mut self.cx.b, header);
            body = Default::default();
        }
        let next = if next.is_empty() { params } else { next };
        self.cx.check_alike(&initial, &next)?;
        body.results = Val::flatten(&next);

        let b = &mut self.cx.b;
        let head = b.end_block(&Val::flatten(&exits.vals()));
        b.span = region.blocks[shape.nodes[header].block].ops.last().map_or(span, |end| end.span);
        exits.replace(b.repeat(&Val::flatten(&initial), head, again, body));
        if exits.targets.is_empty() {
            exits.targets.insert(END, b.bool(true));
        }
        for &(id, _) in &shape.nodes[header].escaping {
            if let Some(val) = exits.carried.get(&Slot::Escaping(id)) {
                self.cx.values[id.0 as usize] = Some(val.clone());
            }
        }
        Ok(exits)
    }
}

/// The negation of `condition`, as a comparison if it is one, so that a loop's test is seen whichever way it is put.
fn opposite(b: &mut Builder, condition: Value) -> Value {
    match b.definition(condition) {
        Some(Expr::Compare(Compare::LeS, x, y)) => b.compare(Compare::LtS, y, x),
        Some(Expr::Compare(Compare::LeU, x, y)) => b.compare(Compare::LtU, y, x),
        _ => b.not(condition),
    }
}
