//! `--known` excuses the findings of an earlier report, and no others.

use crate::command_line::{command, feed};
use serde_json::Value;
use std::fs;

/// A kernel that is launched by `main`, with a store past the end for each of `values`.
fn program(kernel: &str, values: &[&str]) -> String {
    let store =
        |value: &&str| format!("{value} = arith.constant 1 : i32\nmemref.store {value}, %m[%i] : memref<1xi32>\n");
    let stores: String = values.iter().map(store).collect();
    format!(
        "func.func @main(%m: memref<1xi32>) {{
          %c1 = arith.constant 1 : index
          gpu.launch_func @device::@{kernel} blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<1xi32>)
          return
        }}
        gpu.module @device {{
          gpu.func @{kernel}(%m: memref<1xi32>) kernel {{
            %i = gpu.block_dim x
            {stores}
            gpu.return
          }}
        }}"
    )
}

/// The exit status and the report of `later`, with the report of `earlier` as known.
fn run_after(earlier: &str, later: &str) -> (Option<i32>, Value) {
    let folder = tempfile::tempdir().unwrap();
    let first = feed(&mut command(folder.path(), &["run", "--report", "-"]), earlier.as_bytes());
    assert_eq!(first.status.code(), Some(1));
    fs::write(folder.path().join("known.json"), first.stdout).unwrap();
    let second = feed(&mut command(folder.path(), &["run", "--known=known.json", "--report=-"]), later.as_bytes());
    (second.status.code(), serde_json::from_slice(&second.stdout).unwrap())
}

#[test]
fn a_finding_stays_known_when_lines_move_and_values_are_renumbered() {
    let (status, report) = run_after(&program("first", &["%1"]), &format!("\n\n{}", program("first", &["%27"])));
    assert_eq!(status, Some(0));
    assert_eq!(report["findings"][0]["kernel"], "first");
    assert_eq!(report["findings"][0]["known"], true);
}

#[test]
fn a_second_finding_that_looks_alike_is_new() {
    let (status, report) = run_after(&program("first", &["%1"]), &program("first", &["%1", "%2"]));
    assert_eq!(status, Some(1));
    assert_eq!(report["findings"][0]["known"], true);
    assert_eq!(report["findings"][1]["known"], Value::Null);
}

#[test]
fn the_same_finding_in_another_kernel_is_new() {
    assert_eq!(run_after(&program("first", &["%1"]), &program("second", &["%1"])).0, Some(1));
}

#[test]
fn a_known_finding_does_not_hide_a_kernel_that_cannot_run() {
    let earlier = program("first", &["%1"]);
    let later = format!("{earlier}\n// -----\nfunc.func @other() {{\n  exotic.op\n  return\n}}");
    assert_eq!(run_after(&earlier, &later).0, Some(3));
}
