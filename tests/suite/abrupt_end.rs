//! Long work shows its progress in a log, and an interrupt or a lack of memory ends it tidily.

use crate::command_line::{command, feed};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

const ENDLESS_LOG: &str = "// -----// IR Dump After First (first) //----- //
func.func @main() -> index {
  %c1 = arith.constant 1 : index
  %end = arith.constant 0x1000000000000 : index
  %sum = scf.for %i = %c1 to %end step %c1 iter_args(%total = %c1) -> index {
    %next = arith.xori %total, %i : index
    scf.yield %next : index
  }
  return %sum : index
}
";

#[test]
fn an_interrupt_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dump.log"), ENDLESS_LOG).unwrap();
    let mut child = command(folder.path(), &["bisect", "dump.log", "--save", "bug"]).spawn().unwrap();
    let progress = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(progress.starts_with("still running dumps after"), "{progress}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "there is a draft");

    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_reported() {
    // Lowering splits each vector into scalars, which would take gigabytes.
    let vectors = (0..2000).map(|n| format!("%v{} = arith.addf %v{n}, %v{n} : vector<65536xf32>\n", n + 1));
    let body: String = vectors.collect();
    let text = format!(
        "func.func @main(%v0: vector<65536xf32>) -> vector<65536xf32> {{\n{body}return %v2000 : vector<65536xf32>\n}}"
    );
    let script = "ulimit -v 300000 && exec \"$0\" run --threads=1 --max-lowered-size=1G --report=-";
    let mut limited = Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_warpcheck")]).env("RUST_BACKTRACE", "0");
    let output = feed(limited.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), text.as_bytes());
    assert_eq!(output.status.code(), Some(3), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["error"]["message"].as_str().unwrap().starts_with("out of memory"), "{report}");
}
