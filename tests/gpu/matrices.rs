//! Chains of matrix instructions agree with the simulator, wherever their inputs come from.

use crate::Test;
use crate::chain::{Chain, Variant::*};
use crate::profiles::H100;
use crate::programs::{assert_agree, program, shader};
use libtest_mimic::Failed;
use warpcheck::gpu::{Capabilities, Gpu};
use warpcheck_ir::matrix::{Family::*, Instruction, Rounding};
use warpcheck_ir::{Access, Binary, Builder, Compare, Float, Geometry, Id, Type, Value};

pub const TESTS: &[Test] = &[
    ("matrix_instructions", matrix_instructions),
    ("fused_instructions", fused_instructions),
    ("scalar_matrix_loads", scalar_matrix_loads),
    ("scarce_workgroup_memory", scarce_workgroup_memory),
    ("bf16_out_of_range", bf16_out_of_range),
    ("every_narrow_float", every_narrow_float),
];

const FP8: Type = Type::Float(Float::F8E4M3FNUZ);

fn check(gpu: &mut Gpu, chain: Chain) {
    assert_agree(gpu, &chain.program(), &chain.inputs(), &format!("{chain:?}"));
}

fn matrix_instructions(gpu: &mut Gpu) {
    let chains = [
        Chain::new(Mfma, [16, 16, 16, 1], Type::F16, Type::F32, Tiled),
        Chain::new(Mfma, [16, 16, 16, 1], Type::F16, Type::F32, Guarded),
        Chain::new(Mfma, [16, 16, 32, 1], FP8, Type::F32, Tiled),
        Chain::new(Mfma, [32, 32, 16, 1], FP8, Type::F32, Direct),
        Chain::new(Mfma, [16, 16, 16, 1], Type::BF16, Type::F32, Divergent),
        Chain::new(Mfma, [4, 4, 1, 16], Type::F32, Type::F32, Direct),
        Chain::new(Mfma, [16, 16, 4, 1], Type::F64, Type::F64, Tiled),
        Chain::new(Columns, [4, 16, 4, 4], Type::F32, Type::F32, Direct),
        Chain::new(WmmaRdna3, [16, 16, 16, 1], Type::F16, Type::F32, Rescaled),
        Chain::new(WmmaRdna4, [16, 16, 16, 1], Type::I8, Type::I32, Tiled),
        Chain::new(MmaSync, [16, 8, 16, 1], Type::F16, Type::F16, Tiled).like_hopper(),
        Chain::new(MmaSync, [16, 8, 16, 1], Type::F16, Type::F32, Direct).like_hopper(),
    ];
    for chain in chains {
        check(gpu, chain);
    }
}

/// Each with the 16×16×16 products that one warp of an H100 does in an iteration.
fn fusing_chains() -> [(Chain, usize); 12] {
    let mfma = |shape, input, variant| Chain::new(Mfma, shape, input, Type::F32, variant);
    let mma = |variant| Chain::new(MmaSync, [16, 8, 16, 1], Type::F16, Type::F32, variant);
    [
        (mfma([16, 16, 32, 1], FP8, Tiled).repeated(2, 2), 4),
        (mfma([16, 16, 16, 1], Type::F16, Tiled).repeated(4, 1), 2),
        (mfma([16, 16, 16, 1], Type::F16, Direct).repeated(3, 1), 3),
        (mfma([16, 16, 16, 1], Type::F16, Rescaled).repeated(2, 1), 2),
        (mfma([16, 16, 16, 1], Type::F16, Divergent).repeated(2, 1), 0),
        (mfma([32, 32, 8, 1], Type::F16, Tiled).repeated(2, 1), 2),
        (mfma([16, 16, 16, 1], Type::BF16, Tiled).repeated(2, 1), 1),
        (mfma([16, 16, 16, 1], Type::BF16, Rescaled).repeated(2, 1), 2),
        (mma(Tiled).repeated(2, 2), 2),
        (mma(Direct).repeated(1, 3), 1),
        (Chain::new(Mfma, [16, 16, 32, 1], Type::I8, Type::I32, Tiled).repeated(4, 1), 4),
        (Chain::new(MmaSync, [16, 8, 32, 1], Type::I8, Type::I32, Direct).repeated(1, 2), 2),
    ]
}

fn fused_instructions(gpu: &mut Gpu) {
    for (chain, _) in fusing_chains() {
        check(gpu, chain);
    }
    if gpu.adapter().is_software() {
        assert_eq!(gpu.capabilities.exact_matrix_sums, gpu.capabilities.matrix_size.is_some());
        assert_eq!(gpu.capabilities.bf16_matrices, gpu.capabilities.matrix_size.is_some());
    }
}

/// Needs no adapter.
pub fn tensor_core_work() -> Result<(), Failed> {
    for (chain, products) in fusing_chains() {
        let wgsl = shader(&chain.program(), &chain.inputs(), H100);
        assert_eq!(wgsl.matches("coopMultiplyAdd").count(), products, "{chain:?}");
        assert!(!wgsl.contains("scratch0"), "{chain:?}");
    }
    Ok(())
}

/// As on Metal.
fn scalar_matrix_loads(gpu: &mut Gpu) {
    gpu.capabilities.vector_matrix_loads = false;
    for variant in [Tiled, Direct] {
        check(gpu, Chain::new(Mfma, [16, 16, 32, 1], FP8, Type::F32, variant));
    }
}

