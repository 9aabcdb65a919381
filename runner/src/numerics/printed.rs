//! Compares the text that two runs printed.

use crate::diagnostic::Finding;

/// The finding if `got` differs from `want` by more than the order of its lines, its addresses, and the last digits of
/// numbers that are not integers. `precision` is the relative error allowed in those.
pub(crate) fn printed_mismatch(got: &str, want: &str, precision: f64, kernel: &str, against: &str) -> Option<Finding> {
    let mut got: Vec<&str> = got.lines().collect();
    let mut want: Vec<&str> = want.lines().collect();
    let first_difference = |got: &[&str], want: &[&str]| {
        let alike =
            |index: &usize| got.get(*index).zip(want.get(*index)).is_some_and(|(a, b)| is_alike(a, b, precision));
        (0..got.len().max(want.len())).find(|index| !alike(index))
    };
    let index = first_difference(&got, &want)?;
    let quoted = |lines: &[&str]| lines.get(index).map_or("missing".into(), |line| format!("`{line}`"));
    let got_line = quoted(&got);
    let want_line = quoted(&want);
    // Threads print in no fixed order.
    got.sort_unstable();
    want.sort_unstable();
    let differs_in_any_order = first_difference(&got, &want).is_some();
    if !differs_in_any_order {
        return None;
    }
    let mut finding = Finding::mismatch(format!("the printed text differs from {against}"), kernel);
    finding.notes.push(format!("line {} is {got_line}, and should be {want_line}", index + 1));
    Some(finding)
}

/// The words of a line, without the address that `printMemref` shows.
fn words(line: &str) -> Vec<&str> {
    let words: Vec<&str> =
        line.split(|c: char| c.is_whitespace() || ",:=()[]".contains(c)).filter(|word| !word.is_empty()).collect();
    let is_address = |index: usize| index > 0 && words[index - 1] == "base@";
    (0..words.len()).filter(|&index| !is_address(index)).map(|index| words[index]).collect()
}

fn is_alike(got: &str, want: &str, precision: f64) -> bool {
    let got = words(got);
    let want = words(want);
    let fraction =
        |word: &str| word.parse::<f64>().ok().filter(|number| number.is_finite() && word.contains(['.', 'e']));
    let scale = want.iter().filter_map(|word| fraction(word)).fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let near = |(a, b): (&&str, &&str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(x), Ok(y)) if fraction(a).or(fraction(b)).is_some() => {
            (x - y).abs() <= precision * scale.max(y.abs()) && y.is_finite()
        }
        (Ok(x), Ok(y)) if x.is_nan() => y.is_nan(),
        _ => a == b,
    };
    got.len() == want.len() && got.iter().zip(&want).all(near)
}

#[cfg(test)]
mod tests {
    fn differs(got: &str, want: &str) -> bool {
        super::printed_mismatch(got, want, 1e-5, "", "").is_some()
    }

    #[test]
    fn only_what_matters_differs() {
        assert!(!differs("b 2\na 1.000001\n", "a 1\nb 2\n"));
        assert!(!differs("Memref base@ = 0x10 rank = 1", "Memref base@ = 0x20 rank = 1"));
        assert!(differs("1000001", "1000000"));
        assert!(differs("( 1.5, 2.5 )", "( 1.5, 2.6 )"));
        assert!(differs("1.5", "inf"));
        assert!(differs("a\n", "a\na\n"));
    }
}
