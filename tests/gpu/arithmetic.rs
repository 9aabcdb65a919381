//! Every op on every type gives what `eval` says, on edge values and on random ones.

use crate::Test;
use crate::profiles::assert_translates;
use std::collections::BTreeMap;
use warpcheck::gpu::Gpu;
use warpcheck_ir::{
    Access, Binary, Builder, Compare, Float, Geometry, Id, KernelBuffer, Space, Span, SpecialisedKernel, Type, Unary,
    Usage, Value,
};
use warpcheck_sim::Device;

pub const TESTS: &[Test] = &[
    ("integers", |gpu| check_types(gpu, &[1, 5, 8, 32, 40, 64].map(Type::Int), integer_ops)),
    ("exact_floats", |gpu| check_types(gpu, &[Type::F16, Type::F32, Type::F64], exact_ops)),
    ("functions", |gpu| check_types(gpu, &[Type::F32, Type::F64], functions)),
    ("powers", |gpu| check_types(gpu, &[Type::F32, Type::F64], powers)),
    ("conversions", |gpu| check_types(gpu, &Float::ALL.map(Type::Float), conversions)),
    ("narrowed_indices", |gpu| check(gpu, Type::I16, narrowed_indices)),
];

/// For adapters that have no `f64` to work in.
pub const TESTS_OF_32_BITS: &[Test] = &[
    ("exact_floats", |gpu| check_types(gpu, &[Type::F16, Type::F32], exact_ops)),
    ("functions", |gpu| check(gpu, Type::F32, functions)),
    ("powers", |gpu| check(gpu, Type::F32, powers)),
];

const CASES: usize = 2048;

/// Builds the ops to test, on three operands of one type.
type Ops = fn(&mut Builder, [Value; 3]) -> Vec<OpResult>;

struct OpResult {
    name: String,
    value: Value,
    /// The error that is allowed.
    ulps: u64,
}

fn exact(name: String, value: Value) -> OpResult {
    within(0, name, value)
}

fn within(ulps: u64, name: String, value: Value) -> OpResult {
    OpResult { name, value, ulps }
}

/// `x` converted to `to`, as unsigned and as signed.
fn resized(b: &mut Builder, x: Value, to: Type) -> [OpResult; 2] {
    [false, true].map(|signed| exact(format!("to {to} {signed}"), b.resize(x, to, signed)))
}

fn integer_ops(b: &mut Builder, [x, y, _]: [Value; 3]) -> Vec<OpResult> {
    use Binary::*;
    let ty = b.type_of(x);
    let mut results = Vec::new();
    for op in [Add, Sub, Mul, MulHighS, MulHighU, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, MinS, MaxU] {
        results.push(exact(format!("{op:?}"), b.binary(op, x, y)));
        results.push(exact(format!("{op:?} 3"), b.with_constant(op, x, 3)));
    }
    for op in [Unary::LeadingZeros, Unary::TrailingZeros, Unary::CountOnes, Unary::ReverseBits] {
        results.push(exact(format!("{op:?}"), b.unary(op, x)));
    }
    for op in [Compare::Eq, Compare::Ne, Compare::LtS, Compare::LeS, Compare::LtU, Compare::LeU] {
        results.push(exact(format!("{op:?}"), b.compare(op, x, y)));
    }
    for to in [Type::BOOL, Type::I16, Type::Int(48), Type::I64, Type::BF16, Type::F32, Type::F64] {
        results.extend(resized(b, x, to));
        results.push(exact(format!("upper bits as {to}"), b.bits(x, ty.bits() / 2, to)));
    }
    results
}

/// The same ops on `i64` values whose ranges let the shader narrow them to 32 bits.
fn narrowed_indices(b: &mut Builder, [x, y, z]: [Value; 3]) -> Vec<OpResult> {
    let amount = b.with_constant(Binary::And, z, 15);
    let amount = b.resize(amount, Type::I64, false);
    let non_negative = b.resize(y, Type::I64, false);
    let x = b.resize(x, Type::I64, true);
    let y = b.resize(y, Type::I64, true);
    let mut results = integer_ops(b, [x, y, y]);
    results.extend(integer_ops(b, [non_negative, amount, y]));
    results.extend(integer_ops(b, [x, amount, y]));
    results
}

