// Converts `bf16` inputs for cooperative matrices, which hold only `f16`.

var<private> has_inexact_input: bool;

// Gives the number times 2^8. An `f16` holds that exactly if the number is a multiple of 2^-32 and less than 2^8.
fn scale_bf16(bits: u32) -> f32 {
    let exponent = (bits >> 7u) & 0xFFu;
    let lowest_digit = exponent + countTrailingZeros(bits | 0x80u);
    let is_in_range = (exponent < 127u + 8u) & (lowest_digit >= 127u + 7u - 32u);
    has_inexact_input |= !is_in_range & ((bits & 0x7FFFu) != 0u);
    return widen_bf16(bits) * 256.0;
}

// Scales an element of an accumulator as its products are. It must leave room for them.
fn scale_sum(x: f32) -> f32 {
    has_inexact_input |= magnitude_f32(x) >= ((127u + 100u) << 23u);
    return x * 65536.0;
}

fn unscale_sum(x: f32) -> f32 {
    return opaque_f32(x * 0x1p-16f);
}
