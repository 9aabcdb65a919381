//! No update of a contended atomic is lost, however the workgroups fall on the cores.

use crate::{Dice, launching, run, seeds};
use warpcheck_ir::{Access, Atomic, Binary, Id, Ordering, Scope, Type, Update};
use warpcheck_sim::{Buffer, Checks, Options};

/// Small workgroups run in bundles, and a count that is no multiple of a bundle leaves some to run beside those.
#[test]
fn contended_counters_lose_no_update() {
    for seed in seeds(24) {
        let mut dice = Dice::new(seed);
        let threads = dice.pick(&[1, 8, 24, 64]);
        let workgroups = 3001 + dice.below(2000) as u32;
        let counters = dice.pick(&[1, 3, 16]);
        let ty = dice.pick(&[Type::I32, Type::I64]);
        let program = launching(workgroups, threads, |b, [_, counts]| {
            let thread = b.id(Id::FlatThread);
            let workgroup = b.id(Id::Workgroup(0));
            let sum = b.add(thread, workgroup);
            let counter = b.with_constant(Binary::RemU, sum, counters as i64);
            let access = Access::new(counts, b.with_constant(Binary::Mul, counter, 8));
            let value = b.int(ty, 1);
            let update = Update::Combine(Binary::Add);
            b.atomic(Atomic::new(access, update, value, Ordering::Relaxed, Scope::Device));
        });
        let mut expected = vec![0u64; counters];
        for workgroup in 0..workgroups {
            for thread in 0..threads {
                expected[(workgroup + thread) as usize % counters] += 1;
            }
        }
        let expected: Vec<u8> = expected.into_iter().flat_map(u64::to_le_bytes).collect();
        for checks in [Checks::ALL, Checks::NONE] {
            let buffers = [Buffer::default(), Buffer::filled(vec![0; 8 * counters])];
            let (outcome, counts) = run(&program, buffers, &Options { checks, threads: Some(8), ..Options::default() });
            assert_eq!(outcome.findings, [], "seed {seed}");
            assert_eq!(counts, expected, "seed {seed}");
        }
    }
}
