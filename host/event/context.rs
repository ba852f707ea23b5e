//! Where and when an event happens.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use super::{git, path};
use crate::places::Places;

/// The project's own directory for hookward.
const PROJECT_DIRECTORY: &str = ".hookward";

/// The directory tree that an agent works on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// Absolute, with symbolic links resolved.
    pub root: String,
}

impl Project {
    /// The git work tree that holds `directory`, or else the nearest directory with a `.hookward`.
    pub fn holding(directory: &str) -> Option<Self> {
        let directory = Path::new(directory);
        let marked = || directory.ancestors().find(|candidate| candidate.join(PROJECT_DIRECTORY).is_dir());
        Some(Self { root: git::top_level(directory).or_else(marked)?.to_string_lossy().into_owned() })
    }

    /// The project that holds `directory`, which is itself the project if none does.
    pub fn around(directory: &str) -> Self {
        let directory = path::resolve(directory);
        Self::holding(&directory).unwrap_or(Self { root: directory })
    }

    /// Where its policy is looked for, in order: a nested repository or a new work tree does not shed it.
    pub fn policy_files(&self) -> impl Iterator<Item = PathBuf> {
        let main = git::main_work_tree(Path::new(&self.root));
        let mut above = Path::new(&self.root).ancestors().map(Path::to_owned);
        above
            .next()
            .into_iter()
            .chain(main)
            .chain(above)
            .map(|directory| directory.join(PROJECT_DIRECTORY).join("policy.toml"))
    }

    /// What all work trees of one repository have in common.
    pub fn identity(&self) -> PathBuf {
        git::main_work_tree(Path::new(&self.root)).unwrap_or_else(|| self.root.clone().into())
    }
}

/// Where a path or glob from a policy or manifest starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    /// After `~/`.
    Home,
    /// After `/`, or with `**`.
    Root,
    Project,
}

impl Anchor {
    pub const ALL: [Self; 3] = [Self::Home, Self::Root, Self::Project];

    /// Where `spelled` starts, and the rest of it.
    pub fn split(spelled: &str) -> (Self, &str) {
        if spelled == "~" || spelled.starts_with("~/") {
            (Self::Home, spelled[1..].trim_start_matches('/'))
        } else if spelled.starts_with('/') || spelled.starts_with("**") {
            (Self::Root, spelled.trim_start_matches('/'))
        } else {
            (Self::Project, spelled.strip_prefix("./").unwrap_or(spelled))
        }
    }
}

#[derive(Debug, Clone)]
pub struct Context {
    pub agent: &'static str,
    pub session: Option<String>,
    pub project: Project,
    /// Absolute, with symbolic links resolved.
    pub cwd: String,
    pub time: SystemTime,
    pub places: Arc<Places>,
    /// The rules that the environment asks to skip.
    pub skip: Vec<String>,
    /// Where agents keep settings: under `~/`, absolute, or relative to the project.
    agent_settings: fn() -> Vec<&'static str>,
    agent_paths: OnceLock<Vec<String>>,
    hookward_paths: OnceLock<Vec<String>>,
}

impl Context {
    /// A context at the project's root, now.
    pub fn new(
        agent: &'static str,
        project: Project,
        places: Arc<Places>,
        agent_settings: fn() -> Vec<&'static str>,
    ) -> Self {
        Self {
            agent,
            session: None,
            cwd: project.root.clone(),
            project,
            time: SystemTime::now(),
            skip: Vec::new(),
            places,
            agent_settings,
            agent_paths: OnceLock::new(),
            hookward_paths: OnceLock::new(),
        }
    }

    /// Moves to a directory, which may be relative.
    pub fn enter(&mut self, directory: &str) {
        if directory != self.cwd {
            let in_home = self.anchor(directory).filter(|_| directory == "~" || directory.starts_with("~/"));
            let (from, rest) = in_home.unwrap_or((&self.cwd, directory));
            self.cwd = path::resolve(&path::join(from, rest));
        }
    }

    pub fn hookward_paths(&self) -> &[String] {
        self.hookward_paths.get_or_init(|| with_link_targets(self.places.own_paths()))
    }

    pub fn agent_paths(&self) -> &[String] {
        self.agent_paths.get_or_init(|| {
            let anchored = (self.agent_settings)().into_iter().filter_map(|entry| self.anchor(entry));
            with_link_targets(anchored.map(|(directory, rest)| path::join(directory, rest)).collect())
        })
    }

    /// Splits a path or glob from a policy or manifest into the directory it starts at and the rest.
    pub fn anchor<'a>(&self, spelled: &'a str) -> Option<(&str, &'a str)> {
        let (anchor, rest) = Anchor::split(spelled);
        Some((self.directory(anchor)?, rest))
    }

    pub fn directory(&self, anchor: Anchor) -> Option<&str> {
        match anchor {
            Anchor::Home => self.places.home.as_deref(),
            Anchor::Root => Some("/"),
            Anchor::Project => Some(&self.project.root),
        }
    }

    /// Whether `path` lies strictly inside the project or a temp directory.
    pub fn is_workspace(&self, path: &str) -> bool {
        let below = |directory: &str| path != directory && path::is_within(path, directory);
        let root = self.project.root.as_str();
        let home = self.places.home.as_deref();
        // A home or a project may itself lie under temp, and a session may start in the home.
        if below(root) {
            return root != "/" && !home.is_some_and(|home| path::is_within(home, root));
        }
        let near = |directory: &str| path::is_within(directory, path) || path::is_within(path, directory);
        !near(root) && !home.is_some_and(near) && self.places.temp.iter().any(|temp| below(temp))
    }
}

/// Settings are often links into a dotfiles repository, and can be made or changed at either end.
fn with_link_targets(mut paths: Vec<String>) -> Vec<String> {
    let mut resolver = path::Resolver::default();
    let target_of =
        |spelled: &String| Some(resolver.resolve(spelled, true)).filter(|target| target != spelled);
    let targets: Vec<String> =
        paths.iter().filter_map(target_of).filter(|target| !paths.contains(target)).collect();
    paths.extend(targets);
    paths
}
