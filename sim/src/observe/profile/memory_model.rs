//! What one subgroup's request costs on a chip. `docs/profile.md` has the rules and their sources.

use super::{BankAccess, Traffic};
use warpcheck_ir::{Generation, Space, Target, Vendor};

/// The most bytes that one lane moves in one request.
pub const WIDEST_ACCESS: u32 = 16;
/// To move all of a request by a multiple of this changes none of its counts.
pub const ADDRESS_PERIOD: i64 = 256;
const BANK_BYTES: u64 = 4;

pub struct Request<'a> {
    /// Each active lane of the subgroup, with the offset of its first byte.
    pub lanes: &'a [(usize, u64)],
    /// For each lane.
    pub bytes: u32,
    pub writes: bool,
    /// Whether it is of a kind that no source covers, such as an atomic.
    pub is_unusual: bool,
}

/// Which lanes workgroup memory serves together.
#[derive(Clone, Copy)]
enum Groups {
    /// This many consecutive lanes.
    Runs(usize),
    /// The group of each run of four among 32 lanes. The next 32 form further groups in the same way.
    Quads([usize; 8]),
}

const FOUR_CROSSED_GROUPS: Groups = Groups::Quads([0, 1, 2, 3, 1, 0, 3, 2]);
const TWO_CROSSED_GROUPS: Groups = Groups::Quads([0, 1, 1, 0, 1, 0, 0, 1]);

impl Groups {
    fn of(self, lane: usize) -> usize {
        match self {
            Groups::Runs(length) => lane / length,
            Groups::Quads(groups) => lane / 32 * groups.len() + groups[lane % 32 / 4],
        }
    }
}

struct BankRule {
    banks: u64,
    groups: Groups,
    is_confirmed: bool,
}

pub struct MemoryModel {
    generation: Generation,
    vendor: Vendor,
    has_usual_subgroups: bool,
}

impl MemoryModel {
    pub fn new(target: &Target, subgroup_size: usize) -> MemoryModel {
        let has_usual_subgroups = subgroup_size == target.subgroup_sizes[0] as usize;
        MemoryModel { generation: target.generation, vendor: target.vendor, has_usual_subgroups }
    }

    pub fn count(&self, space: Space, request: &Request, traffic: &mut Traffic) {
        traffic.requests += 1;
        traffic.is_estimate |= request.is_unusual;
        if space == Space::Global { self.count_lines(request, traffic) } else { self.count_passes(request, traffic) }
    }

    fn count_lines(&self, request: &Request, traffic: &mut Traffic) {
        use Generation::*;
        let (line, is_confirmed) = match self.generation {
            Vega | Cdna1 | Cdna2 => (64, true),
            Cdna3 | Cdna4 => (128, true),
            _ if self.vendor == Vendor::Amd => (128, false),
            _ => (32, true),
        };
        let mut starts: Vec<u64> = request.lanes.iter().map(|&(_, start)| start).collect();
        starts.sort_unstable();
        let mut distinct_bytes = 0;
        // The ends of the bytes and of the lines that have been counted so far.
        let mut end_byte = 0;
        let mut end_line = 0;
        for start in starts {
            let end = start + u64::from(request.bytes);
            distinct_bytes += end - start.max(end_byte);
            traffic.transactions += end.div_ceil(line) - (start / line).max(end_line);
            end_byte = end;
            end_line = end.div_ceil(line);
        }
        traffic.ideal += distinct_bytes.div_ceil(line);
        traffic.is_estimate |= !is_confirmed;
    }

    /// A group takes as many passes as its busiest bank has distinct words.
    fn count_passes(&self, request: &Request, traffic: &mut Traffic) {
        let BankRule { banks, groups, is_confirmed } = self.bank_rule(request);
        let bytes = u64::from(request.bytes);
        let mut accesses = Vec::new();
        for &(lane, start) in request.lanes {
            for word in start / BANK_BYTES..(start + bytes).div_ceil(BANK_BYTES) {
                accesses.push(BankAccess { bank: word % banks, row: word / banks, lane });
            }
        }
        accesses.sort_unstable_by_key(|access| (groups.of(access.lane), *access));
        for group in accesses.chunk_by(|a, b| groups.of(a.lane) == groups.of(b.lane)) {
            let by_bank = group.chunk_by(|a, b| a.bank == b.bank);
            let passes = by_bank.map(|bank| bank.chunk_by(|a, b| a.row == b.row).count()).max().unwrap_or(0) as u64;
            traffic.transactions += passes;
            traffic.ideal += 1;
            traffic.note_conflict(passes, group);
        }
        // A compiler may split an access that is not aligned to its size.
        let is_natural = bytes.is_power_of_two() && request.lanes.iter().all(|(_, start)| start % bytes == 0);
        traffic.is_estimate |= !(is_confirmed && is_natural && self.has_usual_subgroups);
    }

    fn bank_rule(&self, request: &Request) -> BankRule {
        use Generation::*;
        let width = request.bytes.next_power_of_two().max(BANK_BYTES as u32);
        let has_wide_banks = matches!(self.generation, Cdna4 | Gfx125) && (!request.writes || width == 4);
        let banks = if has_wide_banks { 64 } else { 32 };
        let is_wide_read = width == 16 && !request.writes;
        let groups = match self.generation {
            Cdna3 | Rdna3 if is_wide_read => FOUR_CROSSED_GROUPS,
            Cdna4 if is_wide_read => TWO_CROSSED_GROUPS,
            // As many lanes as the banks can serve at once.
            _ => Groups::Runs((banks * BANK_BYTES) as usize / width as usize),
        };
        let is_confirmed = match self.generation {
            _ if self.vendor == Vendor::Nvidia => true,
            _ if request.bytes < 4 => false,
            Cdna3 => !request.writes || width != 8,
            Cdna4 => !request.writes || width == 8,
            Rdna3 | Rdna4 => !request.writes,
            _ => false,
        };
        BankRule { banks, groups, is_confirmed }
    }
}
