//! Holds shaders to the IR's definition, on this machine's adapter.
//!
//! Each test also runs with the adapter's abilities hidden, so that the paths for other adapters run too. They are
//! ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set.

mod arithmetic;
mod matrices;
mod refusals;
mod rig;
mod threads;

use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;
use warpcheck::gpu::{Capabilities, Gpu, adapters};

type Test = (&'static str, fn(&mut Gpu));
type Restriction = fn(Capabilities) -> Capabilities;

fn main() -> ExitCode {
    let required = std::env::var_os("WARPCHECK_REQUIRE_GPU").is_some_and(|value| value == "1");
    let ignored = !required && adapters().is_err();
    let tests = [arithmetic::TESTS, matrices::TESTS, refusals::TESTS, threads::TESTS].concat();
    let variants: [(&str, Restriction); 2] = [("whole", |all| all), ("modest", modest)];
    let trials = tests.into_iter().flat_map(|(name, test)| {
        variants.map(|(variant, restrict)| {
            let trial = Trial::test(format!("{variant}::{name}"), move || {
                let mut gpu = Gpu::open(None)?;
                gpu.capabilities =
                    restrict(Capabilities { matrix_size: gpu.adapter().matrix_size(), ..gpu.capabilities });
                test(&mut gpu);
                Ok(())
            });
            trial.with_ignored_flag(ignored)
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// An adapter with loose floats, no subgroup ops, and little room.
fn modest(all: Capabilities) -> Capabilities {
    Capabilities {
        subgroup_size: None,
        matrix_size: None,
        flushes_f32: true,
        rounds_correctly: false,
        workgroups: 2,
        workgroup_bytes: 2048,
        storage_bindings: 7,
        ..all
    }
}
