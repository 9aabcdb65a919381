//! The device copes with what a driver may do: choose another subgroup size, limit a submission, or reset.

use crate::Test;
use crate::programs::{assert_agree, program, run};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{Access, Binary, ErrorKind, Geometry, Id, Program, Type};

pub const TESTS: &[Test] = &[("another_subgroup_size", another_subgroup_size), ("lost_device", lost_device)];

/// More than the first submission takes.
const WORKGROUPS: u32 = 200;
const THREADS: u32 = 128;

/// Adds the sum of its subgroup's ids to each thread's word, so that a workgroup that runs twice shows.
fn subgroup_sums() -> (Program, [Vec<u8>; 1]) {
    let geometry = Geometry { grid: [WORKGROUPS, 1, 1], block: [THREADS, 1, 1], subgroup_size: 32 };
    let program = program(geometry, 1, |b, buffers| {
        let workgroup = b.id(Id::Workgroup(0));
        let thread = b.id(Id::Thread(0));
        let first = b.with_constant(Binary::Mul, workgroup, THREADS.into());
        let id = b.add(first, thread);
        let word = Access::new(buffers[0], b.with_constant(Binary::Mul, id, 4));
        let id = b.bits(id, 0, Type::I32);
        let sum = b.reduce(Binary::Add, id, 32, 1);
        let old = b.load(word, Type::I32, 1)[0];
        let new = b.add(old, sum);
        b.store(word, &[new]);
    });
    (program, [vec![1; 4 * (WORKGROUPS * THREADS) as usize]])
}

fn another_subgroup_size(gpu: &mut Gpu) {
    let (program, inputs) = subgroup_sums();
    let has_subgroups = gpu.capabilities.subgroup_size.is_some();
    // No adapter has subgroups of 2 lanes, and few have 128.
    for assumed in [2, 128] {
        gpu.capabilities.subgroup_size = has_subgroups.then_some(assumed);
        assert_agree(gpu, &program, &inputs, &format!("assuming {assumed} lanes"));
        assert_ne!(gpu.capabilities.subgroup_size, Some(2));
        assert_eq!(gpu.capabilities.subgroup_size.is_some(), has_subgroups);
    }
}

fn lost_device(gpu: &mut Gpu) {
    let (program, inputs) = subgroup_sums();
    assert_agree(gpu, &program, &inputs, "before the loss");
    gpu.destroy();
    let error = run(&program, &inputs, Some(gpu)).err().expect("the device is gone");
    assert_eq!(error.kind, ErrorKind::Unsupported);
    assert!(error.message.contains("the device was lost"), "{}", error.message);
}
