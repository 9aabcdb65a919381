//! Float atomics lose no addend, however small it is and however many threads contend.

use crate::Test;
use crate::programs::{assert_agree, program, shader};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{Access, Atomic, Binary, Geometry, Id, Ordering, Program, Scope, Type, Update};

pub const TESTS: &[Test] =
    &[("float_sums", float_sums), ("float_sums_are_not_spin_loops", float_sums_are_not_spin_loops)];

/// The threads of every workgroup each add their own element of the first buffer to the second.
fn sum() -> Program {
    program(Geometry { grid: [5, 1, 1], block: [64, 1, 1], subgroup_size: 32 }, 2, |b, buffers| {
        let thread = b.id(Id::Thread(0));
        let offset = b.with_constant(Binary::Mul, thread, 4);
        let addend = b.load(Access::new(buffers[0], offset), Type::F32, 1)[0];
        let total = Access::new(buffers[1], b.index(0));
        b.atomic(Atomic::new(total, Update::Combine(Binary::FAdd), addend, Ordering::Relaxed, Scope::Device));
    })
}

fn float_sums(gpu: &mut Gpu) {
    // Small multiples of a power of two sum exactly in any order. The addends are subnormal, on both sides of the least
    // that the adapter's own add takes, ordinary, and zeros of each sign.
    for unit in [f32::from_bits(1), 2f32.powi(-103), 1.0, 0.0, -0.0] {
        let addends: Vec<f32> = (0..64u8).map(|i| f32::from(i % 16) * unit).collect();
        let inputs = [bytemuck::cast_slice(&addends).to_vec(), (-0f32).to_le_bytes().to_vec()];
        assert_agree(gpu, &sum(), &inputs, &format!("multiples of {unit:e}"));
    }
}

fn float_sums_are_not_spin_loops(gpu: &mut Gpu) {
    let wgsl = shader(&sum(), &[vec![0; 256], vec![0; 4]], gpu.capabilities);
    assert_eq!(wgsl.contains("atomicCompareExchangeWeak"), !gpu.capabilities.f32_atomics, "{wgsl}");
    assert!(!wgsl.contains("is_patient"), "{wgsl}");
}
