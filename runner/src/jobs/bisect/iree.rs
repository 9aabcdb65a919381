//! What the text of IREE's dumps says about a dispatch, and about the host code.

use super::assemble::needed_aliases;
use super::log::Dump;
use super::symbols::Definition;
use warpcheck_ir::Target;

/// The names of IREE's back ends for the CPU, as an executable's target quotes them.
const CPU_BACK_ENDS: [&str; 3] = ["\"llvm-cpu\"", "\"vmvx\"", "\"vmvx-inline\""];

/// An op that a dispatch has once its bindings and push constants are those that it will keep.
pub(super) const INTERFACE_OP: &str = "hal.interface.binding.subspan";

/// Whether a dump holds executables whose interfaces are fixed. From there on, each is compiled by itself.
pub(super) fn has_hal_executables(dump: &Dump) -> bool {
    dump.outline.containers.iter().any(|container| dump.text(&container.op) == "hal.executable")
}

/// Whether a module's host code has become calls of the HAL, or VM code.
pub(super) fn is_late_stage(module: &str) -> bool {
    let marks = ["hal.command_buffer.", "hal.device.queue.", "hal.buffer_view.create", "vm.module "];
    marks.iter().any(|mark| memchr::memmem::find(module.as_bytes(), mark.as_bytes()).is_some())
}

/// Whether a pass is one of those that give a program other element types.
pub(super) fn changes_types(pass: &str) -> bool {
    pass.contains("Demote") || pass.contains("Promote")
}

/// Whether a pass is one of those that compile a program's kernels.
pub(super) fn compiles_kernels(pass: &str) -> bool {
    pass.contains("Translate")
}

/// Whether a symbol belongs to the program that IREE compiles and runs on the side, to fold constants.
pub(super) fn folds_constants(symbol: &str) -> bool {
    symbol.starts_with("jit_eval")
}

/// Whether a dispatch states its own workgroup size.
pub(super) fn is_configured(function: &str) -> bool {
    // The attributes are on the first line, or in generic form on the last.
    let mut lines = function.trim_end().lines();
    [lines.next(), lines.next_back()].into_iter().flatten().any(|line| line.contains("translation_info"))
}

/// Whether a dispatch has been spread over workgroups or threads whose number it does not state.
pub(super) fn needs_export(function: &str, was_configured: bool) -> bool {
    let has = |word: &str| function.contains(word);
    let lacks_grid = !has("workgroup_mapping") && (has("workgroup.id") || has("block_id"));
    let lacks_block = !is_configured(function) && (was_configured || has("thread_id") || has("llvm.func"));
    lacks_grid || lacks_block
}

/// The export nearest to the dump at `position` that states the grid, or else the block.
pub(super) fn best_export<'a>(definitions: &[Definition<'a>], position: usize) -> Option<Definition<'a>> {
    definitions.iter().copied().filter(|definition| definition.is_export()).min_by_key(|export| {
        let text = export.text();
        let lacks_grid = text.contains("workgroup_count_from") || text.lines().nth(1).is_none();
        let lacks_block = !text.contains("workgroup_size");
        (lacks_grid, lacks_block, export.distance_from(position))
    })
}

/// The chip of the executable around a function.
pub(super) fn target_of(function: Definition) -> Option<&'static Target> {
    variant_texts(function).into_iter().find_map(|text| {
        let (_, rest) = text.split_once("arch = \"")?;
        let (chip, _) = rest.split_once('"')?;
        Target::find(chip)
    })
}

/// Whether a function is compiled for the CPU. IREE does that to fold constants, whatever the model's target.
pub(super) fn is_for_cpu(function: Definition) -> bool {
    let names_cpu = |text: &str| CPU_BACK_ENDS.iter().any(|name| text.contains(name));
    // A log of single functions shows no target, so there only the name tells.
    folds_constants(function.name()) || variant_texts(function).into_iter().any(names_cpu)
}

/// The header of the executable variant around a function, and the aliases that it uses.
fn variant_texts<'a>(function: Definition<'a>) -> Vec<&'a str> {
    let dump = function.dump;
    let variant = function.enclosing().find(|container| dump.text(&container.op) == "hal.executable.variant");
    let Some(variant) = variant else { return Vec::new() };
    let mut ranges = needed_aliases(dump, &variant.header);
    ranges.push(variant.header.clone());
    ranges.iter().map(|range| dump.text(range)).collect()
}
