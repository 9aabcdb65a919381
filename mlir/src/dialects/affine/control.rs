//! The `affine` dialect's loops and conditions.

use super::min_or_max;
use crate::dialects::prelude::*;
use crate::dialects::{arith, scf};

use crate::syntax::{AffineExpr, AffineMap, AffineSubscripts};
use std::sync::Arc;

pub fn parse_for(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.arguments.push(p.counter()?);
    p.expect("=")?;
    parse_bound(p, state, "lowerBoundMap")?;
    p.expect("to")?;
    parse_bound(p, state, "upperBoundMap")?;
    p.format(state, "{ step $step }? { iter_args assignments($operands) -> types(result) }? region")
}

fn parse_bound(p: &mut Parser, state: &mut OperationState, name: &str) -> Result<()> {
    let map_of = |symbols, result| Attr::Map(Arc::new(AffineMap { dims: 0, symbols, results: vec![result] }));
    if p.sees_number() {
        state.set(name, map_of(0, AffineExpr::Constant(p.integer()?)));
    } else if p.peek() == b'%' {
        state.add("operands", [p.operand()?]);
        state.set(name, map_of(1, AffineExpr::Symbol(0)));
    } else {
        p.format(state, "{ min | max }?")?;
        state.set(name, p.attribute()?);
        p.format(state, "( $operands ) { [ $operands ] }?")?;
    }
    Ok(())
}

/// Applies `map` to as many of `operands` as it takes, and removes those from the list.
fn apply_to_prefix(cx: &mut Lowering, op: &Operation, map: &AffineMap, operands: &mut &[ValueId]) -> Result<Values> {
    let taken = operands.split_off(..map.dims + map.symbols).ok_or_else(|| op.invalid("has too few operands"))?;
    let taken: Values = taken.iter().map(|&id| cx.operands(op).index(id)).collect::<Result<_>>()?;
    indexing::apply_map(&mut cx.b, map, &taken)
}

pub fn lower_for(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut operands = &op.operands[..];
    let mut bound = |name, older_name, pick| {
        let map = op.map(if op.attr(older_name).is_some() { older_name } else { name })?;
        let candidates = apply_to_prefix(cx, op, map, &mut operands)?;
        min_or_max(cx, pick, &candidates)
    };
    let lower = bound("lowerBoundMap", "lower_bound", Binary::MaxS)?;
    let upper = bound("upperBoundMap", "upper_bound", Binary::MinS)?;
    let step = op.optional_attr("step", |step| step.int().filter(|&step| step > 0))?.unwrap_or(1);
    let range = [lower, upper, cx.b.index(step)];
    scf::run_for(cx, op, range, Compare::LtS, operands)
}

pub fn lower_if(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let set = op.required_attr("condition", |attr| if let Attr::Set(set) = attr { Some(set) } else { None })?;
    let operands = cx.operands(op).indices("operands")?;
    let values = indexing::apply_map(&mut cx.b, &set.map, &operands)?;
    let zero = cx.b.index(0);
    let mut condition = cx.b.bool(true);
    for (&value, &is_equality) in values.iter().zip(&set.equalities) {
        let holds = cx.b.compare(if is_equality { Compare::Eq } else { Compare::LeS }, zero, value);
        condition = cx.b.and(condition, holds);
    }
    scf::run_if(cx, op, condition)
}

pub fn parse_parallel(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.arguments = p.list("()", Parser::counter)?;
    for (word, side) in [("=", "lower"), ("to", "upper")] {
        p.expect(word)?;
        let AffineSubscripts { map, operands, group_sizes } = p.affine_subscripts("()")?;
        state.set(&format!("{side}BoundsMap"), Attr::Map(Arc::new(map)));
        state.set(&format!("{side}BoundsGroups"), Attr::of_ints(group_sizes));
        state.add("operands", operands);
    }
    state.set("steps", Attr::of_ints(vec![1; state.arguments.len()]));
    if p.eat("step") {
        state.set("steps", Attr::of_ints(p.list("()", Parser::integer)?));
    }
    if p.eat("reduce") {
        state.set("reductions", Attr::Array(p.list("()", Parser::attribute)?.into()));
    }
    p.format(state, "{ -> types(result) }? region")
}

pub fn lower_parallel(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut operands = &op.operands[..];
    let steps = op.ints("steps")?;
    let mut bounds = |side: &str, pick| {
        let candidates = apply_to_prefix(cx, op, op.map(&format!("{side}BoundsMap"))?, &mut operands)?;
        let mut rest = &candidates[..];
        let groups = op.ints(&format!("{side}BoundsGroups"))?;
        op.require(groups.len() == steps.len(), "needs two bounds and a step for each loop")?;
        let bound = |size| min_or_max(cx, pick, rest.split_off(..size as usize).unwrap_or_default());
        groups.into_iter().map(bound).collect::<Result<Values>>()
    };
    let lower = bounds("lower", Binary::MaxS)?;
    let upper = bounds("upper", Binary::MinS)?;
    let ranges: Vec<_> = (0..steps.len()).map(|i| [lower[i], upper[i], cx.b.index(steps[i])]).collect();

    let mut kinds = Vec::new();
    let mut initial = Vec::new();
    for (kind, result) in op.optional_attr("reductions", Attr::array)?.unwrap_or_default().iter().zip(&op.results) {
        let kind = arith::atomic_kind(op, kind, result.ty.scalar()?)?
            .ok_or_else(|| op.invalid("cannot reduce by `assign`"))?;
        initial.push(constant::filled(cx, &result.ty, &mut |b, ty| arith::identity(b, kind, ty))?);
        kinds.push(kind);
    }
    let results = scf::parallel_nest(cx, op, &ranges, &initial, &mut |cx, counters, totals| {
        let terms = cx.lower_region(op.region(0)?, counters)?;
        control::check_joinable(&cx.b, &totals, &terms)?;
        let mut terms = Val::flatten(&terms).into_iter();
        let mut next = Vec::new();
        for (total, &kind) in totals.iter().zip(&kinds) {
            next.push(total.map(&mut |sum| cx.b.binary(kind, sum, terms.next().unwrap_or(sum))));
        }
        Ok(next)
    })?;
    cx.set_results(op, &results)
}
