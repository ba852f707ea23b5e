//! The dependencies that a call's writes bring into manifests.
//!
//! Where the new text cannot be known, what the manifest declares is kept in the session's state, and
//! compared after the call.

use std::collections::BTreeSet;

use hookward_sdk::state::SESSION;
use hookward_sdk::{Error, Event, File, Verdict, lists, read, unknown};

use crate::dependency::Dependency;
use crate::manifest::Format;
use crate::project::Declared;

pub struct Write {
    pub file: File,
    format: Format,
    /// The key of what it declared before the call.
    snapshot: String,
}

/// The new dependencies, or why they cannot be told.
type Added = Result<Vec<Dependency>, Verdict>;

/// The last write to each manifest.
pub fn writes(event: &Event) -> Vec<Write> {
    let mut seen = BTreeSet::new();
    let mut writes: Vec<Write> = (event.files().into_iter().rev())
        .filter(|file| file.access() == "write" && !file.is_remote() && !file.is_pattern())
        .filter_map(|file| {
            let path = file.resolved();
            let format = Format::of(&path).or_else(|| Format::of(&file.path()))?;
            let snapshot = format!("before {path}");
            (!is_from_history(&file) && seen.insert(path)).then_some(Write { file, format, snapshot })
        })
        .collect();
    writes.reverse();
    writes
}

fn is_from_history(file: &File) -> bool {
    file.command().is_some_and(|command| {
        command.program() == "git" && !lists("apply am", command.subcommand().unwrap_or_default())
    })
}

/// The manifests that the call moves or copies, whose dependencies are not new where they arrive.
pub fn carried(event: &Event) -> Declared {
    let mut declared = Declared::default();
    for file in event.files() {
        let Some(format) = Format::of(&file.path()) else { continue };
        let is_copied = file.access() == "read" && file.command().is_some_and(|it| it.program() == "cp");
        if (is_copied || file.access() == "move")
            && let Ok(bytes) = content_before(event, &file)
        {
            declared.add(format, &bytes);
        }
    }
    declared
}

fn content_before(event: &Event, file: &File) -> Result<Vec<u8>, Error> {
    let outside = || Error { kind: "refused".to_owned(), message: "it is outside the project".to_owned() };
    match read::bytes(&read::path_of(event, file).ok_or_else(outside)?) {
        Err(error) if error.is_not_found() => Ok(Vec::new()),
        read => read,
    }
}

impl Write {
    pub fn before_call(&self, event: &Event, mut declared: Declared) -> Added {
        let before = match content_before(event, &self.file) {
            Ok(before) => before,
            Err(error) => return self.unseen(&error, &declared),
        };
        declared.add(self.format, &before);
        match read::bytes_after(&self.file) {
            Err(error) if error.is_unknown() => match SESSION.set(&self.snapshot, &declared.to_text()) {
                Ok(()) => Ok(Vec::new()),
                Err(error) => Err(Verdict::ask("unchecked", unchecked(&error)).instead("use the edit tool")),
            },
            after => {
                self.forget();
                self.added(after, &declared, "could not be read after this change")
            }
        }
    }

    pub fn after_call(&self) -> Added {
        let Ok(Some(snapshot)) = SESSION.get(&self.snapshot) else { return Ok(Vec::new()) };
        self.added(read::bytes_after(&self.file), &Declared::from_text(&snapshot), "cannot be read now")
    }

    pub fn forget(&self) {
        if matches!(SESSION.get(&self.snapshot), Ok(Some(_))) {
            let _ = SESSION.remove(&self.snapshot);
        }
    }

    /// For a manifest that the rule may not read. If it is written whole, all of it counts as new.
    fn unseen(&self, error: &Error, declared: &Declared) -> Added {
        let text = self.file.new_text().map(|text| text.to_string()).filter(|text| !unknown::is_in(text));
        match text {
            Some(text) if self.file.edits().is_empty() && !self.file.is_append() && !text.is_empty() => {
                self.added(Ok(text.into_bytes()), declared, "could not be read after this change")
            }
            // Such as a copy into a scratch directory.
            _ if !self.file.exists() && !self.file.is_append() => {
                Err(Verdict::note_model("unchecked", unchecked(error)))
            }
            _ => Err(Verdict::ask("unchecked", unchecked(error))),
        }
    }

    fn added(&self, after: Result<Vec<u8>, Error>, declared: &Declared, trouble: &str) -> Added {
        let manifest = match after {
            Err(error) if error.is_not_found() => return Ok(Vec::new()),
            after => after.map_err(|error| error.message).and_then(|bytes| self.format.parse(&bytes)),
        };
        let mut dependencies = manifest
            .map_err(|cause| {
                Verdict::deny(
                    "unreadable",
                    format!("this manifest {trouble}, so its versions are unchecked: {cause}"),
                )
                .instead("make a change that leaves the whole file valid")
            })?
            .dependencies;
        dependencies.retain(|dependency| !declared.has(dependency));
        Ok(dependencies)
    }
}

fn unchecked(error: &Error) -> String {
    format!("the versions in this manifest cannot be checked: {}", error.message)
}
