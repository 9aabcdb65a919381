//! Reads textual LLVM IR into the tree, as the ops of MLIR's `llvm` dialect, with phis as block arguments.
//!
//! Each constant becomes an op of its own, with an empty [`Operation::extent`]. A function or a global that cannot be
//! read becomes an unreadable op, so that only a run that needs it fails.
//!
//! [`Operation::extent`]: crate::syntax::Operation::extent

mod attributes;
mod body;
mod call;
mod constants;
mod index;
mod instructions;
mod metadata;
mod module;
mod numbers;
mod reader;
mod scanner;
mod types;

pub use module::parse;

/// How the lines that only LLVM IR has begin.
const FIRST_WORDS: [&str; 7] =
    ["source_filename ", "target datalayout", "target triple", "define ", "declare ", "module asm", "attributes #"];

/// Whether `text` is LLVM IR, and not MLIR. Its first line that is no comment decides.
pub fn is_llvm_ir(text: &str) -> bool {
    let is_blank = |line: &&str| line.is_empty() || line.starts_with("//") || line.starts_with("/*");
    let Some(first) = text.lines().map(str::trim_start).find(|line| !is_blank(line)) else { return false };
    let defines_type = first.starts_with('%') && first.contains(" = type ");
    first.starts_with([';', '@', '$']) || defines_type || FIRST_WORDS.iter().any(|word| first.starts_with(word))
}
