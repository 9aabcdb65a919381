// For adapters that flush subnormals to zero and have no wider type: where that may have mattered, the op is done
// again on scaled operands.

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
        return software_mul_$REAL(a, b);
    }
    return product;
}

fn fma_$REAL(a: $REAL, b: $REAL, c: $REAL) -> $REAL {
    let sum = opaque_$REAL(fma(a, b, c));
    if fma_may_flush_$REAL(a, b, c, sum) {
        return software_fma_$REAL(a, b, c);
    }
    return sum;
}

fn div_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let quotient = opaque_$REAL(a / opaque_$REAL(b));
    if !is_finite_nonzero_$REAL(quotient) {
        return software_div_$REAL(a, b);
    }
    return quotient;
}

fn sqrt_$REAL(x: $REAL) -> $REAL {
    let half = exponent_$REAL(x) >> 1u;
    return ldexp_$REAL(opaque_$REAL(sqrt(ldexp_$REAL(x, -2 * half))), half);
}
