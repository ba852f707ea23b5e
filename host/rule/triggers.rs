//! Which events a rule needs. Only triggered rules are loaded.
//!
//! A trigger that is too narrow is a silent bypass, so every doubt here resolves to a match.

use anyhow::{Result, bail, ensure};
use fast_glob::glob_match;
use serde::{Deserialize, Serialize};

use crate::event::{Access, Actions, Command, Context, Event, File, Kind, UNKNOWN, path};
use crate::text;

const CONDITIONS: [&str; 8] = ["events", "tools", "calls", "programs", "words", "access", "paths", "traits"];
const CALLS: [&str; 1] = ["unparsed"];
const TRAITS: [&str; 6] = ["recursive", "pattern", "unknown", "has-text", "outside", "guarded"];

/// Triggers are matched in the host, where no fuel bounds the work.
const MAX_VALUES: usize = 4096;
const MAX_GLOB_BYTES: usize = 512;
const MAX_BRACE_GROUPS: usize = 3;

/// Holds if any one of its triggers does.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Triggers(pub Vec<Trigger>);

/// Holds if all of its conditions do. Each condition lists alternatives, and an empty one is absent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trigger {
    /// Pre-tool, if none are named.
    pub events: Vec<String>,
    pub tools: Vec<String>,
    pub calls: Vec<String>,
    /// With `words`, holds for one and the same command.
    pub programs: Vec<String>,
    pub words: Vec<String>,
    /// With `paths` and `traits`, holds for one and the same file.
    pub access: Vec<String>,
    pub paths: Vec<String>,
    pub traits: Vec<String>,
}

impl Triggers {
    /// Every event of these kinds.
    pub fn on(kinds: &[Kind]) -> Self {
        let events = kinds.iter().map(|kind| kind.name().to_owned()).collect();
        Self(vec![Trigger { events, ..Trigger::default() }])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self) -> Result<()> {
        let values = || self.0.iter().flat_map(Trigger::conditions).flat_map(|(_, values)| values);
        ensure!(values().count() + self.0.len() <= MAX_VALUES, "they have over {MAX_VALUES} values");
        values().try_for_each(|value| check_glob(value))?;
        for trigger in &self.0 {
            for (what, given, valid) in [
                ("event", &trigger.events, &Kind::NAMES[..]),
                ("kind of call", &trigger.calls, &CALLS),
                ("access", &trigger.access, &Access::NAMES),
                ("trait", &trigger.traits, &TRAITS),
            ] {
                if let Some(name) = given.iter().find(|name| !valid.contains(&name.as_str())) {
                    bail!(text::unknown(what, name, valid.iter().copied()));
                }
            }
        }
        Ok(())
    }

    pub fn cover(&self, kind: Kind) -> bool {
        self.0.iter().any(|trigger| trigger.covers(kind))
    }

    pub fn hold(&self, event: &Event, actions: &Actions) -> bool {
        self.0.iter().any(|trigger| trigger.holds(event, actions))
    }
}

impl Trigger {
    /// Each condition by name.
    pub fn conditions(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let Self { events, tools, calls, programs, words, access, paths, traits } = self;
        CONDITIONS.into_iter().zip([events, tools, calls, programs, words, access, paths, traits])
    }

    pub fn condition_mut(&mut self, name: &str) -> Result<&mut Vec<String>> {
        let Self { events, tools, calls, programs, words, access, paths, traits } = self;
        let mut all =
            CONDITIONS.into_iter().zip([events, tools, calls, programs, words, access, paths, traits]);
        let found = all.find(|(condition, _)| *condition == name).map(|(_, values)| values);
        found.ok_or_else(|| anyhow::anyhow!(text::unknown("condition", name, CONDITIONS)))
    }

    fn covers(&self, kind: Kind) -> bool {
        self.events.iter().any(|name| name == kind.name())
            || (self.events.is_empty() && kind == Kind::PreTool)
    }

