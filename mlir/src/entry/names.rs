//! The names that a user may call a C++ function by.

use cpp_demangle::DemangleOptions;

/// The name with its namespaces and template arguments, and without its parameters. Any other name is left as it is.
pub fn demangled(name: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| name.to_owned())
}

/// The least [`distance`] of a name of which the wanted text is just a substring.
pub const PART_OF_NAME: u8 = 3;

/// How well `wanted` fits the function `name`, if it does. Less is better.
pub fn distance(wanted: &str, name: &str) -> Option<u8> {
    let without_spaces = |text: &str| text.replace(' ', "");
    let wanted = without_spaces(wanted.split_once('(').map_or(wanted, |(name, _)| name));
    let full = without_spaces(&demangled(name));
    let plain = full.split('<').next().unwrap_or(&full);
    let is_suffix = |name: &str| name.strip_suffix(&wanted).is_some_and(|scope| scope.ends_with("::"));
    let best_first = [
        full == wanted,
        plain == wanted,
        is_suffix(&full) || is_suffix(plain),
        full.contains(&wanted),
        name.contains(&wanted),
    ];
    best_first.iter().position(|&fits| fits).map(|position| position as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closer_spellings_fit_better() {
        let name = "_ZN4blas6matmulILi16EfEEvPKT0_S3_PS1_iii";
        assert_eq!(demangled(name), "blas::matmul<16, float>");
        let distances =
            ["blas::matmul<16,float>", "blas::matmul", "matmul", "tmul", "gemm"].map(|it| distance(it, name));
        assert_eq!(distances, [Some(0), Some(1), Some(2), Some(3), None]);
    }
}
