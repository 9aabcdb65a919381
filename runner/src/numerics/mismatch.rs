//! Finds the values of an array that are wrong, and reports them so that the cause shows.

use super::accumulation::NarrowAccumulator;
use super::picture;
use super::tolerance::{Tolerance, distance, three_digits};
use crate::array::{Array, Pair, fold_indices};
use crate::diagnostic::{Finding, Result, show_id};
use crate::engine::{Output, SimOptions, without_checks};
use crate::kernel::{Kernel, value_positions};
use std::ops::Range;
use warpcheck_ir::Type;
use warpcheck_sim::Writer;

/// How many of the first wrong values are listed.
const LISTED: usize = 3;

/// How an array differs from the one that it should equal. Both have the same element type and length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mismatch {
    count: usize,
    /// How many of the wrong values were never written.
    unwritten: usize,
    /// The indices of the first wrong values.
    first: Vec<usize>,
    worst: Option<WrongValue>,
    pub tolerance: Tolerance,
    pub(super) narrow_accumulator: Option<NarrowAccumulator>,
}

#[derive(Clone, Copy, Debug)]
struct WrongValue {
    index: usize,
    error: f64,
}

/// Tells the wrong elements of `got` from the right ones.
struct ElementTest<'a> {
    got: &'a Array,
    want: &'a Array,
    tolerance: Tolerance,
    all_written: bool,
}

impl<'a> ElementTest<'a> {
    fn new(got: &'a Array, want: &'a Array, tolerance: Tolerance) -> ElementTest<'a> {
        ElementTest { got, want, tolerance, all_written: got.is_all_written() && want.is_all_written() }
    }

    /// Where `want` was never written, anything is right.
    #[inline(always)]
    fn is_wrong(&self, pair: Pair) -> bool {
        let is_near = self.tolerance.admits(pair.element, pair.got, pair.want);
        if self.all_written {
            return !is_near;
        }
        self.want.is_written(pair.index) && !(self.got.is_written(pair.index) && is_near)
    }
}

impl Mismatch {
    pub fn of(got: &Array, want: &Array, tolerance: Tolerance) -> Option<Mismatch> {
        if got.bytes() == want.bytes() && got.is_all_written() {
            return None;
        }
        let test = ElementTest::new(got, want, tolerance);
        let of_part = |indices: Range<usize>| {
            let mut part = Mismatch { tolerance, ..Mismatch::default() };
            Pair::for_each(
                got,
                want,
                indices,
                #[inline(always)]
                |pair| {
                    if test.is_wrong(pair) {
                        part.add(pair, test.all_written || got.is_written(pair.index));
                    }
                },
            );
            part
        };
        let whole = fold_indices(want.len(), of_part, Mismatch::merge);
        (whole.count > 0).then_some(whole)
    }

    #[inline(always)]
    fn add(&mut self, pair: Pair, is_written: bool) {
        self.count += 1;
        if self.first.len() < LISTED {
            self.first.push(pair.index);
        }
        if is_written {
            self.add_error(WrongValue { index: pair.index, error: distance(pair.element, pair.got, pair.want) });
        } else {
            self.unwritten += 1;
        }
    }

    /// The first of equal errors stays the worst.
    #[inline(always)]
    fn add_error(&mut self, value: WrongValue) {
        if self.worst.is_none_or(|worst| value.error > worst.error) {
            self.worst = Some(value);
        }
    }

    fn merge(mut self, later: Mismatch) -> Mismatch {
        self.count += later.count;
        self.unwritten += later.unwritten;
        self.first.extend(later.first);
        self.first.truncate(LISTED);
        if let Some(worst) = later.worst {
            self.add_error(worst);
        }
        self
    }

    /// The indices of all the wrong values, in order.
    pub fn wrong_indices(&self, got: &Array, want: &Array) -> Vec<usize> {
        let test = ElementTest::new(got, want, self.tolerance);
        (0..want.len()).filter(|&index| test.is_wrong(Pair::at(got, want, index))).collect()
    }

    pub fn has_unwritten(&self) -> bool {
        self.unwritten > 0
    }

    /// The finding for `got`, an output of `kernel`. `against` says where `want` is from.
    ///
    /// It runs the kernel again on `arguments`, to point at the store of the first wrong value.
    pub fn finding(
        &self,
        kernel: &Kernel,
        got: &Output,
        want: &Array,
        against: &str,
        options: &SimOptions,
        arguments: impl FnOnce() -> Result<Vec<Array>>,
    ) -> Finding {
        let values = format!("{} of {} values of {}", self.count, want.len(), got.name);
        let message = match self.count {
            count if count == self.unwritten => format!("{values} were never written"),
            1 => format!("{values} differs from {against}"),
            _ => format!("{values} differ from {against}"),
        };
        let mut finding = Finding::mismatch(message, &kernel.program.name);
        finding.count = self.count as u64;
        finding.notes = self.notes(&got.array, want);
        if let Some(NarrowAccumulator { format, reference_format }) = self.narrow_accumulator {
            let own = Type::Float(format);
            let reference = Type::Float(reference_format);
            finding.notes.push(format!("it accumulates in {own}, and the reference in {reference}"));
            let hint = "if that is meant, give the error that it may cause with `--atol` and `--rtol`";
            finding.hints.push(hint.to_owned());
        }
        match find_store(kernel, got, self.first[0], options, arguments) {
            Some(writer) => {
                let thread = show_id(writer.thread);
                let workgroup = show_id(writer.workgroup);
                let element = got.array.coordinates(self.first[0]);
                let label = format!("thread {thread} of workgroup {workgroup} stored {element}");
                finding.locations.push(kernel.source.locate(writer.span, label));
                finding.kernel = kernel.kernels_at(&[writer.span]).remove(0);
            }
            None => finding.locations.push(kernel.source.locate(got.span, "")),
        }
        finding
    }

    fn notes(&self, got: &Array, want: &Array) -> Vec<String> {
        let describe = |index: usize| {
            let value = if got.is_written(index) { got.show(index) } else { "never written".to_owned() };
            format!("{} is {value}, and should be {}", want.coordinates(index), want.show(index))
        };
        let mut notes = vec![self.first.iter().map(|&index| describe(index)).collect::<Vec<_>>().join("\n")];
        if let Some(worst) = self.worst {
            let which = if self.count > 1 { format!(": {}", describe(worst.index)) } else { String::new() };
            notes.push(format!("the largest error is {} ({}){which}", three_digits(worst.error), self.tolerance));
        }
        if (1..self.count).contains(&self.unwritten) {
            notes.push(format!("{} of them were never written", self.unwritten));
        }
        if (2..want.len()).contains(&self.count) {
            let test = ElementTest::new(got, want, self.tolerance);
            notes.push(picture::draw(want.shape(), |index| test.is_wrong(Pair::at(got, want, index))));
        }
        notes
    }
}

/// Runs the kernel again, to find the last store to element `index` of an argument. The finding is valid without it, so
/// a run that fails gives `None`.
fn find_store(
    kernel: &Kernel,
    output: &Output,
    index: usize,
    options: &SimOptions,
    arguments: impl FnOnce() -> Result<Vec<Array>>,
) -> Option<Writer> {
    if !output.array.is_written(index) {
        return None;
    }
    let position = value_positions(&kernel.program)[kernel.parameter_index(output.key)?];
    let watch = Some((position, output.array.offset(index) as u64));
    let options = SimOptions { watch, ..without_checks(options) };
    kernel.simulate(arguments().ok()?, &options).ok()?.writer
}
