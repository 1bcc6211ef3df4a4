//! The instruction sets, one to a file, and the choice among them while the program runs.

#[cfg_attr(
    not(all(target_arch = "x86_64", target_os = "linux")),
    path = "no_amx.rs"
)]
mod amx;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod plain;

pub(crate) use amx::TallTiles;

use crate::tile::{COLUMNS, ROWS, Sums, Tile, TileKernel, Word};

const CACHE_LINE: usize = 64;

/// Fastest first. All read the same packed weights.
const TILE_KERNELS: &[TileKernel] = &[
    #[cfg(target_arch = "x86_64")]
    avx512::VNNI,
];

#[inline]
fn tile_kernel() -> Option<&'static TileKernel> {
    TILE_KERNELS.iter().find(|kernel| (kernel.is_supported)())
}

/// Whether this CPU runs tiles in registers. Elsewhere [packed](crate::packed) products are right,
/// but too slow to use.
#[inline]
pub fn has_tile_kernel() -> bool {
    tile_kernel().is_some()
}

impl Tile<'_> {
    /// Leaves anything in the rows and columns past its own.
    #[inline]
    pub fn multiply(&self, word: Word, sums: &mut Sums) {
        assert!(
            (1..=ROWS).contains(&self.rows)
                && (1..=COLUMNS).contains(&self.columns)
                && self.depth > 0
                && (self.rows - 1) * self.a_stride + (self.depth - 1) * self.a_step < self.a.len()
                && (self.depth - 1) * self.b_stride + self.columns <= self.b.len(),
            "a tile lies within its operands"
        );
        match tile_kernel() {
            // SAFETY: the CPU has the features and the tile is in bounds, as just checked.
            Some(kernel) => unsafe { (kernel.multiply)(self, word, sums) },
            None => plain::multiply(self, word, sums),
        }
    }
}

/// Runs `work` compiled for the widest vectors that this CPU has. Only code inlined into `work`
/// gains, hence the `#[inline(always)]` on it and on what it calls.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if avx512::is_supported() {
        // SAFETY: the CPU has the features, as just checked.
        return unsafe { avx512::vectorised(work) };
    } else if avx2::is_supported() {
        // SAFETY: likewise.
        return unsafe { avx2::vectorised(work) };
    }
    work()
}

/// Starts fetching `length` values into the cache. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch(start: *const f32, length: usize) {
    for at in (0..length).step_by(CACHE_LINE / size_of::<f32>()) {
        let _line = start.wrapping_add(at).cast::<i8>();
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has the instruction, and it reads nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(_line);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn each_tile_kernel_that_this_cpu_has_gives_the_plain_sums(
            rows in 1..=ROWS,
            columns in prop_oneof![1..=COLUMNS, Just(COLUMNS)],
            depth in 1..20_usize,
            numbers in vec(-9.0..9.0_f32, 1400),
        ) {
            let words: &[u32] = bytemuck::cast_slice(&numbers);
            let (a, b) = (&words[..(rows - 1) * 41 + 2 * depth - 1], &words[1400 - depth * columns..]);
            let tile = Tile { a, a_stride: 41, a_step: 2, b, b_stride: columns, rows, columns, depth, ahead: &[] };
            for word in Word::ALL {
                let [mut plain, mut chosen, mut other] = [[[0; COLUMNS]; ROWS]; 3];
                let own = |sums: &Sums| Vec::from_iter(sums[..rows].iter().map(|it| it[..columns].to_vec()));
                plain::multiply(&tile, word, &mut plain);
                tile.multiply(word, &mut chosen);
                prop_assert_eq!(own(&chosen), own(&plain));
                for kernel in TILE_KERNELS.iter().filter(|it| (it.is_supported)()) {
                    // SAFETY: the CPU has the features, and `multiply` has checked the bounds.
                    unsafe { (kernel.multiply)(&tile, word, &mut other) };
                    prop_assert_eq!(own(&other), own(&plain));
                }
            }
        }
    }
}
