//! A shuffle whose sources the planner knows gives what any other would.

use crate::{Dice, launching, run, seeds};
use warpcheck_ir::{Access, Binary, Compare, Id, Type};
use warpcheck_sim::{Buffer, Checks, Options};

#[test]
fn each_lane_gets_its_source_or_zero() {
    for seed in seeds(100) {
        let mut dice = Dice::new(seed);
        let threads = dice.pick(&[8, 20, 64]);
        let taking_part = dice.pick(&[3, 18, 64]);
        let op = dice.pick(&[Binary::Xor, Binary::Add, Binary::Sub, Binary::And, Binary::Mul]);
        let operand = dice.below(9) as u64;
        let program = launching(1, threads as u32, |b, [input, output]| {
            let thread = b.id(Id::FlatThread);
            let limit = b.index(taking_part as i64);
            let offset = b.with_constant(Binary::Mul, thread, 4);
            let takes_part = b.compare(Compare::LtU, thread, limit);
            b.begin_block();
            let value = b.load(Access::new(input, offset), Type::I32, 1)[0];
            let lane = b.with_constant(Binary::RemU, thread, 8);
            let source = b.with_constant(op, lane, operand as i64);
            let (moved, _) = b.shuffle(value, source);
            b.store(Access::new(output, offset), &[moved]);
            let then = b.end_block(&[]);
            b.begin_block();
            let otherwise = b.end_block(&[]);
            b.branch(takes_part, then, otherwise);
        });
        let value = |thread: u64| (0x0102_0304 + thread as u32).to_le_bytes();
        let expected = (0..threads).flat_map(|thread| {
            let lane = warpcheck_ir::eval::binary(op, Type::I64, thread % 8, operand);
            let source = (lane < 8).then(|| thread / 8 * 8 + lane);
            source.filter(|&source| source.max(thread) < taking_part.min(threads)).map_or([0; 4], value)
        });
        let buffers =
            [Buffer::filled((0..threads).flat_map(value).collect()), Buffer::filled(vec![0; 4 * threads as usize])];
        let (_, got) = run(&program, buffers, &Options { checks: Checks::NONE, ..Options::default() });
        assert_eq!(got, expected.collect::<Vec<u8>>(), "seed {seed}:\n{program}");
    }
}
