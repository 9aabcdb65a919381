//! Takes back what a launch wrote, so that it can run again. Each page is saved just before its first write.

use super::origins::ByteOrigins;
use super::{GlobalBuffer, Pages};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

const PAGE_BYTES: u64 = 16 << 10;

/// The pages of one buffer as they were when the log was started.
pub struct UndoLog {
    pages: Pages<SavedPage>,
    unsaved_pages: AtomicUsize,
    /// Whether nothing had been stored to the buffer. It then held the zeros that it was made with, which need no copy.
    was_zero: bool,
    saves_shadow: bool,
}

struct SavedPage {
    /// `None` for zeros.
    bytes: Option<Vec<u8>>,
    shadow: Option<SavedShadow>,
}

struct SavedShadow {
    defined: Vec<u64>,
    origins: ByteOrigins,
}

impl UndoLog {
    /// Past this many bytes, a caller should name the bytes that it writes rather than a range around them.
    pub const CHEAP_RANGE: u64 = 4 * PAGE_BYTES;

    /// `saves_shadow` is for a run that changes which bytes are defined as it goes.
    pub fn new(buffer: &GlobalBuffer, saves_shadow: bool) -> UndoLog {
        let count = buffer.region.size.div_ceil(PAGE_BYTES) as usize;
        let was_zero = buffer.region.defined.is_untouched();
        UndoLog { pages: Pages::new(count), unsaved_pages: count.into(), was_zero, saves_shadow }
    }

    #[inline]
    pub fn has_every_page(&self) -> bool {
        self.unsaved_pages.load(Acquire) == 0
    }

    /// Must come before any write to these bytes of `buffer`, or to their shadow.
    #[inline]
    pub fn save(&self, buffer: &GlobalBuffer, bytes: Range<u64>) {
        for number in bytes.start / PAGE_BYTES..bytes.end.div_ceil(PAGE_BYTES) {
            self.pages.get_or_init(number as usize, || self.copy_page(buffer, number as usize));
        }
    }

    #[cold]
    fn copy_page(&self, buffer: &GlobalBuffer, number: usize) -> SavedPage {
        let range = page_range(buffer, number);
        let bytes = (!self.was_zero).then(|| buffer.bytes.view().to_vec(range.start as usize..range.end as usize));
        let shadow = self.saves_shadow.then(|| SavedShadow {
            defined: buffer.region.defined.save(range.clone()),
            origins: buffer.region.origins().save(range),
        });
        self.unsaved_pages.fetch_sub(1, AcqRel);
        SavedPage { bytes, shadow }
    }

    /// Brings the saved pages back.
    pub fn undo(self, buffer: &mut GlobalBuffer) {
        for (number, page) in self.pages.into_pages() {
            page.restore(buffer, number);
        }
    }

    /// Brings the saved pages back, and gives a log that undoes that in turn.
    pub fn undo_with_redo(self, buffer: &mut GlobalBuffer) -> UndoLog {
        let redo = UndoLog { was_zero: false, ..UndoLog::new(buffer, self.saves_shadow) };
        for (number, page) in self.pages.into_pages() {
            redo.save(buffer, page_range(buffer, number));
            page.restore(buffer, number);
        }
        redo
    }
}

impl SavedPage {
    fn restore(self, buffer: &mut GlobalBuffer, number: usize) {
        let range = page_range(buffer, number);
        let bytes = &mut buffer.bytes.get_mut()[range.start as usize..range.end as usize];
        match &self.bytes {
            Some(saved) => bytes.copy_from_slice(saved),
            None => bytes.fill(0),
        }
        if let Some(shadow) = self.shadow {
            buffer.region.defined.restore(range.start, &shadow.defined);
            buffer.region.origins().restore(range, shadow.origins);
        }
    }
}

fn page_range(buffer: &GlobalBuffer, number: usize) -> Range<u64> {
    let start = number as u64 * PAGE_BYTES;
    start..(start + PAGE_BYTES).min(buffer.region.size)
}
