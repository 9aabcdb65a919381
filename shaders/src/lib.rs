//! Writes warpcheck's kernel IR as WGSL.
