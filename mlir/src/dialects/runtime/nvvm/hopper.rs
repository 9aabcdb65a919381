//! The PTX instructions that the `llvm.nvvm` intrinsics on mbarriers, bulk copies and tensor maps stand for.

use crate::dialects::prelude::*;
use crate::dialects::ptx::Source;

/// The opcode of the intrinsic `name`. Its `sources` are put in the order that PTX has.
pub fn instruction(b: &Builder, name: &str, sources: &mut Vec<Source>) -> Option<String> {
    // An intrinsic's name has dots in the place of most underscores.
    const WORDS: [&str; 7] =
        ["expect_tx", "complete_tx", "arrive_drop", "test_wait", "try_wait", "commit_group", "wait_group"];
    let name = WORDS.iter().fold(name.to_owned(), |name, word| name.replace(&word.replace('_', "."), word));
    let parts: Vec<&str> = name.split('.').collect();
    match parts[..] {
        ["cp", "async", "bulk", "tensor", direction @ ("g2s" | "s2g" | "reduce"), ref rest @ ..] => {
            tensor_copy(b, direction, rest, sources)
        }
        ["cp", "async", "bulk", "global", "to", "shared", space] if sources.len() > 4 => {
            let multicast = if space == "cluster" && is_set(b, sources.get(6)?) { ".multicast" } else { "" };
            sources[1..4].rotate_left(1);
            Some(format!("cp.async.bulk.shared.global{multicast}"))
        }
        ["cp", "async", "bulk", "shared", "cta", "to", "global"] => Some("cp.async.bulk.global.shared".into()),
        ["cp", "async", "bulk", "shared" | "global", ..] => None,
        ["cp", "async", "bulk" | "mbarrier", ..] | ["mbarrier" | "wgmma" | "setmaxnreg", ..] => Some(name),
        ["tensormap", "replace", ref field @ .., _pointer_type] => {
            Some(format!("tensormap.replace.tile.{}", field.join("_")))
        }
        _ => None,
    }
}

fn is_set(b: &Builder, flag: &Source) -> bool {
    !matches!(flag, Source::Values(values) if values.iter().all(|&value| b.as_constant(value) == Some(0)))
}

/// The operands are the tile, a load's mbarrier, the map, the coordinates, and then hints and flags.
fn tensor_copy(b: &Builder, direction: &str, parts: &[&str], sources: &mut Vec<Source>) -> Option<String> {
    let [modifiers @ .., "tile", rank] = parts else { return None };
    let rank: usize = rank.strip_suffix('d')?.parse().ok()?;
    let is_load = direction == "g2s";
    let (&[.., Source::Pointer(map, _)], rest) = sources.split_at_checked(if is_load { 3 } else { 2 })? else {
        return None;
    };
    let (coordinates, flags) = rest.split_at_checked(rank)?;
    let coordinate = |source: &Source| if let Source::Values(values) = source { values.first().copied() } else { None };
    let map = Source::Pointer(map, coordinates.iter().map(coordinate).collect::<Option<_>>()?);
    let tile = sources[0].clone();
    if is_load {
        let multicast = if modifiers.is_empty() && is_set(b, flags.get(2)?) { ".multicast" } else { "" };
        *sources = vec![tile, map, sources[1].clone()];
        return Some(format!("cp.async.bulk.tensor.shared.global{multicast}"));
    }
    *sources = vec![map, tile];
    Some([&["cp.async.bulk.tensor.global.shared"], modifiers].concat().join("."))
}
