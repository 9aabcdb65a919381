//! Finds the buffers that can be [`Interleaved`], and plans the accesses to those that are.

use super::Request;
use super::emitter::{Linear, Shadowed, Sym, gcd};
use super::planner::Planner;
use super::sites::Payload;
use crate::step::{Interleaved, Plan};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, KernelBuffer, Space, Type};

/// Far beyond any buffer, and far from wrapping round when it is multiplied by the number of parts.
const SMALL_OFFSETS: Range = Range::new(-1 << 48, 1 << 48);

/// The kernel's own buffers whose sites in `single` all have the same unit.
pub fn interleavable(request: &Request, single: &Plan) -> Vec<Interleaved> {
    if single.sites.iter().any(|site| site.buffer.is_none()) {
        return Vec::new();
    }
    let interleaved = |&(number, ref buffer): &(u32, KernelBuffer)| {
        let sites = single.sites.iter().filter(|site| site.buffer == Some((number, buffer.space)));
        let mut units = sites.map(|site| site.unit);
        let unit = units.next()??;
        let suits = units.all(|other| other == Some(unit)) && buffer.bytes.is_multiple_of(unit.into());
        (suits && buffer.space != Space::Global).then_some(Interleaved { buffer: number, unit })
    };
    request.kernel.iter().flat_map(|kernel| &kernel.buffers).filter_map(interleaved).collect()
}

impl Planner<'_, '_> {
    /// See [`crate::step::Site::unit`]. The access must be made of whole units, each at a multiple of their size.
    pub(super) fn unit_of(&self, offset: Sym, payload: Payload) -> Option<u32> {
        let (base, scale) = match offset.linear() {
            Some(linear) => (linear, 0),
            None => self.code.as_scaled_address(offset).and_then(|it| Some((it.base.linear()?, it.scale as u64)))?,
        };
        let unit = payload.bytes.min(4);
        let is_aligned = unit.is_power_of_two() && gcd(self.code.multiple(base), scale).is_multiple_of(unit.into());
        let can_be_cut = payload.bytes == unit || payload.bytes.is_multiple_of(unit) && !payload.kind.is_atomic();
        (is_aligned && can_be_cut).then_some(unit)
    }

    /// The offset, or another that is out of bounds if it is, and that no product with the number of parts can wrap.
    fn without_huge_values(&mut self, offset: Sym) -> Sym {
        let is_small = |linear: &Linear| self.code.pattern_of(*linear).range.within(SMALL_OFFSETS);
        let split = offset.linear().filter(is_small);
        let huge_part = split.map_or(offset, Linear::shared);
        let [least, greatest] =
            [SMALL_OFFSETS.min, SMALL_OFFSETS.max].map(|end| Sym::constant(Type::I64, (2 * end) as u64));
        let raised = self.code.binary(Binary::MaxS, huge_part, least);
        let clamped = self.code.binary(Binary::MinS, raised, greatest);
        split.map_or(clamped, |linear| self.code.binary(Binary::Add, clamped, linear.varying()))
    }

    /// The unit of a buffer that this plan interleaves.
    pub(super) fn interleaved_unit(&self, number: u32) -> Option<u32> {
        let mut interleaved = self.request.interleaved.iter();
        interleaved.find(|interleaved| interleaved.buffer == number).map(|interleaved| interleaved.unit)
    }

    /// Adds the sites of an access at this offset in each lane's own part, and gives the words that they load.
    pub(super) fn sites_in_part(&mut self, buffer: Sym, offset: Sym, payload: Payload) -> Vec<Shadowed> {
        let number = buffer.as_constant();
        let unit = number.and_then(|number| self.interleaved_unit(number as u32));
        let Some((unit, info)) = unit.zip(number.and_then(|number| self.request.buffer(number))) else {
            return self.site(buffer, offset, payload);
        };
        let parts = self.request.bundle.parts(info, self.code.lanes());
        let offset = self.without_huge_values(offset);
        let spread = self.code.binary(Binary::Mul, offset, Sym::constant(Type::I64, parts.count() as u64));
        let mut words = Vec::new();
        for (at, piece) in payload.words() {
            let within = |lane| i64::from(at) * parts.count() as i64 + i64::from(unit) * parts.of_lane(lane) as i64;
            let within = self.code.pattern(Type::I64, within);
            let offset = self.code.binary(Binary::Add, spread, within);
            words.extend(self.site(buffer, offset, piece));
        }
        words
    }
}
