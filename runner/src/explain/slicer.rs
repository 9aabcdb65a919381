//! Builds the backward slice of a value from the traces.
//!
//! It follows a bit field, and not a whole value, so that packing elements into words leaves no mark in the graph.

use super::code::{Definition, ProbedFunction, Producer};
use super::graph::{Graph, Input, Kind, Leaf, Move, Node, NodeId, Operator};
use super::probes::{access, shuffle};
use super::traces::{Access, Address, GiveUp, Point, Traces};
use rustc_hash::FxHashMap;
use warpcheck_ir::matrix::{Instruction, Operand, Position};
use warpcheck_ir::{Binary, Convert, Expr, Function, Inst, Matrix, Op, Span, Type, Update, Value};

/// The most nodes in the graph of one run.
const MAX_NODES: usize = 1 << 21;

/// The bits of `value` from `position` up, read as a `ty`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub value: Value,
    pub position: u32,
    pub ty: Type,
}

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Defined(Point, Field),
    Written(Point, Address, Type),
}

/// A node's kind and operands.
type Contents = (Kind, Vec<NodeId>);

/// See [`Instruction::holders`].
type Holders = Vec<(u32, u32)>;

pub struct Slicer {
    pub traces: Traces,
    pub graph: Graph,
    /// For each buffer that is an argument, the position of the reference's parameter.
    pub inputs: FxHashMap<u32, usize>,
    known: FxHashMap<Key, NodeId>,
    /// The nodes that have no operands yet.
    pending: Vec<(NodeId, Key)>,
    holders: FxHashMap<(Instruction, Operand), Holders>,
}

impl Slicer {
    pub fn new(traces: Traces, inputs: FxHashMap<u32, usize>) -> Slicer {
        let graph = Graph::default();
        Slicer {
            traces,
            graph,
            inputs,
            known: FxHashMap::default(),
            pending: Vec::new(),
            holders: FxHashMap::default(),
        }
    }

    /// The slice of what `write` puts at `address`. Its root is the store.
    pub fn slice_of_write(&mut self, write: &Access, address: Address, ty: Type) -> Result<NodeId, GiveUp> {
        let root = self.intern(Key::Written(write.at, address, ty), write.inst.span);
        self.finish(root)
    }

    /// The slice of a field that a thread holds `at` this point.
    pub fn slice_of_field(&mut self, at: Point, field: Field) -> Result<NodeId, GiveUp> {
        let root = self.field(at, field)?;
        self.finish(root)
    }

    fn finish(&mut self, root: NodeId) -> Result<NodeId, GiveUp> {
        while let Some((id, key)) = self.pending.pop() {
            if self.graph.nodes.len() > MAX_NODES {
                return Err(GiveUp);
            }
            let (kind, operands) = match key {
                Key::Defined(at, field) => self.defined(at, field)?,
                Key::Written(at, address, ty) => self.written(at, address, ty)?,
            };
            self.graph.nodes[id].kind = kind;
            self.graph.nodes[id].operands = operands;
        }
        self.graph.evaluate(root);
        Ok(root)
    }

    fn function(&self, at: Point) -> &Function {
        &self.traces.group(at).code.function
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.graph.nodes.push(node);
        self.graph.nodes.len() - 1
    }

    fn leaf(&mut self, leaf: Leaf, at: Point, ty: Type, bits: u64) -> NodeId {
        let mut node = Node::new(ty, Span::default(), at);
        node.kind = Kind::Leaf(leaf);
        node.bits = bits & ty.mask();
        self.add(node)
    }

    /// A step within an op that does several, such as a product of a matrix instruction.
    fn step(&mut self, op: Binary, operands: [NodeId; 2], at: Point, span: Span) -> NodeId {
        let ty = if op.is_float() { Type::F64 } else { self.graph[operands[0]].ty };
        let mut node = Node::new(ty, span, at);
        node.kind = Kind::Op(Operator::Binary(op));
        node.operands = operands.into();
        self.add(node)
    }

    fn intern(&mut self, key: Key, span: Span) -> NodeId {
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let (Key::Defined(at, Field { ty, .. }) | Key::Written(at, _, ty)) = key;
        let id = self.add(Node::new(ty, span, at));
        if let Key::Defined(_, field) = key {
            self.graph.nodes[id].register = Some((field.value, field.position));
        }
        self.known.insert(key, id);
        self.pending.push((id, key));
        id
    }

