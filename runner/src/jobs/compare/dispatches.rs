//! Finds the first dispatch whose output differs between two of IREE's programs.
//!
//! Dispatches are paired by their kernel's name and by how often that has run. Before the `stream` stage an output is a
//! tensor of its own. From there on it lies in a *pool*, a buffer that many tensors share, at an offset that only
//! the kernel knows.

use crate::array::{Array, decode};
use crate::diagnostic::Result;
use crate::engine::{DispatchEvent, SimOptions, without_checks};
use crate::kernel::{Kernel, Launch};
use crate::numerics::{epsilon, median_magnitude};
use rustc_hash::FxHashMap;
use serde::Serialize;
use warpcheck_ir::Type;

/// Later dispatches are not kept once a program's outputs take this many bytes.
const MAX_KEPT_BYTES: usize = 1 << 30;
/// The relative errors that count. A small one may be rounding, so it is blamed only if there is no large one.
const THRESHOLDS: [f64; 2] = [1.0 / 64.0, 1.0 / 4096.0];

#[derive(Clone, Debug, Serialize)]
pub struct DifferingDispatch {
    pub kernel: String,
    /// Counted from 1, in the order in which the reference runs its dispatches.
    pub number: usize,
}

pub(super) struct Dispatch {
    kernel: String,
    outputs: Vec<Output>,
}

/// A binding that a kernel stores to.
struct Output {
    ordinal: usize,
    is_tensor: bool,
    element: Type,
    before: Vec<u8>,
    after: Vec<u8>,
}

/// Nothing if the dispatches cannot be paired, or if none differs.
pub(super) fn first_differing(references: &[Dispatch], candidates: &[Dispatch]) -> Option<DifferingDispatch> {
    let mut by_kernel: FxHashMap<&str, Vec<&Dispatch>> = FxHashMap::default();
    for dispatch in candidates.iter().rev() {
        by_kernel.entry(&dispatch.kernel).or_default().push(dispatch);
    }
    // Past a dispatch with no counterpart, a difference may have come from that one.
    let mut pairs = Vec::new();
    for dispatch in references {
        match by_kernel.get_mut(&dispatch.kernel[..]).and_then(Vec::pop) {
            Some(counterpart) if have_comparable_outputs(dispatch, counterpart) => pairs.push((dispatch, counterpart)),
            _ => break,
        }
    }
    let first_above = |threshold| pairs.iter().position(|(a, b)| !agree(a, b, threshold));
    let position = THRESHOLDS.into_iter().find_map(first_above)?;
    Some(DifferingDispatch { kernel: references[position].kernel.clone(), number: position + 1 })
}

/// Runs a program, and keeps what its dispatches wrote.
pub(super) fn record(program: &Kernel, arguments: Vec<Array>, options: &SimOptions) -> Result<Vec<Dispatch>> {
    let traced = program.relowered(|launch| Launch { traces_dispatches: true, ..launch })?;
    let mut dispatches = Vec::new();
    let mut running = None;
    let mut kept_bytes = 0;
    let mut visit = |mut event: DispatchEvent| {
        if !event.has_run {
            running = (kept_bytes < MAX_KEPT_BYTES).then(|| Dispatch::starting(&mut event));
        } else if let Some(mut dispatch) = running.take() {
            for output in &mut dispatch.outputs {
                output.after = event.read(output.ordinal);
                kept_bytes += output.before.len() + output.after.len();
            }
            dispatches.push(dispatch);
        }
    };
    traced.trace(arguments, &without_checks(options), &mut visit)?;
    Ok(dispatches)
}

impl Dispatch {
    fn starting(event: &mut DispatchEvent) -> Dispatch {
        let mut outputs = Vec::new();
        for (ordinal, binding) in event.bindings.iter().enumerate() {
            if let Some(element) = binding.stored {
                let before = if binding.is_tensor { Vec::new() } else { event.read(ordinal) };
                outputs.push(Output { ordinal, is_tensor: binding.is_tensor, element, before, after: Vec::new() });
            }
        }
        Dispatch { kernel: event.kernel.to_owned(), outputs }
    }

