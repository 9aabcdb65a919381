//! The `bufferization` dialect, where tensors and memrefs meet.

use super::builtin::nothing;
use super::prelude::*;
use super::tensor::result_shape;
use warpcheck_ir::Op;

const ALLOC: &str = "( $sizes ) { copy ( $copy ) }? { size_hint = $hint }? : type(result)";
const MATERIALIZE: &str = "$source in ?restrict ?writable $dest : functional";
const DEALLOC: &str = "{ ( $memrefs : types($memrefs) ) if ( $conditions ) }? \
                       { retain ( $retained : types($retained) ) }? results:i1";

pub static OPS: &[OpDef] = &[
    op("bufferization.alloc_tensor", "sizes* copy? hint?", ALLOC, alloc_tensor),
    op("bufferization.dealloc_tensor", "tensor", "$tensor : type($tensor)", nothing),
    custom("bufferization.to_tensor", "source", parse_to_tensor, load),
    custom("bufferization.to_buffer", "source", parse_to_buffer, to_buffer),
    custom("bufferization.to_memref", "source", parse_to_buffer, to_buffer),
    op("bufferization.clone", "source", "$source : type($source) to type(result)", to_buffer),
    op("bufferization.materialize_in_destination", "source dest", MATERIALIZE, materialize),
    op("bufferization.dealloc", "memrefs* conditions* retained*", DEALLOC, dealloc),
];

/// Before LLVM 20, only the memref's type is written.
fn parse_to_tensor(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source ?restrict ?writable : type($source) { to type(result) }?")?;
    let source = p.type_of(state.group("source")[0])?;
    if state.result_types.is_empty()
        && let Some(memref) = source.shaped()
    {
        let shaped = crate::syntax::Shaped { layout: None, space: None, ..memref.clone() };
        state.result_types.push(Type::new(TypeKind::Tensor(shaped)));
    }
    Ok(())
}

fn parse_to_buffer(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source ?read_only :")?;
    let first = p.ty()?;
    state.result_types.push(if p.eat("to") { p.ty()? } else { first });
    Ok(())
}

fn alloc_tensor(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.optional("copy").is_some() {
        let copy = cx.operands(op).tensor("copy")?.snapshot(cx)?;
        return cx.set_result(op, copy);
    }
    let (element, sizes) = result_shape(cx, op, "sizes")?;
    let space = op.attr("memory_space").or(op.result_type()?.shaped().and_then(|shaped| shaped.space.as_ref()));
    let is_shared = space.map(MemorySpace::of) == Some(MemorySpace::Workgroup);
    let allocate = if is_shared { Tensor::in_workgroup_memory } else { Tensor::undefined };
    cx.set_result(op, allocate(element, &sizes))
}

/// The op's first operand, a memref, as a tensor. Unless it is a read-only binding, later stores to it change the tensor,
/// so keep only a [`Tensor::snapshot`] of it.
pub fn contents(cx: &mut Lowering, op: &Operation) -> Result<Tensor> {
    let memref = MemRef::clone(&*cx.operands(op).memref(0)?);
    Ok(if super::hal::is_read_only(cx, memref.base.buffer) {
        cx.buffers.read_only(memref)
    } else {
        cx.buffers.in_place(memref)
    })
}

/// Sets the op's result to what its memref holds now.
pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let contents = contents(cx, op)?;
    let tensor = contents.snapshot(cx)?;
    cx.set_result(op, tensor)
}

/// Copies the op's first operand to the memref that is its second.
pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = arrays::operand(cx, op, 0)?;
    let target = MemRef::clone(&*cx.operands(op).memref(1)?);
    let target = cx.buffers.in_place(target);
    arrays::check_sizes(cx, op, &source.sizes, &target.sizes)?;
    target.copy_from(cx, &source)
}

