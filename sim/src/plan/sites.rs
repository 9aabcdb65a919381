//! Makes the [`Site`] and the step of one access: finds its shape, its operands, and whether it has a fast path.

use super::emitter::{I32_RANGE, Linear, Operation, PatternId, Shadowed, Sym};
use super::ended_loads::EndedLoads;
use super::planner::Planner;
use super::{Reason, Undefined};
use crate::mask::Mask;
use crate::memory::{MARGIN, Parts};
use crate::step::{
    Action, BoundedShape, Class, Direct, DirectKind, LaneOffsets, Reg, Role, RouteConstraints, Shape, Site, SiteKind,
    Splitting,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Function, KernelBuffer, Op, Queue, Space, Span, Type, Value};

/// The offsets of a [`Shape`] stay within this, so that sums of them fit in 32 bits.
const SHAPE_OFFSETS: Range = Range::new(-1 << 29, 1 << 29);

/// The sites so far, and what they share.
pub struct Sites {
    list: Vec<Site>,
    shapes: FxHashMap<(PatternId, Mask, RouteConstraints, Parts), Arc<Shape>>,
    pub ended_loads: EndedLoads,
    /// Whether a buffer can be freed while the kernel runs.
    frees: bool,
    /// The ops that have made an [`Op::Request`], each with whether that writes.
    pub requests: FxHashSet<(Span, bool)>,
}

impl Sites {
    pub fn new(function: &Function, ended_loads: EndedLoads) -> Sites {
        let frees = function.body.any(&|op| matches!(op, Op::Free { .. }));
        Sites { list: Vec::new(), shapes: FxHashMap::default(), ended_loads, frees, requests: FxHashSet::default() }
    }

    pub fn get(&self, index: usize) -> &Site {
        &self.list[index]
    }

    pub fn into_list(self) -> Vec<Site> {
        self.list
    }
}

/// What an access moves, wherever that is.
#[derive(Clone, Copy)]
pub struct Payload<'p> {
    pub kind: SiteKind,
    pub bytes: u32,
    pub stored: &'p [Shadowed],
    /// See [`Site::load_id`].
    pub load_id: Option<u32>,
    pub queue: Option<Queue>,
    pub role: Role,
}

impl<'p> Payload<'p> {
    /// An ordinary access that stores no words.
    pub fn new(kind: SiteKind, bytes: u32) -> Self {
        Payload { kind, bytes, stored: &[], load_id: None, queue: None, role: Role::Plain }
    }

    fn loaded_words(&self) -> usize {
        if self.kind.is_store() { 0 } else { self.bytes.div_ceil(4) as usize }
    }

    /// Each of its words as an access of its own, after its distance from the first byte.
    pub fn words(self) -> impl Iterator<Item = (u32, Payload<'p>)> {
        (0..self.bytes).step_by(4).enumerate().map(move |(i, at)| {
            // A compare-and-exchange of one word stores two.
            let stored = if self.bytes <= 4 { self.stored } else { self.stored.get(i..=i).unwrap_or_default() };
            (at, Payload { bytes: (self.bytes - at).min(4), stored, ..self })
        })
    }

    /// What a lane that is masked off gets.
    pub fn zeros(&self) -> Vec<Shadowed> {
        vec![Sym::ZERO.into(); self.loaded_words()]
    }
}

/// A buffer that is the same whenever a site runs.
#[derive(Clone, Copy)]
struct KnownBuffer<'a> {
    number: u32,
    info: &'a KernelBuffer,
}

