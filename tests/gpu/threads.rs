//! Random kernels that branch, loop, share words of memory and talk across lanes agree with the simulator.

use crate::Test;
use crate::rig::{alloc, assert_agree, program};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{
    Access, Atomic, Binary, Builder, Compare, Fenced, Geometry, Id, Message, Op, Ordering, Scope, Space, Type, Update,
    Value,
};

pub const TESTS: &[Test] = &[("random_kernels", random_kernels)];

const KERNELS: u64 = 12;
/// The bytes of each buffer that a thread has to itself. It is odd, so that threads share words.
const SLICE: u32 = 27;
const WIDTHS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

fn random_kernels(gpu: &mut Gpu) {
    for seed in 0..KERNELS {
        let mut random = fastrand::Rng::with_seed(seed);
        let block = *random.choice(&[[1, 1, 1], [24, 1, 1], [5, 4, 2], [64, 1, 1], [50, 2, 1]]).unwrap();
        let geometry = Geometry { grid: [2, 1, 2], block, subgroup_size: 1 << random.u32(2..7) };
        let threads = 4 * geometry.threads();
        let sizes = [4 * threads, SLICE * threads, SLICE * threads, SLICE * threads, 16 * threads, 32];
        let inputs = sizes.map(|bytes| (0..bytes).map(|_| random.u8(..)).collect::<Vec<_>>());
        let program = program(geometry, sizes.len(), |b, buffers| Generator::kernel(b, buffers, geometry, random));
        assert_agree(gpu, &program, &inputs, &format!("seed {seed}, {geometry:?}"));
    }
}

struct Generator<'a> {
    b: &'a mut Builder,
    random: fastrand::Rng,
    geometry: Geometry,
    /// The thread's number in its workgroup, and in the grid.
    thread: Value,
    global: Value,
    /// Buffers, with the offset of the thread's slice in each.
    slices: Vec<(Value, Value)>,
    own_cells: Value,
    totals: Value,
    mailbox: Value,
}

