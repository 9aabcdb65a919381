//! Every matrix instruction of the table equals a plain product of whole matrices.

use crate::{run, workgroup};
use fastrand::Rng;
use warpcheck::{Array, Engine, Float, Launch, Target, Type};
use warpcheck_ir::matrix::{Family, Input, Instruction, Operand, Position, Signature};

/// For a block of the result: the block of A and the block of B that it multiplies.
type BlockChoice = fn(u32) -> [u32; 2];

/// Each block of an operand, in row-major order.
struct Matrices {
    instruction: Instruction,
    operand: Operand,
    values: Vec<f64>,
}

/// An operand as a kernel takes it: the elements of each lane in turn.
struct LaneValues {
    ty: Type,
    values: Vec<f64>,
}

impl LaneValues {
    /// An array with a row for each lane.
    fn into_array(self, lanes: u32) -> Array {
        let lanes = u64::from(lanes);
        Array::from_values(self.ty, &[lanes, self.values.len() as u64 / lanes], &self.values).unwrap()
    }
}

impl Matrices {
    /// A, B and C, of small integers that every format holds, and whose sums are exact.
    fn random_operands(random: &mut Rng, instruction: Instruction) -> [Matrices; 3] {
        [Operand::A, Operand::B, Operand::C].map(|operand| Matrices::random(random, instruction, operand))
    }

    fn random(random: &mut Rng, instruction: Instruction, operand: Operand) -> Matrices {
        let (rows, columns) = instruction.shape(operand);
        let values = (0..instruction.blocks * rows * columns).map(|_| random.i32(-2..=2).into()).collect();
        Matrices { instruction, operand, values }
    }

    fn at(&self, block: u32, row: u32, column: u32) -> f64 {
        let (rows, columns) = self.instruction.shape(self.operand);
        self.values[((block * rows + row) * columns + column) as usize]
    }

    fn by_lane(&self, ty: Type) -> LaneValues {
        let value = |Position { block, row, column }| self.at(block, row, column);
        LaneValues { ty, values: per_lane(self.instruction, self.operand, value) }
    }
}

/// The `value` at the position of each element of each lane in turn.
fn per_lane(instruction: Instruction, operand: Operand, value: impl Fn(Position) -> f64) -> Vec<f64> {
    let count = instruction.elements(operand);
    (0..instruction.lanes * count).map(|i| value(instruction.position(operand, i / count, i % count))).collect()
}

/// Each lane's elements of `a * b + c`.
fn product([a, b, c]: &[Matrices; 3], choice: BlockChoice) -> Vec<f64> {
    per_lane(c.instruction, Operand::C, |Position { block, row, column }| {
        let [left, right] = choice(block);
        let sum: f64 = (0..c.instruction.k).map(|k| a.at(left, row, k) * b.at(right, k, column)).sum();
        sum + c.at(block, row, column)
    })
}

/// Runs `op` on one subgroup. It makes `%d` of the vectors `%a`, `%b` and `%c`. In its text, `TYPES` stands for their
/// types and `RESULT` for that of `%d`.
fn multiply(engine: &Engine, target: &'static Target, lanes: u32, operands: [LaneValues; 3], op: &str) -> Vec<f64> {
    let arrays = operands.map(|operand| operand.into_array(lanes));
    let vectors = arrays.each_ref().map(|array| format!("vector<{}x{}>", array.shape()[1], array.element()));
    let [a, b, c] =
        [0, 1, 2].map(|i| format!("%in{i}[%tid, %zero] : memref<{}>, {}", arrays[i].type_name(), vectors[i]));
    let op = op.replace("TYPES", &vectors.join(", ")).replace("RESULT", &vectors[2]);
    let body = format!(
        "%zero = arith.constant 0 : index
         %a = vector.load {a}
         %b = vector.load {b}
         %c = vector.load {c}
         {op}
         vector.store %d, {c}"
    );
    let launch = Launch { target: Some(target), ..workgroup(lanes, lanes) };
    run(engine, launch, &[("in0", &arrays[0]), ("in1", &arrays[1]), ("in2", &arrays[2])], &body).values().collect()
}

fn input_types(input: Input, target: &Target) -> [Type; 2] {
    match input {
        Input::F64 => [Type::F64; 2],
        Input::F32 | Input::Tf32 => [Type::F32; 2],
        Input::F16 => [Type::F16; 2],
        Input::BF16 => [Type::BF16; 2],
        Input::Fp8 => target.fp8.unwrap().map(Type::Float),
        Input::F8F6F4 => [Float::F4E2M1FN, Float::F6E3M2FN].map(Type::Float),
        Input::I8 => [Type::I8; 2],
        Input::I4 => [Type::Int(4); 2],
    }
}

