//! Frees each of the host's temporaries after its last use.

use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Block, Inst, Op, Value, Values};

/// Inserts the frees in a block of host code, and in the blocks nested in it. A temporary that escapes is not freed.
pub fn insert_frees(block: &mut Block) {
    for inst in &mut block.insts {
        match &mut inst.op {
            Op::If(op) => {
                insert_frees(&mut op.then);
                insert_frees(&mut op.otherwise);
            }
            Op::Loop(op) => insert_frees(&mut op.body),
            _ => {}
        }
    }
    let mut frees = last_uses(block).into_iter().peekable();
    for (position, inst) in std::mem::take(&mut block.insts).into_iter().enumerate() {
        let span = inst.span;
        block.insts.push(inst);
        while let Some((_, buffer)) = frees.next_if(|&(last_use, _)| last_use == position) {
            block.insts.push(Inst { op: Op::Free { buffer }, results: Values::new(), span });
        }
    }
}

/// The position of the last use of each temporary of `block` that does not escape, with its buffer, in order.
fn last_uses(block: &Block) -> Vec<(usize, Value)> {
    let mut last_uses: FxHashMap<Value, usize> = FxHashMap::default();
    let mut escaped: FxHashSet<Value> = block.results.iter().copied().collect();
    for (position, inst) in block.insts.iter().enumerate() {
        if matches!(&inst.op, Op::Alloc(alloc) if alloc.temporary) {
            last_uses.insert(inst.results[0], position);
        }
        if last_uses.is_empty() {
            continue;
        }
        let mut visit = |inst: &Inst| {
            let accessed = inst.op.access().map(|access| access.buffer);
            inst.op.for_each_operand(|value| {
                let Some(last_use) = last_uses.get_mut(&value) else { return };
                if accessed == Some(value) {
                    *last_use = position;
                } else {
                    escaped.insert(value);
                }
            });
            let yielded = inst.op.blocks().flat_map(|inner| &inner.results);
            escaped.extend(yielded.filter(|value| last_uses.contains_key(value)));
        };
        visit(inst);
        for inner in inst.op.blocks() {
            inner.walk(&mut visit);
        }
    }
    last_uses.retain(|buffer, _| !escaped.contains(buffer));
    let mut ordered: Vec<_> = last_uses.into_iter().map(|(buffer, position)| (position, buffer)).collect();
    ordered.sort_unstable();
    ordered
}
