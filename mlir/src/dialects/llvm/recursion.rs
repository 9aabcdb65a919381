//! Runs recursive functions, which cannot be inlined, as a loop with an explicit stack.
//!
//! The functions of a cycle are cut into *segments* at each block and after each recursive call. A lane's state is its
//! next segment and its frame pointer. An iteration of the loop runs each segment for the lanes that are at it.
//! A value that is used outside its segment lives in the frame, as do the `alloca`s.

use super::attributes::written_by_value;
use super::layout::TypeLayout;
use super::pointer::{pointee, space_of};
use crate::dialects::prelude::*;
use crate::lower::Semantics;
use crate::syntax::{Definition, Symbol};
use ir::{Access, Alloc, Op, Space};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most calls that may be open at once, and the most bytes that a thread's frames may take.
const MAX_DEPTH: u64 = 256;
const STACK_BYTES: u64 = 64 << 10;

/// The bytes that each scalar takes in a frame.
const SLOT: u64 = 8;
/// A frame starts with the segment to return to, and then the function's results.
const RESULTS: u64 = SLOT;
const FRAME_ALIGNMENT: u64 = 16;

/// The state of a lane whose outermost call has returned.
const DONE: i64 = -1;

struct Segment<'m> {
    function: usize,
    /// The call whose results it starts with.
    resumes: Option<&'m Operation>,
    /// It ends with a terminator or a recursive call.
    ops: &'m [Operation],
}

/// Where a value is when its own segment is over.
#[derive(Clone, Copy)]
enum Location<'m> {
    Frame(u64),
    /// It is the address of these bytes of the frame.
    Allocation(u64),
    /// It is rematerialised by lowering this op again.
    Constant(&'m Operation),
}

struct StateMachine<'m> {
    functions: Vec<Symbol<'m>>,
    segments: Vec<Segment<'m>>,
    /// The first segment of each block of each function.
    block_starts: Vec<Vec<usize>>,
    locations: FxHashMap<ValueId, Location<'m>>,
    frame_size: u64,
}

/// The stack, and the offset of a frame in it.
#[derive(Clone, Copy)]
struct Frame {
    stack: Value,
    start: Value,
}

/// Calls `function`, which is one of the symbols of `cycle`.
pub fn call<'m>(cx: &mut Lowering<'m>, function: &Symbol<'m>, cycle: &[usize], args: &[Val]) -> Result<Vec<Val>> {
    let machine = StateMachine::new(cx, cycle)?;
    let bytes = cx.b.index((machine.depth() * machine.frame_size) as i64);
    let space = cx.execution.allocation_space(MemorySpace::Private);
    let name = "the stack of a recursive call".into();
    let stack = cx.b.alloc(Alloc { space, bytes, name, element: ir::Type::I8, temporary: space == Space::Private });
    let first = Frame { stack, start: cx.b.index(0) };
    let callee = machine
        .functions
        .iter()
        .position(|other| std::ptr::eq(other.op, function.op))
        .expect("a function is in its own cycle");
    let initial = machine.enter(cx, first, callee, args, DONE)?;

    let is_running = |cx: &mut Lowering, state: Vec<Val>| {
        let is_done = cx.b.equals(Val::flatten(&state)[0], DONE);
        Ok((cx.b.not(is_done), state))
    };
    control::while_loop(cx, &initial, is_running, |cx, state| machine.iteration(cx, stack, state.to_vec()))?;
    load_all(cx, first, RESULTS, function.op.signature()?.results.iter())
}

