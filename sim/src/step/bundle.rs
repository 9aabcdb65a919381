//! Several small workgroups that run side by side as one, so that they share the fixed cost of each step.

use crate::memory::Parts;
use warpcheck_ir::{Geometry, KernelBuffer, Space};

/// Which workgroups run as one: `size` that follow each other along an axis of the grid.
///
/// Their threads are interleaved in the lanes, `grain` at a time. The same few threads of each then lie close together,
/// so a branch that only those take stays cheap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// A power of two.
    pub size: u32,
    /// A power of two.
    pub grain: u32,
    pub axis: usize,
}

/// A buffer whose parts are cut into units, with the same unit of each part side by side. Lanes that use one offset in
/// different parts then move as a run, and not by a gather. All but the planner take it for one larger buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interleaved {
    pub buffer: u32,
    /// In bytes.
    pub unit: u32,
}

impl Bundle {
    pub const SINGLE: Bundle = Bundle { size: 1, grain: 1, axis: 0 };

    /// Which of the bundle's workgroups a lane belongs to.
    pub fn member(self, lane: usize) -> u32 {
        lane as u32 >> self.grain.ilog2() & (self.size - 1)
    }

    /// A lane's thread within its workgroup.
    pub fn thread(self, lane: usize) -> usize {
        let within = self.grain as usize - 1;
        lane >> self.size.ilog2() & !within | lane & within
    }

    /// The launch with each whole bundle taken for a workgroup.
    pub fn geometry(self, mut launch: Geometry) -> Geometry {
        if self.size > 1 {
            launch.grid[self.axis] /= self.size;
            launch.block = [launch.threads() * self.size, 1, 1];
        }
        launch
    }

    /// The number of the workgroup that a lane of a bundle belongs to.
    pub fn workgroup(self, launch: Geometry, bundle: u64, lane: usize) -> u64 {
        let mut at = coordinates(bundle, self.geometry(launch).grid);
        at[self.axis] = at[self.axis] * self.size + self.member(lane);
        number(at, launch.grid)
    }

    /// The grid of the workgroups that are in no whole bundle.
    fn left_over_grid(self, launch: Geometry) -> Geometry {
        let mut rest = launch;
        rest.grid[self.axis] %= self.size;
        rest
    }

    pub fn left_over_count(self, launch: Geometry) -> u64 {
        self.left_over_grid(launch).workgroups()
    }

    /// The number of the `n`th workgroup that is in no whole bundle.
    pub fn left_over(self, launch: Geometry, n: u64) -> u64 {
        let rest = self.left_over_grid(launch);
        let mut at = coordinates(n, rest.grid);
        at[self.axis] += launch.grid[self.axis] - rest.grid[self.axis];
        number(at, launch.grid)
    }

    /// How this many lanes share a buffer.
    pub fn parts(self, buffer: &KernelBuffer, lanes: usize) -> Parts {
        match buffer.space {
            Space::Global => Parts::WHOLE,
            Space::Workgroup => Parts::new(self.size as usize, self.grain as usize, buffer.bytes),
            Space::Private => Parts::new(lanes, 1, buffer.bytes),
        }
    }
}

/// The position of the thread or workgroup with this number, x being fastest.
pub fn coordinates(number: u64, sizes: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = sizes.map(u64::from);
    if number < x { [number as u32, 0, 0] } else { [number % x, number / x % y, number / x / y].map(|at| at as u32) }
}

fn number([x, y, z]: [u32; 3], grid: [u32; 3]) -> u64 {
    (u64::from(z) * u64::from(grid[1]) + u64::from(y)) * u64::from(grid[0]) + u64::from(x)
}
