// Helpers of the adapter's own atomic add of f32.

// An atomic add may flush subnormals. That cannot change the sum if the addend is at least 2^-100.
fn is_safe_addend(x: f32) -> bool {
    return magnitude_f32(x) >= (27u << 23u);
}
