//! Plans shuffles, ballots and reductions.

use super::linear::shared;
use super::origin::Tracked;
use super::sym::Sym;
use super::{Action, Class, Planner};
use crate::exec::{Permutation, Reduction, subgroup};
use std::sync::Arc;
use warpcheck_ir::{Binary, FindingKind, Type, Value};

impl Planner<'_, '_> {
    fn subgroup_size(&self) -> usize {
        self.setting.launch.subgroup_size as usize
    }

    pub(super) fn subgroup_sync(&mut self, whole: bool) {
        let whole = whole && !self.all_here() && self.setting.looks_for(FindingKind::BarrierDivergence);
        let repeats = matches!(self.steps.last().map(|step| &step.action), Some(Action::Matrix(_))) && !whole;
        if (whole || self.setting.looks_for(FindingKind::DataRace)) && !repeats {
            self.emit(Action::SubgroupSync { whole, span: self.span }, &[], &[]);
        }
    }

    pub(super) fn shuffle(&mut self, value: Value, lane: Value) -> Vec<Tracked> {
        let (value, lane) = (self.get(value), self.get(lane));
        self.subgroup_sync(false);
        let (source, size) = (self.lanes_of(lane.value), self.subgroup_size());
        let size_operand = self.constant_scalar(size as u64);
        let sources = (self.certain && lane.value.is_known()).then(|| {
            let (source, reach) = (self.known_bits(lane.value), self.reach);
            move |lane: usize| {
                (source(lane) < size as u64)
                    .then(|| lane / size * size + source(lane) as usize)
                    .filter(|&source| reach.has(source))
            }
        });
        let permutation = sources.as_ref().and_then(|source| {
            let source = |lane: usize| self.reach.has(lane).then(|| source(lane)).flatten();
            Permutation::of(&(0..self.padded_lanes()).map(source).collect::<Vec<_>>()).map(Arc::new)
        });
        let moved = |planner: &mut Self, sym: Sym| {
            let (value, out) = (planner.lanes_of(sym), planner.new_reg(Class::Lanes));
            match &permutation {
                Some(permutation) => planner.emit(Action::Permute(permutation.clone()), &[out], &[value]),
                None => planner.emit(Action::Across(subgroup::shuffle), &[out], &[value, source, size_operand]),
            }
            Sym::lanes(sym.ty, out)
        };
        let found = match &sources {
            Some(source) => self.pattern(Type::BOOL, |lane| source(lane).is_some().into()),
            None => {
                let found = self.new_reg(Class::Mask);
                self.emit(Action::Across(subgroup::source_is_active), &[found], &[source, size_operand]);
                Sym::mask(found)
            }
        };
        // Lanes trade addresses to load a tile, and those must stay linear to be fast.
        let all_found = self.known_mask(found).is_some_and(|found| (self.reach - found).is_empty());
        let shuffled = match (value.value.linear(), sources) {
            (Some(linear), Some(source)) if all_found => {
                let pattern = self.pattern_of(linear).values.clone();
                let shuffled = self.pattern(Type::I64, |lane| pattern[source(lane).unwrap_or(lane)]);
                self.binary(Binary::Add, shared(linear), shuffled).with_type(value.value.ty)
            }
            _ => moved(self, value.value),
        };
        let origin = self.marked_origin(value);
        let origin = if origin == Sym::ZERO { origin } else { moved(self, origin) };
        let (result, of_lane) = (Tracked::marked(shuffled, origin), self.whole_origin(lane));
        let result =
            if of_lane == Sym::ZERO { result } else { Tracked::whole(result.value, self.any_origin(&[result, lane])) };
        vec![result, Tracked::whole(found, of_lane)]
    }

    pub(super) fn ballot(&mut self, predicate: Value) -> Tracked {
        let (predicate, size) = (self.get(predicate), self.subgroup_size());
        self.subgroup_sync(false);
        let value = match self.known_mask(predicate.value).filter(|_| self.certain) {
            Some(mask) => {
                let votes = mask & self.reach;
                self.pattern(Type::I64, |lane| votes.part(lane / size * size, size) as i64)
            }
            None => {
                let ins = [self.mask_of(predicate.value), self.constant_scalar(size as u64)];
                let (low, high) = (self.new_reg(Class::Lanes), self.new_reg(Class::Lanes));
                self.emit(Action::Across(subgroup::ballot), &[low, high], &ins);
                Sym::halves(Type::I64, [low, high])
            }
        };
        Tracked::whole(value, self.cluster_origin(predicate, size as u32, 1))
    }

    pub(super) fn reduce(&mut self, op: Binary, value: Value, size: u32, stride: u32) -> Tracked {
        let value = self.get(value);
        self.subgroup_sync(false);
        Tracked::whole(self.reduction(op, value.value, size, stride), self.cluster_origin(value, size, stride))
    }

    fn cluster_origin(&mut self, value: Tracked, size: u32, stride: u32) -> Sym {
        let origin = self.whole_origin(value);
        if origin == Sym::ZERO { origin } else { self.reduction(Binary::MaxU, origin, size, stride) }
    }

    fn reduction(&mut self, op: Binary, value: Sym, size: u32, stride: u32) -> Sym {
        let stride = (stride as usize).min(self.subgroup_size());
        let reduction =
            Reduction { op, ty: value.ty, size: (size as usize).min(self.subgroup_size() / stride), stride };
        let (ins, outs) = (self.halves_of(value), [(); 2].map(|()| self.new_reg(Class::Lanes)));
        self.emit(Action::Reduce(reduction), &outs, &ins);
        Sym::halves(value.ty, outs)
    }
}
