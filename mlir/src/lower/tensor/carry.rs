//! Passes tensors through loops and branches.
//!
//! A tensor has no phi. Where possible it gets one buffer, which every incoming path fills. Else each path copies it to
//! a memref, whose descriptor is made of ordinary values.

use super::Tensor;
use crate::lower::control::{self, DetachedBlock};
use crate::lower::{Level, Lowering, Val};
use warpcheck_ir::{Compare, Error, FindingKind, Message, Result};

const RESIZED: &str = "warpcheck cannot run a loop that changes the size of a tensor that it carries";

/// The values that a loop starts with. Each tensor is put in the buffer that it keeps for all iterations.
pub fn enter_loop(cx: &mut Lowering, initial: &[Val]) -> Result<Vec<Val>> {
    let tensors: Vec<Tensor> = initial.iter().filter_map(Val::as_tensor).cloned().collect();
    let writable = Tensor::all_writable(cx, &tensors)?;
    let mut carried = initial.to_vec();
    for (val, tensor) in carried.iter_mut().filter(|val| val.as_tensor().is_some()).zip(writable) {
        *val = tensor.into();
    }
    Ok(carried)
}

/// Copies each tensor of `next` to its buffer in `carried`, unless it was updated there.
pub fn end_iteration(cx: &mut Lowering, carried: &[Val], mut next: Vec<Val>) -> Result<Vec<Val>> {
    let mut copies = Vec::new();
    for (current, val) in carried.iter().zip(&mut next) {
        let (Val::Tensor(target), Val::Tensor(source)) = (current, &*val) else { continue };
        check_same_sizes(cx, target, source)?;
        // The copies are parallel, as in a swap: a source in another carried buffer is saved before that is filled.
        let is_carried = carried.iter().filter_map(Val::as_tensor).any(|other| source.may_alias(other));
        let source = if is_carried && !source.is_same_view(target) { source.copy(cx)? } else { Tensor::clone(source) };
        copies.push((target, source));
        *val = current.clone();
    }
    for (target, source) in copies {
        target.copy_from(cx, &source)?;
    }
    Ok(next)
}

fn check_same_sizes(cx: &mut Lowering, current: &Tensor, next: &Tensor) -> Result<()> {
    for (&before, &after) in current.sizes.iter().zip(&next.sizes) {
        let changed = cx.b.compare(Compare::Ne, before, after);
        match cx.b.as_constant(changed) {
            Some(0) => {}
            None if cx.execution.level != Level::Host => {
                cx.b.check(changed, FindingKind::Assertion, || Message::new(RESIZED, &[]));
            }
            _ => return Err(Error::unsupported(RESIZED)),
        }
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
