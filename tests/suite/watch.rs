//! `--watch` shows the values of the user's SSA names, and changes nothing else.

use crate::command_line::warpcheck;

/// Each thread takes a ticket, and then counts up from its id in a vector.
const KERNEL: &str = "gpu.module @m {
  gpu.func @count(%tickets: memref<i32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %one = arith.constant 1 : i32
    %step = arith.constant dense<[1, 10]> : vector<2xindex>
    %id = gpu.thread_id x
    %ticket = memref.atomic_rmw addi %one, %tickets[] : (i32, memref<i32>) -> i32
    %start = vector.broadcast %id : index to vector<2xindex>
    %end = scf.for %i = %c0 to %c2 step %c1 iter_args(%v = %start) -> vector<2xindex> {
      %next = arith.addi %v, %step : vector<2xindex>
      scf.yield %next : vector<2xindex>
    }
    gpu.return
  }
}";

/// The exit status, and the lines of output that are about watched values.
fn watch(flags: &[&str]) -> (Option<i32>, Vec<String>) {
    let arguments = [&["run", "--grid=2", "--block=4", "--input=0=i32=0"], flags].concat();
    let (output, _) = warpcheck(&arguments, KERNEL.as_bytes());
    let text = String::from_utf8(output.stdout).unwrap();
    (output.status.code(), text.lines().filter(|line| !line.starts_with("%tickets")).map(str::to_owned).collect())
}

#[test]
fn a_name_shows_each_turn_of_one_thread() {
    let (status, lines) = watch(&["--watch=%next", "--thread=3", "--workgroup=1"]);
    assert_eq!(status, Some(0));
    let place = "line 12, workgroup (1, 0, 0), thread (3, 0, 0)";
    assert_eq!(lines, [format!("{place}, turn 0: %next = [4, 13]"), format!("{place}, turn 1: %next = [5, 23]")]);
}

#[test]
fn a_workgroup_sees_what_the_others_wrote() {
    let (_, lines) = watch(&["--watch=9", "--thread=0", "--workgroup=1"]);
    assert_eq!(lines, ["line 9, workgroup (1, 0, 0), thread (0, 0, 0), turn 0: %ticket = 4"]);
}

#[test]
fn threads_that_agree_share_a_line_and_the_output_is_limited() {
    let (_, lines) = watch(&["--watch=%i", "--watch-limit=2"]);
    assert_eq!(lines[1], "line 11, workgroup (0, 0, 0), threads (0, 0, 0) to (3, 0, 0), turn 1: %i = 1");
    assert!(lines.len() == 3 && lines[2].starts_with("and more"), "{lines:?}");
}

#[test]
fn a_target_that_names_no_number_is_an_error() {
    for target in ["%absent", "%tickets", "15", "9999", "next"] {
        assert_eq!(watch(&["--watch", target]).0, Some(2), "{target}");
    }
}
