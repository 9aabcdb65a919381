//! Branches and loops that pass values of any kind.

use super::{Lowering, Val};
use warpcheck_ir::{self as ir, Compare, Error, Result, Value};

impl Lowering<'_> {
    /// Lowers `arm(true)` where `condition` holds and `arm(false)` elsewhere. An arm that cannot be taken is left out.
    pub fn branch(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Vec<Val>>,
    ) -> Result<Vec<Val>> {
        if let Some(holds) = self.b.as_constant(condition) {
            return arm(self, holds != 0);
        }
        let mut first = self.first_arm(|cx| cx.detached(|cx| arm(cx, true)))?;
        let mut second = self.detached(|cx| arm(cx, false))?;
        let escaped = self.join_tensors([&mut first, &mut second])?;
        let ((then, vals), (otherwise, others)) = (first, second);
        self.check_alike(&vals, &others)?;
        let results = Val::rebuild(&vals, &self.b.branch(condition, then, otherwise));
        Ok(self.arrive(results, &escaped))
    }

    /// Lowers `body` where `condition` holds.
    pub fn when(&mut self, condition: Value, mut body: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.branch(condition, |cx, holds| if holds { body(cx) } else { Ok(()) }.map(|()| Vec::new())).map(drop)
    }

    /// Lowers `body` into a block of its own, whose results are the values that it gives.
    pub fn detached(&mut self, body: impl FnOnce(&mut Self) -> Result<Vec<Val>>) -> Result<(ir::Block, Vec<Val>)> {
        self.b.begin_block();
        let vals = body(self)?;
        Ok((self.b.end_block(&Val::flatten(&vals)), vals))
    }

    /// A loop over `[lower, upper, step]` that goes on while `test` holds. `body` takes the counter and the carried
    /// values, and gives those of the next turn.
    pub fn counted_loop(
        &mut self,
        range: [Value; 3],
        test: Compare,
        initial: &[Val],
        body: impl FnOnce(&mut Self, Value, Vec<Val>) -> Result<Vec<Val>>,
    ) -> Result<Vec<Val>> {
        let initial = &self.slots(initial)?;
        let open = self.b.begin_for(range, test, &Val::flatten(initial));
        let next = body(self, open.counter, Val::rebuild(initial, &open.carried))?;
        let next = self.refill(initial, next)?;
        self.check_alike(initial, &next)?;
        Ok(Val::rebuild(initial, &self.b.end_for(open, &Val::flatten(&next))))
    }

    /// A loop that runs `head`, which gives a condition and values, and while that holds `body` on those values.
    pub fn while_loop(
        &mut self,
        initial: &[Val],
        head: impl FnOnce(&mut Self, Vec<Val>) -> Result<(Value, Vec<Val>)>,
        body: impl FnOnce(&mut Self, &[Val]) -> Result<Vec<Val>>,
    ) -> Result<Vec<Val>> {
        let initial = &self.slots(initial)?;
        self.b.begin_block();
        let params = initial.iter().map(|val| val.map(&mut |value| self.b.param(self.b.type_of(value)))).collect();
        let (condition, mut passed) = head(self, params)?;
        let escaped = self.escape_all(initial, &mut passed)?;
        let arguments = self.arrive(passed.clone(), &escaped);
        let (body, next) = self.detached(|cx| body(cx, &arguments).and_then(|next| cx.refill(initial, next)))?;
        self.check_alike(initial, &next)?;
        let head = self.b.end_block(&Val::flatten(&passed));
        let results = Val::rebuild(&passed, &self.b.repeat(&Val::flatten(initial), head, condition, body));
        Ok(self.arrive(results, &escaped))
    }

    /// Serial loops over every index of `sizes`, in row-major order.
    pub fn for_each_index(
        &mut self,
        sizes: &[Value],
        body: &mut dyn FnMut(&mut Self, &[Value]) -> Result<()>,
    ) -> Result<()> {
        let (zero, one) = (self.b.index(0), self.b.index(1));
        self.check_depth(sizes.len())?;
        let loops: Vec<_> = sizes.iter().map(|&size| self.b.begin_for([zero, size, one], Compare::LtS, &[])).collect();
        body(self, &loops.iter().map(|open| open.counter).collect::<Vec<_>>())?;
        loops.into_iter().rev().for_each(|open| drop(self.b.end_for(open, &[])));
        Ok(())
    }

    /// Fails if `more` levels of loops or branches would pass the limit on nesting.
    pub fn check_depth(&self, more: usize) -> Result<()> {
        if self.depth + more > self.limits.nesting {
            return Err(crate::Limit::Nesting.exceeded(self.limits.nesting));
        }
        Ok(())
    }

    /// `a` where `condition` holds, and `b` elsewhere.
    pub fn select(&mut self, condition: Value, a: &Val, b: &Val) -> Result<Val> {
        if let Val::Tensor(_) = a {
            return Ok(self.branch(condition, |_, holds| Ok(vec![if holds { a } else { b }.clone()]))?.remove(0));
        }
        let (a_only, b_only) = (std::slice::from_ref(a), std::slice::from_ref(b));
        self.check_alike(a_only, b_only)?;
        let mut others = Val::flatten(b_only).into_iter();
        Ok(a.map(&mut |value| self.b.select(condition, value, others.next().unwrap_or(value))))
    }

    /// Fails unless two paths that join bring values of the same form.
    pub fn check_alike(&self, a: &[Val], b: &[Val]) -> Result<()> {
        let types = |vals| Val::flatten(vals).into_iter().map(|value| self.b.type_of(value));
        if Val::all_alike(a, b) && types(a).eq(types(b)) {
            return Ok(());
        }
        if a.len() == b.len() && a.iter().zip(b).any(|pair| matches!(pair, (Val::MemRef(_), Val::MemRef(_)))) {
            return Err(Error::unsupported("paths join here with memrefs of different ranks or packing"));
        }
        if a.iter().zip(b).any(|pair| matches!(pair, (Val::Tensor(_), Val::Tensor(_)))) {
            return Err(Error::unsupported("warpcheck cannot pass a tensor from one block to another"));
        }
        Err(Error::invalid("paths join here with values of different types"))
    }
}
