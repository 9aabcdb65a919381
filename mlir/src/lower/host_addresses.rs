//! Lets a kernel follow pointers that it reads from memory, where those hold addresses of the caller's process.

use super::Lowering;
use std::ops::Range;
use warpcheck_ir::{Compare, Type, Value};

/// Each buffer that stands for a range of the caller's addresses.
#[derive(Default)]
struct HostAddresses(Vec<(Range<u64>, Value)>);

pub fn add(cx: &mut Lowering, addresses: Range<u64>, buffer: Value) {
    cx.dialect_state.get_or_default::<HostAddresses>().0.push((addresses, buffer));
}

/// warpcheck's address for an integer that becomes a global pointer. One in no range of the caller's stays as it is.
pub fn translate(cx: &mut Lowering, address: Value) -> Value {
    let b = &mut cx.b;
    let Some(HostAddresses(ranges)) = cx.dialect_state.get() else { return address };
    if b.type_of(address) != Type::I64 || b.traced_pointer(address).is_some() {
        return address;
    }
    let mut translated = address;
    for (range, buffer) in ranges {
        let start = b.constant(Type::I64, range.start);
        let size = b.constant(Type::I64, range.end.saturating_sub(range.start));
        let offset = b.sub(address, start);
        let is_inside = b.compare(Compare::LtU, offset, size);
        let own = b.address(*buffer, offset);
        translated = b.select(is_inside, own, translated);
    }
    translated
}
