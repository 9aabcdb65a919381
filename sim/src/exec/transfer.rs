//! Moves words between registers and memory, lane by lane. The caller has checked the bounds.

use super::registers::Registers;
use crate::check::Event;
use crate::memory::View;
use crate::plan::Reg;
use warpcheck_ir::{Binary, Type, Update, eval};

/// Calls `visit` with each word's register and its offset and size within an access.
#[inline(always)]
fn each_word(regs: &[Reg], bytes: u32, mut visit: impl FnMut(Reg, usize, usize)) {
    let bytes = bytes as usize;
    for (i, &reg) in regs[..bytes.div_ceil(4)].iter().enumerate() {
        // The usual size gets a copy of the caller's loop to itself.
        if bytes - 4 * i >= 4 { visit(reg, 4 * i, 4) } else { visit(reg, 4 * i, bytes - 4 * i) }
    }
}

#[inline(always)]
pub fn load_scalars(scalars: &mut [u64], outs: &[Reg], view: View, place: i64, bytes: u32) {
    each_word(
        outs,
        bytes,
        #[inline(always)]
        |reg, offset, bytes| scalars[reg.index()] = view.read_bits(place as usize + offset, bytes) as i32 as u64,
    );
}

pub fn load_lanes(r: &mut Registers, outs: &[Reg], event: &Event) {
    let view = event.region.cells.view();
    each_word(
        outs,
        event.site.bytes,
        #[inline(always)]
        |reg, offset, bytes| {
            let out = r.of_mut(reg);
            event.each_place(
                #[inline(always)]
                |lane, place| out[lane] = view.read_bits(place + offset, bytes) as u32,
            );
        },
    );
}

/// Calls `visit` with the place, the size and the bits of each word that each lane stores.
#[inline(always)]
fn each_stored(r: &Registers, words: &[Reg], event: &Event, mut visit: impl FnMut(usize, usize, u64)) {
    each_word(
        words,
        event.site.bytes,
        #[inline(always)]
        |reg, offset, bytes| {
            let word = r.of(reg);
            event.each_place(
                #[inline(always)]
                |lane, place| visit(place + offset, bytes, word[lane].into()),
            );
        },
    );
}

pub fn store_lanes(r: &Registers, words: &[Reg], event: &Event) {
    let view = event.region.cells.view();
    each_stored(
        r,
        words,
        event,
        #[inline(always)]
        |place, bytes, bits| view.write_bits(place, bytes, bits),
    );
}

/// Whether memory holds what every lane has just stored, so that those which overlap agree.
pub fn stores_agree(r: &Registers, words: &[Reg], event: &Event) -> bool {
    let (view, mut differences) = (event.region.cells.view(), 0);
    each_stored(
        r,
        words,
        event,
        #[inline(always)]
        |place, bytes, bits| differences |= view.read_bits(place, bytes) ^ bits,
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
        event.each_place(
            #[inline(always)]
            |lane, place| {
                let value =
                    if bytes == 8 { u64::from(low[lane]) | u64::from(high[lane]) << 32 } else { low[lane].into() };
                old[lane] = view.read_bits(place, bytes);
                let new = new(old[lane], value, lane);
                changes |= new ^ old[lane];
                view.write_bits(place, bytes, new);
            },
        );
        changes != 0
    }
    match (update, ty) {
        (Update::Load, _) => {
            let view = event.region.cells.view();
            event.each_place(
                #[inline(always)]
                |lane, place| old[lane] = view.read_bits(place, ty.bytes() as usize),
            );
            false
        }
        (Update::Combine(op), _) => {
            macro_rules! with_each_op_fixed {
                ($($op:ident $ty:ident),*) => {
                    match (op, ty) {
                        $((Binary::$op, Type::$ty) => each_lane(r, words, event, Type::$ty, old, |old, value, _| eval::binary(Binary::$op, Type::$ty, old, value)),)*
                        _ => each_lane(r, words, event, ty, old, |old, value, _| eval::binary(op, ty, old, value)),
                    }
                };
            }
            with_each_op_fixed!(Add I32, Or I32, MinS I32, MaxS I32, MaxU I32, Add I64, FAdd F32, Maximum F32, MaxNum F32)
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
