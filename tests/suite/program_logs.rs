//! `bisect` follows IREE's whole program, and then each kernel as the host calls it.

use crate::command_line::{command, feed};
use std::fs;
use warpcheck::{BisectOutcome, Bisection, Engine, FindingKind, Report, Role, Source};

const LAYOUT: &str = "layout(<constants = 2, bindings = [#hal.pipeline.binding<storage_buffer>, #hal.pipeline.binding<storage_buffer>]>)";

/// The program before there are dispatches. It drops the first element, and applies `op` to each other and itself.
fn on_tensors(op: &str) -> String {
    format!(
        "util.func public @main(%x: tensor<?xi32>) -> tensor<?xi32> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %long = tensor.dim %x, %c0 : tensor<?xi32>
  %short = arith.subi %long, %c1 : index
  %tail = tensor.extract_slice %x[1] [%short] [1] : tensor<?xi32> to tensor<?xi32>
  %y = arith.{op} %tail, %tail : tensor<?xi32>
  util.return %y : tensor<?xi32>
}}"
    )
}

/// Its kernel is in bounds only if the first push constant is above the second.
fn kernel(op: &str) -> String {
    format!(
        "func.func @tail() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = hal.interface.constant.load {LAYOUT} ordinal(0) : i32
  %second = hal.interface.constant.load {LAYOUT} ordinal(1) : i32
  %long = arith.index_castui %first : i32 to index
  %short = arith.index_castui %second : i32 to index
  %x = hal.interface.binding.subspan {LAYOUT} binding(0) offset(%c0) : memref<?xi32>{{%long}}
  %y = hal.interface.binding.subspan {LAYOUT} binding(1) offset(%c0) : memref<?xi32>{{%short}}
  scf.for %i = %c0 to %short step %c1 {{
    %next = arith.addi %i, %c1 : index
    %value = memref.load %x[%next] : memref<?xi32>
    %result = arith.{op} %value, %value : i32
    memref.store %result, %y[%i] : memref<?xi32>
  }}
  return
}}"
    )
}

fn executable(op: &str) -> String {
    let export = format!(
        "hal.executable.export public @tail ordinal(0) {LAYOUT} count(%device: !hal.device) -> (index, index, index) {{
  %c1 = arith.constant 1 : index
  hal.return %c1, %c1, %c1 : index, index, index
}} attributes {{workgroup_size = [1 : index, 1 : index, 1 : index]}}"
    );
    let variant = "hal.executable.variant public @rocm target(<\"rocm\", \"rocm-hsaco-fb\">)";
    nest("hal.executable private @kernels", &[nest(variant, &[export, nest("builtin.module", &[kernel(op)])])])
}

/// The host code at the `stream` stage. It passes `count` as the number of elements to compute.
fn host(count: &str) -> String {
    format!(
        "util.func public @main(%view: !hal.buffer_view) -> !hal.buffer_view {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i8
  %long = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
  %short = arith.subi %long, %c1 : index
  %too_few = arith.subi %short, %c1 : index
  %in_size = arith.muli %long, %c4 : index
  %out_size = arith.muli %short, %c4 : index
  %first = arith.index_castui %long : index to i32
  %second = arith.index_castui {count} : index to i32
  %in = stream.tensor.import %view : !hal.buffer_view -> tensor<?xi32>{{%long}} in !stream.resource<external>{{%in_size}}
  %out = stream.resource.alloc uninitialized : !stream.resource<external>{{%out_size}}
  %done = stream.cmd.execute with(%in as %x: !stream.resource<external>{{%in_size}}, %out as %y: !stream.resource<external>{{%out_size}}) {{
    stream.cmd.fill %zero, %y[%c0 for %out_size] : i8 -> !stream.resource<external>{{%out_size}}
    stream.cmd.dispatch @kernels::@rocm::@tail(%first, %second : i32, i32) {{
      ro %x[%c0 for %in_size] : !stream.resource<external>{{%in_size}},
      rw %y[%c0 for %out_size] : !stream.resource<external>{{%out_size}}
    }}
  }} => !stream.timepoint
  %ready = stream.timepoint.await %done => %out : !stream.resource<external>{{%out_size}}
  %result = stream.tensor.export %ready : tensor<?xi32>{{%short}} in !stream.resource<external>{{%out_size}} -> !hal.buffer_view
  util.return %result : !hal.buffer_view
}}"
    )
}

