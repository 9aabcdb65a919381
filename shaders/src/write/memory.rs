//! Loads, stores and atomics, on arrays whose cells are whole words.

use super::Writer;
use super::types::Held;
use crate::code::plus;
use crate::layout::{Cell, Place};
use warpcheck_ir::{Access, Atomic, Binary, Update, Value};

impl Writer<'_> {
    /// Threads that are off load too: wgpu keeps any index within the array, and nothing comes of what they get.
    pub(super) fn load(&mut self, access: &Access, results: &[Value]) {
        if self.matrices.is_tiled(access.buffer) {
            return;
        }
        let (place, offset) = (self.places[&access.buffer].clone(), self.word(access.offset));
        let ty = self.type_of(results[0]);
        let bytes = ty.bytes() * results.len() as u32;
        let mut words = self.read_bytes(&place, &offset, self.alignment.bytes(access.offset), bytes);
        for word in &mut words {
            let masked = access.mask.map(|mask| format!("select(0u, {word}, {mask})"));
            if masked.is_some() || ty.bytes() < 4 {
                *word = self.code.temporary("word", masked.as_ref().unwrap_or(word));
            }
        }
        for (start, &result) in (0..).step_by(ty.bytes() as usize).zip(results) {
            let (words, position) = (&words[start as usize / 4..], start % 4 * 8);
            if ty.bytes() < 4 {
                self.code.define(result, &field(&words[0], position, ty.bits()));
                self.loaded_in.insert(result, (words[0].clone(), position));
            } else {
                self.code.define(result, &Held::of(ty).join(words));
            }
        }
    }

    pub(super) fn store(&mut self, access: &Access, values: &[Value]) {
        let condition = self.while_on(access.mask.map(|mask| self.value(mask)));
        condition.iter().for_each(|condition| self.code.open(&format!("if {condition}")));
        let (place, offset) = (self.places[&access.buffer].clone(), self.word(access.offset));
        let (words, bytes) = (self.packed(values), self.type_of(values[0]).bytes() * values.len() as u32);
        if self.matrices.is_tiled(access.buffer) {
            self.store_to_tiles(access.buffer, &offset, &words, bytes);
        } else {
            let grain = self.alignment.bytes(access.offset).min(4);
            let whole = if grain == 4 { bytes / 4 } else { 0 };
            self.write_words(&place, &offset, &words[..whole as usize]);
            for start in (4 * whole..bytes).step_by(grain as usize) {
                let bits = 8 * grain.min(bytes - start);
                let value = field(&words[start as usize / 4], start % 4 * 8, bits);
                self.write_field(&place, &plus(&offset, start), bits, &value);
            }
        }
        condition.iter().for_each(|_| self.code.close());
    }

    /// The words that `values` make when they lie side by side.
    pub fn packed(&self, values: &[Value]) -> Vec<String> {
        let ty = self.type_of(values[0]);
        if ty.bytes() >= 4 {
            return values.iter().flat_map(|&value| self.words(value)).collect();
        }
        let pack = |parts: &[Value]| {
            let placed = || (0..).step_by(ty.bits() as usize).zip(parts);
            if let Some((word, _)) = self.loaded_in.get(&parts[0])
                && placed().all(|(position, part)| self.loaded_in.get(part) == Some(&(word.clone(), position)))
            {
                return word.clone();
            }
            let shifted = placed().map(|(position, &part)| match position {
                0 => self.word(part),
                _ => format!("({} << {position}u)", self.word(part)),
            });
            shifted.reduce(|low, high| format!("({low} | {high})")).unwrap_or_default()
        };
        values.chunks(4 / ty.bytes() as usize).map(pack).collect()
    }

    /// Words that start with the `bytes` bytes at `offset`, which is a multiple of `alignment`.
    fn read_bytes(&mut self, place: &Place, offset: &str, alignment: u32, bytes: u32) -> Vec<String> {
        if alignment >= 4 {
            return self.read_words(place, offset, bytes.div_ceil(4));
        }
        // The last word is found from the last byte, so that it lies within the buffer.
        let first = self.code.temporary("at", &format!("{offset} & ~3u"));
        let mut words = self.read_words(place, &first, bytes.div_ceil(4));
        if (bytes - 1) % 4 >= alignment {
            words.extend(self.read_words(place, &format!("({} & ~3u)", plus(offset, bytes - 1)), 1));
        }
        let shift = self.code.temporary("shift", &format!("{offset} % 4u * 8u"));
        let lowered = (0..bytes.div_ceil(4) as usize).map(|i| match words.get(i + 1) {
            Some(next) => format!("funnel({}, {next}, {shift})", words[i]),
            None => format!("({} >> {shift})", words[i]),
        });
        lowered.collect()
    }

    /// `offset` and the size are multiples of a cell, unless that is atomic.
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
            let (cell, list) = (cell_at(place, offset, start), words.join(", "));
            match place.cell {
                Cell::Atomic32 => self.code.line(format!("atomicStore(&{cell}, {list});")),
                Cell::Atomic64 => self.write_field(place, &plus(offset, start), 32, &list),
                _ if width == 1 => self.code.line(format!("{cell} = {list};")),
                _ => self.code.line(format!("{cell} = vec{width}({list});")),
            }
        }
    }

    /// Writes a part of a cell. Only bits that change are touched, so that two stores of one value cannot disturb each other.
    fn write_field(&mut self, place: &Place, offset: &str, bits: u32, value: &str) {
        let held = if place.cell == Cell::Atomic64 { Held::Long } else { Held::Word };
        let shift = self.code.temporary("shift", &format!("{offset} % {}u * 8u", place.cell.bytes()));
        let ones = self.code.temporary("ones", &format!("{held}({value}) << {shift}"));
        let (cell, others) = (cell_at(place, offset, 0), format!("~({} << {shift})", held.literal((1 << bits) - 1)));
        if place.cell.is_atomic() {
            self.code.line(format!("atomicAnd(&{cell}, {others} | {ones});"));
            self.code.line(format!("atomicOr(&{cell}, {ones});"));
        } else {
            self.code.line(format!("{cell} = ({cell} & {others}) | {ones};"));
        }
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic, result: Value) {
        let Atomic { access, update, value, .. } = *atomic;
        let (cell, value) = (cell_at(&self.places[&access.buffer], &self.word(access.offset), 0), self.whole(value));
        let call = |name: &str| format!("{result} = atomic{name}(&{cell}, {value});");
        let statement = match update {
            Update::Load => format!("{result} = atomicLoad(&{cell});"),
            Update::Store | Update::Exchange => call("Exchange"),
            Update::Combine(Binary::MinU) => call("Min"),
            Update::Combine(Binary::MaxU) => call("Max"),
            Update::Combine(op) => call(&format!("{op:?}")),
            // WGSL's may fail for no reason, and is then tried again.
            Update::CompareExchange { expected } => format!(
                "loop {{ let tried = atomicCompareExchangeWeak(&{cell}, {0}, {value}); {result} = tried.old_value; \
                 if tried.exchanged | ({result} != {0}) {{ break; }} }}",
                self.whole(expected)
            ),
        };
        self.code.line(format!("var {result} = {};", self.held(result).literal(0)));
        let condition = self.while_on(access.mask.map(|mask| self.value(mask)));
        self.code.line_if(condition.as_deref(), &statement);
    }
}

/// The cell that holds the byte `start` bytes past `offset`.
fn cell_at(place: &Place, offset: &str, start: u32) -> String {
    let bytes = place.cell.bytes();
    let (cells, rest) = (start / bytes, start % bytes);
    let index = format!("{} / {bytes}u", plus(offset, rest));
    place.cell_at(&if cells == 0 { index } else { format!("{index} + {cells}u") })
}

/// The `bits` bits of `word` from `position` up.
pub fn field(word: &str, position: u32, bits: u32) -> String {
    let lowered = if position == 0 { word.to_owned() } else { format!("({word} >> {position}u)") };
    if position + bits == 32 { lowered } else { format!("{lowered} & {:#X}u", (1u32 << bits) - 1) }
}
