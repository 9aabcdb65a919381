//! Checks a launch against the `llvm.noalias` of its kernel's arguments: no byte that the kernel writes may be accessed both
//! through such an argument and through another.
//!
//! Where two arguments lie in one buffer, each access marks its bytes in shadow memory. Whether they do is a constant
//! when the launch is specialised, so any other launch pays nothing.

use crate::dialects::llvm::attributes::argument_attr;
use crate::dialects::prelude::*;
use crate::lower::guards::{self, Touched};
use ir::{Access, Alloc, Atomic, Block, FindingKind, Message, Op, Ordering, Scope, Space, Update};
use rustc_hash::{FxHashMap, FxHashSet};

// The bits of a byte of shadow memory.
const THROUGH_NOALIAS: i64 = 1;
const THROUGH_OTHER: i64 = 2;
const WRITTEN: i64 = 4;

struct Argument {
    position: usize,
    /// As the host has it.
    buffer: Value,
    is_noalias: bool,
}

/// The shadow memory of one `noalias` argument.
struct Shadow {
    position: usize,
    buffer: Value,
    bytes: Value,
    /// By the position of an argument, an `i1`: whether the accesses through it are marked.
    is_marked: FxHashMap<usize, Value>,
}

/// Lowers a `launch` of `kernel`, which is given the arguments to pass in place of `args`.
pub fn checked_launch<'m>(
    cx: &mut Lowering<'m>,
    kernel: &Operation,
    mut args: Vec<Val>,
    launch: impl FnOnce(&mut Lowering<'m>, Vec<Val>) -> Result<()>,
) -> Result<()> {
    let is_noalias = |position: usize| argument_attr(kernel, position, "llvm.noalias").is_some();
    if !(0..args.len()).any(is_noalias) {
        return launch(cx, args);
    }
    let mut arguments = Vec::new();
    let mut positions = FxHashMap::default();
    for (position, arg) in args.iter_mut().enumerate() {
        let buffer = match arg {
            Val::Pointer(pointer) => pointer.buffer,
            Val::MemRef(memref) => memref.base.buffer,
            _ => continue,
        };
        let distinct = guards::distinct_buffer(&mut cx.b, buffer);
        *arg = arg.map(&mut |value| if value == buffer { distinct } else { value });
        positions.insert(distinct, position);
        arguments.push(Argument { position, buffer, is_noalias: is_noalias(position) });
    }
    cx.b.begin_block();
    launch(cx, args)?;
    let mut code = cx.b.end_block(&[]);

    // A memref's descriptor has two pointers to its buffer, of which a kernel uses one.
    let accessed = accessed_arguments(&code, &mut positions);
    arguments.retain(|argument| accessed.contains(&argument.position));
    let noalias = arguments.iter().filter(|argument| argument.is_noalias);
    let shadows: Vec<Shadow> = noalias.filter_map(|argument| Shadow::new(&mut cx.b, argument, &arguments)).collect();
    guards::insert(&mut cx.b, &mut code, &mut |b, inst, touched| {
        if let Some(&position) = positions.get(&touched.access.buffer) {
            for shadow in &shadows {
                shadow.mark(b, position, touched);
            }
        }
        vec![inst]
    });
    cx.b.append(code);
    Ok(())
}

/// The positions of the arguments that `code` accesses. Adds the buffers that loops carry unchanged to `positions`.
fn accessed_arguments(code: &Block, positions: &mut FxHashMap<Value, usize>) -> FxHashSet<usize> {
    let mut accessed = FxHashSet::default();
    code.walk(&mut |inst| {
        accessed.extend(inst.op.access().and_then(|access| positions.get(&access.buffer)));
        let Op::Loop(op) = &inst.op else { return };
        for ((&param, initial), next) in op.head.params.iter().zip(&op.initial).zip(&op.body.results) {
            if let Some(&position) = positions.get(initial).filter(|_| *next == param || next == initial) {
                positions.insert(param, position);
            }
        }
    });
    accessed
}

impl Shadow {
    /// `None` if no other of the `arguments` can lie in the buffer of `own`.
    fn new(b: &mut Builder, own: &Argument, arguments: &[Argument]) -> Option<Shadow> {
        let mut is_marked = FxHashMap::default();
        let mut is_shared = b.bool(false);
        for other in arguments.iter().filter(|other| other.position != own.position) {
            let are_allocations = b.space_of(own.buffer).is_some() && b.space_of(other.buffer).is_some();
            if own.buffer == other.buffer || !are_allocations {
                let numbers = [own.buffer, other.buffer].map(|buffer| b.bits(buffer, 0, ir::Type::I32));
                let is_same = b.compare(Compare::Eq, numbers[0], numbers[1]);
                is_marked.insert(other.position, is_same);
                is_shared = b.or(is_shared, is_same);
            }
        }
        if is_marked.is_empty() {
            return None;
        }
        is_marked.insert(own.position, is_shared);
        let size = b.size_of(own.buffer);
        let nothing = b.index(0);
        let bytes = b.select(is_shared, size, nothing);
        // Unwritten memory reads as 0, so it needs no clearing.
        let name = "the shadow of a `noalias` argument".into();
        let buffer = b.alloc(Alloc { space: Space::Global, bytes, name, element: ir::Type::I8, temporary: true });
        Some(Shadow { position: own.position, buffer, bytes, is_marked })
    }

    /// Marks and checks the bytes of an access through the argument at `position`.
    fn mark(&self, b: &mut Builder, position: usize, touched: Touched) {
        let Some(&is_marked) = self.is_marked.get(&position) else { return };
        let through = if position == self.position { THROUGH_NOALIAS } else { THROUGH_OTHER };
        let own_bits = b.int(ir::Type::I8, if touched.writes { through | WRITTEN } else { through });
        b.begin_block();
        let offsets = touched.offsets(b);
        let start = b.with_constant(Binary::MaxS, offsets.start, 0);
        let end = b.binary(Binary::MinS, offsets.end, self.bytes);
        let end = b.select(offsets.happens, end, start);
        let range = [b.freeze(start), b.freeze(end), b.index(1)];
        let bytes = b.begin_for(range, Compare::LtS, &[]);
        let byte = Access::new(self.buffer, bytes.counter);
        let old_bits =
            b.atomic(Atomic::new(byte, Update::Combine(Binary::Or), own_bits, Ordering::Relaxed, Scope::Device));
        let bits = b.or(old_bits, own_bits);
        let is_broken = b.equals(bits, THROUGH_NOALIAS | THROUGH_OTHER | WRITTEN);
        b.check(is_broken, FindingKind::UndefinedBehavior, || {
            let text = format!(
                "byte %d of a buffer is written, and is accessed both through argument {}, which is `noalias`, and through another",
                self.position
            );
            Message::new(text, &[bytes.counter])
        });
        b.end_for(bytes, &[]);
        let marking = b.end_block(&[]);
        b.branch(is_marked, marking, Block::default());
    }
}
