//! The innermost matrix product: up to 6 rows by 64 columns, summed in registers.
//!
//! Operands are 32-bit words, each holding one, two or four consecutive numbers along the shared
//! axis. Every sum runs along that axis in order, so a row's result never depends on its tile.

pub const ROWS: usize = 6;
pub const COLUMNS: usize = 64;
/// The rows of a tile on a CPU that has registers for whole matrices.
pub(crate) const TALL_ROWS: usize = 16;

/// The bits of `i32`s, or for [`Word::Float`] of `f32`s.
pub(crate) type Sums = [[u32; COLUMNS]; ROWS];
pub(crate) type TallSums = [[u32; COLUMNS]; TALL_ROWS];

/// What a word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// Unsigned in `a`, signed in `b`.
    Int8,
    Int16,
    Float,
}

impl Word {
    pub const ALL: [Self; 3] = [Self::Int8, Self::Int16, Self::Float];

    /// The words that `numbers` take.
    pub fn count(self, numbers: usize) -> usize {
        numbers.div_ceil(4 >> self as usize)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    /// Word `k` of row `r` is `a[r * a_stride + k * a_step]`.
    pub a: &'a [u32],
    pub a_stride: usize,
    pub a_step: usize,
    /// Word `k` of column `c` is `b[k * b_stride + c]`.
    pub b: &'a [u32],
    pub b_stride: usize,
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    /// Fetched into the cache meanwhile, for a later tile.
    pub ahead: &'a [u32],
}

/// One instruction set's way to multiply a tile. It gives exactly the sums of the plain one.
pub(crate) struct TileKernel {
    pub is_supported: fn() -> bool,
    /// Safe to call where `is_supported` holds, with a tile that lies within its operands.
    pub multiply: unsafe fn(&Tile, Word, &mut Sums),
}
