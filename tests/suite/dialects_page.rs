//! The page of dialects lists the ops that the table has. `WARPCHECK_BLESS=1` rewrites that list.

use std::collections::{BTreeMap, BTreeSet};

const HEADER: &str = "| dialect | ops |\n|---|---|\n";

#[test]
fn the_page_lists_every_op() {
    let mut dialects: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (dialect, name) in warpcheck_mlir::op_names().filter_map(|name| name.split_once('.')) {
        dialects.entry(dialect).or_default().insert(format!("`{name}`"));
    }
    let row = |(dialect, names)| format!("| `{dialect}` | {} |\n", Vec::from_iter(names).join(" "));
    let table: String = dialects.into_iter().map(row).collect();

    let path = crate::fixture("../docs/dialects.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (prose, listed) = page.split_once(HEADER).unwrap();
    if std::env::var_os("WARPCHECK_BLESS").is_some() {
        std::fs::write(path, [prose, HEADER, &table].concat()).unwrap();
    } else {
        assert!(listed == table, "docs/dialects.md is out of date: run this test with WARPCHECK_BLESS=1");
    }
}
