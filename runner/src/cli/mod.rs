//! The command line: reads it, hands it to a command, and shows what came of that.

mod bench;
mod bisect;
mod compare;
mod devices;
mod emit;
mod flags;
mod fuzz;
mod run;
mod terminal;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use rayon::ThreadPoolBuilder;
use std::path::PathBuf;
use warpcheck::{Error, Limits, Report, Result, stack_size};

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
    Compare(compare::Args),
    Bisect(bisect::Args),
    Fuzz(fuzz::Args),
    Bench(bench::Args),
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
            Command::Compare(args) => args.execute(report),
            Command::Bisect(args) => args.execute(report),
            Command::Fuzz(args) => args.execute(report),
            Command::Bench(args) => args.execute(report),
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
    let parsed = Cli::command().try_get_matches().and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let path = match parsed {
        Ok((cli, matches)) => {
            let outcome = in_pool(&matches, || cli.command.execute(&mut report));
            report.error = outcome.err().or(report.error);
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

/// Does `work` in a pool of the threads that the flags ask for, whose stacks suit the nesting that they allow.
fn in_pool(flags: &ArgMatches, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    let flag = |name| flags.subcommand().and_then(|(_, flags)| flags.try_get_one::<u32>(name).ok()?.copied());
    let nesting = flag("max_nesting").map_or(Limits::default().nesting, |nesting| nesting as usize);
    let pool =
        ThreadPoolBuilder::new().num_threads(flag("threads").unwrap_or(0) as usize).stack_size(stack_size(nesting));
    let refused = |error| Error::unsupported(format!("cannot start threads: {error}")).hint("try a lower `--threads`");
    pool.build().map_err(refused)?.install(work)
}

/// The value of `--report` in a command line that does not parse.
fn report_path() -> Option<PathBuf> {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let flag = words.find(|word| word == "--report" || word.starts_with("--report="))?;
    let path = flag.strip_prefix("--report=").map(str::to_owned).or(words.next().filter(|word| !word.starts_with('-')));
    path.map(PathBuf::from)
}
