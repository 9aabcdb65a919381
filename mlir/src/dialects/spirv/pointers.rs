//! Access chains.

use super::integer_operand;
use super::layout::{self, Layout};
use super::types::PointerType;
use crate::dialects::prelude::*;
use crate::syntax::SpirvKind;
use rustc_hash::FxHashMap;

const fn chain(name: &'static str) -> OpDef {
    custom(name, "base indices*", parse_chain, access_chain)
}

pub static OPS: &[OpDef] = &[
    chain("spirv.AccessChain"),
    chain("spirv.InBoundsAccessChain"),
    chain("spirv.PtrAccessChain"),
    chain("spirv.InBoundsPtrAccessChain"),
];

fn parse_chain(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$base [ $indices ] : type($base) { , types($indices) }?")?;
    if !p.eat("->") {
        return Err(Error::unsupported("warpcheck cannot read an access chain that does not state its result's type")
            .hint("older versions of MLIR state it in generic form: print with --mlir-print-op-generic"));
    }
    p.format(state, "type(result)")
}

/// An index into an array or a vector of a known length.
#[derive(Clone, Copy)]
struct Bound {
    index: Value,
    length: u64,
}

/// The bounds of one access chain. They are checked where the pointer is used, and not where it is made, because a
/// compiler may hoist a chain out of the branch that guards its use.
#[derive(Clone)]
struct ChainBounds {
    /// The offset that the chain gave. If the pointer has since passed through a phi, its indices are out of scope.
    offset: Value,
    bounds: Vec<Bound>,
}

/// By the chain's result.
#[derive(Default)]
struct Chains(FxHashMap<ValueId, ChainBounds>);

fn bounds_of(cx: &Lowering, id: ValueId, pointer: Pointer) -> Vec<Bound> {
    let chain = cx.dialect_state.get().and_then(|Chains(chains)| chains.get(&id));
    chain.filter(|chain| chain.offset == pointer.offset).map(|chain| chain.bounds.clone()).unwrap_or_default()
}

/// Reports each index on the way to the pointer `id` that lies outside its array or its vector.
pub fn check_indices(cx: &mut Lowering, id: ValueId, pointer: Pointer) {
    for (dimension, Bound { index, length }) in bounds_of(cx, id, pointer).into_iter().enumerate() {
        let length = cx.b.index(length as i64);
        indexing::check_bound(&mut cx.b, dimension, index, length, None);
    }
}

/// The global variable that the pointer `id` plainly points into.
pub fn root_variable<'m>(cx: &Lowering<'m>, mut id: ValueId) -> Option<&'m Operation> {
    for _ in 0..cx.budget.limits.nesting {
        let op = cx.values.defining_op(id)?;
        if &*op.name == "spirv.mlir.addressof" {
            return call::resolve(cx, op, "variable").ok().map(|symbol| symbol.op);
        }
        id = *op.operands.first().filter(|_| op.name.ends_with("AccessChain") || &*op.name == "spirv.Bitcast")?;
    }
    None
}

/// Whether the current module's pointers are addresses, with which an index may run on into the next array.
fn has_physical_addressing(cx: &Lowering) -> bool {
    let parents = cx.calls.current().map_or(&[][..], |function| &function.parents);
    let model = parents.iter().find_map(|parent| parent.attr("addressing_model")?.keyword());
    matches!(model, Some("Physical32" | "Physical64"))
}

fn access_chain(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let base_type = PointerType::of(cx.operands(op).type_of("base")?);
    let base_type = base_type.ok_or_else(|| cx.operands(op).mistyped("base", "a pointer"))?;
    let mut pointer = cx.operands(op).pointer("base")?;
    let mut bounds = bounds_of(cx, op.operands[0], pointer);
    let mut ty = base_type.pointee;
    for (position, &id) in op.group("indices").iter().enumerate() {
        let index = integer_operand(cx, op, id, true)?;
        let bytes = if position == 0 && op.name.ends_with("PtrAccessChain") {
            // The first index steps over whole pointees, from wherever the base is.
            bounds.clear();
            let stride = Layout::of(cx, op, ty)?.stride(op, None)?;
            cx.b.with_constant(Binary::Mul, index, stride as i64)
        } else {
            let step = Step::of(cx, op, ty, index)?;
            bounds.extend(step.length.map(|length| Bound { index, length }));
            ty = step.ty;
            step.bytes
        };
        pointer = pointer.advanced(&mut cx.b, bytes);
    }
    let result = PointerType::of_result(op)?;
    let agrees = result.pointee == ty && result.storage_class == base_type.storage_class;
    op.require(agrees, &format!("gives a pointer to `{ty}` in the storage class of its base"))?;
    if !has_physical_addressing(cx) {
        let Chains(chains) = cx.dialect_state.get_or_default();
        chains.insert(op.results[0].id, ChainBounds { offset: pointer.offset, bounds });
    }
    cx.set_result(op, pointer)
}

/// What one index of a chain selects.
struct Step<'a> {
    ty: &'a Type,
    bytes: Value,
    /// The bound of the index, if the type states one and the index may break it.
    length: Option<u64>,
}

impl<'a> Step<'a> {
    fn of(cx: &mut Lowering, op: &Operation, composite: &'a Type, index: Value) -> Result<Step<'a>> {
        let element_step = |cx: &mut Lowering, ty: &'a Type, stride: Option<u64>, length: Option<u64>| {
            let stride = Layout::of(cx, op, ty)?.stride(op, stride)?;
            Ok(Step { ty, bytes: cx.b.with_constant(Binary::Mul, index, stride as i64), length })
        };
        match (composite.spirv(), composite.shape()) {
            (Some(SpirvKind::Struct { .. }), _) => {
                let members = layout::parts(cx, op, composite)?.unwrap_or_default();
                let member = cx.b.as_constant(index).and_then(|number| members.get(number as usize));
                let member =
                    member.ok_or_else(|| op.invalid(format!("needs the number of a member of `{composite}`")))?;
                Ok(Step { ty: member.ty, bytes: cx.b.index(member.offset as i64), length: None })
            }
            (Some(SpirvKind::Array { length, element, stride }), _) => element_step(cx, element, *stride, *length),
            (Some(SpirvKind::CooperativeMatrix { element, .. }), _) => element_step(cx, element, None, None),
            (None, &[length]) => element_step(cx, composite.element(), None, Some(length as u64)),
            _ => Err(op.invalid(format!("has an index into `{composite}`, which has no parts"))),
        }
    }
}
