//! The `scf` dialect, except for `scf.forall`.

use super::prelude::*;
use crate::lower::Dataflow;
use crate::lower::vector::canonicalize_all;
use crate::syntax::Region;

const SIGNEDNESS: &str = "?unsigned:unsignedCmp";
const WHILE: &str = "{ assignments($inits) }? : functional region do region";

pub static OPS: &[OpDef] = &[
    custom("scf.for", "lower upper step inits*", parse_for, lower_for),
    op("scf.if", "condition", "$condition { -> types(result) }? region { else region }?", lower_if)
        .with_dataflow(Dataflow::ExclusiveRegions),
    op("scf.while", "inits*", WHILE, lower_while),
    terminator("scf.condition").with_format("condition values*", "( $condition ) { $values : types($values) }?"),
    op("scf.execute_region", "", "{ -> types(result) }? ?no_inline region", execute_region),
    custom("scf.index_switch", "value", parse_switch, lower_switch),
    custom("scf.parallel", "lower* upper* steps* inits*", parse_parallel, lower_parallel),
    terminator("scf.reduce")
        .with_format("values*", "{ ( $values { : types($values) }? ) }? { : type }? { region | , region }*"),
    terminator("scf.reduce.return"),
    terminator("scf.yield"),
];

fn parse_for(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, SIGNEDNESS)?;
    state.arguments.push(p.counter()?);
    p.format(state, "= $lower to $upper step $step { iter_args assignments($inits) -> types(result) }?")?;
    if p.eat(":") {
        state.arguments[0].ty = p.ty()?;
    }
    p.check_types(&state.group("inits"), &state.result_types)?;
    for (argument, ty) in state.arguments[1..].iter_mut().zip(&state.result_types) {
        argument.ty = ty.clone();
    }
    p.format(state, "region")
}

fn lower_for(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = cx.operands(op).type_of("lower")?.scalar()?;
    op.require(!ty.is_float(), "counts with an index or an integer")?;
    let range =
        [cx.operands(op).typed("lower", ty)?, cx.operands(op).typed("upper", ty)?, cx.operands(op).typed("step", ty)?];
    run_for(cx, op, range, loop_test(op), op.group("inits"))
}

fn loop_test(op: &Operation) -> Compare {
    if op.flag("unsignedCmp") { Compare::LtU } else { Compare::LtS }
}

/// Lowers a counted loop whose region takes the counter and the carried values.
pub fn run_for(cx: &mut Lowering, op: &Operation, range: [Value; 3], test: Compare, inits: &[ValueId]) -> Result<()> {
    let initial = arrays::consume_operands(cx, op, inits)?;
    let initial = canonicalize_all(cx, inits, initial)?;
    let results = control::counted_loop(cx, range, test, &initial, |cx, counter, mut carried| {
        carried.insert(0, counter.into());
        cx.lower_region(op.region(0)?, &carried)
    })?;
    cx.set_results(op, &results)
}

pub fn lower_if(cx: &mut Lowering, op: &Operation) -> Result<()> {
    run_if(cx, op, cx.operands(op).condition(0)?)
}

/// Lowers an op that runs its first region where `condition` holds, and its second elsewhere.
pub fn run_if(cx: &mut Lowering, op: &Operation, condition: Value) -> Result<()> {
    let results = control::branch(cx, condition, |cx, holds| {
        cx.lower_region(op.regions.get(usize::from(!holds)).unwrap_or(&Region::default()), &[])
    })?;
    cx.set_results(op, &results)
}

fn lower_while(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let head = |cx: &mut Lowering, carried: Vec<Val>| {
        let [block] = &op.region(0)?.blocks[..] else { return Err(op.invalid("needs one block in its first region")) };
        let end = cx.lower_block(block, &carried)?.filter(|end| &*end.name == "scf.condition");
        let end = end.ok_or_else(|| op.invalid("needs an `scf.condition` at the end of its first region"))?;
        let condition = cx.operands(end).condition("condition")?;
        let forwarded = cx.values.get_all(end.group("values"))?;
        cx.release_operands(end);
        Ok((condition, forwarded))
    };
    let initial = arrays::consume_operands(cx, op, &op.operands)?;
    let initial = canonicalize_all(cx, &op.operands, initial)?;
    let results = control::while_loop(cx, &initial, head, |cx, passed| cx.lower_region(op.region(1)?, passed))?;
    cx.set_results(op, &results)
}

pub fn execute_region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let results = cx.lower_region(op.region(0)?, &[])?;
    cx.set_results(op, &results)
}

fn parse_switch(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$value { -> types(result) }?")?;
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.region(state)?;
    }
    state.set("cases", Attr::of_ints(cases));
    p.format(state, "default region")?;
    // Generic form has the default first.
    state.regions.rotate_right(1);
    Ok(())
}

