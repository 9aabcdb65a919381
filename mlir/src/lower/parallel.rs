//! Parallel loops, which are spread over whoever runs the code at the current [`Level`].

use super::{Level, Lowering};
use warpcheck_ir::range::Range;
use warpcheck_ir::{self as ir, Binary, Compare, Error, Fenced, Id, Op, Result, Value, Values};

/// The threads of a workgroup that lowering launches for a loop of the host.
const GENERATED_THREADS: u32 = 1024;
/// The threads that share a workgroup's work when the IR has yet to say how many there are.
pub const SHARING_BLOCK: [u32; 3] = [256, 1, 1];

/// The body of a loop nest. It takes the index.
pub type LoopBody<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value]) -> Result<()> + 'a;

impl<'m> Lowering<'m> {
    /// Runs `body`, as thread-level code, once for each index of `sizes` and in no order. Neighbouring lanes take
    /// neighbours along the last dimension. What came before it is done when it starts, and it is done when it returns.
    pub fn for_each(&mut self, sizes: &[Value], mut body: impl FnMut(&mut Self, &[Value]) -> Result<()>) -> Result<()> {
        self.spread(sizes, GENERATED_THREADS, &mut body)
    }

    /// Runs `body` on one thread.
    pub fn once(&mut self, mut body: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        match self.level {
            Level::Host | Level::Thread => body(self),
            Level::Workgroup | Level::Subgroup => self.for_each(&[], |cx, _| body(cx)),
        }
    }

    /// [`Lowering::for_each`] on at most `most` lanes at a time.
    pub(super) fn spread(&mut self, sizes: &[Value], most: u32, body: &mut LoopBody<'_, 'm>) -> Result<()> {
        if self.level == Level::Thread {
            return self.serially(sizes, body);
        }
        self.check_depth(sizes.len())?;
        let sizes: Values = sizes.iter().map(|&size| self.b.with_constant(Binary::MaxS, size, 0)).collect();
        let lanes = self.tile_shape(&sizes, most.min(self.team_size()?));
        let tiles: Values = sizes.iter().zip(&lanes).map(|(&size, &lanes)| self.divide_up(size, lanes)).collect();
        let (threads, one) = (self.product(&lanes), self.b.index(1));
        let mut run_tile = |cx: &mut Self, member: Value, tile: &[Value]| {
            let (mut index, mut inside) = (cx.delinearize(member, &lanes), cx.b.bool(true));
            for dim in 0..sizes.len() {
                let origin = cx.b.mul(tile[dim], lanes[dim]);
                index[dim] = cx.b.add(origin, index[dim]);
                if cx.b.mul(tiles[dim], lanes[dim]) != sizes[dim] {
                    let below = cx.b.compare(Compare::LtS, index[dim], sizes[dim]);
                    inside = cx.b.and(inside, below);
                }
            }
            cx.when(inside, |cx| body(cx, &index))
        };
        if self.level == Level::Host {
            let (workgroups, zero) = (self.product(&tiles), self.b.index(0));
            let any = self.b.compare(Compare::LtS, zero, workgroups);
            let name = self.function().map_or("", |function| function.name);
            return self.when(any, |cx| {
                cx.launch(name, [[workgroups, one, one], [threads, one, one]], Level::Thread, true, |cx| {
                    let (workgroup, thread) = (cx.b.id(Id::Workgroup(0)), cx.b.id(Id::FlatThread));
                    let tile = cx.delinearize(workgroup, &tiles);
                    run_tile(cx, thread, &tile)
                })
            });
        }
        let member = if self.level == Level::Subgroup { self.b.lane_id() } else { self.b.id(Id::FlatThread) };
        let takes_part = self.is_below(member, threads, self.team_size()?);
        self.synchronise();
        self.at_level(Level::Thread, |cx| {
            cx.when(takes_part, |cx| cx.serially(&tiles, &mut |cx, tile| run_tile(cx, member, tile)))
        })?;
        self.synchronise();
        Ok(())
    }

    /// How many lanes go along each dimension. The last gets all that it can use, and leaves the rest to those before.
    fn tile_shape(&mut self, sizes: &[Value], most: u32) -> Values {
        let mut room = self.b.index(most.into());
        let mut lanes = Values::from(sizes);
        for size in lanes.iter_mut().rev() {
            // A kernel's lanes must keep their places, whatever the size turns out to be.
            let largest = match self.upper_bound(*size) {
                _ if self.level == Level::Host => *size,
                Some(bound) => self.b.index(bound),
                None => room,
            };
            let turns = self.divide_up(largest, room);
            let even = self.divide_up(largest, turns);
            *size = self.b.with_constant(Binary::MaxS, even, 1);
            room = self.b.binary(Binary::DivU, room, *size);
        }
        lanes
    }

