//! Holds the ops in which lanes work together to their plain definitions, on both back ends.
//!
//! Runs on a GPU are ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set.

mod lanes;
mod matrices;
mod reductions;

use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;
use warpcheck::{Array, Backend, Engine, Kernel, Launch, Run, Settings, Source};

type Test = (&'static str, fn(&Engine));

const TESTS: [Test; 5] = [
    ("subgroup_reductions_equal_a_fold", reductions::within_subgroups),
    ("workgroup_reductions_equal_a_fold", reductions::within_workgroups),
    ("matrix_instructions_equal_a_product", matrices::every_instruction),
    ("mfma_fields_choose_the_inputs", matrices::broadcast_fields),
    ("lanes_read_the_documented_lanes", lanes::every_move),
];

fn main() -> ExitCode {
    let required = std::env::var_os("WARPCHECK_REQUIRE_GPU").is_some_and(|value| value == "1");
    let no_adapter = !required && warpcheck::gpu::adapters().is_err();
    let trials = TESTS.into_iter().flat_map(|(name, test)| {
        [("sim", Backend::Sim, false), ("gpu", Backend::Gpu, no_adapter)].map(|(prefix, backend, ignored)| {
            let trial = Trial::test(format!("{prefix}::{name}"), move || {
                test(&Engine::new(Settings { backend, ..Settings::default() }));
                Ok(())
            });
            trial.with_ignored_flag(ignored)
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// Runs `body` on one workgroup, with `%tid` and an argument for each of `arrays`, and gives the last as it is left.
fn run(engine: &Engine, launch: Launch, arrays: &[(&str, &Array)], body: &str) -> Array {
    let argument = |(name, array): &(&str, &Array)| format!("%{name}: memref<{}>", array.type_name());
    let arguments: Vec<_> = arrays.iter().map(argument).collect();
    let text =
        format!("gpu.func @k({}) kernel {{\n%tid = gpu.thread_id x\n{body}\ngpu.return\n}}", arguments.join(", "));
    let run =
        (0..).zip(arrays).fold(Run::default(), |run, (number, (_, array))| run.input(number, Array::clone(array)));
    let outcome = Kernel::new(Source::new("test", text.clone()), &launch).and_then(|kernel| engine.run(&kernel, &run));
    let mut outcome = outcome.unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(outcome.findings.is_empty(), "{:?}\n{text}", outcome.findings);
    outcome.outputs.pop().expect("there are arrays").array
}

fn workgroup(threads: u32, subgroup_size: u32) -> Launch {
    Launch { block: Some([threads, 1, 1]), subgroup_size: Some(subgroup_size), ..Launch::default() }
}
