//! Passes tensors through loops and branches. Each gets one place, which every path that brings it must fill.

use super::Tensor;
use crate::lower::{Level, Lowering, Val};
use warpcheck_ir::{self as ir, Compare, Error, FindingKind, Message, Result};

const RESIZED: &str = "warpcheck cannot run a loop that changes the size of a tensor that it carries";

fn as_tensor(val: &Val) -> Option<&Tensor> {
    if let Val::Tensor(tensor) = val { Some(tensor) } else { None }
}

impl Lowering<'_> {
    /// The values that a loop starts with, each tensor in the memory that it will keep from turn to turn.
    pub(in crate::lower) fn slots(&mut self, initial: &[Val]) -> Result<Vec<Val>> {
        let tensors: Vec<Tensor> = initial.iter().filter_map(as_tensor).cloned().collect();
        let mut slots = self.all_writable(&tensors)?.into_iter().map(Val::from);
        Ok(initial.iter().map(|val| as_tensor(val).and_then(|_| slots.next()).unwrap_or_else(|| val.clone())).collect())
    }

    /// Ends a turn of a loop: copies each tensor of `next` to its slot, unless it was updated there.
    pub(in crate::lower) fn refill(&mut self, slots: &[Val], mut next: Vec<Val>) -> Result<Vec<Val>> {
        let mut moves = Vec::new();
        for (slot, val) in slots.iter().zip(&mut next) {
            let (Some(target), Some(source)) = (as_tensor(slot), as_tensor(val)) else { continue };
            self.keep_sizes(target, source)?;
            // A tensor that comes from another slot must be read before that one is filled.
            let swaps = slots.iter().filter_map(as_tensor).any(|other| source.overlaps(other));
            let source = if swaps && !source.is_same_view(target) { self.copy_of(source)? } else { source.clone() };
            moves.push((target, source));
            *val = slot.clone();
        }
        moves.iter().try_for_each(|(target, source)| self.write(target, source))?;
        Ok(next)
    }

    fn keep_sizes(&mut self, slot: &Tensor, next: &Tensor) -> Result<()> {
        for (&before, &after) in slot.sizes.iter().zip(&next.sizes) {
            let changed = self.b.compare(Compare::Ne, before, after);
            match self.b.as_constant(changed) {
                Some(0) => {}
                None if self.level != Level::Host => {
                    self.b.check(changed, FindingKind::Assertion, || Message::new(RESIZED, &[]));
                }
                _ => return Err(Error::unsupported(RESIZED)),
            }
        }
        Ok(())
    }

    /// Makes the arms of a branch, which are lowered, leave each tensor that they give in the same place.
    pub(in crate::lower) fn join_tensors(&mut self, mut arms: [&mut (ir::Block, Vec<Val>); 2]) -> Result<Vec<usize>> {
        let mut escaped = Vec::new();
        for i in 0..arms[0].1.len().min(arms[1].1.len()) {
            let (Val::Tensor(a), Val::Tensor(b)) = (arms[0].1[i].clone(), arms[1].1[i].clone()) else { continue };
            if arms[0].1[i].is_like(&arms[1].1[i]) {
                continue;
            }
            // Sizes that both arms have are known before the branch.
            let slot = if a.sizes == b.sizes { Some(self.temporary(&a.element, &a.sizes)?) } else { None };
            for ((block, vals), tensor) in arms.iter_mut().map(|arm| &mut **arm).zip([a, b]) {
                let (more, mut given) = self.detached(|cx| match &slot {
                    Some(slot) => cx.write(slot, &tensor).map(|()| vec![slot.clone().into()]),
                    None => Ok(vec![cx.escape(&tensor)?]),
                })?;
                vals[i] = given.remove(0);
                block.insts.extend(more.insts);
                block.results = Val::flatten(vals);
            }
            escaped.extend(slot.is_none().then_some(i));
        }
        Ok(escaped)
    }

    /// Lets the tensors that a `while` loop's head gives leave it, and says which ones are not in `slots`.
    pub(in crate::lower) fn escape_all(&mut self, slots: &[Val], vals: &mut [Val]) -> Result<Vec<usize>> {
        let mut escaped = Vec::new();
        for (i, val) in vals.iter_mut().enumerate() {
            if let Some(tensor) = as_tensor(val).filter(|_| !slots.iter().any(|slot| slot.is_like(val))) {
                *val = self.escape(tensor)?;
                escaped.push(i);
            }
        }
        Ok(escaped)
    }

    /// A copy of a tensor as a memref, which can pass any edge of control flow.
    fn escape(&mut self, tensor: &Tensor) -> Result<Val> {
        Ok(self.copy_of(tensor)?.memory().expect("a copy is in memory").clone().into())
    }

    /// Turns the memrefs that `escaped` as tensors back into those.
    pub(in crate::lower) fn arrive(&mut self, mut vals: Vec<Val>, escaped: &[usize]) -> Vec<Val> {
        for &i in escaped {
            if let Val::MemRef(memref) = &vals[i] {
                vals[i] = self.frozen((**memref).clone()).into();
            }
        }
        vals
    }
}