    /// [`Lowering::for_each_index`] with no loop for a dimension of size 1.
    pub fn serially(&mut self, sizes: &[Value], body: &mut LoopBody<'_, 'm>) -> Result<()> {
        let (zero, one) = (self.b.index(0), self.b.index(1));
        let looped: Values = sizes.iter().copied().filter(|&size| size != one).collect();
        self.for_each_index(&looped, &mut |cx, counters| {
            let mut counters = counters.iter().copied();
            let index = sizes.iter().filter_map(|&size| if size == one { Some(zero) } else { counters.next() });
            body(cx, &index.collect::<Values>())
        })
    }

    /// How many lanes share the work of a parallel loop at the current level.
    pub fn team_size(&self) -> Result<u32> {
        match self.level {
            Level::Host => Ok(GENERATED_THREADS),
            Level::Workgroup => self.workgroup_threads(),
            Level::Subgroup => Ok(self.subgroup_size.min(self.workgroup_threads()?)),
            Level::Thread => Ok(1),
        }
    }

    pub fn workgroup_threads(&self) -> Result<u32> {
        let block = self.kernel.as_ref().and_then(|kernel| kernel.block);
        block
            .and_then(|block| block.into_iter().try_fold(1, u32::checked_mul))
            .filter(|&threads| threads > 0)
            .ok_or_else(|| Error::unsupported("spreading this over threads needs a workgroup of a constant size"))
    }

    /// Orders all memory among the lanes that share the work at the current level.
    pub fn synchronise(&mut self) {
        match self.level {
            Level::Workgroup => self.b.effect(Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false }),
            Level::Subgroup => self.b.effect(Op::SubgroupSync { whole: false }),
            Level::Host | Level::Thread => {}
        }
    }

    pub fn at_level<T>(&mut self, level: Level, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.level, level);
        let lowered = lower(self);
        self.level = outer;
        lowered
    }

    /// Whether `id`, which is below `limit`, is also below `count`.
    pub fn is_below(&mut self, id: Value, count: Value, limit: u32) -> Value {
        match self.b.as_int(count) {
            Some(count) if count >= limit.into() => self.b.bool(true),
            _ => self.b.compare(Compare::LtS, id, count),
        }
    }

    /// The quotient of two natural numbers, rounded up.
    pub fn divide_up(&mut self, count: Value, divisor: Value) -> Value {
        let spare = self.b.with_constant(Binary::Add, divisor, -1);
        let padded = self.b.add(count, spare);
        self.b.binary(Binary::DivU, padded, divisor)
    }

    /// The index of element number `flat` of a row-major array. Only the first dimension does not wrap.
    pub fn delinearize(&mut self, mut flat: Value, sizes: &[Value]) -> Values {
        let one = self.b.index(1);
        let outermost = sizes.iter().position(|&size| size != one).unwrap_or(sizes.len());
        let mut index = Values::from_elem(self.b.index(0), sizes.len());
        for dim in (outermost..sizes.len()).rev() {
            index[dim] = if dim == outermost { flat } else { self.b.binary(Binary::RemU, flat, sizes[dim]) };
            flat = self.b.binary(Binary::DivU, flat, sizes[dim]);
        }
        index
    }

    /// The number of the element at `index` of a row-major array.
    pub fn linearize(&mut self, index: &[Value], sizes: &[Value]) -> Value {
        let strides = self.row_major(sizes);
        self.dot(index, &strides)
    }

    /// A constant that a size cannot pass: its value, or a small bound such as that of a partial tile.
    pub fn upper_bound(&self, size: Value) -> Option<i64> {
        const SMALL: i64 = 1 << 16;
        self.b.as_int(size).or_else(|| Some(self.range(size, 6).max.max(0)).filter(|&bound| bound <= SMALL))
    }

    fn range(&self, value: Value, depth: u32) -> Range {
        let ty = self.b.type_of(value);
        match (self.b.as_constant(value), self.b.definition(value)) {
            (Some(bits), _) => Range::of_constant(ty, bits),
            (_, Some(expr)) if depth > 0 && matches!(ty, ir::Type::Int(_)) => {
                Range::of_expr(expr, ty, |operand| (self.b.type_of(operand), self.range(operand, depth - 1)))
            }
            _ => Range::of_type(ty),
        }
    }
}