/// An op with a region, indented as MLIR prints it.
fn nest(header: &str, members: &[String]) -> String {
    let lines = members.iter().flat_map(|member| member.lines());
    format!("{header} {{\n{}}}", lines.map(|line| format!("  {line}\n")).collect::<String>())
}

/// What each stage computes. All are right by default.
struct Stages {
    fused: &'static str,
    count: &'static str,
    lowered: &'static str,
}

const RIGHT: Stages = Stages { fused: "addi", count: "%short", lowered: "addi" };

impl Stages {
    /// Each dump, with its pass and the name that `--mlir-print-ir-tree-dir` would give its file.
    fn dumps(&self) -> Vec<(&'static str, &'static str, String)> {
        let Stages { fused, count, lowered } = *self;
        let lowered = if fused == "addi" { lowered } else { fused };
        let calls_hal = "util.func public @main() {\n  hal.device.queue.flush\n  util.return\n}".to_owned();
        vec![
            ("Imports", "8_imports", nest("module", &[on_tensors("addi")])),
            ("Fuses", "main/8_0_fuses", on_tensors(fused)),
            ("FixesInterfaces", "9_fixes", nest("module", &[executable(fused), host("%short")])),
            ("PacksOperands", "10_packs", nest("module", &[executable(fused), host(count)])),
            ("Lowers", "kernels/rocm/module/tail/10_0_0_0_0_lowers", kernel(lowered)),
            ("Translates", "kernels/10_1_translates", executable(lowered)),
            ("ConvertsToHal", "11_converts", nest("module", &[calls_hal])),
        ]
    }

    fn bisect(&self) -> (BisectOutcome, Report) {
        let log: String = self.dumps().iter().map(|(pass, _, text)| with_banner(pass, text)).collect();
        let mut report = Report::default();
        let outcome = Engine::default().bisect(&Source::new("log", log), &Bisection::default(), &mut report).unwrap();
        (outcome, report)
    }
}

fn with_banner(pass: &str, text: &str) -> String {
    format!("// -----// IR Dump After {pass} (pass) //----- //\n{text}\n\n")
}

#[test]
fn a_kernel_gets_the_push_constants_that_the_host_passes() {
    let (outcome, report) = RIGHT.bisect();
    assert_eq!(report.exit_status(), 0, "{outcome}");
    let [program, kernel] = &outcome.kernels[..] else { panic!("{outcome}") };
    assert_eq!(program.role, Role::Program);
    assert_eq!(program.last_checked.as_ref().unwrap().pass, "Translates");
    assert_eq!(kernel.passed_constants, Some(vec![67, 66]));
    assert!(outcome.notes().contains(&"not checked: IREE's HAL and VM host code, and LLVM's back end".to_owned()));
}

#[test]
fn a_fault_before_there_are_dispatches_is_found_in_a_dump_of_one_function() {
    let (outcome, report) = Stages { fused: "muli", ..RIGHT }.bisect();
    assert_eq!(report.details["first_bad"]["pass"], "Fuses", "{outcome}");
    assert!(outcome.kernels[1].first_bad.is_none());
}

#[test]
fn a_fault_in_the_host_code_is_found() {
    let (outcome, report) = Stages { count: "%too_few", ..RIGHT }.bisect();
    assert_eq!(report.details["first_bad"]["pass"], "PacksOperands", "{outcome}");
}

