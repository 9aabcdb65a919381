// For adapters that take a subnormal for zero and have no wider type: where that may have mattered, the op is done
// again on numbers near one. A subnormal product or quotient is then rounded twice.

fn add_$REAL(a: $REAL, b: $REAL) -> $REAL {
    const LIFT = $MANTISSA + 4;
    if max(magnitude_$REAL(a), magnitude_$REAL(b)) - 1 < LIFT * $UNIT {
        return placed_$REAL(kept_$REAL(placed_$REAL(a, LIFT) + placed_$REAL(b, LIFT)), -LIFT);
    }
    return kept_$REAL(a + b);
}

fn mul_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let product = kept_$REAL(a * b);
    if !is_ordinary_$REAL(product) {
        return placed_$REAL(kept_$REAL(near_one_$REAL(a) * near_one_$REAL(b)), exponent_$REAL(a) + exponent_$REAL(b));
    }
    return product;
}

fn div_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return placed_$REAL(kept_$REAL(near_one_$REAL(a) / near_one_$REAL(b)), exponent_$REAL(a) - exponent_$REAL(b));
}

fn sqrt_$REAL(x: $REAL) -> $REAL {
    let half = exponent_$REAL(x) >> 1u;
    return placed_$REAL(kept_$REAL(sqrt(placed_$REAL(x, -2 * half))), half);
}
