//! Large arrays, straight from the operating system.

use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

/// An array that starts as zeros. Unlike a `Vec`, it costs nothing until it is written, goes back
/// to the system when it is dropped, and asks for huge pages, which random access needs.
pub(crate) struct Pages<T> {
    map: Option<MmapMut>,
    element: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(length: usize) -> Pages<T> {
        let layout = Layout::array::<T>(length).expect("the length is under the memory cap");
        let map = (length > 0).then(|| {
            let map =
                MmapMut::map_anon(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            map
        });
        Pages { map, element: PhantomData }
    }

    /// Makes the array at least this long. Its contents are lost if it has to grow.
    pub fn make_room(&mut self, length: usize) {
        if self.len() < length {
            self.map = None;
            *self = Pages::zeroed(length);
        }
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Pages<T> {
        Pages { map: None, element: PhantomData }
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.map.as_deref().map_or(&[], bytemuck::cast_slice)
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.map.as_deref_mut().map_or(&mut [], bytemuck::cast_slice_mut)
    }
}
