//! Checks a lowered kernel from Rust, as a compiler's own tests would: `cargo run --example library`.

use warpcheck::{Array, Comparison, Engine, Kernel, Key, Launch, Report, Result, Run, Source, Type};

const SOURCE: &str = "
func.func @square(%in: memref<4xf32>, %out: memref<4xf32>) {
  linalg.mul ins(%in, %in : memref<4xf32>, memref<4xf32>) outs(%out : memref<4xf32>)
  return
}";

const LOWERED: &str = "
gpu.module @kernels {
  gpu.func @square(%in: memref<4xf32>, %out: memref<4xf32>) kernel {
    %i = gpu.thread_id x
    %x = memref.load %in[%i] : memref<4xf32>
    %y = arith.mulf %x, %x : f32
    memref.store %y, %out[%i] : memref<4xf32>
    gpu.return
  }
}";

fn main() -> Result<()> {
    let engine = Engine::default();
    let launch = Launch { block: Some([4, 1, 1]), ..Launch::default() };
    let lowered = Kernel::new(Source::new("lowered.mlir", LOWERED), &launch)?;

    // One run, with every check on.
    let run = Run::default().input(0, Array::from_values(Type::F32, &[4], &[1.0, 2.0, 3.0, 4.0])?);
    let execution = engine.run(&lowered, &run)?;
    assert!(execution.findings.is_empty());
    let squares = &execution.output(Key::Argument(1)).expect("the kernel has this argument").array;
    assert_eq!(squares.values().collect::<Vec<_>>(), [1.0, 4.0, 9.0, 16.0]);
    println!("{squares}");

    // Against the source, on random inputs.
    let source = Kernel::new(Source::new("source.mlir", SOURCE), &Launch::default())?;
    let mut report = Report::default();
    println!("{}", engine.compare(&Comparison::new(&source, &lowered), &mut report)?.join("\n"));
    for finding in &report.findings {
        eprintln!("{}", finding.render(false));
    }
    assert!(report.findings.is_empty());
    Ok(())
}
