//! Which sizes are worth trying.

use crate::inputs::Fit;
use crate::kernel::Kernel;
use warpcheck_ir::Op;

/// The most elements that the dynamic dimensions of one array may multiply to.
const MAX_ELEMENTS: u64 = 1 << 16;
/// The same for all push constants together, since it is not known which are dimensions of one array.
const MAX_CONSTANTS_PRODUCT: u64 = 1 << 22;

/// `fit` with one of `sizes` for each group. The largest are halved until it is small enough to run hundreds of times.
pub(super) fn resized<'a>(fit: &Fit<'a>, sizes: &[u64]) -> Fit<'a> {
    let mut sizes = sizes.to_vec();
    while is_too_large(fit, &sizes) {
        let largest = sizes.iter_mut().max().expect("each group has a size");
        *largest = largest.div_ceil(2);
    }
    let mut fit = fit.clone();
    for (group, size) in sizes.into_iter().enumerate() {
        fit.resize(group, size);
    }
    fit
}

fn is_too_large(fit: &Fit, sizes: &[u64]) -> bool {
    let mut elements = vec![1u64; fit.unknowns.parameter_count()];
    let mut constants_product = 1u64;
    for (group, &size) in fit.groups.iter().zip(sizes) {
        let dimensions: Vec<_> = group.iter().filter_map(|&number| fit.unknowns.dimension(number)).collect();
        for dimension in &dimensions {
            elements[dimension.index] = elements[dimension.index].saturating_mul(size);
        }
        if dimensions.is_empty() {
            constants_product = constants_product.saturating_mul(size);
        }
    }
    constants_product > MAX_CONSTANTS_PRODUCT || elements.iter().any(|&count| count > MAX_ELEMENTS)
}

/// The smallest sizes, and those on either side of the subgroups and workgroups of `kernel`, in order.
pub(super) fn boundary_sizes(kernel: &Kernel) -> Vec<u64> {
    let host = &kernel.program.host;
    let mut edges = vec![2, 4, 8, 16, 32, 64];
    host.body.walk(&mut |inst| {
        if let Op::Launch(launch) = &inst.op {
            let threads =
                launch.block.iter().map(|&size| host.constant(size).unwrap_or(1)).fold(1, u64::saturating_mul);
            edges.extend([1, 2, 3, 4].map(|multiple| threads.clamp(1, 1024) * multiple));
        }
    });
    let mut sizes: Vec<u64> =
        edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]).filter(|&size| size > 0).collect();
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}
