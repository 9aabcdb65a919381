//! WGSL expressions for arithmetic on indices and words.

/// `base + constant`, as a `u32` that can stand as an operand.
pub fn plus(base: &str, constant: u32) -> String {
    if constant == 0 { base.to_owned() } else { format!("({base} + {constant}u)") }
}

/// The `bits` bits of `word` from `position` up.
pub fn bit_field(word: &str, position: u32, bits: u32) -> String {
    let shifted = if position == 0 { word.to_owned() } else { format!("({word} >> {position}u)") };
    if position + bits == 32 { shifted } else { format!("{shifted} & {:#X}u", (1u32 << bits) - 1) }
}

/// A formula that gives `table[index / step % table.len()]`.
///
/// Most tables are linear in the bits of their index: each set bit adds its own weight to the first entry. Those become
/// arithmetic, and the rest an array.
pub fn lookup(table: &[u32], index: &str, step: u32) -> String {
    let bits = table.len().next_power_of_two().ilog2();
    let weight = |bit: u32| table[1 << bit].wrapping_sub(table[0]);
    let linear = |i: usize| (0..bits).filter(|bit| (i >> bit) & 1 == 1).map(weight).fold(table[0], u32::wrapping_add);
    let divided = |by: u32| if by == 1 { index.to_owned() } else { format!("{index} / {by}u") };
    if (0..table.len()).any(|i| linear(i) != table[i]) {
        let entries: Vec<_> = table.iter().map(|entry| format!("{entry}u")).collect();
        return format!("array({})[{} % {}u]", entries.join(", "), divided(step), table.len());
    }
    // Adjacent bits whose weights double make one term.
    let weighted_bits: Vec<u32> = (0..bits).filter(|&bit| weight(bit) != 0).collect();
    let runs = weighted_bits.chunk_by(|&low, &high| high == low + 1 && weight(high) == weight(low).wrapping_mul(2));
    let mut terms: Vec<_> =
        runs.map(|run| format!("{} % {}u * {}u", divided(step << run[0]), 1 << run.len(), weight(run[0]))).collect();
    if table[0] != 0 || terms.is_empty() {
        terms.push(format!("{}u", table[0]));
    }
    terms.join(" + ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_becomes_arithmetic_where_its_bits_add_up() {
        assert_eq!(lookup(&[3, 8, 13, 18, 3, 8, 13, 18], "i", 1), "i % 4u * 5u + 3u");
        assert_eq!(lookup(&[0, 0, 7], "i", 64), "i / 128u % 2u * 7u");
        assert_eq!(lookup(&[0, 1, 2, 9], "i", 2), "array(0u, 1u, 2u, 9u)[i / 2u % 4u]");
    }
}
