//! Whether the tests that need a GPU can run. Each test binary that has such tests includes this file.

/// They are ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set, which makes them fail there.
pub fn gpu_tests_are_ignored() -> bool {
    let required = std::env::var_os("WARPCHECK_REQUIRE_GPU").is_some_and(|value| value == "1");
    !required && warpcheck::gpu::adapters().is_err()
}
