//! The origins of values that are cut up or put together. See [`crate::check::Origins`].

use super::{Registers, map};
use crate::plan::Step;

/// An origin without its marks, or zero if the bytes in the scalar are all marked as defined.
pub fn origin_of_bytes(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[origin], bytes| if !origin & bytes as u32 == 0 { 0 } else { origin & !0xFF },
    );
}

/// The origin of two values side by side, of which the first has as many bytes as the scalar says.
pub fn concat_origins(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[low, high], bytes| {
            let marks = |origin: u32| if origin == 0 { 0xFF } else { origin };
            let marks = (marks(low) & !(0xFF << (bytes & 7)) | marks(high) << (bytes & 7)) & 0xFF;
            if low | high == 0 { 0 } else { low.max(high) & !0xFF | marks }
        },
    );
}
