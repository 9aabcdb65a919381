//! The `scf` dialect, but for `scf.forall`.

use super::prelude::*;
use crate::syntax::Region;

const WHILE: &str = "{ assignments($inits) }? : functional region do region";

pub static OPS: &[OpDef] = &[
    custom("scf.for", "lower upper step inits*", parse_for, lower_for),
    op("scf.if", "condition", "$condition { -> types(result) }? region { else region }?", |cx, op| {
        run_if(cx, op, cx.condition(op, 0)?)
    }),
    op("scf.while", "inits*", WHILE, lower_while),
    terminator("scf.condition").written("condition values*", "( $condition ) { $values : types($values) }?"),
    op("scf.execute_region", "", "{ -> types(result) }? ?no_inline region", execute_region),
    custom("scf.index_switch", "value", parse_switch, lower_switch),
    custom("scf.parallel", "lower* upper* steps* inits*", parse_parallel, lower_parallel),
    terminator("scf.reduce")
        .written("values*", "{ ( $values { : types($values) }? ) }? { : type }? { region | , region }*"),
    terminator("scf.reduce.return"),
    terminator("scf.yield"),
];

fn parse_for(p: &mut Parser, draft: &mut Draft) -> Result<()> {
    p.format(draft, "?unsigned:unsignedCmp")?;
    draft.arguments.push(p.counter()?);
    p.format(draft, "= $lower to $upper step $step { iter_args assignments($inits) -> types(result) }?")?;
    if p.eat(":") {
        draft.arguments[0].ty = p.ty()?;
    }
    p.check_types(&draft.group("inits"), &draft.result_types)?;
    draft.arguments[1..].iter_mut().zip(&draft.result_types).for_each(|(argument, ty)| argument.ty = ty.clone());
    p.format(draft, "region")
}

fn lower_for(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = cx.type_of(op, "lower")?.scalar()?;
    op.require(!ty.is_float(), "counts with an index or an integer")?;
    let range = [cx.typed(op, "lower", ty)?, cx.typed(op, "upper", ty)?, cx.typed(op, "step", ty)?];
    run_for(cx, op, range, if op.flag("unsignedCmp") { Compare::LtU } else { Compare::LtS }, op.group("inits"))
}

/// Lowers a counted loop whose region takes the counter and the carried values.
pub fn run_for(cx: &mut Lowering, op: &Operation, range: [Value; 3], test: Compare, inits: &[ValueId]) -> Result<()> {
    let initial = cx.take_all(op, inits)?;
    let initial = cx.settle_all(op, inits, initial)?;
    let results = cx.counted_loop(range, test, &initial, |cx, counter, mut carried| {
        carried.insert(0, counter.into());
        cx.region(op.region(0)?, &carried)
    })?;
    cx.give_all(op, &results)
}

/// Lowers an op that runs its first region where `condition` holds, and its second elsewhere.
pub fn run_if(cx: &mut Lowering, op: &Operation, condition: Value) -> Result<()> {
    let results = cx.branch(condition, |cx, holds| {
        cx.region(op.regions.get(usize::from(!holds)).unwrap_or(&Region::default()), &[])
    })?;
    cx.give_all(op, &results)
}

fn lower_while(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let head = |cx: &mut Lowering, carried: Vec<Val>| {
        let [block] = &op.region(0)?.blocks[..] else { return Err(op.invalid("needs one block in its first region")) };
        let end = cx.block(block, &carried)?.filter(|end| &*end.name == "scf.condition");
        let end = end.ok_or_else(|| op.invalid("needs an `scf.condition` at the end of its first region"))?;
        let passed = (cx.condition(end, "condition")?, cx.all(end.group("values"))?);
        cx.release(end);
        Ok(passed)
    };
    let initial = cx.take_all(op, &op.operands)?;
    let initial = cx.settle_all(op, &op.operands, initial)?;
    let results = cx.while_loop(&initial, head, |cx, passed| cx.region(op.region(1)?, passed))?;
    cx.give_all(op, &results)
}

pub fn execute_region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let results = cx.region(op.region(0)?, &[])?;
    cx.give_all(op, &results)
}

