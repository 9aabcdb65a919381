//! Finds the values of an array that are wrong, and reports them so that the cause shows.

use super::tolerance::{Tolerance, distance, rounded};
use crate::array::{Pair, fold_indices};
use crate::{Array, Checks, Finding, Kernel, Output, Result, SimOptions};

/// How many of the first wrong values are listed.
const LISTED: usize = 3;

/// How an array differs from the one that it should equal. Both have the same elements and length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Difference {
    pub count: usize,
    unwritten: usize,
    first: Vec<usize>,
    /// The largest error, and its index.
    worst: Option<(f64, usize)>,
    pub tolerance: Tolerance,
}

/// Where `want` was never written, anything is right.
#[inline(always)]
fn is_wrong(
    [got, want]: [&Array; 2],
    all_written: bool,
    tolerance: Tolerance,
    Pair { element, index, bits }: Pair,
) -> bool {
    let near = tolerance.admits(element, bits[0], bits[1]);
    if all_written { !near } else { want.is_written(index) && !(got.is_written(index) && near) }
}

impl Difference {
    pub fn of(got: &Array, want: &Array, tolerance: Tolerance) -> Option<Difference> {
        if got.bytes() == want.bytes() && got.is_all_written() {
            return None;
        }
        let all_written = got.is_all_written() && want.is_all_written();
        let part = |indices: std::ops::Range<usize>| {
            let mut part = Difference { tolerance, ..Difference::default() };
            got.each_pair(
                want,
                indices,
                #[inline(always)]
                |pair @ Pair { element, index, bits }| {
                    if !is_wrong([got, want], all_written, tolerance, pair) {
                        return;
                    }
                    part.count += 1;
                    part.first.extend((part.count <= LISTED).then_some(index));
                    if all_written || got.is_written(index) {
                        part.worst = worse(part.worst, Some((distance(element, bits[0], bits[1]), index)));
                    } else {
                        part.unwritten += 1;
                    }
                },
            );
            part
        };
        let whole = fold_indices(want.len(), part, |a, b| Difference {
            count: a.count + b.count,
            unwritten: a.unwritten + b.unwritten,
            first: a.first.into_iter().chain(b.first).take(LISTED).collect(),
            worst: worse(a.worst, b.worst),
            tolerance,
        });
        (whole.count > 0).then_some(whole)
    }

    pub fn has_unwritten(&self) -> bool {
        self.unwritten > 0
    }

    /// The finding for `got`, an output of `kernel`. `against` says where `want` is from.
    pub fn finding(&self, kernel: &Kernel, got: &Output, want: &Array, against: &str) -> Finding {
        let (name, array, total) = (&got.name, &got.array, want.len());
        let mut finding = Finding::mismatch(match self.count {
            count if count == self.unwritten => format!("{count} of {total} values of {name} were never written"),
            1 => format!("1 of {total} values of {name} differs from {against}"),
            count => format!("{count} of {total} values of {name} differ from {against}"),
        });
        finding.count = self.count as u64;
        finding.locations.push(kernel.source.locate(got.span, ""));

        let value = |index: usize| {
            let got = if array.is_written(index) { array.show(index) } else { "never written".to_owned() };
            format!("{} is {got}, and should be {}", want.coordinates(index), want.show(index))
        };
        finding.notes.push(self.first.iter().map(|&index| value(index)).collect::<Vec<_>>().join("\n"));
        if let Some((error, index)) = self.worst {
            let which = if self.count > 1 { format!(": {}", value(index)) } else { String::new() };
            let (error, tolerance) = (rounded(error), self.tolerance);
            finding.notes.push(format!("the largest error is {error} ({tolerance}){which}"));
        }
        if (1..self.count).contains(&self.unwritten) {
            finding.notes.push(format!("{} of them were never written", self.unwritten));
        }
        if (2..total).contains(&self.count) {
            let all_written = array.is_all_written() && want.is_all_written();
            let pair = |index| Pair { element: want.element(), index, bits: [array.bits(index), want.bits(index)] };
            finding.notes.push(super::picture::draw(want.shape(), |index| {
                is_wrong([array, want], all_written, self.tolerance, pair(index))
            }));
        }
        finding
    }

    /// Runs `kernel` again on the simulator, to add to `finding` the store that wrote the first wrong value.
    pub fn trace(
        &self,
        finding: &mut Finding,
        (kernel, got): (&Kernel, &Output),
        options: &SimOptions,
        arguments: impl FnOnce() -> Result<Vec<Array>>,
    ) {
        let index = self.first[0];
        let Some(position) = kernel.argument_position(got.key).filter(|_| got.array.is_written(index)) else { return };
        let watch = Some((position, got.array.offset(index) as u64));
        let options = SimOptions { checks: Checks::NONE, watch, ..options.clone() };
        // The finding stands without its store, so a rerun that fails is no error.
        let rerun = arguments().and_then(|arguments| kernel.execute(arguments, &options, None));
        if let Some(writer) = rerun.ok().and_then(|execution| execution.writer) {
            let [thread, workgroup] = [writer.thread, writer.workgroup].map(|[x, y, z]| format!("({x}, {y}, {z})"));
            let label = format!("thread {thread} of workgroup {workgroup} stored {}", got.array.coordinates(index));
            finding.locations = vec![kernel.source.locate(writer.span, label)];
        }
    }
}

/// The first of equal errors stays.
fn worse(a: Option<(f64, usize)>, b: Option<(f64, usize)>) -> Option<(f64, usize)> {
    if b.map(|(error, _)| error) > a.map(|(error, _)| error) { b } else { a }
}
