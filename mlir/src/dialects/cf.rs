//! The `cf` dialect, and the terminators of other dialects that mean the same.

use super::branch;
use super::prelude::*;
use crate::lower::{Edge, Jump};
use crate::origin::Origin;
use warpcheck_ir::{FindingKind, Id, Message};

const CONDITIONAL: &str = "$condition clauses , successor($if_true) , successor($if_false)";

pub static OPS: &[OpDef] = &[
    op("cf.assert", "condition", "$condition , $msg", assert),
    branch("cf.br", "values*", "successor($values)", always),
    branch("cf.cond_br", "condition if_true* if_false*", CONDITIONAL, conditional),
    branch("cf.switch", "value default* cases*", "", switch).parsed_by(parse_switch),
    branch("llvm.br", "values*", "successor($values) clauses", always),
    branch(
        "llvm.cond_br",
        "condition if_true* if_false*",
        "$condition clauses , successor($if_true) , successor($if_false) clauses",
        conditional,
    ),
    branch("llvm.switch", "value default* cases*", "", switch).parsed_by(parse_switch),
    branch("llvm.unreachable", "", "", unreachable),
    branch("spirv.Branch", "values*", "successor($values)", always),
    branch(
        "spirv.BranchConditional",
        "condition if_true* if_false*",
        "$condition { $branch_weights }? , successor($if_true) , successor($if_false)",
        conditional,
    ),
    branch("spirv.Switch", "value default* cases*", "", switch).parsed_by(parse_switch),
    branch("spirv.Unreachable", "", "", unreachable),
    branch("ub.unreachable", "", "", unreachable),
    terminator("llvm.return"),
];

fn edge(cx: &Lowering, op: &Operation, successor: usize, operands: &[ValueId]) -> Result<Edge> {
    let &block = op.successors.get(successor).ok_or_else(|| op.invalid("has too few successors"))?;
    Ok(Edge { block: block as usize, args: cx.values.get_all(operands)? })
}

fn always(cx: &mut Lowering, op: &Operation) -> Result<Jump> {
    Ok(Jump { cases: Vec::new(), otherwise: Some(edge(cx, op, 0, &op.operands)?) })
}

fn conditional(cx: &mut Lowering, op: &Operation) -> Result<Jump> {
    let cases = vec![(cx.operands(op).condition("condition")?, edge(cx, op, 0, op.group("if_true"))?)];
    Ok(Jump { cases, otherwise: Some(edge(cx, op, 1, op.group("if_false"))?) })
}

fn unreachable(cx: &mut Lowering, _: &Operation) -> Result<Jump> {
    report_unreachable(&mut cx.b);
    Ok(Jump { cases: Vec::new(), otherwise: None })
}

pub fn report_unreachable(b: &mut Builder) {
    let always = b.bool(true);
    b.check(always, FindingKind::UndefinedBehavior, || Message::text("code that is marked unreachable is reached"));
}

/// `%v : i32, [default: ^a, 1: ^b]` in `cf`, and `%v : i32, ^a [1: ^b]` in `llvm`.
fn parse_switch(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$value : type($value) , { [ default : successor($default) | successor($default) [ }")?;
    let mut values = Vec::new();
    let mut counts = Vec::new();
    while !p.eat("]") {
        p.eat(",");
        values.push(p.integer()?);
        p.expect(":")?;
        let operands = p.successor(state)?;
        counts.push(operands.len() as i64);
        state.add("cases", operands);
    }
    state.set("case_values", Attr::of_ints(values));
    state.set("case_operand_segments", Attr::of_ints(counts));
    p.format(state, "clauses")
}

fn switch(cx: &mut Lowering, op: &Operation) -> Result<Jump> {
    let value = cx.operands(op).scalar("value")?;
    let counts = op.ints("case_operand_segments")?;
    let values_name = if op.attr("literals").is_some() { "literals" } else { "case_values" };
    let values = op.optional_attr(values_name, Attr::ints)?.unwrap_or_default();
    let mut operands = op.group("cases");
    op.require(values.len() == counts.len() && !cx.b.type_of(value).is_float(), "needs an integer for each case")?;
    let mut cases = Vec::new();
    for (i, (case, count)) in values.into_iter().zip(counts).enumerate() {
        let passed = operands.split_off(..count as usize).ok_or_else(|| op.invalid("has too few operands"))?;
        cases.push((cx.b.equals(value, case), edge(cx, op, i + 1, passed)?));
    }
    Ok(Jump { cases, otherwise: Some(edge(cx, op, 0, op.group("default"))?) })
}

fn assert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let holds = cx.operands(op).condition("condition")?;
    let text = op.text("msg")?;
    let failed = cx.b.not(holds);
    control::when(cx, failed, |cx| {
        match cx.execution.level {
            Level::Host => cx.b.print(Message::text(&format!("{text}\n"))),
            _ => print_cuda_line(cx, op, text),
        }
        Ok(())
    })?;
    cx.b.check(failed, FindingKind::Assertion, || Message::text(text));
    Ok(())
}

/// Prints what CUDA prints for each thread that fails an assertion.
fn print_cuda_line(cx: &mut Lowering, op: &Operation, text: &str) {
    const UNKNOWN: &str = "(unknown)";
    let origin = Origin::chain(cx.tree.text, op.span.start as usize).into_iter().next();
    let (file, line) = origin.as_ref().map_or((UNKNOWN, 0), |origin| (&origin.file, origin.line));
    let function = origin.as_ref().and_then(|origin| origin.name.as_deref()).unwrap_or(UNKNOWN);
    let location = Message::escape(&format!("{file}:{line}: {function}"));
    let format =
        format!("{location}: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `{}` failed.\n", Message::escape(text));
    if let Some(launch) = &mut cx.execution.launch {
        launch.diagnostics.insert(op.span);
    }
    let ids = [Id::Workgroup, Id::Thread].map(|id| [0, 1, 2].map(|axis| cx.b.id(id(axis))));
    cx.b.print(Message::new(format, ids.as_flattened()));
}
