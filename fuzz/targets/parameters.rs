//! Reads any bytes as an .irpa or a .safetensors file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = warpcheck::ParameterFile::from_reader(std::io::Cursor::new(bytes), 1 << 20);
});
