//! Gives freed memory back to the operating system.

/// Trims the heap when dropped. As a struct's last field, it runs after the others are freed.
pub(crate) struct TrimOnDrop;

impl Drop for TrimOnDrop {
    fn drop(&mut self) {
        trim_heap();
    }
}

/// glibc keeps freed pages unless asked; other platforms' allocators return them by themselves.
pub(crate) fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
