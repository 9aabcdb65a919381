//! Plans loads, stores and atomics. They move whole words, which the values are then cut from or packed into.

use super::origin::Tracked;
use super::sym::{I32_RANGE, Linear, Sym};
use super::{Action, Class, Mode, Planner, Recipe, Reg, Regs, Shape, Site, SiteKind};
use crate::check::Source;
use crate::exec::{Direct, Traffic, Way};
use crate::memory::{MARGIN, Parts};
use std::sync::Arc;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Access, Atomic, Binary, Compare, FindingKind, KernelBuffer, Space, Type, Update, Value};

/// An access, or one word of it, with its mask and window dealt with.
#[derive(Clone, Copy)]
struct Transfer<'t> {
    kind: SiteKind,
    buffer: Sym,
    offset: Sym,
    bytes: u32,
    stored: &'t [Tracked],
}

impl Transfer<'_> {
    /// What a lane that is masked off gets.
    fn zeros(&self) -> Vec<Tracked> {
        let loads = !matches!(self.kind, SiteKind::Store { .. });
        vec![Tracked::default(); if loads { self.bytes.div_ceil(4) as usize } else { 0 }]
    }
}

impl<'a> Planner<'a, '_> {
    pub(super) fn load(&mut self, access: &Access, ty: Type, count: usize) -> Vec<Tracked> {
        let words = self.access(access, SiteKind::Load, ty.bytes() * count as u32, &[]);
        (0..count).map(|i| self.unpack(&words, ty, i)).collect()
    }

    pub(super) fn store(&mut self, access: &Access, values: &[Value], asynchronous: bool) {
        let values = self.get_all(values);
        let words = self.pack(&values);
        self.access(access, SiteKind::Store { asynchronous }, values[0].value.ty.bytes() * values.len() as u32, &words);
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic) -> Tracked {
        let Atomic { access, update, value, ordering, scope } = *atomic;
        let value = self.get(value);
        let ty = value.value.ty;
        let mut words = self.pack(&[value]);
        if let Update::CompareExchange { expected } = update {
            words.extend(self.pack(&[self.get(expected)]));
        }
        let old = self.access(&access, SiteKind::Atomic { update, ty, ordering, scope }, ty.bytes(), &words);
        self.unpack(&old, ty, 0)
    }

    fn unpack(&mut self, words: &[Tracked], ty: Type, i: usize) -> Tracked {
        let (word, position) = (i * ty.bits() as usize / 32, i * ty.bits() as usize % 32);
        let source = if ty.bits() == 64 { self.tracked_concat(words[word], words[word + 1]) } else { words[word] };
        self.tracked_bits(source, position as u8, ty)
    }

    fn pack(&mut self, values: &[Tracked]) -> Vec<Tracked> {
        let bits = values[0].value.ty.bits() as usize;
        if bits == 64 {
            return values
                .iter()
                .flat_map(|&value| [0, 32].map(|at| self.tracked_bits(value, at, Type::I32)))
                .collect();
        }
        let word = |parts: &[Tracked]| parts[1..].iter().fold(parts[0], |low, &high| self.tracked_concat(low, high));
        values.chunks(32 / bits).map(word).collect()
    }

    fn access(&mut self, access: &Access, kind: SiteKind, bytes: u32, stored: &[Tracked]) -> Vec<Tracked> {
        let (buffer, offset) = (self.get(access.buffer), self.get(access.offset));
        let transfer = Transfer { kind, buffer: buffer.value, offset: offset.value, bytes, stored };
        let window = access.window.map(|window| window.map(|end| self.get(end).value));
        let mask = access.mask.map_or(Sym::constant(Type::BOOL, 1).into(), |mask| self.get(mask));
        self.require_defined(mask, "used as a mask");
        let enabled = |planner: &mut Self| {
            planner.require_defined(buffer, "used as an address");
            planner.require_defined(offset, "used as an address");
            match window {
                Some(window) => planner.windowed(transfer, window),
                None => planner.transfer(transfer),
            }
        };
        self.branch(mask.value, enabled, |_| transfer.zeros())
    }

    fn windowed(&mut self, transfer: Transfer, [start, end]: [Sym; 2]) -> Vec<Tracked> {
        let last = self.binary(Binary::Sub, end, Sym::constant(Type::I64, transfer.bytes.into()));
        let (after, before) =
            (self.compare(Compare::LeS, start, transfer.offset), self.compare(Compare::LeS, transfer.offset, last));
        let inside = self.binary(Binary::And, after, before);
        let word_by_word = |planner: &mut Self| {
            if transfer.bytes <= 4 || matches!(transfer.kind, SiteKind::Atomic { .. }) {
                return transfer.zeros();
            }
            let word = |at: u32| {
                let offset = planner.binary(Binary::Add, transfer.offset, Sym::constant(Type::I64, at.into()));
                let stored = transfer.stored.get(at as usize / 4..=at as usize / 4).unwrap_or_default();
                planner.windowed(
                    Transfer { offset, bytes: (transfer.bytes - at).min(4), stored, ..transfer },
                    [start, end],
                )
            };
            (0..transfer.bytes).step_by(4).flat_map(word).collect()
        };
        self.branch(inside, |planner| planner.transfer(transfer), word_by_word)
    }

    fn transfer(&mut self, transfer: Transfer) -> Vec<Tracked> {
        let Transfer { kind, buffer, offset, bytes, stored } = transfer;
        let number = buffer.as_constant();
        let known = number.zip(self.setting.kernel).and_then(|(number, kernel)| kernel.buffer(number as u32));
        let parts_of = |buffer: &KernelBuffer| self.setting.bundle.parts(buffer, self.lanes);
        let mut all_buffers = self.setting.kernel.iter().flat_map(|kernel| &kernel.buffers);
        let parts = known
            .map(parts_of)
            .or_else(|| all_buffers.all(|(_, buffer)| parts_of(buffer) == Parts::WHOLE).then_some(Parts::WHOLE));
        let margin = if known.is_some_and(|buffer| buffer.space != Space::Global) { MARGIN as u32 } else { 0 };
        let traffic = Traffic { bytes, loads: kind == SiteKind::Load, margin };
        let shape = offset.linear().and_then(|linear| self.shape(linear, traffic, parts?));
        let linear = offset.linear().filter(|_| shape.is_some()).unwrap_or(Linear::constant(0));
        let shared_by_lanes = known.is_some() && parts == Some(Parts::WHOLE);
        let uniform =
            shape.is_some() && offset.is_uniform() && (self.lanes == 1 || shared_by_lanes && kind == SiteKind::Load);

        let mut ins =
            vec![if buffer.is_uniform() { self.scalar_of(buffer) } else { self.lanes_of(buffer) }, linear.scalar];
        let wide_offsets = shape.is_none() && !self.range(offset).within(I32_RANGE);
        ins.extend(match shape {
            Some(_) => [Reg::ZERO; 2],
            None if wide_offsets => self.halves_of(offset),
            None => [self.lanes_of(offset), Reg::ZERO],
        });
        ins.extend(stored.iter().map(|word| self.lanes_of(word.value)));

        let always_defined = known.zip(number).is_some_and(|(buffer, number)| self.always_defined(buffer, number));
        let tracked = self.setting.mode == Mode::Exact && self.setting.tracks_memory();
        let is_output = known.is_some_and(|buffer| buffer.space == Space::Global && !buffer.temporary);
        for &word in stored {
            if is_output || self.setting.mode == Mode::Screen {
                self.require_defined(word, "stored to global memory");
            }
            if tracked {
                let origin = if is_output { Sym::ZERO } else { self.marked_origin(word) };
                ins.push(self.lanes_of(origin));
            }
        }
        let name = known.map(|buffer| buffer.name.clone());
        let origin = (tracked && (kind != SiteKind::Load || !always_defined))
            .then(|| self.origins.intern(self.span, Source::Unwritten(name)));

        let words = transfer.zeros().len();
        let range = if bytes < 4 { Range::new(0, (1 << (8 * bytes)) - 1) } else { Range::of_type(Type::I32) };
        // The exact checks count each access, so they see each.
        let is_constant = known.is_some_and(|buffer| !buffer.usage.writes() && buffer.space == Space::Global);
        let shareable =
            is_constant && kind == SiteKind::Load && self.setting.mode != Mode::Exact && !self.setting.count_work;
        let key = shareable.then(|| (Recipe::Load(linear.constant, linear.pattern, bytes), Regs::from_slice(&ins)));
        let as_words = |planner: &mut Self, outs: &[Reg]| {
            let word = |i: usize| {
                let value = if uniform {
                    Sym::scalar(Type::I32, outs[i])
                } else {
                    Sym::lanes(Type::I32, planner.with_range(outs[i], range))
                };
                Tracked::marked(value, outs.get(words + i).map_or(Sym::ZERO, |&origin| Sym::lanes(Type::I32, origin)))
            };
            (0..words).map(word).collect()
        };
        if let Some(outs) = key.as_ref().and_then(|key| self.available.get(key)).cloned() {
            return as_words(self, &outs);
        }
        let mut outs: Vec<Reg> =
            (0..words).map(|_| if uniform { self.new_scalar(range, 1) } else { self.new_reg(Class::Lanes) }).collect();
        outs.extend((0..words).filter(|_| origin.is_some()).map(|_| self.new_reg(Class::Lanes)));

        key.into_iter().for_each(|key| self.remember(key, &outs));

        let races = self.setting.looks_for(FindingKind::DataRace)
            && self.setting.kernel.is_some()
            && known.is_none_or(|buffer| buffer.usage.writes() && buffer.space != Space::Private);
        let watched = races
            || self.setting.tracks_memory() && !always_defined
            || self.setting.mode == Mode::Exact && kind != SiteKind::Load;
        let settles = kind == SiteKind::Load && self.settling.contains(&self.span);
        let (span, reach, buffer_varies) = (self.span, self.reach, !buffer.is_uniform());
        let constant = linear.constant;
        let site = Site {
            kind,
            span,
            buffer: number.zip(known).map(|(number, buffer)| (number as u32, buffer.space)),
            bytes,
            constant,
            shape,
            reach,
            buffer_varies,
            wide_offsets,
            uniform,
            watched,
            settles,
            origin,
        };
        let direct = number.zip(known).and_then(|(number, buffer)| self.direct(&site, number as u32, buffer));
        self.emit(direct.map_or(Action::Access(self.sites.len() as u32), Action::Direct), &outs, &ins);
        self.sites.push(site);
        as_words(self, &outs)
    }

    /// The short way for the next site, if it can take that.
    fn direct(&self, site: &Site, number: u32, buffer: &KernelBuffer) -> Option<Direct> {
        let shape = site.shape.clone().filter(|_| !self.setting.count_work && !self.frees && site.bytes % 4 != 3)?;
        let way = match (site.kind, site.bytes) {
            (SiteKind::Atomic { .. }, _) => return None,
            (SiteKind::Load, _) if site.uniform => Way::LoadScalars,
            (SiteKind::Load, 4) => Way::LoadWord,
            (SiteKind::Load, _) => Way::Load,
            (SiteKind::Store { .. }, 4) => Way::StoreWord,
            (SiteKind::Store { .. }, _) => Way::Store,
        };
        Some(Direct {
            site: self.sites.len() as u32,
            buffer: number,
            way,
            is_global: buffer.space == Space::Global,
            examined: site.watched && self.setting.mode == Mode::Exact,
            watched: site.watched,
            constant: site.constant,
            lowest: site.constant.wrapping_add(shape.extent.start).wrapping_neg(),
            leeway: buffer.bytes.checked_sub((shape.extent.end - shape.extent.start) as u64)?,
            shape,
        })
    }

    /// Whether no byte of the buffer is undefined at any time in the launch.
    fn always_defined(&self, buffer: &KernelBuffer, number: u64) -> bool {
        let full =
            self.setting.globals.get(number as usize).is_some_and(|region| region.written.uniform() == Some(true));
        full && !(buffer.temporary && buffer.usage.writes())
    }

    fn shape(&mut self, offset: Linear, traffic: Traffic, parts: Parts) -> Option<Arc<Shape>> {
        const FURTHEST: i64 = 1 << 29;
        let pattern = self.pattern_of(offset);
        if !pattern.range.within(Range::new(-FURTHEST, FURTHEST)) {
            return None;
        }
        let (offsets, reach) = (pattern.values.clone(), self.reach);
        let shape = self.shapes.entry((offset.pattern, reach, traffic, parts));
        Some(shape.or_insert_with(|| Arc::new(Shape::new(&offsets, reach, traffic, parts))).clone())
    }
}
