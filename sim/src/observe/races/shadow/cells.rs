//! Where the records of one buffer are kept.

use super::AccessKind;
use crate::mask::set_bits;
use rustc_hash::FxHashMap;

const CELLS_PER_PAGE: usize = 512;
const KINDS: usize = AccessKind::ALL.len();

/// One thread's part in one execution of a site.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record(u64);

impl Record {
    /// Executions are numbered from 1, so this stands for an empty slot.
    pub const NONE: Record = Record(0);

    pub fn new(execution: u64, thread: usize) -> Record {
        Record(execution << 16 | thread as u64)
    }

    pub fn execution(self) -> u64 {
        self.0 >> 16
    }

    pub fn thread(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// A cell has two slots for records of each kind.
pub fn slots_of(kind: AccessKind) -> [usize; 2] {
    [2 * kind as usize, 2 * kind as usize + 1]
}

/// A set of slots, with a bit for each.
pub fn slot_bits(kind: AccessKind) -> u64 {
    3 << slots_of(kind)[0]
}

/// Most cells only ever use one slot, so a page has an array for each slot, made when it is first needed.
#[derive(Default)]
pub struct Page {
    pub used_slots: u64,
    slots: [Option<Box<[Record; CELLS_PER_PAGE]>>; 2 * KINDS],
}

impl Page {
    #[inline(always)]
    pub fn get(&self, slot: usize, cell: usize) -> Record {
        self.slots[slot].as_ref().map_or(Record::NONE, |records| records[cell % CELLS_PER_PAGE])
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, cell: usize, record: Record) {
        self.used_slots |= 1 << slot;
        self.slots[slot].get_or_insert_with(|| Box::new([Record::NONE; CELLS_PER_PAGE]))[cell % CELLS_PER_PAGE] =
            record;
    }
}

#[derive(Default)]
pub struct PageTable {
    pages: Vec<Page>,
    positions: FxHashMap<usize, usize>,
    /// The number and the position of the page that was used last.
    last: Option<(usize, usize)>,
}

impl PageTable {
    #[inline(always)]
    pub fn page_of(&mut self, cell: usize) -> &mut Page {
        let number = cell / CELLS_PER_PAGE;
        if let Some((_, position)) = self.last.filter(|&(last, _)| last == number) {
            return &mut self.pages[position];
        }
        let position = *self.positions.entry(number).or_insert_with(|| {
            self.pages.push(Page::default());
            self.pages.len() - 1
        });
        self.last = Some((number, position));
        &mut self.pages[position]
    }
}

/// The records of a cell that have no room in its slots.
#[derive(Clone, Default)]
pub struct Overflow {
    pub by_kind: [Vec<Record>; KINDS],
    /// The accesses that a plain write has come after. Whatever races with one races with that write too, unless it
    /// stores the same value.
    pub before_write: Vec<Record>,
}

/// A buffer, cut into cells as large as the alignment and the size of all its accesses so far allow.
pub struct Cells {
    /// The base-2 logarithm of a cell's bytes.
    pub size_log2: u32,
    pub table: PageTable,
    pub overflow: FxHashMap<usize, Overflow>,
}

impl Cells {
    pub fn new(size_log2: u32) -> Cells {
        Cells { size_log2, table: PageTable::default(), overflow: FxHashMap::default() }
    }

    pub fn records_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        let slots = self.table.pages.iter_mut().flat_map(|page| &mut page.slots).flatten();
        let lists = self
            .overflow
            .values_mut()
            .flat_map(|Overflow { by_kind, before_write }| by_kind.iter_mut().chain([before_write]));
        slots.flat_map(|records| records.iter_mut()).chain(lists.flatten())
    }

    /// Cuts each cell into smaller ones, which all start with its records.
    #[cold]
    pub fn refine(&mut self, size_log2: u32) {
        let coarse = std::mem::replace(self, Cells::new(size_log2));
        let shift = coarse.size_log2 - size_log2;
        let parts_of = |cell: usize| cell << shift..(cell + 1) << shift;
        for (&number, &position) in &coarse.table.positions {
            let page = &coarse.table.pages[position];
            for slot in set_bits(page.used_slots) {
                for cell in number * CELLS_PER_PAGE..(number + 1) * CELLS_PER_PAGE {
                    let record = page.get(slot, cell);
                    for part in parts_of(cell).filter(|_| record != Record::NONE) {
                        self.table.page_of(part).set(slot, part, record);
                    }
                }
            }
        }
        for (cell, records) in coarse.overflow {
            self.overflow.extend(parts_of(cell).map(|part| (part, records.clone())));
        }
    }
}
