//! However the planner folds, narrows and reorders a kernel, each thread gets what it would get by itself.

use crate::{Dice, launching, run, seeds};
use std::ops::Range;
use warpcheck_ir::{
    Access, Binary, Block, Builder, Compare, Expr, Float, Function, Id, Op, Type, Unary, Value, ValueMap, eval,
};
use warpcheck_sim::{Buffer, Checks, Options};

const INPUT_BYTES: usize = 1 << 12;
const OUTPUTS: usize = 12;
const INTEGERS: [Type; 10] = {
    use Type as T;
    [T::I64, T::I64, T::I64, T::I32, T::I32, T::I32, T::I8, T::I16, T::BOOL, T::Int(47)]
};
const FLOATS: [Type; 5] = [Type::F32, Type::F32, Type::F64, Type::F16, Type::Float(Float::F8E4M3FNUZ)];

struct Generator<'a> {
    b: &'a mut Builder,
    dice: Dice,
    input: Value,
    pool: Vec<Value>,
}

impl Generator<'_> {
    fn any(&mut self) -> Value {
        let recent = self.dice.pick(&[3, 8, usize::MAX]).min(self.pool.len());
        self.dice.pick(&self.pool[self.pool.len() - recent..])
    }

    fn of(&mut self, ty: Type) -> Value {
        if self.dice.below(4) == 0 {
            let number = self.dice.pick(&[
                0,
                1,
                2,
                3,
                4,
                7,
                8,
                15,
                16,
                31,
                32,
                64,
                100,
                -1,
                -9,
                1 << 20,
                (1 << 31) - 9,
                1i64 << 33,
            ]);
            return self.b.number(ty, number as f64);
        }
        let value = self.any();
        let signed = self.dice.pick(&[true, false]);
        self.b.resize(value, ty, signed)
    }

    fn condition(&mut self) -> Value {
        use Compare::*;
        let a = self.any();
        let ty = self.b.type_of(a);
        let b = self.of(self.b.type_of(a));
        let op = if ty.is_float() {
            self.dice.pick(&[FEq, FLt, FLe])
        } else {
            self.dice.pick(&[Eq, Ne, LtS, LeS, LtU, LeU])
        };
        if self.dice.below(2) == 0 { self.b.compare(op, a, b) } else { self.b.compare(op, b, a) }
    }

    fn ty(&mut self) -> Type {
        if self.dice.below(5) == 0 { self.dice.pick(&FLOATS) } else { self.dice.pick(&INTEGERS) }
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            let values = match self.dice.below(if depth > 0 { 22 } else { 16 }) {
                0..10 => vec![self.arithmetic()],
                10 => vec![self.condition()],
                11 | 12 => {
                    let condition = self.condition();
                    let ty = self.ty();
                    let a = self.of(ty);
                    let b = self.of(ty);
                    vec![self.b.select(condition, a, b)]
                }
                13 => vec![self.repack()],
                14 | 15 => self.load(),
                16 | 17 => self.branch(depth - 1),
                18 | 19 => self.repeat(depth - 1),
                _ => self.repeat_as_llvm_does(depth - 1),
            };
            self.pool.extend(values);
        }
    }

    fn arithmetic(&mut self) -> Value {
        use Binary::*;
        let ty = self.ty();
        let a = self.of(ty);
        let b = self.of(ty);
        let op = match self.dice.below(10) {
            0 if ty.is_float() => return self.b.unary(self.dice.pick(&[Unary::Abs, Unary::Exp, Unary::Floor]), a),
            0 => return self.b.unary(self.dice.pick(&[Unary::LeadingZeros, Unary::CountOnes]), a),
            _ if ty.is_float() => self.dice.pick(&[FAdd, FMul, FSub, FDiv, Maximum, MinNum]),
            1..5 => self.dice.pick(&[Add, Add, Mul, Sub]),
            _ => self
                .dice
                .pick(&[DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, MinS, MaxS, MinU, MaxU, MulHighS]),
        };
        self.b.binary(op, a, b)
    }

    fn repack(&mut self) -> Value {
        let ty = self.dice.pick(&INTEGERS);
        let value = self.of(ty);
        if ty.bits() <= 32 && self.dice.below(2) == 0 {
            let other = self.of(ty);
            return self.b.concat(&[value, other], Type::I64);
        }
        if ty == Type::I64 && self.dice.below(3) == 0 {
            let other = self.of(ty);
            let width = self.dice.pick(&[8, 24, 40]);
            let low = self.b.bits(value, 0, Type::Int(width));
            let high = self.b.bits(other, 0, Type::Int(64 - width));
            return self.b.concat(&[low, high], Type::I64);
        }
        self.b.bits(value, self.dice.pick(&[0, 8, 16, 32, 5]).min(ty.bits() - 1), self.dice.pick(&INTEGERS))
    }

    fn load(&mut self) -> Vec<Value> {
        let ty = self.dice.pick(&[Type::I8, Type::I16, Type::I32, Type::I32, Type::I64]);
        let count = self.dice.pick(&[1, 1, 1, 3, 4]);
        let index = self.of(Type::I64);
        let index = if self.dice.below(2) == 0 { index } else { self.b.with_constant(Binary::And, index, 255) };
        let offset = self.b.with_constant(Binary::Mul, index, ty.bytes().into());
        let mask = (self.dice.below(4) == 0).then(|| self.condition());
        let window = (self.dice.below(4) == 0).then(|| [8, 202].map(|end| self.b.index(end)));
        self.b.load(Access { buffer: self.input, offset, mask, window, queue: None }, ty, count).to_vec()
    }

    /// Fills the open block, and gives values of these types from it.
    fn body(&mut self, given: &[Value], types: &[Type], depth: u32) -> Vec<Value> {
        let outer = self.pool.len();
        let count = self.dice.below(6);
        self.pool.extend(given);
        self.statements(count, depth);
        let results = types.iter().map(|&ty| self.of(ty)).collect();
        self.pool.truncate(outer);
        results
    }

    fn branch(&mut self, depth: u32) -> Vec<Value> {
        let condition = self.condition();
        let types = [self.ty(), self.ty()];
        let [then, otherwise] = [(); 2].map(|()| {
            self.b.begin_block();
            let results = self.body(&[], &types, depth);
            self.b.end_block(&results)
        });
        self.b.branch(condition, then, otherwise)
    }

    fn repeat(&mut self, depth: u32) -> Vec<Value> {
        let ty = self.dice.pick(&[Type::I32, Type::I64]);
        let types = [self.ty(), self.ty(), self.ty()];
        let initial = types.map(|ty| self.of(ty));
        let lower = self.of(ty);
        let lower = if self.dice.below(2) == 0 {
            self.b.with_constant(Binary::And, lower, 63)
        } else {
            self.b.resize(self.pool[self.dice.below(3)], ty, true)
        };
        let upper = self.of(ty);
        let upper = self.b.with_constant(Binary::And, upper, 63);
        let step = self.b.int(ty, self.dice.pick(&[8, 16, 21]));
        let open = self.b.begin_for(
            [lower, upper, step],
            self.dice.pick(&[Compare::LtS, Compare::LtU, Compare::LeS]),
            &initial,
        );
        let next = self.body(&[&open.carried[..], &[open.counter]].concat(), &types, depth);
        self.b.end_for(open, &next)
    }

    /// A number from `least` up, which may be a constant, differ by thread, or come from memory.
    fn small(&mut self, ty: Type, least: i64, spread: i64) -> Value {
        let number =
            if self.dice.below(2) == 0 { self.of(ty) } else { self.b.resize(self.pool[self.dice.below(3)], ty, true) };
        let number = self.b.with_constant(Binary::And, number, self.dice.pick(&[0, spread, spread]));
        self.b.with_constant(Binary::Add, number, least)
    }

    /// A loop that is tested at its bottom, counts up or down, has a second counter, and may have a second exit.
    fn repeat_as_llvm_does(&mut self, depth: u32) -> Vec<Value> {
        use Compare::*;
        let ty = self.dice.pick(&[Type::I32, Type::I64]);
        let test = self.dice.pick(&[LtS, LeS, LtU, LeU, Ne]);
        let counts_down = self.dice.below(3) == 0;
        let (stride, spread) = if test == Ne { (1, 3) } else { (self.dice.pick(&[4, 7, 16]), 15) };
        let least = if matches!(test, LtU | LeU) { 16 } else { self.dice.pick(&[0, -20, (1 << 31) - 80]) };
        let low = self.small(ty, least, spread);
        let high = self.small(ty, least + spread + 1, spread);
        let (start, bound, step) = if counts_down { (high, low, -stride) } else { (low, high, stride) };
        let types = [self.ty(), self.ty()];
        let initial = [start, self.of(Type::I32), self.of(types[0]), self.of(types[1])];

        self.b.begin_block();
        let params = initial.map(|value| self.b.param(self.b.type_of(value)));
        let results = self.body(&params, &[types[0], types[1], Type::BOOL], depth);
        let counter = self.b.with_constant(Binary::Add, params[0], step);
        let follower = self.b.with_constant(Binary::Add, params[1], self.dice.pick(&[4, -3, 1 << 29]));
        let tested = self.dice.pick(&[counter, counter, params[0]]);
        let (lesser, greater) = if counts_down { (bound, tested) } else { (tested, bound) };
        let mut goes_on = self.b.compare(test, lesser, greater);
        if self.dice.below(3) == 0 {
            goes_on = self.b.and(goes_on, results[2]);
        }
        self.b.begin_block();
        let body = self.b.end_block(&[counter, follower, results[0], results[1]]);
        let exits =
            [self.dice.pick(&[counter, follower, params[1]]), self.dice.pick(&[results[0], params[2]]), results[1]];
        let head = self.b.end_block(&exits);
        self.b.repeat(&initial, head, goes_on, body)
    }
}

