//! What a rule sees: the event and its files.

use std::cell::OnceCell;
use std::ops::Deref;

use crate::Command;
use crate::bindings::hookward::rule::events as raw;
use crate::path::{Place, Places};

/// Something that an agent is about to do, or has done.
///
/// It also has every method of [the contract's event](raw::Event), such as `kind`, `tool` and
/// `unparsed`. Each of those asks the host, so keep an answer that a loop needs.
pub struct Event {
    raw: raw::Event,
    places: OnceCell<Places>,
}

impl Event {
    pub(crate) fn new(raw: raw::Event) -> Self {
        Self { raw, places: OnceCell::new() }
    }

    /// The commands whose program matches a glob, in the order in which they start.
    pub fn commands(&self, program: &str) -> Vec<Command> {
        self.commands_among(&[program])
    }

    /// The commands whose program matches any of these globs. No globs match nothing.
    pub fn commands_among(&self, programs: &[impl AsRef<str>]) -> Vec<Command> {
        let programs: Vec<String> = programs.iter().map(|program| program.as_ref().to_owned()).collect();
        if programs.is_empty() { Vec::new() } else { Command::wrap(self.raw.commands(&programs)) }
    }

    /// Every command of a shell call.
    pub fn all_commands(&self) -> Vec<Command> {
        Command::wrap(self.raw.commands(&[]))
    }

    /// The files that the call touches, by a file tool, a patch or a command.
    pub fn files(&self) -> Vec<File> {
        File::wrap(self.raw.files())
    }

    /// The project, the temp directories and the home, fetched once.
    pub fn places(&self) -> &Places {
        self.places.get_or_init(|| Places {
            project: self.project_root(),
            temp: self.temp_directories(),
            home: self.home(),
        })
    }

    /// Where an absolute path on this machine lies.
    pub fn place(&self, path: &str) -> Place {
        self.places().of(path)
    }
}

impl Deref for Event {
    type Target = raw::Event;

    fn deref(&self) -> &raw::Event {
        &self.raw
    }
}

/// One access to a path.
///
/// It also has every method of [the contract's file](raw::File), such as `path`, `access` and `new_text`.
pub struct File(raw::File);

impl File {
    pub(crate) fn wrap(files: Vec<raw::File>) -> Vec<Self> {
        files.into_iter().map(Self).collect()
    }

    /// The command that makes this access, if a command does.
    pub fn command(&self) -> Option<Command> {
        self.0.command().map(Command::new)
    }
}

impl Deref for File {
    type Target = raw::File;

    fn deref(&self) -> &raw::File {
        &self.0
    }
}
