//! The screen never calls clean what the exact checks flag, and no finding depends on the number of cores.

use crate::{Dice, launching, run, seeds};
use warpcheck_ir::{
    Access, Alloc, Atomic, Binary, Builder, Cause, Compare, Fenced, FindingKind, Id, Op, Ordering, Program, Scope,
    Space, Span, Type, Update, Value,
};
use warpcheck_sim::{Buffer, Checks, Options};

const THREADS: u32 = 24;

/// The bytes that each workgroup has in each buffer.
const TILE: i64 = 8 * THREADS as i64;

struct Generator<'a> {
    b: &'a mut Builder,
    dice: Dice,
    /// Each with the offset of the workgroup's tile. The first is read-only and the last private.
    buffers: [(Value, Value); 4],
    /// The thread's number, or a value that equals it without the planner knowing so.
    thread: Value,
    /// The last value loaded.
    carried: Value,
    /// How many of a hundred choices are wild.
    daring: usize,
    /// Whether it has fences, and atomics that acquire and release.
    synchronises: bool,
    /// Whether it has asynchronous stores.
    pipelines: bool,
}

impl Generator<'_> {
    fn dares(&mut self) -> bool {
        self.dice.below(100) < self.daring
    }

    fn ordering(&mut self) -> (Ordering, Scope) {
        use Ordering::*;
        let ordering = if self.synchronises {
            self.dice.pick(&[Relaxed, Acquire, Release, AcquireRelease, AcquireRelease])
        } else {
            Relaxed
        };
        (ordering, self.dice.pick(&[Scope::Workgroup, Scope::Device]))
    }

    fn access(&mut self, which: usize) -> Access {
        let (buffer, tile) = self.buffers[which];
        let thread = self.thread;
        let slot = match self.dice.below(5) {
            _ if !self.dares() => thread,
            0 => self.b.with_constant(Binary::Xor, thread, self.dice.pick(&[1, 7])),
            1 => self.b.with_constant(Binary::Add, thread, self.dice.pick(&[1, 8])),
            2 => self.b.with_constant(Binary::DivU, thread, self.dice.pick(&[2, 100])),
            3 => self.b.with_constant(Binary::RemU, thread, 8),
            _ => {
                let wide = self.b.resize(self.carried, Type::I64, false);
                self.b.with_constant(Binary::RemU, wide, THREADS.into())
            }
        };
        let start = self.b.with_constant(Binary::Mul, slot, 8);
        let within = if self.dares() { self.dice.pick(&[1, 2, 4]) } else { 0 };
        let offset = self.b.with_constant(Binary::Add, start, within);
        Access::new(buffer, self.b.add(offset, tile))
    }

    fn store(&mut self, which: usize, ty: Type) {
        let value = match self.dice.below(3) {
            _ if self.dares() && self.dares() => self.b.poison(Type::I32),
            0 => self.b.int(Type::I32, 5),
            _ => self.carried,
        };
        let access = self.access(which);
        let value = self.b.resize(value, ty, false);
        let asynchronous = self.pipelines && which == 2 && self.dice.below(2) == 0;
        self.b.effect(Op::Store { access, values: [value].into_iter().collect(), asynchronous });
        if asynchronous && !self.dares() {
            self.b.effect(Op::AsyncCommit);
        }
        if self.pipelines && !self.dares() {
            let pending = self.dice.pick(&[0, 0, 0, 1]);
            self.b.effect(Op::AsyncWait { pending });
        }
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            self.b.span = Span::new(self.b.span.end, self.b.span.end + 1);
            let which = 1 + self.dice.below(3);
            let ty = self.dice.pick(&[Type::I8, Type::I32, Type::I32]);
            match self.dice.below(if depth > 0 { 14 } else { 11 }) {
                0..3 => self.store(which, ty),
                3..6 => {
                    let access = self.access(which - usize::from(ty == Type::I8));
                    let loaded = self.b.load(access, ty, 1)[0];
                    let loaded = self.b.resize(loaded, Type::I32, false);
                    self.add_to_carried(loaded);
                }
                6 => {
                    let access = self.access(which);
                    let update = Update::Combine(Binary::Add);
                    let (ordering, scope) = self.ordering();
                    self.b.atomic(Atomic::new(access, update, self.carried, ordering, scope));
                }
                7 if self.synchronises && self.dice.below(2) == 0 => {
                    let (ordering, scope) = self.ordering();
                    self.b.effect(Op::Fence { ordering, scope, fenced: Fenced::ALL });
                }
                7 => self.b.effect(Op::SubgroupSync { whole: false }),
                8..11 if depth == 2 || self.dares() => {
                    let fenced = self.dice.pick(&[Fenced::ALL, Fenced::ALL, Fenced::WORKGROUP]);
                    self.b.effect(Op::Barrier { fenced, counts_arrivals: false });
                }
                8..11 => {}
                11 if self.dice.below(2) == 0 => self.repeat(depth),
                11 => self.repeat_unevenly(),
                _ => self.branch(),
            }
        }
    }

    /// Some sums are marked `nuw`, and are poison in a few threads.
    fn add_to_carried(&mut self, addend: Value) {
        let before = self.carried;
        self.carried = self.b.add(before, addend);
        if self.dares() {
            let overflows = self.b.overflows(Binary::Add, false, before, addend);
            self.carried = self.b.taint(self.carried, overflows, Cause::UnsignedOverflow);
        }
    }

    fn branch(&mut self) {
        let thread = self.b.id(Id::FlatThread);
        let workgroup = self.b.id(Id::Workgroup(0));
        let before = self.carried;
        let sum = self.b.add(thread, workgroup);
        let data = self.b.bits(self.carried, 0, Type::Int(4));
        let data = self.b.resize(data, Type::I64, false);
        let subject = self.dice.pick(&[thread, workgroup, sum, data]);
        let limit = self.b.index(self.dice.pick(&[1, 4, 8, 26]));
        let condition = self.b.compare(Compare::LtU, subject, limit);
        let [then, otherwise] = [2, self.dice.below(2)].map(|count| {
            self.b.begin_block();
            self.statements(count, 0);
            self.b.end_block(&[std::mem::replace(&mut self.carried, before)])
        });
        self.carried = self.b.branch(condition, then, otherwise)[0];
    }

    fn repeat(&mut self, depth: u32) {
        let bounds = [0, 3, 1].map(|bound| self.b.index(bound));
        let open = self.b.begin_for(bounds, self.dice.pick(&[Compare::LtS, Compare::LeS]), &[self.carried]);
        self.carried = open.carried[0];
        let inner = depth - self.dice.below(2) as u32;
        self.statements(3, inner);
        self.carried = self.b.end_for(open, &[self.carried])[0];
    }

    /// A loop that threads leave at different times, so that their lanes may change places.
    fn repeat_unevenly(&mut self) {
        let mixed = self.b.with_constant(Binary::Mul, self.thread, 5);
        let trips = self.b.with_constant(Binary::And, mixed, 7);
        let bounds = [self.b.index(0), trips, self.b.index(1)];
        let open = self.b.begin_for(bounds, Compare::LtS, &[self.carried]);
        self.carried = open.carried[0];
        self.statements(2, 0);
        self.carried = self.b.end_for(open, &[self.carried])[0];
    }
}

