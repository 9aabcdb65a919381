//! The dynamic dependence graph: one node for each execution of an op, by one thread, for one element.

use super::signature::{Signature, Support};
use super::traces::{Address, Point};
use crate::array::decode;
use std::ops::Index;
use warpcheck_ir::{Binary, Compare, Convert, Span, Type, Unary, Value, eval};

pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Leaf(Leaf),
    /// Hands on its one operand.
    Move(Move),
    Op(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf {
    Input(Input),
    Constant,
    /// The zero of a load that is masked off, or is outside its buffer resource.
    Masked,
    Unwritten,
}

/// An element of an argument, by the position of the reference's parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    pub parameter: usize,
    pub bit: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Load(Address),
    Store(Address),
    Shuffle,
    LoopPhi,
    /// A branch, or a select whose condition does not depend on the data.
    Choice,
    /// A conversion between float types.
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Unary(Unary),
    /// Over any number of operands.
    Binary(Binary),
    Compare(Compare),
    Select,
    Convert(Convert),
    Bits(u32),
    Concat,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: Vec<NodeId>,
    pub ty: Type,
    pub span: Span,
    pub at: Point,
    /// The SSA value that holds it, and its first bit there. A step within an op has none.
    pub register: Option<(Value, u32)>,
    /// Given for a leaf. This and the fields below are otherwise filled in by [`Graph::evaluate`].
    pub bits: u64,
    pub signature: Signature,
    /// The operand that it hands on, as a move does or as `x + 0` does.
    pub forwards: Option<NodeId>,
    /// Where following `forwards` ends.
    pub origin: NodeId,
    is_evaluated: bool,
}

impl Node {
    /// A constant zero, until it is given its kind and its operands.
    pub fn new(ty: Type, span: Span, at: Point) -> Node {
        Node {
            kind: Kind::Leaf(Leaf::Constant),
            operands: Vec::new(),
            ty,
            span,
            at,
            register: None,
            bits: 0,
            signature: Signature::constant(0.0),
            forwards: None,
            origin: 0,
            is_evaluated: false,
        }
    }

    pub fn is_leaf(&self) -> bool {
        matches!(self.kind, Kind::Leaf(_))
    }

    /// Whether it only changes the type of its operand.
    pub fn is_conversion(&self) -> bool {
        matches!(self.kind, Kind::Op(Operator::Convert(_) | Operator::Bits(_)))
    }

    pub fn is_constant(&self) -> bool {
        self.signature.is_constant()
    }

    pub fn input(&self) -> Option<Input> {
        match self.kind {
            Kind::Leaf(Leaf::Input(input)) => Some(input),
            _ => None,
        }
    }

    /// The associative op that it is a step of. A division is a step of a product.
    pub fn family(&self) -> Option<Family> {
        use Binary::*;
        let Kind::Op(Operator::Binary(op)) = self.kind else { return None };
        Some(match op {
            Add | FAdd => Family::Sum,
            Mul | FMul | FDiv => Family::Product,
            Maximum | MaxNum | MaxS | MaxU => Family::Maximum,
            Minimum | MinNum | MinS | MinU => Family::Minimum,
            _ => return None,
        })
    }

    /// Whether its operand at this position is a divisor.
    pub fn divides_by(&self, position: usize) -> bool {
        self.kind == Kind::Op(Operator::Binary(Binary::FDiv)) && position == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Sum,
    Product,
    Maximum,
    Minimum,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Family::Sum => "sum",
            Family::Product => "product",
            Family::Maximum => "maximum",
            Family::Minimum => "minimum",
        }
    }

    /// Whether it gives one of its terms, so that a repeated one does no harm.
    pub fn is_extremum(self) -> bool {
        matches!(self, Family::Maximum | Family::Minimum)
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub fn origin(&self, id: NodeId) -> &Node {
        &self[self[id].origin]
    }

    /// The input element that a node is, perhaps converted.
    pub fn converted_input(&self, id: NodeId) -> Option<Input> {
        let mut node = self.origin(id);
        while node.is_conversion() {
            node = self.origin(node.operands[0]);
        }
        node.input()
    }

    /// Whether a node is an input element, or one op away from input elements alone.
    pub fn is_computed_from_inputs(&self, id: NodeId) -> bool {
        self[id].operands.iter().all(|&operand| self.converted_input(operand).is_some())
    }

    /// From a node down to its origin, with both.
    pub fn chain(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].forwards)
    }

    /// Computes the values of `root` and all below it. A chain may be too long for recursion.
    pub fn evaluate(&mut self, root: NodeId) {
        let mut stack = vec![root];
        while let Some(&id) = stack.last() {
            let height = stack.len();
            stack.extend(self[id].operands.iter().filter(|&&operand| !self[operand].is_evaluated));
            if stack.len() == height {
                stack.pop();
                self.evaluate_node(id);
            }
        }
    }

    fn evaluate_node(&mut self, id: NodeId) {
        let node = &self[id];
        let operands: Vec<&Node> = node.operands.iter().map(|&operand| &self[operand]).collect();
        let bits = compute(node, &operands);
        let signature = signature(node, &operands, decode(node.ty, bits));
        let forwards = self.forwarded_operand(node, &signature);
        let origin = forwards.map_or(id, |operand| self[operand].origin);

        let node = &mut self.nodes[id];
        node.bits = bits;
        node.signature = signature;
        node.forwards = forwards;
        node.origin = origin;
        node.is_evaluated = true;
    }

    fn forwarded_operand(&self, node: &Node, signature: &Signature) -> Option<NodeId> {
        if let Kind::Move(_) = node.kind {
            return Some(node.operands[0]);
        }
        let family = node.family()?;
        let mut variables = node.operands.iter().copied().filter(|&operand| !self[operand].is_constant());
        let only = variables.next().filter(|_| variables.next().is_none())?;
        let is_identity = |&operand: &NodeId| match family {
            Family::Sum => self[operand].signature.value == 0.0,
            Family::Product => {
                self[operand].signature.value == 1.0 && !node.divides_by(usize::from(only != node.operands[0]))
            }
            Family::Maximum | Family::Minimum => signature.unrounded == self[only].signature.unrounded,
        };
        node.operands.iter().filter(|&&operand| operand != only).all(is_identity).then_some(only)
    }
}

