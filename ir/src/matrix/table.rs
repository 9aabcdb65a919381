//! Every matrix instruction, by shape and types, with the chips that have it.

use super::{Family, Instruction, Rounding};
use crate::Generation::*;
use crate::{Chips, Float, Target, Type};
use std::fmt;

/// What an instruction multiplies. A and B may differ within one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    F64,
    F32,
    /// An `f32` whose low 13 bits are ignored. AMD calls it xf32.
    Tf32,
    F16,
    BF16,
    /// Either of the chip's two 8-bit floats.
    Fp8,
    /// Any of the chip's 8-, 6- and 4-bit floats.
    F8F6F4,
    I8,
    I4,
}

impl Input {
    /// The narrowest kind that holds elements of these two types.
    pub fn of(a: Type, b: Type) -> Option<Input> {
        let small = |ty: Type| ty.is_float() && ty.bits() <= 8 && ty != Type::Float(Float::F8E8M0FNU);
        Some(match a {
            _ if small(a) && small(b) && a.bits() + b.bits() == 16 => Input::Fp8,
            _ if small(a) && small(b) => Input::F8F6F4,
            _ if a != b => return None,
            Type::F64 => Input::F64,
            Type::F32 => Input::F32,
            Type::F16 => Input::F16,
            Type::BF16 => Input::BF16,
            Type::I8 => Input::I8,
            Type::Int(4) => Input::I4,
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Input::F64 => 64,
            Input::F32 | Input::Tf32 => 32,
            Input::F16 | Input::BF16 => 16,
            Input::Fp8 | Input::F8F6F4 | Input::I8 => 8,
            Input::I4 => 4,
        }
    }
}

/// All that tells one instruction from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub family: Family,
    /// M, N and K.
    pub shape: [u32; 3],
    pub blocks: u32,
    pub input: Input,
    pub output: Type,
    /// Whether A gives only two of every four elements along K, and the rest are zero.
    pub sparse: bool,
}

/// A row of the tables below: the input, the outputs, the shapes as `[M, N, K, blocks]`, and the chips. It stands for
/// one instruction for each pair of an output and a shape.
type Row = (Input, &'static [Type], &'static [[u32; 4]], Chips);

const F64: &[Type] = &[Type::F64];
const F32: &[Type] = &[Type::F32];
const I32: &[Type] = &[Type::I32];
const F32_F16: &[Type] = &[Type::F32, Type::F16];
const F32_BF16: &[Type] = &[Type::F32, Type::BF16];

const CDNA: Chips = Chips::between(Cdna1, Cdna4);
const BEFORE_CDNA3: Chips = Chips::between(Cdna1, Cdna2);
const FROM_CDNA2: Chips = Chips::between(Cdna2, Cdna4);
const FROM_CDNA3: Chips = Chips::between(Cdna3, Cdna4);
const CDNA4: Chips = Chips::only(Cdna4);

const BLOCKS_OF_K4: &[[u32; 4]] = &[[32, 32, 4, 2], [16, 16, 4, 4], [4, 4, 4, 16]];
const K16: &[[u32; 4]] = &[[16, 16, 16, 1], [32, 32, 8, 1]];
const K32: &[[u32; 4]] = &[[16, 16, 32, 1], [32, 32, 16, 1]];
const K64: &[[u32; 4]] = &[[16, 16, 64, 1], [32, 32, 32, 1]];
const K128: &[[u32; 4]] = &[[16, 16, 128, 1], [32, 32, 64, 1]];

