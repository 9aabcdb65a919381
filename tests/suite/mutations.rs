//! No damage to an array, a spec or a log makes its reader panic.

use proptest::prelude::*;
use proptest::sample::Index;
use warpcheck::{Array, Bisection, Engine, Report, Source, Spec};

const SPLINTERS: [&[u8]; 16] = [
    b"",
    b"\n",
    b"{",
    b"}",
    b"\"",
    b"'",
    b"@",
    b"#",
    b"x",
    b"=",
    b",",
    b"0",
    b"-",
    b"99999999999",
    b"\xC3\xA9",
    b"\xFF",
];

/// `original` with a few short runs of bytes replaced, and perhaps cut off.
fn mutations(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let edits = prop::collection::vec((any::<Index>(), 0..4usize, prop::sample::select(&SPLINTERS[..])), 1..4);
    (edits, prop::option::weighted(0.2, any::<Index>())).prop_map(move |(edits, end)| {
        let mut bytes = original.clone();
        for (at, length, splinter) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), splinter.iter().copied());
        }
        bytes.truncate(end.map_or(usize::MAX, |end| end.index(bytes.len() + 1)));
        bytes
    })
}

fn of_file(path: &str) -> impl Strategy<Value = Vec<u8>> + use<> {
    mutations(std::fs::read(crate::fixture(path)).unwrap())
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn a_damaged_array_is_read_whole_or_refused(bytes in of_file("cases/v1/in0.npy")) {
        if let Ok(array) = Array::read_npy(&bytes[..], None, 1 << 20) {
            prop_assert_eq!(array.values().count() * array.element().bytes() as usize, array.bytes().len());
        }
    }

    #[test]
    fn a_damaged_spec_has_the_right_count_or_is_refused(bytes in mutations(b"2x2xf16=[1 -2.5][0x3C00 inf]".to_vec())) {
        if let Ok(Spec::Literal(_, shape, values)) = String::from_utf8_lossy(&bytes).parse() {
            prop_assert!(values.len() == 1 || values.len() as u64 == shape.iter().product::<u64>());
        }
    }

    #[test]
    fn a_damaged_log_gets_a_verdict_or_an_error(
        bytes in prop_oneof![of_file("files/bisect/after_passes.mlir"), of_file("files/bisect/dispatches.mlir")],
    ) {
        let log = Source::from_reader("log", &bytes[..], 1 << 20).unwrap();
        let mut report = Report::default();
        match Engine::default().bisect(&log, &Bisection::default(), &mut report) {
            Ok(outcome) => prop_assert!(outcome.to_string().starts_with(&outcome.kernels[0].kernel)),
            Err(error) => prop_assert!(!error.render(false).is_empty()),
        }
        prop_assert!(report.findings.iter().all(|finding| !finding.render(false).is_empty()));
    }
}
