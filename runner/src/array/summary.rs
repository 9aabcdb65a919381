//! Arrays as text: small ones whole, large ones by their statistics.

use super::{Array, fold_indices};
use std::fmt;

/// How many values of a large array are shown.
const GLIMPSE: usize = 8;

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
        if self.len() <= most.max(GLIMPSE) {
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
        let counts = [(nans, "NaN"), (infinite, "infinite"), (unwritten, "never written")];
        facts.extend(counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
        let first: Vec<String> = (0..GLIMPSE).map(|index| self.show(index)).collect();
        format!("{}={} … ({})", self.type_name(), first.join(" "), facts.join(", "))
    }

    fn statistics(&self) -> Statistics {
        let none = Statistics { least: f64::MAX, greatest: f64::MIN, sum: 0.0, finite: 0, nans: 0, unwritten: 0 };
        let all_written = self.is_all_written();
        let part = |indices: std::ops::Range<usize>| {
            let mut part = none;
            for index in indices {
                let x = self.value(index);
                if !all_written && !self.is_written(index) {
                    part.unwritten += 1;
                } else if x.is_finite() {
                    (part.least, part.greatest) = (part.least.min(x), part.greatest.max(x));
                    (part.sum, part.finite) = (part.sum + x, part.finite + 1);
                } else {
                    part.nans += usize::from(x.is_nan());
                }
            }
            part
        };
        fold_indices(self.len(), part, |a, b| Statistics {
            least: a.least.min(b.least),
            greatest: a.greatest.max(b.greatest),
            sum: a.sum + b.sum,
            finite: a.finite + b.finite,
            nans: a.nans + b.nans,
            unwritten: a.unwritten + b.unwritten,
        })
    }
}

/// Writes the array as `--input` takes it: `2x2xi32=[1 2][3 4]`.
impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=", self.type_name())?;
        // How many of the inner dimensions start anew at an element.
        let boundaries = |index: usize| {
            let spans = self.shape.iter().skip(1).rev().scan(1, |span, &size| Some((*span *= size as usize, *span).1));
            spans.take_while(|&span| index.is_multiple_of(span)).count()
        };
        for index in 0..self.len() {
            let gap = if index > 0 && boundaries(index) == 0 { " " } else { "" };
            let (open, close) = ("[".repeat(boundaries(index)), "]".repeat(boundaries(index + 1)));
            write!(f, "{gap}{open}{}{close}", self.show(index))?;
        }
        Ok(())
    }
}
