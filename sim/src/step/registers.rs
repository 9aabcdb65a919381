//! The registers of a running workgroup, and which of its lanes are active.

use super::{Plan, Step};
use crate::mask::{CHUNK, MAX_LANES, Mask};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::LazyLock;

/// The instruction set to use. `WARPCHECK_AVX2` lets a machine with AVX-512 test and time the code for one without.
static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2().filter(|_| std::env::var_os("WARPCHECK_AVX2").is_some()) {
        return Level::Avx2(avx2);
    }
    Level::new()
});

/// A register. While planning it is a virtual one of any class; in a finished plan it is an index into its class's
/// file, which for lanes counts chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

impl Reg {
    /// The scalar that is always zero.
    pub const ZERO: Reg = Reg(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Regs = SmallVec<[Reg; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// 64 bits for the whole workgroup.
    Scalar,
    /// A bit for each lane.
    Mask,
    /// 32 bits for each lane.
    Lanes,
}

/// A small function that does one step for the chunks that have active lanes.
pub type StepFn = fn(&mut Registers, &Step);

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Chunk(pub [u32; CHUNK]);

#[derive(Clone)]
pub struct Registers {
    pub scalars: Vec<u64>,
    pub masks: Vec<Mask>,
    /// It has room for [`MAX_LANES`] from the start of any register, which lets a lane's number go unchecked.
    pub lanes: Vec<Chunk>,
    pub active: Mask,
    /// The chunks that the active lanes lie in. Pure steps compute all lanes of these.
    pub chunks: Range<usize>,
    /// The words of a mask that have lanes.
    pub words: usize,
    /// The instruction set that this machine has.
    pub level: Level,
}

impl Registers {
    pub fn new(plan: &Plan) -> Registers {
        let layout = &plan.registers;
        let mut registers = Registers {
            scalars: layout.scalars.clone(),
            masks: layout.masks.clone(),
            lanes: vec![Chunk::zeroed(); layout.lane_chunks + MAX_LANES / CHUNK],
            active: Mask::NONE,
            chunks: 0..0,
            words: plan.threads().div_ceil(64),
            level: *LEVEL,
        };
        for (reg, values) in &layout.constant_lanes {
            registers.of_mut(*reg)[..values.len()].copy_from_slice(values);
        }
        registers
    }

    #[inline(always)]
    pub fn activate(&mut self, lanes: Mask) {
        self.chunks = lanes.chunks(self.words);
        self.active = lanes;
    }

    #[inline(always)]
    pub fn scalar(&self, reg: Reg) -> u64 {
        self.scalars[reg.index()]
    }

    /// The register file from a register's first lane on.
    #[inline(always)]
    pub fn of(&self, reg: Reg) -> &[u32] {
        bytemuck::cast_slice(&self.lanes[reg.index()..])
    }

    #[inline(always)]
    pub fn of_mut(&mut self, reg: Reg) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.lanes[reg.index()..])
    }

    /// One lane's value from a low and a high register.
    #[inline(always)]
    pub fn wide(&self, halves: &[Reg], lane: usize) -> u64 {
        u64::from(self.of(halves[0])[lane]) | u64::from(self.of(halves[1])[lane]) << 32
    }

    #[inline(always)]
    pub fn set_wide(&mut self, halves: &[Reg], lane: usize, bits: u64) {
        self.of_mut(halves[0])[lane] = bits as u32;
        self.of_mut(halves[1])[lane] = (bits >> 32) as u32;
    }

    /// The lanes of the chunks that the active lanes lie in.
    #[inline(always)]
    pub fn active_span(&self) -> Range<usize> {
        self.chunks.start * CHUNK..self.chunks.end * CHUNK
    }

    /// Whether a register is zero in all of these lanes. It does not stop early, so that it vectorises.
    #[inline]
    pub fn is_zero(&self, reg: Reg, lanes: Range<usize>) -> bool {
        self.of(reg)[lanes].iter().fold(0, |any, value| any | value) == 0
    }

    /// Whether `high` only extends the sign of `low`, in all the active lanes.
    pub fn is_sign_of(&self, high: Reg, low: Reg) -> bool {
        dispatch!(self.level, simd => {
            let lanes = |reg: Reg, chunk| i32x16::load_array(simd, bytemuck::cast(self.lanes[reg.index() + chunk]));
            self.all_active(#[inline(always)] |chunk| lanes(high, chunk).simd_eq(lanes(low, chunk) >> 31).to_bitmask())
        })
    }

    /// Whether a register, read as signed, lies from `least` to `greatest` in all the active lanes.
    pub fn is_within(&self, reg: Reg, least: i32, greatest: i32) -> bool {
        dispatch!(self.level, simd => self.all_active(#[inline(always)] |chunk| {
            let values = i32x16::load_array(simd, bytemuck::cast(self.lanes[reg.index() + chunk]));
            (values.simd_ge(least) & values.simd_le(greatest)).to_bitmask()
        }))
    }

    /// Whether a register, read as `f32`, lies from `-greatest` to `greatest` in all the active lanes.
    pub fn has_magnitude_up_to(&self, reg: Reg, greatest: f32) -> bool {
        dispatch!(self.level, simd => self.all_active(#[inline(always)] |chunk| {
            let values = f32x16::load_array(simd, bytemuck::cast(self.lanes[reg.index() + chunk]));
            values.abs().simd_le(greatest).to_bitmask()
        }))
    }

    /// Whether the active lanes all pass a test, which gives a bit for each lane of a chunk.
    #[inline(always)]
    fn all_active(&self, passing: impl Fn(usize) -> u64) -> bool {
        let mut failing = 0;
        for chunk in self.chunks.clone() {
            failing |= self.active.chunk_bits()[chunk] & !passing(chunk) as u16;
        }
        failing == 0
    }

    /// The first lane of each group of `size` that has an active one.
    pub fn active_groups(&self, size: usize) -> impl Iterator<Item = usize> + use<> {
        let active = self.active;
        let start = self.chunks.start * CHUNK / size * size;
        (start..self.chunks.end * CHUNK).step_by(size).filter(move |&first| active.part(first, size) != 0)
    }

    /// Takes over the values of these lanes from the registers of another part of the same workgroup.
    pub fn copy_lanes_from(&mut self, other: &Registers, lanes: &Mask, plan: &Plan) {
        for (own, theirs) in self.masks.iter_mut().zip(&other.masks) {
            *own = (*own - *lanes) | (*theirs & *lanes);
        }
        let regs = (0..plan.registers.lane_chunks).step_by(Registers::stride(plan.threads()));
        for reg in regs.map(|chunk| Reg(chunk as u32)) {
            for lane in lanes.lanes() {
                self.of_mut(reg)[lane] = other.of(reg)[lane];
            }
        }
    }

    /// The chunks from one register of lanes to the next. At an odd distance, the same lanes of many registers fall
    /// into different sets of the cache.
    pub fn stride(threads: usize) -> usize {
        threads.div_ceil(CHUNK) | 1
    }

    pub fn same_values(&self, other: &Registers) -> bool {
        self.active == other.active
            && self.scalars == other.scalars
            && self.masks == other.masks
            && self.lanes == other.lanes
    }
}
