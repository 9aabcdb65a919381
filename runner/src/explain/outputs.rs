//! Chooses which elements of the output to follow, and tests whether the fault is in where they are stored.

use super::descent::descend;
use super::evidence::Evidence;
use super::graph::NodeId;
use super::matching::spread;
use super::rounding::blame_rounding;
use super::routing::WantedValue;
use super::signature::is_close;
use super::slicer::Slicer;
use super::suspect::Suspect;
use super::traces::{Access, Address, GiveUp, Point, is_write};
use crate::array::Array;
use crate::numerics::epsilon;
use warpcheck_ir::Type;

/// How many wrong elements are followed.
const SAMPLES: usize = 4;
/// Once the candidate's graph has this many nodes, no further right or wrong elements are sliced.
const ENOUGH_NODES: usize = 100_000;
/// A right element that is farther from a wrong one along an axis is unlikely to share work with it.
const FARTHEST_NEIGHBOUR: usize = 4096;
/// How many right elements of a wrong element's thread are sliced.
const MAX_RIGHT_ELEMENTS_OF_THREAD: usize = 32;
/// How many elements that have a wrong element's right value are sliced, to see whether they are it.
const MAX_LOOKALIKES: usize = 4;

/// Where the right value of a wrong element is stored.
enum Placement {
    Elsewhere(Suspect),
    Nowhere,
    /// Too many elements have a value like it.
    Unknown,
}

pub struct Outputs<'a> {
    pub evidence: Evidence<'a>,
    pub got: &'a Array,
    pub want: &'a Array,
    /// The output's buffer in each run.
    pub got_buffer: u32,
    pub want_buffer: u32,
    /// The indices of the wrong elements, in order.
    pub wrong: &'a [usize],
}

