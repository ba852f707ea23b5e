//! Tools for people who write rules. Nothing here runs during a hook.

mod build;
mod cases;
mod scratch;
mod suite;

pub use build::{assemble, build};
pub use scratch::Scratch;
pub use suite::{Report, Suite};
