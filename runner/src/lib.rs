//! Runs MLIR and IREE GPU kernels without their GPU, and finds their races and wrong numbers.

pub mod gpu;
