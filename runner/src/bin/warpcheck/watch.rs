//! `--watch`, and the flags that narrow it.

use warpcheck::{Watch, WatchTarget};

#[derive(clap::Args)]
#[command(next_help_heading = "Watching values")]
pub struct WatchFlags {
    /// Print each value that this SSA name takes, or that the ops on this line give
    #[arg(long, value_name = "%NAME|LINE")]
    watch: Vec<WatchTarget>,
    /// Watch only this thread of each workgroup
    #[arg(long, value_name = "X,Y,Z", value_parser = coordinates, requires = "watch")]
    thread: Option<[u32; 3]>,
    /// Watch only this workgroup
    #[arg(long, value_name = "X,Y,Z", value_parser = coordinates, requires = "watch")]
    workgroup: Option<[u32; 3]>,
    /// The most lines of watched values
    #[arg(long, value_name = "LINES", default_value_t = 32, requires = "watch")]
    watch_limit: usize,
}

impl WatchFlags {
    pub fn watch(&self) -> Option<Watch> {
        let WatchFlags { ref watch, thread, workgroup, watch_limit } = *self;
        (!watch.is_empty()).then(|| Watch { targets: watch.clone(), thread, workgroup, limit: watch_limit })
    }
}

fn coordinates(text: &str) -> Result<[u32; 3], &'static str> {
    let given: Option<Vec<u32>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
    let given = given.filter(|given| given.len() <= 3).ok_or("expected one to three coordinates, as in 5,1")?;
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(0)))
}
