//! `warpcheck devices`.

use super::terminal;
use crate::gpu::{Adapter, Capabilities, Gpu, adapters};
use crate::{Engine, ErrorKind, Report, Result, SelfTestOutcome, Settings, printable};

/// List the GPUs that `--backend gpu` can use, the default first
#[derive(clap::Args)]
pub struct Args {
    /// Also test each against the simulator, which takes a few seconds
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        let names: Vec<String> = adapters()?.iter().map(Adapter::to_string).collect();
        report.detail("devices", &names);
        if self.check {
            let version = env!("CARGO_PKG_VERSION");
            terminal::print(&format!(
                "warpcheck {version} on {} {}\n\n",
                std::env::consts::OS,
                std::env::consts::ARCH
            ))?;
        }
        for (number, name) in names.iter().enumerate() {
            let gap = if number == 0 { "" } else { "\n" };
            terminal::print(&format!("{gap}{}\n", printable(name)))?;
            match Gpu::open(Some(name)) {
                Ok(gpu) => terminal::print(&describe(&gpu.capabilities))?,
                Err(error) if error.kind == ErrorKind::Invalid => return Err(error.into()),
                Err(error) => terminal::print(&row("unusable", &error.message))?,
            }
            if self.check {
                let engine = Engine::new(Settings { adapter: Some(name.clone()), ..Settings::default() });
                terminal::print(&engine.self_test(report).iter().map(verdict).collect::<String>())?;
            }
        }
        Ok(())
    }
}

fn row(name: &str, value: &str) -> String {
    format!("  {name:<24}{}\n", printable(value))
}

fn describe(capabilities: &Capabilities) -> String {
    let yes = |has: bool| if has { "yes" } else { "no" }.to_owned();
    let emulated = || "emulated".to_owned();
    let native = |is_native: bool| if is_native { "native".to_owned() } else { emulated() };
    let mut rows = vec![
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
        ("fma", native(capabilities.fuses)),
        ("f32 atomic add", native(capabilities.f32_atomics)),
        ("f16 subnormals", native(!capabilities.flushes_f16)),
        ("f32 subnormals", native(!capabilities.flushes_f32)),
        ("f32 divide and root", native(capabilities.rounds_correctly)),
    ];
    if capabilities.has_usable_f64() {
        rows.push(("f64 subnormals", native(!capabilities.flushes_f64)));
        rows.push(("f64 divide and root", native(capabilities.rounds_f64_correctly)));
    }
    rows.iter().map(|(name, value)| row(name, value)).collect()
}

fn verdict(outcome: &SelfTestOutcome) -> String {
    let verdict = match &outcome.agrees {
        Ok(true) => "agrees".to_owned(),
        Ok(false) => "DIFFERS".to_owned(),
        Err(error) => format!("not run: {error}"),
    };
    row(&format!("check {}", outcome.name.replace('_', " ")), &verdict)
}
