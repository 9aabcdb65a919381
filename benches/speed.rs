//! Times the simulator, with and without its checks, and the parser.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::path::Path;
use std::time::Duration;
use warpcheck::{Checks, Engine, Kernel, Run, Settings, SimOptions};

const CONTRACTION: &str = "../examples/fp8_matmul/lowered.mlir";

fn path(relative: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn simulator(criterion: &mut Criterion) {
    let kernels = [
        ("contraction", CONTRACTION),
        ("reduction", "../benches/kernels/row_sums.mlir"),
        ("divergence", "../benches/kernels/escape_times.mlir"),
    ];
    let checking = [
        ("unchecked", SimOptions { checks: Checks::NONE, ..SimOptions::default() }),
        ("checked", SimOptions::default()),
        ("replayed", SimOptions { exact: true, ..SimOptions::default() }),
    ];
    for (name, file) in kernels {
        let kernel = Kernel::load(path(file)).unwrap();
        let mut group = criterion.benchmark_group(name);
        for (checks, sim) in checking.clone() {
            let engine = Engine::new(Settings { sim, ..Settings::default() });
            let kernel_time =
                |_| Duration::from_secs_f64(engine.run(&kernel, &Run::default()).unwrap().timing.kernel_ms / 1e3);
            group.bench_function(checks, |bencher| bencher.iter_custom(|runs| (0..runs).map(kernel_time).sum()));
        }
    }
}

fn parser(criterion: &mut Criterion) {
    let text = std::fs::read_to_string(path(CONTRACTION)).unwrap();
    let mut group = criterion.benchmark_group("parser");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("contraction", |bencher| bencher.iter(|| warpcheck_mlir::Module::parse(&text).unwrap()));
}

criterion_group!(benches, simulator, parser);
criterion_main!(benches);
