//! The loads and stores of tiled buffers.

use super::cooperative::InputMemory;
use super::f16_cell;
use crate::code::{bit_field, lookup, plus};
use crate::matrix::tiles::{TiledBuffer, TiledLayout};
use crate::write::Writer;
use crate::write::expr::convert_float;
use warpcheck_ir::{Inst, Type};

impl Writer<'_> {
    pub(in crate::write) fn load_tiles_before(&mut self, inst: &Inst) {
        let tiles = &self.plan.matrices.tiles;
        for tile in tiles.loaded_before(inst) {
            let TiledBuffer { layout, place } = &tiles.buffers[&tile.buffer];
            let index_of = |position| {
                let by_subgroup: Vec<u32> =
                    tile.corners.iter().map(|&corner| layout.index(tile.locate(corner, position))).collect();
                format!("({})", lookup(&by_subgroup, "thread", tile.fragment.instruction.lanes))
            };
            let memory = InputMemory { place, k_is_contiguous: tile.k_is_contiguous, pitch: layout.pitch };
            let matrices = self.load_input(&tile.fragment, &memory, index_of);
            self.matrices.loaded_tiles.insert(tile.fragment.clone(), matrices);
        }
    }

    /// Stores the first `bytes` of `words` at the kernel's byte `offset`. What no tile covers is dropped.
    pub(in crate::write) fn store_tiled(&mut self, buffer: &TiledBuffer, offset: &str, words: &[String], bytes: u32) {
        let TiledLayout { element, row_length, rows, columns, panel_width, pitch, .. } = buffer.layout;
        let size = element.bytes();
        let per_cell = buffer.place.cell.bytes() / 2;
        let element_at = |byte: u32| {
            let bits = bit_field(&words[byte as usize / 4], byte % 4 * 8, 8 * size);
            convert_float(&bits, element, Type::F32)
        };
        for start in (0..bytes).step_by((per_cell * size) as usize) {
            let at = self.code.temporary("at", &format!("{} / {size}u", plus(offset, start)));
            let row = self.code.temporary("row", &format!("{at} / {row_length}u"));
            let column = self.code.temporary("column", &format!("{at} % {row_length}u"));
            // This is `TiledLayout::index`, in WGSL.
            let line = if panel_width == columns {
                row.clone()
            } else {
                format!("({column} / {panel_width}u * {rows}u + {row})")
            };
            let cell = buffer.place.cell_at(&format!("({line} * {pitch}u + {column} % {panel_width}u) / {per_cell}u"));
            let values: Vec<_> = (0..per_cell).map(|i| element_at(start + i * size)).collect();
            let is_covered = format!("({row} < {rows}u) & ({column} < {columns}u)");
            self.code.line_if(Some(&is_covered), &format!("{cell} = {};", f16_cell(&values)));
        }
    }
}
