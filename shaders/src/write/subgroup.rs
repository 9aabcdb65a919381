//! Shuffles, ballots and reductions.
//!
//! The adapter's own shuffles reach as far as its subgroups do. Beyond that, threads pass words through an exchange
//! buffer in workgroup memory. Inactive threads take part in each op too, and give a value that changes nothing.

use super::Writer;
use super::expr::binary;
use crate::repr::Repr;
use warpcheck_ir::{Binary, Float, Type, Value};

/// How many threads' partial results one thread combines in each round through the exchange buffer.
const FAN_IN: u32 = 8;

/// A butterfly reduction: each thread combines its value with that of the thread at each distance that is a power of
/// two, from `stride` up to but not including `end`.
#[derive(Clone, Copy)]
struct Butterfly {
    op: Binary,
    ty: Type,
    stride: u32,
    end: u32,
}

impl Writer<'_> {
    fn has_partial_subgroup(&self) -> bool {
        !self.facts.threads().is_multiple_of(self.facts.lanes())
    }

    /// Whether every thread that reads from `lane` finds it in its own subgroup of the adapter.
    fn is_native_shuffle(&self, lane: Value) -> bool {
        if self.facts.subgroups_are_native() {
            return true;
        }
        let lanes = self.facts.lanes();
        let native = self.facts.native_lanes;
        let is_within_reach = |(thread, &source): (u32, &u64)| {
            let is_missing = source >= lanes.into();
            is_missing || source as u32 / native == thread % lanes / native
        };
        native > 1 && self.facts.per_thread(lane).is_some_and(|sources| (0..).zip(sources.iter()).all(is_within_reach))
    }

    pub(super) fn shuffle(&mut self, value: Value, lane: Value, results: &[Value]) {
        let lanes = self.facts.lanes();
        let native = self.facts.native_lanes;
        let is_native = self.is_native_shuffle(lane);
        let word = self.word(value);
        let lane = self.word(lane);
        let source = self.code.temporary("source", &format!("thread - thread % {lanes}u + {lane} % {lanes}u"));
        let mut fetch = |word: String| {
            let call = if is_native {
                format!("subgroupShuffle({word}, {source} % {native}u)")
            } else {
                format!("exchange({word}, {source})")
            };
            self.code.temporary("fetched", &call)
        };
        let mut found = format!("({lane} < {lanes}u)");
        if let Some(active) = &self.active {
            found += &format!(" & ({} != 0u)", fetch(format!("u32({active})")));
        }
        let fetched = fetch(word);
        if self.has_partial_subgroup() {
            found += &format!(" & ({source} < THREADS)");
        }
        self.code.define(results[1], &found);
        self.code.define(results[0], &self.repr(value).join(&[format!("select(0u, {fetched}, {})", results[1])]));
    }

    pub(super) fn ballot(&mut self, predicate: Value, result: Value) {
        let lanes = self.facts.lanes();
        let native = self.facts.native_lanes;
        let all_lanes = u64::MAX >> (64 - lanes);
        // A read of the first active lane starts with such a ballot.
        let has_every_lane = self.active.is_none() && !self.has_partial_subgroup();
        if has_every_lane && self.facts.function.constant(predicate) == Some(1) {
            let ballot = self.code.variable("lanes", &Repr::U64.literal(all_lanes));
            self.code.define(result, &ballot);
            return;
        }
        let votes = self.native_ballot(predicate);
        let ballot = if native >= lanes {
            // The kernel's subgroup is a bit field of the adapter's.
            let shift = format!("thread % {}u / {lanes}u * {lanes}u", native.min(64));
            format!("({votes} >> ({shift})) & {all_lanes:#X}lu")
        } else {
            // Each of the adapter's subgroups gives a bit field of the kernel's.
            let shift = format!("thread % {lanes}u / {native}u * {native}u");
            let join = |ty| Butterfly { op: Binary::Or, ty, stride: native, end: lanes };
            if lanes <= 32 {
                format!("u64({})", self.butterfly(join(Type::I32), &format!("u32({votes}) << ({shift})")))
            } else {
                self.butterfly(join(Type::I64), &format!("{votes} << ({shift})"))
            }
        };
        self.code.define(result, &ballot);
    }

    /// The votes of the adapter's subgroup as a `u64`. Of a subgroup of 128, it is the half that has this thread.
    fn native_ballot(&mut self, predicate: Value) -> String {
        let holds = self.and_active(&self.value(predicate));
        if self.facts.native_lanes == 1 {
            return format!("u64({})", self.code.variable("holds", &holds));
        }
        let bits = self.code.temporary("bits", &format!("subgroupBallot({holds})"));
        let low = format!("join_words({bits}.x, {bits}.y)");
        if self.facts.native_lanes <= 64 {
            return low;
        }
        format!("select({low}, join_words({bits}.z, {bits}.w), thread % 128u >= 64u)")
    }

    pub(super) fn reduce(&mut self, op: Binary, value: Value, size: u32, stride: u32, result: Value) {
        let ty = self.facts.type_of(value);
        let own = match &self.active {
            Some(active) => format!("select({}, {}, {active})", identity(op, ty), self.full_width(value)),
            None => self.full_width(value),
        };
        let end = size.saturating_mul(stride).min(self.facts.lanes());
        let total = self.butterfly(Butterfly { op, ty, stride, end }, &own);
        self.code.define(result, &total);
    }

    /// Reduces the threads' `own` values, and gives the name of the total.
    fn butterfly(&mut self, butterfly: Butterfly, own: &str) -> String {
        let repr = Repr::of(butterfly.ty);
        let mut distance = butterfly.stride;
        let mut total = self.code.variable("part", own);
        while distance < butterfly.end {
            let words = repr.split(&total);
            let mut parts = if distance < self.facts.native_lanes {
                let shuffled: Vec<_> =
                    words.iter().map(|word| format!("subgroupShuffleXor({word}, {distance}u)")).collect();
                vec![total, self.code.temporary("part", &repr.join(&shuffled))]
            } else {
                self.exchange_parts(butterfly, &words, distance)
            };
            distance *= parts.len() as u32;
            while parts.len() > 1 {
                let combine = |pair: &[String]| binary(butterfly.op, repr, &pair[0], &pair[1]);
                parts = parts.chunks(2).map(|pair| self.code.temporary("part", &combine(pair))).collect();
            }
            total = parts.remove(0);
        }
        total
    }

    /// The partial results of up to [`FAN_IN`] threads that lie `distance` apart. This thread's, `words`, is the first.
    ///
    /// The threads of one cluster whose numbers differ only below `distance` have the same partial result. The lowest
    /// of them is the one to read, since the higher ones may not exist in a partial subgroup.
    fn exchange_parts(&mut self, butterfly: Butterfly, words: &[String], distance: u32) -> Vec<String> {
        let Butterfly { op, ty, stride, end } = butterfly;
        let count = FAN_IN.min(end / distance);
        let source = |i: usize| format!("((thread & ~{}u) ^ {}u)", distance - stride, i as u32 * distance);
        let mut words_by_source = vec![Vec::new(); count as usize];
        for word in words {
            self.code.line(format!("publish({word});"));
            words_by_source[0].push(word.clone());
            for (i, fetched) in words_by_source.iter_mut().enumerate().skip(1) {
                fetched.push(self.code.temporary("word", &format!("published({})", source(i))));
            }
        }
        let mut parts = Vec::new();
        for (i, words) in words_by_source.iter().enumerate() {
            let mut part = Repr::of(ty).join(words);
            if self.has_partial_subgroup() {
                part = format!("select({}, {part}, {} < THREADS)", identity(op, ty), source(i));
            }
            parts.push(part);
        }
        parts
    }
}

/// The identity element of `op`.
fn identity(op: Binary, ty: Type) -> String {
    let number = |x: f64| if ty == Type::F64 { x.to_bits() } else { Float::F32.round_f64(x) };
    Repr::of(ty).literal(match op {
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
