//! Arrays as text: small ones whole, large ones by their statistics.

use super::element::{bits_at, decode, specialised};
use super::{Array, fold_indices};
use std::fmt;
use std::ops::Range;

/// How many values of a large array are shown.
const SHOWN_VALUES: usize = 8;
/// How many values are decoded at a time.
const BLOCK: usize = 1024;
/// How many values are summed side by side.
const LANES: usize = 8;

#[derive(Clone, Copy)]
struct Statistics {
    least: f64,
    greatest: f64,
    sum: f64,
    finite: usize,
    nans: usize,
    unwritten: usize,
}

impl Array {
    /// An element, or `?` if it was never written.
    pub(crate) fn show(&self, index: usize) -> String {
        if !self.is_written(index) {
            return "?".to_owned();
        }
        let text = self.element.show(self.bits(index));
        text.strip_suffix(".0").map(str::to_owned).unwrap_or(text)
    }

    /// The whole array if it has at most `most` elements, and otherwise its first values and its statistics.
    pub fn summary(&self, most: usize) -> String {
        if self.len() <= most.max(SHOWN_VALUES) {
            return self.to_string();
        }
        let Statistics { least, greatest, sum, finite, nans, unwritten } = self.statistics();
        let number = |x: f64| if self.element.is_float() { format!("{:?}", x as f32) } else { x.to_string() };
        let mut facts = Vec::new();
        if finite > 0 {
            facts.push(format!(
                "min {}, max {}, mean {:?}",
                number(least),
                number(greatest),
                (sum / finite as f64) as f32
            ));
        }
        let infinite = self.len() - finite - nans - unwritten;
        for (count, what) in [(nans, "NaN"), (infinite, "infinite"), (unwritten, "never written")] {
            if count > 0 {
                facts.push(format!("{count} {what}"));
            }
        }
        let first: Vec<String> = (0..SHOWN_VALUES).map(|index| self.show(index)).collect();
        format!("{}={} … ({})", self.type_name(), first.join(" "), facts.join(", "))
    }

    fn statistics(&self) -> Statistics {
        let part = |indices: Range<usize>| {
            let bytes = self.offset(indices.start)..self.offset(indices.end);
            if self.is_packed() || !self.buffer.is_written(bytes.clone()) {
                let values: Vec<f64> =
                    indices.clone().filter(|&index| self.is_written(index)).map(|index| self.value(index)).collect();
                return Statistics { unwritten: indices.len() - values.len(), ..Statistics::of(&values) };
            }
            let blocks = self.bytes()[bytes].chunks(BLOCK * self.element.bytes() as usize);
            let mut values = [0.0; BLOCK];
            blocks.fold(Statistics::NONE, |so_far, block| {
                let values = &mut values[..block.len() / self.element.bytes() as usize];
                specialised(
                    self.element,
                    #[inline(always)]
                    |element| {
                        for (i, value) in values.iter_mut().enumerate() {
                            *value = decode(element, bits_at(element, block, i));
                        }
                    },
                );
                so_far.merge(Statistics::of(values))
            })
        };
        fold_indices(self.len(), part, Statistics::merge)
    }
}

impl Statistics {
    const NONE: Statistics =
        Statistics { least: f64::MAX, greatest: f64::MIN, sum: 0.0, finite: 0, nans: 0, unwritten: 0 };

    fn of(values: &[f64]) -> Statistics {
        // Independent lanes let this run in SIMD.
        let (rows, rest) = values.as_chunks::<LANES>();
        let mut least = [f64::MAX; LANES];
        let mut greatest = [f64::MIN; LANES];
        let mut sum = [0.0; LANES];
        for row in rows {
            for lane in 0..LANES {
                least[lane] = if row[lane] < least[lane] { row[lane] } else { least[lane] };
                greatest[lane] = if row[lane] > greatest[lane] { row[lane] } else { greatest[lane] };
                sum[lane] += row[lane];
            }
        }
        // The lanes are valid only if every value was finite, which their sums show.
        if !sum.iter().all(|sum| sum.is_finite()) {
            return values.iter().map(Statistics::of_one).fold(Statistics::NONE, Statistics::merge);
        }
        let lane = |i: usize| Statistics {
            least: least[i],
            greatest: greatest[i],
            sum: sum[i],
            finite: rows.len(),
            ..Statistics::NONE
        };
        (0..LANES).map(lane).chain(rest.iter().map(Statistics::of_one)).fold(Statistics::NONE, Statistics::merge)
    }

    fn of_one(&x: &f64) -> Statistics {
        if x.is_finite() {
            Statistics { least: x, greatest: x, sum: x, finite: 1, ..Statistics::NONE }
        } else {
            Statistics { nans: x.is_nan().into(), ..Statistics::NONE }
        }
    }

    fn merge(self, other: Statistics) -> Statistics {
        Statistics {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            sum: self.sum + other.sum,
            finite: self.finite + other.finite,
            nans: self.nans + other.nans,
            unwritten: self.unwritten + other.unwritten,
        }
    }
}

/// Writes the array as `--input` takes it: `2x2xi32=[1 2][3 4]`.
impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=", self.type_name())?;
        // Each row, matrix and so on has its brackets, except for the whole array.
        let bracketed_lengths: Vec<usize> = (1..self.shape.len())
            .map(|axis| self.shape[axis..].iter().fold(1usize, |length, &size| length.wrapping_mul(size as usize)))
            .collect();
        let boundaries =
            |index: usize| bracketed_lengths.iter().filter(|&&length| index.is_multiple_of(length)).count();
        for index in 0..self.len() {
            let gap = if index > 0 && boundaries(index) == 0 { " " } else { "" };
            let open = "[".repeat(boundaries(index));
            let close = "]".repeat(boundaries(index + 1));
            write!(f, "{gap}{open}{}{close}", self.show(index))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use warpcheck_ir::Type;

    #[test]
    fn statistics_leave_out_what_is_not_finite() {
        let mut values: Vec<f64> = (0..2051).map(|index| f64::from(index % 3) - 1.0).collect();
        values[1030] = f64::NAN;
        values[1033] = f64::INFINITY;
        values[2049] = -0.0;
        let summary = Array::from_values(Type::F16, &[2051], &values).unwrap().summary(0);
        assert_eq!(summary, "2051xf16=-1 0 1 -1 0 1 -1 0 … (min -1.0, max 1.0, mean 0.0, 1 NaN, 1 infinite)");
    }
}
