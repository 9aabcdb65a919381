//! What a file test cannot say about the command: its streams, its report and the files that it leaves.

use crate::fixture;
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub const ANSWER: &str = "func.func @main() -> i32 {\n  %x = arith.constant 42 : i32\n  return %x : i32\n}\n";

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpcheck"));
    command.current_dir(folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.spawn().unwrap();
    // It may fail before it reads.
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

/// Runs it in a folder of its own, and reads its report.
pub fn warpcheck(arguments: &[&str], input: &[u8]) -> (Output, Value) {
    let folder = tempfile::tempdir().unwrap();
    let output = feed(command(folder.path(), arguments).args(["--report", "report.json"]), input);
    (output, serde_json::from_slice(&fs::read(folder.path().join("report.json")).unwrap()).unwrap())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn reads_text_as_people_save_it() {
    let (head, tail) = ANSWER.as_bytes().split_at(20);
    let zstd = |bytes| ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    let mut xz = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    xz.write_all(ANSWER.as_bytes()).unwrap();
    let forms = [
        ANSWER.replace('\n', "\r\n").into_bytes(),
        format!("// A comment.\n{ANSWER}").replace('\n', "\r").into_bytes(),
        format!("\u{feff}{ANSWER}").into_bytes(),
        format!("\u{feff}{ANSWER}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Run:\n```sh\nmlir-opt a.mlir\n```\non:\n```mlir\n{ANSWER}```\nand it crashes.").into_bytes(),
        format!("// -----// IR Dump After CSE (cse) //----- //\n{ANSWER}").into_bytes(),
        format!("\u{1b}[1m{ANSWER}\u{1b}[0m").into_bytes(),
        [gzip(head), gzip(tail)].concat(),
        [zstd(head), zstd(tail)].concat(),
        xz.finish().unwrap(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(String::from_utf8_lossy(&warpcheck(&["run", "-"], form).0.stdout), "42\n", "form {index}");
    }
}

#[test]
fn the_size_limit_counts_decompressed_text() {
    let (output, report) = warpcheck(&["run", "--max-file-size=64K"], &gzip(&[b' '; 1 << 20]));
    assert_eq!(output.status.code(), Some(3));
    assert!(report["error"]["message"].as_str().unwrap().contains("--max-file-size"));
}

#[test]
fn the_report_is_written_whatever_the_exit_status() {
    let (output, report) = warpcheck(&["run"], ANSWER.as_bytes());
    assert_eq!(
        (output.status.code(), &report["error"], &report["runs"][0]["backend"]),
        (Some(0), &Value::Null, &"sim".into())
    );

    let (output, report) = warpcheck(&["run", "--expect=ret0=i32=41"], ANSWER.as_bytes());
    assert_eq!((output.status.code(), &report["findings"][0]["kind"]), (Some(1), &"mismatch".into()));

    let (output, report) =
        warpcheck(&["run"], format!("```mlir\n{}```", ANSWER.replace("return %x", "return %y")).as_bytes());
    let place = &report["error"]["locations"][0];
    assert_eq!((output.status.code(), &place["file"], &place["line"]), (Some(2), &"<stdin>".into(), &4.into()));

    let (output, report) = warpcheck(&["run", "--no-such-flag"], b"");
    assert_eq!(output.status.code(), Some(2));
    assert!(report["error"]["message"].as_str().unwrap().contains("--no-such-flag"));
}

#[test]
fn a_kernels_control_characters_stay_text() {
    let text =
        "func.func @main() {\n  %no = arith.constant false\n  cf.assert %no, \"\\1B[2J\" // \u{7} \u{9b}\n  return\n}";
    let output =
        feed(command(Path::new("."), &["run"]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"), text.as_bytes());
    let err = String::from_utf8(output.stderr).unwrap();
    assert!(err.contains("\\u{1b}[2J") && err.contains("// ? ??") && err.contains('\u{1b}'), "{err}");
    assert!(!err.contains("\u{1b}[2J") && !err.contains('\u{9b}'));

    let output =
        feed(command(Path::new("."), &["run"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), text.as_bytes());
    assert!(!output.stderr.contains(&0x1B));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = feed(command(Path::new("."), &["run"]).stdout(writer), ANSWER.as_bytes());
    assert_eq!(output.status.code(), Some(0));
    let only_verdict = "note: ran main on no particular chip; the checks found nothing\n";
    assert_eq!(String::from_utf8_lossy(&output.stderr), only_verdict);
}

#[test]
fn a_run_that_fails_leaves_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.npy"), "mine").unwrap();
    for arguments in [["--output=ret0=@out.npy", "--input=0=i32=1"], ["--output=ret0=@out.npy", "--save=."]] {
        let output = feed(command(folder.path(), &["run"]).args(arguments), ANSWER.as_bytes());
        assert_eq!(output.status.code(), Some(2));
        assert_eq!(fs::read_to_string(folder.path().join("out.npy")).unwrap(), "mine");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

/// The folders under `tests/cases` are never edited: a new version of the format adds one.
#[test]
fn cases_of_every_version_still_run() {
    for case in fs::read_dir(fixture("cases")).unwrap() {
        let (output, _) = warpcheck(&["run", case.unwrap().path().to_str().unwrap()], b"");
        assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(String::from_utf8_lossy(&output.stdout).contains("4xf32=0.5 1 1.5 2"));
    }
}

#[test]
fn a_case_that_cannot_be_trusted_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (json, status, says) in
        [(r#"{"version": 3, "grid": "new"}"#, 3, "newer"), (r#"{"inputs": {"0": "../a.npy"}}"#, 2, "outside")]
    {
        fs::write(folder.path().join("case.json"), json).unwrap();
        let (output, report) = warpcheck(&["run", folder.path().to_str().unwrap()], b"");
        assert_eq!(output.status.code(), Some(status));
        assert!(report["error"]["message"].as_str().unwrap().contains(says));
    }
}

#[test]
fn compiled_code_is_refused_with_what_to_pass_instead() {
    let files: [(&[u8], &str); 7] = [
        (b"\x7FELF\x02\x01", "machine code"),
        (b"\x03\x02\x23\x07\x00", "SPIR-V binary"),
        (b"PK\x03\x04\x2D", ".vmfb"),
        (b"\x10\x20\x00\x00\x08\x00\x00\x00IREE", ".vmfb"),
        (b"BC\xC0\xDE", "bitcode"),
        (b"; A comment.\n\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n", "assembly"),
        (b"//\n// Generated\n\n.version 8.0\n.target sm_80\n", "assembly"),
    ];
    for (bytes, what) in files {
        let (output, report) = warpcheck(&["run"], bytes);
        let message = report["error"]["message"].as_str().unwrap();
        let remedy = if what == "bitcode" { "llvm-dis" } else { "--compile-to=executable-targets" };
        assert!(message.contains(what) && message.contains(remedy), "{message}");
        assert_eq!(output.status.code(), Some(2));
    }
}

#[test]
fn a_folder_stands_for_its_mlir_files_and_cases() {
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("dump");
    fs::create_dir_all(dump.join("inner")).unwrap();
    fs::write(dump.join("a.mlir"), ANSWER).unwrap();
    fs::write(dump.join("a.hsaco"), b"\x7FELF").unwrap();
    fs::write(dump.join("inner/b.mlir.gz"), gzip(ANSWER.as_bytes())).unwrap();
    feed(&mut command(folder.path(), &["run", "--save=dump/saved"]), ANSWER.as_bytes());

    let output = feed(&mut command(folder.path(), &["run", "dump", "--report=-"]), b"");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let files: Vec<&str> =
        report["kernels"].as_array().unwrap().iter().map(|it| it["file"].as_str().unwrap()).collect();
    assert_eq!(files, ["dump/a.mlir", "dump/inner/b.mlir.gz", "dump/saved/kernel.mlir"]);
    assert!(report["notes"][0].as_str().unwrap().contains("1 file of compiled code, such as dump/a.hsaco"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("3 kernels: 3 clean"));

    fs::write(dump.join("broken.mlir"), "func.func @").unwrap();
    let output = feed(&mut command(folder.path(), &["run", "dump"]), b"");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stdout).contains("4 kernels: 3 clean, 0 with findings, 1 could not run"));
}

#[test]
fn a_saved_bisection_replays_the_guilty_pass() {
    let folder = tempfile::tempdir().unwrap();
    let log = fixture("../examples/row_sum.log");
    feed(&mut command(folder.path(), &["bisect", log.to_str().unwrap(), "--save", "bug"]), b"");
    let read = |name| fs::read_to_string(folder.path().join("bug").join(name)).unwrap();
    let script = read("replay.sh");
    assert!(script.contains("mlir-opt"), "{script}");
    assert!(script.contains("'--pass-pipeline=builtin.module(func.func(convert-affine-for-to-gpu))' before.mlir"));
    assert!(read("before.mlir").contains("affine.for") && !read("before.mlir").contains("gpu.launch"));
}
