//! Seeded properties of the simulator, on random kernels.

mod arithmetic;
mod atomics;
mod checks;
mod interleaving;
mod shuffles;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use warpcheck_ir::{Block, Builder, Launch, Op, Program, Type, Value, passes};
use warpcheck_sim::{Argument, Buffer, Options, Outcome};

/// The seeds to try. `WARPCHECK_CASES` asks for more than the quick number.
fn seeds(quick: u64) -> std::ops::Range<u64> {
    0..std::env::var("WARPCHECK_CASES").map_or(quick, |cases| cases.parse().expect("a number"))
}

struct Dice(TestRng);

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    fn bits(&mut self) -> u64 {
        self.0.random()
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// A program that launches one kernel on two buffers.
fn launching(workgroups: u32, threads: u32, kernel: impl FnOnce(&mut Builder, [Value; 2])) -> Program {
    let mut b = Builder::default();
    let buffers = [(); 2].map(|()| b.param(Type::Buffer));
    let [grid, block] = [workgroups, threads].map(|size| [size, 1, 1].map(|size| b.index(size.into())));
    b.begin_block();
    kernel(&mut b, buffers);
    let body: Block = b.end_block(&[]);
    b.effect(Op::Launch(Box::new(Launch {
        name: "random".into(),
        grid,
        block,
        subgroup_size: 8,
        generated: false,
        dispatch: None,
        body,
    })));
    let mut host = b.finish(&[]);
    passes::remove_dead_code(&mut host);
    host.verify().expect("the kernel is well formed");
    Program {
        name: "random".into(),
        host,
        parameters: Vec::new(),
        results: Vec::new(),
        target: None,
        findings: Vec::new(),
        calls: Vec::new(),
        refusals: Vec::new(),
    }
}

/// Gives the outcome and the second buffer.
fn run(program: &Program, buffers: [Buffer; 2], options: &Options) -> (Outcome, Vec<u8>) {
    let mut arguments = buffers.map(Argument::Buffer);
    let outcome = warpcheck_sim::run(program, &mut arguments, options, None).expect("it runs");
    let Argument::Buffer(output) = &arguments[1] else { unreachable!() };
    (outcome, output.bytes().to_vec())
}
