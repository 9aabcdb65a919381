//! `warpcheck devices`.

use crate::terminal;
use warpcheck::gpu::{Adapter, adapters};
use warpcheck::{Report, Result, printable};

/// List the GPUs that `--backend gpu` can use, the default first
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        let adapters = adapters()?;
        report.detail("devices", adapters.iter().map(Adapter::to_string).collect::<Vec<_>>());
        terminal::print(&adapters.iter().map(describe).collect::<Vec<_>>().join("\n"))
    }
}

fn describe(adapter: &Adapter) -> String {
    let capabilities = adapter.capabilities();
    let yes = |has: bool| if has { "yes" } else { "no" }.to_owned();
    let emulated = || "emulated".to_owned();
    let rows = [
        ("subgroups", capabilities.subgroup_size.map_or_else(emulated, |lanes| format!("{lanes} lanes"))),
        (
            "matrices",
            capabilities.matrix_size.map_or_else(emulated, |side| format!("cooperative, {side}x{side}x{side}")),
        ),
        ("workgroup", format!("{} threads, {} KiB on chip", capabilities.threads, capabilities.workgroup_bytes >> 10)),
        ("largest buffer", format!("{} MiB", capabilities.binding_bytes >> 20)),
        ("i64", yes(capabilities.i64)),
        ("i64 atomics", yes(capabilities.i64_atomics)),
        ("f64", yes(capabilities.f64)),
    ];
    let mut text = format!("{}\n", printable(&adapter.to_string()));
    for (name, value) in rows {
        text += &format!("  {name:<16}{value}\n");
    }
    text
}
