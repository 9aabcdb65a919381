//! Every matrix instruction of the table equals a plain product of whole matrices.

use crate::{run, workgroup};
use fastrand::Rng;
use warpcheck::{Array, Engine, Float, Launch, Target, Type};
use warpcheck_ir::matrix::{Family, Input, Instruction, Operand, Position, Signature};

/// The blocks whose A and whose B a block multiplies.
type Sources = fn(u32) -> [u32; 2];

/// Each block of an operand, in row-major order.
struct Matrices {
    instruction: Instruction,
    operand: Operand,
    values: Vec<f64>,
}

impl Matrices {
    /// Of whole numbers that every format holds, and whose sums are exact.
    fn random(random: &mut Rng, instruction: Instruction, operand: Operand) -> Matrices {
        let (rows, columns) = instruction.shape(operand);
        let values = (0..instruction.blocks * rows * columns).map(|_| random.i32(-2..=2).into()).collect();
        Matrices { instruction, operand, values }
    }

    fn at(&self, block: u32, row: u32, column: u32) -> f64 {
        let (rows, columns) = self.instruction.shape(self.operand);
        self.values[((block * rows + row) * columns + column) as usize]
    }

    /// The elements of each lane in turn.
    fn by_lane(&self) -> Vec<f64> {
        per_lane(self.instruction, self.operand, |Position { block, row, column }| self.at(block, row, column))
    }
}

fn per_lane(instruction: Instruction, operand: Operand, value: impl Fn(Position) -> f64) -> Vec<f64> {
    let held = instruction.elements(operand);
    (0..instruction.lanes * held).map(|i| value(instruction.position(operand, i / held, i % held))).collect()
}

/// Each lane's elements of the product.
fn product([a, b, c]: &[Matrices; 3], sources: Sources) -> Vec<f64> {
    per_lane(c.instruction, Operand::C, |Position { block, row, column }| {
        let [left, right] = sources(block);
        (0..c.instruction.k).map(|k| a.at(left, row, k) * b.at(right, k, column)).sum::<f64>()
            + c.at(block, row, column)
    })
}

/// Runs `op`, which makes `%d` of the vectors `%a`, `%b` and `%c`, on one subgroup.
fn multiply(
    engine: &Engine,
    target: &'static Target,
    lanes: u32,
    operands: [(Type, Vec<f64>); 3],
    op: &str,
) -> Vec<f64> {
    let shape = |values: &[f64]| [lanes.into(), values.len() as u64 / u64::from(lanes)];
    let arrays = operands.map(|(ty, values)| Array::from_values(ty, &shape(&values), &values).unwrap());
    let vectors = arrays.each_ref().map(|array| format!("vector<{}x{}>", array.shape()[1], array.element()));
    let place = |i: usize| format!("%in{i}[%tid, %zero] : memref<{}>, {}", arrays[i].type_name(), vectors[i]);
    let body = format!(
        "%zero = arith.constant 0 : index\n%a = vector.load {}\n%b = vector.load {}\n%c = vector.load {}\n{}\nvector.store %d, {}",
        place(0),
        place(1),
        place(2),
        op.replace("TYPES", &vectors.join(", ")).replace("RESULT", &vectors[2]),
        place(2)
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

fn text(Signature { family, shape: [m, n, k], blocks, input, sparse, .. }: Signature) -> String {
    let operands = format!("{m}x{n}x{k} %a * %b + %c");
    match family {
        // Every pair stands at places 1 and 3 of its four.
        Family::Mfma if sparse => format!(
            "%places = arith.constant 0xDDDDDDDD : i32\n%d = amdgpu.sparse_mfma {operands} sparse(%places : i32) : TYPES"
        ),
        Family::Mfma if input == Input::Tf32 => format!("%d = amdgpu.mfma {operands} reducePrecision : TYPES"),
        Family::Mfma => format!("%d = amdgpu.mfma blocks({blocks}) {operands} : TYPES"),
        Family::WmmaRdna3 | Family::WmmaRdna4 => format!("%d = amdgpu.wmma {operands} : TYPES"),
        Family::MmaSync => {
            format!("%d = nvgpu.mma.sync(%a, %b, %c) mmaShape = [{m}, {n}, {k}] tf32Enabled : (TYPES) -> RESULT")
        }
    }
}

pub fn every_instruction(engine: &Engine) {
    let mut random = Rng::with_seed(3);
    for (signature, chips) in Signature::all() {
        let target = chips.targets().next().unwrap();
        if signature.sparse && target.name == "gfx950" {
            continue;
        }
        for &lanes in target.subgroup_sizes {
            let instruction = signature.instruction(lanes, Some(target));
            let mut matrices =
                [Operand::A, Operand::B, Operand::C].map(|role| Matrices::random(&mut random, instruction, role));
            let [mut a, b, mut c] = matrices.each_ref().map(Matrices::by_lane);
            if signature.sparse {
                matrices[0].values.iter_mut().step_by(2).for_each(|value| *value = 0.0);
                a = a.into_iter().skip(1).step_by(2).collect();
            }
            let mut want = product(&matrices, |block| [block; 2]);
            if signature.family == Family::WmmaRdna3 && signature.output.bits() == 16 {
                [c, want] = [c, want].map(|values| values.into_iter().flat_map(|value| [value, 7.0]).collect());
            }
            let [left, right] = input_types(signature.input, target);
            let got = multiply(engine, target, lanes, [(left, a), (right, b), (signature.output, c)], &text(signature));
            assert_eq!(got, want, "{signature} on {lanes} lanes");
        }
    }
}

/// With four blocks of 16 lanes each, the fields choose among whole blocks.
pub fn broadcast_fields(engine: &Engine) {
    let cases: [(&str, Sources); 6] = [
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
    let (target, instruction, mut random) =
        (Target::find("gfx942").unwrap(), signature.instruction(64, None), Rng::with_seed(4));
    for (fields, sources) in cases {
        let matrices =
            [Operand::A, Operand::B, Operand::C].map(|role| Matrices::random(&mut random, instruction, role));
        let [a, b, c] = matrices.each_ref().map(Matrices::by_lane);
        let op = format!("%d = amdgpu.mfma blocks(4) 16x16x4 %a * %b + %c {fields} : TYPES");
        let got = multiply(engine, target, 64, [(Type::F16, a), (Type::F16, b), (Type::F32, c)], &op);
        assert_eq!(got, product(&matrices, sources), "{fields}");
    }
}
