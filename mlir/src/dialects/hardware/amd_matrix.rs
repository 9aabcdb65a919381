//! The modifiers of AMD's matrix instructions.

use super::matrix::Product;
use super::with_constants;
use crate::dialects::prelude::*;
use Binary::*;
use ir::Chips;
use ir::matrix::Family;

/// The cases of `blgp`, in the order of their codes.
const PERMUTATIONS: [&str; 8] = [
    "none",
    "bcast_first_32",
    "bcast_second_32",
    "rotate_16_right",
    "bcast_first_16",
    "bcast_second_16",
    "bcast_third_16",
    "bcast_fourth_16",
];

/// The code of the op's `blgp`. For `f64` its bits say which of A, B and C are negated.
pub fn blgp(op: &Operation) -> Result<Option<i64>> {
    let code = |word: &str| match word {
        "neg_a" => Some(1),
        "neg_b" => Some(2),
        "neg_c" => Some(4),
        _ => PERMUTATIONS.iter().position(|&case| case == word).map(|code| code as i64),
    };
    op.optional_attr("blgp", |attr| {
        attr.int().or_else(|| attr.keyword()?.split('|').map(|word| code(word.trim())).sum())
    })
}

impl Product {
    /// Applies an MFMA's fields: `cbsz` and `abid` broadcast one block's A to a group, and `blgp` permutes B's lanes.
    pub fn apply_modifiers(&mut self, b: &mut Builder, op: &Operation, [cbsz, abid, blgp]: [i64; 3]) -> Result<()> {
        op.require((0..8).contains(&blgp), "has an unknown `blgp`")?;
        if self.signature.output == ir::Type::F64 {
            self.negate(b, [1, 2, 4].map(|bit| blgp & bit != 0));
            return Ok(());
        }
        let is_in_range =
            (0..=4).contains(&cbsz) && 1 << cbsz <= self.signature.blocks && (0..1 << cbsz).contains(&abid);
        op.require(is_in_range, "has a `cbsz` or an `abid` beyond its blocks")?;
        let lane = b.lane_id();
        let block_lanes = i64::from(self.signature.shape[0]);
        let a_source = [(And, !(((1 << cbsz) - 1) * block_lanes)), (Or, abid * block_lanes)];
        let b_source = match blgp {
            1 | 2 => [(And, 31), (Or, (blgp - 1) * 32)],
            3 => [(Add, 16), (And, 63)],
            _ => [(And, 15), (Or, blgp % 4 * 16)],
        };
        let mut permute = |values: &mut [Value], source: &[(Binary, i64)]| {
            let source = with_constants(b, lane, source);
            for value in values {
                *value = b.shuffle(*value, source).0;
            }
        };
        if cbsz != 0 {
            permute(&mut self.a, &a_source);
        }
        if blgp != 0 {
            permute(&mut self.b, &b_source);
        }
        Ok(())
    }

    /// Negates those of A, B and C that `which` says.
    pub fn negate(&mut self, b: &mut Builder, which: [bool; 3]) {
        for (values, is_negated) in [&mut self.a, &mut self.b, &mut self.c].into_iter().zip(which) {
            if is_negated {
                for value in values {
                    *value = b.unary(Unary::Neg, *value);
                }
            }
        }
    }

    /// Makes a 2:4 sparse A dense. `indices` has two bits for each element: its position in its group of four.
    /// It may hold several such sets, of which `abid` picks one unless `cbsz` is set.
    pub fn expand_sparse(
        &mut self,
        b: &mut Builder,
        op: &Operation,
        indices: &[Value],
        [cbsz, abid]: [i64; 2],
    ) -> Result<()> {
        self.signature.sparse = true;
        if self.signature.chips() == Some(Chips::only(ir::Generation::Cdna4)) {
            return Err(op.unsupported("in gfx950's double depth, on whose layout of B the sources disagree"));
        }
        let positions = super::packed::reinterpret_bits(b, indices, ir::Type::Int(2));
        let sets: Vec<_> = positions.chunks_exact(self.a.len()).collect();
        let set = sets.get(if cbsz == 0 { abid as usize % sets.len().max(1) } else { 0 });
        let set = set.ok_or_else(|| op.invalid("has too few indices"))?;
        let zero = b.constant(b.type_of(self.a[0]), 0);
        let mut dense = Vec::new();
        for (pair, positions) in self.a.chunks(2).zip(set.chunks(2)) {
            for position in 0..4 {
                let mut element = zero;
                for (&value, &index) in pair.iter().zip(positions) {
                    let is_here = b.equals(index, position);
                    element = b.select(is_here, value, element);
                }
                dense.push(element);
            }
        }
        self.a = dense;
        Ok(())
    }

    /// Lowers a WMMA. RDNA3's is recognised by its 16 elements of A in each lane. There each 16-bit result takes a whole
    /// register, and `high` says in which half it is.
    pub fn run_wmma(mut self, cx: &mut Lowering, op: &Operation, high: bool, saturates: bool) -> Result<Vec<Value>> {
        if self.signature.shape[2] == 16 && self.a.len() == 16 {
            self.signature.family = Family::WmmaRdna3;
        }
        if saturates {
            return self.run_saturating(cx, op);
        }
        if self.signature.family != Family::WmmaRdna3 || self.signature.output.bits() != 16 {
            op.require(!high, "can choose a half only for RDNA3's 16-bit results")?;
            return self.run(cx, op);
        }
        let mut halves = std::mem::take(&mut self.c);
        self.c = halves.iter().copied().skip(high.into()).step_by(2).collect();
        for (half, sum) in halves.iter_mut().skip(high.into()).step_by(2).zip(self.run(cx, op)?) {
            *half = sum;
        }
        Ok(halves)
    }
}