    fn holds(&self, event: &Event, actions: &Actions) -> bool {
        let any_command = self.programs.is_empty() && self.words.is_empty();
        let any_file = self.access.is_empty() && self.paths.is_empty() && self.traits.is_empty();
        self.covers(event.kind)
            && absent_or(&self.tools, |glob| {
                event.tool.as_ref().is_some_and(|tool| glob_match(glob, &tool.name))
            })
            && absent_or(&self.calls, |_| !actions.unparsed.is_empty())
            && (any_command || actions.commands.iter().any(|command| self.holds_for_command(command)))
            && (any_file || actions.files.iter().any(|file| self.holds_for_file(file, &event.context)))
    }

    fn holds_for_command(&self, command: &Command) -> bool {
        absent_or(&self.programs, |glob| glob_match(glob, &command.program))
            && absent_or(&self.words, |glob| {
                command.arguments.iter().any(|word| word.contains(UNKNOWN) || text_matches(glob, word))
            })
    }

    fn holds_for_file(&self, file: &File, context: &Context) -> bool {
        let either = |holds: &dyn Fn(&str) -> bool| {
            holds(&file.path) || (file.resolved() != file.path && holds(file.resolved()))
        };
        absent_or(&self.access, |access| access == file.access.name())
            && absent_or(&self.traits, |name| match name {
                "recursive" => file.recursive,
                "pattern" => file.pattern,
                "unknown" => file.path.contains(UNKNOWN),
                "has-text" => file.new_text.is_some(),
                "outside" => file.remote || either(&|path| !context.is_workspace(path)),
                _ => either(&|path| is_guarded(path, context)),
            })
            && (self.paths.is_empty() || either(&|path| self.selects(path, file.recursive, context)))
    }

    fn selects(&self, path: &str, recursive: bool, context: &Context) -> bool {
        let path = path.to_lowercase();
        self.paths.iter().any(|glob| {
            // A remote home is spelled `~`.
            let (start, glob) = match glob.strip_prefix("~/") {
                Some(rest) if path.starts_with('~') => ("~", rest),
                _ => context.anchor(glob).unwrap_or(("/", "**")),
            };
            let (start, glob) = (start.to_lowercase(), glob.to_lowercase());
            let above = || {
                let literal = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
                !glob.starts_with("**") && path::is_within(&path::join(&start, literal), &path)
            };
            matches_below(&start, &glob, &path) || (recursive && above())
        })
    }
}

/// Refuses a glob that could keep the host busy.
pub fn check_glob(glob: &str) -> Result<()> {
    let simple = glob.len() <= MAX_GLOB_BYTES && glob.matches('{').count() <= MAX_BRACE_GROUPS;
    ensure!(simple, "a glob is over {MAX_GLOB_BYTES} bytes or {MAX_BRACE_GROUPS} brace groups");
    Ok(())
}

/// Whether `path` matches a glob from a policy, anchored as [`Context::anchor`] says.
pub fn path_matches(glob: &str, path: &str, context: &Context) -> bool {
    context.anchor(glob).is_some_and(|(start, glob)| matches_below(start, glob, path))
}

fn matches_below(start: &str, glob: &str, path: &str) -> bool {
    let Some(rest) = path.strip_prefix(start.trim_end_matches('/')) else { return false };
    let inside = rest.is_empty() || rest.starts_with('/') || glob.starts_with("**") && start == "/";
    let rest = rest.trim_start_matches('/');
    inside && (glob_match(glob, rest) || glob.strip_suffix("/**").is_some_and(|top| glob_match(top, rest)))
}

/// Like a glob on a path, except that `*` also matches `/`.
pub fn text_matches(glob: &str, text: &str) -> bool {
    if text.contains('/') {
        glob_match(glob.replace('/', "\0"), text.replace('/', "\0"))
    } else {
        glob_match(glob, text)
    }
}

fn is_guarded(path: &str, context: &Context) -> bool {
    let path = path.to_lowercase();
    context.hookward_paths().iter().chain(context.agent_paths()).any(|guarded| {
        let guarded = guarded.to_lowercase();
        path::is_within(&path, &guarded) || path::is_within(&guarded, &path)
    })
}

fn absent_or(values: &[String], holds: impl Fn(&str) -> bool) -> bool {
    values.is_empty() || values.iter().any(|value| holds(value))
}
