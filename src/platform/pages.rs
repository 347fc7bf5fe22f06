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

impl<T: Pod> Pages<T> {
    pub fn zeroed(length: usize) -> Pages<T> {
        const { assert!(align_of::<T>() <= align_of::<CacheLine>()) };
        let layout = Layout::array::<T>(length).expect("the length is under the memory cap");
        let bytes = layout.size();
        let mut store = if bytes < LEAST_MAPPED {
            Store::Heap(vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())])
        } else {
            let map = MmapMut::map_anon(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            Store::Mapped(map)
        };
        let elements: &mut [T] = bytemuck::cast_slice_mut::<u8, T>(match &mut store {
            Store::Heap(lines) => &mut bytemuck::cast_slice_mut(lines)[..bytes],
            Store::Mapped(map) => map,
        });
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