    fn whole(&mut self, at: Point, value: Value) -> Result<NodeId, GiveUp> {
        self.field(at, Field { value, position: 0, ty: self.function(at).type_of(value) })
    }

    /// The node of the latest definition of a field, as a thread sees it `at` this point.
    fn field(&mut self, mut at: Point, mut field: Field) -> Result<NodeId, GiveUp> {
        let code = self.traces.group(at).code.clone();
        loop {
            let Some(Definition { producer, probe, span }) = code.definition(field.value) else {
                let bits = code.function.constant(field.value).ok_or(GiveUp)?;
                return Ok(self.leaf(Leaf::Constant, at, field.ty, bits >> field.position));
            };
            at = self.traces.latest(*probe, at).ok_or(GiveUp)?;
            let inner = match producer {
                Producer::LoopResult(value) => Some(Field { value: *value, ..field }),
                Producer::Result { inst, .. } => repacked(&code, inst, field),
                _ => None,
            };
            if let Some(inner) = inner {
                field = inner;
            } else if let Some(bits) = self.recorded_constant(at, producer) {
                return Ok(self.leaf(Leaf::Constant, at, field.ty, bits >> field.position));
            } else {
                return Ok(self.intern(Key::Defined(at, field), *span));
            }
        }
    }

    /// The bits of a value that is followed no further, such as a thread's id.
    fn recorded_constant(&self, at: Point, producer: &Producer) -> Option<u64> {
        match producer {
            Producer::Parameter(position) => Some(self.traces.group(at).arguments[*position]),
            Producer::Result { inst, position } => {
                let is_followed = match inst.op {
                    Op::Pure(expr) => !matches!(expr, Expr::Id(_) | Expr::SizeOf(_)),
                    Op::Shuffle { .. } => *position == shuffle::VALUE,
                    Op::Load(_) | Op::Atomic(_) | Op::Reduce { .. } | Op::Matrix(_) => true,
                    _ => false,
                };
                (!is_followed).then(|| self.traces.value(at, *position))
            }
            _ => None,
        }
    }

    fn moved(&mut self, how: Move, at: Point, field: Field) -> Result<Contents, GiveUp> {
        Ok((Kind::Move(how), vec![self.field(at, field)?]))
    }

    fn defined(&mut self, at: Point, field: Field) -> Result<Contents, GiveUp> {
        let code = self.traces.group(at).code.clone();
        let own_type = code.function.type_of(field.value);
        let (inst, position) = match code.definition(field.value).ok_or(GiveUp)?.producer {
            Producer::Result { ref inst, position } => (inst, position),
            Producer::IfResult { then, otherwise } => return self.chosen(at, field, [then, otherwise]),
            Producer::Carried { initial, next, before_loop, in_body } => {
                let earlier = Point { time: at.time.saturating_sub(1), ..at };
                let time_of = |probe| self.traces.latest(probe, earlier).map(|point| point.time);
                let value = if time_of(in_body) > time_of(before_loop) { next } else { initial };
                return self.moved(Move::LoopPhi, earlier, Field { value, ..field });
            }
            Producer::Parameter(_) | Producer::LoopResult(_) => return Err(GiveUp),
        };
        match inst.op {
            Op::Load(_) | Op::Atomic(_) => self.loaded(at, field, position),
            Op::Shuffle { value, .. } => self.shuffled(at, Field { value, ..field }),
            Op::Pure(Expr::Select(condition, a, b)) if !code.depends_on_memory(condition) => {
                self.chosen(at, field, [a, b])
            }
            Op::Pure(Expr::Concat(low, high)) => {
                // The field straddles the two, or else it would have been repacked.
                let low_width = code.function.type_of(low).bits() - field.position;
                let low = self.field(at, Field { value: low, ty: Type::Int(low_width as u8), ..field })?;
                let high_type = Type::Int((field.ty.bits() - low_width) as u8);
                let high = self.field(at, Field { value: high, position: 0, ty: high_type })?;
                Ok((Kind::Op(Operator::Concat), vec![low, high]))
            }
            _ if field.ty != own_type => {
                Ok((Kind::Op(Operator::Bits(field.position)), vec![self.whole(at, field.value)?]))
            }
            Op::Pure(expr) => self.computed(at, expr, own_type, inst.span),
            Op::Reduce { op, value, size, stride } => self.reduced(at, op, value, size, stride),
            Op::Matrix(ref op) => self.multiplied(at, op, position, inst.span),
            _ => Err(GiveUp),
        }
    }

