//! Inline assembly: binds its operands by their constraints, and runs it as PTX or as AMD's.

use super::hardware::{barrier, packed};
use super::llvm::pointer;
use super::prelude::*;
use super::ptx;
use ir::Vendor;

/// An operand of the assembly, with its type.
pub type Input<'t> = (Val, &'t Type);

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let result_type = op.results.first().map(|result| &result.ty);
    let output_types = match result_type.map(Type::kind) {
        Some(TypeKind::Struct { fields, .. }) => fields.iter().collect(),
        Some(TypeKind::Other(_)) => Vec::new(),
        _ => Vec::from_iter(result_type),
    };
    let input = |&id: &ValueId| Ok((cx.values.get(id)?, cx.values.type_of(id)?));
    let inputs = op.operands.iter().map(input).collect::<Result<Vec<_>>>()?;
    let vals = run(cx, op, &inputs, &output_types)?;
    match result_type.map(Type::kind) {
        Some(TypeKind::Struct { .. }) => cx.set_result(op, Val::Aggregate(vals.into())),
        // MLIR may give assembly with no outputs a result of type `!llvm.void`.
        Some(TypeKind::Other(_)) => cx.set_result(op, Val::Token),
        _ => cx.set_results(op, &vals),
    }
}

/// Runs the op's `asm_string` once, under its `constraints`.
pub fn run(cx: &mut Lowering, op: &Operation, inputs: &[Input], output_types: &[&Type]) -> Result<Vec<Val>> {
    let text = op.text("asm_string")?;
    let constraints = op.optional_attr("constraints", Attr::text)?.unwrap_or_default();
    let mut constraints: Vec<&str> = constraints.split(',').map(str::trim).collect();
    // A clobber, such as `~{memory}`, has no operand.
    constraints.retain(|constraint| !constraint.is_empty() && !constraint.starts_with('~'));
    let (outputs, input_constraints): (Vec<&str>, Vec<&str>) =
        constraints.iter().partition(|constraint| constraint.starts_with('='));
    if output_types.len() != outputs.len() || input_constraints.len() != inputs.len() {
        return Err(op.unsupported("with constraints that are not one for each operand and each result"));
    }
    // An input whose constraint is a number starts out in that output's register.
    let mut tied = vec![None; outputs.len()];
    for (constraint, input) in input_constraints.iter().zip(inputs) {
        if let Some(result) = constraint.parse().ok().and_then(|output: usize| tied.get_mut(output)) {
            *result = Some(input);
        }
    }
    if !is_for_amd(cx, text, &constraints) {
        return lower_ptx(cx, op, inputs, &outputs, output_types, &tied);
    }
    barrier::assembly(cx, op, text)?;
    tied.iter().map(|input| Ok(input.ok_or_else(|| op.unsupported("with a result"))?.0.clone())).collect()
}

fn is_for_amd(cx: &Lowering, text: &str, constraints: &[&str]) -> bool {
    let has_amd_register = constraints.iter().any(|constraint| constraint.ends_with(['v', 's', 'a']));
    let has_amd_opcode =
        [";", "s_", "v_", "ds_", "buffer_", "global_"].iter().any(|prefix| text.trim_start().starts_with(prefix));
    cx.execution.target.map_or(has_amd_register || has_amd_opcode, |target| target.vendor == Vendor::Amd)
}

fn lower_ptx(
    cx: &mut Lowering,
    op: &Operation,
    inputs: &[Input],
    outputs: &[&str],
    types: &[&Type],
    tied: &[Option<&Input>],
) -> Result<Vec<Val>> {
    let mut registers = Vec::new();
    for ((constraint, ty), tied) in outputs.iter().zip(types).zip(tied) {
        let register_type = register_type(op, constraint, ty)?;
        registers.push(match tied {
            Some(input) => in_register(cx, op, input).map(|value| cx.b.bits(value, 0, register_type))?,
            None => cx.b.poison(register_type),
        });
    }
    for input in inputs {
        registers.push(in_register(cx, op, input)?);
    }
    let registers = ptx::run(cx, op, op.text("asm_string")?, registers)?;
    types.iter().zip(registers).map(|(ty, register)| from_register(cx, register, ty)).collect()
}

fn register_type(op: &Operation, constraint: &str, ty: &Type) -> Result<ir::Type> {
    Ok(match constraint.trim_start_matches(['=', '&']) {
        "b" => ir::Type::BOOL,
        "c" | "h" => ir::Type::I16,
        // A value of 64 bits gets a register that holds it.
        "r" | "f" if ty.scalar().is_ok_and(|scalar| scalar.bits() == 64) => ir::Type::I64,
        "r" | "f" => ir::Type::I32,
        "l" | "d" | "N" => ir::Type::I64,
        _ => return Err(op.unsupported(format!("with the constraint `{constraint}`"))),
    })
}

/// An operand's bits, as an integer.
fn in_register(cx: &mut Lowering, op: &Operation, (val, ty): &Input) -> Result<Value> {
    let values = match val {
        Val::Pointer(pointer) => return Ok(pointer::address_of(cx, *pointer, ty)),
        Val::Scalars(values) => values,
        _ => return Err(op.unsupported(format!("with an operand of type `{ty}`"))),
    };
    let bits: u32 = values.iter().map(|&value| cx.b.type_of(value).bits()).sum();
    if !(1..=64).contains(&bits) {
        return Err(op.unsupported("with an operand of more than 64 bits"));
    }
    Ok(cx.b.concat(values, ir::Type::Int(bits as u8)))
}

fn from_register(cx: &mut Lowering, register: Value, ty: &Type) -> Result<Val> {
    if pointer::space_of(ty).is_some() {
        return pointer::pointer_at(cx, register, ty).map(Val::from);
    }
    let mut values = packed::reinterpret_bits(&mut cx.b, &[register], ty.scalar()?);
    values.truncate(cx.budget.scalar_count(ty)?);
    Ok(values.into())
}
