//! Finds out how an adapter's floats behave, which no API reports, by comparing its own ops with IEEE's results.

use warpcheck_ir::{
    Access, Binary, Builder, Float, Geometry, Id, KernelBuffer, Result, Space, Span, SpecialisedKernel, Type, Unary,
    Usage, Value,
};
use warpcheck_shaders::Capabilities;
use warpcheck_sim::Device;

/// One for each set of operands. It is a multiple of every subgroup size.
const THREADS: u32 = 128;
/// The subgroups of the kernel, which every adapter with subgroup ops can do natively.
const LANES: u32 = 2;
/// Each thread has a row of this many numbers for each format: first its operands, and then its results.
const ROW: usize = 5;

/// Which ops of one format gave IEEE's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Behaviour {
    keeps_subnormals: bool,
    fuses: bool,
    rounds_correctly: bool,
}

/// `capabilities` for shaders that leave every float op to the adapter, as the probe must.
pub fn trusting(capabilities: Capabilities) -> Capabilities {
    Capabilities {
        flushes_f16: false,
        flushes_f32: false,
        flushes_f64: false,
        rounds_correctly: true,
        rounds_f64_correctly: true,
        fuses: true,
        ..capabilities
    }
}

/// Runs the probe on a `device` that has [`trusting`] capabilities, and gives `capabilities` with the answers.
pub fn floats(device: &mut dyn Device, capabilities: Capabilities) -> Result<Capabilities> {
    let formats = if capabilities.has_usable_f64() { &[Float::F32, Float::F64][..] } else { &[Float::F32] };
    let mut buffers: Vec<_> = formats.iter().map(|&format| rows(format)).collect();
    buffers.push(bytemuck::pod_collect_to_vec(&f16_subnormals()));
    device.launch_once(&kernel(formats), &mut buffers)?;
    let widened = buffers.pop().expect("just pushed");

    let single = behaviour(Float::F32, &buffers[0]);
    let double = buffers.get(1).map_or(single, |buffer| behaviour(Float::F64, buffer));
    Ok(Capabilities {
        flushes_f16: !widens_f16_subnormals(&widened),
        flushes_f32: !single.keeps_subnormals,
        flushes_f64: !double.keeps_subnormals,
        rounds_correctly: single.rounds_correctly,
        rounds_f64_correctly: double.rounds_correctly,
        fuses: single.fuses && double.fuses,
        ..capabilities
    })
}

/// A word for each thread.
fn f16_subnormals() -> Vec<u32> {
    (1..=THREADS).collect()
}

fn widens_f16_subnormals(widened: &[u8]) -> bool {
    let wanted: Vec<f32> = f16_subnormals().into_iter().map(|bits| Float::F16.to_f32(bits)).collect();
    widened == bytemuck::cast_slice::<f32, u8>(&wanted)
}

fn ops(b: &mut Builder, [x, y, z]: [Value; 3]) -> [Value; ROW] {
    [
        b.binary(Binary::FAdd, x, z),
        b.binary(Binary::FMul, x, y),
        b.fma(x, y, z),
        b.binary(Binary::FDiv, x, y),
        b.unary(Unary::Sqrt, z),
    ]
}

fn has_subnormals(thread: u32) -> bool {
    thread.is_multiple_of(4)
}

fn operands(format: Float, thread: u32) -> [u64; 3] {
    let one = format.round_f64(1.0);
    let mantissa = |seed: u32| u64::from(seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - format.mantissa_bits());
    let [x, y, z] = [0, 1, 2].map(|i| mantissa(3 * thread + i));
    if has_subnormals(thread) {
        [x, one | y, z]
    } else if thread % 4 == 1 {
        // An odd number of ULPs from 1, the quotient and the root lie very near a tie.
        [one, one - u64::from(thread), one + u64::from(thread)]
    } else {
        [one | x, one | y, one | z]
    }
}

fn rows(format: Float) -> Vec<u8> {
    let size = Type::Float(format).bytes() as usize;
    let numbers = (0..THREADS).flat_map(|thread| operands(format, thread).into_iter().chain([0; ROW - 3]));
    numbers.flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect()
}

/// Which of a thread's results, in `row`, are those that the builder folds its ops to.
fn agreement(format: Float, thread: u32, row: &[u8]) -> [bool; ROW] {
    let size = row.len() / ROW;
    let mut folder = Builder::default();
    let constants = operands(format, thread).map(|bits| folder.constant(Type::Float(format), bits));
    let wanted = ops(&mut folder, constants).map(|value| folder.as_constant(value).expect("its operands are"));
    std::array::from_fn(|i| wanted[i].to_le_bytes()[..size] == row[i * size..][..size])
}

