//! Large arrays, straight from the operating system.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

/// Smaller arrays come from the heap, which uses its pages again. That is a tenth of a short count.
pub(super) const LEAST_MAPPED: usize = 128 << 10;

/// An array that starts as zeros, on a cache line. Unlike a `Vec`, a large one costs nothing until it
/// is written, goes back to the system when it is dropped, and asks for huge pages, which random
/// access needs.
pub(crate) struct Pages<T> {
    /// They are in the store, and stay where they are when that is moved.
    elements: NonNull<[T]>,
    _store: Store,
}

// SAFETY: it owns its elements, as a `Vec` does.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pages<T> {}

enum Store {
    Heap(Vec<CacheLine>),
    Mapped(MmapMut),
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A map with room for so many bytes, and where in it they start. Linux gives huge pages only to whole,
/// aligned ones, so a large array starts on one. The gap takes no memory, but it does take address space.
fn mapped(bytes: usize) -> std::io::Result<(MmapMut, usize)> {
    const HUGE_PAGE: usize = 2 << 20;
    let is_aligned =
        cfg!(target_os = "linux") && bytes >= HUGE_PAGE && super::address_space_left().is_none();
    let map = MmapMut::map_anon(if is_aligned { bytes + HUGE_PAGE } else { bytes })?;
    let start = if is_aligned { map.as_ptr().align_offset(HUGE_PAGE) } else { 0 };
    #[cfg(target_os = "linux")]
    let _ = map.advise_range(memmap2::Advice::HugePage, start, bytes);
    Ok((map, start))
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(length: usize) -> Pages<T> {
        const { assert!(align_of::<T>() <= align_of::<CacheLine>()) };
        let layout = Layout::array::<T>(length).expect("the length is under the memory cap");
        let bytes = layout.size();
        let (mut store, start) = if bytes < LEAST_MAPPED {
            (Store::Heap(vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())]), 0)
        } else {
            let (map, start) = mapped(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
            (Store::Mapped(map), start)
        };
        let all: &mut [u8] = match &mut store {
            Store::Heap(lines) => bytemuck::cast_slice_mut(lines),
            Store::Mapped(map) => map,
        };
        let elements: &mut [T] = bytemuck::cast_slice_mut(&mut all[start..][..bytes]);
        Pages { elements: elements.into(), _store: store }
    }

    /// Makes the array at least this long. Its contents are lost if it has to grow.
    pub fn make_room(&mut self, length: usize) {
        if self.len() < length {
            drop(std::mem::take(self));
            *self = Pages::zeroed(length);
        }
    }
}

impl<T: Pod> Default for Pages<T> {
    fn default() -> Pages<T> {
        Pages::zeroed(0)
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the store lives as long as `self`, and nothing else reaches it.
        unsafe { self.elements.as_ref() }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { self.elements.as_mut() }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_large_array_starts_on_a_huge_page() {
        for length in [2 << 20, (3 << 20) + 4096, (9 << 20) + 1] {
            let array = Pages::<u8>::zeroed(length);
            assert_eq!((array.as_ptr().addr() % (2 << 20), array.len()), (0, length));
        }
    }
}
