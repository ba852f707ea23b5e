//! One access to a path, and where that path really leads.

use std::sync::{Arc, OnceLock};

use super::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    Delete,
    /// Moved away from this path. The destination is a `Write`.
    Move,
    Permissions,
}

impl Access {
    pub const NAMES: [&str; 5] = ["read", "write", "delete", "move", "permissions"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// The fields are documented on the `file` resource in `wit/rule.wit`.
#[derive(Debug, Clone)]
pub struct File {
    pub path: String,
    pub access: Access,
    pub recursive: bool,
    pub pattern: bool,
    pub filtered: bool,
    pub remote: bool,
    pub new_text: Option<Arc<str>>,
    pub append: bool,
    pub edits: Vec<Edit>,
    /// Whether `new_text` takes the place of a part of the file that is not known.
    pub partial: bool,
    /// An index into the call's commands.
    pub command: Option<usize>,
    /// The path before folding, if that differs: `link/..` and `link/` lead where the link does.
    unfolded: Option<String>,
    resolved: OnceLock<String>,
}

impl File {
    /// An access to `spelled`, which is relative to `cwd` unless it is absolute or starts unknown.
    pub fn new(access: Access, cwd: &str, spelled: &str) -> Self {
        let joined = path::join(cwd, spelled);
        let path = path::fold(&joined);
        Self {
            unfolded: (path != joined).then_some(joined),
            path,
            access,
            recursive: false,
            pattern: false,
            filtered: false,
            remote: false,
            new_text: None,
            append: false,
            edits: Vec::new(),
            partial: false,
            command: None,
            resolved: OnceLock::new(),
        }
    }

    /// A write that makes these replacements.
    pub fn edited(cwd: &str, spelled: &str, edits: Vec<Edit>) -> Self {
        let mut file = Self::new(Access::Write, cwd, spelled);
        file.add_edits(edits);
        file
    }

    /// Makes these replacements too.
    pub fn add_edits(&mut self, edits: Vec<Edit>) {
        self.edits.extend(edits);
        let new_parts: Vec<&str> = self.edits.iter().map(|edit| edit.new.as_str()).collect();
        self.new_text = Some(new_parts.join("\n").into());
    }

    /// The path with symbolic links resolved as this access would resolve them.
    pub fn resolved(&self) -> &str {
        if !self.is_local() {
            return &self.path;
        }
        self.resolved.get_or_init(|| {
            let spelled = self.unfolded.as_deref().unwrap_or(&self.path);
            let acts_on_link = matches!(self.access, Access::Delete | Access::Move);
            match spelled.rsplit_once('/') {
                Some((parent, name)) if acts_on_link && !matches!(name, "" | "." | "..") => {
                    path::join(&path::resolve(parent), name)
                }
                _ => path::resolve(spelled),
            }
        })
    }

    pub fn exists(&self) -> bool {
        self.metadata().is_some()
    }

    pub fn is_directory(&self) -> bool {
        self.metadata().is_some_and(|found| found.is_dir())
    }

    fn metadata(&self) -> Option<std::fs::Metadata> {
        self.is_local().then(|| std::fs::symlink_metadata(self.resolved()).ok())?
    }

    fn is_local(&self) -> bool {
        !self.remote && self.path.starts_with('/')
    }
}
