//! Many small workgroups that gather in their own memory give the same values and findings however that is laid out.

use crate::{Dice, launching, run};
use warpcheck_ir::{Access, Alloc, Binary, Builder, Compare, Fenced, Id, Op, Program, Space, Type, Value};
use warpcheck_sim::{Buffer, Checks, Options};

const WORKGROUPS: u32 = 2050;
const THREADS: i64 = 8;
const COLUMNS: i64 = 8;

fn store(b: &mut Builder, access: Access, value: Value) {
    b.effect(Op::Store { access, values: [value].into_iter().collect(), asynchronous: false });
}

/// Each thread fills a row of a tile, and then sums some row. With `overshoot`, it reads that many elements too far.
fn row_sums(space: Space, ty: Type, overshoot: i64) -> Program {
    launching(WORKGROUPS, THREADS as u32, |b, [input, output]| {
        let size = i64::from(ty.bytes());
        let thread = b.id(Id::FlatThread);
        let workgroup = b.id(Id::Workgroup(0));
        let first = b.with_constant(Binary::Mul, workgroup, THREADS);
        let global_thread = b.add(first, thread);
        let own_offset = b.with_constant(Binary::Mul, global_thread, size);
        let seed = b.load(Access::new(input, own_offset), ty, 1)[0];

        let rows = if space == Space::Private { 1 } else { THREADS };
        let bytes = b.index(rows * COLUMNS * size);
        let tile = b.alloc(Alloc { space, bytes, name: "tile".into(), element: ty, temporary: false });
        let element = |b: &mut Builder, row: Value, column: Value| {
            let row = b.with_constant(Binary::RemU, row, rows);
            let start = b.with_constant(Binary::Mul, row, COLUMNS);
            let index = b.add(start, column);
            Access::new(tile, b.with_constant(Binary::Mul, index, size))
        };

        let columns = [0, COLUMNS, 1].map(|bound| b.index(bound));
        let filling = b.begin_for(columns, Compare::LtS, &[seed]);
        let access = element(b, thread, filling.counter);
        store(b, access, filling.carried[0]);
        let next = b.with_constant(Binary::Mul, filling.carried[0], 3);
        b.end_for(filling, &[next]);
        b.effect(Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false });

        let neighbour = b.with_constant(Binary::Add, thread, 3);
        let turns = [0, 4 * COLUMNS, 1].map(|bound| b.index(bound));
        let summing = b.begin_for(turns, Compare::LtS, &[seed]);
        let column = b.with_constant(Binary::RemU, summing.counter, COLUMNS + overshoot);
        let access = element(b, neighbour, column);
        let loaded = b.load(access, ty, 1)[0];
        let sum = b.add(summing.carried[0], loaded);
        let sum = b.end_for(summing, &[sum])[0];
        store(b, Access::new(output, own_offset), sum);
    })
}

#[test]
fn values_and_overruns_are_those_of_one_workgroup_at_a_time() {
    let mut dice = Dice::new(0);
    let bytes = 8 * THREADS as usize * WORKGROUPS as usize;
    let input = Buffer::filled((0..bytes).map(|_| dice.bits() as u8).collect());
    for space in [Space::Workgroup, Space::Private] {
        for (ty, overshoot) in [(Type::I8, 0), (Type::I16, 1), (Type::I32, 0), (Type::I32, 1), (Type::I64, 0)] {
            let program = row_sums(space, ty, overshoot);
            let run_with = |options| run(&program, [input.clone(), input.clone()], &options);
            let (exact, values) = run_with(Options { exact: true, ..Options::default() });
            assert_eq!(exact.findings.len() as i64, overshoot, "{space:?} {ty}");
            let (screened, screened_values) = run_with(Options::default());
            assert_eq!(screened.findings, exact.findings, "{space:?} {ty}");
            let (_, unchecked_values) = run_with(Options { checks: Checks::NONE, ..Options::default() });
            assert!(screened_values == values && unchecked_values == values, "{space:?} {ty}");
        }
    }
}