impl<'a> Planner<'a, '_> {
    /// Adds a site and its step, and gives the words that it loads.
    pub(super) fn site(&mut self, buffer: Sym, offset: Sym, payload: Payload) -> Vec<Shadowed> {
        let known = self.known_buffer(buffer);
        let offset = self.without_unreachable_offsets(offset);
        let mut site = self.describe_site(buffer, known, offset, payload);
        let (linear, [low, high]) = self.offset_operands(&mut site, offset);

        let buffer_reg = if site.buffer_varies { self.code.lanes_of(buffer) } else { self.code.scalar_of(buffer) };
        let home_lanes = self.home_lanes.filter(|_| site.is_compacted).unwrap_or(Reg::ZERO);
        let mut ins = vec![buffer_reg, linear.scalar, low, high, home_lanes];
        ins.extend(self.stored_registers(&site, known, payload.stored));

        let never_changes =
            known.is_some_and(|buffer| buffer.info.space == Space::Global && !buffer.info.usage.writes());
        let may_share =
            never_changes && payload.kind == SiteKind::Load && !self.request.instrumentation.preserves_accesses;
        let operation = Operation::Load {
            constant: linear.constant,
            pattern: linear.pattern,
            lane_offsets: site.lane_offsets,
            bytes: payload.bytes,
        };
        if let Some(outs) = self.code.find_available(operation, &ins).filter(|_| may_share) {
            return loaded_words(&site, &outs);
        }
        let outs = self.loaded_registers(&site, payload.loaded_words());
        if may_share {
            self.code.make_available(operation, &ins, &outs);
        }
        let action = match known.and_then(|buffer| self.direct(&site, buffer)) {
            Some(direct) => Action::Direct(direct),
            None => Action::Access(self.sites.list.len() as u32),
        };
        self.code.emit(action, &outs, &ins);
        let words = loaded_words(&site, &outs);
        self.sites.list.push(site);
        words
    }

    fn known_buffer(&self, buffer: Sym) -> Option<KnownBuffer<'a>> {
        let number = buffer.as_constant()?;
        Some(KnownBuffer { number: number as u32, info: self.request.buffer(number)? })
    }

    /// Whether all lanes reach the same bytes of a buffer, and have no parts of their own.
    pub(super) fn is_shared_by_all(&self, buffer: Value) -> bool {
        let constant = self.request.function.constant(buffer).map(|number| Sym::constant(Type::Buffer, number));
        let known = constant.and_then(|buffer| self.known_buffer(buffer));
        self.parts(known) == Some(Parts::WHOLE)
            && known.is_none_or(|known| self.interleaved_unit(known.number).is_none())
    }

    /// The same offset in the lanes within reach. Another lane's may have wrapped round, which would rule out a shape.
    fn without_unreachable_offsets(&mut self, offset: Sym) -> Sym {
        let is_far = |linear: &Linear| !self.code.pattern_of(*linear).range.within(SHAPE_OFFSETS);
        let Some(linear) = offset.linear().filter(is_far) else { return offset };
        let reach = self.code.reach();
        let Some(first) = reach.first() else { return offset };
        let values = self.code.pattern_of(linear).values.clone();
        let near = self.code.pattern(Type::I64, |lane| values[if reach.has(lane) { lane } else { first }]);
        self.code.binary(Binary::Add, linear.shared(), near)
    }

    /// Splits an offset into what the site's scalar, constant and shape give, and the operands that vary by lane.
    fn offset_operands(&mut self, site: &mut Site, offset: Sym) -> (Linear, [Reg; 2]) {
        let nothing = Linear::constant(0);
        let (linear, regs) = if site.shape.is_some() {
            (offset.linear().expect("it has a shape"), [Reg::ZERO; 2])
        } else if let Some(scaled) = self.code.as_scaled_address(offset) {
            site.lane_offsets = LaneOffsets::Scaled { scale: scaled.scale, unsigned: scaled.unsigned };
            (scaled.base.linear().expect("all lanes share it"), [scaled.index, Reg::ZERO])
        } else if self.code.range(offset).within(I32_RANGE) {
            (nothing, [self.code.lanes_of(offset), Reg::ZERO])
        } else {
            site.lane_offsets = LaneOffsets::Wide;
            (nothing, self.code.halves_of(offset))
        };
        site.constant = linear.constant;
        (linear, regs)
    }

    /// The site of an access, except for the fields that [`Planner::offset_operands`] fills in.
    fn describe_site(&mut self, buffer: Sym, known: Option<KnownBuffer>, offset: Sym, payload: Payload) -> Site {
        let Payload { kind, bytes, load_id, queue, role, .. } = payload;
        let instrumentation = self.request.instrumentation;
        let parts = self.parts(known);
        let is_local = known.is_some_and(|buffer| buffer.info.space != Space::Global);
        let constraints =
            RouteConstraints { bytes, loads: kind == SiteKind::Load, margin: if is_local { MARGIN as u32 } else { 0 } };
        let shape = offset.linear().zip(parts).and_then(|(offset, parts)| self.shape(offset, constraints, parts));

        let may_change = known.is_none_or(|buffer| buffer.info.usage.writes());
        // Lanes that run apart may read different values at one address.
        let reads_one_value = kind == SiteKind::Load
            && known.is_some()
            && parts == Some(Parts::WHOLE)
            && !(may_change && self.splitting == Splitting::Lanes);
        let uniform = shape.is_some() && offset.is_uniform() && (self.code.lanes() == 1 || reads_one_value);

        let is_private = known.is_some_and(|buffer| buffer.info.space == Space::Private);
        let may_race = instrumentation.finds_races() && self.request.kernel.is_some() && may_change && !is_private;
        let may_be_undefined =
            instrumentation.tracks_definedness() && !known.is_some_and(|buffer| self.is_always_defined(buffer));
        let may_load_racing_value = may_race && instrumentation.undefined == Undefined::FromRacingLoads;
        let needs_shadow = kind != SiteKind::Load || may_be_undefined || may_load_racing_value;
        let has_shadow = instrumentation.moves_shadows() && needs_shadow;
        let observed = may_race || may_be_undefined || has_shadow || instrumentation.all_accesses;
        let unwritten = Reason::Unwritten(known.map(|buffer| buffer.info.name.clone()));
        Site {
            kind,
            span: self.span,
            buffer: known.map(|buffer| (buffer.number, buffer.info.space)),
            bytes,
            constant: 0,
            reach: self.code.reach(),
            demanded_lanes: None,
            buffer_varies: !buffer.is_uniform(),
            unit: is_local.then(|| self.unit_of(offset, payload)).flatten(),
            lane_offsets: LaneOffsets::NARROW,
            is_compacted: observed && self.home_lanes.is_some(),
            shape,
            uniform,
            observed,
            load_id,
            origin: has_shadow.then(|| self.origins.intern(self.span, unwritten)),
            queue,
            is_offloaded: self.is_offloaded,
            role,
            block: self.blocks.current,
        }
    }

    /// How the lanes share the buffer, if that is known.
    fn parts(&self, known: Option<KnownBuffer>) -> Option<Parts> {
        let parts_of = |buffer: &KernelBuffer| self.request.bundle.parts(buffer, self.code.lanes());
        if let Some(buffer) = known {
            let is_interleaved = self.interleaved_unit(buffer.number).is_some();
            return Some(if is_interleaved { Parts::WHOLE } else { parts_of(buffer.info) });
        }
        let mut all_buffers = self.request.kernel.iter().flat_map(|kernel| &kernel.buffers);
        all_buffers.all(|(_, buffer)| parts_of(buffer) == Parts::WHOLE).then_some(Parts::WHOLE)
    }

    fn shape(&mut self, offset: Linear, constraints: RouteConstraints, parts: Parts) -> Option<Arc<Shape>> {
        let pattern = self.code.pattern_of(offset);
        if !pattern.range.within(SHAPE_OFFSETS) {
            return None;
        }
        let reach = self.code.reach();
        let shape = self.sites.shapes.entry((offset.pattern, reach, constraints, parts));
        Some(shape.or_insert_with(|| Arc::new(Shape::new(&pattern.values, reach, constraints, parts))).clone())
    }

    /// Whether no byte of the buffer is undefined at any time in the launch.
    fn is_always_defined(&self, buffer: KnownBuffer) -> bool {
        let global = self.request.globals.get(buffer.number as usize);
        global.is_some_and(|global| global.region.defined.is_full())
            && !(buffer.info.temporary && buffer.info.usage.writes())
    }

    /// The operands after the address: see [`Site`].
    fn stored_registers(&mut self, site: &Site, known: Option<KnownBuffer>, words: &[Shadowed]) -> Vec<Reg> {
        let undefined = self.request.instrumentation.undefined;
        let is_output = known.is_some_and(|buffer| {
            buffer.info.space == Space::Global && (!buffer.info.temporary || undefined == Undefined::FromRacingLoads)
        });
        let mut words = words.to_vec();
        if is_output || undefined == Undefined::InRegisters {
            for word in &mut words {
                self.require_defined(*word, "stored to global memory");
                // It has been reported, so whatever reads it need not be.
                *word = word.value.into();
            }
        }
        let mut syms: Vec<Sym> = words.iter().map(|word| word.value).collect();
        if site.origin.is_some() {
            syms.extend(words.iter().map(|word| word.origin));
            syms.extend(words.iter().map(|word| word.defined));
        }
        syms.into_iter().map(|sym| self.code.lanes_of(sym)).collect()
    }

    fn loaded_registers(&mut self, site: &Site, words: usize) -> Vec<Reg> {
        let range = if site.bytes < 4 { Range::new(0, (1 << (8 * site.bytes)) - 1) } else { I32_RANGE };
        let mut regs = Vec::new();
        for _ in 0..words {
            let reg = self.code.new_reg(if site.uniform { Class::Scalar } else { Class::Lanes });
            regs.push(self.code.with_range(reg, range));
        }
        if site.origin.is_some() {
            regs.extend((0..2 * words).map(|_| self.code.new_reg(Class::Lanes)));
        }
        regs
    }

    /// The fast path for the next site, if it can take that.
    fn direct(&self, site: &Site, buffer: KnownBuffer) -> Option<Direct> {
        let is_protected =
            self.request.globals.get(buffer.number as usize).is_some_and(|global| global.region.protected.is_some());
        if self.sites.frees || site.bytes % 4 == 3 || is_protected && site.kind.writes() {
            return None;
        }
        let kind = match (site.kind, site.bytes) {
            (SiteKind::Atomic(_), _) => return None,
            (SiteKind::Load, _) if site.uniform => DirectKind::LoadScalars,
            (SiteKind::Load, 4) => DirectKind::LoadWord,
            (SiteKind::Load, _) => DirectKind::Load,
            (SiteKind::Store { .. }, 4) => DirectKind::StoreWord,
            (SiteKind::Store { .. }, _) => DirectKind::Store,
        };
        let bytes = match self.interleaved_unit(buffer.number) {
            Some(_) => self.request.bundle.parts(buffer.info, self.code.lanes()).total(buffer.info.bytes),
            None => buffer.info.bytes,
        };
        let bounded = |shape: Arc<Shape>| {
            let lowest = site.constant.wrapping_add(shape.extent.start).wrapping_neg();
            let slack = bytes.checked_sub((shape.extent.end - shape.extent.start) as u64)?;
            Some(BoundedShape { shape, lowest, slack })
        };
        Some(Direct {
            site: self.sites.list.len() as u32,
            buffer: buffer.number,
            bytes: site.bytes,
            kind,
            is_global: buffer.info.space == Space::Global,
            observed: site.observed,
            walks_lists: self.home_lanes.is_some(),
            constant: site.constant,
            bounded_shape: site.shape.clone().and_then(bounded),
        })
    }
}

/// The words in the results of a site's step.
fn loaded_words(site: &Site, outs: &[Reg]) -> Vec<Shadowed> {
    let words = site.words_in(outs);
    let word = |(i, &reg): (usize, &Reg)| {
        let value = if site.uniform { Sym::scalar(Type::I32, reg) } else { Sym::lanes(Type::I32, reg) };
        match site.origin {
            Some(_) => Shadowed::new(
                value,
                Sym::lanes(Type::I32, words.origins[i]),
                Sym::lanes(Type::I32, words.defined_bits[i]),
            ),
            None => value.into(),
        }
    };
    words.values.iter().enumerate().map(word).collect()
}