    fn chosen(&mut self, at: Point, field: Field, [then, otherwise]: [Value; 2]) -> Result<Contents, GiveUp> {
        let value = if self.traces.value(at, 0) != 0 { then } else { otherwise };
        self.moved(Move::Choice, at, Field { value, ..field })
    }

    fn shuffled(&mut self, at: Point, field: Field) -> Result<Contents, GiveUp> {
        if self.traces.value(at, shuffle::FOUND) == 0 {
            return Ok((Kind::Move(Move::Shuffle), vec![self.leaf(Leaf::Constant, at, field.ty, 0)]));
        }
        let lane = self.first_lane_of_subgroup(at) + self.traces.value(at, shuffle::SOURCE_LANE) as u32;
        self.moved(Move::Shuffle, Point { lane, ..at }, field)
    }

    fn first_lane_of_subgroup(&self, at: Point) -> u32 {
        at.lane - at.lane % self.traces.group(at).subgroup_size
    }

    fn computed(&mut self, at: Point, expr: Expr, ty: Type, span: Span) -> Result<Contents, GiveUp> {
        if let Expr::Bits(value, position) = expr {
            // A zero extension of what is left of the operand, since any other use of `Bits` is repacked.
            let width = self.function(at).type_of(value).bits().saturating_sub(position.into());
            if width > 0 && width < ty.bits() {
                let rest = self.field(at, Field { value, position: position.into(), ty: Type::Int(width as u8) })?;
                return Ok((Kind::Op(Operator::Bits(0)), vec![rest]));
            }
        }
        let mut values = Vec::new();
        expr.for_each_operand(|value| values.push(value));
        let operands = values.into_iter().map(|value| self.whole(at, value)).collect::<Result<Vec<_>, _>>()?;
        let operator = match expr {
            Expr::Convert(Convert::FloatToFloat, _) => return Ok((Kind::Move(Move::Round), operands)),
            Expr::Fma(..) => {
                let product = self.step(Binary::FMul, [operands[0], operands[1]], at, span);
                return Ok((Kind::Op(Operator::Binary(Binary::FAdd)), vec![operands[2], product]));
            }
            Expr::Unary(op, _) => Operator::Unary(op),
            Expr::Binary(op, ..) => Operator::Binary(op),
            Expr::Compare(op, ..) => Operator::Compare(op),
            Expr::Select(..) => Operator::Select,
            Expr::Convert(op, _) => Operator::Convert(op),
            Expr::Bits(_, position) => Operator::Bits(position.into()),
            _ => return Err(GiveUp),
        };
        Ok((Kind::Op(operator), operands))
    }

    fn reduced(&mut self, at: Point, op: Binary, value: Value, size: u32, stride: u32) -> Result<Contents, GiveUp> {
        let cluster_bits = ((size - 1) * stride) & (self.traces.group(at).subgroup_size - 1);
        let is_member = |lane: &u32| lane & !cluster_bits == at.lane & !cluster_bits;
        let lanes: Vec<u32> = self.traces.record(at).lanes().filter(is_member).collect();
        let operands = lanes.into_iter().map(|lane| self.whole(Point { lane, ..at }, value));
        Ok((Kind::Op(Operator::Binary(op)), operands.collect::<Result<_, _>>()?))
    }

    fn multiplied(&mut self, at: Point, op: &Matrix, element: usize, span: Span) -> Result<Contents, GiveUp> {
        let instruction = op.instruction;
        let Instruction { m, n, k, .. } = instruction;
        let first_lane = self.first_lane_of_subgroup(at);
        let Position { block, row, column } = instruction.position(Operand::C, at.lane - first_lane, element as u32);
        let is_float = self.function(at).type_of(op.c[element]).is_float();
        let multiply = if is_float { Binary::FMul } else { Binary::Mul };
        let add = if is_float { Binary::FAdd } else { Binary::Add };

        let factor = |slicer: &mut Slicer, operand, registers: &[Value], index: u32| {
            let holders = slicer.holders.entry((instruction, operand));
            let (lane, register) = holders.or_insert_with(|| instruction.holders(operand))[index as usize];
            slicer.whole(Point { lane: first_lane + lane, ..at }, registers[register as usize])
        };
        let mut terms = vec![self.whole(at, op.c[element])?];
        for step in 0..k {
            let a = factor(self, Operand::A, &op.a, (block * m + row) * k + step)?;
            let b = factor(self, Operand::B, &op.b, (block * k + step) * n + column)?;
            terms.push(self.step(multiply, [a, b], at, span));
        }
        Ok((Kind::Op(Operator::Binary(add)), terms))
    }

