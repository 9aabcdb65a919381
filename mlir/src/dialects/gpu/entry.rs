//! Which functions of the `gpu` dialect are kernels, and how they are launched.

use super::launch::attributions;
use super::launch_bounds;
use crate::dialects::hardware::chip;
use crate::dialects::prelude::*;
use crate::entry::{Container, Convention, launch_sizes};
use crate::syntax::Symbol;
use ir::Target;

pub struct GpuConvention;

impl Convention for GpuConvention {
    fn container(&self, op: &Operation) -> Option<Container> {
        (&*op.name == "gpu.module").then_some(Container::DeviceModule)
    }

    fn target(&self, op: &Operation) -> Option<&'static Target> {
        op.attributes.0.iter().find_map(|(_, attr)| Target::find(chip(attr)?))
    }

    fn level(&self, _: &Lowering, entry: &Symbol) -> Option<Level> {
        let in_gpu_module = entry.parents.iter().any(|parent| self.container(parent).is_some());
        (in_gpu_module || &*entry.op.name == "gpu.func" || entry.op.flag("gpu.kernel")).then_some(Level::Thread)
    }

    fn block(&self, _: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        let op = entry.op;
        launch_sizes(op.attr_or_nested("known_block_size").or_else(|| op.attr_or_nested("gpu.known_block_size")))
    }

    fn grid(&self, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        let op = entry.op;
        launch_sizes(op.attr_or_nested("known_grid_size").or_else(|| op.attr_or_nested("gpu.known_grid_size")))
    }

    fn check_launch(&self, cx: &mut Lowering, entry: &Symbol, grid: [Value; 3], block: [Value; 3]) -> Result<()> {
        launch_bounds::check(cx, entry.op, grid, block)
    }

    fn extra_kernel_arguments(&self, cx: &mut Lowering, entry: &Symbol) -> Result<Vec<Val>> {
        attributions(cx, entry.op)
    }
}
