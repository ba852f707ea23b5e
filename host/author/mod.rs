//! Tools for people who write rules. Nothing here runs during a hook.

pub mod build;
