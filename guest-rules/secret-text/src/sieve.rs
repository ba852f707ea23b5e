//! Finds the few places in a text where a credential could start, 64 bytes at a time.

/// How many bytes before a place decide whether a word starts there.
pub const BEHIND: usize = 3;
/// Every credential starts with this many letters, digits and `+,-./=_`.
const RUN: usize = 16;
const WINDOW: usize = 64;

/// Calls `visit` with each place, in order, that starts a word and a long run, or follows three dashes.
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
pub fn each_start(text: &[u8], mut visit: impl FnMut(usize)) {
    let mut padded = [0; WINDOW];
    let mut own = (1 << (WINDOW - RUN)) - 1;
    for at in (0..text.len()).step_by(WINDOW - RUN - BEHIND) {
        let rest = &text[at..];
        let window = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded.fill(0);
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let among = |first, last| within(window, first, last);
        let word = among(b'a', b'z') | among(b'A', b'Z') | among(b'0', b'9');
        let mut run = word | among(b'+', b'/') | among(b'=', b'=') | among(b'_', b'_');
        for shift in [1, 2, 4, RUN / 2] {
            run &= run >> shift;
        }
        let dash = among(b'-', b'-');
        let mut starts = dash << 1 & dash << 2 & dash << 3;
        if run & own != 0 {
            // A word also starts after an escape, such as `\n` or `%20`.
            starts |= run & (!(word << 1) | among(b'\\', b'\\') << 2 | among(b'%', b'%') << 3);
        }
        starts &= word & own;
        while starts != 0 {
            visit(at + starts.trailing_zeros() as usize);
            starts &= starts - 1;
        }
        own &= !0 << BEHIND;
    }
}

/// One bit for each byte, set if the byte is in `first..=last`.
#[cfg(target_arch = "wasm32")]
#[target_feature(enable = "simd128")]
#[inline]
fn within(window: &[u8; WINDOW], first: u8, last: u8) -> u64 {
    use std::arch::wasm32::{i8x16_gt, u8x16_add, u8x16_bitmask, u8x16_eq, u8x16_splat, v128};

    // SAFETY: both types are 64 bytes that may have any value.
    let parts: [v128; 4] = unsafe { std::mem::transmute(*window) };
    let mut bits = 0;
    for (index, part) in parts.into_iter().enumerate() {
        let found = if first == last {
            u8x16_eq(part, u8x16_splat(first))
        } else {
            // Moves the range to the top of the signed bytes, where one comparison finds it.
            i8x16_gt(u8x16_add(part, u8x16_splat(127 - last)), u8x16_splat(126 - (last - first)))
        };
        bits |= u64::from(u8x16_bitmask(found)) << (16 * index);
    }
    bits
}

#[cfg(not(target_arch = "wasm32"))]
fn within(window: &[u8; WINDOW], first: u8, last: u8) -> u64 {
    window.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from((first..=last).contains(byte)))
}
