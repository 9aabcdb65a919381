//! The loads and stores of tiled buffers.

use super::cooperative::InputMemory;
use super::halves::Elements;
use crate::formula::plus;
use crate::matrix::tiles::TiledLayout;
use crate::write::Writer;
use warpcheck_ir::{Access, Inst};

impl Writer<'_> {
    pub(in crate::write) fn load_tiles_before(&mut self, inst: &Inst) {
        let tiles = &self.plan.matrices.tiles;
        for tile in tiles.loaded_before(inst) {
            let layout = &tiles.layouts[&tile.buffer];
            let place = &self.plan.places[&tile.buffer];
            let memory = InputMemory { place, k_is_contiguous: tile.k_is_contiguous, pitch: layout.pitch };
            let index_of =
                |subgroup: u32, position| layout.index(tile.locate(tile.corners[subgroup as usize], position));
            let matrices = self.load_input(&tile.fragment, &memory, index_of);
            self.matrices.loaded_tiles.insert(tile.fragment.clone(), matrices);
        }
    }

    /// Stores the first `bytes` of `words`. What no tile covers is dropped.
    pub(in crate::write) fn store_tiled(
        &mut self,
        layout: &TiledLayout,
        access: &Access,
        words: &[String],
        bytes: u32,
    ) {
        let TiledLayout { element, row_length, rows, columns, panel_width, pitch, .. } = *layout;
        let place = &self.plan.places[&access.buffer];
        let offset = self.word(access.offset);
        let size = element.bytes();
        let per_cell = place.cell.bytes() / 2;
        let elements = Elements { ty: element, words };
        for first in (0..bytes / size).step_by(per_cell as usize) {
            let at = self.code.temporary("at", &format!("{} / {size}u", plus(&offset, first * size)));
            let row = self.code.temporary("row", &format!("{at} / {row_length}u"));
            let column = self.code.temporary("column", &format!("{at} % {row_length}u"));
            // This is `TiledLayout::index`, in WGSL.
            let line = if panel_width == columns {
                row.clone()
            } else {
                format!("({column} / {panel_width}u * {rows}u + {row})")
            };
            let cell = place.cell_at(&format!("({line} * {pitch}u + {column} % {panel_width}u) / {per_cell}u"));
            let is_covered = format!("({row} < {rows}u) & ({column} < {columns}u)");
            self.code.line_if(Some(&is_covered), &format!("{cell} = {};", elements.as_cell(place.cell, first)));
        }
    }
}
