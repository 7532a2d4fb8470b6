//! Vectors for the library to write its results into.

use crate::{Error, ErrorKind, Result};

/// An empty vector with room for `rows * width` items. Too large a request is an error, where
/// `Vec::with_capacity` would abort.
pub(crate) fn reserve<T>(rows: usize, width: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(rows.saturating_mul(width)).map_err(|_| {
        let size = size_of::<T>();
        Error::new(ErrorKind::Memory, format!("no memory for {rows} x {width} x {size} bytes"))
    })?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(items.spare_capacity_mut());
    Ok(items)
}

/// An extension is fresh memory, and faulting it in 4 KiB at a time is a large part of its
/// cost. This is only advice, so a refusal does not matter.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(room: &mut [T]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = room.as_mut_ptr().cast::<u8>();
    let lead = start.align_offset(HUGE_PAGE_BYTES);
    let n_bytes = size_of_val(room).saturating_sub(lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if n_bytes > 0 {
        // SAFETY: the range is within `room`, and the advice changes no contents.
        unsafe { libc::madvise(start.add(lead).cast(), n_bytes, libc::MADV_HUGEPAGE) };
    }
}
