//! Ops in which lanes work together.

use super::Builder;
use crate::matrix::Instruction;
use crate::{Binary, Compare, FindingKind, Id, Matrix, Message, Op, Type, Unary, Value, Values};

impl Builder {
    /// The lane's number within its subgroup, as an `i64`.
    pub fn lane_id(&mut self) -> Value {
        let thread = self.id(Id::FlatThread);
        let size = self.id(Id::SubgroupSize);
        self.binary(Binary::RemU, thread, size)
    }

    pub fn subgroup_id(&mut self) -> Value {
        let thread = self.id(Id::FlatThread);
        let size = self.id(Id::SubgroupSize);
        self.binary(Binary::DivU, thread, size)
    }

    /// [`Op::Shuffle`] for a value of any width and a lane number of any integer type. Gives the value, and
    /// whether the source lane exists and is active.
    pub fn shuffle(&mut self, value: Value, lane: Value) -> (Value, Value) {
        let ty = self.type_of(value);
        if ty.bits() > 32 {
            let low = self.bits(value, 0, Type::I32);
            let (low, found) = self.shuffle(low, lane);
            let high = self.bits(value, 32, Type::I32);
            let (high, _) = self.shuffle(high, lane);
            return (self.concat(&[low, high], ty), found);
        }
        let lane = self.resize(lane, Type::I32, true);
        let results = self.push(Op::Shuffle { value, lane }, [ty, Type::BOOL]);
        (results[0], results[1])
    }

    pub fn ballot(&mut self, predicate: Value) -> Value {
        self.push(Op::Ballot { predicate }, [Type::I64])[0]
    }

    /// [`Op::Reduce`] for a value of any type.
    pub fn reduce(&mut self, op: Binary, value: Value, size: u32, stride: u32) -> Value {
        if self.flushes_denormals() && op.is_float() {
            return self.flushing([value], |builder, [value]| builder.reduce(op, value, size, stride));
        }
        let ty = self.type_of(value);
        if ty != ty.arithmetic() && matches!(op, Binary::FAdd | Binary::FMul) {
            // Every step must round to the narrow type.
            let mut total = value;
            for distance in (0..size.ilog2()).map(|step| stride << step) {
                let (other, found) = self.butterfly_partner(total, distance, stride);
                let both = self.binary(op, total, other);
                total = self.select(found, both, total);
            }
            return total;
        }
        let value = self.widen(value, op.is_signed());
        let total = self.push(Op::Reduce { op, value, size, stride }, [ty.arithmetic()])[0];
        self.resize(total, ty, false)
    }

    /// One step of a reduction over lanes `stride` apart, in which any lanes may be inactive. Gives the partial result
    /// of the other half of this lane's block of `2 * distance` lanes, and whether any lane there is active.
    pub fn butterfly_partner(&mut self, partial: Value, distance: u32, stride: u32) -> (Value, Value) {
        let lane = self.lane_id();
        let always = self.bool(true);
        let active = self.ballot(always);

        // Every active lane of the other half has that half's partial result, so the lowest one will do.
        let opposite = self.with_constant(Binary::Xor, lane, distance.into());
        let first = self.with_constant(Binary::And, opposite, !i64::from(distance - stride));
        let half_mask = (0..distance).step_by(stride as usize).fold(0, |bits, lane| bits | 1 << lane);
        let candidates = self.binary(Binary::ShrU, active, first);
        let candidates = self.with_constant(Binary::And, candidates, half_mask);
        let skipped = self.unary(Unary::TrailingZeros, candidates);
        let partner = self.add(first, skipped);

        let no_lanes = self.index(0);
        let (other, _) = self.shuffle(partial, partner);
        let found = self.compare(Compare::Ne, candidates, no_lanes);
        (other, found)
    }

    /// Reports the lanes whose `elements` of an operand differ from those of their counterpart among the first 16
    /// lanes.
    pub(crate) fn check_repeated_lanes(&mut self, elements: &[Value], operand: &str) {
        let lane = self.lane_id();
        let original = self.with_constant(Binary::And, lane, 15);
        let per_word = (32 / self.type_of(elements[0]).bits()).max(1);
        let mut differs = self.bool(false);
        for part in elements.chunks(per_word as usize) {
            let word = self.concat(part, Type::I32);
            let (repeated, _) = self.shuffle(word, original);
            let is_other = self.compare(Compare::Ne, word, repeated);
            differs = self.or(differs, is_other);
        }
        self.check(differs, FindingKind::UndefinedBehavior, || {
            let text = format!("lane %d does not repeat the {operand} of lane %d, as RDNA3's WMMA needs it to");
            Message::new(text, &[lane, original])
        });
    }

    pub fn matrix(&mut self, instruction: Instruction, a: &[Value], b: &[Value], c: &[Value]) -> Values {
        let types = self.types_of(c);
        self.push(Op::Matrix(Box::new(Matrix { instruction, a: a.to_vec(), b: b.to_vec(), c: c.to_vec() })), types)
    }
}
