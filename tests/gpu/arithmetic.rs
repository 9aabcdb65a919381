//! Every op on every type gives what `eval` says, on edge values and on random ones.

use crate::Test;
use warpcheck::gpu::Gpu;
use warpcheck_ir::{
    Access, Binary, Builder, Compare, Float, Geometry, Id, KernelBuffer, Space, Span, SpecialisedKernel, Type, Unary,
    Usage, Value,
};
use warpcheck_sim::{Buffer, Device};

pub const TESTS: &[Test] = &[
    ("integers", |gpu| [1, 5, 8, 32, 40, 64].into_iter().for_each(|bits| check(gpu, Type::Int(bits), integer_ops))),
    ("exact_floats", |gpu| [Type::F16, Type::F32, Type::F64].into_iter().for_each(|ty| check(gpu, ty, exact_ops))),
    ("functions", |gpu| [Type::F32, Type::F64].into_iter().for_each(|ty| check(gpu, ty, functions))),
    ("conversions", |gpu| Float::ALL.into_iter().for_each(|format| check(gpu, Type::Float(format), conversions))),
    ("short_indices", |gpu| check(gpu, Type::I16, short_indices)),
];

const CASES: usize = 2048;

/// Each op's name, its result, and how many units in the last place it may be off by.
type Results = Vec<(String, Value, u64)>;

fn integer_ops(b: &mut Builder, [x, y, _]: [Value; 3]) -> Results {
    use Binary::*;
    let ty = b.type_of(x);
    let mut results = Results::new();
    for op in [Add, Sub, Mul, MulHighS, MulHighU, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, MinS, MaxU] {
        results.push((format!("{op:?}"), b.binary(op, x, y), 0));
        results.push((format!("{op:?} 3"), b.with_constant(op, x, 3), 0));
    }
    for op in [Unary::LeadingZeros, Unary::TrailingZeros, Unary::CountOnes, Unary::ReverseBits] {
        results.push((format!("{op:?}"), b.unary(op, x), 0));
    }
    for op in [Compare::Eq, Compare::Ne, Compare::LtS, Compare::LeS, Compare::LtU, Compare::LeU] {
        results.push((format!("{op:?}"), b.compare(op, x, y), 0));
    }
    for to in [Type::BOOL, Type::I16, Type::Int(48), Type::I64, Type::BF16, Type::F32, Type::F64] {
        results.extend([false, true].map(|signed| (format!("to {to} {signed}"), b.resize(x, to, signed), 0)));
        results.push((format!("upper bits as {to}"), b.bits(x, ty.bits() / 2, to), 0));
    }
    results
}

/// The same ops on `i64` values that are held in 32 bits.
fn short_indices(b: &mut Builder, [x, y, z]: [Value; 3]) -> Results {
    let amount = b.with_constant(Binary::And, z, 15);
    let operands = [(x, true), (y, true), (y, false), (amount, false)];
    let [x, y, natural, amount] = operands.map(|(value, signed)| b.resize(value, Type::I64, signed));
    [[x, y, y], [natural, amount, y], [x, amount, y]]
        .into_iter()
        .flat_map(|operands| integer_ops(b, operands))
        .collect()
}

fn exact_ops(b: &mut Builder, [x, y, z]: [Value; 3]) -> Results {
    use {Binary::*, Unary::*};
    let mut results = Results::new();
    for op in [FAdd, FSub, FMul, FDiv, FRem, Minimum, Maximum, MinNum, MaxNum, CopySign] {
        results.push((format!("{op:?}"), b.binary(op, x, y), 0));
    }
    for op in [Neg, Abs, Floor, Ceil, Trunc, Round, RoundEven, Sqrt, Rsqrt] {
        results.push((format!("{op:?}"), b.unary(op, x), 0));
    }
    for op in [Compare::FEq, Compare::FLt, Compare::FLe] {
        results.push((format!("{op:?}"), b.compare(op, x, y), 0));
    }
    results.push(("Fma".into(), b.fma(x, y, z), 0));

    // What a shader compiler would like to simplify.
    let (sum, product) = (b.binary(FAdd, x, y), b.binary(FMul, x, y));
    let [zero, three] = [0.0, 3.0].map(|number| b.number(b.type_of(x), number));
    for (op, left, right) in [(FSub, sum, x), (FSub, product, z), (FSub, x, x), (FMul, x, zero), (FDiv, x, three)] {
        results.push((format!("tempting {op:?}"), b.binary(op, left, right), 0));
    }
    results
}

fn functions(b: &mut Builder, [x, y, _]: [Value; 3]) -> Results {
    use Unary::*;
    let unary = [
        Cbrt, Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh,
        Acosh, Atanh, Erf,
    ];
    let mut results: Results = unary.map(|op| (format!("{op:?}"), b.unary(op, x), 6)).into();
    results.push(("Erfc".into(), b.unary(Erfc, x), 12));
    results.push(("Atan2".into(), b.binary(Binary::Atan2, x, y), 6));
    results.push(("Pow".into(), b.binary(Binary::Pow, x, y), if b.type_of(x) == Type::F64 { 2000 } else { 1 }));
    results
}

