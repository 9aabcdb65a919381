//! Frees each of the host's temporaries after its last use.

use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Block, Inst, Op, Value, Values};

/// Frees the temporaries of a block of host code. One that is passed on as a value is left.
pub fn free_temporaries(block: &mut Block) {
    let mut last_use: FxHashMap<Value, usize> = FxHashMap::default();
    let mut passed: FxHashSet<Value> = block.results.iter().copied().collect();
    for (position, inst) in block.insts.iter_mut().enumerate() {
        match &mut inst.op {
            Op::Alloc(alloc) if alloc.temporary => drop(last_use.insert(inst.results[0], position)),
            Op::If(op) => [&mut op.then, &mut op.otherwise].into_iter().for_each(free_temporaries),
            Op::Loop(op) => free_temporaries(&mut op.body),
            _ => {}
        }
        if last_use.is_empty() {
            continue;
        }
        let mut note = |inst: &Inst| {
            let accessed = inst.op.access().map(|access| access.buffer);
            inst.op.for_each_operand(|value| match last_use.get_mut(&value) {
                Some(last) if accessed == Some(value) => *last = position,
                Some(_) => drop(passed.insert(value)),
                None => {}
            });
            let results = inst.op.blocks().flat_map(|inner| &inner.results);
            passed.extend(results.filter(|result| last_use.contains_key(result)));
        };
        note(inst);
        inst.op.blocks().for_each(|inner| inner.walk(&mut note));
    }
    let mut frees: Vec<_> = last_use.into_iter().filter(|(buffer, _)| !passed.contains(buffer)).collect();
    frees.sort_by_key(|&(buffer, position)| (position, buffer));
    let mut frees = frees.into_iter().peekable();
    for (position, inst) in std::mem::take(&mut block.insts).into_iter().enumerate() {
        let span = inst.span;
        block.insts.push(inst);
        while let Some((buffer, _)) = frees.next_if(|&(_, last)| last == position) {
            block.insts.push(Inst { op: Op::Free { buffer }, results: Values::new(), span });
        }
    }
}
