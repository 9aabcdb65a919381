//! Shuffles, ballots and reductions.
//!
//! The adapter's own shuffles reach as far as its subgroups do. Beyond that, threads pass words over a board in
//! workgroup memory. Every thread of the team comes to each op, and one that is off gives a value that changes nothing.

use super::Writer;
use super::expr::binary;
use super::types::Held;
use warpcheck_ir::{Binary, Float, Op, Type, Value};

/// How many threads' partial results one thread reads from the board at a time.
const FAN_IN: u32 = 8;

impl Writer<'_> {
    /// Whether each of the kernel's subgroups lies within one of the adapter's.
    pub(super) fn subgroups_fit(&self) -> bool {
        self.native_lanes >= self.lanes().max(2)
    }

    pub(super) fn uses_board(&self) -> bool {
        let is_subgroup_op = |op: &Op| matches!(op, Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. });
        !self.subgroups_fit() && self.function.body.any(&is_subgroup_op)
    }

    fn lanes(&self) -> u32 {
        self.kernel.geometry.subgroup_size
    }

    fn has_partial_subgroup(&self) -> bool {
        !self.kernel.geometry.threads().is_multiple_of(self.lanes())
    }

    pub(super) fn shuffle(&mut self, value: Value, lane: Value, results: &[Value]) {
        let (lanes, native) = (self.lanes(), self.native_lanes);
        let stays_native = |pattern: std::rc::Rc<[u64]>| {
            let stays =
                |(thread, &lane): (u32, &u64)| lane >= lanes.into() || lane as u32 / native == thread % lanes / native;
            (0..).zip(pattern.iter()).all(stays)
        };
        let is_native = self.subgroups_fit() || native > 1 && self.patterns.get(lane).is_some_and(stays_native);

        let (word, lane) = (self.word(value), self.word(lane));
        let source = self.code.temporary("source", &format!("thread - thread % {lanes}u + {lane} % {lanes}u"));
        let mut fetch = |word: String| {
            let native_shuffle = format!("subgroupShuffle({word}, {source} % {native}u)");
            self.code
                .temporary("fetched", &if is_native { native_shuffle } else { format!("exchange({word}, {source})") })
        };
        let mut found = format!("({lane} < {lanes}u)");
        if let Some(on) = &self.on {
            found += &format!(" & ({} != 0u)", fetch(format!("u32({on})")));
        }
        let fetched = fetch(word);
        if self.has_partial_subgroup() {
            found += &format!(" & ({source} < THREADS)");
        }
        self.code.define(results[1], &found);
        self.code.define(results[0], &self.held(value).join(&[format!("select(0u, {fetched}, {})", results[1])]));
    }

    pub(super) fn ballot(&mut self, predicate: Value, result: Value) {
        let (lanes, native) = (self.lanes(), self.native_lanes);
        let holds = self.while_on(Some(self.value(predicate))).unwrap_or_default();
        let own = if native == 1 {
            format!("u64({})", self.code.variable("holds", &holds))
        } else {
            let bits = self.code.temporary("bits", &format!("subgroupBallot({holds})"));
            let low = format!("join_words({bits}.x, {bits}.y)");
            if native <= 64 {
                low
            } else {
                format!("select({low}, join_words({bits}.z, {bits}.w), thread % 128u >= 64u)")
            }
        };
        let all = if native >= lanes {
            format!(
                "({own} >> (thread % {}u / {lanes}u * {lanes}u)) & {:#X}lu",
                native.min(64),
                u64::MAX >> (64 - lanes)
            )
        } else if lanes <= 32 {
            let placed = format!("u32({own}) << (thread % {lanes}u / {native}u * {native}u)");
            format!("u64({})", self.combine(Binary::Or, Type::I32, &placed, native, lanes))
        } else {
            let placed = format!("{own} << (thread % {lanes}u / {native}u * {native}u)");
            self.combine(Binary::Or, Type::I64, &placed, native, lanes)
        };
        self.code.define(result, &all);
    }

    pub(super) fn reduce(&mut self, op: Binary, value: Value, (size, stride): (u32, u32), result: Value) {
        let ty = self.type_of(value);
        let own = match &self.on {
            Some(on) => format!("select({}, {}, {on})", neutral(op, ty), self.whole(value)),
            None => self.whole(value),
        };
        let total = self.combine(op, ty, &own, stride, size.saturating_mul(stride).min(self.lanes()));
        self.code.define(result, &total);
    }

    /// A butterfly: each thread combines its value with that of the thread at each distance that is a power of two,
    /// from `stride` up to but not including `end`.
    fn combine(&mut self, op: Binary, ty: Type, own: &str, stride: u32, end: u32) -> String {
        let (held, mut distance) = (Held::of(ty), stride);
        let mut total = self.code.variable("part", own);
        while distance < end {
            let words = held.split(&total);
            let mut parts = if distance < self.native_lanes {
                let shuffled: Vec<_> =
                    words.iter().map(|word| format!("subgroupShuffleXor({word}, {distance}u)")).collect();
                vec![total, self.code.temporary("part", &held.join(&shuffled))]
            } else {
                self.parts_from_board(op, ty, &words, (stride, distance), FAN_IN.min(end / distance))
            };
            distance *= parts.len() as u32;
            while parts.len() > 1 {
                parts = parts
                    .chunks(2)
                    .map(|two| self.code.temporary("part", &binary(op, held, &two[0], &two[1])))
                    .collect();
            }
            total = parts.remove(0);
        }
        total
    }

    /// The values of `count` threads that lie `distance` apart, this one among them.
    ///
    /// Threads whose numbers differ only below `distance` hold the same value, if they are in one cluster. So where the
    /// workgroup ends within a subgroup, the first of those speaks for the rest.
    fn parts_from_board(
        &mut self,
        op: Binary,
        ty: Type,
        words: &[String],
        (stride, distance): (u32, u32),
        count: u32,
    ) -> Vec<String> {
        let source = |i: u32| format!("((thread & ~{}u) ^ {}u)", distance - stride, i * distance);
        let mut parts = vec![Vec::new(); count as usize];
        for word in words {
            self.code.line(format!("publish({word});"));
            parts[0].push(word.clone());
            (1..count).for_each(|i| {
                parts[i as usize].push(self.code.temporary("word", &format!("published({})", source(i))))
            });
        }
        let part = |(i, words): (u32, Vec<String>)| match Held::of(ty).join(&words) {
            part if self.has_partial_subgroup() => {
                format!("select({}, {part}, {} < THREADS)", neutral(op, ty), source(i))
            }
            part => part,
        };
        (0..).zip(parts).map(part).collect()
    }
}

/// The value that `op` leaves any other unchanged with.
fn neutral(op: Binary, ty: Type) -> String {
    let number = |x: f64| if ty == Type::F64 { x.to_bits() } else { Float::F32.round_f64(x) };
    Held::of(ty).literal(match op {
        Binary::Mul => 1,
        Binary::And | Binary::MinU => ty.mask(),
        Binary::MinS => ty.mask() >> 1,
        Binary::MaxS => 1 << (ty.bits() - 1),
        Binary::FAdd => number(-0.0),
        Binary::FMul => number(1.0),
        Binary::Minimum => number(f64::INFINITY),
        Binary::Maximum => number(f64::NEG_INFINITY),
        Binary::MinNum | Binary::MaxNum => number(f64::NAN),
        _ => 0,
    })
}
