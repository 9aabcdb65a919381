//! Checks shaders against the IR's definition, on this machine's adapter.
//!
//! Each test runs again with most capabilities hidden, so that the paths for other adapters run too. They are
//! ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set.

#[path = "../adapter.rs"]
mod adapter;
mod addresses;
mod arithmetic;
mod atomics;
mod chain;
mod device;
mod matrices;
mod profiles;
mod programs;
mod refusals;
mod residency;
mod threads;

use libtest_mimic::{Arguments, Failed, Trial};
use std::process::ExitCode;
use warpcheck::gpu::{Capabilities, Gpu};
use warpcheck::{Engine, Report};

/// A test with its name.
type Test = (&'static str, fn(&mut Gpu));

fn main() -> ExitCode {
    let ignored = adapter::gpu_tests_are_ignored();
    let mut trials = Vec::new();
    let tests = [
        addresses::TESTS,
        arithmetic::TESTS,
        atomics::TESTS,
        device::TESTS,
        matrices::TESTS,
        refusals::TESTS,
        residency::TESTS,
        threads::TESTS,
    ];
    for (name, test) in tests.concat() {
        trials.push(trial(format!("full::{name}"), test, |all| all).with_ignored_flag(ignored));
        trials.push(trial(format!("minimal::{name}"), test, minimal).with_ignored_flag(ignored));
    }
    for &(name, test) in arithmetic::TESTS_OF_32_BITS {
        trials.push(trial(format!("narrow::{name}"), test, narrow).with_ignored_flag(ignored));
    }
    trials.push(Trial::test("self_test", self_test).with_ignored_flag(ignored));
    trials.push(Trial::test("profiles", profiles::example_kernels_translate));
    trials.push(Trial::test("tensor_core_work", matrices::tensor_core_work));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: String, test: fn(&mut Gpu), restrict: fn(Capabilities) -> Capabilities) -> Trial {
    Trial::test(name, move || {
        let mut gpu = Gpu::open(None)?;
        // A software adapter's cooperative matrices are off by default, but are tested all the same.
        gpu.capabilities.matrix_size = gpu.adapter().matrix_size();
        gpu.capabilities = restrict(gpu.capabilities);
        test(&mut gpu);
        Ok(())
    })
}

fn self_test() -> Result<(), Failed> {
    let mut report = Report::default();
    for outcome in Engine::default().self_test(&mut report) {
        assert!(outcome.agrees?, "{}: {:?}", outcome.name, report.findings);
    }
    Ok(())
}

/// An adapter with inexact floats, no subgroup ops, and low limits.
fn minimal(all: Capabilities) -> Capabilities {
    Capabilities {
        subgroup_size: None,
        matrix_size: None,
        flushes_f16: true,
        flushes_f32: true,
        rounds_correctly: false,
        rounds_f64_correctly: false,
        f32_atomics: false,
        workgroups: 2,
        workgroup_bytes: 2048,
        storage_bindings: 7,
        ..all
    }
}

/// An adapter with no `f64`, as on Metal and DX12.
fn narrow(all: Capabilities) -> Capabilities {
    Capabilities { f64: false, flushes_f32: true, ..all }
}
