//! Reads any bytes as a .npy file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(array) = warpcheck::Array::read_npy(bytes, None, 1 << 20) {
        array.summary(64);
    }
});
