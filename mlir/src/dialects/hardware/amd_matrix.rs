//! The modifiers of AMD's matrix instructions.

use super::matrix::Product;
use super::steps;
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
    let code = |word: &str| {
        let negation = ["neg_a", "neg_b", "neg_c"].iter().position(|&case| case == word).map(|bit| 1 << bit);
        negation.or(PERMUTATIONS.iter().position(|&case| case == word)).map(|code| code as i64)
    };
    op.optional_attr("blgp", |attr| {
        attr.int().or_else(|| attr.keyword()?.split('|').map(|word| code(word.trim())).sum())
    })
}

impl Product {
    /// Applies an MFMA's fields: `cbsz` and `abid` give groups of blocks the A of one, and `blgp` moves B.
    pub fn modify(&mut self, b: &mut Builder, op: &Operation, [cbsz, abid, blgp]: [i64; 3]) -> Result<()> {
        op.require((0..8).contains(&blgp), "has an unknown `blgp`")?;
        if self.signature.output == ir::Type::F64 {
            self.negate(b, [1, 2, 4].map(|bit| blgp & bit != 0));
            return Ok(());
        }
        let fits = (0..=4).contains(&cbsz) && 1 << cbsz <= self.signature.blocks && (0..1 << cbsz).contains(&abid);
        op.require(fits, "has a `cbsz` or an `abid` beyond its blocks")?;
        let lane = b.lane_id();
        let block_lanes = i64::from(self.signature.shape[0]);
        let a_source = [(And, !(((1 << cbsz) - 1) * block_lanes)), (Or, abid * block_lanes)];
        let b_source = match blgp {
            1 | 2 => [(And, 31), (Or, (blgp - 1) * 32)],
            3 => [(Add, 16), (And, 63)],
            _ => [(And, 15), (Or, blgp % 4 * 16)],
        };
        for (values, field, source) in [(&mut self.a, cbsz, a_source), (&mut self.b, blgp, b_source)] {
            if field != 0 {
                let source = steps(b, lane, &source);
                for value in values.iter_mut() {
                    *value = b.shuffle(*value, source).0;
                }
            }
        }
        Ok(())
    }

    /// Negates those of A, B and C that `which` says.
    pub fn negate(&mut self, b: &mut Builder, which: [bool; 3]) {
        let operands = [&mut self.a, &mut self.b, &mut self.c].into_iter().zip(which);
        for x in operands.filter(|(_, negated)| *negated).flat_map(|(values, _)| values) {
            *x = b.unary(Unary::Neg, *x);
        }
    }

    /// Fills in the zeros of a sparse A. Each pair of its elements stands among four, where two bits each of the
    /// lane's `indices` say. Those hold several sets, of which `abid` picks one unless `cbsz` is set.
    pub fn spread(&mut self, b: &mut Builder, op: &Operation, indices: &[Value], [cbsz, abid]: [i64; 2]) -> Result<()> {
        self.signature.sparse = true;
        if self.signature.chips() == Some(Chips::only(ir::Generation::Cdna4)) {
            return Err(op.unsupported("in gfx950's double depth, on whose layout of B the sources disagree"));
        }
        let places = super::packed::regroup(b, indices, ir::Type::Int(2));
        let sets: Vec<_> = places.chunks_exact(self.a.len()).collect();
        let set = sets.get(if cbsz == 0 { abid as usize % sets.len().max(1) } else { 0 });
        let set = set.ok_or_else(|| op.invalid("has too few indices"))?;
        let zero = b.constant(b.type_of(self.a[0]), 0);
        let mut dense = Vec::new();
        for (pair, places) in self.a.chunks(2).zip(set.chunks(2)) {
            dense.extend((0..4).map(|place| {
                pair.iter().zip(places).fold(zero, |other, (&value, &index)| {
                    let here = b.equals(index, place);
                    b.select(here, value, other)
                })
            }));
        }
        self.a = dense;
        Ok(())
    }

    /// Runs a WMMA, whose size of A tells RDNA3's from later ones. There a 16-bit result has a register to itself, and
    /// `high` says in which half.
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
