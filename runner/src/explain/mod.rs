//! Finds the op at which a kernel's values first go wrong, by comparing its dynamic slices with the reference's.
//!
//! The *slice* of an output element is the graph of all executed ops that it depends on. `got` refers to the candidate,
//! and `want` to the reference. A *move* is a node that only passes a value on, such as a load or a shuffle, and a
//! value's *origin* is the first node below it that is no move. A node is *verified* once it is known to feed a right
//! result.
//!
//! | step | where |
//! |---|---|
//! | run both kernels with probes, and replay the workgroups that matter | `probes`, `code`, `traces` |
//! | rebuild an output element's slice, with its values | `slicer`, `graph`, `signature` |
//! | choose wrong elements to follow, and right ones to verify nodes with | `outputs`, `evidence` |
//! | walk down both graphs to where they differ | `descent`, `terms`, `matching`, `index` |
//! | decide which op to blame | `reduction`, `term_count`, `routing`, `rounding`, `suspect` |

mod code;
mod descent;
mod evidence;
mod graph;
mod index;
mod matching;
mod outputs;
mod probes;
mod reduction;
mod rounding;
mod routing;
mod signature;
mod slicer;
mod suspect;
mod term_count;
mod terms;
mod traces;

use crate::array::Array;
use crate::diagnostic::Finding;
use crate::engine::SimOptions;
use crate::kernel::{Kernel, Key, is_scalar, value_positions};
use code::ProbedFunction;
use evidence::Evidence;
use outputs::Outputs;
use rustc_hash::FxHashMap;
use slicer::Slicer;
use suspect::Explanation;
use traces::Traces;
use warpcheck_ir::{Program, Type};

/// The most lines that the note on a wrong value's way lists.
const MAX_LINES: usize = 12;

/// One of the two kernels, and what it left in the output that differs.
pub(crate) struct Side<'a> {
    pub kernel: &'a Kernel,
    pub arguments: Vec<Array>,
    /// For each parameter, the position of the reference's parameter that it is a copy of.
    pub originals: Vec<Option<usize>>,
    pub key: Key,
    pub output: &'a Array,
}

/// An output that differs between two kernels, with all that is needed to run both again.
pub(crate) struct MismatchedOutput<'a> {
    pub candidate: Side<'a>,
    pub reference: Side<'a>,
    /// The reference's arguments as they were before its run.
    pub inputs: &'a [Array],
    /// The indices of the wrong elements, in order.
    pub wrong: &'a [usize],
    pub options: &'a SimOptions,
}

impl MismatchedOutput<'_> {
    /// Adds the ops that may be at fault to `finding`, before its other locations. Past the limits on size, or with no
    /// evidence, the finding stays as it is.
    pub fn explain_in(self, finding: &mut Finding) {
        let kernel = self.candidate.kernel;
        if let Some(explanation) = self.explanation() {
            add_to_finding(explanation, kernel, finding);
        }
    }

    fn explanation(self) -> Option<Explanation> {
        let MismatchedOutput { candidate, reference, inputs, wrong, options } = self;
        let got = candidate.output;
        let want = reference.output;
        let reference_kernel = reference.kernel;
        let (candidate, got_buffer) = candidate.traced(options)?;
        let (reference, want_buffer) = reference.traced(options)?;
        let evidence = Evidence::new(candidate, reference, reference_kernel, inputs);
        Explanation::of(Outputs { evidence, got, want, got_buffer, want_buffer, wrong }.suspects())
    }
}

impl Side<'_> {
    /// Runs the kernel with probes. Also gives the number of the output's buffer.
    fn traced(self, options: &SimOptions) -> Option<(Slicer, u32)> {
        let probed = probes::with_probes(self.kernel).ok()?;
        let program = &probed.program;
        let recording = probed.record(self.arguments, options).ok()?;
        let traces = Traces::new(recording, ProbedFunction::of(&program.host)).ok()?;

        let host = traces.host();
        let positions = value_positions(program);
        let buffer_of = |index: usize| host.arguments[positions[index]] as u32;
        let mut inputs = FxHashMap::default();
        for (index, parameter) in program.parameters.iter().enumerate() {
            if let Some(original) = self.originals[index].filter(|_| !is_scalar(parameter)) {
                inputs.insert(buffer_of(index), original);
            }
        }
        let output = match self.key {
            Key::Argument(_) => buffer_of(probed.parameter_index(self.key)?),
            Key::Result(number) => {
                let last_record = host.trace.records().len() as u32 - 1;
                host.trace.record(last_record).value(result_position(program, number)?, 0) as u32
            }
        };
        Some((Slicer::new(traces, inputs), output))
    }
}

/// The position, among the host function's results, of the buffer of the program's result `number`.
fn result_position(program: &Program, number: u32) -> Option<usize> {
    let mut arrays = program.results.iter().filter(|result| !is_scalar(result));
    let earlier_arrays = arrays.position(|result| result.number == number)?;
    let values = &program.host.body.results;
    (0..values.len()).filter(|&position| program.host.type_of(values[position]) == Type::Buffer).nth(earlier_arrays)
}

fn add_to_finding(explanation: Explanation, kernel: &Kernel, finding: &mut Finding) {
    let Explanation { candidates, is_certain, through } = explanation;
    finding.kernel = kernel.kernels_at(&[candidates[0].span]).remove(0);
    let mut locations = Vec::new();
    for blame in candidates {
        let is_plain = is_certain || blame.reason.starts_with("or ");
        let label = if is_plain { blame.reason } else { format!("perhaps: {}", blame.reason) };
        locations.push(kernel.source.locate(blame.span, label));
    }
    finding.locations.splice(0..0, locations);

    let mut notes = Vec::new();
    if !is_certain {
        notes.push("the evidence does not single out one op; the likeliest is marked with ^".to_owned());
    }
    let mut lines: Vec<String> = through.iter().map(|&span| kernel.source.locate(span, "").line.to_string()).collect();
    lines.dedup();
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES / 2..lines.len() - MAX_LINES / 2, ["...".to_owned()]);
    }
    if lines.len() > 1 {
        notes.push(format!("the wrong value reaches the output through lines {}", lines.join(", ")));
    }
    finding.notes.splice(0..0, notes);
}
