// Integer ops as the IR defines them.

fn join_words(low: u32, high: u32) -> u64 {
    return u64(low) | (u64(high) << 32u);
}

// The four bytes that start `shift` bits into two words.
fn funnel_shift(low: u32, high: u32, shift: u32) -> u32 {
    return (low >> shift) | ((high << 1u) << (31u - shift));
}

fn div_$WORD(a: $WORD, b: $WORD) -> $WORD {
    return select(a / b, $WORD(), b == 0);
}

fn rem_$WORD(a: $WORD, b: $WORD) -> $WORD {
    return select(a % b, $WORD(), b == 0);
}

fn signed_div_$WORD(a: $WORD, b: $WORD) -> $WORD {
    return select($WORD($SIGNED(a) / $SIGNED(b)), $WORD(), b == 0);
}

fn signed_rem_$WORD(a: $WORD, b: $WORD) -> $WORD {
    return select(a - signed_div_$WORD(a, b) * b, $WORD(), b == 0);
}

fn mul_high_$WORD(a: $WORD, b: $WORD) -> $WORD {
    const HALF = $WIDTH / 2u;
    const LOW = $LOWER_HALF;
    let first = (a >> HALF) * (b & LOW) + (((a & LOW) * (b & LOW)) >> HALF);
    let second = (a & LOW) * (b >> HALF) + (first & LOW);
    return (a >> HALF) * (b >> HALF) + (first >> HALF) + (second >> HALF);
}

fn signed_mul_high_$WORD(a: $WORD, b: $WORD) -> $WORD {
    return mul_high_$WORD(a, b) - (a >> ($WIDTH - 1u)) * b - (b >> ($WIDTH - 1u)) * a;
}

fn leading_zeros_u32(a: u32) -> u32 {
    return countLeadingZeros(a);
}

fn leading_zeros_u64(a: u64) -> u64 {
    let high = u32(a >> 32u);
    return u64(select(countLeadingZeros(high), 32u + countLeadingZeros(u32(a)), high == 0u));
}

fn trailing_zeros_$WORD(a: $WORD) -> $WORD {
    return count_ones_$WORD(~a & (a - 1));
}

fn count_ones_u32(a: u32) -> u32 {
    return countOneBits(a);
}

fn count_ones_u64(a: u64) -> u64 {
    return u64(countOneBits(u32(a)) + countOneBits(u32(a >> 32u)));
}

fn reverse_bits_u32(a: u32) -> u32 {
    return reverseBits(a);
}

fn reverse_bits_u64(a: u64) -> u64 {
    return join_words(reverseBits(u32(a >> 32u)), reverseBits(u32(a)));
}
