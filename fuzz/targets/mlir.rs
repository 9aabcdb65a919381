//! Reads any bytes as an MLIR file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = warpcheck::Source::from_reader("fuzz", bytes, 1 << 20).and_then(|source| source.part(None)) {
        _ = warpcheck_mlir::Module::parse(source.text());
    }
});
