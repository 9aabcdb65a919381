//! Passes tensors through loops and branches.
//!
//! A tensor has no phi. Where possible it gets one buffer, which every incoming path fills. Else each path copies it to
//! a memref, whose descriptor is made of ordinary values.

use super::Tensor;
use crate::lower::control::{self, DetachedBlock};
use crate::lower::{Level, Lowering, Val};
use warpcheck_ir::{Compare, Error, FindingKind, Message, Op, Result};

const RESIZED: &str = "warpcheck cannot run a kernel's loop that changes the size of a tensor that it carries";

/// How a loop carries its values.
pub struct Carried {
    /// The values that it starts with. A tensor is in the buffer that it keeps for all iterations.
    pub initial: Vec<Val>,
    /// The tensors whose sizes change. Each iteration leaves them in new buffers.
    pub as_memrefs: PassedAsMemRefs,
    /// The positions of the tensors that the body was found to resize, although they have one buffer.
    resized: Vec<usize>,
}

/// Calls `lower_loop`, which builds a loop and gives its results. Only that shows whether the loop resizes a tensor.
/// If it does, the loop is dropped and built again, with that tensor as a memref.
pub fn through_loop<'m>(
    cx: &mut Lowering<'m>,
    initial: &[Val],
    mut lower_loop: impl FnMut(&mut Lowering<'m>, &mut Carried) -> Result<Vec<Val>>,
) -> Result<Vec<Val>> {
    let mut carried = Carried::new(cx, initial)?;
    if cx.execution.level != Level::Host || initial.iter().all(|val| val.as_tensor().is_none()) {
        return lower_loop(cx, &mut carried);
    }
    loop {
        cx.b.begin_block();
        let results = lower_loop(cx, &mut carried)?;
        let code = cx.b.end_block(&[]);
        if carried.resized.is_empty() {
            cx.b.append(code);
            return Ok(results);
        }
        for position in std::mem::take(&mut carried.resized) {
            let tensor = carried.initial[position].as_tensor().expect("only a tensor is resized");
            carried.initial[position] = tensor.copy_to_memref(cx)?.into();
            carried.as_memrefs.0.push(position);
        }
    }
}

impl Carried {
    fn new(cx: &mut Lowering, initial: &[Val]) -> Result<Carried> {
        let tensors: Vec<Tensor> = initial.iter().filter_map(Val::as_tensor).cloned().collect();
        let writable = Tensor::all_writable(cx, &tensors)?;
        let mut initial = initial.to_vec();
        for (val, tensor) in initial.iter_mut().filter(|val| val.as_tensor().is_some()).zip(writable) {
            *val = tensor.into();
        }
        Ok(Carried { initial, as_memrefs: PassedAsMemRefs::default(), resized: Vec::new() })
    }

    /// Puts each tensor of `next` where the next iteration expects it. `current` are the parameters of this one.
    pub fn end_iteration(&mut self, cx: &mut Lowering, current: &[Val], mut next: Vec<Val>) -> Result<Vec<Val>> {
        let mut old_buffers = Vec::new();
        for &position in &self.as_memrefs.0 {
            if let (Val::MemRef(old), Some(Val::Tensor(new))) = (&current[position], next.get(position)) {
                old_buffers.push(old.base.buffer);
                next[position] = new.copy_to_memref(cx)?.into();
            }
        }

        let mut copies = Vec::new();
        for (position, (kept, val)) in self.initial.iter().zip(&mut next).enumerate() {
            let (Val::Tensor(target), Val::Tensor(source)) = (kept, val.clone()) else { continue };
            *val = kept.clone();
            if cx.execution.level == Level::Host && source.sizes != target.sizes {
                self.resized.push(position);
                continue;
            }
            check_same_sizes(cx, target, &source)?;
            // The copies are parallel, as in a swap: a source in another carried buffer is saved before that is filled.
            let is_carried = self.initial.iter().filter_map(Val::as_tensor).any(|other| source.may_alias(other));
            let needs_saving = is_carried && !source.is_same_view(target);
            copies.push((target, if needs_saving { source.copy(cx)? } else { Tensor::clone(&source) }));
        }
        for (target, source) in copies {
            target.copy_from(cx, &source)?;
        }
        for buffer in old_buffers {
            cx.b.effect(Op::Free { buffer });
        }
        Ok(next)
    }
}

