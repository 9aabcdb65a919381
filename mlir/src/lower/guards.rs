//! Inserts checks at the accesses of code that is already lowered.

use warpcheck_ir::{Access, Binary, Block, Builder, Compare, Expr, Inst, Op, Type, Value};

/// Another SSA value for `buffer`, by which the accesses through one pointer are told from those through others.
pub fn distinct_buffer(b: &mut Builder, buffer: Value) -> Value {
    // `push` does not fold, so this is a new value until the launch is specialised.
    let always = b.bool(true);
    b.push(Op::Pure(Expr::Select(always, buffer, buffer)), [Type::Buffer])[0]
}

/// Replaces each access of `block`, at any depth. In its place come the checks that `guard` builds, and then the
/// instructions that `guard` returns, which are usually the access itself.
pub fn insert(b: &mut Builder, block: &mut Block, guard: &mut impl FnMut(&mut Builder, Inst, Touched) -> Vec<Inst>) {
    let outer_span = b.span;
    for mut inst in std::mem::take(&mut block.insts) {
        for inner in inst.op.blocks_mut() {
            insert(b, inner, guard);
        }
        let Some(touched) = Touched::by(b, &inst) else {
            block.insts.push(inst);
            continue;
        };
        b.span = inst.span;
        b.begin_block();
        let last = guard(b, inst, touched);
        block.insts.extend(b.end_block(&[]).insts);
        block.insts.extend(last);
    }
    b.span = outer_span;
}

/// What a load, a store or an atomic touches.
#[derive(Clone, Copy)]
pub struct Touched {
    pub access: Access,
    pub bytes: i64,
    pub writes: bool,
}

/// The offsets that an access touches, where it `happens` at all.
pub struct Offsets {
    pub start: Value,
    pub end: Value,
    pub happens: Value,
}

impl Touched {
    fn by(b: &Builder, inst: &Inst) -> Option<Touched> {
        let access = *inst.op.access()?;
        let (values, writes) = match &inst.op {
            Op::Store { values, .. } => (values, true),
            Op::Atomic(atomic) => (&inst.results, atomic.update != warpcheck_ir::Update::Load),
            _ => (&inst.results, false),
        };
        let bytes = values.iter().map(|&value| i64::from(b.type_of(value).bytes())).sum();
        Some(Touched { access, bytes, writes })
    }

    pub fn offsets(&self, b: &mut Builder) -> Offsets {
        let start = self.access.offset;
        let end = b.with_constant(Binary::Add, start, self.bytes);
        let happens = self.access.mask.unwrap_or(b.bool(true));
        let Some([window_start, window_end]) = self.access.window else { return Offsets { start, end, happens } };
        let start = b.binary(Binary::MaxS, start, window_start);
        let end = b.binary(Binary::MinS, end, window_end);
        let is_in_window = b.compare(Compare::LtS, start, end);
        Offsets { start, end, happens: b.and(happens, is_in_window) }
    }
}
