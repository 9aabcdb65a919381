//! Random kernels that branch, loop, share words of memory and exchange values between lanes agree with the simulator.
//!
//! Each thread has a `state`: a hash of every value that it has seen, which it stores at the end. The state also
//! chooses its branches, lanes and addresses, so one wrong value changes the output.

use crate::Test;
use crate::programs::{alloc, assert_agree, program};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{
    Access, Atomic, Binary, Block, Builder, Compare, Fenced, Geometry, Id, Message, Op, Ordering, Scope, Space, Type,
    Update, Value,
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
        // The states, three buffers of slices, each thread's own atomics, and the totals that all threads add to.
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
    /// The thread's number in its workgroup.
    thread: Value,
    /// The thread's number in the grid.
    global: Value,
    /// The thread's slice of three global buffers, a workgroup buffer and a private one.
    slices: Vec<Slice>,
    /// 16 bytes for each thread, on which only that thread does atomics.
    own_atomics: Value,
    totals: Value,
    /// Workgroup memory with a word for each thread.
    exchange_buffer: Value,
}

/// [`SLICE`] bytes of a buffer.
#[derive(Clone, Copy)]
struct Slice {
    buffer: Value,
    start: Value,
}

/// Where `count` values of type `ty` lie.
struct Place {
    access: Access,
    ty: Type,
    count: u32,
}

