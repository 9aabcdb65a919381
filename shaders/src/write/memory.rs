//! Loads and stores, on arrays whose cells are whole words.

use super::Writer;
use crate::allocator::Place;
use crate::cell::Cell;
use crate::formula::{bit_field, plus};
use crate::repr::Repr;
use warpcheck_ir::{Access, Value};

/// The word that a narrow value was loaded in, and the bit at which it starts there.
pub struct LoadedField {
    word: String,
    position: u32,
}

impl Writer<'_> {
    /// Inactive threads load too. That is harmless: wgpu keeps any index within the array, and the values go unused.
    pub(super) fn load(&mut self, access: &Access, results: &[Value]) {
        // Cooperative matrices load from a tiled buffer in place of the lanes.
        if self.plan.matrices.tiles.layouts.contains_key(&access.buffer) {
            return;
        }
        let ty = self.facts.type_of(results[0]);
        let mut words = self.read_bytes(access, ty.bytes() * results.len() as u32);
        for word in &mut words {
            if let Some(mask) = access.mask {
                *word = self.code.temporary("word", &format!("select(0u, {word}, {mask})"));
            } else if ty.bytes() < 4 {
                // Several values come from this word, and it is read once.
                *word = self.code.temporary("word", word);
            }
        }
        for (start, &result) in (0..).step_by(ty.bytes() as usize).zip(results) {
            let words = &words[start as usize / 4..];
            if ty.bytes() < 4 {
                let position = start % 4 * 8;
                self.code.define(result, &bit_field(&words[0], position, ty.bits()));
                // The byte of a narrower value has other bits too, which must not be copied.
                if ty.bits().is_multiple_of(8) {
                    self.loaded_fields.insert(result, LoadedField { word: words[0].clone(), position });
                }
            } else {
                self.code.define(result, &Repr::of(ty).join(words));
            }
        }
    }

    pub(super) fn store(&mut self, access: &Access, values: &[Value]) {
        let condition = self.write_condition(access);
        if let Some(condition) = &condition {
            self.code.open(&format!("if {condition}"));
        }
        let words = self.packed(values);
        let bytes = self.facts.type_of(values[0]).bytes() * values.len() as u32;
        match self.plan.matrices.tiles.layouts.get(&access.buffer) {
            Some(layout) => self.store_tiled(layout, access, &words, bytes),
            None => self.write_bytes(access, &words, bytes),
        }
        if condition.is_some() {
            self.code.close();
        }
    }

    /// The condition under which a store or an atomic happens, unless it always does.
    pub(super) fn write_condition(&self, access: &Access) -> Option<String> {
        match access.mask {
            Some(mask) => Some(self.and_active(&self.value(mask))),
            None => self.active.clone(),
        }
    }

    /// The words that `values` make when they lie side by side.
    pub fn packed(&self, values: &[Value]) -> Vec<String> {
        let ty = self.facts.type_of(values[0]);
        if ty.bytes() >= 4 {
            return values.iter().flat_map(|&value| self.words(value)).collect();
        }
        values.chunks(4 / ty.bytes() as usize).map(|parts| self.packed_word(parts)).collect()
    }

    /// The word that has `parts` side by side, the first lowest. Each takes whole bytes, as in memory.
    fn packed_word(&self, parts: &[Value]) -> String {
        let bits = 8 * self.facts.type_of(parts[0]).bytes();
        if let Some(first) = self.loaded_fields.get(&parts[0]) {
            let is_in_place = |(i, part): (u32, &Value)| {
                self.loaded_fields.get(part).is_some_and(|field| field.word == first.word && field.position == i * bits)
            };
            if (0..).zip(parts).all(is_in_place) {
                return first.word.clone();
            }
        }
        let mut word = self.word(parts[0]);
        for (i, &part) in (1..).zip(&parts[1..]) {
            word = format!("({word} | ({} << {}u))", self.word(part), i * bits);
        }
        word
    }

    /// Stores the first `bytes` of `words`: as whole words where the alignment allows, and the rest in smaller pieces.
    fn write_bytes(&mut self, access: &Access, words: &[String], bytes: u32) {
        let place = &self.plan.places[&access.buffer];
        let offset = self.word(access.offset);
        let piece_bytes = self.facts.alignment.bytes(access.offset).min(4);
        let whole_words = if piece_bytes == 4 { bytes / 4 } else { 0 };
        self.write_words(place, &offset, &words[..whole_words as usize]);
        for start in (4 * whole_words..bytes).step_by(piece_bytes as usize) {
            let bits = 8 * piece_bytes.min(bytes - start);
            let value = bit_field(&words[start as usize / 4], start % 4 * 8, bits);
            self.write_field(place, &plus(&offset, start), bits, &value);
        }
    }

    /// Words that start with the `bytes` bytes of `access`, however it is aligned.
    fn read_bytes(&mut self, access: &Access, bytes: u32) -> Vec<String> {
        let place = &self.plan.places[&access.buffer];
        let offset = &self.word(access.offset);
        let alignment = self.facts.alignment.bytes(access.offset);
        if alignment >= 4 {
            return self.read_words(place, offset, bytes.div_ceil(4));
        }
        let first = self.code.temporary("at", &format!("{offset} & ~3u"));
        let mut words = self.read_words(place, &first, bytes.div_ceil(4));
        if (bytes - 1) % 4 >= alignment {
            // The bytes may reach into one more word. It is found from the last byte, so that it is within the buffer.
            words.extend(self.read_words(place, &format!("({} & ~3u)", plus(offset, bytes - 1)), 1));
        }
        let shift = self.code.temporary("shift", &format!("{offset} % 4u * 8u"));
        let shifted = (0..bytes.div_ceil(4) as usize).map(|i| match words.get(i + 1) {
            Some(next) => format!("funnel_shift({}, {next}, {shift})", words[i]),
            None => format!("({} >> {shift})", words[i]),
        });
        shifted.collect()
    }

    /// Reads `count` words at the byte `offset`. They must be whole cells, unless the cells are atomic.
    pub fn read_words(&mut self, place: &Place, offset: &str, count: u32) -> Vec<String> {
        let width = if let Cell::Words(width) = place.cell { width } else { 1 };
        let mut words = Vec::new();
        for start in (0..4 * count).step_by(4 * width as usize) {
            let cell = cell_at(place, offset, start);
            match place.cell {
                Cell::Atomic32 => words.push(format!("atomicLoad(&{cell})")),
                Cell::Atomic64 => {
                    words.push(format!("u32(atomicLoad(&{cell}) >> ({} % 8u * 8u))", plus(offset, start)))
                }
                _ if width == 1 => words.push(cell),
                _ => {
                    let name = self.code.temporary("cell", &cell);
                    words.extend("xyzw".chars().take(width as usize).map(|part| format!("{name}.{part}")));
                }
            }
        }
        words
    }

    /// The counterpart of [`Writer::read_words`].
    pub fn write_words(&mut self, place: &Place, offset: &str, words: &[String]) {
        let width = if let Cell::Words(width) = place.cell { width as usize } else { 1 };
        for (start, words) in (0..).step_by(4 * width).zip(words.chunks(width)) {
            let cell = cell_at(place, offset, start);
            let list = words.join(", ");
            match place.cell {
                Cell::Atomic32 => self.code.line(format!("atomicStore(&{cell}, {list});")),
                Cell::Atomic64 => self.write_field(place, &plus(offset, start), 32, &list),
                _ if width == 1 => self.code.line(format!("{cell} = {list};")),
                _ => self.code.line(format!("{cell} = vec{width}({list});")),
            }
        }
    }

    /// Writes `bits` bits of a cell. On an atomic cell, it clears only the bits that must be 0 and then sets the rest.
    /// So the field never holds a third value while several threads store the same one.
    fn write_field(&mut self, place: &Place, offset: &str, bits: u32, value: &str) {
        let repr = if place.cell == Cell::Atomic64 { Repr::U64 } else { Repr::U32 };
        let shift = self.code.temporary("shift", &format!("{offset} % {}u * 8u", place.cell.bytes()));
        let ones = self.code.temporary("ones", &format!("{repr}({value}) << {shift}"));
        let cell = cell_at(place, offset, 0);
        let others = format!("~({} << {shift})", repr.literal((1 << bits) - 1));
        if place.cell.is_atomic() {
            self.code.line(format!("atomicAnd(&{cell}, {others} | {ones});"));
            self.code.line(format!("atomicOr(&{cell}, {ones});"));
        } else {
            self.code.line(format!("{cell} = ({cell} & {others}) | {ones};"));
        }
    }
}

/// The cell that holds the byte `start` bytes past `offset`.
pub fn cell_at(place: &Place, offset: &str, start: u32) -> String {
    let bytes = place.cell.bytes();
    let cells = start / bytes;
    let index = format!("{} / {bytes}u", plus(offset, start % bytes));
    place.cell_at(&if cells == 0 { index } else { format!("{index} + {cells}u") })
}
