//! Large arrays, straight from the operating system.

use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

/// Smaller arrays come from the heap, which uses its pages again. That is a tenth of a short count.
pub(super) const LEAST_MAPPED: usize = 128 << 10;

/// An array that starts as zeros, on a cache line. Unlike a `Vec`, a large one costs nothing until it
/// is written, goes back to the system when it is dropped, and asks for huge pages, which random
/// access needs.
pub(crate) struct Pages<T> {
    store: Store,
    element: PhantomData<T>,
}

enum Store {
    /// Lines, and how many of their bytes are in use.
    Heap(Box<[CacheLine]>, usize),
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
        let store = if bytes < LEAST_MAPPED {
            let lines = vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())];
            Store::Heap(lines.into(), bytes)
        } else {
            let map = MmapMut::map_anon(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            Store::Mapped(map)
        };
        Pages { store, element: PhantomData }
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
        bytemuck::cast_slice::<u8, T>(match &self.store {
            Store::Heap(lines, bytes) => &bytemuck::cast_slice(lines)[..*bytes],
            Store::Mapped(map) => map,
        })
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut::<u8, T>(match &mut self.store {
            Store::Heap(lines, bytes) => &mut bytemuck::cast_slice_mut(lines)[..*bytes],
            Store::Mapped(map) => map,
        })
    }
}
