//! Runs the file tests under `tests/files`: MLIR and LLVM IR with directives in their comments. In LLVM IR, those
//! start with `;`.
//!
//! | directive | meaning |
//! |---|---|
//! | `// RUN: arguments` | starts a run of warpcheck; the arguments are quoted as in a shell |
//! | `// EXIT: n` | the run's exit status, by default 0 |
//! | `// OUT: text`, `// ERR: text` | text that must appear on that stream, after the text before it |
//! | `// LINE: text` | the whole of the next line of standard output |
//! | `// SIM-ONLY: reason` | no run of this file is repeated with `--backend gpu`, as a clean `run` otherwise is |
//!
//! In arguments, `%s` is the file, `%S` its folder and `%t` a scratch folder. Text matches only whole words and
//! numbers: `4` is not found in `42`, `4.5` or `-4`. A comment that looks like a directive and is none fails the test.
//!
//! Runs on a GPU are ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set.

#[path = "../adapter.rs"]
mod adapter;
mod directives;
mod discovery;
mod matching;
mod self_test;

use directives::Run;
use libtest_mimic::{Arguments, Failed, Trial};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Output};
use std::sync::LazyLock;

const WARPCHECK: &str = env!("CARGO_BIN_EXE_warpcheck");

static IGNORES_GPU: LazyLock<bool> = LazyLock::new(adapter::gpu_tests_are_ignored);

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/files");
    let files = discovery::test_files(&root).unwrap_or_else(|message| panic!("{message}"));
    let mut trials = self_test::trials();
    for path in files {
        let name = path.strip_prefix(&root).expect("it was found there").display().to_string();
        trials.extend(trials_of_file(&name, &path));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// One trial for the file's runs on the simulator, and one for those that need a GPU.
fn trials_of_file(name: &str, path: &Path) -> Vec<Trial> {
    let bytes = fs::read(path).expect("test files are readable");
    let test = match directives::parse(&String::from_utf8_lossy(&bytes)) {
        Ok(test) => test,
        Err(message) => return vec![Trial::test(name, || Err(message.into()))],
    };
    let (mut on_gpu, on_sim): (Vec<Run>, Vec<Run>) = test.runs.into_iter().partition(Run::needs_gpu);
    if !test.sim_only {
        on_gpu.extend(on_sim.iter().filter_map(Run::repeated_on_gpu));
    }
    let mut trials = Vec::new();
    if !on_sim.is_empty() {
        trials.push(trial(format!("sim::{name}"), path, on_sim));
    }
    if !on_gpu.is_empty() {
        trials.push(trial(format!("gpu::{name}"), path, on_gpu).with_ignored_flag(*IGNORES_GPU));
    }
    trials
}

/// The runs share a scratch folder, so one may read what an earlier one wrote.
fn trial(name: String, path: &Path, runs: Vec<Run>) -> Trial {
    let path = path.to_owned();
    Trial::test(name, move || {
        let scratch = tempfile::tempdir()?;
        runs.iter().try_for_each(|run| execute(run, &path, scratch.path()))
    })
}

fn execute(run: &Run, file: &Path, scratch: &Path) -> Result<(), Failed> {
    let folder = file.parent().expect("a file has a folder");
    let expand = |word: &String| {
        word.replace("%s", &file.to_string_lossy())
            .replace("%S", &folder.to_string_lossy())
            .replace("%t", &scratch.to_string_lossy())
    };
    let arguments: Vec<String> = run.arguments.iter().map(expand).collect();
    let output = Command::new(WARPCHECK).args(&arguments).env("NO_COLOR", "1").output()?;
    let Err(problem) = check(run, &output) else { return Ok(()) };

    let command = shlex::try_join(arguments.iter().map(String::as_str))?;
    let out = String::from_utf8_lossy(&output.stdout);
    let err = String::from_utf8_lossy(&output.stderr);
    Err(format!("the RUN of line {}: {problem}\n$ warpcheck {command}\n{out}{err}", run.line).into())
}

fn check(run: &Run, output: &Output) -> Result<(), String> {
    let exit = run.exit.unwrap_or(0);
    if output.status.code() != Some(exit) {
        return Err(format!("{}, not {exit}", output.status));
    }
    matching::check(&run.out, &String::from_utf8_lossy(&output.stdout))
        .map_err(|problem| format!("standard output {problem}"))?;
    matching::check(&run.err, &String::from_utf8_lossy(&output.stderr))
        .map_err(|problem| format!("standard error {problem}"))
}
