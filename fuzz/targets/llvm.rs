//! Reads any text as LLVM IR, and lowers it.
#![no_main]

use warpcheck::{Kernel, Launch, Limits, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits { vector_size: 1 << 10, lowered_size: 1 << 16, ..Limits::default() };
    let module = format!("source_filename = \"fuzz\"\n{text}");
    // A file of tests has many kernels, so the text's length picks one.
    let names: Vec<&str> = text.split("kernel void @").skip(1).filter_map(|rest| rest.split('(').next()).collect();
    let function = names.get(text.len() % names.len().max(1)).map(|&name| name.to_owned());
    let launch = Launch { function, grid: Some([2, 1, 1]), block: Some([64, 1, 1]), ..Launch::default() };
    if let Err(error) = Kernel::within(Source::new("fuzz", module), &launch, limits) {
        error.render(false);
    }
});
