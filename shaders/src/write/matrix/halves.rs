//! Converts the inputs of cooperative matrices to `f16`, a cell at a time.

use crate::cell::Cell;
use crate::formula::bit_field;
use crate::write::expr::convert_float;
use warpcheck_ir::Type;

/// Numbers of one type that lie side by side in words. An `f16` holds each exactly, a `bf16` after scaling.
pub struct Elements<'a> {
    pub ty: Type,
    pub words: &'a [String],
}

impl Elements<'_> {
    /// The value of a `cell` that holds as many as fit, from number `first` on.
    pub fn as_cell(&self, cell: Cell, first: u32) -> String {
        let count = cell.bytes() / 2;
        if count == 1 {
            return format!("f16({})", self.as_f32(first));
        }
        let pairs: Vec<String> = (first..first + count).step_by(2).map(|number| self.as_f32_pair(number)).collect();
        format!("{}(vec{count}<f32>({}))", cell.wgsl(), pairs.join(", "))
    }

    /// The bits of `count` of them, from number `first` on.
    fn bits(&self, first: u32, count: u32) -> String {
        let byte = first * self.ty.bytes();
        bit_field(&self.words[byte as usize / 4], byte % 4 * 8, count * self.ty.bytes() * 8)
    }

    fn as_f32(&self, number: u32) -> String {
        let bits = self.bits(number, 1);
        match self.ty {
            Type::BF16 => format!("scale_bf16({bits})"),
            Type::Float(_) => convert_float(&bits, self.ty, Type::F32),
            _ => format!("f32(bitcast<i32>({bits}))"),
        }
    }

    fn as_f32_pair(&self, first: u32) -> String {
        match self.ty {
            Type::Float(_) if self.ty != Type::BF16 => format!("widen_pair_{}({})", self.ty, self.bits(first, 2)),
            _ => format!("vec2({}, {})", self.as_f32(first), self.as_f32(first + 1)),
        }
    }
}
