//! The hook handler for coding agents.
//!
//! To guard a tool loop of your own, make a [`Handler`]. The modules are the binary's parts, and may
//! change in any release.
//!
//! A call flows one way:
//!
//! ```text
//! payload -> agent (decode) -> event (+ shell) -> policy (select) -> sandbox (run) -> decision -> agent (encode)
//!                                                                                        \-> journal
//! ```
//!
//! A [`decision::Guard`] holds a checked [`policy::Policy`], and turns each [`event::Event`] into a
//! [`decision::Decision`]. What is dangerous is decided in rules, never here.

pub mod agent;
#[cfg(feature = "cli")]
pub mod author;
#[cfg(feature = "cli")]
pub mod backtest;
#[cfg(feature = "cli")]
pub mod cli;
pub mod decision;
pub mod event;
mod handler;
pub mod journal;
pub mod mask;
mod packing;
pub mod places;
pub mod policy;
#[cfg(feature = "cli")]
mod remote;
#[cfg(feature = "cli")]
pub mod review;
pub mod rule;
pub mod sandbox;
#[cfg(feature = "cli")]
pub mod setup;
pub mod shell;
pub mod stored;
mod sync;
pub mod text;
pub mod units;

pub use handler::Handler;
