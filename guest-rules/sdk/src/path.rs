//! Where a path lies. Paths are absolute and folded text, as the host gives them.
//!
//! ```
//! use hookward_sdk::path::{self, Place, Places};
//!
//! let places = Places { project: "/tmp/app".into(), temp: vec!["/tmp".into()], home: None };
//! assert_eq!(places.of("/tmp/app/src"), Place::Project);
//! assert_eq!(places.of("/tmp/app2"), Place::Temp);
//! assert_eq!(places.of("/tmp"), Place::Elsewhere);
//! assert_eq!(places.of(&path::join("/tmp/x", "../../etc")), Place::Elsewhere);
//! assert_eq!(places.of(&path::join("/tmp/x", "\u{FFFC}/y")), Place::Unknown);
//! assert_eq!(path::relative("/tmp/app/src/a.rs", "/tmp/app"), Some("src/a.rs"));
//! ```

use crate::unknown;

/// The first of these that describes a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Even its start is unknown.
    Unknown,
    /// The project's root, or below it.
    Project,
    /// Below a temp directory, and holding neither the project nor the home, nor in a home there.
    Temp,
    /// The home, or below it.
    Home,
    /// Anywhere else, a temp directory itself included.
    Elsewhere,
}

/// The directories that paths are judged by.
#[derive(Debug, Clone)]
pub struct Places {
    /// The project's root.
    pub project: String,
    /// The temp directories.
    pub temp: Vec<String>,
    /// The user's home.
    pub home: Option<String>,
}

impl Places {
    /// Where a path lies, as spelled. For a file, ask about its `resolved` path too.
    pub fn of(&self, path: &str) -> Place {
        let home = self.home.as_deref();
        let holds = |kept: &str| is_within(kept, path);
        let in_temp = |temp: &String| {
            is_below(path, temp) && !home.is_some_and(|home| is_below(home, temp) && is_within(path, home))
        };
        if path.starts_with(unknown::MARK) {
            Place::Unknown
        } else if is_within(path, &self.project) {
            Place::Project
        } else if self.temp.iter().any(in_temp) && !holds(&self.project) && !home.is_some_and(holds) {
            Place::Temp
        } else if home.is_some_and(|home| is_within(path, home)) {
            Place::Home
        } else {
            Place::Elsewhere
        }
    }
}

/// The part of `path` below `directory`: empty for the directory itself, and none for a path outside.
pub fn relative<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory.strip_suffix('/').unwrap_or(directory))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `directory`, or below it.
pub fn is_within(path: &str, directory: &str) -> bool {
    relative(path, directory).is_some()
}

/// Whether `path` is below `directory`, and not the directory itself.
pub fn is_below(path: &str, directory: &str) -> bool {
    relative(path, directory).is_some_and(|rest| !rest.is_empty())
}

/// The last name in a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The path that `word` names for a command that works in `cwd`, with `.` and `..` folded.
pub fn join(cwd: &str, word: &str) -> String {
    if word.starts_with(unknown::MARK) {
        return word.to_owned();
    }
    let mut path =
        String::from(if word.starts_with('/') { "" } else { cwd.strip_suffix('/').unwrap_or(cwd) });
    for name in word.split('/') {
        match name {
            "" | "." => {}
            // An unknown part may stand for several directories.
            ".." if unknown::is_in(file_name(&path)) => path = unknown::MARK.into(),
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            _ => path.extend(["/", name]),
        }
    }
    if path.is_empty() { "/".to_owned() } else { path }
}
