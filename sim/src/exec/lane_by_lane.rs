//! Moves words between registers and memory, lane by lane. The caller has checked the bounds.

use super::AccessEvent;
use crate::memory::View;
use crate::step::{Atomicity, Reg, Registers};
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
pub fn load_scalars(scalars: &mut [u64], outs: &[Reg], view: View, address: i64, bytes: u32) {
    each_word(
        outs,
        bytes,
        #[inline(always)]
        |reg, offset, bytes| scalars[reg.index()] = view.read_bits(address as usize + offset, bytes) as i32 as u64,
    );
}

pub fn load(r: &mut Registers, outs: &[Reg], event: &AccessEvent) {
    let view = event.view;
    each_word(
        outs,
        event.site.bytes,
        #[inline(always)]
        |reg, offset, bytes| {
            let out = r.of_mut(reg);
            event.for_each_address(
                #[inline(always)]
                |lane, address| out[lane] = view.read_bits(address + offset, bytes) as u32,
            );
        },
    );
}

/// Calls `visit` with the address, the size and the bits of each word that each lane stores.
#[inline(always)]
fn each_stored(r: &Registers, words: &[Reg], event: &AccessEvent, mut visit: impl FnMut(usize, usize, u64)) {
    each_word(
        words,
        event.site.bytes,
        #[inline(always)]
        |reg, offset, bytes| {
            let word = r.of(reg);
            event.for_each_address(
                #[inline(always)]
                |lane, address| visit(address + offset, bytes, word[lane].into()),
            );
        },
    );
}

pub fn store(r: &Registers, words: &[Reg], event: &AccessEvent) {
    let view = event.view;
    each_stored(
        r,
        words,
        event,
        #[inline(always)]
        |address, bytes, bits| view.write_bits(address, bytes, bits),
    );
}

/// Whether memory holds what every lane has just stored, so that those which overlap agree.
pub fn stores_agree(r: &Registers, words: &[Reg], event: &AccessEvent) -> bool {
    let view = event.view;
    let mut differences = 0;
    each_stored(
        r,
        words,
        event,
        #[inline(always)]
        |address, bytes, bits| differences |= view.read_bits(address, bytes) ^ bits,
    );
    differences == 0
}

/// Carries out an atomic lane by lane, leaves the old values in `old`, and tells whether memory changed.
pub fn update(r: &Registers, words: &[Reg], event: &AccessEvent, atomic: Atomicity, old: &mut [u64]) -> bool {
    #[inline(always)]
    fn each_lane(
        r: &Registers,
        words: &[Reg],
        event: &AccessEvent,
        ty: Type,
        old: &mut [u64],
        new: impl Fn(u64, u64, usize) -> u64,
    ) -> bool {
        let view = event.view;
        let bytes = ty.bytes() as usize;
        let mut changes = 0;
        let low = r.of(words[0]);
        let high = r.of(words[bytes / 8]);
        event.for_each_address(
            #[inline(always)]
            |lane, address| {
                let value =
                    if bytes == 8 { u64::from(low[lane]) | u64::from(high[lane]) << 32 } else { low[lane].into() };
                old[lane] = view.read_bits(address, bytes);
                let new = new(old[lane], value, lane);
                changes |= new ^ old[lane];
                view.write_bits(address, bytes, new);
            },
        );
        changes != 0
    }
    let ty = atomic.ty;
    match atomic.update {
        Update::Load => {
            let view = event.view;
            event.for_each_address(
                #[inline(always)]
                |lane, address| old[lane] = view.read_bits(address, ty.bytes() as usize),
            );
            false
        }
        Update::Combine(op) => {
            macro_rules! with_each_op_fixed {
                ($($op:ident $ty:ident),*) => {
                    match (op, ty) {
                        $((Binary::$op, Type::$ty) => each_lane(r, words, event, Type::$ty, old, |old, value, _| eval::binary(Binary::$op, Type::$ty, old, value)),)*
                        _ => each_lane(r, words, event, ty, old, |old, value, _| eval::binary(op, ty, old, value)),
                    }
                };
            }
            with_each_op_fixed!(Add I32, Or I32, MinS I32, MaxS I32, MinU I32, MaxU I32, Add I64, FAdd F32, Maximum F32, MaxNum F32)
        }
        Update::CompareExchange { .. } if ty == Type::I32 => {
            let expected = r.of(words[1]);
            each_lane(
                r,
                words,
                event,
                Type::I32,
                old,
                |old, value, lane| if old as u32 == expected[lane] { value } else { old },
            )
        }
        Update::CompareExchange { .. } => {
            each_lane(
                r,
                words,
                event,
                ty,
                old,
                |old, value, lane| if old == expected_value(r, words, ty, lane) { value } else { old },
            )
        }
        Update::Store | Update::Exchange => each_lane(r, words, event, ty, old, |_, value, _| value),
    }
}

/// What a lane's compare-and-exchange expects.
pub fn expected_value(r: &Registers, words: &[Reg], ty: Type, lane: usize) -> u64 {
    if ty.bits() == 64 { r.wide(&words[2..], lane) } else { r.of(words[1])[lane].into() }
}
