//! Blames the move at which a wrong value took the place of the right one.
//!
//! It walks from the op that used the value back towards its source. A move is at fault if it could have taken the
//! right value, from the same registers, subgroup or workgroup memory, or if the value that it took is right for
//! another use.

use super::evidence::Evidence;
use super::graph::{Kind, Leaf, Move, Node, NodeId};
use super::probes::{access, shuffle};
use super::signature::is_close;
use super::slicer::Field;
use super::suspect::{Stage, Suspect};
use super::traces::{Access, Address, GiveUp, Point, is_load, is_write};
use crate::array::decode;
use crate::numerics::epsilon;
use warpcheck_ir::{Op, Space, Span, Type};

/// How many values that look like the wanted one are sliced, to see whether they are it.
const MAX_LOOKALIKES: usize = 1 << 14;

/// The last node of `path` gives something other than `want`. The op at `user` took that value.
pub fn blame_move(
    evidence: &mut Evidence,
    path: &[NodeId],
    user: usize,
    want: Option<NodeId>,
) -> Result<Suspect, GiveUp> {
    let got = *path.last().expect("a path has a store");
    let source = evidence.got()[got].clone();
    let difference = match want {
        Some(want) => format!("{} in place of {}", evidence.describe_got(got), evidence.describe_want(want)),
        None => format!("{}, which does not belong here", evidence.describe_got(got)),
    };
    if source.is_constant() {
        return Ok(blame_constant(evidence, path, user, want, &difference));
    }
    let fetch_time = evidence.got()[path[path.len() - 2]].at.time;
    let verified = path.iter().position(|&id| evidence.is_verified(id)).unwrap_or(path.len());
    let last = (verified.max(1) - 1).min(path.len() - 2);

    for hop in user.min(last)..=last {
        let node = evidence.got()[path[hop]].clone();
        let source_of_hop = evidence.got()[path[hop + 1]].clone();
        let blame = |evidence: &Evidence, verb: &str, stage| Suspect {
            stage: Some(if hop + 1 == verified { Stage::Certain } else { stage }),
            ..Suspect::at(evidence.got(), &path[..=hop], format!("this {verb} {difference}"))
        };
        let wanted = want.map(|want| WantedValue { want, ty: source_of_hop.ty });
        let is_last = hop == last;
        match node.kind {
            Kind::Move(Move::Load(_)) if source_of_hop.is_leaf() => return Ok(blame(evidence, "loads", Stage::Fetch)),
            Kind::Move(Move::Load(_)) => {
                let store = match wanted {
                    Some(wanted) => wanted.in_memory(evidence, node.at, fetch_time)?,
                    None => None,
                };
                if let Some(store) = store {
                    let reason = "or this stores the right value where that load does not look";
                    return Ok(blame(evidence, "loads", Stage::Exchange).or(store, reason));
                }
                if is_last || source_of_hop.at.group != node.at.group {
                    return Ok(blame(evidence, "loads", Stage::Exchange));
                }
            }
            Kind::Move(Move::Shuffle) => {
                if is_last || !source.is_leaf() || is_in_subgroup(evidence, wanted, node.at)? {
                    return Ok(blame(evidence, "brings", Stage::Exchange));
                }
            }
            Kind::Move(Move::Store(_)) => {
                if is_last || is_in_registers(evidence, wanted, node.at)? {
                    return Ok(blame(evidence, "stores", Stage::Store));
                }
            }
            _ => {
                // The lane that holds an operand of a matrix instruction is not the one that gets the result.
                let holder = Point { lane: source_of_hop.at.lane, ..node.at };
                let may_name_wrong_operand = hop == user && !evidence.is_verified_use(&node, &source_of_hop);
                if is_last || may_name_wrong_operand && is_in_registers(evidence, wanted, holder)? {
                    return Ok(blame(evidence, "takes", Stage::Use));
                }
            }
        }
    }
    unreachable!("the last hop is blamed")
}

/// A constant comes from the last mask or select on its way, or else is an operand as written.
fn blame_constant(
    evidence: &Evidence,
    path: &[NodeId],
    user: usize,
    want: Option<NodeId>,
    difference: &str,
) -> Suspect {
    let graph = evidence.got();
    let source = &graph[path[path.len() - 1]];
    let wants_constant = want.is_some_and(|want| evidence.want()[want].is_constant());
    let is_hop = |node: &Node| matches!(node.kind, Kind::Move(how) if how != Move::Round);
    let last_hop = (user..path.len()).rfind(|&hop| is_hop(&graph[path[hop]])).unwrap_or(user);
    let reason = match source.kind {
        Kind::Leaf(Leaf::Masked) => format!("this is masked off or out of range, and gives {difference}"),
        Kind::Leaf(Leaf::Unwritten) => format!("this loads {difference}"),
        _ => format!("this takes {difference}"),
    };
    let suspect = Suspect::at(graph, &path[..=last_hop], reason);
    if source.kind == Kind::Leaf(Leaf::Unwritten) {
        return suspect.unproven();
    }
    Suspect { stage: (!wants_constant).then_some(Stage::Fetch), ..suspect }
}

