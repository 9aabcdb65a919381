//! Runs the file tests under `tests/files`: MLIR files with directives in their comments.
//!
//! | directive | meaning |
//! |---|---|
//! | `// RUN: arguments` | starts a run of warpcheck, quoted as in a shell; `%s` is the file, `%S` its folder, `%t` a scratch folder |
//! | `// EXIT: n` | its exit status, by default 0 |
//! | `// OUT: text`, `// ERR: text` | text that must appear on that stream, after the text before it |
//! | `// SIM-ONLY: reason` | no run of this file is repeated with `--backend gpu`, as a clean `run` otherwise is |
//!
//! Runs on a GPU are ignored where there is no adapter, unless `WARPCHECK_REQUIRE_GPU=1` is set.

use libtest_mimic::{Arguments, Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

const WARPCHECK: &str = env!("CARGO_BIN_EXE_warpcheck");

static HAS_GPU: LazyLock<bool> = LazyLock::new(|| {
    std::env::var_os("WARPCHECK_REQUIRE_GPU").is_some_and(|value| value == "1")
        || Command::new(WARPCHECK).arg("devices").output().is_ok_and(|output| output.status.success())
});

#[derive(Clone, Default)]
struct Run {
    line: usize,
    arguments: Vec<String>,
    exit: i32,
    out: Vec<String>,
    err: Vec<String>,
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/files");
    let mut trials = Vec::new();
    for path in files_under(&root) {
        let name = path.strip_prefix(&root).expect("it was found there").display().to_string();
        let text = String::from_utf8_lossy(&fs::read(&path).expect("test files are readable")).into_owned();
        let (on_gpu, on_sim): (Vec<Run>, Vec<Run>) = match parse(&text) {
            Ok(runs) => runs.into_iter().partition(Run::needs_gpu),
            Err(message) => {
                trials.push(Trial::test(name, || Err(message.into())));
                continue;
            }
        };
        let repeats = on_sim.iter().filter(|_| !text.contains("// SIM-ONLY:")).filter_map(Run::on_gpu);
        let on_gpu: Vec<Run> = on_gpu.into_iter().chain(repeats).collect();
        for (backend, runs) in [("sim", on_sim), ("gpu", on_gpu)].into_iter().filter(|(_, runs)| !runs.is_empty()) {
            let path = path.clone();
            let trial = Trial::test(format!("{backend}::{name}"), move || {
                let scratch = tempfile::tempdir()?;
                runs.iter().try_for_each(|run| run.check(&path, scratch.path()))
            });
            trials.push(trial.with_ignored_flag(backend == "gpu" && !*HAS_GPU));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The tests in a folder and those below it. A folder named `inputs` holds files for tests to use.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let tests = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "mlir" => vec![path],
        _ if path.ends_with("inputs") => Vec::new(),
        _ => files_under(&path),
    };
    paths.into_iter().flat_map(tests).collect()
}

fn parse(text: &str) -> Result<Vec<Run>, String> {
    let mut runs: Vec<Run> = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        let Some((directive, rest)) = content.trim().strip_prefix("// ").and_then(|c| c.split_once(':')) else {
            continue;
        };
        let malformed = || format!("line {line}: this {directive} is malformed, or has no RUN before it");
        match (directive, runs.last_mut()) {
            ("RUN", _) => {
                runs.push(Run { line, arguments: shlex::split(rest).ok_or_else(malformed)?, ..Run::default() })
            }
            ("EXIT", Some(run)) => run.exit = rest.trim().parse().map_err(|_| malformed())?,
            ("OUT", Some(run)) => run.out.push(rest.trim().to_owned()),
            ("ERR", Some(run)) => run.err.push(rest.trim().to_owned()),
            ("EXIT" | "OUT" | "ERR", None) => return Err(malformed()),
            _ => {}
        }
    }
    if runs.is_empty() { Err("the file has no RUN line".to_owned()) } else { Ok(runs) }
}

impl Run {
    fn needs_gpu(&self) -> bool {
        let words = self.arguments.join(" ").replace("--backend=", "--backend ");
        let files = self.arguments.iter().skip(1).take_while(|word| !word.starts_with('-')).count();
        words.contains("--backend gpu") || words.starts_with("compare ") && files == 1
    }

    fn on_gpu(&self) -> Option<Run> {
        let chooses = self.arguments.iter().any(|word| word.starts_with("--backend"));
        let repeats = self.exit == 0 && self.arguments.first()? == "run" && !chooses;
        repeats.then(|| Run { arguments: [&self.arguments[..], &["--backend=gpu".into()]].concat(), ..self.clone() })
    }

    fn check(&self, file: &Path, scratch: &Path) -> Result<(), Failed> {
        let places = [("%s", file), ("%S", file.parent().expect("a file has a folder")), ("%t", scratch)];
        let expand = |word: &String| {
            places.iter().fold(word.clone(), |word, (mark, path)| word.replace(mark, &path.to_string_lossy()))
        };
        let arguments: Vec<String> = self.arguments.iter().map(expand).collect();
        let output = Command::new(WARPCHECK).args(&arguments).env("NO_COLOR", "1").output()?;
        let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));

        let status = (output.status.code() != Some(self.exit)).then(|| format!("{}, not {}", output.status, self.exit));
        let Some(problem) = status.or(missing("OUT", &self.out, &out)).or(missing("ERR", &self.err, &err)) else {
            return Ok(());
        };
        let command = shlex::try_join(arguments.iter().map(String::as_str))?;
        Err(format!("line {}: {problem}\n$ warpcheck {command}\n{out}{err}", self.line).into())
    }
}

fn missing(stream: &str, wanted: &[String], mut text: &str) -> Option<String> {
    let absent = wanted.iter().find(|piece| text.split_once(piece.as_str()).map(|(_, rest)| text = rest).is_none())?;
    Some(format!("{stream} lacks `{absent}`"))
}
