//! Where the undefined bytes of a buffer came from.

use std::ops::Range;

const PAGE: usize = 1024;

/// An origin for each byte, or zero for one that was never stored to. Only pages that have one take memory.
#[derive(Clone, Default)]
pub struct ByteOrigins(Vec<Option<Box<[u32; PAGE]>>>);

impl ByteOrigins {
    #[inline]
    pub fn get(&self, byte: usize) -> u32 {
        self.0.get(byte / PAGE).and_then(Option::as_ref).map_or(0, |page| page[byte % PAGE])
    }

    #[inline]
    pub fn set(&mut self, byte: usize, origin: u32) {
        if self.0.len() <= byte / PAGE {
            self.0.resize_with(byte / PAGE + 1, || None);
        }
        self.0[byte / PAGE].get_or_insert_with(|| Box::new([0; PAGE]))[byte % PAGE] = origin;
    }

    pub fn clear(&mut self, bytes: Range<usize>) {
        let pages = self.0.iter_mut().enumerate().take(bytes.end.div_ceil(PAGE)).skip(bytes.start / PAGE);
        for (start, page) in pages.filter_map(|(number, page)| Some((number * PAGE, page.as_mut()?))) {
            page[bytes.start.saturating_sub(start)..(bytes.end - start).min(PAGE)].fill(0);
        }
    }
}
