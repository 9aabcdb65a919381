//! Imports point one way. Each crate's `lib.rs` lists its modules in layers, and this holds the code to that list.

use crate::fixture;
use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

#[test]
fn each_module_imports_only_from_lower_layers() {
    let mut faults = Vec::new();
    for name in ["sim", "mlir", "shaders", "runner"] {
        let source = fixture("..").join(name).join("src");
        let root = read_to_string(source.join("lib.rs")).unwrap();
        let layers = layers(&root);
        assert!(layers.len() >= 5, "{name} lists no layers");
        for file in rust_files(&source) {
            let top = file.strip_prefix(&source).unwrap().iter().next().unwrap();
            let module = Path::new(top).file_stem().unwrap().to_str().unwrap();
            if ["lib", "bin"].contains(&module) {
                continue;
            }
            let layer = layers.get(module).unwrap_or_else(|| panic!("{name}'s lib.rs gives {module} no layer"));
            for imported in names_after_crate(&read_to_string(&file).unwrap()) {
                let imported = exporter(&root, &imported).unwrap_or(&imported);
                if imported != module && layers.get(imported).is_some_and(|other| other >= layer) {
                    faults.push(format!("{} imports {imported}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn imports_are_found_in_groups_and_in_paths() {
    let text = "use crate::{a::{X, Y}, b};\n/// [`crate::c`]\nfn f() { crate::d::g() }\n#[cfg(test)]\nuse crate::e;";
    assert_eq!(names_after_crate(text), ["a", "b", "d"]);
}

/// The layer of each module, from the rows of a table or a numbered list in the crate's documentation.
fn layers(root: &str) -> BTreeMap<&str, usize> {
    let rows = root.lines().filter_map(|line| {
        let row = line.strip_prefix("//! ")?.trim_start_matches(|c: char| c.is_ascii_digit());
        let names = row.strip_prefix("| ").or_else(|| row.strip_prefix(". "))?;
        names.split(['|', ':']).next()
    });
    let mut layers = BTreeMap::new();
    for (layer, names) in rows.enumerate() {
        layers.extend(names.split('`').skip(1).step_by(2).map(|name| (name, layer)));
    }
    layers
}

/// The module that the crate's root takes this name from.
fn exporter<'a>(root: &'a str, name: &str) -> Option<&'a str> {
    root.split("pub use ").skip(1).find_map(|rest| {
        let (module, names) = rest.split(';').next()?.split_once("::")?;
        names.split(|c| !is_word(c)).any(|exported| exported == name).then_some(module)
    })
}

/// The first segment of each path that starts at the crate's root, outside comments and tests.
fn names_after_crate(text: &str) -> Vec<String> {
    let lines = text.lines().take_while(|line| !line.starts_with("#[cfg(test)]"));
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word = |text: &str| text.trim_start().chars().take_while(|&c| is_word(c)).collect();
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        if !path.starts_with('{') {
            names.push(first_word(path));
            continue;
        }
        let mut depth = 0;
        for (at, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}
