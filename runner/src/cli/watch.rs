//! `--watch`, and the flags that narrow it.

use super::terminal;
use crate::{Engine, Error, Inputs, Kernel, Result, Run, Watch, WatchTarget};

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

    /// Prints the watched values of a run on `inputs`, if any are asked for.
    pub fn print(&self, engine: &Engine, kernel: &Kernel, inputs: &Inputs) -> Result<()> {
        let Some(watch) = self.watch() else { return Ok(()) };
        let run = Run { inputs: inputs.clone(), ..Run::default() };
        terminal::print(&engine.watch(kernel, &run, &watch)?.to_string())
    }

    /// The lines and names of one file mean nothing in another.
    pub fn require_one_file(&self, files: usize) -> Result<()> {
        if files > 1 && !self.watch.is_empty() {
            return Err(Error::invalid("`--watch` needs one file, and there are several"));
        }
        Ok(())
    }
}

fn coordinates(text: &str) -> Result<[u32; 3], &'static str> {
    let given: Option<Vec<u32>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
    let given = given.filter(|given| given.len() <= 3).ok_or("expected one to three coordinates, as in 5,1")?;
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(0)))
}