    /// A field of the result at `position` of a load or an atomic.
    fn loaded(&mut self, at: Point, field: Field, position: usize) -> Result<Contents, GiveUp> {
        let load = self.traces.access(at).ok_or(GiveUp)?;
        let address = load.address(position as u64 * load.value_bytes * 8 + u64::from(field.position));
        let bits = self.traces.value(at, access::FIRST_VALUE + position) >> field.position;
        let source = if !load.touches(address) {
            self.leaf(Leaf::Masked, at, field.ty, 0)
        } else if let Some(write) = self.traces.last_write(address, at)? {
            let (_, start) = place_in_write(&write, address);
            let width = (write.value_bytes as u32 * 8) - start;
            if width < field.ty.bits() {
                let low = self.field(at, Field { ty: Type::Int(width as u8), ..field })?;
                let high_type = Type::Int((field.ty.bits() - width) as u8);
                let high = self.field(at, Field { position: field.position + width, ty: high_type, ..field })?;
                return Ok((Kind::Op(Operator::Concat), vec![low, high]));
            }
            self.intern(Key::Written(write.at, address, field.ty), write.inst.span)
        } else {
            let leaf = match self.inputs.get(&address.buffer) {
                Some(&parameter) => Leaf::Input(Input { parameter, bit: address.bit }),
                None if bits & field.ty.mask() == 0 => Leaf::Unwritten,
                None => Leaf::Constant,
            };
            self.leaf(leaf, at, field.ty, bits)
        };
        Ok((Kind::Move(Move::Load(address)), vec![source]))
    }

    fn written(&mut self, at: Point, address: Address, ty: Type) -> Result<Contents, GiveUp> {
        let write = self.traces.access(at).ok_or(GiveUp)?;
        let (index, position) = place_in_write(&write, address);
        if u64::from(position + ty.bits()) > write.value_bytes * 8 {
            return Err(GiveUp);
        }
        let value = match &write.inst.op {
            Op::Store { values, .. } => values[index],
            Op::Atomic(atomic) if let Update::Combine(op) = atomic.update => {
                let operands = [self.whole(at, write.inst.results[0])?, self.whole(at, atomic.value)?];
                let combined = self.step(op, operands, at, write.inst.span);
                self.graph.nodes[combined].ty = self.graph[operands[0]].ty;
                return Ok((Kind::Move(Move::Store(address)), vec![combined]));
            }
            Op::Atomic(atomic) => atomic.value,
            _ => return Err(GiveUp),
        };
        self.moved(Move::Store(address), at, Field { value, position, ty })
    }
}

/// Which of its values a write puts at `address`, and from which bit of that.
fn place_in_write(write: &Access, address: Address) -> (usize, u32) {
    let bit = address.bit.wrapping_sub(write.address(0).bit);
    let width = write.value_bytes * 8;
    ((bit / width) as usize, (bit % width) as u32)
}

/// The same bits in an operand, if `inst` only moves them.
fn repacked(code: &ProbedFunction, inst: &Inst, field: Field) -> Option<Field> {
    let function = &code.function;
    let Op::Pure(expr) = inst.op else { return None };
    let width = |value| function.type_of(value).bits();
    let (value, position) = match expr {
        Expr::Taint { value, .. } | Expr::Freeze(value) | Expr::Convert(Convert::SignExtend, value) => {
            (value, field.position)
        }
        Expr::Bits(value, position) => (value, field.position + u32::from(position)),
        Expr::Binary(Binary::ShrU | Binary::ShrS, value, amount) => {
            (value, field.position + function.constant(amount)? as u32 % width(value))
        }
        Expr::Concat(low, high) if field.position >= width(low) => (high, field.position - width(low)),
        Expr::Concat(low, _) => (low, field.position),
        // Like a rounding, it should not keep a value from matching.
        Expr::Select(condition, _, kept) if code.tests_exponent(condition, kept) => (kept, field.position),
        _ => return None,
    };
    (position + field.ty.bits() <= width(value)).then_some(Field { value, position, ..field })
}
