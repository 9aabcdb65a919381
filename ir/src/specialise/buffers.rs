//! Lists the buffers of a specialised kernel, and what it may do to each.

use crate::range::Ranges;
use crate::{Error, Function, Geometry, HostBuffer, Inst, KernelBuffer, Op, Result, Space, Update, Usage, Value};
use std::collections::BTreeMap;

/// Describes the kernel's own buffers, from each `Alloc` and its size in `function`.
pub fn own_buffers(function: &Function, geometry: &Geometry, own: Vec<(&Inst, Value)>) -> Result<Vec<KernelBuffer>> {
    const MAX_BYTES: i64 = 1 << 31;
    let ranges = std::cell::LazyCell::new(|| Ranges::of(function, geometry));
    let describe = |(inst, bytes): (&Inst, Value)| {
        let Op::Alloc(alloc) = &inst.op else { unreachable!("only allocations are listed") };
        let bytes = function.constant(bytes).map_or_else(|| ranges.get(bytes).max, |bytes| bytes as i64);
        if !(0..=MAX_BYTES).contains(&bytes) {
            return Err(Error::unsupported("an allocation in a kernel needs a size that is known to be under 2 GiB")
                .at(inst.span));
        }
        let space = if alloc.space == Space::Workgroup { Space::Workgroup } else { Space::Private };
        let name = alloc.name.clone();
        let element = alloc.element;
        let temporary = alloc.temporary;
        Ok(KernelBuffer { space, bytes: bytes as u64, name, element, temporary, usage: Usage::default() })
    };
    own.into_iter().map(describe).collect()
}

/// See [`crate::SpecialisedKernel::buffers`].
pub fn used_buffers(
    function: &Function,
    host_buffers: &[Option<HostBuffer>],
    own: Vec<KernelBuffer>,
) -> Vec<(u32, KernelBuffer)> {
    let usages = Usages::of(function);
    let first_own = host_buffers.len() as u32;
    let reachable: Vec<u32> = if usages.of_computed == Usage::default() {
        usages.by_number.range(..first_own).map(|(&number, _)| number).collect()
    } else {
        (0..first_own).collect()
    };
    let mut buffers = Vec::new();
    for number in reachable {
        if let Some(HostBuffer { bytes, name, element, temporary }) = host_buffers[number as usize].clone() {
            let usage = Usage::default();
            buffers.push((number, KernelBuffer { space: Space::Global, bytes, name, element, temporary, usage }));
        }
    }
    buffers.extend((first_own..).zip(own));
    for (number, buffer) in &mut buffers {
        buffer.usage = usages.of_buffer(*number);
    }
    buffers
}

/// How a function uses its buffers.
#[derive(Default)]
struct Usages {
    by_number: BTreeMap<u32, Usage>,
    /// Through buffer values that are not constants, which may be any buffer.
    of_computed: Usage,
}

impl Usages {
    fn of(function: &Function) -> Usages {
        let mut usages = Usages::default();
        function.body.walk(&mut |inst| {
            let Some(access) = inst.op.access() else { return };
            let usage = match function.constant(access.buffer) {
                Some(number) => usages.by_number.entry(number as u32).or_default(),
                None => &mut usages.of_computed,
            };
            match &inst.op {
                Op::Load(_) => usage.loads = true,
                Op::Atomic(atomic) if atomic.update == Update::Load => usage.loads = true,
                Op::Atomic(_) => usage.atomics = true,
                _ => usage.stores = true,
            }
        });
        usages
    }

    fn of_buffer(&self, number: u32) -> Usage {
        let direct = self.by_number.get(&number).copied().unwrap_or_default();
        let computed = self.of_computed;
        Usage {
            loads: direct.loads | computed.loads,
            stores: direct.stores | computed.stores,
            atomics: direct.atomics | computed.atomics,
        }
    }
}
