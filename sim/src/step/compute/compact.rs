//! Moves the lanes that stay in a loop together, so that its steps have fewer chunks to do.

use crate::mask::{CHUNK, Mask};
use crate::step::{Reg, Registers, Step};

/// Carries out [`crate::step::Action::Compact`], and tells whether any lane stays.
#[inline(always)]
pub fn compact(r: &mut Registers, step: &Step, scalars: usize) -> bool {
    let outs = &step.outs[..];
    let ins = &step.ins[..];
    let places = ins[1];
    let (saved, moved) = ins[2..].split_at(outs.len());
    let mut last_word = (r.chunks.end - 1) * CHUNK / 64;
    // A single loop over all the lanes that leave has one mispredicted exit; a loop for each word would have many.
    let mut leaving = Mask::NONE;
    let mut words = 0u32;
    for (word, (active, stays)) in r.active.0[..=last_word].iter().zip(&r.masks[ins[0].index()].0).enumerate() {
        leaving.0[word] = active & !stays;
        words |= u32::from(leaving.0[word] != 0) << word;
    }
    if words == 0 {
        return true;
    }
    let file: &mut [u32] = bytemuck::cast_slice_mut(&mut r.lanes);
    let active = &mut r.active.0;
    let at = |reg: Reg, lane: usize| reg.index() * CHUNK + lane;
    // From the top down, so that the last active lane is always one that stays, or the one that leaves.
    while let Some(word) = words.checked_ilog2().map(|word| word as usize) {
        let bit = leaving.0[word].ilog2();
        leaving.0[word] ^= 1 << bit;
        words ^= u32::from(leaving.0[word] == 0) << word;
        let lane = word * 64 + bit as usize;
        let home = file[at(places, lane)] as usize;
        for (i, (&out, &value)) in outs.iter().zip(saved).enumerate() {
            file[at(out, home)] = if i < scalars { r.scalars[value.index()] as u32 } else { file[at(value, lane)] };
        }
        while active[last_word] == 0 {
            last_word -= 1;
        }
        let top = active[last_word].ilog2();
        active[last_word] ^= 1 << top;
        let last = last_word * 64 + top as usize;
        file[at(places, lane)] = file[at(places, last)];
        for &reg in moved {
            file[at(reg, lane)] = file[at(reg, last)];
        }
    }
    r.chunks = r.active.chunks(last_word + 1);
    !r.chunks.is_empty()
}
