//! The command line: reads it, hands it to a command, and shows what came of that.

mod devices;
mod emit;
mod flags;
mod run;
mod terminal;

use clap::{CommandFactory, Parser, Subcommand};
use std::path::PathBuf;
use warpcheck::{Error, Report, Result};

/// Runs MLIR and IREE GPU kernels without their GPU, and finds their races and wrong numbers
#[derive(Parser)]
#[command(
    name = "warpcheck",
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  warpcheck run lowered.mlir                  run a kernel on random inputs, with every check on
  warpcheck compare source.mlir lowered.mlir  see whether two stages compute the same
  warpcheck bisect dump.log                   name the pass that broke a kernel

Exit status: 0 clean, 1 a finding, 2 bad input, 3 valid input that cannot be run here."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write the outcome as JSON, whatever the exit status
    #[arg(long, global = true, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Emit(emit::Args),
    Devices(devices::Args),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn execute(self, report: &mut Report) -> Result<()> {
        match self {
            Command::Run(args) => args.execute(report),
            Command::Emit(args) => args.execute(report),
            Command::Devices(args) => args.execute(report),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "warpcheck", &mut script);
                terminal::print(&String::from_utf8_lossy(&script))
            }
        }
    }
}

/// Returns the exit status.
pub fn main() -> u8 {
    let mut report = Report::default();
    let path = match Cli::try_parse() {
        Ok(cli) => {
            report.error = cli.command.execute(&mut report).err();
            terminal::show(&report);
            cli.report
        }
        Err(usage) => {
            _ = usage.print();
            report.error = usage.use_stderr().then(|| Error::invalid(usage.to_string().trim_start_matches("error: ")));
            report_path()
        }
    };
    if let Some(Err(error)) = path.map(|path| report.save(&path)) {
        report = Report { error: Some(error), ..Report::default() };
        terminal::show(&report);
    }
    report.exit_status()
}

/// The value of `--report` in a command line that does not parse.
fn report_path() -> Option<PathBuf> {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let flag = words.find(|word| word == "--report" || word.starts_with("--report="))?;
    let path = flag.strip_prefix("--report=").map(str::to_owned).or(words.next().filter(|word| !word.starts_with('-')));
    path.map(PathBuf::from)
}