#[test]
fn a_fault_in_a_kernel_is_reported_once() {
    let (outcome, report) = Stages { lowered: "muli", ..RIGHT }.bisect();
    assert_eq!(report.details["first_bad"]["pass"], "Lowers", "{outcome}");
    assert_eq!(outcome.kernels[0].wrong_through.as_deref(), Some("tail"));
    let [finding] = &report.findings[..] else { panic!("{:?}", report.findings) };
    assert_eq!(finding.kind, FindingKind::Mismatch);
    assert_eq!(finding.kernel, "tail");
}

#[test]
fn a_folder_of_dumps_is_read_in_the_order_of_its_counters() {
    let folder = tempfile::tempdir().unwrap();
    for (pass, name, text) in (Stages { count: "%too_few", ..RIGHT }).dumps() {
        let path = folder.path().join(format!("tree/{name}.mlir"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, with_banner(pass, &text)).unwrap();
    }
    let output = feed(&mut command(folder.path(), &["bisect", "tree", "--save=bug"]), b"");
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("wrong after PacksOperands (tree/10_packs.mlir), and right after FixesInterfaces"), "{text}");

    let replay = |case| feed(&mut command(folder.path(), &["run", case]), b"").status.code();
    assert_eq!(replay("bug/program-0-main/good"), Some(0));
    assert_eq!(replay("bug/program-0-main/bad"), Some(1));
}

/// A log in which each of `ops` is a pass's version of a kernel with a million threads, of which the first does all.
fn bisect_huge(ops: &[&str]) -> BisectOutcome {
    let huge = |text: String, padding: usize| {
        let last = 300 + padding;
        let mut guard = "%thread = gpu.thread_id x\n%group = hal.interface.workgroup.id[0] : index\n".to_owned();
        guard += "%id0 = arith.addi %thread, %group : index\n";
        for n in 0..last {
            guard += &format!("%id{} = arith.addi %id{n}, %id0 : index\n", n + 1);
        }
        guard += &format!("%is_first = arith.cmpi eq, %id{last}, %c0 : index\n");
        guard += "%end = arith.select %is_first, %short, %c0 : index\n";
        let indented = guard.replace('\n', "\n            ");
        text.replace("scf.for %i = %c0 to %short", &format!("{indented}scf.for %i = %c0 to %end"))
            .replace("hal.return %c1,", "%many = arith.constant 4096 : index\n        hal.return %many,")
            .replace("workgroup_size = [1 :", "workgroup_size = [256 :")
    };
    let mut log = with_banner("Imports", &nest("module", &[on_tensors("addi")]));
    log += &with_banner("FixesInterfaces", &huge(nest("module", &[executable("addi"), host("%short")]), 0));
    for (number, op) in ops.iter().enumerate() {
        log += &with_banner(&format!("Lowers{number}"), &huge(kernel(op), number + 1));
    }
    log += &with_banner("Translates", &huge(executable(ops[ops.len() - 1]), ops.len()));
    Engine::default().bisect(&Source::new("log", log), &Bisection::default(), &mut Report::default()).unwrap()
}

#[test]
fn a_huge_kernel_is_searched_by_its_wrong_numbers() {
    let ops = [&["muli", "addi", "subi"][..], &["muli"; 12]].concat();
    let outcome = bisect_huge(&ops);
    let [program, kernel] = &outcome.kernels[..] else { panic!("{outcome}") };
    assert_eq!(program.last_checked.as_ref().unwrap().pass, "FixesInterfaces", "{outcome}");
    assert_eq!(kernel.first_bad.as_ref().unwrap().pass, "Lowers2", "{outcome}");
    assert!(kernel.bisected && kernel.ran < ops.len() - 4, "{outcome}");
}

#[test]
fn a_program_whose_huge_kernel_is_right_is_followed_to_its_end() {
    let outcome = bisect_huge(&["addi"]);
    assert_eq!(outcome.kernels[0].last_checked.as_ref().unwrap().pass, "Translates", "{outcome}");
    assert!(outcome.kernels.iter().all(|verdict| verdict.ran > 0 && verdict.first_bad.is_none()), "{outcome}");
}
