//! The page of dialects lists every op of the table, and a file test uses each. `WARPCHECK_BLESS=1` rewrites the list.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use walkdir::WalkDir;
use warpcheck_mlir::{Module, op_names};

const HEADER: &str = "| dialect | ops |\n|---|---|\n";

#[test]
fn the_page_lists_every_op() {
    let mut dialects: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (dialect, name) in op_names().filter_map(|name| name.split_once('.')) {
        dialects.entry(dialect).or_default().insert(format!("`{name}`"));
    }
    let row = |(dialect, names)| format!("| `{dialect}` | {} |\n", Vec::from_iter(names).join(" "));
    let table: String = dialects.into_iter().map(row).collect();

    let path = crate::fixture("../docs/dialects.md");
    let page = fs::read_to_string(&path).unwrap();
    let (prose, listed) = page.split_once(HEADER).unwrap();
    if std::env::var_os("WARPCHECK_BLESS").is_some() {
        fs::write(path, [prose, HEADER, &table].concat()).unwrap();
    } else {
        assert!(listed == table, "docs/dialects.md is out of date: run this test with WARPCHECK_BLESS=1");
    }
}

/// The listed ops that `text` holds. Its parts are read one by one, since some tests hold a part that does not parse.
fn ops_in(text: &str) -> BTreeSet<&'static str> {
    let modules = text.split("// -----\n").filter_map(|part| Module::parse(part).ok());
    modules.flat_map(|module| module.used_op_names()).collect()
}

/// A family such as `rocdl.mfma.*` counts as used if any of its members is.
#[test]
fn every_op_is_in_a_file_test() {
    let mut untested: BTreeSet<&str> = op_names().collect();
    for entry in WalkDir::new(crate::fixture("files")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "mlir") {
            let used = ops_in(&String::from_utf8_lossy(&fs::read(path).unwrap()));
            untested.retain(|name| !used.contains(name));
        }
    }
    assert!(untested.is_empty(), "no test under tests/files uses these {} ops: {untested:?}", untested.len());
}

#[test]
fn a_mention_of_an_op_is_not_a_use() {
    let text = r#"
        // %0 = math.sin %x : f32
        func.func @math.cos(%x: f32) attributes {note = "math.tan", math.log} {
          %1 = math.exp2 %x : f32
          %2 = "math.absf"(%x) : (f32) -> f32
          return
        }"#;
    assert_eq!(ops_in(text), BTreeSet::from(["func.func", "func.return", "math.absf", "math.exp2"]));
}