impl Generator<'_> {
    fn kernel(b: &mut Builder, buffers: &[Value], geometry: Geometry, random: fastrand::Rng) {
        let threads = geometry.threads();
        let x = b.id(Id::Workgroup(0));
        let z = b.id(Id::Workgroup(2));
        let thread = b.id(Id::FlatThread);
        let x_start = b.with_constant(Binary::Mul, x, threads.into());
        let z_start = b.with_constant(Binary::Mul, z, (2 * threads).into());
        let group_start = b.add(x_start, z_start);
        let global = b.add(group_start, thread);

        let in_grid = b.with_constant(Binary::Mul, global, SLICE.into());
        let in_group = b.with_constant(Binary::Mul, thread, SLICE.into());
        let mut slices: Vec<_> = buffers[1..4].iter().map(|&buffer| Slice { buffer, start: in_grid }).collect();
        let in_workgroup = Slice { buffer: alloc(b, Space::Workgroup, SLICE * threads), start: in_group };
        let in_private = Slice { buffer: alloc(b, Space::Private, SLICE), start: b.index(0) };
        for slice in [in_workgroup, in_private] {
            let initial = b.load(Access::new(buffers[1], in_grid), Type::I8, SLICE as usize);
            b.store(Access::new(slice.buffer, slice.start), &initial);
            slices.push(slice);
        }
        let exchange_buffer = alloc(b, Space::Workgroup, 4 * threads);

        let place = Access::new(buffers[0], b.with_constant(Binary::Mul, global, 4));
        let state = b.load(place, Type::I32, 1)[0];
        let mut generator = Generator {
            b,
            random,
            geometry,
            thread,
            global,
            slices,
            own_atomics: buffers[4],
            totals: buffers[5],
            exchange_buffer,
        };
        let state = generator.statements(state, 0, 7);
        generator.b.store(place, &[state]);
    }

    /// Builds `count` random statements, and gives the state with their results hashed in.
    fn statements(&mut self, mut state: Value, depth: u32, count: u32) -> Value {
        for _ in 0..count {
            let results = match self.random.u32(if depth < 3 { 0..14 } else { 4..14 }) {
                0 | 1 => self.branch(state, depth),
                2 | 3 => self.repeat(state, depth),
                4 | 5 => self.shuffle(state),
                6 | 7 => self.reduce(state),
                8 => {
                    let predicate = self.condition(state);
                    vec![self.b.ballot(predicate)]
                }
                9 | 10 => self.store_and_load(state),
                11 => self.atomic(state),
                // This may have a barrier, which needs uniform control flow.
                _ if depth == 0 => self.exchange_through_memory(state),
                12 => self.add_to_total(state),
                _ => {
                    self.b.print(Message::new("%d has %u\n", &[self.global, state]));
                    Vec::new()
                }
            };
            for value in results {
                state = self.hash(state, value);
            }
        }
        state
    }

    fn hash(&mut self, mut state: Value, value: Value) -> Value {
        const FNV_PRIME: i64 = 16_777_619;
        let bits = self.b.bits(value, 0, Type::I64);
        for position in [0, 32] {
            let half = self.b.bits(bits, position, Type::I32);
            let scaled = self.b.with_constant(Binary::Mul, state, FNV_PRIME);
            state = self.b.add(scaled, half);
        }
        state
    }

    /// An `i64` under `bound`. It comes from the state or from an id, so it may be uniform in a subgroup or workgroup.
    fn below(&mut self, state: Value, bound: u32) -> Value {
        let source = match self.random.u32(..5) {
            0 => self.b.id(Id::Workgroup(2)),
            1 => self.b.subgroup_id(),
            2 => self.thread,
            _ => self.b.bits(state, 9, Type::I64),
        };
        self.b.with_constant(Binary::RemU, source, bound.into())
    }

    fn condition(&mut self, state: Value) -> Value {
        let bit = self.below(state, 2);
        self.b.equals(bit, 0)
    }

    fn branch(&mut self, state: Value, depth: u32) -> Vec<Value> {
        let condition = self.condition(state);
        let else_count = self.random.u32(..2);
        let then = self.arm(state, depth, 2);
        let otherwise = self.arm(state, depth, else_count);
        self.b.branch(condition, then, otherwise)
    }

    fn arm(&mut self, state: Value, depth: u32, count: u32) -> Block {
        self.b.begin_block();
        let state = self.statements(state, depth + 1, count);
        self.b.end_block(&[state])
    }

    /// A loop whose two carried values swap in each iteration, which only a parallel move gets right.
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
        let (value, found) = self.b.shuffle(state, lane);
        vec![value, found]
    }

    fn reduce(&mut self, state: Value) -> Vec<Value> {
        use Binary::*;
        let op = *self.random.choice(&[Add, Mul, And, Or, Xor, MinS, MaxS, MinU, MaxU, FAdd, Minimum, MaxNum]).unwrap();
        let ty = *self.random.choice(if op.is_float() { &[Type::F32, Type::F64][..] } else { &WIDTHS }).unwrap();
        // Sums of small integers are exact in floats, whatever their order.
        let small = if op.is_float() { self.b.bits(state, 8, Type::I16) } else { state };
        let value = self.b.resize(small, ty, true);
        let log_lanes = self.geometry.subgroup_size.ilog2();
        let log_stride = if self.random.bool() { 0 } else { self.random.u32(..log_lanes) };
        let log_size = self.random.u32(1..=log_lanes - log_stride);
        vec![self.b.reduce(op, value, 1 << log_size, 1 << log_stride)]
    }

    /// A place in one of the thread's slices for a few values, perhaps masked, windowed, or in either of two buffers.
    fn place(&mut self, state: Value) -> Place {
        let ty = *self.random.choice(&WIDTHS).unwrap();
        let count = self.random.u32(1..4);
        let chosen = self.random.usize(..self.slices.len());
        let Slice { mut buffer, start } = self.slices[chosen];
        if chosen < 2 && self.random.bool() {
            let either = self.condition(state);
            buffer = self.b.select(either, buffer, self.slices[2].buffer);
        }
        let within = self.below(state, SLICE + 1 - count * ty.bytes());
        let mask = self.random.bool().then(|| self.condition(state));
        let has_window = self.random.u32(..4) == 0;
        let window = has_window.then(|| [3, 15].map(|end| self.b.with_constant(Binary::Add, start, end)));
        Place { access: Access { buffer, offset: self.b.add(start, within), mask, window, queue: None }, ty, count }
    }

    fn store_and_load(&mut self, state: Value) -> Vec<Value> {
        let stored = self.place(state);
        let values: Vec<_> = (0..stored.count).map(|position| self.b.bits(state, position, stored.ty)).collect();
        self.b.store(stored.access, &values);
        let loaded = self.place(state);
        self.b.load(loaded.access, loaded.ty, loaded.count as usize).to_vec()
    }

    fn atomic(&mut self, state: Value) -> Vec<Value> {
        let ty = *self.random.choice(&WIDTHS).unwrap();
        let slot = self.below(state, 16 / ty.bytes());
        let start = self.b.with_constant(Binary::Mul, self.global, 16);
        let within = self.b.with_constant(Binary::Mul, slot, ty.bytes().into());
        let access = Access::new(self.own_atomics, self.b.add(start, within));
        let value = self.b.resize(state, ty, true);
        let expected = self.b.load(access, ty, 1)[0];
        let combines = [Binary::Add, Binary::MinS, Binary::MaxU, Binary::Mul].map(Update::Combine);
        let others = [
            Update::Load,
            Update::Exchange,
            Update::CompareExchange { expected },
            Update::CompareExchange { expected: value },
        ];
        let update = self.random.choice([combines, others].concat()).unwrap();
        vec![self.b.atomic(Atomic::new(access, update, value, Ordering::Relaxed, Scope::Device))]
    }

    /// A contended atomic. Its result depends on the order of the threads, so it is not used.
    fn add_to_total(&mut self, state: Value) -> Vec<Value> {
        let which = self.random.usize(..3);
        let access = Access::new(self.totals, self.b.index(2 * which as i64));
        let value = self.b.bits(state, 0, WIDTHS[which]);
        let update = Update::Combine(Binary::Add);
        let ordering = Ordering::Relaxed;
        self.b.atomic(Atomic::new(access, update, value, ordering, Scope::Device));
        Vec::new()
    }

    /// Reads a neighbour's state through workgroup memory, in an order that a barrier or a subgroup op gives.
    fn exchange_through_memory(&mut self, state: Value) -> Vec<Value> {
        let sync = if self.random.bool() {
            Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false }
        } else {
            Op::SubgroupSync { whole: false }
        };
        let across = self.b.with_constant(Binary::Xor, self.thread, i64::from(self.geometry.subgroup_size) - 1);
        let neighbour = self.b.with_constant(Binary::MinU, across, i64::from(self.geometry.threads()) - 1);
        let own = Access::new(self.exchange_buffer, self.b.with_constant(Binary::Mul, self.thread, 4));
        let theirs = Access::new(self.exchange_buffer, self.b.with_constant(Binary::Mul, neighbour, 4));
        self.b.store(own, &[state]);
        self.b.effect(sync.clone());
        let received = self.b.load(theirs, Type::I32, 1).to_vec();
        self.b.effect(sync);
        received
    }
}
