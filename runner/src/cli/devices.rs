//! `warpcheck devices`.

use super::terminal;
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
    let can = adapter.capabilities();
    let yes = |has: bool| if has { "yes" } else { "no" }.to_owned();
    let emulated = || "emulated".to_owned();
    let rows = [
        ("subgroups", can.subgroup_size.map_or_else(emulated, |lanes| format!("{lanes} lanes"))),
        ("matrices", can.matrix_size.map_or_else(emulated, |side| format!("cooperative, {side}x{side}x{side}"))),
        ("workgroup", format!("{} threads, {} KiB on chip", can.threads, can.workgroup_bytes >> 10)),
        ("largest buffer", format!("{} MiB", can.binding_bytes >> 20)),
        ("i64", yes(can.i64)),
        ("i64 atomics", yes(can.i64_atomics)),
        ("f64", yes(can.f64)),
    ];
    let heading = format!("{}\n", printable(&adapter.to_string()));
    rows.iter().fold(heading, |text, (name, value)| text + &format!("  {name:<16}{value}\n"))
}