/// The right value, as a node of the reference, and the type in which the candidate would hold it.
#[derive(Clone, Copy)]
pub struct WantedValue {
    pub want: NodeId,
    pub ty: Type,
}

impl WantedValue {
    /// The bit positions at which a word seems to hold the value.
    fn positions_in(self, evidence: &Evidence, word: u64, width: u32) -> Vec<u32> {
        let want = evidence.want()[self.want].signature.value;
        let slack = match self.ty {
            Type::Float(format) => 2.0 * epsilon(format) * want.abs(),
            _ => 0.0,
        };
        let looks_right = |position: &u32| {
            let value = decode(self.ty, word >> position & self.ty.mask());
            is_close(value, want) || (value - want).abs() <= slack
        };
        (0..width / self.ty.bits()).map(|field| field * self.ty.bits()).filter(looks_right).collect()
    }

    /// Of these writes, those that seem to store the value, the latest first, each with the address at which it does.
    pub fn lookalikes<'w>(self, evidence: &Evidence, writes: &'w [Access]) -> Vec<(&'w Access, Address)> {
        let mut lookalikes = Vec::new();
        for write in writes.iter().filter(|write| matches!(write.inst.op, Op::Store { .. })) {
            let width = write.value_bytes * 8;
            for index in 0..write.count {
                let word = evidence.candidate.traces.value(write.at, access::FIRST_VALUE + index as usize);
                let positions = self.positions_in(evidence, word, width as u32);
                lookalikes.extend(positions.into_iter().map(|position| (write, index * width + u64::from(position))));
            }
        }
        lookalikes.into_iter().rev().take(MAX_LOOKALIKES).map(|(write, bit)| (write, write.address(bit))).collect()
    }

    pub fn is_stored(self, evidence: &mut Evidence, write: &Access, address: Address) -> Result<bool, GiveUp> {
        let node = evidence.candidate.slice_of_write(write, address, self.ty)?;
        Ok(evidence.agree(node, self.want))
    }

    /// The store that put the value into the workgroup's memory, if it is still there `at` this point or was stored
    /// after the time `since`.
    fn in_memory(self, evidence: &mut Evidence, at: Point, since: u32) -> Result<Option<Span>, GiveUp> {
        let traces = &evidence.candidate.traces;
        let mut writes = traces.accesses(at.group, is_write, |buffer| traces.space(at, buffer) != Space::Global);
        writes.retain(|write| write.at.time < at.time);
        for (write, address) in self.lookalikes(evidence, &writes) {
            if !self.is_stored(evidence, write, address)? {
                continue;
            }
            let reader = Point { lane: write.at.lane, ..at };
            let last = evidence.candidate.traces.last_write(address, reader)?;
            if write.at.time >= since || last.is_some_and(|last| last.at == write.at) {
                return Ok(Some(write.inst.span));
            }
        }
        Ok(None)
    }
}

/// Whether the latest run of one of a thread's loads or shuffles gave it the value.
fn is_in_registers(evidence: &mut Evidence, wanted: Option<WantedValue>, at: Point) -> Result<bool, GiveUp> {
    let Some(wanted) = wanted else { return Ok(false) };
    let traces = &evidence.candidate.traces;
    let mut lookalikes = Vec::new();
    for point in traces.latest_of_each(at, |op| is_load(op) || matches!(op, Op::Shuffle { .. })) {
        let inst = traces.op(point).ok_or(GiveUp)?;
        let (first, results) = if is_load(&inst.op) {
            (access::FIRST_VALUE, &inst.results[..])
        } else {
            (shuffle::VALUE, &inst.results[..1])
        };
        for (index, &value) in results.iter().enumerate() {
            let width = traces.group(at).code.function.type_of(value).bits();
            let positions = wanted.positions_in(evidence, traces.value(point, first + index), width);
            lookalikes.extend(positions.into_iter().map(|position| Field { value, position, ty: wanted.ty }));
        }
    }
    for field in lookalikes.into_iter().take(MAX_LOOKALIKES) {
        let node = evidence.candidate.slice_of_field(at, field)?;
        if evidence.agree(node, wanted.want) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_in_subgroup(evidence: &mut Evidence, wanted: Option<WantedValue>, at: Point) -> Result<bool, GiveUp> {
    let size = evidence.candidate.traces.group(at).subgroup_size;
    let first = at.lane - at.lane % size;
    for lane in first..first + size {
        if is_in_registers(evidence, wanted, Point { lane, ..at })? {
            return Ok(true);
        }
    }
    Ok(false)
}
