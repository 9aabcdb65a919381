//! What an adapter cannot do is refused, with the reason.

use crate::Test;
use crate::programs::{program, run};
use warpcheck::gpu::Gpu;
use warpcheck_ir::{Access, Atomic, Binary, Builder, Compare, ErrorKind, Fenced, Geometry, Id, Op, Ordering, Scope};
use warpcheck_ir::{Type, Unary, Update};

pub const TESTS: &[Test] = &[
    ("long_loop", long_loop),
    ("endless_wait", endless_wait),
    ("barrier_for_some", barrier_for_some),
    ("missing_capabilities", missing_capabilities),
];

/// Runs `body` on a buffer of 32 zero bytes. Gives its first word afterwards, or the reason for a refusal.
fn outcome(gpu: &mut Gpu, body: impl FnOnce(&mut Builder, Access)) -> Result<u32, String> {
    let geometry = Geometry { grid: [1; 3], block: [8, 1, 1], subgroup_size: 4 };
    let program = program(geometry, 1, |b, buffers| {
        let start = b.index(0);
        body(b, Access::new(buffers[0], start));
    });
    let outputs = run(&program, &[vec![0; 32]], Some(gpu)).map_err(|error| {
        assert_eq!(error.kind, ErrorKind::Unsupported);
        error.message
    })?;
    Ok(bytemuck::pod_read_unaligned(&outputs.buffers[0][..4]))
}

/// An adapter that ends long loops early must be caught doing so.
fn long_loop(gpu: &mut Gpu) {
    let outcome = outcome(gpu, |b, word| {
        let bounds = [0, 100_000, 1].map(|bound| b.index(bound));
        let first = b.int(Type::I32, 1);
        let open = b.begin_for(bounds, Compare::LtS, &[first]);
        let tripled = b.with_constant(Binary::Mul, open.carried[0], 3);
        let power = b.end_for(open, &[tripled]);
        b.store(word, &power);
    });
    let allowed = [Ok(3u32.wrapping_pow(100_000)), Err("the adapter cut a loop short".to_owned())];
    assert!(allowed.contains(&outcome), "{outcome:?}");
}

fn endless_wait(gpu: &mut Gpu) {
    let reason = outcome(gpu, |b, access| {
        let value = b.int(Type::I32, 0);
        let ordering = Ordering::Acquire;
        b.begin_block();
        let flag = b.atomic(Atomic::new(access, Update::Load, value, ordering, Scope::Device));
        let waits = b.equals(flag, 0);
        b.begin_block();
        let body = b.end_block(&[]);
        let head = b.end_block(&[]);
        b.repeat(&[], head, waits, body);
    });
    let reason = reason.unwrap_err();
    assert!(reason.contains("waits for a thread") || reason.contains("loop short"), "{reason}");
}

fn barrier_for_some(gpu: &mut Gpu) {
    let reason = outcome(gpu, |b, _| {
        let thread = b.id(Id::FlatThread);
        let is_first = b.equals(thread, 0);
        b.begin_block();
        b.effect(Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false });
        let then = b.end_block(&[]);
        b.branch(is_first, then, Default::default());
    });
    assert!(reason.unwrap_err().contains("only some threads"));
}

fn missing_capabilities(gpu: &mut Gpu) {
    let root = |b: &mut Builder, access| {
        let number = b.load(access, Type::F64, 1)[0];
        let root = b.unary(Unary::Sqrt, number);
        b.store(access, &[root]);
    };
    gpu.capabilities.f64 = false;
    assert!(outcome(gpu, root).unwrap_err().contains("needs f64"));
    gpu.capabilities.binding_bytes = 16;
    assert!(outcome(gpu, root).unwrap_err().contains("larger than the 16 bytes"));
    gpu.capabilities.threads = 4;
    assert!(outcome(gpu, root).unwrap_err().contains("has 8 threads"));
}
