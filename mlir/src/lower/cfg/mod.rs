//! Structurizes a control-flow graph: turns branches between blocks into the IR's ifs and loops.
//!
//! Each block is lowered once, under a predicate that says which lanes go there, inside the scope of its dominator.
//! Lanes therefore reconverge wherever their paths join, and after a loop once all have left it.
//!
//! A chain of early exits has a dominator tree as deep as the chain is long. So once half of the limit on nesting is
//! used, the rest is *flattened*: an arm ends at its first branch, its live-out values become results of the `if`, and
//! the blocks that it dominates follow the `if` as its siblings.

mod flow;
mod graph;

use super::{Lowering, Semantics, Val, control};
use crate::syntax::{Region, ValueId};
use flow::{EXIT, Flow, Slot};
use graph::Graph;
use warpcheck_ir::{self as ir, Builder, Compare, Error, Expr, Result, Value};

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

/// Lowers a region of several blocks, and returns what it yields.
pub(super) fn lower(cx: &mut Lowering, region: &Region, args: &[Val]) -> Result<Vec<Val>> {
    let graph = Graph::of(region)?;
    let unlowered_predecessors = (0..graph.nodes.len()).map(|node| graph.forward_predecessors(node).len()).collect();
    let mut structurizer = Structurizer { region, graph: &graph, unlowered_predecessors, live_outs: Vec::new() };
    let start = Flow::to(&mut cx.b, 0, args.to_vec());
    let mut end = structurizer.subtree(cx, start, Subtree { root: 0, in_loop: None }, None)?;
    Ok(end.remove(&mut cx.b, EXIT).args)
}

struct Structurizer<'a> {
    region: &'a Region,
    graph: &'a Graph,
    /// For each node, how many of its forward edges come from blocks that have not been lowered.
    unlowered_predecessors: Vec<usize>,
    /// The live-out values of the blocks that have been lowered in the open scopes.
    live_outs: Vec<ValueId>,
}

/// The nodes that `root` dominates and that are directly in the loop with the header `in_loop`.
#[derive(Clone, Copy)]
struct Subtree {
    root: usize,
    in_loop: Option<usize>,
}

impl Subtree {
    fn contains(self, graph: &Graph, node: usize) -> bool {
        graph.dominates(self.root, node) && graph.nodes[node].parent_loop == self.in_loop
    }
}

/// The state at the start of an arm of an `if`.
#[derive(Clone, Copy)]
struct ArmStart {
    live_outs: usize,
    ir_values: usize,
}

impl ArmStart {
    /// Whether a value that the arm uses is out of scope after the arm.
    fn is_local(self, b: &Builder, value: Value) -> bool {
        value.as_u32() as usize >= self.ir_values && b.as_constant(value).is_none()
    }
}

/// An arm of an `if` that has been lowered.
struct Arm {
    block: ir::Block,
    flow: Flow,
    start: ArmStart,
    /// If the arm was flattened: the source values that it defines for the blocks after the `if`.
    exports: Vec<(ValueId, Val)>,
}

