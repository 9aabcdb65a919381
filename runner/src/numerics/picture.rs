//! Shows where in an array the wrong elements lie.

const MAX_ROWS: usize = 16;
const MAX_COLUMNS: usize = 64;

/// Draws an array of `shape`, with all but its last dimension down the side, and says what bounds the wrong part.
pub(super) fn draw(shape: &[u64], is_wrong: impl Fn(usize) -> bool) -> String {
    let sizes: Vec<usize> = shape.iter().map(|&size| size as usize).collect();
    let count: usize = sizes.iter().product();
    let columns = sizes.iter().rfind(|&&size| size > 1).copied().unwrap_or(1);
    let rows = count / columns;
    // Cells of a power of two line up with a kernel's tiles.
    let height = rows.div_ceil(MAX_ROWS).next_power_of_two();
    let width = columns.div_ceil(MAX_COLUMNS).next_power_of_two();

    let mut wrong = vec![vec![0; columns.div_ceil(width)]; rows.div_ceil(height)];
    let mut least = vec![usize::MAX; sizes.len()];
    let mut greatest = vec![0; sizes.len()];
    for index in (0..count).filter(|&index| is_wrong(index)) {
        wrong[index / columns / height][index % columns / width] += 1;
        let mut rest = index;
        for (axis, size) in sizes.iter().enumerate().rev() {
            least[axis] = least[axis].min(rest % size);
            greatest[axis] = greatest[axis].max(rest % size);
            rest /= size;
        }
    }

    let range = |(least, greatest): (&usize, &usize)| {
        if least == greatest { least.to_string() } else { format!("{least}..={greatest}") }
    };
    let ranges: Vec<String> = least.iter().zip(&greatest).map(range).collect();
    let mut text = format!("they lie in [{}]", ranges.join(", "));
    text += &match (height, width) {
        (1, 1) => "; # is wrong".to_owned(),
        _ => format!("; a cell is {height}x{width} elements, # all wrong, + some"),
    };
    for (row, cells) in wrong.iter().enumerate() {
        text += &format!("\n{:>1$} ", row * height, rows.to_string().len());
        text.extend(cells.iter().enumerate().map(|(column, &wrong)| match wrong {
            0 => '.',
            _ if wrong == height.min(rows - row * height) * width.min(columns - column * width) => '#',
            _ => '+',
        }));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_edge_shows_as_an_edge() {
        let text = super::draw(&[2, 130], |index| index % 130 >= 127);
        let row = format!("{}+#", ".".repeat(31));
        let legend = "they lie in [0..=1, 127..=129]; a cell is 1x4 elements, # all wrong, + some";
        assert_eq!(text, format!("{legend}\n0 {row}\n1 {row}"));
    }
}
