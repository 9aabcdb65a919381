//! Finds which sizes must change together.

use super::probe::{Probe, Prober};

/// With more sizes than this there are too many subsets, and all stay in one group.
const MAX_SIZES: usize = 16;
/// How far a size is moved to test it, in units of its step.
const NUDGE: u64 = 2;

/// Partitions the sizes into sets that can both grow and shrink from `centre` with no new finding, in at most `budget`
/// probes. A test of growth alone would separate an output from its input, since an output that is too large is often
/// harmless.
///
/// The sizes for which it finds no such set form one group.
pub(super) fn independent_groups(prober: &Prober, centre: &[u64], known: &Probe, mut budget: usize) -> Vec<Vec<usize>> {
    let count = prober.unknowns.size_count;
    if count > MAX_SIZES {
        return vec![(0..count).collect()];
    }
    let members = |set: u32| (0..count).filter(|number| set >> number & 1 != 0).collect::<Vec<usize>>();
    let mut sets: Vec<u32> = (1..1 << count).collect();
    sets.sort_by_key(|set| set.count_ones());

    let mut remaining: u32 = (1 << count) - 1;
    let mut groups = Vec::new();
    for set in sets {
        // What remains at the end is a group in any case.
        if set & !remaining != 0 || set == remaining {
            continue;
        }
        if budget == 0 {
            break;
        }
        budget -= 1;
        if can_move(prober, &members(set), centre, known) {
            remaining &= !set;
            groups.push(members(set));
        }
    }
    groups.push(members(remaining));
    groups
}

fn can_move(prober: &Prober, group: &[usize], centre: &[u64], known: &Probe) -> bool {
    let unknowns = prober.unknowns;
    let distance = NUDGE * group.iter().map(|&number| unknowns.step(number)).max().unwrap_or(1);
    let moves: [fn(u64, u64) -> u64; 2] = [u64::saturating_add, u64::saturating_sub];
    moves.into_iter().all(|moved| {
        let mut assignment = centre.to_vec();
        for &number in group {
            assignment[number] = unknowns.nearest(number, moved(centre[number], distance));
        }
        prober.accepts(&assignment, known)
    })
}
