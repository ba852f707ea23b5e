//! The hook handler for coding agents.

pub mod event;
pub mod shell;
pub mod stored;
