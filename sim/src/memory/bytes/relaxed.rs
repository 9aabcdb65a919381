//! Moves values as if by a relaxed atomic access to each of their bytes.
//!
//! Rust's wider atomics cannot do this: they need alignment, and may not race at different sizes. An ordinary load or
//! store instruction is at least as strong as a loop over `AtomicU8`, so inline assembly may stand for that loop.

use bytemuck::Pod;

/// # Safety
/// The bytes must be alive, and no other thread may write them except through this module.
#[inline(always)]
pub unsafe fn read<T: Pod>(from: *const T) -> T {
    #[cfg(target_arch = "x86_64")]
    if avx::suits::<T>() {
        // SAFETY: it suits, and the rest is the caller's promise.
        return unsafe { avx::read(from) };
    }
    let mut value = T::zeroed();
    let size = const { piece_size::<T>() };
    for (i, piece) in bytemuck::bytes_of_mut(&mut value).chunks_exact_mut(size).enumerate() {
        // SAFETY: the piece is a part of the caller's bytes.
        let bits = unsafe { machine::load(from.cast::<u8>().add(i * size), size) };
        piece.copy_from_slice(&bits.to_le_bytes()[..size]);
    }
    value
}

/// # Safety
/// The bytes must be alive and interiorly mutable, and no other thread may reach them except through this module.
#[inline(always)]
pub unsafe fn write<T: Pod>(to: *mut T, value: T) {
    #[cfg(target_arch = "x86_64")]
    if avx::suits::<T>() {
        // SAFETY: it suits, and the rest is the caller's promise.
        return unsafe { avx::write(to, value) };
    }
    let size = const { piece_size::<T>() };
    for (i, piece) in bytemuck::bytes_of(&value).chunks_exact(size).enumerate() {
        let mut bits = [0; 8];
        bits[..size].copy_from_slice(piece);
        // SAFETY: the piece is a part of the caller's bytes.
        unsafe { machine::store(to.cast::<u8>().add(i * size), size, u64::from_le_bytes(bits)) };
    }
}

/// The most of 1, 2, 4 and 8 bytes that a `T` is a multiple of.
const fn piece_size<T>() -> usize {
    1 << (size_of::<T>() | 8).trailing_zeros()
}

/// Defines `load` and `store` from the instructions for each size.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! instructions {
    ($($size:pat => $load:literal, $store:literal;)*) => {
        use std::arch::asm;

        #[inline(always)]
        pub unsafe fn load(from: *const u8, size: usize) -> u64 {
            let bits;
            // SAFETY: it reads only the caller's bytes.
            unsafe {
                match size {
                    $($size => asm!($load, lateout(reg) bits, in(reg) from, options(readonly, nostack, preserves_flags)),)*
                }
            }
            bits
        }

        #[inline(always)]
        pub unsafe fn store(to: *mut u8, size: usize, bits: u64) {
            // SAFETY: it writes only the caller's bytes.
            unsafe {
                match size {
                    $($size => asm!($store, in(reg) bits, in(reg) to, options(nostack, preserves_flags)),)*
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod machine {
    instructions! {
        1 => "movzx {0:e}, byte ptr [{1}]", "mov [{1}], {0:l}";
        2 => "movzx {0:e}, word ptr [{1}]", "mov [{1}], {0:x}";
        4 => "mov {0:e}, [{1}]", "mov [{1}], {0:e}";
        _ => "mov {0}, [{1}]", "mov [{1}], {0}";
    }
}

/// Moves of a whole register. Those of SSE would do on any processor, but are slow amid AVX code on many.
#[cfg(target_arch = "x86_64")]
mod avx {
    use bytemuck::Pod;
    use std::arch::asm;
    use std::arch::x86_64::__m256i;

    const BYTES: usize = size_of::<__m256i>();

    #[inline(always)]
    pub fn suits<T>() -> bool {
        size_of::<T>().is_multiple_of(BYTES) && is_x86_feature_detected!("avx")
    }

    /// # Safety
    /// As for [`super::read`], and `T` must be one that [`suits`].
    #[inline]
    #[target_feature(enable = "avx")]
    pub unsafe fn read<T: Pod>(from: *const T) -> T {
        let mut value = T::zeroed();
        for (i, piece) in bytemuck::bytes_of_mut(&mut value).chunks_exact_mut(BYTES).enumerate() {
            let from = from.wrapping_byte_add(i * BYTES).cast::<u8>();
            let bits: __m256i;
            // SAFETY: it reads only the caller's bytes.
            unsafe {
                asm!("vmovups {0}, [{1}]", lateout(ymm_reg) bits, in(reg) from, options(readonly, nostack, preserves_flags))
            };
            piece.copy_from_slice(bytemuck::bytes_of(&bits));
        }
        value
    }

    /// # Safety
    /// As for [`super::write`], and `T` must be one that [`suits`].
    #[inline]
    #[target_feature(enable = "avx")]
    pub unsafe fn write<T: Pod>(to: *mut T, value: T) {
        for (i, piece) in bytemuck::bytes_of(&value).chunks_exact(BYTES).enumerate() {
            let to = to.wrapping_byte_add(i * BYTES).cast::<u8>();
            let bits: __m256i = bytemuck::pod_read_unaligned(piece);
            // SAFETY: it writes only the caller's bytes.
            unsafe { asm!("vmovups [{1}], {0}", in(ymm_reg) bits, in(reg) to, options(nostack, preserves_flags)) };
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod machine {
    instructions! {
        1 => "ldrb {0:w}, [{1}]", "strb {0:w}, [{1}]";
        2 => "ldrh {0:w}, [{1}]", "strh {0:w}, [{1}]";
        4 => "ldr {0:w}, [{1}]", "str {0:w}, [{1}]";
        _ => "ldr {0}, [{1}]", "str {0}, [{1}]";
    }
}

/// The loop that the instructions stand for.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod machine {
    use std::sync::atomic::AtomicU8;
    use std::sync::atomic::Ordering::Relaxed;

    pub unsafe fn load(from: *const u8, size: usize) -> u64 {
        // SAFETY: the bytes are alive, and interiorly mutable like those of every buffer.
        let bytes = unsafe { std::slice::from_raw_parts(from.cast::<AtomicU8>(), size) };
        bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(byte.load(Relaxed)))
    }

    pub unsafe fn store(to: *mut u8, size: usize, bits: u64) {
        // SAFETY: the bytes are alive, and interiorly mutable like those of every buffer.
        let bytes = unsafe { std::slice::from_raw_parts(to.cast::<AtomicU8>(), size) };
        for (byte, value) in bytes.iter().zip(bits.to_le_bytes()) {
            byte.store(value, Relaxed);
        }
    }
}
