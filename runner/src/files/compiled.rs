//! Recognises what compilers write besides IR text, and says what to pass instead.

use crate::diagnostic::{Error, Result};
use std::path::Path;

/// The extensions of the binaries and the assembly that IREE and LLVM dump beside the IR.
const EXTENSIONS: [&str; 12] =
    ["hsaco", "cubin", "vmfb", "spv", "spvasm", "rocmasm", "ptx", "s", "o", "so", "bc", "mlirbc"];
/// How the first statement of AMD's, NVIDIA's or SPIR-V's assembly begins.
const ASSEMBLY_STARTS: [&str; 8] =
    [".amdgcn_target", ".amdhsa", ".text", ".section", ".file", ".globl", ".version", "OpCapability"];

const EARLIER_STAGE: &str = "pass the IR that it was made from: `clang -S -emit-llvm` writes LLVM's, \
    `iree-compile --compile-to=executable-targets` writes \
    the whole program, and `--iree-hal-dump-executable-sources-to=DIR` each kernel";

/// Whether its name says that it is compiled code.
pub(super) fn is_compiled_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

pub(super) fn refuse_binary(bytes: &[u8]) -> Result<()> {
    let what = match bytes {
        [b'M', b'L', 0xEF, b'R', ..] => {
            let hint = "print it as text first: `mlir-opt FILE` or `iree-opt FILE`";
            return Err(Error::invalid("it is MLIR bytecode, and warpcheck reads text").hint(hint));
        }
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            let hint = "print it as text first: `llvm-dis FILE`, or `clang -S -emit-llvm`";
            return Err(Error::invalid("it is LLVM bitcode, and warpcheck reads text").hint(hint));
        }
        [0x7F, b'E', b'L', b'F', ..] => "machine code, such as an .hsaco or a .cubin",
        _ if bytes.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") => "a bundle of machine code",
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => "a SPIR-V binary",
        [b'P', b'K', 3, 4, ..] => "a zip archive, as IREE's .vmfb is",
        // A flatbuffer's identifier follows its size and the offset of its root.
        [_, _, _, _, _, _, 0, 0, b'I', b'R', b'E', b'E', ..] => "IREE's .vmfb",
        _ => return Ok(()),
    };
    Err(not_mlir(what))
}

pub(super) fn refuse_assembly(text: &str) -> Result<()> {
    let is_statement = |line: &&str| !line.is_empty() && !line.starts_with(';') && !line.starts_with("//");
    let first = text.lines().map(str::trim).find(is_statement).unwrap_or_default();
    if ASSEMBLY_STARTS.iter().any(|start| first.starts_with(start)) { Err(not_mlir("assembly")) } else { Ok(()) }
}

fn not_mlir(what: &str) -> Error {
    Error::invalid(format!("it is {what}, and warpcheck reads MLIR and LLVM IR")).hint(EARLIER_STAGE)
}
