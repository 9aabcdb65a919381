//! Writes the command that runs the culprit pass alone, on the dump before it.

use super::history::Step;
use crate::diagnostic::Result;
use crate::files::write_file;
use std::path::Path;

const INPUT: &str = "before.mlir";
const SCRIPT: &str = "replay.sh";

/// Writes nothing if the log does not give the pass's flag, or if the pass runs on an op that the dump of a kernel
/// leaves out, such as an executable.
pub(super) fn save(before: &Step, culprit: &Step, folder: &Path) -> Result<()> {
    let Some(invocation) = &culprit.banner.invocation else { return Ok(()) };
    let source = before.text.source();
    let has_device_module = source.text().lines().any(|line| line.trim_start().starts_with("gpu.module "));
    let nesting: &[&str] = match invocation.anchor.as_str() {
        "module" | "builtin.module" => &[],
        anchor @ ("gpu.func" | "llvm.func") if has_device_module => &["gpu.module", anchor],
        anchor @ ("func.func" | "util.func" | "llvm.func" | "gpu.module" | "spirv.module") => &[anchor],
        _ => return Ok(()),
    };
    let nested = nesting.iter().rev().fold(invocation.flag.clone(), |inner, op| format!("{op}({inner})"));
    let pipeline = format!("--pass-pipeline=builtin.module({nested})");
    let Ok(argument) = shlex::try_quote(&pipeline) else { return Ok(()) };

    let is_iree = invocation.flag.starts_with("iree-")
        || ["hal.", "iree_", "util."].iter().any(|word| before.text.contains(word));
    let tool = if is_iree { "iree-opt" } else { "mlir-opt" };
    let script = format!("cd \"$(dirname \"$0\")\" && \"${{OPT:-{tool}}}\" {argument} {INPUT}\n");
    write_file(&folder.join(INPUT), &[source.text().as_bytes()])?;
    write_file(&folder.join(SCRIPT), &[script.as_bytes()])
}