/// One thread, run the plain way.
struct Thread<'a> {
    function: &'a Function,
    values: ValueMap<u64>,
    ids: [u64; 2],
    input: &'a [u8],
    stored: Vec<u64>,
}

impl Thread<'_> {
    fn get(&self, value: Value) -> u64 {
        self.function.constant(value).unwrap_or(self.values[value])
    }

    fn get_all(&self, values: &[Value]) -> Vec<u64> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn bind(&mut self, values: &[Value], to: Vec<u64>) {
        values.iter().zip(to).for_each(|(&value, bits)| self.values[value] = bits);
    }

    fn block(&mut self, block: &Block) -> Vec<u64> {
        for inst in &block.insts {
            let ty = |value| self.function.type_of(value);
            let results = match &inst.op {
                Op::Pure(Expr::Id(id)) => vec![self.ids[usize::from(*id != Id::FlatThread)]],
                Op::Pure(expr) => {
                    vec![eval::expr(*expr, ty(inst.results[0]), |value| Some((ty(value), self.get(value)))).unwrap()]
                }
                Op::Load(access) => self.load(access, ty(inst.results[0]).bytes() as usize, inst.results.len()),
                Op::Store { values, .. } => self.get_all(values),
                Op::If(op) => self.block(if self.get(op.condition) != 0 { &op.then } else { &op.otherwise }),
                Op::Loop(op) => {
                    let mut carried = self.get_all(&op.initial);
                    loop {
                        self.bind(&op.head.params, carried);
                        let exits = self.block(&op.head);
                        if self.get(op.condition) == 0 {
                            break exits;
                        }
                        carried = self.block(&op.body);
                    }
                }
                Op::Launch(op) => self.block(&op.body),
                op => unreachable!("{op:?}"),
            };
            if matches!(inst.op, Op::Store { .. }) { self.stored = results } else { self.bind(&inst.results, results) }
        }
        self.get_all(&block.results)
    }

    fn load(&self, access: &Access, size: usize, count: usize) -> Vec<u64> {
        let offset = self.get(access.offset) as i64;
        let bytes = size * count;
        let byte = |at: usize| {
            let word =
                i128::from(offset) + (at / 4 * 4) as i128..i128::from(offset) + bytes.min(at / 4 * 4 + 4) as i128;
            let in_window = access
                .window
                .is_none_or(|[start, end]| word.start >= self.get(start).into() && word.end <= self.get(end).into());
            let enabled = in_window && access.mask.is_none_or(|mask| self.get(mask) != 0);
            self.input
                .get(offset.wrapping_add(at as i64) as usize)
                .filter(|_| enabled)
                .map_or(0, |&byte| u64::from(byte))
        };
        (0..count).map(|i| (0..size).map(|at| byte(i * size + at) << (8 * at)).sum()).collect()
    }
}

