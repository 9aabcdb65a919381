//! Checks the ops in which lanes work together against their plain definitions, on both back ends.
//!
//! Runs on a GPU are ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set.

#[path = "../adapter.rs"]
mod adapter;
mod lanes;
mod matrices;
mod reductions;

use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;
use warpcheck::{Array, Backend, Engine, Kernel, Launch, Run, Settings, Source};

/// A test with its name.
type Test = (&'static str, fn(&Engine));

const TESTS: [Test; 5] = [
    ("subgroup_reductions_equal_a_fold", reductions::within_subgroups),
    ("workgroup_reductions_equal_a_fold", reductions::within_workgroups),
    ("matrix_instructions_equal_a_product", matrices::every_instruction),
    ("mfma_fields_choose_the_inputs", matrices::broadcast_fields),
    ("lanes_read_the_documented_lanes", lanes::every_move),
];

fn main() -> ExitCode {
    let ignores_gpu = adapter::gpu_tests_are_ignored();
    let mut trials = Vec::new();
    for (name, test) in TESTS {
        trials.push(trial(format!("sim::{name}"), test, Backend::Sim));
        trials.push(trial(format!("gpu::{name}"), test, Backend::Gpu).with_ignored_flag(ignores_gpu));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: String, test: fn(&Engine), backend: Backend) -> Trial {
    Trial::test(name, move || {
        test(&Engine::new(Settings { backend, ..Settings::default() }));
        Ok(())
    })
}

/// Runs a kernel that has `%tid`, `body`, and an argument for each of the named `arrays`. Gives the last array's
/// contents afterwards.
fn run(engine: &Engine, launch: Launch, arrays: &[(&str, &Array)], body: &str) -> Array {
    let argument = |(name, array): &(&str, &Array)| format!("%{name}: memref<{}>", array.type_name());
    let arguments: Vec<_> = arrays.iter().map(argument).collect();
    let text =
        format!("gpu.func @k({}) kernel {{\n%tid = gpu.thread_id x\n{body}\ngpu.return\n}}", arguments.join(", "));
    let mut run = Run::default();
    for (number, &(_, array)) in (0..).zip(arrays) {
        run = run.input(number, array.clone());
    }
    let outcome = Kernel::new(Source::new("test", text.clone()), &launch).and_then(|kernel| engine.run(&kernel, &run));
    let mut outcome = outcome.unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(outcome.findings.is_empty(), "{:?}\n{text}", outcome.findings);
    outcome.outputs.pop().expect("there are arrays").array
}

fn workgroup(threads: u32, subgroup_size: u32) -> Launch {
    Launch { block: Some([threads, 1, 1]), subgroup_size: Some(subgroup_size), ..Launch::default() }
}
