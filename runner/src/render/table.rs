//! Columns of text.

/// The first column is set to the left, and the others to the right.
pub fn table<Row: AsRef<[String]>>(head: &[impl AsRef<str>], rows: impl IntoIterator<Item = Row>) -> String {
    let mut lines: Vec<Vec<String>> = vec![head.iter().map(|cell| cell.as_ref().to_owned()).collect()];
    lines.extend(rows.into_iter().map(|row| row.as_ref().to_vec()));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..head.len()).map(width).collect();
    let mut text = String::new();
    for line in &lines {
        let rest: String = line.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        text += format!("{:<1$}{rest}", line[0], widths[0]).trim_end();
        text.push('\n');
    }
    text
}