fn random_case(seed: u64, workgroups: u32) -> (Program, [Buffer; 2]) {
    let mut dice = Dice::new(seed);
    let bytes = TILE as usize * workgroups as usize + 64;
    let filled = Buffer::filled((0..bytes).map(|_| dice.bits() as u8).collect());
    let output = if dice.below(2) == 0 { filled.clone() } else { Buffer::unwritten(bytes).unwrap() };
    let program = launching(workgroups, THREADS, |b, [input, output]| {
        let zero = b.index(0);
        let workgroup = b.id(Id::Workgroup(0));
        let bytes = b.index(TILE + 64);
        let tile = b.with_constant(Binary::Mul, workgroup, TILE);
        let [shared, private] = [Space::Workgroup, Space::Private]
            .map(|space| b.alloc(Alloc { space, bytes, name: "scratch".into(), element: Type::I8, temporary: false }));
        let carried = b.int(Type::I32, 1);
        let mut thread = b.id(Id::FlatThread);
        if dice.below(3) == 0 {
            let loaded = b.load(Access::new(input, zero), Type::I64, 1)[0];
            let never = b.compare(Compare::Eq, loaded, zero);
            thread = b.select(never, zero, thread);
        }
        let daring = dice.pick(&[3, 10, 25]);
        let mut generator = Generator {
            b,
            dice,
            buffers: [(input, tile), (output, tile), (shared, zero), (private, zero)],
            thread,
            carried,
            daring,
            synchronises: seed % 2 == 1,
            pipelines: seed % 3 == 2,
        };
        for which in 1..4 {
            generator.store(which, Type::I64);
        }
        generator.statements(8, 2);
        generator.store(1, Type::I32);
    });
    (program, [filled, output])
}

#[test]
fn findings_are_the_same_with_and_without_the_screen_on_any_number_of_threads() {
    // With this seed, a count once depended on which verdicts a worker had remembered.
    agree_with_the_exact_checks(seeds(400).chain([1024]).collect(), 6);
}

/// That many workgroups run in bundles, with some left over.
#[test]
fn findings_and_values_are_the_same_in_a_large_launch() {
    agree_with_the_exact_checks(seeds(32).collect(), 2051);
}

fn agree_with_the_exact_checks(seeds: Vec<u64>, workgroups: u32) {
    let mut clean = 0;
    let mut racy = 0;
    for &seed in &seeds {
        let (program, buffers) = random_case(seed, workgroups);
        let (exact, values) = run(&program, buffers.clone(), &Options { exact: true, ..Options::default() });
        for threads in [1, 2, 8].map(Some) {
            let (screened, screened_values) =
                run(&program, buffers.clone(), &Options { threads, ..Options::default() });
            assert_eq!(screened.findings, exact.findings, "seed {seed} on {threads:?} threads:\n{program}");
            assert!(!exact.findings.is_empty() || screened_values == values, "seed {seed}: the screen changed a value");
        }
        if exact.findings.is_empty() {
            let (_, unchecked) = run(&program, buffers, &Options { checks: Checks::NONE, ..Options::default() });
            assert!(unchecked == values, "seed {seed}: the checks changed a value of\n{program}");
        }
        clean += u32::from(exact.findings.is_empty());
        racy += u32::from(exact.findings.iter().any(|finding| finding.kind == FindingKind::DataRace));
    }
    assert!(
        clean.min(racy) as usize >= seeds.len() / 8,
        "the kernels must be of both kinds: {clean} are clean and {racy} racy"
    );
}