impl Generator<'_> {
    fn kernel(b: &mut Builder, buffers: &[Value], geometry: Geometry, random: fastrand::Rng) {
        let threads = geometry.threads();
        let [x, z, thread] = [Id::Workgroup(0), Id::Workgroup(2), Id::FlatThread].map(|id| b.id(id));
        let [x, z] = [(x, threads), (z, 2 * threads)].map(|(id, step)| b.with_constant(Binary::Mul, id, step.into()));
        let group_start = b.add(x, z);
        let global = b.add(group_start, thread);
        let [in_grid, in_group] = [global, thread].map(|number| b.with_constant(Binary::Mul, number, SLICE.into()));
        let own =
            [(alloc(b, Space::Workgroup, SLICE * threads), in_group), (alloc(b, Space::Private, SLICE), b.index(0))];
        for (buffer, offset) in own {
            let bytes = b.load(Access::new(buffers[1], in_grid), Type::I8, SLICE as usize);
            b.store(Access::new(buffer, offset), &bytes);
        }
        let slices = buffers[1..4].iter().map(|&buffer| (buffer, in_grid)).chain(own).collect();
        let mailbox = alloc(b, Space::Workgroup, 4 * threads);

        let place = Access::new(buffers[0], b.with_constant(Binary::Mul, global, 4));
        let state = b.load(place, Type::I32, 1)[0];
        let mut this = Generator {
            b,
            random,
            geometry,
            thread,
            global,
            slices,
            own_cells: buffers[4],
            totals: buffers[5],
            mailbox,
        };
        let state = this.statements(state, 0, 7);
        this.b.store(place, &[state]);
    }

    /// Each statement stirs what it finds into the thread's `state`.
    fn statements(&mut self, mut state: Value, depth: u32, count: u32) -> Value {
        for _ in 0..count {
            let found = match self.random.u32(if depth < 3 { 0..14 } else { 4..14 }) {
                0 | 1 => self.branch(state, depth),
                2 | 3 => self.repeat(state, depth),
                4 | 5 => self.shuffle(state),
                6 | 7 => self.reduce(state),
                8 => {
                    let predicate = self.coin(state);
                    vec![self.b.ballot(predicate)]
                }
                9 | 10 => self.store_and_load(state),
                11 => self.atomic(state),
                _ if depth == 0 => self.mail(state),
                12 => self.add_to_total(state),
                _ => {
                    self.b.print(Message::new("%d has %u\n", &[self.global, state]));
                    Vec::new()
                }
            };
            for value in found {
                let long = self.b.bits(value, 0, Type::I64);
                for position in [0, 32] {
                    let (half, stirred) =
                        (self.b.bits(long, position, Type::I32), self.b.with_constant(Binary::Mul, state, 16_777_619));
                    state = self.b.add(stirred, half);
                }
            }
        }
        state
    }

    /// An `i64` under `bound`, from the state or from where the thread stands.
    fn below(&mut self, state: Value, bound: u32) -> Value {
        let source = match self.random.u32(..5) {
            0 => self.b.id(Id::Workgroup(2)),
            1 => self.b.subgroup_id(),
            2 => self.thread,
            _ => self.b.bits(state, 9, Type::I64),
        };
        self.b.with_constant(Binary::RemU, source, bound.into())
    }

    fn coin(&mut self, state: Value) -> Value {
        let side = self.below(state, 2);
        self.b.equals(side, 0)
    }

    fn branch(&mut self, state: Value, depth: u32) -> Vec<Value> {
        let condition = self.coin(state);
        let [then, otherwise] = [2, self.random.u32(..2)].map(|count| {
            self.b.begin_block();
            let state = self.statements(state, depth + 1, count);
            self.b.end_block(&[state])
        });
        self.b.branch(condition, then, otherwise)
    }

    /// Its two values swap places at each turn.
    fn repeat(&mut self, state: Value, depth: u32) -> Vec<Value> {
        let bounds = [self.b.index(0), self.below(state, 4), self.b.index(1)];
        let other = self.b.not(state);
        let open = self.b.begin_for(bounds, Compare::LtS, &[state, other]);
        let next = [open.carried[1], self.statements(open.carried[0], depth + 1, 2)];
        self.b.end_for(open, &next)
    }

    fn shuffle(&mut self, state: Value) -> Vec<Value> {
        let lane = if self.random.bool() {
            self.below(state, self.geometry.subgroup_size + 2)
        } else {
            let own = self.b.lane_id();
            self.b.with_constant(Binary::Xor, own, 1 << self.random.u32(..6))
        };
        <[Value; 2]>::from(self.b.shuffle(state, lane)).into()
    }

    fn reduce(&mut self, state: Value) -> Vec<Value> {
        use Binary::*;
        let op = *self.random.choice(&[Add, Mul, And, Or, Xor, MinS, MaxS, MinU, MaxU, FAdd, Minimum, MaxNum]).unwrap();
        let ty = *self.random.choice(if op.is_float() { &[Type::F32, Type::F64][..] } else { &WIDTHS }).unwrap();
        let small = if op.is_float() { self.b.bits(state, 8, Type::I16) } else { state };
        let value = self.b.resize(small, ty, true);
        let steps = self.geometry.subgroup_size.ilog2();
        let stride = if self.random.bool() { 0 } else { self.random.u32(..steps) };
        vec![self.b.reduce(op, value, 1 << self.random.u32(1..=steps - stride), 1 << stride)]
    }

    /// A place in one of the thread's slices for a few values, perhaps masked, windowed, or in either of two buffers.
    fn place(&mut self, state: Value) -> (Access, Type, usize) {
        let (ty, count) = (*self.random.choice(&WIDTHS).unwrap(), self.random.u32(1..4));
        let chosen = self.random.usize(..self.slices.len());
        let (mut buffer, start) = self.slices[chosen];
        if chosen < 2 && self.random.bool() {
            let either = self.coin(state);
            buffer = self.b.select(either, buffer, self.slices[2].0);
        }
        let within = self.below(state, SLICE + 1 - count * ty.bytes());
        let mask = self.random.bool().then(|| self.coin(state));
        let window =
            (self.random.u32(..4) == 0).then(|| [3, 15].map(|end| self.b.with_constant(Binary::Add, start, end)));
        (Access { buffer, offset: self.b.add(start, within), mask, window }, ty, count as usize)
    }

    fn store_and_load(&mut self, state: Value) -> Vec<Value> {
        let (access, ty, count) = self.place(state);
        let values: Vec<_> = (0..count as u32).map(|position| self.b.bits(state, position, ty)).collect();
        self.b.store(access, &values);
        let (access, ty, count) = self.place(state);
        self.b.load(access, ty, count).to_vec()
    }

    fn atomic(&mut self, state: Value) -> Vec<Value> {
        let ty = *self.random.choice(&WIDTHS).unwrap();
        let (slot, start) = (self.below(state, 16 / ty.bytes()), self.b.with_constant(Binary::Mul, self.global, 16));
        let within = self.b.with_constant(Binary::Mul, slot, ty.bytes().into());
        let access = Access::new(self.own_cells, self.b.add(start, within));
        let (value, expected) = (self.b.resize(state, ty, true), self.b.load(access, ty, 1)[0]);
        let combines = [Binary::Add, Binary::MinS, Binary::MaxU, Binary::Mul].map(Update::Combine);
        let others = [
            Update::Load,
            Update::Exchange,
            Update::CompareExchange { expected },
            Update::CompareExchange { expected: value },
        ];
        let update = self.random.choice([combines, others].concat()).unwrap();
        vec![self.b.atomic(Atomic { access, update, value, ordering: Ordering::Relaxed, scope: Scope::Device })]
    }

    fn add_to_total(&mut self, state: Value) -> Vec<Value> {
        let which = self.random.usize(..3);
        let (access, value) =
            (Access::new(self.totals, self.b.index(2 * which as i64)), self.b.bits(state, 0, WIDTHS[which]));
        let (update, ordering) = (Update::Combine(Binary::Add), Ordering::Relaxed);
        self.b.atomic(Atomic { access, update, value, ordering, scope: Scope::Device });
        Vec::new()
    }

    /// Reads a neighbour's state through workgroup memory, in an order that a barrier or a subgroup op gives.
    fn mail(&mut self, state: Value) -> Vec<Value> {
        let sync = match self.random.bool() {
            true => Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false },
            false => Op::SubgroupSync { whole: false },
        };
        let across = self.b.with_constant(Binary::Xor, self.thread, i64::from(self.geometry.subgroup_size) - 1);
        let neighbour = self.b.with_constant(Binary::MinU, across, i64::from(self.geometry.threads()) - 1);
        let [own, theirs] = [self.thread, neighbour]
            .map(|thread| Access::new(self.mailbox, self.b.with_constant(Binary::Mul, thread, 4)));
        self.b.store(own, &[state]);
        self.b.effect(sync.clone());
        let letter = self.b.load(theirs, Type::I32, 1).to_vec();
        self.b.effect(sync);
        letter
    }
}
