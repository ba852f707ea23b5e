//! Ports of 127.0.0.1, with a `connect` grant.
//!
//! ```no_run
//! let repl = hookward_sdk::connect::open("nrepl")?;
//! repl.send(b"d2:op8:describee")?;
//! let start_of_reply = repl.receive()?;
//! # Ok::<(), hookward_sdk::Error>(())
//! ```

pub use crate::bindings::capabilities::hookward::rule::connect::{Connection, names, open};
