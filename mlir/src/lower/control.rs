//! Structured branches and loops whose results are [`Val`]s of any kind.

use super::tensor::{carry, liveness};
use super::{Lowering, Val};
use warpcheck_ir::{self as ir, Builder, Compare, Error, Result, Value, Values};

/// The body of a loop nest. It takes the induction variables.
pub type LoopBody<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value]) -> Result<()> + 'a;

/// A block that is not yet part of a branch or a loop. Its results are `yielded`, flattened.
pub(super) struct DetachedBlock {
    pub block: ir::Block,
    pub yielded: Vec<Val>,
}

pub(super) fn detached<'m>(
    cx: &mut Lowering<'m>,
    body: impl FnOnce(&mut Lowering<'m>) -> Result<Vec<Val>>,
) -> Result<DetachedBlock> {
    cx.b.begin_block();
    let yielded = body(cx)?;
    Ok(DetachedBlock { block: cx.b.end_block(&Val::flatten(&yielded)), yielded })
}

/// Lowers `arm(true)` where `condition` holds and `arm(false)` elsewhere. An arm that cannot be taken is left out.
pub fn branch<'m>(
    cx: &mut Lowering<'m>,
    condition: Value,
    mut arm: impl FnMut(&mut Lowering<'m>, bool) -> Result<Vec<Val>>,
) -> Result<Vec<Val>> {
    if let Some(holds) = cx.b.as_constant(condition) {
        return arm(cx, holds != 0);
    }
    let mut then = liveness::first_arm(cx, |cx| detached(cx, |cx| arm(cx, true)))?;
    let mut otherwise = detached(cx, |cx| arm(cx, false))?;
    let as_memrefs = carry::join_arms(cx, &mut then, &mut otherwise)?;
    check_joinable(&cx.b, &then.yielded, &otherwise.yielded)?;
    let results = cx.b.branch(condition, then.block, otherwise.block);
    Ok(as_memrefs.restore(cx, Val::rebuild(&then.yielded, &results)))
}

/// Lowers `body` where `condition` holds.
pub fn when<'m>(
    cx: &mut Lowering<'m>,
    condition: Value,
    mut body: impl FnMut(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    branch(cx, condition, |cx, holds| {
        if holds {
            body(cx)?;
        }
        Ok(Vec::new())
    })?;
    Ok(())
}

/// `if_true` where `condition` holds, and `if_false` elsewhere.
pub fn select(cx: &mut Lowering, condition: Value, if_true: &Val, if_false: &Val) -> Result<Val> {
    if let Val::Tensor(_) = if_true {
        let mut results = branch(cx, condition, |_, holds| Ok(vec![if holds { if_true } else { if_false }.clone()]))?;
        return Ok(results.remove(0));
    }
    check_joinable(&cx.b, std::slice::from_ref(if_true), std::slice::from_ref(if_false))?;
    let mut others = if_false.ir_values().into_iter();
    Ok(if_true.map(&mut |value| cx.b.select(condition, value, others.next().unwrap_or(value))))
}

/// A loop over `[lower, upper, step]` that goes on while `test` holds of the induction variable and `upper`.
/// `body` takes that variable and the loop-carried values, and returns those of the next iteration.
pub fn counted_loop<'m>(
    cx: &mut Lowering<'m>,
    range: [Value; 3],
    test: Compare,
    initial: &[Val],
    mut body: impl FnMut(&mut Lowering<'m>, Value, Vec<Val>) -> Result<Vec<Val>>,
) -> Result<Vec<Val>> {
    carry::through_loop(cx, initial, |cx, carried| {
        let open = cx.b.begin_for(range, test, &Val::flatten(&carried.initial));
        let params = Val::rebuild(&carried.initial, &open.carried);
        let arguments = carried.as_memrefs.restore(cx, params.clone());
        let next = body(cx, open.counter, arguments)?;
        let next = carried.end_iteration(cx, &params, next)?;
        check_joinable(&cx.b, &carried.initial, &next)?;
        let results = cx.b.end_for(open, &Val::flatten(&next));
        Ok(carried.as_memrefs.restore(cx, Val::rebuild(&carried.initial, &results)))
    })
}