#[test]
fn lanes_compute_what_each_thread_would_alone() {
    agree_with_single_threads(seeds(400), &[1, 3, 5], &[1, 20, 32, 70]);
}

#[test]
fn so_do_those_of_bundled_workgroups() {
    agree_with_single_threads(seeds(24), &[1027], &[1, 3, 4]);
}

fn agree_with_single_threads(seeds: Range<u64>, grids: &[u32], blocks: &[u32]) {
    for seed in seeds {
        let mut dice = Dice::new(seed);
        let workgroups = dice.pick(grids);
        let threads = dice.pick(blocks);
        let input: Vec<u8> = (0..INPUT_BYTES).map(|_| dice.bits() as u8 & dice.pick(&[0, 7, 255])).collect();
        let program = launching(workgroups, threads, |b, [input, output]| {
            let thread = b.id(Id::FlatThread);
            let workgroup = b.id(Id::Workgroup(0));
            let first = b.with_constant(Binary::Mul, workgroup, threads.into());
            let global = b.add(first, thread);
            let mut generator = Generator { b, dice, input, pool: vec![thread, workgroup, global] };
            generator.statements(30, 2);
            let results = [(); OUTPUTS].map(|()| {
                // Which NaN an op gives is not defined, so floats are seen through a conversion.
                let value = generator.any();
                generator.b.resize(value, Type::I64, false)
            });
            let offset = b.with_constant(Binary::Mul, global, 8 * OUTPUTS as i64);
            b.store(Access::new(output, offset), &results);
        });
        let alone = |number: u32| {
            let ids = [number % threads, number / threads].map(u64::from);
            let mut thread =
                Thread { function: &program.host, values: ValueMap::new(), ids, input: &input, stored: Vec::new() };
            thread.block(&program.host.body);
            thread.stored
        };
        let expected: Vec<u8> = (0..workgroups * threads).flat_map(alone).flat_map(u64::to_le_bytes).collect();
        for checks in [Checks::NONE, Checks::ALL] {
            let buffers = [Buffer::filled(input.clone()), Buffer::unwritten(expected.len()).unwrap()];
            let (_, got) = run(&program, buffers, &Options { checks, ..Options::default() });
            let wrong = got
                .iter()
                .zip(&expected)
                .position(|(a, b)| a != b)
                .map(|byte| (byte / 8 / OUTPUTS, byte / 8 % OUTPUTS));
            assert_eq!(wrong, None, "seed {seed}: this thread and output differ in\n{program}");
        }
    }
}
