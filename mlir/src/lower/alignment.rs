//! Checks that addresses are aligned. Every buffer starts at an address that is aligned enough, so only offsets count.

use super::Pointer;
use crate::syntax::{Attr, Operation};
use warpcheck_ir::{Binary, Builder, FindingKind, Message, Result, Value};

/// An attribute's value as an alignment, which must be a power of two.
pub fn of_attr(attr: &Attr) -> Option<u64> {
    u64::try_from(attr.int()?).ok().filter(|bytes| bytes.is_power_of_two())
}

/// The op's `alignment`. LLVM writes 0 for none.
pub fn stated(op: &Operation) -> Result<Option<u64>> {
    if op.flag("alignment") { op.optional_attr("alignment", of_attr) } else { Ok(None) }
}

/// Whether `offset` is not a multiple of `bytes`, which is a power of two.
pub fn is_broken(b: &mut Builder, offset: Value, bytes: u64) -> Value {
    let remainder = b.with_constant(Binary::And, offset, (bytes - 1) as i64);
    b.is_nonzero(remainder)
}

impl Pointer {
    /// Reports an address that is not a multiple of `bytes`, where `mask` holds.
    pub fn check_alignment(self, b: &mut Builder, bytes: u64, mask: Option<Value>) {
        let misaligned = is_broken(b, self.offset, bytes);
        let failed = mask.map_or(misaligned, |mask| b.and(mask, misaligned));
        b.check(failed, FindingKind::UndefinedBehavior, || {
            let text = format!("an address at byte %d of its buffer is misaligned: it must be a multiple of {bytes}");
            Message::new(text, &[self.offset])
        });
    }
}