const MFMA: &[Row] = &[
    (Input::F64, F64, &[[16, 16, 4, 1], [4, 4, 4, 4]], FROM_CDNA2),
    (Input::F32, F32, &[[32, 32, 1, 2], [16, 16, 1, 4], [4, 4, 1, 16], [32, 32, 2, 1], [16, 16, 4, 1]], CDNA),
    (Input::Tf32, F32, &[[16, 16, 8, 1], [32, 32, 4, 1]], Chips::only(Cdna3)),
    (Input::F16, F32, BLOCKS_OF_K4, CDNA),
    (Input::F16, F32, K16, CDNA),
    (Input::F16, F32, K32, CDNA4),
    (Input::BF16, F32, &[[32, 32, 2, 2], [16, 16, 2, 4], [4, 4, 2, 16], [32, 32, 4, 1], [16, 16, 8, 1]], BEFORE_CDNA3),
    (Input::BF16, F32, BLOCKS_OF_K4, FROM_CDNA2),
    (Input::BF16, F32, K16, FROM_CDNA2),
    (Input::BF16, F32, K32, CDNA4),
    (Input::Fp8, F32, K32, FROM_CDNA3),
    (Input::Fp8, F32, K128, CDNA4),
    (Input::F8F6F4, F32, K128, CDNA4),
    (Input::I8, I32, BLOCKS_OF_K4, CDNA),
    (Input::I8, I32, K16, BEFORE_CDNA3),
    (Input::I8, I32, K32, FROM_CDNA3),
    (Input::I8, I32, K64, CDNA4),
];

const SPARSE_MFMA: &[Row] = &[
    (Input::F16, F32, K32, FROM_CDNA3),
    (Input::F16, F32, K64, CDNA4),
    (Input::BF16, F32, K32, FROM_CDNA3),
    (Input::BF16, F32, K64, CDNA4),
    (Input::Fp8, F32, K64, FROM_CDNA3),
    (Input::Fp8, F32, K128, CDNA4),
    (Input::I8, I32, K64, FROM_CDNA3),
    (Input::I8, I32, K128, CDNA4),
];

const M16N16K16: &[[u32; 4]] = &[[16, 16, 16, 1]];

const WMMA_RDNA3: &[Row] = &[
    (Input::F16, F32_F16, M16N16K16, Chips::only(Rdna3)),
    (Input::BF16, F32_BF16, M16N16K16, Chips::only(Rdna3)),
    (Input::I8, I32, M16N16K16, Chips::only(Rdna3)),
    (Input::I4, I32, M16N16K16, Chips::only(Rdna3)),
];

const WMMA_RDNA4: &[Row] = &[
    (Input::F16, F32_F16, M16N16K16, Chips::only(Rdna4)),
    (Input::BF16, F32_BF16, M16N16K16, Chips::only(Rdna4)),
    (Input::Fp8, F32, M16N16K16, Chips::only(Rdna4)),
    (Input::I8, I32, M16N16K16, Chips::only(Rdna4)),
    (Input::I4, I32, &[[16, 16, 16, 1], [16, 16, 32, 1]], Chips::only(Rdna4)),
    (Input::F32, F32, &[[16, 16, 4, 1]], Chips::only(Gfx125)),
    (Input::F16, F32_F16, &[[16, 16, 32, 1]], Chips::only(Gfx125)),
    (Input::BF16, F32_BF16, &[[16, 16, 32, 1]], Chips::only(Gfx125)),
    (Input::Fp8, F32_F16, &[[16, 16, 64, 1], [16, 16, 128, 1]], Chips::only(Gfx125)),
    (Input::I8, I32, &[[16, 16, 64, 1]], Chips::only(Gfx125)),
];

