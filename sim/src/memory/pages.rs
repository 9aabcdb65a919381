//! A sparse page table, so that what is kept about a buffer costs only as much as a launch touches.

use std::ops::Range;
use std::sync::OnceLock;

const PAGES_PER_TABLE: usize = 128;

type Table<T> = [OnceLock<Box<T>>; PAGES_PER_TABLE];

/// Pages by number, each made by the first worker that needs it.
pub struct Pages<T> {
    tables: Box<[OnceLock<Box<Table<T>>>]>,
}

impl<T> Pages<T> {
    pub fn new(count: usize) -> Pages<T> {
        Pages { tables: (0..count.div_ceil(PAGES_PER_TABLE)).map(|_| OnceLock::new()).collect() }
    }

    /// Other workers that need the page wait until `make` has returned.
    #[inline]
    pub fn get_or_init(&self, number: usize, make: impl FnOnce() -> T) -> &T {
        let table = self.tables[number / PAGES_PER_TABLE].get_or_init(|| Box::new([const { OnceLock::new() }; _]));
        table[number % PAGES_PER_TABLE].get_or_init(|| Box::new(make()))
    }

    /// The pages that were made, in order, with their numbers.
    pub fn into_pages(self) -> Vec<(usize, Box<T>)> {
        let mut pages = Vec::new();
        for (table_number, table) in self.tables.into_iter().enumerate() {
            let Some(mut table) = table.into_inner() else { continue };
            for (index, page) in table.iter_mut().enumerate() {
                if let Some(page) = page.take() {
                    pages.push((table_number * PAGES_PER_TABLE + index, page));
                }
            }
        }
        pages
    }
}

/// The number of each page of `size` bytes that `bytes` lie in, and their range within that page.
#[inline(always)]
pub fn split_at_pages(bytes: Range<u64>, size: u64) -> impl Iterator<Item = (usize, Range<u64>)> {
    (bytes.start / size..bytes.end.div_ceil(size)).map(move |number| {
        let start = number * size;
        (number as usize, bytes.start.saturating_sub(start)..(bytes.end - start).min(size))
    })
}
