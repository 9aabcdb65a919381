//! What one pass through a block of the kernel does, for the observers that count.

use std::ops::AddAssign;
use std::sync::Arc;
use warpcheck_ir::Span;

pub struct BlockSummary {
    /// The loops around it, outermost first.
    pub loops: Arc<[Span]>,
    /// Whether it is the body of the last of those.
    pub is_loop_body: bool,
    /// For each lane. A multiply and add counts as two.
    pub float_operations: u64,
    /// By source op.
    pub instructions: Vec<(Span, Instructions)>,
}

/// What a subgroup issues, apart from its requests to memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Instructions {
    pub matrix: u64,
    pub barriers: u64,
    /// Scalar ops of the kernel IR, which only approximate a chip's instructions.
    pub other: u64,
}

impl Instructions {
    pub fn total(self) -> u64 {
        self.matrix + self.barriers + self.other
    }

    pub fn times(self, factor: u64) -> Instructions {
        Instructions { matrix: self.matrix * factor, barriers: self.barriers * factor, other: self.other * factor }
    }
}

impl AddAssign for Instructions {
    fn add_assign(&mut self, more: Instructions) {
        self.matrix += more.matrix;
        self.barriers += more.barriers;
        self.other += more.other;
    }
}
