//! Bounds, far above real use, that keep odd input from exhausting the stack or the memory.

use warpcheck_ir::Error;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How deep regions, calls, types and attributes may nest. Each level may take [`Limits::STACK_PER_LEVEL`].
    pub nesting: usize,
    /// The elements of a vector that one thread holds.
    pub vector_size: usize,
    /// The ops and scalar values of the program, once its calls are inlined and its vectors are scalarized.
    pub lowered_size: usize,
}

impl Limits {
    /// Bytes of stack.
    pub const STACK_PER_LEVEL: usize = 64 << 10;
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { nesting: 100, vector_size: 1 << 16, lowered_size: 1 << 22 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Nesting,
    VectorSize,
    LoweredSize,
}

impl Limit {
    pub fn exceeded(self, limit: usize) -> Error {
        let (message, flag) = match self {
            Limit::Nesting => (format!("this is nested more than {limit} deep"), "--max-nesting"),
            Limit::VectorSize => (format!("this vector has more than {limit} elements"), "--max-vector-size"),
            Limit::LoweredSize => (format!("the program lowers to more than {limit} values"), "--max-lowered-size"),
        };
        Error::unsupported(message).hint(format!("{flag} raises the limit"))
    }
}