fn signature(node: &Node, operands: &[&Node], value: f64) -> Signature {
    if let Some(input) = node.input() {
        return Signature::input((input.parameter, input.bit / 8), value);
    }
    let signatures = || operands.iter().map(|operand| &operand.signature);
    let support = signatures().fold(Support::EMPTY, |all, operand| all.union(&operand.support));
    if support == Support::EMPTY {
        return Signature::constant(value);
    }
    if let Kind::Move(_) = node.kind {
        return Signature { value, ..operands[0].signature };
    }
    let unrounded = in_f64(node, signatures().map(|operand| operand.unrounded)).unwrap_or(value);
    let is_known = signatures().all(|operand| !operand.perturbed.is_nan());
    let numbers = signatures().map(|operand| operand.perturbed);
    let perturbed = match node.kind {
        _ if !is_known => None,
        Kind::Op(Operator::Binary(Binary::Add)) => Some(numbers.sum()),
        Kind::Op(Operator::Binary(Binary::Mul)) => Some(numbers.product()),
        _ if node.is_conversion() && value == operands[0].signature.value => Some(operands[0].signature.perturbed),
        _ => in_f64(node, numbers),
    };
    Signature { support, value, unrounded, perturbed: perturbed.unwrap_or(f64::NAN) }
}

/// Float arithmetic on these operands, in `f64`. Nothing for any other node.
fn in_f64(node: &Node, mut operands: impl Iterator<Item = f64>) -> Option<f64> {
    let bits = match node.kind {
        Kind::Op(Operator::Unary(op)) if op.is_float() => eval::unary(op, Type::F64, operands.next()?.to_bits()),
        Kind::Op(Operator::Binary(op)) if op.is_float() => {
            operands.map(f64::to_bits).reduce(|a, b| eval::binary(op, Type::F64, a, b))?
        }
        Kind::Op(Operator::Select) => {
            let holds = operands.next()? != 0.0;
            operands.nth(usize::from(!holds))?.to_bits()
        }
        _ => return None,
    };
    Some(f64::from_bits(bits))
}

/// A sum of many floats may differ from the run's in its last bits.
fn compute(node: &Node, operands: &[&Node]) -> u64 {
    let ty = node.ty;
    let values = || operands.iter().map(|operand| operand.signature.value);
    let operator = match (node.kind, ty) {
        (Kind::Leaf(_), _) => return node.bits,
        (Kind::Move(Move::Round), Type::Float(format)) => return format.round_f64(operands[0].signature.value),
        (Kind::Move(_), _) => return operands[0].bits,
        (_, Type::Float(format)) if let Some(value) = in_f64(node, values()) => return format.round_f64(value),
        (Kind::Op(operator), _) => operator,
    };
    let first = operands[0];
    match operator {
        Operator::Unary(op) => eval::unary(op, ty, first.bits),
        Operator::Binary(op) => operands[1..].iter().fold(first.bits, |all, next| eval::binary(op, ty, all, next.bits)),
        Operator::Compare(op) => eval::compare(op, first.ty, first.bits, operands[1].bits).into(),
        Operator::Select => operands[if first.bits != 0 { 1 } else { 2 }].bits,
        Operator::Convert(op) => eval::convert(op, first.ty, ty, first.bits),
        Operator::Bits(position) => first.bits.checked_shr(position).unwrap_or(0) & ty.mask(),
        Operator::Concat => (first.bits | operands[1].bits << first.ty.bits()) & ty.mask(),
    }
}