fn behaviour(format: Float, results: &[u8]) -> Behaviour {
    let rows = (0..).zip(results.chunks(results.len() / THREADS as usize));
    let mut agreements: Vec<_> = rows.map(|(thread, row)| (thread, agreement(format, thread, row))).collect();
    let keeps_subnormals = agreements.iter().all(|&(_, [add, mul, ..])| add && mul);
    // If they are flushed, the shaders deal with them in every op.
    agreements.retain(|&(thread, _)| keeps_subnormals || !has_subnormals(thread));
    Behaviour {
        keeps_subnormals,
        fuses: agreements.iter().all(|&(_, [_, _, fma, _, _])| fma),
        rounds_correctly: agreements.iter().all(|&(_, [.., div, sqrt])| div && sqrt),
    }
}

/// Replaces the operands of each row by its results. There is a buffer for each of `formats`, and then one
/// of `f16`s that it widens in place.
fn kernel(formats: &[Float]) -> SpecialisedKernel {
    let mut b = Builder::default();
    // Each thread takes its neighbour's row. The shuffle makes the shader check the subgroups' size and lane order.
    let own = b.id(Id::Thread(0));
    let own = b.bits(own, 0, Type::I32);
    let lane = b.with_constant(Binary::And, own, (LANES - 1).into());
    let neighbour = b.with_constant(Binary::Xor, lane, 1);
    let (thread, _) = b.shuffle(own, neighbour);
    let thread = b.with_constant(Binary::And, thread, (THREADS - 1).into());
    let thread = b.resize(thread, Type::I64, false);
    let mut buffers = Vec::new();
    for (number, &format) in (1..).zip(formats) {
        let element = Type::Float(format);
        let row_bytes = ROW as u32 * element.bytes();
        let buffer = b.constant(Type::Buffer, u64::from(number));
        let row = Access::new(buffer, b.with_constant(Binary::Mul, thread, row_bytes.into()));
        let loaded = b.load(row, element, 3);
        let results = ops(&mut b, [loaded[0], loaded[1], loaded[2]]);
        b.store(row, &results);
        buffers.push((number, global_buffer(element, (THREADS * row_bytes).into())));
    }

    let number = buffers.len() as u32 + 1;
    let buffer = b.constant(Type::Buffer, number.into());
    let word = Access::new(buffer, b.with_constant(Binary::Mul, thread, 4));
    let half = b.load(word, Type::F16, 1)[0];
    let widened = b.resize(half, Type::F32, false);
    b.store(word, &[widened]);
    buffers.push((number, global_buffer(Type::F32, (4 * THREADS).into())));

    let geometry = Geometry { grid: [1; 3], block: [THREADS, 1, 1], subgroup_size: LANES };
    SpecialisedKernel { name: "probe".into(), span: Span::default(), function: b.finish(&[]), geometry, buffers }
}

/// Describes a buffer that a probe loads and stores.
pub fn global_buffer(element: Type, bytes: u64) -> KernelBuffer {
    let usage = Usage { loads: true, stores: true, atomics: false };
    KernelBuffer { space: Space::Global, bytes, name: "probe".into(), element, temporary: false, usage }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the probe makes of an adapter that gives these results.
    fn probed(results: impl Fn([f32; 3]) -> [f32; ROW]) -> Behaviour {
        let operands = |thread| operands(Float::F32, thread).map(|bits| f32::from_bits(bits as u32));
        let rows: Vec<_> = (0..THREADS).map(|thread| results(operands(thread))).collect();
        behaviour(Float::F32, bytemuck::cast_slice(&rows))
    }

    #[test]
    fn each_departure_from_ieee_is_told_apart() {
        let exact = |[x, y, z]: [f32; 3]| [x + z, x * y, x.mul_add(y, z), x / y, z.sqrt()];
        let ieee = Behaviour { keeps_subnormals: true, fuses: true, rounds_correctly: true };
        assert_eq!(probed(exact), ieee);

        let flush = |x: f32| if x.is_subnormal() { 0.0 } else { x };
        assert_eq!(probed(|row| exact(row.map(flush))), Behaviour { keeps_subnormals: false, ..ieee });
        let unfused = |[x, y, z]: [f32; 3]| [x + z, x * y, x * y + z, x / y, z.sqrt()];
        assert_eq!(probed(unfused), Behaviour { fuses: false, ..ieee });
        let by_reciprocal = |[x, y, z]: [f32; 3]| [x + z, x * y, x.mul_add(y, z), x * y.recip(), z.sqrt()];
        assert_eq!(probed(by_reciprocal), Behaviour { rounds_correctly: false, ..ieee });
    }

    #[test]
    fn flushed_f16_subnormals_are_noticed() {
        let kept: Vec<f32> = (1..=THREADS).map(|units| units as f32 / (1 << 24) as f32).collect();
        assert!(widens_f16_subnormals(bytemuck::cast_slice(&kept)));
        assert!(!widens_f16_subnormals(&[0; 4 * THREADS as usize]));
    }
}
