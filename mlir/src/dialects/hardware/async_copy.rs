//! NVIDIA's `cp.async`: a thread's asynchronous copy from global to workgroup memory.

use super::address::advance;
use crate::dialects::prelude::*;
use ir::{Chips, FindingKind, Generation, Message, Op};

/// The chips that have `cp.async` and mbarriers.
pub const FROM_AMPERE: Chips = Chips::nvidia_from(Generation::Ampere);

/// `cp.async` of this many `bytes`, of which only the first `present`, an `i32`, are read.
pub fn copy_bytes_async(
    b: &mut Builder,
    op: &Operation,
    ends: [Pointer; 2],
    bytes: i64,
    present: Option<Value>,
) -> Result<()> {
    op.require(matches!(bytes, 4 | 8 | 16), "needs to copy 4, 8 or 16 bytes")?;
    let equals = |value, count| b.as_int(value) == Some(count);
    // Most copies read all their bytes or none. That takes one masked load, and not one for each byte.
    let reads = match present.map(|present| (present, b.definition(present))) {
        None => None,
        Some((present, _)) if equals(present, bytes) => None,
        Some((_, Some(ir::Expr::Select(holds, all, none)))) if equals(all, bytes) && equals(none, 0) => Some(holds),
        Some(_) => {
            copy_async(b, ends, ir::Type::I8, bytes, present);
            return Ok(());
        }
    };
    let [source, target] = ends;
    source.check_alignment(b, bytes as u64, reads);
    target.check_alignment(b, bytes as u64, None);
    let words = b.load(source.access(reads), ir::Type::I32, bytes as usize / 4);
    b.store_with(target.access(None), &words, true);
    Ok(())
}

/// NVIDIA's asynchronous copy of `count` numbers, of which only the first `present` are read and the rest are zero.
pub fn copy_async(b: &mut Builder, [source, target]: [Pointer; 2], ty: ir::Type, count: i64, present: Option<Value>) {
    let bytes = count as u64 * u64::from(ty.bytes());
    let reads = present.map(|present| b.is_nonzero(present));
    source.check_alignment(b, bytes, reads);
    target.check_alignment(b, bytes, None);
    if let Some(present) = present {
        let most = b.int(b.type_of(present), count);
        let is_too_many = b.compare(Compare::LtU, most, present);
        b.check(is_too_many, FindingKind::UndefinedBehavior, || {
            Message::new("the source's size, %d, is more than the %d that are copied", &[present, most])
        });
    }
    let mut values = Values::new();
    if let Some(present) = present {
        b.effect(Op::Request { access: source.access(reads), bytes: bytes as u32, writes: false });
        for i in 0..count {
            let index = b.int(b.type_of(present), i);
            let distance = b.index(i * i64::from(ty.bytes()));
            let address = advance(b, source, distance);
            let exists = b.compare(Compare::LtU, index, present);
            values.extend(b.load(address.access(Some(exists)), ty, 1));
        }
    } else {
        values = b.load(source.access(None), ty, count as usize);
    }
    b.store_with(target.access(None), &values, true);
}
