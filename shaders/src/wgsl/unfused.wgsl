// For adapters whose fma rounds twice. Each type is named, so that these override the routines for subnormals.

fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    return software_fma_f32(a, b, c);
}

fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    return software_fma_f64(a, b, c);
}