fn conversions(b: &mut Builder, [x, ..]: [Value; 3]) -> Results {
    let is_wide = b.type_of(x).bits() >= 32;
    let floats = Float::ALL.into_iter().filter(|format| is_wide || format.bits() >= 32).map(Type::Float);
    let mut results: Results = floats.map(|to| (format!("to {to}"), b.resize(x, to, false), 0)).collect();
    for to in [Type::I32, Type::I64].into_iter().filter(|_| is_wide) {
        results.extend([false, true].map(|signed| (format!("to {to} {signed}"), b.resize(x, to, signed), 0)));
    }
    results
}

fn operand(ty: Type, random: &mut fastrand::Rng) -> u64 {
    let sign = if random.bool() { 1 << (ty.bits() - 1) } else { 0 };
    let bits = match (ty, random.u32(..8)) {
        (_, 0) => random.u64(..),
        (_, 1) => random.u64(..) >> random.u32(..64),
        (Type::Float(format), 2) => sign | (format.largest() + random.u64(..3)),
        (Type::Float(_), 3) => sign | random.u64(..2),
        (Type::Float(format), 4) => sign | format.round_f64(f64::from(random.u32(..12)) / 2.0),
        (Type::Float(format), 5) => {
            sign | format.round_f64(f64::from(random.u32(..4096)) * 2f64.powi(random.i32(-30..60)))
        }
        (Type::Float(format), _) => sign | format.round_f64(random.f64() * 2f64.powi(random.i32(-3..8))),
        (_, 2..5) => (sign + random.u64(..3)).wrapping_sub(1),
        _ => random.i64(-70..70) as u64,
    };
    bits & ty.mask()
}

/// Runs `ops` on the adapter, and holds each result to what the builder folds it to.
fn check(gpu: &mut Gpu, ty: Type, ops: fn(&mut Builder, [Value; 3]) -> Results) {
    let mut random = fastrand::Rng::with_seed(1);
    let cases: Vec<[u64; 3]> = (0..CASES).map(|_| [(); 3].map(|()| operand(ty, &mut random))).collect();
    let (kernel, count) = kernel(ty, ops);
    let mut input = Buffer::filled(bytemuck::cast_slice(&cases).to_vec());
    let mut output = Buffer::filled(vec![0; 8 * CASES * count]);
    gpu.launch(&kernel, &mut [&mut input, &mut output]).unwrap_or_else(|error| panic!("{ty}: {error}"));

    let mut wrong = std::collections::BTreeMap::new();
    for (case, row) in cases.iter().zip(output.bytes().chunks(8 * count)) {
        let mut folder = Builder::default();
        let operands = case.map(|bits| folder.constant(ty, bits));
        for ((name, result, places), got) in ops(&mut folder, operands).into_iter().zip(row.as_chunks().0) {
            let (to, got, want) =
                (folder.type_of(result), u64::from_le_bytes(*got), folder.as_constant(result).unwrap());
            let is_nan = |bits| matches!(to, Type::Float(format) if format.to_f64(bits).is_nan());
            // Without a wider type to work in, a subnormal result may be rounded twice.
            let places = places.max((to == Type::F64 && f64::from_bits(want).is_subnormal()).into());
            if !(got.abs_diff(want) <= places || is_nan(got) && is_nan(want)) {
                let shown =
                    format!("{:?} gives {}, not {}", case.map(|bits| ty.show(bits)), to.show(got), to.show(want));
                wrong.entry(name).or_insert((0, shown)).0 += 1;
            }
        }
    }
    assert!(wrong.is_empty(), "on {ty}: {wrong:#?}");
}

/// A kernel whose threads each read three operands and write a row of results, and the length of that row.
fn kernel(ty: Type, ops: fn(&mut Builder, [Value; 3]) -> Results) -> (SpecialisedKernel, usize) {
    let mut b = Builder::default();
    let (group, thread) = (b.id(Id::Workgroup(0)), b.id(Id::Thread(0)));
    let first = b.with_constant(Binary::Mul, group, 64);
    let case = b.add(first, thread);
    let row = |b: &mut Builder, buffer, length: usize| {
        Access::new(b.constant(Type::Buffer, buffer), b.with_constant(Binary::Mul, case, 8 * length as i64))
    };
    let access = row(&mut b, 1, 3);
    let raw = b.load(access, Type::I64, 3);
    let operands = [0, 1, 2].map(|i| b.bits(raw[i], 0, ty));
    let results: Vec<_> =
        ops(&mut b, operands).into_iter().map(|(_, result, _)| b.bits(result, 0, Type::I64)).collect();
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
    (
        SpecialisedKernel { name: "ops".into(), span: Span::default(), function: b.finish(&[]), geometry, buffers },
        results.len(),
    )
}
