//! Numbers that differ from lane to lane, but are the same in every workgroup.

use crate::mask::{CHUNK, Mask};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::range::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PatternId(u32);

impl PatternId {
    /// Zero in every lane.
    pub const ZERO: PatternId = PatternId(0);
}

/// A number for each lane, padded to whole chunks. That of the first lane is zero.
pub struct Pattern {
    pub values: Arc<[i64]>,
    pub range: Range,
    /// The lanes whose values are odd.
    pub odd: Mask,
}

/// Interns patterns, so that equal ones have the same id.
pub struct Patterns {
    lanes: usize,
    list: Vec<Pattern>,
    ids: FxHashMap<Arc<[i64]>, PatternId>,
    sums: FxHashMap<(PatternId, i64, PatternId), PatternId>,
}

impl Patterns {
    pub fn new(lanes: usize) -> Patterns {
        let mut patterns = Patterns { lanes, list: Vec::new(), ids: FxHashMap::default(), sums: FxHashMap::default() };
        patterns.intern(|_| 0);
        patterns
    }

    pub fn get(&self, id: PatternId) -> &Pattern {
        &self.list[id.0 as usize]
    }

    /// The pattern of each lane's distance from the first lane's value.
    pub fn intern(&mut self, value_of: impl Fn(usize) -> i64) -> PatternId {
        let first = value_of(0);
        let mut values: Vec<i64> = (0..self.lanes).map(|lane| value_of(lane).wrapping_sub(first)).collect();
        values.resize(self.lanes.next_multiple_of(CHUNK), values[self.lanes - 1]);
        if let Some(&id) = self.ids.get(&values[..]) {
            return id;
        }
        let id = PatternId(self.list.len() as u32);
        let range = values.iter().fold(Range::new(0, 0), |range, &value| range.union(Range::new(value, value)));
        let odd = Mask::of_range(0..self.lanes).filter(|lane| values[lane] & 1 != 0);
        let values = Arc::<[i64]>::from(values);
        self.ids.insert(values.clone(), id);
        self.list.push(Pattern { values, range, odd });
        id
    }

    /// `a * factor + b`.
    pub fn scaled_sum(&mut self, a: PatternId, factor: i64, b: PatternId) -> PatternId {
        if a == PatternId::ZERO {
            return b;
        }
        if factor == 1 && b == PatternId::ZERO {
            return a;
        }
        if let Some(&sum) = self.sums.get(&(a, factor, b)) {
            return sum;
        }
        let [scaled, added] = [a, b].map(|id| self.get(id).values.clone());
        let sum = self.intern(|lane| scaled[lane].wrapping_mul(factor).wrapping_add(added[lane]));
        self.sums.insert((a, factor, b), sum);
        sum
    }
}