fn lower_switch(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let cases = op.ints("cases")?;
    op.require(op.regions.len() == cases.len() + 1, "needs a region for each case, and a default")?;
    let mut taken = cx.b.index(0);
    for (region, &case) in (1..).zip(&cases) {
        let matches = cx.b.equals(cx.operands(op).index(0)?, case);
        let region = cx.b.index(region);
        taken = cx.b.select(matches, region, taken);
    }
    let results = run_one_of(cx, &op.regions, 0, taken)?;
    cx.set_results(op, &results)
}

/// Runs the region numbered `taken`, where `regions` are numbered from `first`. Halving keeps the nesting shallow.
fn run_one_of(cx: &mut Lowering, regions: &[Region], first: usize, taken: Value) -> Result<Vec<Val>> {
    if let [only] = regions {
        return cx.lower_region(only, &[]);
    }
    let (low, high) = regions.split_at(regions.len() / 2);
    let middle = cx.b.index((first + low.len()) as i64);
    let is_low = cx.b.compare(Compare::LtS, taken, middle);
    control::branch(cx, is_low, |cx, is_low| {
        if is_low { run_one_of(cx, low, first, taken) } else { run_one_of(cx, high, first + low.len(), taken) }
    })
}

fn parse_parallel(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, SIGNEDNESS)?;
    state.arguments = p.list("()", Parser::counter)?;
    p.format(state, "= ( $lower ) to ( $upper ) step ( $steps ) { init ( $inits ) }? { -> types(result) }? region")
}

/// The iterations run one after another, as tasks.
fn lower_parallel(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lower = cx.operands(op).indices("lower")?;
    let upper = cx.operands(op).indices("upper")?;
    let steps = cx.operands(op).indices("steps")?;
    op.require(lower.len() == upper.len() && lower.len() == steps.len(), "needs two bounds and a step for each loop")?;
    let [block] = &op.region(0)?.blocks[..] else { return Err(op.invalid("needs one block")) };
    let ranges: Vec<_> = (0..lower.len()).map(|i| [lower[i], upper[i], steps[i]]).collect();
    let initial = cx.values.get_all(op.group("inits"))?;
    let results = parallel_nest(cx, op, &ranges, &initial, &mut |cx, counters, totals| {
        // Before LLVM 18, each value has an `scf.reduce` of its own, anywhere in the block.
        let is_reduce = |op: &&Operation| &*op.name == "scf.reduce" && op.unreadable.is_none();
        cx.bind_arguments(block, counters)?;
        let others = block.ops.iter().filter(|op| !is_reduce(op) && &*op.name != "scf.yield");
        for op in others {
            cx.lower_op(op)?;
        }
        let reductions =
            block.ops.iter().filter(is_reduce).flat_map(|reduce| reduce.operands.iter().zip(&reduce.regions));
        op.require(reductions.clone().count() == totals.len(), "needs a reduction for each result")?;
        let mut next = Vec::new();
        for ((&term, region), total) in reductions.zip(totals) {
            next.extend(cx.lower_region(region, &[total, cx.values.get(term)?])?);
        }
        Ok(next)
    })?;
    cx.set_results(op, &results)
}

/// Takes the counters and the carried values, and returns those of the next iteration.
pub type NestBody<'a> = dyn FnMut(&mut Lowering, &[Val], Vec<Val>) -> Result<Vec<Val>> + 'a;

/// Lowers the parallel loop `op` as a serial one for each of `ranges`, whose iterations must not race.
pub fn parallel_nest(
    cx: &mut Lowering,
    op: &Operation,
    ranges: &[[Value; 3]],
    initial: &[Val],
    body: &mut NestBody,
) -> Result<Vec<Val>> {
    let iterations = tasks::Iterations::concurrent(&mut cx.b);
    iterations.all(cx, |cx| {
        loop_nest(cx, loop_test(op), ranges, &[], initial, &mut |cx, counters, totals| {
            iterations.one(cx, |cx| body(cx, counters, totals))
        })
    })
}

/// A loop for each of `ranges`, within loops whose counters are `outer`.
fn loop_nest(
    cx: &mut Lowering,
    test: Compare,
    ranges: &[[Value; 3]],
    outer: &[Val],
    initial: &[Val],
    body: &mut NestBody,
) -> Result<Vec<Val>> {
    cx.nested(|cx| match ranges.split_first() {
        None => body(cx, outer, initial.to_vec()),
        Some((&range, inner)) => control::counted_loop(cx, range, test, initial, |cx, counter, carried| {
            loop_nest(cx, test, inner, &[outer, &[counter.into()]].concat(), &carried, body)
        }),
    })
}
