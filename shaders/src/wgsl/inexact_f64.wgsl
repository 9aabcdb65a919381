// For adapters whose f64 quotients and roots are not correctly rounded. Vulkan promises them only single precision.

fn div_f64(a: f64, b: f64) -> f64 {
    return software_div_f64(a, b);
}

fn sqrt_f64(x: f64) -> f64 {
    return software_sqrt_f64(x);
}

fn quotient_f64(a: f64, b: f64) -> f64 {
    return software_div_f64(a, b);
}

fn root_f64(x: f64) -> f64 {
    return software_sqrt_f64(x);
}
