//! An allocator for an instance that lives for one call.
//!
//! It hands out memory in order from right after the data, so a small rule touches one page of heap
//! and never grows its memory. A freed block is reused for the next one of its size class.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32;
use std::cell::Cell;

const PAGE: usize = 64 * 1024;
/// Every block's address and size is a multiple of this.
const GRAIN: usize = 16;
const CLASSES_PER_DOUBLING: usize = 4;

unsafe extern "C" {
    /// Set by the linker: the first byte after the stack and the data.
    static __heap_base: u8;
}

struct Heap {
    /// The end of the blocks handed out so far; zero before the first.
    top: Cell<usize>,
    /// For each class, its latest freed block. Each such block holds the address of the one before.
    freed: [Cell<usize>; 32 * CLASSES_PER_DOUBLING],
}

// SAFETY: a rule has one thread.
unsafe impl Sync for Heap {}

#[global_allocator]
static HEAP: Heap = Heap { top: Cell::new(0), freed: [const { Cell::new(0) }; _] };

/// The class that holds `size` bytes, and the size of its blocks. A layout's size is at most
/// `isize::MAX`, so rounding up cannot overflow.
fn class_of(size: usize) -> (usize, usize) {
    let last_grain = size.saturating_sub(1) / GRAIN;
    let shift = (last_grain | CLASSES_PER_DOUBLING).ilog2() - CLASSES_PER_DOUBLING.ilog2();
    let steps = last_grain >> shift;
    (shift as usize * CLASSES_PER_DOUBLING + steps, ((steps + 1) << shift) * GRAIN)
}

impl Heap {
    /// Makes `start + size` the top, growing the memory if need be.
    fn extend(&self, start: usize, size: usize) -> Option<usize> {
        let end = start.checked_add(size)?;
        let missing = end.div_ceil(PAGE).saturating_sub(wasm32::memory_size(0));
        if missing > 0 && wasm32::memory_grow(0, missing) == usize::MAX {
            return None;
        }
        self.top.set(end);
        Some(start)
    }
}

// SAFETY: a block is either new memory above `top`, or a freed block of the same class, whose size is
// the same. Both are checked for alignment, and nothing else uses the memory above `__heap_base`.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (class, size) = class_of(layout.size());
        let freed = self.freed[class].get();
        if freed != 0 && freed.is_multiple_of(layout.align()) {
            // SAFETY: `dealloc` wrote the link there.
            self.freed[class].set(unsafe { *(freed as *const usize) });
            return freed as *mut u8;
        }
        let top = self.top.get().max(&raw const __heap_base as usize);
        let start = top.checked_next_multiple_of(layout.align().max(GRAIN));
        start.and_then(|start| self.extend(start, size)).unwrap_or(0) as *mut u8
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (class, size) = class_of(layout.size());
        if block as usize + size == self.top.get() {
            self.top.set(block as usize);
        } else {
            // SAFETY: the block is no longer in use, and is aligned and large enough for an address.
            unsafe { *block.cast() = self.freed[class].replace(block as usize) };
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, wanted: usize) -> *mut u8 {
        let (old_size, new_size) = (class_of(layout.size()).1, class_of(wanted).1);
        if old_size == new_size {
            return block;
        }
        if block as usize + old_size == self.top.get() {
            return self.extend(block as usize, new_size).unwrap_or(0) as *mut u8;
        }
        // SAFETY: the caller promises that the new layout is valid, and that `block` has the old one.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(wanted, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(wanted));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
