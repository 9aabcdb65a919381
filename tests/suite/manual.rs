//! The commands in the manual run, and print what it shows.
//!
//! A `sh` block is run if it starts with `warpcheck` or `sed`, and either is in a guide or is followed by a block of
//! output. In that output, `…` stands for any text.

use std::path::{Path, PathBuf};
use std::process::Command;

struct Example<'a> {
    script: &'a str,
    shown: Option<&'a str>,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let parts: Vec<&str> = page.split("```").collect();
    let example = |position: usize| {
        let script = parts[position].strip_prefix("sh\n")?;
        let is_followed = parts.get(position + 1) == Some(&"\n");
        let shown = parts.get(position + 2).filter(|_| is_followed).and_then(|block| block.strip_prefix('\n'));
        ["warpcheck ", "sed "].iter().any(|start| script.starts_with(start)).then_some(Example { script, shown })
    };
    (1..parts.len()).step_by(2).filter_map(example).collect()
}

fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn all_pages(root: &Path) -> Vec<PathBuf> {
    [".", "docs", "docs/guides", "examples/miscompiles"].iter().flat_map(|it| pages_in(&root.join(it))).collect()
}

/// Runs `script` in `folder`, and returns all that it prints.
fn run(script: &str, folder: &Path) -> String {
    let script = format!("warpcheck() {{ \"$WARPCHECK\" \"$@\"; }}\nexec 2>&1\n{script}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).env("WARPCHECK", env!("CARGO_BIN_EXE_warpcheck")).current_dir(folder);
    let output = shell.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{script}\n{printed}");
    printed
}

#[test]
fn commands_print_what_is_shown() {
    let root = crate::fixture("..");
    for path in all_pages(&root) {
        let folder = tempfile::tempdir().unwrap();
        for shared in ["examples", "tests"] {
            std::os::unix::fs::symlink(root.join(shared), folder.path().join(shared)).unwrap();
        }
        let page = std::fs::read_to_string(&path).unwrap();
        let is_guide = path.parent().unwrap().ends_with("guides");
        for Example { script, shown } in examples(&page).into_iter().filter(|it| is_guide || it.shown.is_some()) {
            let printed = run(script, folder.path());
            let mut rest = printed.as_str();
            for piece in shown.unwrap_or_default().split(['\n', '…']) {
                let found = rest.split_once(piece);
                rest = found.unwrap_or_else(|| panic!("{} shows `{piece}` for\n{script}\n{printed}", path.display())).1;
            }
        }
    }
}

#[test]
fn links_lead_to_files() {
    for path in all_pages(&crate::fixture("..")) {
        let page = std::fs::read_to_string(&path).unwrap();
        for target in page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let leads_somewhere = target.contains("://") || path.parent().unwrap().join(target).exists();
            assert!(leads_somewhere, "{} links to {target}", path.display());
        }
    }
}
