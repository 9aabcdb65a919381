//! A mismatch points first at the op that is wrong. Each test breaks one line of a right kernel.

use crate::fixture;
use std::fs::read_to_string;
use warpcheck::{Comparison, Engine, Finding, FindingKind, Kernel, Launch, Report, Source, Tolerance};

/// The mismatch of a kernel in `tests/explain`, with `right` replaced by `wrong`.
fn mismatch(name: &str, right: &str, wrong: &str) -> Finding {
    let text = read_to_string(fixture(&format!("explain/{name}.mlir"))).unwrap();
    assert_eq!(text.matches(right).count(), 1, "{right}");
    let reference = Kernel::load(fixture(&format!("explain/{name}_reference.mlir"))).unwrap();
    let candidate = Kernel::new(Source::new("kernel.mlir", text.replace(right, wrong)), &Launch::default()).unwrap();
    let mut report = Report::default();
    // By default, a narrowing would count as the kernel's own rounding.
    let tolerance = Tolerance::given(Some(1e-4), Some(1e-4));
    let comparison = Comparison { tolerance, ..Comparison::new(&reference, &candidate) };
    Engine::default().compare(&comparison, &mut report).unwrap();
    report.findings.into_iter().find(|finding| finding.kind == FindingKind::Mismatch).expect("it is wrong")
}

fn is_hedged(finding: &Finding) -> bool {
    finding.notes.iter().any(|note| note.contains("does not single out"))
}

#[track_caller]
fn assert_blames(finding: &Finding, code: &str, words: &str) {
    let first = &finding.locations[0];
    assert!(first.code.contains(code) && first.label.contains(words), "{}", finding.render(false));
}

#[test]
fn a_wrong_global_index_is_the_fault_of_its_load() {
    let finding = mismatch("matmul", "%column = arith.addi %start, %x", "%column = arith.addi %c0, %x");
    assert_blames(&finding, "%fetched = memref.load", "loads %a[0, 0] in place of %a[0, 8]");
    assert!(!is_hedged(&finding));
    assert!(finding.notes[0].contains("through lines 15, 17, 21, 23, 24, 29"), "{:?}", finding.notes);
}

#[test]
fn a_tile_whose_store_and_load_disagree_names_both() {
    let finding = mismatch("matmul", "%fetched, %tile[%y, %x]", "%fetched, %tile[%x, %y]");
    assert_blames(&finding, "%left = memref.load", "in place of %a[");
    assert!(finding.locations[1].code.contains("memref.store %fetched"));
    assert!(is_hedged(&finding));
}

#[test]
fn missing_iterations_are_the_fault_of_a_loop() {
    let finding = mismatch("matmul", "%start = %c0 to", "%start = %c8 to");
    assert_blames(&finding, "scf.for %start", "lacks 8 of its 32 terms");
}

#[test]
fn an_accumulator_that_starts_wrong_is_named() {
    let finding = mismatch("matmul", "constant 0.0", "constant 1.0");
    assert_blames(&finding, "scf.for %start", "the constant 1.0");
}

#[test]
fn a_step_of_another_op_is_named() {
    assert_blames(&mismatch("matmul", "arith.addf", "arith.subf"), "arith.subf", "not a step of a sum");
    assert_blames(&mismatch("softmax", "arith.divf", "arith.mulf"), "%share", "does the opposite");
}

#[test]
fn an_op_that_only_hands_a_factor_on_is_not_named() {
    let wrong = "%nothing = arith.constant 0.0 : f32
                 %same = arith.addf %total, %nothing : f32
                 %share = arith.mulf %weight, %same";
    let finding = mismatch("softmax", "%share = arith.divf %weight, %total", wrong);
    assert_blames(&finding, "%share", "does the opposite");
}

#[test]
fn right_values_in_wrong_places_are_the_fault_of_the_store() {
    let finding = mismatch("matmul", "%out[%y, %x]", "%out[%x, %y]");
    assert_blames(&finding, "memref.store %total", "the right value of [0, 1] to [1, 0]");
}

#[test]
fn a_wrong_op_or_constant_shows_in_the_values() {
    assert_blames(&mismatch("softmax", "math.exp", "math.exp2"), "math.exp2", "line 13 of the reference");
    assert_blames(&mismatch("softmax", "0.125", "0.25"), "%scaled = arith.mulf", "the constant 0.25");
}

#[test]
fn a_repeated_shuffle_offset_names_both_shuffles() {
    let finding = mismatch("softmax", "%half, %c16", "%half, %c8");
    assert_blames(&finding, "%far,", "a second time");
    assert!(finding.locations[1].code.contains("%near,"));
}

#[test]
fn a_cluster_that_is_too_small_is_named() {
    assert_blames(&mismatch("softmax", "size = 8", "size = 4"), "gpu.subgroup_reduce", "lacks 16 of its 32 terms");
}

#[test]
fn a_matrix_instruction_with_a_wrong_operand_is_found_through_atomics() {
    let finding = mismatch("mfma", "%a1 * %b1", "%a1 * %b0");
    assert_blames(&finding, "%second = amdgpu.mfma", "takes %b[");
    assert!(!is_hedged(&finding));
}

#[test]
fn a_needless_narrowing_is_a_candidate() {
    let narrowed = "%narrow = arith.truncf %x : f32 to f8E5M2
        %wide = arith.extf %narrow : f8E5M2 to f32
        %scaled = arith.mulf %wide";
    let finding = mismatch("softmax", "%scaled = arith.mulf %x", narrowed);
    assert_blames(&finding, "arith.truncf", "only rounding differs");
}

#[test]
fn either_load_of_a_term_that_comes_twice_is_a_candidate() {
    let finding = mismatch("mfma", "%k1 = arith.addi %k0, %c4", "%k1 = arith.addi %start, %quarter");
    let is_marked = |code: &str| finding.locations.iter().any(|location| location.code.starts_with(code));
    assert!(is_marked("%a0 =") && is_marked("%a1 ="), "{}", finding.render(false));
    assert!(is_hedged(&finding));
}
