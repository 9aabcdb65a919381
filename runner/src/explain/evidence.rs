//! The graphs of both kernels, and what is known of which of the candidate's values are right.

use super::graph::{Family, Graph, Kind, Leaf, Node, NodeId};
use super::index::Index;
use super::signature::Signature;
use super::slicer::Slicer;
use crate::array::Array;
use crate::kernel::Kernel;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Span, Type, Value};

pub struct Evidence<'a> {
    pub candidate: Slicer,
    pub reference: Slicer,
    reference_kernel: &'a Kernel,
    reference_arguments: &'a [Array],
    reference_index: Index,
    /// The candidate's nodes that went into a right result, and so are not at fault.
    verified: FxHashSet<NodeId>,
    /// The operands of those nodes.
    verified_uses: FxHashSet<Use>,
}

/// One execution of an op, by all its lanes, with one of the registers that it reads.
#[derive(PartialEq, Eq, Hash)]
struct Use {
    group: usize,
    time: u32,
    span: Span,
    register: Option<(Value, u32)>,
}

impl Use {
    fn of(user: &Node, operand: &Node) -> Use {
        Use { group: user.at.group, time: user.at.time, span: user.span, register: operand.register }
    }
}

impl<'a> Evidence<'a> {
    pub fn new(candidate: Slicer, reference: Slicer, kernel: &'a Kernel, arguments: &'a [Array]) -> Evidence<'a> {
        Evidence {
            candidate,
            reference,
            reference_kernel: kernel,
            reference_arguments: arguments,
            reference_index: Index::default(),
            verified: FxHashSet::default(),
            verified_uses: FxHashSet::default(),
        }
    }

    /// The candidate's graph.
    pub fn got(&self) -> &Graph {
        &self.candidate.graph
    }

    /// The reference's graph.
    pub fn want(&self) -> &Graph {
        &self.reference.graph
    }

    /// Lets [`Evidence::counterpart`] find the nodes that the reference's graph has gained.
    pub fn index_reference(&mut self) {
        self.reference_index.update(&self.reference.graph);
    }

    /// The node of the reference that has this signature. Signatures that agree get the same node.
    pub fn counterpart(&self, signature: &Signature) -> Option<NodeId> {
        self.reference_index.find(self.want(), signature)
    }

    pub fn agree(&self, got: NodeId, want: NodeId) -> bool {
        self.got()[got].signature.agrees(&self.want()[want].signature)
    }

    pub fn is_verified(&self, id: NodeId) -> bool {
        self.verified.contains(&id)
    }

    /// Whether the op got a right value from the same register in some lane. If so, it names the right operand.
    pub fn is_verified_use(&self, user: &Node, operand: &Node) -> bool {
        self.verified_uses.contains(&Use::of(user, operand))
    }

    /// Records that a node is right, and so is all that has an effect on its value.
    pub fn verify(&mut self, id: NodeId) {
        let graph = &self.candidate.graph;
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            let node = &graph[id];
            if node.is_leaf() || node.is_constant() || !self.verified.insert(id) {
                continue;
            }
            let has_effect = |&&operand: &&NodeId| match node.family() {
                Some(Family::Maximum | Family::Minimum) => graph[operand].signature.value == node.signature.value,
                Some(Family::Product) => node.signature.value != 0.0,
                _ => true,
            };
            for &operand in node.operands.iter().filter(has_effect) {
                self.verified_uses.insert(Use::of(node, &graph[operand]));
                stack.push(operand);
            }
        }
    }

    pub fn describe_got(&self, id: NodeId) -> String {
        self.describe(self.got(), id)
    }

    pub fn describe_want(&self, id: NodeId) -> String {
        self.describe(self.want(), id)
    }

    /// The line of the reference on which a node of its graph is computed.
    pub fn reference_line(&self, id: NodeId) -> usize {
        self.reference_kernel.source.locate(self.want()[id].span, "").line
    }

    fn describe(&self, graph: &Graph, id: NodeId) -> String {
        let node = graph.origin(id);
        if let Some(name) = self.element_name(graph, id) {
            return name;
        }
        let factors = node.operands.iter().map(|&operand| self.element_name(graph, operand));
        if node.family() == Some(Family::Product)
            && let Some(factors) = factors.collect::<Option<Vec<_>>>()
        {
            return factors.join(if node.divides_by(1) { " / " } else { " * " });
        }
        match node.kind {
            Kind::Leaf(Leaf::Unwritten) => "memory that nothing wrote".to_owned(),
            _ if node.is_constant() => format!("the constant {}", show(node)),
            _ => format!("the value {}", show(node)),
        }
    }

    /// Such as `%arg0[3, 5]`, if the node is an input element, perhaps converted.
    fn element_name(&self, graph: &Graph, id: NodeId) -> Option<String> {
        let input = graph.converted_input(id)?;
        let name = &self.reference_kernel.program.parameters[input.parameter].name;
        let array = &self.reference_arguments[input.parameter];
        let index = (input.bit / array.stride_bits()) as usize;
        let separator = if name.contains(' ') { " " } else { "" };
        (index < array.len()).then(|| format!("{name}{separator}{}", array.coordinates(index)))
    }
}

/// A product inside a matrix instruction is kept in `f64`, whose digits would only distract.
pub fn show(node: &Node) -> String {
    if node.ty == Type::F64 { format!("{:?}", node.signature.value as f32) } else { node.ty.show(node.bits) }
}