fn exact_ops(b: &mut Builder, [x, y, z]: [Value; 3]) -> Vec<OpResult> {
    use {Binary::*, Unary::*};
    let mut results = Vec::new();
    for op in [FAdd, FSub, FMul, FDiv, FRem, Minimum, Maximum, MinNum, MaxNum, CopySign] {
        results.push(exact(format!("{op:?}"), b.binary(op, x, y)));
    }
    for op in [Neg, Abs, Floor, Ceil, Trunc, Round, RoundEven, Sqrt, Rsqrt] {
        results.push(exact(format!("{op:?}"), b.unary(op, x)));
    }
    for op in [Compare::FEq, Compare::FLt, Compare::FLe] {
        results.push(exact(format!("{op:?}"), b.compare(op, x, y)));
    }
    results.push(exact("Fma".into(), b.fma(x, y, z)));

    // A shader compiler with fast-math would simplify or fuse each of these.
    let sum = b.binary(FAdd, x, y);
    let product = b.binary(FMul, x, y);
    let zero = b.number(b.type_of(x), 0.0);
    let three = b.number(b.type_of(x), 3.0);
    results.push(exact("x + y - x".into(), b.binary(FSub, sum, x)));
    results.push(exact("x * y - z".into(), b.binary(FSub, product, z)));
    results.push(exact("x - x".into(), b.binary(FSub, x, x)));
    results.push(exact("x * 0".into(), b.binary(FMul, x, zero)));
    results.push(exact("x / 3".into(), b.binary(FDiv, x, three)));
    results
}

fn functions(b: &mut Builder, [x, y, _]: [Value; 3]) -> Vec<OpResult> {
    use Unary::*;
    let unary = [
        Cbrt, Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh,
        Acosh, Atanh, Erf,
    ];
    let mut results = Vec::from(unary.map(|op| within(6, format!("{op:?}"), b.unary(op, x))));
    results.push(within(12, "Erfc".into(), b.unary(Erfc, x)));
    results.push(within(6, "Atan2".into(), b.binary(Binary::Atan2, x, y)));
    results
}

/// The larger a power's logarithm, the more an error in that shows.
fn powers(b: &mut Builder, [x, y, _]: [Value; 3]) -> Vec<OpResult> {
    let mut results = vec![within(6, "Pow".into(), b.binary(Binary::Pow, x, y))];
    for exponent in [37.0, -63.0, 70.0, 250.5, 1800.0] {
        let constant = b.number(b.type_of(x), exponent);
        results.push(within(6, format!("Pow {exponent}"), b.binary(Binary::Pow, x, constant)));
    }
    results
}

/// A narrow float converts only to `f32` and `f64`. Its other conversions go through those.
fn conversions(b: &mut Builder, [x, ..]: [Value; 3]) -> Vec<OpResult> {
    let is_wide = b.type_of(x).bits() >= 32;
    let floats = Float::ALL.into_iter().filter(|format| is_wide || format.bits() >= 32).map(Type::Float);
    let mut results: Vec<_> = floats.map(|to| exact(format!("to {to}"), b.resize(x, to, false))).collect();
    if is_wide {
        results.extend(resized(b, x, Type::I32));
        results.extend(resized(b, x, Type::I64));
    }
    results
}

fn random_operand(ty: Type, random: &mut fastrand::Rng) -> u64 {
    let sign = if random.bool() { 1 << (ty.bits() - 1) } else { 0 };
    let bits = match (ty, random.u32(..8)) {
        (_, 0) => random.u64(..),
        (_, 1) => random.u64(..) >> random.u32(..64),
        // The largest number, and the infinity or NaN after it.
        (Type::Float(format), 2) => sign | (format.largest() + random.u64(..3)),
        // Zero and the least subnormal.
        (Type::Float(_), 3) => sign | random.u64(..2),
        // Small integers and the ties between them.
        (Type::Float(format), 4) => sign | format.round_f64(f64::from(random.u32(..12)) / 2.0),
        (Type::Float(format), 5) => {
            sign | format.round_f64(f64::from(random.u32(..4096)) * 2f64.powi(random.i32(-30..60)))
        }
        (Type::Float(format), _) => sign | format.round_f64(random.f64() * 2f64.powi(random.i32(-3..8))),
        // Zero or the least integer, and their neighbours.
        (_, 2..5) => (sign + random.u64(..3)).wrapping_sub(1),
        _ => random.i64(-70..70) as u64,
    };
    bits & ty.mask()
}