impl<'m> StateMachine<'m> {
    fn new(cx: &mut Lowering<'m>, cycle: &[usize]) -> Result<StateMachine<'m>> {
        let functions: Vec<Symbol> = cycle.iter().map(|&position| cx.symbols.all[position].clone()).collect();
        let mut machine = StateMachine {
            functions,
            segments: Vec::new(),
            block_starts: Vec::new(),
            locations: FxHashMap::default(),
            frame_size: 0,
        };
        for function in 0..cycle.len() {
            let first = machine.segments.len();
            machine.add_segments(function)?;
            let size = machine.lay_out_frame(cx, function, first)?;
            machine.frame_size = machine.frame_size.max(size.next_multiple_of(FRAME_ALIGNMENT));
        }
        Ok(machine)
    }

    fn depth(&self) -> u64 {
        (STACK_BYTES / self.frame_size).clamp(2, MAX_DEPTH)
    }

    /// The function of the cycle that `op` calls, if any.
    fn callee(&self, op: &Operation) -> Option<usize> {
        let name = op.attr("callee").filter(|_| &*op.name == "llvm.call")?.text()?;
        self.functions.iter().position(|function| function.name == name)
    }

    fn add_segments(&mut self, function: usize) -> Result<()> {
        let mut starts = Vec::new();
        let op: &'m Operation = self.functions[function].op;
        for block in &op.region(0)?.blocks {
            starts.push(self.segments.len());
            op.require(block.ops.last().is_some_and(|last| self.callee(last).is_none()), "has a block with no end")?;
            let mut resumes = None;
            let pieces: Vec<_> = block.ops.split_inclusive(|op| self.callee(op).is_some()).collect();
            for ops in pieces {
                self.segments.push(Segment { function, resumes, ops });
                resumes = ops.last();
            }
        }
        self.block_starts.push(starts);
        Ok(())
    }

    /// Gives a location to each value of `function`, whose segments start at `first`. Returns the size of its frame.
    fn lay_out_frame(&mut self, cx: &mut Lowering<'m>, function: usize, first: usize) -> Result<u64> {
        let op: &'m Operation = self.functions[function].op;
        let mut size = RESULTS;
        for ty in op.signature()?.results {
            size += bytes_of(cx, ty)?;
        }
        let mut in_frame: Vec<&Definition> = op.region(0)?.blocks.iter().flat_map(|block| &block.args).collect();
        let mut local: FxHashMap<ValueId, (usize, &Definition)> = FxHashMap::default();
        for (number, segment) in self.segments.iter().enumerate().skip(first) {
            for op in segment.resumes.into_iter().chain(&segment.ops[..segment.ops.len() - 1]) {
                for result in &op.results {
                    if op.name.starts_with("llvm.mlir.") {
                        self.locations.insert(result.id, Location::Constant(op));
                    } else if &*op.name == "llvm.alloca" {
                        size = size.next_multiple_of(FRAME_ALIGNMENT);
                        self.locations.insert(result.id, Location::Allocation(size));
                        size = size.saturating_add(allocated_bytes(cx, op)?).min(STACK_BYTES << 10);
                    } else {
                        local.insert(result.id, (number, result));
                    }
                }
            }
        }
        for (number, segment) in self.segments.iter().enumerate().skip(first) {
            let used = segment.ops.iter().flat_map(|op| &op.operands).filter_map(|id| local.get(id));
            in_frame.extend(used.filter(|&&(defined_in, _)| defined_in != number).map(|&(_, definition)| definition));
        }
        for definition in in_frame {
            if let std::collections::hash_map::Entry::Vacant(location) = self.locations.entry(definition.id) {
                location.insert(Location::Frame(size));
                size += bytes_of(cx, &definition.ty)?;
            }
        }
        Ok(size)
    }

    /// One iteration of the loop. A state is a segment's number and a frame's start.
    fn iteration(&self, cx: &mut Lowering<'m>, stack: Value, mut state: Vec<Val>) -> Result<Vec<Val>> {
        for (number, segment) in self.segments.iter().enumerate() {
            let values = Val::flatten(&state);
            let is_next = cx.b.equals(values[0], number as i64);
            let frame = Frame { stack, start: values[1] };
            state = control::branch(cx, is_next, |cx, is_next| {
                if !is_next {
                    return Ok(state.clone());
                }
                call::inside(cx, &self.functions[segment.function], |cx| self.run(cx, number, frame))
            })?;
        }
        // Lanes at different depths would meet at one barrier, or miss each other.
        if cx.b.open_block().any(&|op| matches!(op, Op::Barrier { .. } | Op::NamedBarrier(_))) {
            return Err(self.functions[0].op.unsupported("with both recursion and a barrier"));
        }
        Ok(state)
    }

    fn run(&self, cx: &mut Lowering<'m>, number: usize, frame: Frame) -> Result<Vec<Val>> {
        let Segment { function, resumes, ops } = self.segments[number];
        let next_frame = Frame { start: cx.b.with_constant(Binary::Add, frame.start, self.frame_size as i64), ..frame };
        let mut available = FxHashSet::default();
        if let Some(call) = resumes {
            cx.b.span = cx.calls.span_of(call);
            let results = load_all(cx, next_frame, RESULTS, call.results.iter().map(|result| &result.ty))?;
            cx.set_results(call, &results)?;
            self.save(cx, frame, &call.results, &results, None);
            available.extend(call.results.iter().map(|result| result.id));
        }
        let last = ops.last().expect("a segment has an op");
        for op in ops {
            cx.b.span = cx.calls.span_of(op);
            for &operand in op.operands.iter().filter(|&&operand| available.insert(operand)) {
                self.fetch(cx, frame, operand)?;
            }
            if std::ptr::eq(op, last) || &*op.name == "llvm.alloca" {
                continue;
            }
            cx.lower_op(op)?;
            for result in &op.results {
                available.insert(result.id);
                if let Some(&Location::Frame(offset)) = self.locations.get(&result.id) {
                    store_all(cx, frame, offset, &[cx.values.get(result.id)?], None);
                }
            }
        }
        self.leave(cx, number, function, last, [frame, next_frame])
    }

    /// Lowers the op that ends the segment `number`, and returns the next state.
    fn leave(
        &self,
        cx: &mut Lowering<'m>,
        number: usize,
        function: usize,
        last: &Operation,
        [frame, next_frame]: [Frame; 2],
    ) -> Result<Vec<Val>> {
        let operands = cx.values.get_all(&last.operands)?;
        if let Some(callee) = self.callee(last) {
            if (0..operands.len()).any(|position| written_by_value(&self.functions[callee], position).is_some()) {
                return Err(last.unsupported("that is recursive and passes a struct by value"));
            }
            let end = cx.b.index((self.depth() * self.frame_size) as i64);
            let overflows = cx.b.compare(Compare::LeS, end, next_frame.start);
            let message = format!("warpcheck cannot run this recursion more than {} calls deep", self.depth());
            refusal::when(cx, overflows, Error::unsupported(message));
            return self.enter(cx, next_frame, callee, &operands, number as i64 + 1);
        }
        let Semantics::Branch(jump) = cx.registry.semantics(last)? else {
            store_all(cx, frame, RESULTS, &operands, None);
            let caller = cx.b.load(Access::new(frame.stack, frame.start), ir::Type::I32, 1)[0];
            return Ok(vec![
                caller.into(),
                cx.b.with_constant(Binary::Sub, frame.start, self.frame_size as i64).into(),
            ]);
        };
        let jump = jump(cx, last)?;
        let blocks = &self.functions[function].op.region(0)?.blocks;
        let mut next = cx.b.int(ir::Type::I32, DONE);
        let mut is_undecided = cx.b.bool(true);
        for (condition, edge) in jump.cases.into_iter().chain(jump.otherwise.map(|edge| (is_undecided, edge))) {
            let is_taken = cx.b.and(is_undecided, condition);
            let is_passed = cx.b.not(condition);
            is_undecided = cx.b.and(is_undecided, is_passed);
            self.save(cx, frame, &blocks[edge.block].args, &edge.args, Some(is_taken));
            let target = cx.b.int(ir::Type::I32, self.block_starts[function][edge.block] as i64);
            next = cx.b.select(is_taken, target, next);
        }
        Ok(vec![next.into(), frame.start.into()])
    }

    /// Fills the frame of a call that returns to `return_segment`, and returns the callee's first state.
    fn enter(
        &self,
        cx: &mut Lowering,
        frame: Frame,
        callee: usize,
        args: &[Val],
        return_segment: i64,
    ) -> Result<Vec<Val>> {
        let op = self.functions[callee].op;
        let parameters = &op.region(0)?.blocks[0].args;
        let types = parameters.iter().map(|parameter| &parameter.ty);
        op.require(Val::all_have_types(&cx.b, args, types), "is called with arguments of other types")?;
        let return_segment = cx.b.int(ir::Type::I32, return_segment);
        cx.b.store(Access::new(frame.stack, frame.start), &[return_segment]);
        self.save(cx, frame, parameters, args, None);
        Ok(vec![cx.b.int(ir::Type::I32, self.block_starts[callee][0] as i64).into(), frame.start.into()])
    }

    /// Stores those of `vals` that live in the frame.
    fn save(&self, cx: &mut Lowering, frame: Frame, definitions: &[Definition], vals: &[Val], mask: Option<Value>) {
        for (definition, val) in definitions.iter().zip(vals) {
            if let Some(&Location::Frame(offset)) = self.locations.get(&definition.id) {
                store_all(cx, frame, offset, std::slice::from_ref(val), mask);
            }
        }
    }

    /// Makes the value `id` available in the segment that is being lowered.
    fn fetch(&self, cx: &mut Lowering<'m>, frame: Frame, id: ValueId) -> Result<()> {
        let ty = cx.values.type_of(id)?;
        let val = match self.locations.get(&id) {
            None => return Err(Error::invalid(format!("`{}` is used before its definition", cx.values.name(id)))),
            Some(Location::Constant(op)) => return cx.lower_op(op),
            Some(&Location::Frame(offset)) => load_all(cx, frame, offset, [ty].into_iter())?.remove(0),
            Some(&Location::Allocation(offset)) => {
                let offset = cx.b.with_constant(Binary::Add, frame.start, offset as i64);
                Pointer::new(frame.stack, offset, space_of(ty).unwrap_or(MemorySpace::Private)).into()
            }
        };
        cx.values.restore(id, val);
        Ok(())
    }
}

fn bytes_of(cx: &mut Lowering, ty: &Type) -> Result<u64> {
    Ok(constant::zero(cx, ty)?.ir_values().len() as u64 * SLOT)
}

fn allocated_bytes(cx: &Lowering, alloca: &Operation) -> Result<u64> {
    let count = alloca.operands.first().and_then(|&id| cx.values.defining_op(id)?.attr("value")?.int());
    let count = count.ok_or_else(|| alloca.unsupported("with a size that is not constant, in a recursive function"))?;
    Ok(TypeLayout::of(pointee(alloca, alloca.result_type()?)?)?.size.saturating_mul(count as u64))
}

/// The type in which a scalar is kept in a frame.
fn kept_as(ty: ir::Type) -> ir::Type {
    if ty == ir::Type::Buffer { ir::Type::I32 } else { ty }
}

fn store_all(cx: &mut Lowering, frame: Frame, offset: u64, vals: &[Val], mask: Option<Value>) {
    let b = &mut cx.b;
    for (offset, value) in (offset..).step_by(SLOT as usize).zip(Val::flatten(vals)) {
        let offset = b.with_constant(Binary::Add, frame.start, offset as i64);
        let value = b.bits(value, 0, kept_as(b.type_of(value)));
        b.store(Access { mask, ..Access::new(frame.stack, offset) }, &[value]);
    }
}

fn load_all<'t>(
    cx: &mut Lowering,
    frame: Frame,
    offset: u64,
    types: impl Iterator<Item = &'t Type>,
) -> Result<Vec<Val>> {
    let like = types.map(|ty| constant::zero(cx, ty)).collect::<Result<Vec<_>>>()?;
    let b = &mut cx.b;
    let mut values = Vec::new();
    for (offset, zero) in (offset..).step_by(SLOT as usize).zip(Val::flatten(&like)) {
        let offset = b.with_constant(Binary::Add, frame.start, offset as i64);
        let kept = b.load(Access::new(frame.stack, offset), kept_as(b.type_of(zero)), 1)[0];
        values.push(b.bits(kept, 0, b.type_of(zero)));
    }
    Ok(Val::rebuild(&like, &values))
}