/// As memory shrinks, tiles lose their padding, then accumulators spill, then inputs are staged in place of tiles, and
/// at last the lanes do the sums.
fn scarce_workgroup_memory(gpu: &mut Gpu) {
    let chain = Chain::new(Mfma, [16, 16, 32, 1], FP8, Type::F32, Tiled).repeated(2, 1);
    let expected: [(u64, &[&str]); 5] = [
        (16, &["b3memory: array<vec4<f16>, 576>", "var<workgroup> accumulators"]),
        (12, &["b3memory: array<vec4<f16>, 512>", "var<workgroup> accumulators"]),
        (8, &["b3memory: array<vec4<f16>, 512>", "scratch0: array<f32>"]),
        (6, &["var<workgroup> stage1", "coopMultiplyAdd"]),
        (4, &["_sum += "]),
    ];
    for (kibibytes, texts) in expected {
        let workgroup_bytes = kibibytes << 10;
        gpu.capabilities.workgroup_bytes = workgroup_bytes;
        check(gpu, chain);

        let wgsl = shader(&chain.program(), &chain.inputs(), Capabilities { workgroup_bytes, ..H100 });
        for text in texts {
            assert!(wgsl.contains(text), "no `{text}` in {kibibytes} KiB:\n{wgsl}");
        }
    }
}

/// Cooperative matrices keep a launch whose numbers they hold exactly. Any other is undone, and summed by the lanes.
fn bf16_out_of_range(gpu: &mut Gpu) {
    gpu.probe_matrices().unwrap();
    let uses_matrices = gpu.capabilities.bf16_matrices;
    let chain = Chain::new(Mfma, [16, 16, 16, 1], Type::BF16, Type::F32, Direct);
    let least = 2f64.powi(-32);
    // An element of A, one of C, and whether both are in range.
    let cases = [
        (255.0, 1.0, true),
        (-least, 0.0, true),
        (256.0, 1.0, false),
        (1.5 * least, 0.0, false),
        (0.0, f32::MAX, false),
    ];
    for (factor, sum, is_in_range) in cases {
        let [mut a, b, mut c] = chain.inputs();
        // With one term, each sum is the same in any order.
        a.fill(0);
        a[..2].copy_from_slice(&Float::BF16.round_f64(factor).to_le_bytes()[..2]);
        c[..4].copy_from_slice(&f32::to_le_bytes(sum));
        gpu.capabilities.bf16_matrices = uses_matrices;
        assert_agree(gpu, &chain.program(), &[a, b, c], &format!("{factor:e} and {sum:e}"));
        assert_eq!(gpu.capabilities.bf16_matrices, uses_matrices && is_in_range, "{factor:e} and {sum:e}");
    }
}

/// Each encoding, in each byte of a word, is the only number in a row of A that is not zero.
fn every_narrow_float(gpu: &mut Gpu) {
    const ROWS: u32 = 16;
    const LANES: u32 = 64;
    const WORKGROUPS: u32 = 4 * 256 / ROWS;
    let is_narrow = |format: &Float| format.bits() <= 8 && *format != Float::F8E8M0FNU;
    for format in Float::ALL.into_iter().filter(is_narrow) {
        let mut a = vec![0; (8 * LANES * WORKGROUPS) as usize];
        for row in 0..WORKGROUPS * ROWS {
            let thread = row / ROWS * LANES + row % ROWS;
            a[(8 * thread + row / 256) as usize] = (row % (1 << format.bits())) as u8;
        }
        let geometry = Geometry { grid: [WORKGROUPS, 1, 1], block: [LANES, 1, 1], subgroup_size: LANES };
        let program = program(geometry, 2, |b, buffers| sum_rows(b, buffers, Type::Float(format)));
        let sums = vec![0; 2 * a.len()];
        assert_agree(gpu, &program, &[a, sums], format.name());
    }
}

/// Multiplies A, from the first buffer, by ones. A NaN is stored as a number that no narrow float is.
fn sum_rows(b: &mut Builder, buffers: &[Value], ty: Type) {
    let rounding = Rounding::Ieee;
    let instruction = Instruction { family: Mfma, m: 16, n: 16, k: 32, blocks: 1, lanes: 64, input_bits: 8, rounding };
    let workgroup = b.id(Id::Workgroup(0));
    let lane = b.id(Id::Thread(0));
    let first = b.with_constant(Binary::Mul, workgroup, instruction.lanes.into());
    let thread = b.add(first, lane);
    let from = Access::new(buffers[0], b.with_constant(Binary::Mul, thread, 8));
    let to = Access::new(buffers[1], b.with_constant(Binary::Mul, thread, 16));

    let a = b.load(from, ty, 8);
    let one = b.number(ty, 1.0);
    let zero = b.number(Type::F32, 0.0);
    let for_nan = b.number(Type::F32, 1e30);
    let mut sums = b.matrix(instruction, &a, &[one; 8], &[zero; 4]);
    for sum in &mut sums {
        let is_number = b.compare(Compare::FEq, *sum, *sum);
        *sum = b.select(is_number, *sum, for_nan);
    }
    b.store(to, &sums);
}
