//! Every kind of reduction, on every type, equals a sequential fold over the threads that take part.

use crate::{run, workgroup};
use fastrand::Rng;
use warpcheck::{Array, Engine, Float, Type};

const TYPES: [Type; 9] =
    [Type::BOOL, Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::BF16, Type::F32, Type::F64];

fn kinds(ty: Type) -> &'static [&'static str] {
    if ty.is_float() {
        &["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]
    } else {
        &["add", "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor"]
    }
}

fn combine(kind: &str, ty: Type, a: u64, b: u64) -> u64 {
    match ty {
        Type::Float(format) => combine_floats(kind, format, a, b),
        _ => combine_integers(kind, ty, a, b) & ty.mask(),
    }
}

fn combine_integers(kind: &str, ty: Type, a: u64, b: u64) -> u64 {
    match kind {
        "add" => a.wrapping_add(b),
        "mul" => a.wrapping_mul(b),
        "minsi" => ty.signed(a).min(ty.signed(b)) as u64,
        "maxsi" => ty.signed(a).max(ty.signed(b)) as u64,
        "minui" => a.min(b),
        "maxui" => a.max(b),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        _ => panic!("`{kind}` does not reduce integers"),
    }
}

fn combine_floats(kind: &str, format: Float, a: u64, b: u64) -> u64 {
    let x = format.to_f64(a);
    let y = format.to_f64(b);
    format.round_f64(match kind {
        "add" => x + y,
        "mul" => x * y,
        "minimumf" | "maximumf" if x.is_nan() || y.is_nan() => f64::NAN,
        "minnumf" | "minimumf" => x.min(y),
        "maxnumf" | "maximumf" => x.max(y),
        _ => panic!("`{kind}` does not reduce floats"),
    })
}

/// Random values whose reduction is exact in any order. They seldom saturate it, as a zero would a product, which would
/// hide a lane that was missed.
fn random_value(random: &mut Rng, kind: &str, ty: Type) -> u64 {
    let sparse = |random: &mut Rng| (0..5).fold(u64::MAX, |bits, _| bits & random.u64(..));
    match (ty, kind) {
        (Type::Float(format), "add") => format.round_f64(random.i32(-3..=3).into()),
        (Type::Float(format), "mul") => format.round_f64(random.choice([-1.0, 1.0, -1.0, 1.0, 2.0, 0.5]).unwrap()),
        (Type::Float(format), _) if random.u8(..50) == 0 => format.round_f64(f64::NAN),
        (Type::Float(format), _) => format.round_f64(random.f64() * 200.0 - 100.0),
        (_, "mul") => (random.u64(..) | 1) & ty.mask(),
        (_, "and") => !sparse(random) & ty.mask(),
        (_, "or") => sparse(random) & ty.mask(),
        _ => random.u64(..) & ty.mask(),
    }
}

/// Reduces a row of values for each kind, in the `active` threads. Each must get the fold over the active threads that
/// have its `cluster` number. `op` makes the op's text from its kind and its operand.
fn check(
    engine: &Engine,
    ty: Type,
    lanes: u32,
    active: &[bool],
    op: impl Fn(&str) -> String,
    cluster: impl Fn(usize) -> usize,
) {
    let kinds = kinds(ty);
    let threads = active.len();
    let mut random = Rng::with_seed(threads as u64);
    let values: Vec<_> =
        (0..kinds.len() * threads).map(|i| random_value(&mut random, kinds[i / threads], ty)).collect();
    let bytes = values.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.bytes() as usize));
    let data = Array::from_bytes(ty, &[kinds.len() as u64, threads as u64], bytes.collect()).unwrap();
    let flags =
        Array::from_bytes(Type::BOOL, &[threads as u64], active.iter().map(|&flag| flag.into()).collect()).unwrap();

    let reduce = |(row, kind): (usize, &&str)| {
        let place = format!("%data[%row{row}, %tid] : memref<{}>", data.type_name());
        format!(
            "%row{row} = arith.constant {row} : index
             %x{row} = memref.load {place}
             %y{row} = {} : ({ty}) -> {ty}
             memref.store %y{row}, {place}\n",
            op(&format!("{kind} %x{row}"))
        )
    };
    let rows: String = kinds.iter().enumerate().map(reduce).collect();
    let body = format!("%flag = memref.load %active[%tid] : memref<{threads}xi1>\nscf.if %flag {{\n{rows}}}");
    let got = run(engine, workgroup(threads as u32, lanes), &[("active", &flags), ("data", &data)], &body);

    for (i, &own) in values.iter().enumerate() {
        let row = i / threads;
        let thread = i % threads;
        let members = (0..threads).filter(|&other| active[other] && cluster(other) == cluster(thread));
        let total = members.map(|other| values[row * threads + other]).reduce(|a, b| combine(kinds[row], ty, a, b));
        let want = if active[thread] { total.expect("the thread is a member") } else { own };
        assert_eq!(
            ty.show(got.bits(i)),
            ty.show(want),
            "{} of {ty}, thread {thread} of {threads}, {lanes} lanes",
            op(kinds[row])
        );
    }
}

pub fn within_subgroups(engine: &Engine) {
    let mut random = Rng::with_seed(1);
    for (number, ty) in TYPES.into_iter().enumerate() {
        for (case, lanes) in [64u32, 32, 1 << random.u32(0..5)].into_iter().enumerate() {
            let threads = random.usize(1..3 * lanes as usize);
            let density = [1.0, 0.8, 0.3][(number + case) % 3];
            let active: Vec<_> = (0..threads).map(|_| random.f64() < density).collect();
            let size = if random.bool() { lanes } else { 1 << random.u32(0..=lanes.ilog2()) };
            let stride = 1 << random.u32(0..=(lanes / size).ilog2());
            let op =
                |operands: &str| format!("gpu.subgroup_reduce {operands} cluster(size = {size}, stride = {stride})");
            check(engine, ty, lanes, &active, op, |thread| thread & !((size as usize - 1) * stride));
        }
    }
}

pub fn within_workgroups(engine: &Engine) {
    let mut random = Rng::with_seed(2);
    for ty in TYPES {
        let lanes = 1 << random.u32(2..=6);
        let active = vec![true; random.usize(1..100)];
        check(engine, ty, lanes, &active, |operands| format!("gpu.all_reduce {operands} uniform {{}}"), |_| 0);
    }
}
