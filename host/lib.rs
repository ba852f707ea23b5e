//! The hook handler for coding agents.

#[cfg(feature = "cli")]
pub mod author;
pub mod event;
pub mod shell;
pub mod stored;
