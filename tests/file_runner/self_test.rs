//! Tests of the runner itself: a mistake in a test file, or a wrong output, must not pass.

use crate::directives::parse;
use crate::discovery::test_files;
use crate::matching::{self, Expectation};
use libtest_mimic::Trial;
use std::fs;

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 8] = [
        ("a_missing_or_empty_folder_is_an_error", a_missing_or_empty_folder_is_an_error),
        ("only_inputs_may_be_other_files", only_inputs_may_be_other_files),
        ("directives_belong_to_the_run_before_them", directives_belong_to_the_run_before_them),
        ("a_mistaken_directive_is_an_error", a_mistaken_directive_is_an_error),
        ("only_clean_runs_repeat_on_a_gpu", only_clean_runs_repeat_on_a_gpu),
        ("text_matches_whole_words_and_numbers", text_matches_whole_words_and_numbers),
        ("text_matches_in_order", text_matches_in_order),
        ("a_line_matches_all_of_the_next_line", a_line_matches_all_of_the_next_line),
    ];
    let trial = |(name, test): (&str, fn())| {
        Trial::test(format!("runner::{name}"), move || {
            test();
            Ok(())
        })
    };
    tests.map(trial).into()
}

/// Whether a run with these directives accepts `output` on standard output.
fn accepts(directives: &str, output: &str) -> bool {
    let test = parse(&format!("// RUN: run %s\n{directives}")).unwrap();
    matching::check(&test.runs[0].out, output).is_ok()
}

fn a_missing_or_empty_folder_is_an_error() {
    let root = tempfile::tempdir().unwrap();
    assert!(test_files(&root.path().join("missing")).is_err());
    assert!(test_files(root.path()).is_err());
}

fn only_inputs_may_be_other_files() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("dialect");
    fs::create_dir_all(folder.join("inputs")).unwrap();
    for name in ["test.mlir", "inputs/helper.mlir", "inputs/data.npy"] {
        fs::write(folder.join(name), "").unwrap();
    }
    assert_eq!(test_files(root.path()), Ok(vec![folder.join("test.mlir")]));

    fs::write(folder.join("test.mlri"), "").unwrap();
    assert!(test_files(root.path()).is_err());
}

fn directives_belong_to_the_run_before_them() {
    let text = "// Prose: it may name IREE, or a RUN.
        // RUN: run %s --input '0=2xi32=1 2'
        // OUT: a: b
        // LINE: 3
        // -----// IR Dump After CSE (cse) //----- //
        // RUN: emit %s
        // EXIT: 2
        // ERR: bad";
    let test = parse(text).unwrap();
    let [first, second] = &test.runs[..] else { panic!("{test:?}") };
    assert_eq!(first.line, 2);
    assert_eq!(first.arguments, ["run", "%s", "--input", "0=2xi32=1 2"]);
    assert_eq!(first.exit, None);
    assert_eq!(first.out, [Expectation::Text("a: b".into()), Expectation::NextLine("3".into())]);
    assert_eq!(second.exit, Some(2));
    assert_eq!(second.err, [Expectation::Text("bad".into())]);
    assert!(!test.sim_only);
    assert!(parse("// RUN: run %s\n// SIM-ONLY: it is slow").unwrap().sim_only);
}

fn a_mistaken_directive_is_an_error() {
    let mistakes = [
        "// OUTT: 1",
        "// CHECK-NEXT: 1",
        "// SIM_ONLY: it is slow",
        "// Out: 1",
        "// OUT 1",
        "// OUT : 1",
        "// OUT:",
        "//OUT: 1",
        "/// OUT: 1",
        "vector.print %x : i32 // OUT: 1",
        "// EXIT: one",
        "// RUN: run 'unclosed",
    ];
    for mistake in mistakes {
        let error = parse(&format!("// RUN: run %s\n{mistake}")).expect_err(mistake);
        assert!(error.starts_with("line 2: "), "{mistake}: {error}");
    }
    assert!(parse("// RUN: run %s\n// EXIT: 1\n// EXIT: 2").is_err());
    assert!(parse("// OUT: 1\n// RUN: run %s").is_err());
    assert!(parse("// A file with no directive.").is_err());
}

fn only_clean_runs_repeat_on_a_gpu() {
    let run = |text: &str| parse(&format!("// RUN: {text}")).unwrap().runs.remove(0);
    assert!(run("run %s").repeated_on_gpu().unwrap().needs_gpu());
    for text in ["run %s\n// EXIT: 1", "run %s --backend sim", "emit %s", "compare %s %s"] {
        assert!(!run(text).needs_gpu(), "{text}");
        assert!(run(text).repeated_on_gpu().is_none(), "{text}");
    }
    assert!(run("compare %s --block 4").needs_gpu());
}

fn text_matches_whole_words_and_numbers() {
    for output in ["4", "( 1, 4 )", "it is 4.", "a.mlir:4:2", "42 -4 4"] {
        assert!(accepts("// OUT: 4", output), "{output}");
    }
    for output in ["42", "24", "4.5", "0.4", "-4", "4e-05", "1e+4", "1e-4", "0x4", "4,096", "i4"] {
        assert!(!accepts("// OUT: 4", output), "{output}");
    }
    assert!(!accepts("// OUT: sum 4", "sum 42"));
    assert!(!accepts("// OUT: 4, 5", "-4, 5"));
    assert!(!accepts("// OUT: inf", "-inf"));
    assert!(!accepts("// OUT: signed", "unsigned"));
    assert!(accepts("// OUT: -4", "≥ -4"));
    assert!(accepts("// OUT: 1 1", "11 1 1"));
}

fn text_matches_in_order() {
    assert!(accepts("// OUT: 1\n// OUT: 2", "1 3\n2"));
    assert!(!accepts("// OUT: 1\n// OUT: 2", "2 1"));
    assert!(!accepts("// OUT: 1\n// OUT: 1", "1"));
}

fn a_line_matches_all_of_the_next_line() {
    assert!(accepts("// LINE: 1\n// LINE: 2", "1\n  2 \n"));
    assert!(accepts("// OUT: sums\n// LINE: 2", "the sums are\n2"));
    assert!(!accepts("// LINE: 1\n// LINE: 2", "1\n3\n2\n"));
    assert!(!accepts("// LINE: 1", "( 1, 2 )\n"));
    assert!(!accepts("// LINE: 1\n// LINE: 1", "1\n"));
}
