//! Applies an op to each element of its operands, whether they are numbers, vectors or tensors.

use super::{FastMath, LoopNest, Lowering, Tensor, Val, arrays, team};
use crate::syntax::{AffineMap, Operation, Type, TypeKind, ValueId};
use warpcheck_ir::{self as ir, Builder, Result, Value, Values};

/// Computes one element of each result from one of each operand. A complex element is two values.
type ElementFn<'a> = dyn FnMut(&mut Builder, &[Value]) -> Result<Values> + 'a;

/// Lowers an op that has `N` operands and one result, none of them complex.
pub fn lower_elementwise<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    element: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    lower_elementwise_on(cx, op, &op.operands, &mut with_arity(op, element))
}

/// [`lower_elementwise`] for an op whose operands may all be indices. See [`lower_integer_elementwise_on`].
pub fn lower_integer_elementwise<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    element: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    lower_integer_elementwise_on(cx, op, &mut with_arity(op, element))
}

fn with_arity<const N: usize>(
    op: &Operation,
    mut element: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> impl FnMut(&mut Builder, &[Value]) -> Result<Values> {
    move |b, args| {
        let args = args.try_into().map_err(|_| op.invalid(format!("needs {N} operands that are numbers")))?;
        Ok(Values::from_elem(element(b, args), 1))
    }
}

/// Lowers an elementwise op whose operands have one type. `element` gets an index in the width of the data layout.
pub fn lower_integer_elementwise_on(cx: &mut Lowering, op: &Operation, element: &mut ElementFn) -> Result<()> {
    let index_type = cx.execution.index_type;
    if index_type == ir::Type::I64 {
        return lower_elementwise_on(cx, op, &op.operands, element);
    }
    let takes_indices = is_narrow_index(cx, cx.operands(op).type_of(0)?);
    lower_elementwise_on(cx, op, &op.operands, &mut |b, args| {
        let narrow = |&arg: &Value| if takes_indices { b.resize(arg, index_type, true) } else { arg };
        let args: Values = args.iter().map(narrow).collect();
        let mut computed = element(b, &args)?;
        for (value, result) in computed.iter_mut().zip(&op.results) {
            if matches!(result.ty.element().kind(), TypeKind::Index) {
                *value = wrap_index(b, *value, index_type);
            }
        }
        Ok(computed)
    })
}

/// Whether `ty` holds indices, and those have fewer than 64 bits.
pub(super) fn is_narrow_index(cx: &Lowering, ty: &Type) -> bool {
    cx.execution.index_type != ir::Type::I64 && matches!(ty.element().kind(), TypeKind::Index)
}

/// An integer cut to `index_type`, and sign-extended to an `i64`.
pub(super) fn wrap_index(b: &mut Builder, value: Value, index_type: ir::Type) -> Value {
    let narrow = b.resize(value, index_type, true);
    b.resize(narrow, ir::Type::I64, true)
}

/// Lowers any elementwise op. An operand that has no shape is broadcast.
pub fn lower_elementwise_on(
    cx: &mut Lowering,
    op: &Operation,
    operands: &[ValueId],
    element: &mut ElementFn,
) -> Result<()> {
    let Some(fast_math) = FastMath::of(op) else { return on_any_operands(cx, op, operands, element) };
    // The flags of a select say nothing of the operand that it drops.
    let is_select = op.name.ends_with(".select");
    on_any_operands(cx, op, operands, &mut |b, args| {
        let tested = if is_select { &[] } else { args };
        Ok(element(b, args)?.into_iter().map(|result| fast_math.apply(b, tested, result)).collect())
    })
}

fn on_any_operands(cx: &mut Lowering, op: &Operation, operands: &[ValueId], element: &mut ElementFn) -> Result<()> {
    let result = op.result_type()?;
    if operands.iter().any(|&id| matches!(cx.values.get(id), Ok(Val::Tensor(_)))) {
        return on_tensors(cx, op, operands, element);
    }
    let gives_pointer = matches!(result.kind(), TypeKind::Pointer { .. });
    if let Some(team) = team::current(cx)
        && (result.is_tensor() || gives_pointer)
    {
        return on_registers(cx, op, operands, team, element);
    }
    let mut inputs = Vec::with_capacity(operands.len());
    for &id in operands {
        let ty = cx.values.type_of(id)?;
        op.require(ty.shaped().is_none() || ty.shape() == result.shape(), "needs operands of its result's shape")?;
        let Val::Scalars(values) = cx.values.get(id)? else {
            return Err(op.unsupported(format!("on `{ty}`")));
        };
        inputs.push((values, scalars_per_element(ty)));
    }
    let mut outputs = vec![Vec::new(); op.results.len()];
    for i in 0..cx.budget.scalar_count(result)? / scalars_per_element(result) {
        let mut args = Values::new();
        for (values, width) in &inputs {
            // The remainder makes a scalar operand repeat.
            let start = i * width % values.len();
            args.extend_from_slice(&values[start..start + width]);
        }
        let mut computed = element(&mut cx.b, &args)?.into_iter();
        for (output, result) in outputs.iter_mut().zip(&op.results) {
            output.extend(computed.by_ref().take(scalars_per_element(&result.ty)));
        }
    }
    let results: Vec<Val> = outputs.into_iter().map(Val::from).collect();
    cx.set_results(op, &results)
}

/// For tensors that are spread over a team, and for pointers.
fn on_registers(
    cx: &mut Lowering,
    op: &Operation,
    operands: &[ValueId],
    team: team::Team,
    element: &mut ElementFn,
) -> Result<()> {
    let shape = op.result_type()?.shape();
    let mut inputs = Vec::new();
    for &id in operands {
        let ty = cx.values.type_of(id)?;
        op.require(!ty.is_tensor() || ty.shape() == shape, "needs operands of its result's shape")?;
        inputs.push(cx.values.get(id)?);
    }
    let mut outputs = vec![Vec::new(); op.results.len()];
    for register in 0..team.registers(team::element_count(shape)?) {
        let mut args = Values::new();
        for input in &inputs {
            match input {
                Val::Aggregate(registers) => args.extend(registers[register % registers.len()].ir_values()),
                scalar => args.extend(scalar.ir_values()),
            }
        }
        let mut computed = element(&mut cx.b, &args)?.into_iter();
        for (output, result) in outputs.iter_mut().zip(&op.results) {
            let values: Values = computed.by_ref().take(team::width(result.ty.element())).collect();
            output.push(team::element(&values));
        }
    }
    let result = |mut registers: Vec<Val>| {
        if op.results[0].ty.is_tensor() { Val::Aggregate(registers.into()) } else { registers.remove(0) }
    };
    cx.set_results(op, &outputs.into_iter().map(result).collect::<Vec<_>>())
}

fn on_tensors(cx: &mut Lowering, op: &Operation, operands: &[ValueId], element: &mut ElementFn) -> Result<()> {
    let inputs = arrays::operands(cx, op, operands)?;
    let sizes = inputs.iter().map(|input| input.sizes.clone()).max_by_key(Values::len).unwrap_or_default();
    let mut compute = |b: &mut Builder, args: &[Values]| -> Result<Vec<Values>> {
        let mut computed = element(b, &args.concat())?.into_iter();
        Ok(op.results.iter().map(|result| computed.by_ref().take(scalars_per_element(&result.ty)).collect()).collect())
    };
    let element_types = op.results.iter().map(|result| result.ty.element());
    let splats: Option<Vec<Values>> = inputs.iter().map(|input| input.as_splat().map(Values::from)).collect();
    let results = if let Some(splats) = splats {
        let values = compute(&mut cx.b, &splats)?;
        element_types.zip(values).map(|(ty, value)| Tensor::splat(ty, &sizes, &value)).collect()
    } else {
        let with_map = |array: Tensor| {
            let map = AffineMap { dims: sizes.len(), ..AffineMap::identity(array.rank()) };
            (array, map)
        };
        let nest = LoopNest {
            sizes: sizes.clone(),
            inputs: inputs.into_iter().map(with_map).collect(),
            outputs: element_types.map(|ty| with_map(Tensor::undefined(ty, &sizes))).collect(),
        };
        arrays::check_extents(cx, op, &nest)?;
        nest.lower(cx, |cx, _, args| compute(&mut cx.b, &args[..operands.len()]))?
    };
    let results: Vec<Val> = results.into_iter().map(Val::from).collect();
    cx.set_results(op, &results)
}

fn scalars_per_element(ty: &Type) -> usize {
    if matches!(ty.element().kind(), TypeKind::Complex(_)) { 2 } else { 1 }
}
