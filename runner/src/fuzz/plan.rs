//! What fuzzing varies, as proptest strategies. In each list the simpler choice comes first, which shrinking prefers.

use crate::array::{Draw, encode, fill, specialised, split_mix};
use crate::{Array, Float, Result, Type};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// The inputs of one run, in a form that stays meaningful as it shrinks.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    /// One for each group of dynamic dimensions.
    pub sizes: Vec<u64>,
    /// One for each parameter.
    pub fills: Vec<Fill>,
}

#[derive(Clone, Debug)]
pub(super) struct Fill {
    /// The rows take these in turn.
    rows: Vec<Style>,
    /// Values that stand out, with their row and their column.
    planted: Vec<(Special, Index, Column)>,
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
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

/// Plans in which each group of dimensions takes one of its `choices`.
pub(super) fn plans(choices: &[Vec<u64>], parameters: usize) -> impl Strategy<Value = Plan> + use<> {
    let special = || select(&SPECIALS[..]);
    let style = prop_oneof![
        3 => special().prop_map(Style::All),
        8 => select(&Draw::ALL[..]).prop_map(Style::Drawn),
        1 => Just(Style::Repeated),
        1 => Just(Style::SignedZeros),
        2 => Just(Style::AnyBits),
        1 => Just(Style::Specials),
    ];
    let column = prop_oneof![Just(Column::First), Just(Column::Last), any::<Index>().prop_map(Column::Any)];
    let planted = prop_oneof![Just(Vec::new()), vec((special(), any::<Index>(), column), 0..4)];
    let fills = (vec(style, 1..3), planted, any::<u64>().no_shrink()).prop_map(|(rows, planted, seed)| Fill {
        rows,
        planted,
        seed,
    });
    let sizes: Vec<_> = choices.iter().cloned().map(select).collect();
    (sizes, vec(fills, parameters)).prop_map(|(sizes, fills)| Plan { sizes, fills })
}

impl Fill {
    /// The plainest fills, to try in its place: one value throughout, and then zeros or ones around what is planted.
    pub fn plainer(&self) -> impl Iterator<Item = Fill> {
        let all = |value, planted: &[_]| Fill { rows: vec![Style::All(value)], planted: planted.to_vec(), seed: 0 };
        let bare = SPECIALS.into_iter().map(move |value| all(value, &[]));
        bare.chain([Special::Zero, Special::One].map(|value| all(value, &self.planted)))
    }

    /// Without `subnormals`, there are none of the types that a GPU may flush to zero.
    pub fn array(&self, element: Type, shape: &[u64], subnormals: bool) -> Result<Array> {
        let columns = shape.last().map_or(1, |&size| size.max(1) as usize);
        let rows = shape.iter().rev().skip(1).product::<u64>().max(1) as usize;
        let place = |row: Index, column| match column {
            Column::First => row.index(rows) * columns,
            Column::Last => row.index(rows) * columns + columns - 1,
            Column::Any(column) => row.index(rows) * columns + column.index(columns),
        };
        let planted: Vec<(usize, Special)> =
            self.planted.iter().map(|&(value, row, column)| (place(row, column), value)).collect();
        let size = element.bytes() as usize;
        Array::from_chunks(element, shape, |first, bytes| {
            let end = first + bytes.len() / size;
            for row in first / columns..end.div_ceil(columns) {
                let (start, seed) = (first.max(row * columns), split_mix(self.seed, row as u64));
                let bytes = &mut bytes[(start - first) * size..(end.min((row + 1) * columns) - first) * size];
                self.rows[row % self.rows.len()].fill(element, (seed, start % columns), subnormals, bytes);
            }
            for &(at, value) in planted.iter().rev().filter(|(at, _)| (first..end).contains(at)) {
                Style::All(value).fill(element, (0, 0), subnormals, &mut bytes[(at - first) * size..][..size]);
            }
        })
    }
}

#[inline(always)]
fn is_subnormal(format: Float, bits: u64) -> bool {
    (1..1 << format.mantissa_bits()).contains(&(bits & Type::Float(format).mask() >> 1)) && format != Float::F8E8M0FNU
}

impl Style {
    /// Writes a part of a row, which has this seed, from a column on.
    fn fill(self, element: Type, (row, column): (u64, usize), subnormals: bool, bytes: &mut [u8]) {
        // A style of a few values picks among them.
        let few: Vec<u64> = match self {
            Style::All(value) => vec![value.bits(element)],
            Style::Repeated => vec![Draw::Mixed.bits(element, row)],
            Style::SignedZeros => [Special::Zero, Special::NegativeZero].map(|zero| zero.bits(element)).into(),
            Style::Specials => SPECIALS.map(|value| value.bits(element)).into(),
            Style::Drawn(_) | Style::AnyBits => Vec::new(),
        };
        specialised(
            element,
            #[inline(always)]
            |element| {
                let random = |column: usize| split_mix(row, column as u64);
                let kept = |bits: u64| match element {
                    Type::Float(format) if !subnormals & (format.bias() >= 127) & is_subnormal(format, bits) => 0,
                    _ => bits,
                };
                let finite = |bits: u64| match element {
                    Type::Float(format) if !format.to_f64(bits).is_finite() => 0,
                    _ => bits,
                };
                match (self, &few[..]) {
                    (Style::Drawn(draw), _) => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |at| kept(draw.bits(element, random(at))),
                    ),
                    (Style::AnyBits, _) => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |at| kept(finite(random(at) & element.mask())),
                    ),
                    (_, &[only]) => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |_| kept(only),
                    ),
                    _ => fill(
                        element,
                        column,
                        bytes,
                        #[inline(always)]
                        |at| kept(few[random(at) as usize % few.len()]),
                    ),
                }
            },
        );
    }
}

impl Special {
    /// A type that lacks the value gets the nearest in spirit.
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
        let largest = format.to_f64(format.largest());
        let infinity = if format.infinity().is_some() { f64::INFINITY } else { largest };
        let values = [
            0.0,
            1.0,
            -1.0,
            -0.0,
            largest.min(100.0),
            largest,
            -largest,
            format.to_f64(1),
            infinity,
            -infinity,
            f64::NAN,
        ];
        encode(element, values[self as usize])
    }
}
