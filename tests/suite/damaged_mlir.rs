//! No damage to a kernel makes its parser or its lowering panic.

use proptest::prelude::*;
use proptest::sample::Index;
use std::sync::LazyLock;
use warpcheck_mlir::{Limits, Module, Options};

/// Every file test, so that each new op's test also puts it to this one.
static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let entries = |folder| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries(crate::fixture("files")).flat_map(entries).collect();
    paths.sort();
    paths.into_iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect()
});

const EXTREMES: [&str; 8] = ["", "0", "-1", "3", "?", "65", "9223372036854775807", "é"];

/// Splits a text into numbers, names and single marks.
fn tokens(text: &str) -> Vec<&[u8]> {
    let in_name = |c: u8| c.is_ascii_alphabetic() && c != b'x' || b"%_.".contains(&c);
    let together = |a: &u8, b: &u8| in_name(*a) && in_name(*b) || a.is_ascii_digit() && b.is_ascii_digit();
    text.as_bytes().chunk_by(together).collect()
}

/// Lowers each function of `text`. An error must point into the text.
fn lower_all(text: &str) {
    let check = |error: warpcheck_ir::Error| {
        assert!(
            error.labels.iter().all(|label| text.get(label.span.start as usize..label.span.end as usize).is_some())
        );
    };
    let Ok(module) = Module::parse_within(text, Limits { lowered_size: 1 << 16, ..Limits::default() }).map_err(check)
    else {
        return;
    };
    for function in module.functions(None).into_iter().map(|function| Some(function.name)) {
        let options = Options { function, grid: Some([2, 1, 1]), block: Some([64, 1, 1]), ..Options::default() };
        module.lower(&options).err().into_iter().for_each(check);
    }
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    /// Changing every use of a token alike keeps types consistent, and so reaches the lowering.
    #[test]
    fn a_changed_token_gives_a_program_or_an_error(
        [file, at, donor]: [Index; 3],
        extreme in prop::option::of(prop::sample::select(&EXTREMES[..])),
        everywhere: bool,
    ) {
        let mut tokens = tokens(file.get(&TEXTS[..]).as_str());
        let (at, new) = (at.index(tokens.len()), extreme.map_or(*donor.get(&tokens), str::as_bytes));
        let old = std::mem::replace(&mut tokens[at], new);
        tokens.iter_mut().filter(|token| everywhere && **token == old).for_each(|token| *token = new);
        lower_all(&String::from_utf8_lossy(&tokens.concat()));
    }

    #[test]
    fn a_cut_off_text_gives_a_program_or_an_error([file, end]: [Index; 2]) {
        let text = file.get(&TEXTS[..]).as_str();
        lower_all(&text[..text.floor_char_boundary(end.index(text.len()))]);
    }
}

#[test]
fn llvm_ir_can_be_cut_off_anywhere() {
    for file in ["data.ll", "origins.ll", "typed_pointers.ll"] {
        let text = std::fs::read_to_string(crate::fixture("files/llvm_ir").join(file)).unwrap();
        for (end, _) in text.char_indices() {
            lower_all(&text[..end]);
        }
    }
}
