// For adapters that flush subnormals to zero and have no wider type: where that may have mattered, the op is done
// again on scaled operands. A subnormal product or quotient is then rounded twice.

fn add_$REAL(a: $REAL, b: $REAL) -> $REAL {
    const LIFT = $MANTISSA + 4;
    if max(magnitude_$REAL(a), magnitude_$REAL(b)) - 1 < LIFT * $UNIT {
        return ldexp_$REAL(opaque_$REAL(ldexp_$REAL(a, LIFT) + ldexp_$REAL(b, LIFT)), -LIFT);
    }
    return opaque_$REAL(a + b);
}

fn mul_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let product = opaque_$REAL(a * b);
    if !is_finite_nonzero_$REAL(product) {
        let scaled = opaque_$REAL(normalised_$REAL(a) * normalised_$REAL(b));
        return ldexp_$REAL(scaled, exponent_$REAL(a) + exponent_$REAL(b));
    }
    return product;
}

fn div_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return ldexp_$REAL(opaque_$REAL(normalised_$REAL(a) / normalised_$REAL(b)), exponent_$REAL(a) - exponent_$REAL(b));
}

fn sqrt_$REAL(x: $REAL) -> $REAL {
    let half = exponent_$REAL(x) >> 1u;
    return ldexp_$REAL(opaque_$REAL(sqrt(ldexp_$REAL(x, -2 * half))), half);
}