    fn has_tensors(&self) -> bool {
        self.outputs.iter().all(|output| output.is_tensor)
    }
}

/// Two pools can be compared only if they are laid out alike.
fn have_comparable_outputs(a: &Dispatch, b: &Dispatch) -> bool {
    let layout =
        |dispatch: &Dispatch| dispatch.outputs.iter().map(|it| (it.ordinal, it.after.len())).collect::<Vec<_>>();
    a.has_tensors() || b.has_tensors() || layout(a) == layout(b)
}

fn agree(a: &Dispatch, b: &Dispatch, threshold: f64) -> bool {
    let are_all_in = |tensors: &Dispatch, other: &Dispatch| {
        tensors.outputs.iter().all(|tensor| other.outputs.iter().any(|pool| holds(pool, tensor, threshold)))
    };
    if a.has_tensors() {
        are_all_in(a, b)
    } else if b.has_tensors() {
        are_all_in(b, a)
    } else {
        a.outputs.iter().zip(&b.outputs).all(|(a, b)| pools_agree(a, b, threshold))
    }
}

/// Whether the values of `tensor` stand at some offset of `pool`.
fn holds(pool: &Output, tensor: &Output, threshold: f64) -> bool {
    let test = NearTest::new(tensor.element, &tensor.after, threshold);
    let wanted = test.elements(&tensor.after);
    let present = test.elements(&pool.after);
    // The largest value goes first, so that a tensor that is mostly zeros does not match nearly everywhere.
    let magnitude = |index: &usize| decode(test.element, wanted[*index]).abs();
    let Some(largest) = (0..wanted.len()).max_by(|a, b| magnitude(a).total_cmp(&magnitude(b))) else { return true };
    present.windows(wanted.len()).any(|window| {
        test.is_near(window[largest], wanted[largest]) && window.iter().zip(&wanted).all(|(&a, &b)| test.is_near(a, b))
    })
}

/// Whether they agree wherever either kernel changed its pool.
fn pools_agree(a: &Output, b: &Output, threshold: f64) -> bool {
    // Late in lowering, a narrow float is stored as an integer.
    let element = if a.element.is_float() { a.element } else { b.element };
    let width = element.bytes() as usize;
    let is_changed = |output: &Output, at: usize| output.before.get(at..at + width) != output.after.get(at..at + width);
    let changed: Vec<usize> = (0..a.after.len() / width)
        .map(|index| index * width)
        .filter(|&at| is_changed(a, at) || is_changed(b, at))
        .collect();
    let gather =
        |output: &Output| changed.iter().flat_map(|&at| &output.after[at..at + width]).copied().collect::<Vec<u8>>();
    let wanted = gather(a);
    let test = NearTest::new(element, &wanted, threshold);
    test.elements(&gather(b)).into_iter().zip(test.elements(&wanted)).all(|(got, want)| test.is_near(got, want))
}

struct NearTest {
    element: Type,
    relative_error: f64,
    median: f64,
}

impl NearTest {
    fn new(element: Type, wanted: &[u8], threshold: f64) -> NearTest {
        let Type::Float(format) = element else { return NearTest { element, relative_error: 0.0, median: 0.0 } };
        let median = median_magnitude(&Array::of_bytes(element, wanted));
        NearTest { element, relative_error: threshold + 2.0 * epsilon(format), median }
    }

    /// The bits of each element.
    fn elements(&self, bytes: &[u8]) -> Vec<u64> {
        let array = Array::of_bytes(self.element, bytes);
        (0..array.len()).map(|index| array.bits(index)).collect()
    }

    fn is_near(&self, got: u64, want: u64) -> bool {
        if got == want || !self.element.is_float() {
            return got == want;
        }
        let got = decode(self.element, got);
        let want = decode(self.element, want);
        let is_close = want.is_finite() && (got - want).abs() <= self.relative_error * (want.abs() + self.median);
        is_close || (got.is_nan() && want.is_nan())
    }
}
