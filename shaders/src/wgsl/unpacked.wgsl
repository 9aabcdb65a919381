// For adapters whose `unpack2x16float` keeps subnormals. An fp8 pair is moved into two `f16`s by one set of bit ops.

fn widen_f16(bits: u32) -> f32 {
    return opaque_f32(unpack2x16float(bits).x);
}

fn widen_pair_f16(halves: u32) -> vec2<f32> {
    return unpack2x16float(halves);
}

// Moves each byte to the top of its half of the word, where it is the `f16` that an E5M2 stands for.
fn spread_pair(bytes: u32) -> u32 {
    return ((bytes & 0xFFu) << 8u) | ((bytes & 0xFF00u) << 16u);
}

// Widens two `f16`s. Each half whose top bit is set in `nan_flags` gives NaN.
fn unpack_with_nans(halves: u32, nan_flags: u32) -> vec2<f32> {
    return unpack2x16float(halves | (((nan_flags >> 15u) & 0x10001u) * 0x7E00u));
}

// Sets the top bit of each half that has a sign and no digits, which is NaN in a format without negative zero.
fn sign_only_flags(spread: u32) -> u32 {
    return spread & ~((spread & 0x7F007F00u) + 0x7F007F00u);
}

// Gives each E4M3 a fifth exponent bit. As an `f16` it is then too small by the difference of the biases.
fn extend_exponents(spread: u32) -> u32 {
    return (spread & 0x80008000u) | ((spread & 0x7F007F00u) >> 1u);
}

fn widen_pair_f8E4M3FN(bytes: u32) -> vec2<f32> {
    let spread = spread_pair(bytes);
    let all_ones_flags = (spread & 0x7F007F00u) + 0x01000100u;
    return unpack_with_nans(extend_exponents(spread), all_ones_flags) * 256.0;
}

fn widen_pair_f8E4M3FNUZ(bytes: u32) -> vec2<f32> {
    let spread = spread_pair(bytes);
    return unpack_with_nans(extend_exponents(spread), sign_only_flags(spread)) * 128.0;
}

fn widen_pair_f8E5M2(bytes: u32) -> vec2<f32> {
    return unpack2x16float(spread_pair(bytes));
}

// It is half of the E5M2 with the same bits, but its top exponent is finite, so the halving is done on the bits: an
// exponent of 2 or more goes down by one, and else the digits shift.
fn widen_pair_f8E5M2FNUZ(bytes: u32) -> vec2<f32> {
    let spread = spread_pair(bytes);
    let digits = spread & 0x7F007F00u;
    let stays_normal = (((digits + 0x78007800u) >> 15u) & 0x10001u) * 0xFFFFu;
    let decrement = (0x04000400u & stays_normal) | ((digits >> 1u) & ~stays_normal);
    return unpack_with_nans(spread - decrement, sign_only_flags(spread));
}
