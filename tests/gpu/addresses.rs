//! Accesses whose addresses come from another lane, and whose elements are narrower than a byte.

use crate::Test;
use crate::programs::{assert_agree, program, shader};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{Access, Binary, Float, Geometry, Id, Type, Unary};

pub const TESTS: &[Test] = &[("address_of_first_lane", address_of_first_lane), ("six_bit_elements", six_bit_elements)];

/// As AMD's direct loads to workgroup memory do, each lane stores at an offset from its first active lane's address.
fn address_of_first_lane(gpu: &mut Gpu) {
    // The last subgroup is whole, and then partial.
    for threads in [128, 72] {
        let geometry = Geometry { grid: [1; 3], block: [threads, 1, 1], subgroup_size: 64 };
        let program = program(geometry, 1, |b, buffers| {
            let yes = b.bool(true);
            let active = b.ballot(yes);
            let first_lane = b.unary(Unary::TrailingZeros, active);
            let thread = b.id(Id::Thread(0));
            let thread = b.bits(thread, 0, Type::I32);
            let own_offset = b.with_constant(Binary::Mul, thread, 8);
            let (base, _) = b.shuffle(own_offset, first_lane);
            let base = b.resize(base, Type::I64, false);
            let lane = b.lane_id();
            let lane_offset = b.with_constant(Binary::Mul, lane, 8);
            let offset = b.add(base, lane_offset);
            b.store(Access::new(buffers[0], offset), &[active]);
        });
        let inputs = [vec![0; 8 * threads as usize]];
        assert_agree(gpu, &program, &inputs, &format!("{threads} threads"));

        let wgsl = shader(&program, &inputs, gpu.capabilities);
        assert!(wgsl.contains("array<vec2<u32>>"), "the shuffle lost the alignment:\n{wgsl}");
        if threads == 128 {
            assert!(!wgsl.contains("subgroupBallot"), "{wgsl}");
        }
    }
}

fn six_bit_elements(gpu: &mut Gpu) {
    let geometry = Geometry { grid: [1; 3], block: [1; 3], subgroup_size: 32 };
    let program = program(geometry, 2, |b, buffers| {
        let start = b.index(0);
        let mut elements = b.load(Access::new(buffers[0], start), Type::Float(Float::F6E2M3FN), 8);
        elements[4..].reverse();
        b.store(Access::new(buffers[1], start), &elements);
    });
    assert_agree(gpu, &program, &[vec![1, 63, 20, 33, 5, 62, 7, 48], vec![0; 8]], "one word in order, one reversed");
}
