//! Reads any text as the value of `--input`, and runs a kernel on it.
#![no_main]

use std::sync::LazyLock;
use warpcheck::{Engine, Kernel, Launch, Run, Settings, SimOptions, Source, Spec};

static KERNEL: LazyLock<Kernel> = LazyLock::new(|| {
    let text = "llvm.func @k(%bytes: !llvm.ptr) {\n llvm.return\n}";
    Kernel::new(Source::new("fuzz", text), &Launch::default()).expect("the kernel is valid")
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A spec that names a file would read whatever lies at that path.
    if let Ok(spec) = text.parse::<Spec>()
        && !text.contains('@')
    {
        let sim = SimOptions { memory_limit: 1 << 16, ..SimOptions::default() };
        let engine = Engine::new(Settings { sim, ..Settings::default() });
        if let Ok(execution) = engine.run(&KERNEL, &Run::default().input(0, spec)) {
            execution.outputs[0].array.summary(64);
        }
    }
});
