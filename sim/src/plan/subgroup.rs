//! Plans shuffles, ballots and reductions.

use super::emitter::{Shadowed, Sym};
use super::planner::Planner;
use crate::step::compute::{Permutation, Reduction, subgroup};
use crate::step::{Action, Class, Reg};
use std::sync::Arc;
use warpcheck_ir::{Binary, Type, Value};

/// How a shuffle moves a register of lanes.
enum Movement {
    Known(Arc<Permutation>),
    /// By the operands of [`subgroup::shuffle`] that follow the value.
    Computed([Reg; 2]),
}

impl Planner<'_, '_> {
    pub(super) fn subgroup_size(&self) -> usize {
        self.request.launch.subgroup_size as usize
    }

    /// Gives the value, and whether its source is active.
    pub(super) fn shuffle(&mut self, value: Value, lane: Value) -> Vec<Shadowed> {
        let shuffled = self.get(value);
        let lane = self.get(lane);
        self.subgroup_sync(false);
        let operands = [self.code.lanes_of(lane.value), self.code.constant_scalar(self.subgroup_size() as u64)];
        let sources = self.known_sources(lane.value);
        let movement = match sources.as_deref().and_then(Permutation::of) {
            Some(permutation) => Movement::Known(Arc::new(permutation)),
            None => Movement::Computed(operands),
        };
        let found = match &sources {
            Some(sources) => self.code.pattern(Type::BOOL, |lane| sources[lane].is_some().into()),
            None => {
                let found = self.code.new_reg(Class::Mask);
                self.code.emit(Action::CrossLane(subgroup::source_is_active), &[found], &operands);
                Sym::mask(found)
            }
        };

        let all_found = self.code.known_mask(found).is_some_and(|found| found.covers(&self.code.reach()));
        let value = match (shuffled.value.linear(), sources) {
            // Lanes trade addresses to load a tile, and those must stay linear to be fast.
            (Some(linear), Some(sources)) if all_found => {
                self.shuffles_scalars |= linear.scalar != Reg::ZERO;
                let pattern = self.code.pattern_of(linear).values.clone();
                let pattern = self.code.pattern(Type::I64, |lane| pattern[sources[lane].unwrap_or(lane)]);
                self.code.binary(Binary::Add, linear.shared(), pattern).with_type(shuffled.value.ty)
            }
            _ => self.move_lanes(shuffled.value, &movement),
        };
        let [origin, defined] = [shuffled.origin, shuffled.defined].map(|shadow| match shadow.as_constant() {
            Some(0) => shadow,
            _ => self.move_lanes(shadow, &movement),
        });
        let mut result = Shadowed::new(value, origin, defined);
        let lane_origin = self.code.whole_origin(lane);
        if lane_origin != Sym::ZERO {
            result = Shadowed::whole(value, self.code.any_origin(&[result, lane]));
        }
        vec![result, Shadowed::whole(found, lane_origin)]
    }

    /// For each lane of a register, the active lane that it reads, if all of that is known.
    fn known_sources(&self, lane: Sym) -> Option<Vec<Option<usize>>> {
        if !self.mask_is_exact || !lane.is_known() {
            return None;
        }
        let size = self.subgroup_size();
        let reach = self.code.reach();
        let within_subgroup = self.code.known_bits(lane);
        let source = |lane: usize| {
            let reads = reach.has(lane) && within_subgroup(lane) < size as u64;
            reads.then(|| lane / size * size + within_subgroup(lane) as usize).filter(|&source| reach.has(source))
        };
        Some((0..self.code.padded_lanes()).map(source).collect())
    }

    fn move_lanes(&mut self, sym: Sym, movement: &Movement) -> Sym {
        let from = self.code.lanes_of(sym);
        let out = self.code.new_reg(Class::Lanes);
        match movement {
            Movement::Known(permutation) => self.code.emit(Action::Permute(permutation.clone()), &[out], &[from]),
            &Movement::Computed([lane, size]) => {
                self.code.emit(Action::CrossLane(subgroup::shuffle), &[out], &[from, lane, size])
            }
        }
        Sym::lanes(sym.ty, out)
    }

    pub(super) fn ballot(&mut self, predicate: Value) -> Shadowed {
        let predicate = self.get(predicate);
        let size = self.subgroup_size();
        self.subgroup_sync(false);
        let value = match self.code.known_mask(predicate.value).filter(|_| self.mask_is_exact) {
            Some(mask) => {
                let votes = mask & self.code.reach();
                self.code.pattern(Type::I64, |lane| votes.part(lane / size * size, size) as i64)
            }
            None => {
                let ins = [self.code.mask_of(predicate.value), self.code.constant_scalar(size as u64)];
                let outs = [(); 2].map(|()| self.code.new_reg(Class::Lanes));
                self.code.emit(Action::CrossLane(subgroup::ballot), &outs, &ins);
                Sym::halves(Type::I64, outs)
            }
        };
        Shadowed::whole(value, self.cluster_origin(predicate, size as u32, 1))
    }

    pub(super) fn reduce(&mut self, op: Binary, value: Value, size: u32, stride: u32) -> Shadowed {
        let operand = self.get(value);
        self.subgroup_sync(false);
        Shadowed::whole(self.reduction(op, operand.value, size, stride), self.cluster_origin(operand, size, stride))
    }

    /// The origin of any lane of the cluster in which the operand is undefined.
    fn cluster_origin(&mut self, operand: Shadowed, size: u32, stride: u32) -> Sym {
        let origin = self.code.whole_origin(operand);
        if origin == Sym::ZERO { origin } else { self.reduction(Binary::MaxU, origin, size, stride) }
    }

    fn reduction(&mut self, op: Binary, value: Sym, size: u32, stride: u32) -> Sym {
        let stride = (stride as usize).min(self.subgroup_size());
        let size = (size as usize).min(self.subgroup_size() / stride);
        let ins = self.code.halves_of(value);
        let outs = [(); 2].map(|()| self.code.new_reg(Class::Lanes));
        self.code.emit(Action::Reduce(Reduction { op, ty: value.ty, size, stride }), &outs, &ins);
        Sym::halves(value.ty, outs)
    }
}
