//! What fuzzing varies, as proptest strategies. In each list the simpler choice comes first, which shrinking prefers.

use crate::array::{Array, Draw, encode, fill, max_finite, specialised, split_mix};
use crate::diagnostic::Result;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use warpcheck_ir::{Float, Type};

/// The inputs of one run, in a form that stays meaningful as it shrinks.
#[derive(Clone, Debug)]
pub(super) struct TestCase {
    /// One for each group of dynamic dimensions.
    pub sizes: Vec<u64>,
    /// One for each parameter.
    pub contents: Vec<Contents>,
}

/// The values of one array, whatever its shape.
#[derive(Clone, Debug)]
pub(super) struct Contents {
    /// The rows take these in turn.
    rows: Vec<RowPattern>,
    planted: Vec<Planted>,
    seed: u64,
}

/// One element that is overwritten with a special value.
#[derive(Clone, Copy, Debug)]
struct Planted {
    value: Special,
    row: Index,
    column: Column,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RowPattern {
    All(Special),
    Drawn(Draw),
    /// One random value, repeated.
    Repeated,
    SignedZeros,
    /// Finite values of every magnitude.
    AnyBits,
    Specials,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Special {
    Zero,
    One,
    MinusOne,
    NegativeZero,
    Hundred,
    Greatest,
    Least,
    Tiny,
    Infinity,
    NegativeInfinity,
    Nan,
}

#[derive(Clone, Copy, Debug)]
enum Column {
    First,
    Last,
    Any(Index),
}

const SPECIALS: [Special; 11] = {
    use Special::*;
    [Zero, One, MinusOne, NegativeZero, Hundred, Greatest, Least, Tiny, Infinity, NegativeInfinity, Nan]
};

/// Test cases in which each group of dimensions takes one of its `size_options`.
pub(super) fn test_cases(size_options: &[Vec<u64>], parameters: usize) -> impl Strategy<Value = TestCase> + use<> {
    let special = || select(&SPECIALS[..]);
    let pattern = prop_oneof![
        3 => special().prop_map(RowPattern::All),
        8 => select(&Draw::ORDINARY[..]).prop_map(RowPattern::Drawn),
        1 => Just(RowPattern::Repeated),
        1 => Just(RowPattern::SignedZeros),
        2 => Just(RowPattern::AnyBits),
        1 => Just(RowPattern::Specials),
    ];
    let column = prop_oneof![Just(Column::First), Just(Column::Last), any::<Index>().prop_map(Column::Any)];
    let planted = (special(), any::<Index>(), column).prop_map(|(value, row, column)| Planted { value, row, column });
    let planted = prop_oneof![Just(Vec::new()), vec(planted, 0..4)];
    let contents = (vec(pattern, 1..3), planted, any::<u64>().no_shrink()).prop_map(|(rows, planted, seed)| Contents {
        rows,
        planted,
        seed,
    });
    let sizes: Vec<_> = size_options.iter().cloned().map(select).collect();
    (sizes, vec(contents, parameters)).prop_map(|(sizes, contents)| TestCase { sizes, contents })
}

impl Contents {
    /// Simpler contents to try in its place: one value throughout, and then zeros or ones with the same planted values.
    pub fn simpler_candidates(&self) -> Vec<Contents> {
        let all =
            |value, planted: &[_]| Contents { rows: vec![RowPattern::All(value)], planted: planted.to_vec(), seed: 0 };
        let bare = SPECIALS.into_iter().map(move |value| all(value, &[]));
        bare.chain([Special::Zero, Special::One].map(|value| all(value, &self.planted))).collect()
    }

    /// Unless `subnormals` is set, those of the types that a GPU may flush are replaced by zero.
    pub fn array(&self, element: Type, shape: &[u64], subnormals: bool) -> Result<Array> {
        let columns = shape.last().map_or(1, |&size| size.max(1) as usize);
        let rows = shape.iter().rev().skip(1).product::<u64>().max(1) as usize;
        let position = |planted: &Planted| {
            let column = match planted.column {
                Column::First => 0,
                Column::Last => columns - 1,
                Column::Any(column) => column.index(columns),
            };
            planted.row.index(rows) * columns + column
        };
        let size = element.bytes() as usize;
        Array::from_chunks(element, shape, |first, bytes| {
            let end = first + bytes.len() / size;
            for row in first / columns..end.div_ceil(columns) {
                let start = first.max(row * columns);
                let row_end = end.min((row + 1) * columns);
                let bytes = &mut bytes[(start - first) * size..(row_end - first) * size];
                let seed = split_mix(self.seed, row as u64);
                self.rows[row % self.rows.len()].fill(element, seed, start % columns, subnormals, bytes);
            }
            for planted in self.planted.iter().rev().filter(|planted| (first..end).contains(&position(planted))) {
                let bytes = &mut bytes[(position(planted) - first) * size..][..size];
                RowPattern::All(planted.value).fill(element, 0, 0, subnormals, bytes);
            }
        })
    }
}

#[inline(always)]
fn is_subnormal(format: Float, bits: u64) -> bool {
    (1..1 << format.mantissa_bits()).contains(&(bits & Type::Float(format).mask() >> 1)) && format != Float::F8E8M0FNU
}

impl RowPattern {
    /// Writes a row from `column` on. `seed` is that of the row.
    fn fill(self, element: Type, seed: u64, column: usize, subnormals: bool, bytes: &mut [u8]) {
        // A pattern of a few values picks among them.
        let few: Vec<u64> = match self {
            RowPattern::All(value) => vec![value.bits(element)],
            RowPattern::Repeated => vec![Draw::Mixed.bits(element, seed)],
            RowPattern::SignedZeros => [Special::Zero, Special::NegativeZero].map(|zero| zero.bits(element)).into(),
            RowPattern::Specials => SPECIALS.map(|value| value.bits(element)).into(),
            RowPattern::Drawn(_) | RowPattern::AnyBits => Vec::new(),
        };
        specialised(
            element,
            #[inline(always)]
            |element| {
                let random = |column: usize| split_mix(seed, column as u64);
                let flushed = |bits: u64| match element {
                    Type::Float(format) if !subnormals & (format.bias() >= 127) & is_subnormal(format, bits) => 0,
                    _ => bits,
                };
                let finite = |bits: u64| match element {
                    Type::Float(format) if !format.to_f64(bits).is_finite() => 0,
                    _ => bits,
                };
                match (self, &few[..]) {
                    (RowPattern::Drawn(draw), _) => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |at| flushed(draw.bits(element, random(at))),
                    ),
                    (RowPattern::AnyBits, _) => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |at| flushed(finite(random(at) & element.mask())),
                    ),
                    (_, &[only]) => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |_| flushed(only),
                    ),
                    _ => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |at| flushed(few[random(at) as usize % few.len()]),
                    ),
                }
            },
        );
    }
}

impl Special {
    /// A type that lacks the value gets the closest thing that it has.
    fn bits(self, element: Type) -> u64 {
        use Special::*;
        let Type::Float(format) = element else {
            let greatest = element.mask() >> 1;
            return match self {
                Zero | NegativeZero => 0,
                One | Tiny => 1,
                MinusOne | Nan => element.mask(),
                Hundred => 100 & element.mask(),
                Greatest | Infinity => greatest,
                Least | NegativeInfinity => greatest + 1,
            };
        };
        let largest = max_finite(format);
        let infinity = if format.infinity().is_some() { f64::INFINITY } else { largest };
        let value = match self {
            Zero => 0.0,
            One => 1.0,
            MinusOne => -1.0,
            NegativeZero => -0.0,
            Hundred => largest.min(100.0),
            Greatest => largest,
            Least => -largest,
            Tiny => format.to_f64(1),
            Infinity => infinity,
            NegativeInfinity => -infinity,
            Nan => f64::NAN,
        };
        encode(element, value)
    }
}