fn check_same_sizes(cx: &mut Lowering, current: &Tensor, next: &Tensor) -> Result<()> {
    for (&before, &after) in current.sizes.iter().zip(&next.sizes) {
        let changed = cx.b.compare(Compare::Ne, before, after);
        if cx.b.as_constant(changed) == Some(1) {
            return Err(Error::unsupported(RESIZED));
        }
        cx.b.check(changed, FindingKind::Assertion, || Message::new(RESIZED, &[]));
    }
    Ok(())
}

/// The positions, in a list of values, of tensors that cross an edge as memrefs.
#[derive(Default)]
pub struct PassedAsMemRefs(Vec<usize>);

impl PassedAsMemRefs {
    /// Turns them back into tensors, on the far side of the edge.
    pub fn restore(&self, cx: &mut Lowering, mut vals: Vec<Val>) -> Vec<Val> {
        for &i in &self.0 {
            if let Val::MemRef(memref) = &vals[i] {
                vals[i] = cx.buffers.read_only((**memref).clone()).into();
            }
        }
        vals
    }
}

/// Appends copies to the arms of a branch, so that they agree on where each tensor that they yield is.
pub fn join_arms(
    cx: &mut Lowering,
    then: &mut DetachedBlock,
    otherwise: &mut DetachedBlock,
) -> Result<PassedAsMemRefs> {
    let mut as_memrefs = PassedAsMemRefs::default();
    for i in 0..then.yielded.len().min(otherwise.yielded.len()) {
        let (Val::Tensor(first), Val::Tensor(second)) = (then.yielded[i].clone(), otherwise.yielded[i].clone()) else {
            continue;
        };
        if then.yielded[i].is_like(&otherwise.yielded[i]) {
            continue;
        }
        // Sizes that both arms have were computed before the branch, so the buffer can be allocated there too.
        let mut common = None;
        if first.sizes == second.sizes {
            common = Some(Tensor::temporary(cx, &first.element, &first.sizes)?);
        } else {
            as_memrefs.0.push(i);
        }
        append_copy(cx, then, i, &first, common.as_ref())?;
        append_copy(cx, otherwise, i, &second, common.as_ref())?;
    }
    Ok(as_memrefs)
}

/// Makes `arm` yield a copy of `tensor` at `position`: in `target`, or else in a new memref.
fn append_copy(
    cx: &mut Lowering,
    arm: &mut DetachedBlock,
    position: usize,
    tensor: &Tensor,
    target: Option<&Tensor>,
) -> Result<()> {
    let mut tail = control::detached(cx, |cx| match target {
        Some(target) => {
            target.copy_from(cx, tensor)?;
            Ok(vec![target.clone().into()])
        }
        None => Ok(vec![tensor.copy_to_memref(cx)?.into()]),
    })?;
    arm.yielded[position] = tail.yielded.remove(0);
    arm.block.insts.extend(tail.block.insts);
    arm.block.results = Val::flatten(&arm.yielded);
    Ok(())
}

/// Copies to memrefs the tensors that the head of a `while` loop forwards, except for those in a `carried` buffer.
pub fn leave_head(cx: &mut Lowering, carried: &[Val], forwarded: &mut [Val]) -> Result<PassedAsMemRefs> {
    let mut as_memrefs = PassedAsMemRefs::default();
    for (i, val) in forwarded.iter_mut().enumerate() {
        if let Some(tensor) = val.as_tensor()
            && !carried.iter().any(|other| other.is_like(val))
        {
            *val = tensor.copy_to_memref(cx)?.into();
            as_memrefs.0.push(i);
        }
    }
    Ok(as_memrefs)
}