impl Outputs<'_> {
    /// Those that are found before a limit is reached still count.
    pub fn suspects(&mut self) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        _ = self.collect(&mut suspects);
        suspects
    }

    fn collect(&mut self, suspects: &mut Vec<Suspect>) -> Result<(), GiveUp> {
        let unwritten: Vec<usize> = self.wrong.iter().copied().filter(|&index| !self.got.is_written(index)).collect();
        if !unwritten.is_empty() {
            for &index in spread(&unwritten, SAMPLES) {
                suspects.extend(self.never_stored(index)?);
            }
            return Ok(());
        }

        let samples: Vec<usize> = spread(self.wrong, SAMPLES).copied().collect();
        let mut misplaced = Vec::new();
        let mut is_placement_open = false;
        for &index in &samples {
            match self.placement(index, index)? {
                Placement::Elsewhere(suspect) => misplaced.push(suspect),
                Placement::Nowhere => break,
                Placement::Unknown if !misplaced.is_empty() => misplaced.extend_from_within(..1),
                Placement::Unknown => {
                    is_placement_open = true;
                    break;
                }
            }
        }
        if misplaced.len() == samples.len() {
            // Each right value is stored somewhere. A load that permutes the inputs may have the same effect.
            let other = self.follow(samples[0], false)?.into_iter().next();
            suspects.extend(misplaced.into_iter().map(|suspect| match &other {
                Some(other) => suspect.or(other.blame.span, format!("or {}", other.blame.reason)),
                None => suspect,
            }));
            return Ok(());
        }
        for &index in &samples[misplaced.len()..] {
            if suspects.is_empty() || !self.is_graph_large() {
                suspects.extend(self.follow(index, is_placement_open)?);
            }
        }
        Ok(())
    }

    fn is_graph_large(&self) -> bool {
        self.evidence.got().nodes.len() > ENOUGH_NODES
    }

    fn is_wrong(&self, index: usize) -> bool {
        self.wrong.binary_search(&index).is_ok()
    }

    fn address(&self, buffer: u32, index: usize) -> Address {
        Address { buffer, bit: index as u64 * self.want.stride_bits() }
    }

    fn writer(&mut self, index: usize) -> Result<Option<Access>, GiveUp> {
        self.evidence.candidate.traces.last_write(self.address(self.got_buffer, index), Point::END_OF_RUN)
    }

    fn slice_got(&mut self, index: usize) -> Result<Option<NodeId>, GiveUp> {
        let address = self.address(self.got_buffer, index);
        slice(&mut self.evidence.candidate, address, self.want)
    }

    fn slice_want(&mut self, index: usize) -> Result<Option<NodeId>, GiveUp> {
        let address = self.address(self.want_buffer, index);
        let root = slice(&mut self.evidence.reference, address, self.want)?;
        self.evidence.index_reference();
        Ok(root)
    }

    /// The stores to the output by the workgroup that stored this element.
    fn writes_beside(&mut self, index: usize) -> Result<Vec<Access>, GiveUp> {
        let Some(writer) = self.writer(index)? else { return Ok(Vec::new()) };
        Ok(self.evidence.candidate.traces.accesses(writer.at.group, is_write, |buffer| buffer == self.got_buffer))
    }

    /// The suspects for one wrong element. If `is_open`, it may also be the right value of another element, stored in
    /// the wrong place.
    fn follow(&mut self, index: usize, is_open: bool) -> Result<Vec<Suspect>, GiveUp> {
        let Some(got) = self.slice_got(index)? else { return Ok(Vec::new()) };
        let element = self.want.coordinates(index);
        let Some(want) = self.slice_want(index)? else {
            let reason = format!("this stores to {element}, which the reference leaves as it was");
            return Ok(vec![Suspect::at(self.evidence.got(), &[got], reason)]);
        };
        if is_close(self.evidence.got()[got].signature.unrounded, self.evidence.want()[want].signature.unrounded) {
            return Ok(blame_rounding(&self.evidence, got).into_iter().collect());
        }
        self.verify_right_neighbours(index)?;
        let mut suspects = descend(&mut self.evidence, got, want)?;
        for suspect in &mut suspects {
            suspect.blame.reason += &format!(", for output {element}");
        }
        let store = &self.evidence.got()[got];
        if is_open && store.signature.support != self.evidence.want()[want].signature.support {
            let with_store = |suspect: Suspect| suspect.or(store.span, "or this stores right values in wrong places");
            suspects = suspects.into_iter().map(with_store).collect();
        }
        Ok(suspects)
    }

    /// Slices right elements that are likely to share work with this one: the nearest along each axis, and its thread's.
    fn verify_right_neighbours(&mut self, index: usize) -> Result<(), GiveUp> {
        let mut neighbours = Vec::new();
        let mut stride = 1;
        for &size in self.want.shape().iter().rev() {
            let size = size as usize;
            let own = index / stride % size;
            let first = index - own * stride;
            let outwards = (1..=FARTHEST_NEIGHBOUR).flat_map(|distance| [own.wrapping_sub(distance), own + distance]);
            let mut line = outwards.filter(|&position| position < size).map(|position| first + position * stride);
            neighbours.extend(line.find(|&other| !self.is_wrong(other)));
            stride *= size;
        }
        let lane = self.writer(index)?.map(|writer| writer.at.lane);
        let element_bits = self.want.stride_bits();
        let writes = self.writes_beside(index)?;
        let own_writes = writes.iter().filter(|write| Some(write.at.lane) == lane);
        let of_thread = own_writes.flat_map(|write| {
            let first = write.address(0).bit / element_bits;
            (0..write.count * write.value_bytes * 8 / element_bits)
                .map(move |offset| first.wrapping_add(offset) as usize)
        });
        neighbours.extend(
            of_thread
                .filter(|&other| other < self.want.len() && !self.is_wrong(other))
                .take(MAX_RIGHT_ELEMENTS_OF_THREAD),
        );

        for other in neighbours {
            if self.is_graph_large() {
                break;
            }
            // An element may have the right value by chance, or be within the tolerance and still be wrong.
            if self.want.value(other) != 0.0
                && let Some(got) = self.slice_got(other)?
                && let Some(want) = self.slice_want(other)?
                && self.evidence.agree(got, want)
            {
                self.evidence.verify(got);
            }
        }
        Ok(())
    }

    fn is_near(&self, value: f64, want: f64) -> bool {
        let precision = match self.want.element() {
            Type::Float(format) => epsilon(format).max(1e-4),
            _ => 0.0,
        };
        value == want || (value - want).abs() <= precision * want.abs()
    }

    /// The store that puts the right value of an element somewhere else. It looks in the workgroup of the element
    /// `near`, and at the wrong elements that hold that value.
    fn placement(&mut self, index: usize, near: usize) -> Result<Placement, GiveUp> {
        let Some(want) = self.slice_want(index)?.filter(|&want| !self.evidence.want()[want].is_constant()) else {
            return Ok(Placement::Nowhere);
        };
        let mut writes = self.writes_beside(near)?;
        let holds_it = |&&other: &&usize| other != index && self.is_near(self.got.value(other), self.want.value(index));
        let lookalikes: Vec<usize> = self.wrong.iter().filter(holds_it).take(MAX_LOOKALIKES).copied().collect();
        for other in lookalikes {
            writes.extend(self.writer(other)?);
        }
        let element = self.want.coordinates(index);
        let wanted = WantedValue { want, ty: self.want.element() };
        for (write, address) in wanted.lookalikes(&self.evidence, &writes) {
            let other = (address.bit / self.want.stride_bits()) as usize;
            let reason = if other == index && !write.touches(address) {
                format!("this has the right value of {element}, and is masked off")
            } else if other >= self.want.len() {
                format!("this stores the right value of {element} outside the array")
            } else if write.touches(address) && !self.is_near(self.want.value(other), self.want.value(index)) {
                format!("this stores the right value of {element} to {}", self.want.coordinates(other))
            } else {
                continue;
            };
            if self.evidence.got().nodes.len() > ENOUGH_NODES / 2 {
                return Ok(Placement::Unknown);
            }
            if wanted.is_stored(&mut self.evidence, write, address)? {
                return Ok(Placement::Elsewhere(Suspect::new(write.inst.span, reason)));
            }
        }
        Ok(Placement::Nowhere)
    }

    fn never_stored(&mut self, index: usize) -> Result<Option<Suspect>, GiveUp> {
        let written = (0..self.got.len()).filter(|&other| self.got.is_written(other));
        let Some(nearest) = written.min_by_key(|other| other.abs_diff(index)) else { return Ok(None) };
        if let Placement::Elsewhere(suspect) = self.placement(index, nearest)? {
            return Ok(Some(suspect));
        }
        let Some(writer) = self.writer(nearest)? else { return Ok(None) };
        let element = self.want.coordinates(index);
        let neighbour = self.want.coordinates(nearest);
        let suspect = Suspect::new(writer.inst.span, format!("this stores {neighbour}, and nothing stores {element}"));
        let loops = self.evidence.candidate.traces.loops(writer.at).iter();
        Ok(Some(loops.fold(suspect.unproven(), |suspect, &span| suspect.or(span, "or this loop leaves it out"))))
    }
}

/// The slice of what a run left at an address, unless nothing wrote there.
fn slice(slicer: &mut Slicer, address: Address, array: &Array) -> Result<Option<NodeId>, GiveUp> {
    let Some(write) = slicer.traces.last_write(address, Point::END_OF_RUN)? else { return Ok(None) };
    slicer.slice_of_write(&write, address, array.element()).map(Some)
}
