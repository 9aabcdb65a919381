//! Checks the sizes that the host gives a launch: three of the grid, and then three of a workgroup.

use crate::options::Options;
use warpcheck_ir::{Error, Finding, FindingKind, Geometry, Result, Span};

/// The sizes of a launch, unless it is empty.
pub fn geometry(sizes: &[u64], subgroup_size: u32, options: &Options) -> Result<Option<Geometry>> {
    if let Some(negative) = sizes.iter().map(|&size| size as i64).find(|&size| size < 0) {
        return Err(Error::invalid(format!("this launch has a size of {negative}")));
    }
    if !subgroup_size.is_power_of_two() || subgroup_size > 64 {
        return Err(Error::unsupported(format!(
            "the subgroup size must be a power of two up to 64, not {subgroup_size}"
        )));
    }
    let product = |sizes: &[u64]| sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size));
    let threads = product(sizes);
    if threads > options.launch_limit {
        let message = format!("this launch has {threads} threads, past the limit of {}", options.launch_limit);
        return Err(Error::unsupported(message).hint("--max-launch raises it"));
    }
    if threads > 0 && sizes[..3].iter().copied().chain([product(&sizes[3..])]).any(|size| size > u32::MAX.into()) {
        return Err(Error::unsupported("a size of this launch does not fit in 32 bits"));
    }
    let axes = |first: usize| std::array::from_fn(|axis| sizes[first + axis] as u32);
    Ok((threads > 0).then(|| Geometry { grid: axes(0), block: axes(3), subgroup_size }))
}

pub fn empty_launch(sizes: &[u64], span: Span) -> Finding {
    let [grid, block] = [&sizes[..3], &sizes[3..]].map(|axes| format!("{}x{}x{}", axes[0], axes[1], axes[2]));
    let message = format!("this launch has {grid} workgroups of {block} threads, and CUDA and HIP reject a size of 0");
    Finding::new(FindingKind::UnsupportedOnTarget, message).label(span, "").hint("skip the launch when it has no work")
}
