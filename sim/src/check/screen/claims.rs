//! The bytes of global memory that workgroups have used so far, in bitmaps that all workers share.

use crate::memory::{Bitmap, Region};
use crate::plan::SiteKind;
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::{Op, SpecialisedKernel};

/// Uses of one kind go together, except for the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    /// By atomics, or by stores that all have the same value.
    Joint,
    /// No other workgroup may touch these bytes.
    Own,
}

/// For each buffer that the kernel writes.
pub struct Claims(FxHashMap<u32, BufferClaims>);

pub struct BufferClaims {
    /// For each [`Use`] that the kernel has.
    maps: [Option<Bitmap>; 3],
    /// If all that it writes there is one constant, as for a flag, its size. The stores agree if they are aligned to that.
    pub flag_bytes: Option<u32>,
}

impl Claims {
    pub fn new(kernel: &SpecialisedKernel) -> Claims {
        let claims = kernel.written_globals().map(|(number, buffer)| {
            let flag_bytes = size_of_only_constant(kernel, *number).filter(|_| !buffer.usage.atomics);
            let (usage, is_flag) = (buffer.usage, flag_bytes.is_some());
            let needed = [usage.loads, usage.atomics || is_flag, usage.stores && !is_flag || usage.loads];
            (
                *number,
                BufferClaims {
                    maps: needed.map(|needed| needed.then(|| Bitmap::new(buffer.bytes, false))),
                    flag_bytes,
                },
            )
        });
        Claims(claims.collect())
    }

    #[inline(always)]
    pub fn of(&self, number: u32) -> Option<&BufferClaims> {
        self.0.get(&number)
    }

    /// Marks what a clean launch wrote.
    pub fn settle(self, globals: &mut [Region]) {
        for (number, BufferClaims { maps: [_, joint, own], .. }) in self.0 {
            [joint, own].into_iter().flatten().for_each(|map| globals[number as usize].written.add(map));
        }
    }
}

impl BufferClaims {
    pub fn purpose(&self, kind: SiteKind) -> Use {
        match kind {
            SiteKind::Store { .. } if self.flag_bytes.is_some() => Use::Joint,
            SiteKind::Store { .. } => Use::Own,
            SiteKind::Atomic { .. } if self.maps[Use::Joint as usize].is_some() && self.flag_bytes.is_none() => {
                Use::Joint
            }
            _ => Use::Read,
        }
    }

    /// Whether no other workgroup has a claim that conflicts. Each sets its bits before it looks at the others', so of
    /// two at once, one sees the other.
    #[inline]
    pub fn claim(&self, bytes: Range<u64>, purpose: Use) -> bool {
        let own = self.maps[purpose as usize].as_ref().expect("the kernel has such accesses");
        if purpose != Use::Own {
            own.share(bytes.clone());
        } else if !own.claim(bytes.clone()) {
            return false;
        }
        self.maps.iter().flatten().all(|other| std::ptr::eq(own, other) || other.none(bytes.clone()))
    }
}

fn size_of_only_constant(kernel: &SpecialisedKernel, number: u32) -> Option<u32> {
    let (function, mut stored) = (&kernel.function, Vec::new());
    function.body.walk(&mut |inst| match &inst.op {
        Op::Store { access, values, .. }
            if function.constant(access.buffer).is_none_or(|buffer| buffer == number.into()) =>
        {
            stored.extend(values.iter().map(|&value| (function.type_of(value).bytes(), function.constant(value))));
        }
        _ => {}
    });
    let first @ (bytes, Some(_)) = *stored.first()? else { return None };
    stored.iter().all(|&store| store == first).then_some(bytes)
}
