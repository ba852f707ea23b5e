//! The `hookward` binary.

// Rust's own start-up reads /proc/self/maps and sets up a signal stack: a tenth of a hook's time.
#![no_main]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, values: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` strings that last as long as the process.
    let argument = |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*values.add(index)) }.to_bytes());
    let arguments: Vec<&OsStr> = (0..count as usize).map(argument).collect();
    // SAFETY: ignoring a signal has no preconditions. A closed pipe is then an error, not a death.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    hookward::cli::main(&arguments).into()
}
