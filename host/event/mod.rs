//! What an agent is doing, in the one vocabulary that rules see.

mod command;
mod file;
pub mod git;
pub mod path;

pub use command::{Command, quote};
pub use file::{Access, Edit, File};

/// Stands for each part of a word, path or text that cannot be known before the call runs.
pub const UNKNOWN: char = '\u{fffc}';

/// What a tool call would do.
#[derive(Debug, Default)]
pub struct Actions {
    pub commands: Vec<Command>,
    pub files: Vec<File>,
    /// Why parts of the call could not be read.
    pub unparsed: Vec<String>,
}
