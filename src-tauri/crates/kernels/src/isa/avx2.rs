//! AVX2: loops on 8 lanes. It has no tile kernel.

#[inline]
pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
}

#[target_feature(enable = "avx2")]
pub(super) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    work()
}
