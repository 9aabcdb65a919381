//! Moves words between registers and memory. The caller has checked the bounds.

use super::registers::Registers;
use crate::check::Event;
use crate::mask::{Mask, set_bits};
use crate::memory::View;
use crate::plan::{Group, Reg, Shape};
use bytemuck::Pod;
use fearless_simd::{Simd, dispatch, mask32x8, prelude::*, u32x8};
use warpcheck_ir::{Binary, Space, Type, Update, eval};

const LANES: usize = Group::LANES;

/// An integer that a lane loads or stores by itself.
trait Word: Pod + Into<u32> {
    fn cut(word: u32) -> Self;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn cut(word: u32) -> $ty {
                word as $ty
            }
        }
    )*};
}
words!(u8 u16 u32);

#[inline(always)]
fn eight<T>(lanes: &[T], first: u32) -> &[T; LANES] {
    lanes[first as usize..first as usize + LANES].try_into().expect("there are eight")
}

#[inline(always)]
fn eight_mut(lanes: &mut [u32], first: u32) -> &mut [u32; LANES] {
    (&mut lanes[first as usize..first as usize + LANES]).try_into().expect("there are eight")
}

#[inline(always)]
fn at(base: i64, offset: i32) -> usize {
    base.wrapping_add(offset.into()) as usize
}

/// Loads all the lanes within the shape's reach, active or not.
pub fn load_shaped(r: &mut Registers, outs: &[Reg], event: &Event, shape: &Shape) {
    let (view, base, bytes) = (event.region.cells.view(), event.base, event.site.bytes as usize);
    dispatch!(r.level, _ => {
        let mut done = 0;
        while done < bytes {
            let (outs, base) = (&outs[done / 4..], base + done as i64);
            done += match bytes - done {
                16.. => load_words::<4>(r, outs, view, base, shape),
                8.. => load_words::<2>(r, outs, view, base, shape),
                4.. => load_word::<u32>(r.of_mut(outs[0]), view, base, shape),
                2 => load_word::<u16>(r.of_mut(outs[0]), view, base, shape),
                _ => load_word::<u8>(r.of_mut(outs[0]), view, base, shape),
            };
        }
    });
}

#[inline(always)]
fn load_word<T: Word>(out: &mut [u32], view: View, base: i64, shape: &Shape) -> usize {
    for group in &shape.runs {
        let (values, out) = (view.read::<[T; LANES]>(at(base, group.offset)), eight_mut(out, group.first_lane));
        for i in 0..LANES {
            out[i] = values[i].into();
        }
    }
    for group in &shape.broadcasts {
        *eight_mut(out, group.first_lane) = [view.read::<T>(at(base, group.offset)).into(); LANES];
    }
    for &first in &shape.scattered {
        let (places, out) = (eight(&shape.places, first), eight_mut(out, first));
        for i in 0..LANES {
            out[i] = view.read::<T>(at(base, places[i])).into();
        }
    }
    size_of::<T>()
}

#[inline(always)]
fn load_words<const W: usize>(r: &mut Registers, outs: &[Reg], view: View, base: i64, shape: &Shape) -> usize {
    let outs: [Reg; W] = outs[..W].try_into().expect("there are that many");
    for &first in &shape.scattered {
        let (places, mut rows) = (eight(&shape.places, first), [[0u32; W]; LANES]);
        for i in 0..LANES {
            rows[i] = view.read(at(base, places[i]));
        }
        for word in 0..W {
            let mut column = [0; LANES];
            for i in 0..LANES {
                column[i] = rows[i][word];
            }
            *eight_mut(r.of_mut(outs[word]), first) = column;
        }
    }
    4 * W
}

pub fn store_shaped(r: &Registers, words: &[Reg], event: &Event, shape: &Shape) {
    let (view, base, bytes) = (event.region.cells.view(), event.base, event.site.bytes as usize);
    dispatch!(r.level, simd => {
        let mut done = 0;
        while done < bytes {
            let (words, base) = (&words[done / 4..], base + done as i64);
            done += match bytes - done {
                16.. => store_words::<4>(r, words, view, base, shape, event.lanes),
                8.. => store_words::<2>(r, words, view, base, shape, event.lanes),
                4.. => store_word::<_, u32>(simd, r.of(words[0]), base, shape, event),
                2 => store_word::<_, u16>(simd, r.of(words[0]), base, shape, event),
                _ => store_word::<_, u8>(simd, r.of(words[0]), base, shape, event),
            };
        }
    });
}

#[inline(always)]
fn store_word<S: Simd, T: Word>(simd: S, word: &[u32], base: i64, shape: &Shape, event: &Event) -> usize {
    let (view, active) = (event.region.cells.view(), bytemuck::bytes_of(&event.lanes.0));
    // No other worker sees this memory, so writing its own bytes back is harmless.
    let can_blend = size_of::<T>() == 4 && event.region.space != Space::Global;
    let one_by_one = |first: u32| {
        let (places, values) = (eight(&shape.places, first), eight(word, first));
        set_bits(active[first as usize / LANES].into())
            .for_each(|i| view.write(at(base, places[i % LANES]), T::cut(values[i % LANES])));
    };
    for group in &shape.runs {
        let (bits, values, place) =
            (active[group.first_lane as usize / LANES], eight(word, group.first_lane), at(base, group.offset));
        if can_blend {
            let (new, old) = (u32x8::load_array(simd, *values), u32x8::load_array(simd, view.read(place)));
            let chosen = mask32x8::from_bitmask(simd, bits.into()).to_vector().cast_unsigned();
            view.write(place, (old ^ ((old ^ new) & chosen)).to_array());
        } else if bits == u8::MAX {
            view.write(place, values.map(T::cut));
        } else {
            one_by_one(group.first_lane);
        }
    }
    shape.broadcasts.iter().for_each(|group| one_by_one(group.first_lane));
    shape.scattered.iter().for_each(|&first| one_by_one(first));
    size_of::<T>()
}