fn parse_switch(p: &mut Parser, draft: &mut Draft) -> Result<()> {
    p.format(draft, "$value { -> types(result) }?")?;
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.region(draft)?;
    }
    draft.set("cases", Attr::of_ints(cases));
    p.format(draft, "default region")?;
    // Generic form has the default first.
    draft.regions.rotate_right(1);
    Ok(())
}

fn lower_switch(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let cases = op.ints("cases")?;
    op.require(op.regions.len() == cases.len() + 1, "needs a region for each case, and a default")?;
    let mut taken = cx.b.index(0);
    for (region, &case) in (1..).zip(&cases) {
        let (matches, region) = (cx.b.equals(cx.index(op, 0)?, case), cx.b.index(region));
        taken = cx.b.select(matches, region, taken);
    }
    let results = run_one_of(cx, &op.regions, 0, taken)?;
    cx.give_all(op, &results)
}

/// Runs the region numbered `taken`, where `regions` are numbered from `first`. Halving keeps the nesting shallow.
fn run_one_of(cx: &mut Lowering, regions: &[Region], first: usize, taken: Value) -> Result<Vec<Val>> {
    if let [only] = regions {
        return cx.region(only, &[]);
    }
    let (low, high) = regions.split_at(regions.len() / 2);
    let middle = cx.b.index((first + low.len()) as i64);
    let is_low = cx.b.compare(Compare::LtS, taken, middle);
    cx.branch(is_low, |cx, is_low| {
        if is_low { run_one_of(cx, low, first, taken) } else { run_one_of(cx, high, first + low.len(), taken) }
    })
}

fn parse_parallel(p: &mut Parser, draft: &mut Draft) -> Result<()> {
    draft.arguments = p.list("()", Parser::counter)?;
    p.format(draft, "= ( $lower ) to ( $upper ) step ( $steps ) { init ( $inits ) }? { -> types(result) }? region")
}

/// Any order of the iterations is right, so they run one after another.
fn lower_parallel(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let [lower, upper, steps] = [cx.indices(op, "lower")?, cx.indices(op, "upper")?, cx.indices(op, "steps")?];
    op.require(lower.len() == upper.len() && lower.len() == steps.len(), "needs two bounds and a step for each loop")?;
    let [block] = &op.region(0)?.blocks[..] else { return Err(op.invalid("needs one block")) };
    let ranges: Vec<_> = (0..lower.len()).map(|i| [lower[i], upper[i], steps[i]]).collect();
    let results = loop_nest(cx, &ranges, &[], &cx.all(op.group("inits"))?, &mut |cx, counters, totals| {
        // Before LLVM 18, each value has an `scf.reduce` of its own, anywhere in the block.
        let is_reduce = |op: &&Operation| &*op.name == "scf.reduce" && op.unreadable.is_none();
        cx.bind_all(&block.args, counters)?;
        let mut others = block.ops.iter().filter(|op| !is_reduce(op) && &*op.name != "scf.yield");
        others.try_for_each(|op| cx.operation(op))?;
        let reductions =
            block.ops.iter().filter(is_reduce).flat_map(|reduce| reduce.operands.iter().zip(&reduce.regions));
        op.require(reductions.clone().count() == totals.len(), "needs a reduction for each result")?;
        let mut next = Vec::new();
        for ((&term, region), total) in reductions.zip(totals) {
            next.extend(cx.region(region, &[total, cx.value(term)?])?);
        }
        Ok(next)
    })?;
    cx.give_all(op, &results)
}

/// Takes the counters and the carried values, and gives those of the next turn.
pub type NestBody<'a> = dyn FnMut(&mut Lowering, &[Val], Vec<Val>) -> Result<Vec<Val>> + 'a;

/// A loop for each of `ranges`, within loops whose counters are `outer`.
pub fn loop_nest(
    cx: &mut Lowering,
    ranges: &[[Value; 3]],
    outer: &[Val],
    initial: &[Val],
    body: &mut NestBody,
) -> Result<Vec<Val>> {
    cx.nested(|cx| match ranges.split_first() {
        None => body(cx, outer, initial.to_vec()),
        Some((&range, inner)) => cx.counted_loop(range, Compare::LtS, initial, |cx, counter, carried| {
            loop_nest(cx, inner, &[outer, &[counter.into()]].concat(), &carried, body)
        }),
    })
}
