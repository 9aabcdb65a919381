//! Lowers any text, and renders its error.
#![no_main]

use warpcheck::{Kernel, Launch, Limits, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits { vector_size: 1 << 10, lowered_size: 1 << 16, ..Limits::default() };
    let launched = Launch { grid: Some([2, 1, 1]), block: Some([64, 1, 1]), ..Launch::default() };
    for launch in [Launch::default(), launched] {
        match Kernel::within(Source::new("fuzz", text), &launch, limits) {
            Ok(_) => break,
            Err(error) => drop(error.render(false)),
        }
    }
});