#[inline(always)]
fn store_words<const W: usize>(
    r: &Registers,
    words: &[Reg],
    view: View,
    base: i64,
    shape: &Shape,
    active: &Mask,
) -> usize {
    let words: [Reg; W] = words[..W].try_into().expect("there are that many");
    for &first in &shape.scattered {
        let (places, mut rows) = (eight(&shape.places, first), [[0u32; W]; LANES]);
        for word in 0..W {
            let column = eight(r.of(words[word]), first);
            for i in 0..LANES {
                rows[i][word] = column[i];
            }
        }
        let bits = active.part(first as usize, LANES);
        for i in (0..LANES).filter(|i| bits >> i & 1 != 0) {
            view.write(at(base, places[i]), rows[i]);
        }
    }
    4 * W
}

/// Calls `visit` with each word's register and its offset and size within an access.
#[inline(always)]
pub fn each_word(regs: &[Reg], event: &Event, mut visit: impl FnMut(Reg, usize, usize)) {
    let bytes = event.site.bytes as usize;
    for (i, &reg) in regs[..event.site.words()].iter().enumerate() {
        // The usual size gets a copy of the caller's loop to itself.
        if bytes - 4 * i >= 4 { visit(reg, 4 * i, 4) } else { visit(reg, 4 * i, bytes - 4 * i) }
    }
}

pub fn load_lanes(r: &mut Registers, outs: &[Reg], event: &Event) {
    let view = event.region.cells.view();
    each_word(
        outs,
        event,
        #[inline(always)]
        |reg, offset, bytes| {
            let out = r.of_mut(reg);
            event.places().for_each(|(lane, place)| out[lane] = view.read_bits(place + offset, bytes) as u32);
        },
    );
}

pub fn store_lanes(r: &Registers, words: &[Reg], event: &Event) {
    let view = event.region.cells.view();
    each_word(
        words,
        event,
        #[inline(always)]
        |reg, offset, bytes| {
            let word = r.of(reg);
            event.places().for_each(|(lane, place)| view.write_bits(place + offset, bytes, word[lane].into()));
        },
    );
}

/// Whether memory holds what every lane has just stored, so that those which overlap agree.
pub fn stores_agree(r: &Registers, words: &[Reg], event: &Event) -> bool {
    let (view, mut differences) = (event.region.cells.view(), 0);
    each_word(
        words,
        event,
        #[inline(always)]
        |reg, offset, bytes| {
            let word = r.of(reg);
            event
                .places()
                .for_each(|(lane, place)| differences |= view.read_bits(place + offset, bytes) ^ u64::from(word[lane]));
        },
    );
    differences == 0
}

/// Carries out an atomic lane by lane, leaves the old values in `old`, and tells whether memory changed.
pub fn update(r: &Registers, words: &[Reg], event: &Event, (update, ty): (Update, Type), old: &mut [u64]) -> bool {
    #[inline(always)]
    fn each_lane(
        r: &Registers,
        words: &[Reg],
        event: &Event,
        ty: Type,
        old: &mut [u64],
        new: impl Fn(u64, u64, usize) -> u64,
    ) -> bool {
        let (view, bytes, mut changes) = (event.region.cells.view(), ty.bytes() as usize, 0);
        let (low, high) = (r.of(words[0]), r.of(words[bytes / 8]));
        event.places().for_each(|(lane, place)| {
            let value = if bytes == 8 { u64::from(low[lane]) | u64::from(high[lane]) << 32 } else { low[lane].into() };
            old[lane] = view.read_bits(place, bytes);
            let new = new(old[lane], value, lane);
            changes |= new ^ old[lane];
            view.write_bits(place, bytes, new);
        });
        changes != 0
    }
    match (update, ty) {
        (Update::Load, _) => {
            let view = event.region.cells.view();
            event.places().for_each(|(lane, place)| old[lane] = view.read_bits(place, ty.bytes() as usize));
            false
        }
        (Update::Combine(Binary::Add), Type::I32) => {
            each_lane(r, words, event, Type::I32, old, |old, value, _| eval::binary(Binary::Add, Type::I32, old, value))
        }
        (Update::Combine(op), _) => {
            each_lane(r, words, event, ty, old, |old, value, _| eval::binary(op, ty, old, value))
        }
        (Update::CompareExchange { .. }, _) => {
            each_lane(
                r,
                words,
                event,
                ty,
                old,
                |old, value, lane| if old == expected(r, words, ty, lane) { value } else { old },
            )
        }
        (Update::Store | Update::Exchange, _) => each_lane(r, words, event, ty, old, |_, value, _| value),
    }
}

/// What a lane's compare-and-exchange expects.
pub fn expected(r: &Registers, words: &[Reg], ty: Type, lane: usize) -> u64 {
    if ty.bits() == 64 { r.wide(&words[2..], lane) } else { r.of(words[1])[lane].into() }
}