const MMA_SYNC: &[Row] = &[
    (Input::F64, F64, &[[8, 8, 4, 1]], Chips::nvidia_from(Ampere)),
    (Input::F64, F64, &[[16, 8, 4, 1], [16, 8, 8, 1], [16, 8, 16, 1]], Chips::nvidia_from(Hopper)),
    (Input::Tf32, F32, &[[16, 8, 4, 1], [16, 8, 8, 1]], Chips::nvidia_from(Ampere)),
    (Input::F16, F32_F16, &[[16, 8, 8, 1]], Chips::nvidia_from(Turing)),
    (Input::F16, F32_F16, &[[16, 8, 16, 1]], Chips::nvidia_from(Ampere)),
    (Input::BF16, F32, &[[16, 8, 8, 1], [16, 8, 16, 1]], Chips::nvidia_from(Ampere)),
    (Input::Fp8, F32_F16, &[[16, 8, 16, 1], [16, 8, 32, 1]], Chips::nvidia_from(Ada)),
    (Input::I8, I32, &[[8, 8, 16, 1]], Chips::nvidia_from(Turing)),
    (Input::I8, I32, &[[16, 8, 16, 1], [16, 8, 32, 1]], Chips::nvidia_from(Ampere)),
    (Input::I4, I32, &[[8, 8, 32, 1]], Chips::nvidia_from(Turing)),
    (Input::I4, I32, &[[16, 8, 32, 1], [16, 8, 64, 1]], Chips::nvidia_from(Ampere)),
];

struct Table {
    family: Family,
    sparse: bool,
    rows: &'static [Row],
}

const TABLES: [Table; 5] = [
    Table { family: Family::Mfma, sparse: false, rows: MFMA },
    Table { family: Family::Mfma, sparse: true, rows: SPARSE_MFMA },
    Table { family: Family::WmmaRdna3, sparse: false, rows: WMMA_RDNA3 },
    Table { family: Family::WmmaRdna4, sparse: false, rows: WMMA_RDNA4 },
    Table { family: Family::MmaSync, sparse: false, rows: MMA_SYNC },
];

impl Signature {
    /// Every instruction, with the chips that have it.
    pub fn all() -> impl Iterator<Item = (Signature, Chips)> {
        TABLES.into_iter().flat_map(|Table { family, sparse, rows }| {
            rows.iter().flat_map(move |&(input, outputs, shapes, chips)| {
                shapes.iter().flat_map(move |&[m, n, k, blocks]| {
                    let signature = move |output| Signature { family, shape: [m, n, k], blocks, input, output, sparse };
                    outputs.iter().map(move |&output| (signature(output), chips))
                })
            })
        })
    }

    /// The chips that have this instruction, unless there is no such instruction.
    pub fn chips(&self) -> Option<Chips> {
        Signature::all().find(|(signature, _)| signature == self).map(|(_, chips)| chips)
    }

    /// The instruction as `target` runs it. `subgroup_size` matters only on RDNA, which has both wave32 and wave64.
    /// A sparse A is laid out as if its zeros were filled in.
    pub fn instruction(&self, subgroup_size: u32, target: Option<&Target>) -> Instruction {
        let Signature { family, shape: [m, n, k], blocks, input, .. } = *self;
        let lanes = match family {
            Family::Mfma => 64,
            Family::WmmaRdna3 | Family::WmmaRdna4 if subgroup_size == 64 => 64,
            _ => 32,
        };
        let hopper = family == Family::MmaSync
            && matches!(input, Input::Tf32 | Input::F16 | Input::BF16)
            && target.is_some_and(|target| target.generation == Hopper);
        let rounding = if hopper { Rounding::Hopper } else { Rounding::Ieee };
        Instruction { family, m, n, k, blocks, lanes, input_bits: input.bits(), rounding }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Signature { family, shape: [m, n, k], blocks, input, output, sparse } = *self;
        let family = match family {
            Family::Mfma => "MFMA",
            Family::WmmaRdna3 => "RDNA3 WMMA",
            Family::WmmaRdna4 => "WMMA",
            Family::MmaSync => "mma.sync",
            Family::Wgmma { .. } => "wgmma",
            Family::Columns => "product",
        };
        let sparse = if sparse { "sparse " } else { "" };
        let input = format!("{input:?}").to_lowercase();
        write!(f, "{sparse}{m}x{n}x{k} {family} from {input} to {output}")?;
        if blocks > 1 {
            write!(f, " in {blocks} blocks")?;
        }
        Ok(())
    }
}