fn op_text(Signature { family, shape: [m, n, k], blocks, input, sparse, .. }: Signature) -> String {
    let operands = format!("{m}x{n}x{k} %a * %b + %c");
    match family {
        // The index 0xD says that of every four elements along K, those at 1 and 3 are given.
        Family::Mfma if sparse => format!(
            "%indices = arith.constant 0xDDDDDDDD : i32
             %d = amdgpu.sparse_mfma {operands} sparse(%indices : i32) : TYPES"
        ),
        Family::Mfma if input == Input::Tf32 => format!("%d = amdgpu.mfma {operands} reducePrecision : TYPES"),
        Family::Mfma => format!("%d = amdgpu.mfma blocks({blocks}) {operands} : TYPES"),
        Family::WmmaRdna3 | Family::WmmaRdna4 => format!("%d = amdgpu.wmma {operands} : TYPES"),
        Family::MmaSync => {
            format!("%d = nvgpu.mma.sync(%a, %b, %c) mmaShape = [{m}, {n}, {k}] tf32Enabled : (TYPES) -> RESULT")
        }
        Family::Wgmma { .. } | Family::Columns => unreachable!("no target lists these"),
    }
}

pub fn every_instruction(engine: &Engine) {
    let mut random = Rng::with_seed(3);
    for (signature, chips) in Signature::all() {
        let target = chips.targets().next().unwrap();
        // The sparse instructions that gfx950 adds are refused.
        if signature.sparse && target.name == "gfx950" {
            continue;
        }
        for &lanes in target.subgroup_sizes {
            check_instruction(engine, signature, target, lanes, &mut random);
        }
    }
}

fn check_instruction(engine: &Engine, signature: Signature, target: &'static Target, lanes: u32, random: &mut Rng) {
    let mut matrices = Matrices::random_operands(random, signature.instruction(lanes, Some(target)));
    let [a_type, b_type] = input_types(signature.input, target);
    let mut a = matrices[0].by_lane(a_type);
    let b = matrices[1].by_lane(b_type);
    let mut c = matrices[2].by_lane(signature.output);
    if signature.sparse {
        // The lanes hold only the elements at odd K, and those at even K are zero.
        a.values = a.values.into_iter().skip(1).step_by(2).collect();
        for value in matrices[0].values.iter_mut().step_by(2) {
            *value = 0.0;
        }
    }
    let mut want = product(&matrices, |block| [block; 2]);
    if signature.family == Family::WmmaRdna3 && signature.output.bits() == 16 {
        // A 16-bit result takes the lower half of a register. The upper half must keep what it held.
        let with_upper_halves = |values: Vec<f64>| values.into_iter().flat_map(|value| [value, 7.0]).collect();
        c.values = with_upper_halves(c.values);
        want = with_upper_halves(want);
    }
    let got = multiply(engine, target, lanes, [a, b, c], &op_text(signature));
    assert_eq!(got, want, "{signature} on {lanes} lanes");
}

/// MFMA's broadcast fields choose the lanes that give A and B. With four blocks of 16 lanes, they choose whole blocks.
pub fn broadcast_fields(engine: &Engine) {
    let cases: [(&str, BlockChoice); 6] = [
        ("cbsz(1) abid(1)", |block| [block | 1, block]),
        ("cbsz(2) abid(2)", |block| [2, block]),
        ("blgp(bcast_first_32)", |block| [block, block % 2]),
        ("blgp(bcast_second_32)", |block| [block, 2 + block % 2]),
        ("blgp(rotate_16_right)", |block| [block, (block + 1) % 4]),
        ("{cbsz = 1 : i32} blgp = bcast_third_16", |block| [block & 2, 2]),
    ];
    let signature = Signature {
        family: Family::Mfma,
        shape: [16, 16, 4],
        blocks: 4,
        input: Input::F16,
        output: Type::F32,
        sparse: false,
    };
    let target = Target::find("gfx942").unwrap();
    let mut random = Rng::with_seed(4);
    for (fields, choice) in cases {
        let matrices = Matrices::random_operands(&mut random, signature.instruction(64, None));
        let [a, b, c] = &matrices;
        let operands = [a.by_lane(Type::F16), b.by_lane(Type::F16), c.by_lane(Type::F32)];
        let op = format!("%d = amdgpu.mfma blocks(4) 16x16x4 %a * %b + %c {fields} : TYPES");
        let got = multiply(engine, target, 64, operands, &op);
        assert_eq!(got, product(&matrices, choice), "{fields}");
    }
}
