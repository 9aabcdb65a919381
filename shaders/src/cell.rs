//! The element types of WGSL arrays.

use crate::capabilities::Capabilities;

/// A buffer is untyped bytes, so its cell follows from its accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// 1, 2 or 4 of `u32`.
    Words(u32),
    Atomic32,
    Atomic64,
    AtomicF32,
    /// 1, 2 or 4 of `f16`.
    F16(u32),
    F32,
}

impl Cell {
    /// The cell for the `f16` inputs of cooperative matrices, if lanes store aligned runs of `run_length` of them.
    pub fn for_halves(adapter: &Capabilities, run_length: u32) -> Cell {
        Cell::F16(if adapter.vector_matrix_loads { run_length.min(4) } else { 1 })
    }

    pub fn bytes(self) -> u32 {
        match self {
            Cell::Words(count) => 4 * count,
            Cell::F16(count) => 2 * count,
            Cell::Atomic32 | Cell::AtomicF32 | Cell::F32 => 4,
            Cell::Atomic64 => 8,
        }
    }

    /// How many cells fill `bytes`.
    pub fn count(self, bytes: u64) -> u64 {
        bytes / u64::from(self.bytes())
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Cell::Atomic32 | Cell::Atomic64 | Cell::AtomicF32)
    }

    pub fn wgsl(self) -> String {
        match self {
            Cell::Words(1) => "u32".into(),
            Cell::Words(count) => format!("vec{count}<u32>"),
            Cell::F16(1) => "f16".into(),
            Cell::F16(count) => format!("vec{count}<f16>"),
            Cell::F32 => "f32".into(),
            Cell::Atomic32 => "atomic<u32>".into(),
            Cell::Atomic64 => "atomic<u64>".into(),
            Cell::AtomicF32 => "atomic<f32>".into(),
        }
    }
}
