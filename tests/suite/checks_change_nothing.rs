//! `--checks none` changes no value.

use proptest::prelude::*;
use warpcheck::{Checks, Engine, Kernel, Launch, Run, Settings, SimOptions, Source, Spec};

const TILE: &str = "memref<128xi32, #gpu.address_space<workgroup>>";

/// Steps from `%X` to `%Y`. Some have findings, but none a result that depends on the order of threads.
const STEPS: [&str; 9] = [
    "%Y = arith.addi %X, %id : i32",
    "%Y = arith.divsi %id, %X : i32",
    "%Y = arith.shli %id, %X : i32",
    "%Y = gpu.subgroup_reduce add %X : (i32) -> i32",
    "%Y = gpu.all_reduce maxsi %X uniform {} : (i32) -> i32",
    "%Y, %Y_valid = gpu.shuffle xor %X, %three, %width : i32",
    "%Y_at = arith.index_cast %X : i32 to index\n %Y = memref.load %in[%Y_at] : memref<384xi32>",
    "gpu.barrier\n memref.store %X, %tile[%tid] : TILE\n gpu.barrier\n %Y = memref.load %tile[%mirror] : TILE",
    "%Y_if = arith.cmpi slt, %X, %id : i32
     %Y = scf.if %Y_if -> i32 { %sum = gpu.subgroup_reduce xor %X : (i32) -> i32\n scf.yield %sum : i32 }
     else { scf.yield %id : i32 }",
];

fn kernel(steps: &[&str], threads: u32) -> Kernel {
    let step = |(n, step): (usize, &&str)| step.replace("%X", &format!("%x{n}")).replace("%Y", &format!("%x{}", n + 1));
    let body: Vec<String> = steps.iter().enumerate().map(step).collect();
    let text = format!(
        "gpu.module @m {{ gpu.func @k(%in: memref<384xi32>, %out: memref<384xi32>) workgroup(%tile: TILE) kernel {{
          %three = arith.constant 3 : i32
          %width = arith.constant 32 : i32
          %last = arith.constant 127 : index
          %tid = gpu.thread_id x
          %mirror = arith.subi %last, %tid : index
          %global = gpu.global_id x
          %id = arith.index_cast %global : index to i32
          %x0 = memref.load %in[%global] : memref<384xi32>
          {}
          memref.store %x{}, %out[%global] : memref<384xi32>
          gpu.return
        }} }}",
        body.join("\n"),
        steps.len()
    );
    let launch = Launch { grid: Some([3, 1, 1]), block: Some([threads, 1, 1]), ..Launch::default() };
    Kernel::new(Source::new("steps", text.replace("TILE", TILE)), &launch).unwrap()
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn outputs_are_the_same_with_and_without_checks(
        steps in prop::collection::vec(prop::sample::select(&STEPS[..]), 1..6),
        threads in prop_oneof![Just(128u32), 1..128u32],
        seed: u64,
    ) {
        let kernel = kernel(&steps, threads);
        let run = Run::default().input(0, "384xi32=random".parse::<Spec>().unwrap());
        let [checked, unchecked] = [Checks::ALL, Checks::NONE].map(|checks| {
            let sim = SimOptions { checks, ..SimOptions::default() };
            Engine::new(Settings { seed, sim, ..Settings::default() }).run(&kernel, &run).unwrap()
        });
        prop_assert!(unchecked.findings.is_empty());
        prop_assert_eq!(checked.outputs[1].array.bytes(), unchecked.outputs[1].array.bytes());
    }
}