/// The memref that the op's one result is stored to, if the op can fill it directly, in place of its init `initial`.
///
/// IREE scatters into a part of a result and fills the rest through the memref. Copying the whole result would undo that.
pub fn final_buffer(cx: &mut Lowering, op: &Operation, initial: ValueId) -> Result<Option<Tensor>> {
    let Some(function) = cx.calls.current().filter(|_| cx.execution.level == Level::Host) else { return Ok(None) };
    let Some(store) = sole_user(function.op, op).filter(|user| user.name.starts_with("iree_codegen.store_to_")) else {
        return Ok(None);
    };
    let [_, buffer] = store.operands[..] else { return Ok(None) };
    let is_load = |op: &Operation| op.name.starts_with("iree_codegen.load_from_");
    let loads_initial = |op: &Operation| {
        is_load(op) && op.operands[..] == [buffer] && op.results.iter().any(|result| result.id == initial)
    };
    let starts_as_buffer = function.op.children().any(loads_initial) || cx.operands(op).tensor(initial)?.is_undefined();
    let may_write = |op: &Operation| op.operands.contains(&buffer) && !is_load(op);
    let mut before_store = function.op.children().take_while(|other| !std::ptr::eq(*other, store));
    if !starts_as_buffer || before_store.any(|other| other.any(&may_write)) {
        return Ok(None);
    }
    let Ok(Val::MemRef(memref)) = cx.values.get(buffer) else { return Ok(None) };
    Ok(Some(cx.buffers.in_place(MemRef::clone(&memref))))
}

/// The one op directly in `function` that uses the one result of `op`.
fn sole_user<'a>(function: &'a Operation, op: &Operation) -> Option<&'a Operation> {
    let [result] = &op.results[..] else { return None };
    let mut users = function.children().filter(|other| other.uses(result.id));
    let first = users.next()?;
    users.next().is_none().then_some(first)
}

fn to_buffer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = arrays::operand(cx, op, "source")?;
    let ty = op.result_type()?;
    let space = cx.execution.allocation_space(ty.shaped().map_or(MemorySpace::Global, |shaped| shaped.memory_space()));
    let memref =
        MemRef::allocate(&mut cx.b, cx.values.name(op.results[0].id), space, &source.element, &source.sizes, false)?;
    let target = cx.buffers.in_place(memref.clone());
    target.copy_from(cx, &source)?;
    cx.set_result(op, memref)
}

fn materialize(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    super::linalg::set_output_to_view(cx, op, "dest", &source)
}

/// Whether two buffers are the same one and `condition` holds.
fn same_buffer_and(b: &mut Builder, first: Value, second: Value, condition: Value) -> Value {
    let first = b.bits(first, 0, ir::Type::I32);
    let second = b.bits(second, 0, ir::Type::I32);
    let same = b.compare(Compare::Eq, first, second);
    b.and(same, condition)
}

/// Frees each listed buffer once, unless it is retained. The results say which retained buffers take over ownership.
fn dealloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    op.require(op.group("memrefs").len() == op.group("conditions").len(), "needs a condition for each memref")?;
    let buffers = |group| {
        op.group(group).iter().map(|&id| Ok(cx.operands(op).memref(id)?.base.buffer)).collect::<Result<Values>>()
    };
    let listed = buffers("memrefs")?;
    let retained = buffers("retained")?;
    let mut owned = vec![cx.b.bool(false); retained.len()];
    // Each buffer that must not be freed, with the condition for that: it is retained, or has just been freed.
    let mut excluded: Vec<(Value, Value)> = retained.iter().map(|&buffer| (buffer, cx.b.bool(true))).collect();
    for (&buffer, &condition) in listed.iter().zip(op.group("conditions")) {
        let condition = cx.operands(op).condition(condition)?;
        let b = &mut cx.b;
        for (owned, &other) in owned.iter_mut().zip(&retained) {
            let is_transferred = same_buffer_and(b, buffer, other, condition);
            *owned = b.or(*owned, is_transferred);
        }
        let mut frees = condition;
        for &(other, when) in &excluded {
            let is_excluded = same_buffer_and(b, buffer, other, when);
            let is_allowed = b.not(is_excluded);
            frees = b.and(frees, is_allowed);
        }
        excluded.push((buffer, frees));
        control::when(cx, frees, |cx| {
            cx.b.effect(Op::Free { buffer });
            Ok(())
        })?;
    }
    cx.set_scalar_results(op, &owned)
}