fn check_types(gpu: &mut Gpu, types: &[Type], ops: Ops) {
    for &ty in types {
        check(gpu, ty, ops);
    }
}

/// Runs `ops` on the adapter, and compares each result with the constant that the builder folds it to.
fn check(gpu: &mut Gpu, ty: Type, ops: Ops) {
    let mut random = fastrand::Rng::with_seed(1);
    let cases: Vec<[u64; 3]> = (0..CASES).map(|_| std::array::from_fn(|_| random_operand(ty, &mut random))).collect();
    let (kernel, count) = kernel(ty, ops);
    assert_translates(&ty.to_string(), |device| device.launch(&kernel).map(drop));
    let mut buffers = [bytemuck::cast_slice(&cases).to_vec(), vec![0; 8 * CASES * count]];
    gpu.launch_once(&kernel, &mut buffers).unwrap_or_else(|error| panic!("{ty}: {error}"));

    let [_, output] = buffers;
    let mut failures = BTreeMap::<String, Vec<String>>::new();
    for (case, row) in cases.iter().zip(output.chunks(8 * count)) {
        let mut folder = Builder::default();
        let operands = case.map(|bits| folder.constant(ty, bits));
        let (row, _) = row.as_chunks();
        for (OpResult { name, value, ulps }, &got) in ops(&mut folder, operands).into_iter().zip(row) {
            let to = folder.type_of(value);
            let got = u64::from_le_bytes(got);
            let want = folder.as_constant(value).unwrap();
            if !is_close(to, got, want, ulps) {
                let operands = case.map(|bits| ty.show(bits));
                let failure = format!("{operands:?} gives {}, not {}", to.show(got), to.show(want));
                failures.entry(name).or_default().push(failure);
            }
        }
    }
    let summary: Vec<_> =
        failures.iter().map(|(name, cases)| format!("{name}, in {} cases: {}", cases.len(), cases[0])).collect();
    assert!(summary.is_empty(), "on {ty}:\n{}", summary.join("\n"));
}

fn is_close(ty: Type, got: u64, want: u64, ulps: u64) -> bool {
    let is_nan = |bits| matches!(ty, Type::Float(format) if format.to_f64(bits).is_nan());
    got.abs_diff(want) <= ulps || (is_nan(got) && is_nan(want))
}

/// A kernel whose threads each read three operands and write a row of results, and the length of that row.
fn kernel(ty: Type, ops: Ops) -> (SpecialisedKernel, usize) {
    let mut b = Builder::default();
    let group = b.id(Id::Workgroup(0));
    let thread = b.id(Id::Thread(0));
    let first = b.with_constant(Binary::Mul, group, 64);
    let case = b.add(first, thread);
    let row = |b: &mut Builder, buffer, length: usize| {
        Access::new(b.constant(Type::Buffer, buffer), b.with_constant(Binary::Mul, case, 8 * length as i64))
    };
    let access = row(&mut b, 1, 3);
    let raw = b.load(access, Type::I64, 3);
    let operands = [0, 1, 2].map(|i| b.bits(raw[i], 0, ty));
    let results: Vec<_> = ops(&mut b, operands).into_iter().map(|result| b.bits(result.value, 0, Type::I64)).collect();
    let access = row(&mut b, 2, results.len());
    b.store(access, &results);

    let buffer = |length: usize, stores: bool| KernelBuffer {
        space: Space::Global,
        bytes: (8 * CASES * length) as u64,
        name: "rows".into(),
        element: Type::I64,
        temporary: false,
        usage: Usage { loads: !stores, stores, atomics: false },
    };
    let geometry = Geometry { grid: [CASES as u32 / 64, 1, 1], block: [64, 1, 1], subgroup_size: 32 };
    let buffers = vec![(1, buffer(3, false)), (2, buffer(results.len(), true))];
    let function = b.finish(&[]);
    let kernel = SpecialisedKernel { name: "ops".into(), span: Span::default(), function, geometry, buffers };
    (kernel, results.len())
}
