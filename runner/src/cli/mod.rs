//! The `warpcheck` command: parses the command line, calls the library, and prints the outcome.

#[cfg(unix)]
mod abrupt_end;
mod allocator;
mod bench;
mod bisect;
mod compare;
mod devices;
mod emit;
mod flags;
mod fuzz;
mod notes;
mod profile;
mod reduce;
mod run;
mod terminal;
mod values;
mod watch;

use crate::{Error, KnownFindings, Limits, Report, Result, stack_size};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use rayon::ThreadPoolBuilder;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use terminal::is_standard_output;

pub use allocator::Allocator;
pub use values::{checks as parse_checks, seconds as parse_seconds};

/// Runs GPU kernels (MLIR, IREE, Triton, LLVM IR) without their GPU, and finds their races and wrong numbers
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
    /// Write the outcome as JSON, whatever the exit status; with -, to standard output and nothing else there
    #[arg(long, global = true, value_name = "FILE")]
    report: Option<PathBuf>,
    /// An earlier report, whose findings are listed and do not change the exit status
    #[arg(long, global = true, value_name = "REPORT")]
    known: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Compare(compare::Args),
    Bisect(bisect::Args),
    Fuzz(fuzz::Args),
    Reduce(reduce::Args),
    Bench(bench::Args),
    Profile(profile::Args),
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
            Command::Reduce(args) => args.execute(report),
            Command::Bench(args) => args.execute(report),
            Command::Profile(args) => args.execute(report),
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

impl Cli {
    fn execute(self, flags: &ArgMatches, report: &mut Report) -> Result<()> {
        if self.report.as_deref().is_some_and(is_standard_output) {
            terminal::reserve_output();
        }
        #[cfg(unix)]
        abrupt_end::prepare(self.report.as_deref());
        let known = self.known.as_deref().map(KnownFindings::load).transpose()?;
        let result = in_pool(flags, || self.command.execute(report));
        report.excuse(&known.unwrap_or_default());
        result
    }
}

/// Does what the command line `words` say, of which the first is the program's name, and gives the exit status.
/// It takes over the process's standard streams and signals.
pub fn main(words: &[OsString]) -> u8 {
    let mut report = Report::default();
    let report_path = match parse(words) {
        Ok((cli, matches)) => {
            let path = cli.report.clone();
            if let Err(error) = cli.execute(&matches, &mut report) {
                report.error = Some(error);
            }
            terminal::show(&report);
            path
        }
        Err(usage) => {
            _ = usage.print();
            // `--help` and `--version` end here too.
            if usage.use_stderr() {
                report.error = Some(Error::invalid(usage.to_string().trim_start_matches("error: ")));
            }
            unparsed_report_path(words)
        }
    };
    if let Some(path) = report_path
        && let Err(error) = write_report(&report, &path)
    {
        report = Report { error: Some(error), ..Report::default() };
        terminal::show(&report);
    }
    report.exit_status()
}

fn write_report(report: &Report, path: &Path) -> Result<()> {
    if is_standard_output(path) { terminal::write_output(&report.to_json()) } else { report.save(path) }
}

fn parse(words: &[OsString]) -> clap::error::Result<(Cli, ArgMatches)> {
    let matches = Cli::command().try_get_matches_from(words)?;
    Ok((Cli::from_arg_matches(&matches)?, matches))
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
fn unparsed_report_path(words: &[OsString]) -> Option<PathBuf> {
    let mut words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let flag = words.find(|word| word == "--report" || word.starts_with("--report="))?;
    match flag.strip_prefix("--report=") {
        Some(path) => Some(path.into()),
        None => words.next().filter(|word| word == "-" || !word.starts_with('-')).map(PathBuf::from),
    }
}