impl Structurizer<'_> {
    /// Lowers the nodes of `subtree` that `flow` reaches, and returns where the lanes go after them.
    /// If this is an `arm` that is flattened, some of those nodes are left to the caller.
    fn subtree(&mut self, cx: &mut Lowering, mut flow: Flow, subtree: Subtree, arm: Option<ArmStart>) -> Result<Flow> {
        let flatten_from = cx.budget.limits.nesting / 2;
        let mut flattened_arm = arm.filter(|_| cx.budget.depth() > flatten_from);
        while let Some(node) = self.next_node(&flow, subtree, cx.budget.depth() >= flatten_from) {
            if flow.predicates.len() == 1 {
                let args = flow.remove(&mut cx.b, node).args;
                flow = match self.graph.nodes[node].heads {
                    Some(_) => self.natural_loop(cx, node, args)?,
                    None => self.block(cx, node, &args)?,
                };
            } else if flattened_arm.take().is_some_and(|start| self.can_export(cx, start)) {
                break;
            } else {
                flow = self.branch(cx, flow, node, subtree)?;
            }
        }
        Ok(flow)
    }

    /// The target to lower next. All of its predecessors that lanes can reach must have been lowered.
    fn next_node(&self, flow: &Flow, subtree: Subtree, flattening: bool) -> Option<usize> {
        let mut targets = flow.targets().filter(|&node| subtree.contains(self.graph, node));
        let first = targets.next()?;
        if !flattening {
            return Some(first);
        }
        // Lowering each exit before the rest of the chain keeps the flow small.
        let ready = targets.filter(|&node| self.unlowered_predecessors[node] == 0);
        std::iter::once(first).chain(ready).min_by_key(|&node| self.graph.subtree_size(node))
    }

    /// Whether every live-out value of an arm can be a result of its `if`. A tensor cannot, nor a buffer that the arm
    /// allocates. Such an arm stays open, and flattens the blocks that it dominates into itself.
    fn can_export(&self, cx: &Lowering, start: ArmStart) -> bool {
        let is_local_buffer = |&value: &Value| cx.b.type_of(value) == ir::Type::Buffer && start.is_local(&cx.b, value);
        let is_plain = |val: Val| val.as_tensor().is_none() && !val.ir_values().iter().any(is_local_buffer);
        self.live_outs[start.live_outs..].iter().filter_map(|&id| cx.values.get(id).ok()).all(is_plain)
    }

    /// Lowers an `if` whose first arm has the lanes of `flow` that go to `node`.
    fn branch(&mut self, cx: &mut Lowering, mut flow: Flow, node: usize, subtree: Subtree) -> Result<Flow> {
        let arrival = flow.remove(&mut cx.b, node);
        let taken = Flow::to(&mut cx.b, node, arrival.args);
        flow.simplify(&mut cx.b);
        // The other side of a two-way branch goes in the `else`, unless the first side can reach it too.
        let else_node = flow.targets().next().filter(|&other| {
            flow.predicates.len() == 1
                && subtree.contains(self.graph, other)
                && self.graph.forward_predecessors(other).len() == 1
        });
        let mut then = self.arm(cx, taken, Some(node), subtree.in_loop)?;
        let otherwise = self.arm(cx, flow, else_node, subtree.in_loop)?;
        if else_node.is_none() {
            then.flow.pass_through(&otherwise.flow);
        }
        self.merge(cx, arrival.predicate, then, otherwise)
    }

    /// Lowers the subtree of `root` into a block of its own. With no root, the block is empty.
    fn arm(&mut self, cx: &mut Lowering, mut flow: Flow, root: Option<usize>, in_loop: Option<usize>) -> Result<Arm> {
        let start = ArmStart { live_outs: self.live_outs.len(), ir_values: cx.b.value_count() };
        let mut exports = Vec::new();
        cx.b.begin_block();
        if let Some(root) = root {
            let subtree = Subtree { root, in_loop };
            flow = cx.nested(|cx| self.subtree(cx, flow, subtree, Some(start)))?;
            let live_outs = self.live_outs.drain(start.live_outs..);
            if flow.targets().any(|node| subtree.contains(self.graph, node)) {
                // A value whose last use has been lowered may be gone.
                exports.extend(live_outs.filter_map(|id| Some((id, cx.values.get(id).ok()?))));
            }
        }
        flow.simplify(&mut cx.b);
        Ok(Arm { block: cx.b.end_block(&[]), flow, start, exports })
    }

    /// Builds the `if`, with phis for the two flows and for the arms' exports.
    fn merge(&mut self, cx: &mut Lowering, condition: Value, mut then: Arm, mut otherwise: Arm) -> Result<Flow> {
        then.flow.pad_to_match(&mut cx.b, &otherwise.flow);
        otherwise.flow.pad_to_match(&mut cx.b, &then.flow);
        let then_vals = then.flow.vals();
        let else_vals = otherwise.flow.vals();
        control::check_joinable(&cx.b, &then_vals, &else_vals)?;
        then.block.results = Val::flatten(&then_vals);
        otherwise.block.results = Val::flatten(&else_vals);
        then.yield_exports(&mut cx.b, &mut otherwise.block);
        otherwise.yield_exports(&mut cx.b, &mut then.block);

        let mut results = cx.b.branch(condition, then.block, otherwise.block).into_iter();
        then.flow.replace_values(&mut results);
        for (id, val) in then.exports.into_iter().chain(otherwise.exports) {
            *cx.values.slot(id) = Some(val.map(&mut |old| results.next().unwrap_or(old)));
            self.live_outs.push(id);
        }
        Ok(then.flow)
    }

    /// Lowers one block, and returns where its lanes go.
    fn block(&mut self, cx: &mut Lowering, node: usize, args: &[Val]) -> Result<Flow> {
        let info = &self.graph.nodes[node];
        let block = &self.region.blocks[info.block];
        let Some(terminator) = cx.lower_block(block, args)? else {
            let error = Error::invalid("this block needs a terminator");
            return Err(match block.ops.last() {
                Some(last) => error.at(last.span),
                None => error,
            });
        };
        self.live_outs.extend(&info.live_out);
        for &successor in info.successors.iter().filter(|&&successor| successor > node) {
            self.unlowered_predecessors[successor] -= 1;
        }
        cx.b.span = cx.calls.span_of(terminator);
        let flow = match cx.registry.semantics(terminator)? {
            Semantics::Branch(jump) => jump(cx, terminator).and_then(|jump| self.follow(cx, node, jump)),
            _ if !terminator.successors.is_empty() => Err(terminator.invalid("cannot have successors")),
            _ => cx.values.get_all(&terminator.operands).map(|results| Flow::to(&mut cx.b, EXIT, results)),
        };
        cx.values.release(terminator);
        flow.map_err(|error| error.at(terminator.span))
    }

    /// The flow out of the node `from`, whose terminator makes this `jump`.
    fn follow(&self, cx: &mut Lowering, from: usize, jump: Jump) -> Result<Flow> {
        let Some(otherwise) = jump.otherwise else { return Ok(Flow::to(&mut cx.b, EXIT, Vec::new())) };
        let always = cx.b.bool(true);
        let mut flow = Flow::default();
        let mut undecided = always;
        for (condition, edge) in jump.cases.into_iter().chain([(always, otherwise)]) {
            self.check_edge(&cx.b, &edge)?;
            let taken = cx.b.and(undecided, condition);
            let not_taken = negate(&mut cx.b, condition);
            undecided = cx.b.and(undecided, not_taken);
            if cx.b.as_constant(taken) != Some(0) {
                self.add_edge(cx, &mut flow, from, edge, taken)?;
            }
        }
        Ok(flow)
    }

    fn check_edge(&self, b: &Builder, edge: &Edge) -> Result<()> {
        let types = self.region.blocks[edge.block].args.iter().map(|arg| &arg.ty);
        if !Val::all_have_types(b, &edge.args, types) {
            return Err(Error::invalid("this branch does not pass the types that its block takes"));
        }
        if edge.args.iter().any(|val| val.as_tensor().is_some()) {
            return Err(control::tensor_between_blocks());
        }
        Ok(())
    }

    /// Sends the lanes in which `taken` holds along `edge`. Several edges may have the same target.
    fn add_edge(&self, cx: &mut Lowering, flow: &mut Flow, from: usize, edge: Edge, taken: Value) -> Result<()> {
        let node = self.graph.node_of_block[edge.block];
        flow.predicates.entry(node).and_modify(|earlier| *earlier = cx.b.or(*earlier, taken)).or_insert(taken);
        for (position, mut val) in edge.args.into_iter().enumerate() {
            let slot = Slot::Argument { node, position };
            if let Some(earlier) = flow.carried.get(&slot) {
                val = control::select(cx, taken, &val, earlier)?;
            }
            flow.carried.insert(slot, val);
        }
        for header in self.graph.loops_exited(from, node) {
            for escaping in &self.graph.loop_at(header).escaping {
                if self.graph.dominates(escaping.defined_in, from) {
                    flow.carried.insert(Slot::Escaping(escaping.id), cx.values.get(escaping.id)?);
                }
            }
        }
        Ok(())
    }

    /// Lowers the loop of `header`, and returns where its lanes go once all have left.
    fn natural_loop(&mut self, cx: &mut Lowering, header: usize, initial: Vec<Val>) -> Result<Flow> {
        let outer_live_outs = self.live_outs.len();
        cx.b.begin_block();
        let params = control::block_params(&mut cx.b, &initial);
        let mut flow = self.block(cx, header, &params)?;
        let terminator_span = cx.b.span;

        let members = Subtree { root: header, in_loop: Some(header) };
        let mut body = ir::Block::default();
        let (repeats, mut next) = if let Some(first) = self.body_of_while_loop(header, &flow) {
            // The header is the IR loop's head and the rest is its body, so that a counted loop is seen as one.
            let entering = flow.remove(&mut cx.b, first);
            let start = Flow::to(&mut cx.b, first, entering.args);
            cx.b.begin_block();
            let mut end = cx.nested(|cx| self.subtree(cx, start, members, None))?;
            body = cx.b.end_block(&[]);
            (entering.predicate, end.remove(&mut cx.b, header).args)
        } else {
            // Everything goes in the head, and the body is empty.
            flow = cx.nested(|cx| self.subtree(cx, flow, members, None))?;
            let back_edges = flow.remove(&mut cx.b, header);
            (back_edges.predicate, back_edges.args)
        };
        if next.is_empty() {
            next = params;
        }
        control::check_joinable(&cx.b, &initial, &next)?;
        body.results = Val::flatten(&next);

        let head = cx.b.end_block(&Val::flatten(&flow.vals()));
        cx.b.span = terminator_span;
        let results = cx.b.repeat(&Val::flatten(&initial), head, repeats, body);
        flow.replace_values(&mut results.into_iter());
        if flow.predicates.is_empty() {
            flow.predicates.insert(EXIT, cx.b.bool(true));
        }
        self.live_outs.truncate(outer_live_outs);
        for escaping in &self.graph.loop_at(header).escaping {
            if let Some(val) = flow.carried.get(&Slot::Escaping(escaping.id)) {
                *cx.values.slot(escaping.id) = Some(val.clone());
                self.live_outs.push(escaping.id);
            }
        }
        Ok(flow)
    }

    /// If the header, whose lanes go on to `flow`, has the loop's only exit and one other successor: that successor.
    fn body_of_while_loop(&self, header: usize, flow: &Flow) -> Option<usize> {
        let stays_in_loop = |&node: &usize| self.graph.loops_exited(header, node).next().is_none();
        let (inside, outside): (Vec<_>, Vec<_>) = flow.targets().partition(stays_in_loop);
        let is_while_loop = inside.len() == 1 && outside.len() == 1 && self.graph.loop_at(header).exit_edges == 1;
        is_while_loop.then(|| inside[0])
    }
}

impl Arm {
    /// Adds the exports to this arm's results. The `other` arm yields zeros in their place, which no lane reads, or the
    /// same value where it can, so that constants stay constants.
    fn yield_exports(&mut self, b: &mut Builder, other: &mut ir::Block) {
        for value in self.exports.iter().flat_map(|(_, val)| val.ir_values()) {
            self.block.results.push(value);
            other.results.push(if self.start.is_local(b, value) { b.constant(b.type_of(value), 0) } else { value });
        }
    }
}

/// The negation of `condition`. That of a `<=` is a `<`, so that a loop's test is recognised whichever way it is put.
fn negate(b: &mut Builder, condition: Value) -> Value {
    match b.definition(condition) {
        Some(Expr::Compare(Compare::LeS, x, y)) => b.compare(Compare::LtS, y, x),
        Some(Expr::Compare(Compare::LeU, x, y)) => b.compare(Compare::LtU, y, x),
        _ => b.not(condition),
    }
}