/// A loop like `scf.while`. `head` returns a condition and values. While that holds, `body` runs on those values and
/// returns the next arguments of `head`. The last values are the loop's results.
pub fn while_loop<'m>(
    cx: &mut Lowering<'m>,
    initial: &[Val],
    mut head: impl FnMut(&mut Lowering<'m>, Vec<Val>) -> Result<(Value, Vec<Val>)>,
    mut body: impl FnMut(&mut Lowering<'m>, &[Val]) -> Result<Vec<Val>>,
) -> Result<Vec<Val>> {
    carry::through_loop(cx, initial, |cx, carried| {
        cx.b.begin_block();
        let params = block_params(&mut cx.b, &carried.initial);
        let head_arguments = carried.as_memrefs.restore(cx, params.clone());
        let (condition, mut forwarded) = head(cx, head_arguments)?;
        let as_memrefs = carry::leave_head(cx, &carried.initial, &mut forwarded)?;
        let arguments = as_memrefs.restore(cx, forwarded.clone());
        let body = detached(cx, |cx| {
            let next = body(cx, &arguments)?;
            carried.end_iteration(cx, &params, next)
        })?;
        check_joinable(&cx.b, &carried.initial, &body.yielded)?;
        let head = cx.b.end_block(&Val::flatten(&forwarded));
        let results = cx.b.repeat(&Val::flatten(&carried.initial), head, condition, body.block);
        Ok(as_memrefs.restore(cx, Val::rebuild(&forwarded, &results)))
    })
}

/// Adds parameters to the open block, with the structure of `like`.
pub(super) fn block_params(b: &mut Builder, like: &[Val]) -> Vec<Val> {
    like.iter().map(|val| val.map(&mut |value| b.param(b.type_of(value)))).collect()
}

/// Serial loops over every index of `sizes`, in row-major order.
pub fn for_each_index<'m>(cx: &mut Lowering<'m>, sizes: &[Value], body: &mut LoopBody<'_, 'm>) -> Result<()> {
    let zero = cx.b.index(0);
    let one = cx.b.index(1);
    cx.budget.check_depth(sizes.len())?;
    let loops: Vec<_> = sizes.iter().map(|&size| cx.b.begin_for([zero, size, one], Compare::LtS, &[])).collect();
    let index: Values = loops.iter().map(|open| open.counter).collect();
    body(cx, &index)?;
    for open in loops.into_iter().rev() {
        cx.b.end_for(open, &[]);
    }
    Ok(())
}

/// [`for_each_index`] with no loop for a dimension of size 1.
pub fn serial_loops<'m>(cx: &mut Lowering<'m>, sizes: &[Value], body: &mut LoopBody<'_, 'm>) -> Result<()> {
    let zero = cx.b.index(0);
    let one = cx.b.index(1);
    let looped: Values = sizes.iter().copied().filter(|&size| size != one).collect();
    for_each_index(cx, &looped, &mut |cx, counters| {
        let mut counters = counters.iter().copied();
        let index = sizes.iter().filter_map(|&size| if size == one { Some(zero) } else { counters.next() });
        body(cx, &index.collect::<Values>())
    })
}

/// Fails unless two paths that join bring values of the same structure and types.
pub fn check_joinable(b: &Builder, left: &[Val], right: &[Val]) -> Result<()> {
    let types = |vals| Val::flatten(vals).into_iter().map(|value| b.type_of(value));
    if Val::all_alike(left, right) && types(left).eq(types(right)) {
        return Ok(());
    }
    let pairs = || left.iter().zip(right);
    if left.len() == right.len() && pairs().any(|pair| matches!(pair, (Val::MemRef(_), Val::MemRef(_)))) {
        return Err(Error::unsupported("paths join here with memrefs of different ranks or packing"));
    }
    if pairs().any(|pair| matches!(pair, (Val::Tensor(_), Val::Tensor(_)))) {
        return Err(tensor_between_blocks());
    }
    Err(Error::invalid("paths join here with values of different types"))
}

pub(super) fn tensor_between_blocks() -> Error {
    Error::unsupported("warpcheck cannot pass a tensor from one block to another")
}
