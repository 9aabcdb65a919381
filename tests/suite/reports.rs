//! The text of each kind of finding.

use warpcheck::{Engine, Kernel, Launch, Run, Source};

#[test]
fn each_kind_says_who_did_what_and_where() {
    let text = std::fs::read_to_string(crate::fixture("../examples/faults.mlir")).unwrap();
    for function in ["race", "divergence", "bounds", "unwritten", "division", "hang", "assertion"] {
        let launch = Launch { function: Some(function.into()), block: Some([4, 1, 1]), ..Launch::default() };
        let kernel = Kernel::new(Source::new("faults.mlir", &text), &launch).unwrap();
        let findings = Engine::default().run(&kernel, &Run::default()).unwrap().findings;
        insta::assert_snapshot!(function, findings.iter().map(|finding| finding.render(false)).collect::<String>());
    }
}
