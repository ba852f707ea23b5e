//! Which events a rule needs. Only triggered rules are loaded.
//!
//! A trigger that is too narrow is a silent bypass, so every doubt here resolves to a match.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use fast_glob::glob_match;
use serde::{Deserialize, Serialize};

use crate::event::{Access, Actions, Command, Context, Event, File, Kind, UNKNOWN, path};
use crate::text;

const CONDITIONS: [&str; 9] =
    ["events", "tools", "calls", "programs", "words", "stdin", "access", "paths", "traits"];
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
    /// With `words` and `stdin`, holds for one and the same command.
    pub programs: Vec<String>,
    pub words: Vec<String>,
    pub stdin: Vec<String>,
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
        let Self { events, tools, calls, programs, words, stdin, access, paths, traits } = self;
        CONDITIONS.into_iter().zip([events, tools, calls, programs, words, stdin, access, paths, traits])
    }

    pub fn condition_mut(&mut self, name: &str) -> Result<&mut Vec<String>> {
        let Self { events, tools, calls, programs, words, stdin, access, paths, traits } = self;
        let mut all =
            CONDITIONS.into_iter().zip([events, tools, calls, programs, words, stdin, access, paths, traits]);
        let found = all.find(|(condition, _)| *condition == name).map(|(_, values)| values);
        found.ok_or_else(|| anyhow::anyhow!(text::unknown("condition", name, CONDITIONS)))
    }

    fn covers(&self, kind: Kind) -> bool {
        self.events.iter().any(|name| name == kind.name())
            || (self.events.is_empty() && kind == Kind::PreTool)
    }

    fn holds(&self, event: &Event, actions: &Actions) -> bool {
        let any_command = self.programs.is_empty() && self.words.is_empty() && self.stdin.is_empty();
        let any_file = self.access.is_empty() && self.paths.is_empty() && self.traits.is_empty();
        self.covers(event.kind)
            && absent_or(&self.tools, |glob| {
                event.tool.as_ref().is_some_and(|tool| glob_match(glob, &tool.name))
            })
            && absent_or(&self.calls, |_| !actions.unparsed.is_empty())
            && (any_command || self.holds_for_a_command(&actions.commands))
            && (any_file || self.holds_for_a_file(&actions.files, &event.context))
    }

    fn holds_for_a_command(&self, commands: &[Command]) -> bool {
        let may_match = |glob: &str, text: &str| text.contains(UNKNOWN) || text_matches(glob, text);
        // A script runs few programs many times, and many commands may share one long input.
        let (mut other_programs, mut inputs) = (BTreeSet::new(), BTreeSet::new());
        commands.iter().any(|Command { program, arguments, stdin, .. }| {
            if other_programs.contains(program) {
                return false;
            }
            if !absent_or(&self.programs, |glob| name_matches(glob, program)) {
                other_programs.insert(program);
                return false;
            }
            absent_or(&self.words, |glob| arguments.iter().any(|word| may_match(glob, word)))
                && (self.stdin.is_empty()
                    || stdin.as_deref().is_some_and(|text| {
                        inputs.insert(text.as_ptr()) && self.stdin.iter().any(|glob| may_match(glob, text))
                    }))
        })
    }

    fn holds_for_a_file(&self, files: &[File], context: &Context) -> bool {
        let globs: LazyCell<Vec<PathGlob>, _> =
            LazyCell::new(|| self.paths.iter().map(|glob| PathGlob::new(glob, context)).collect());
        let guarded: LazyCell<Vec<Cow<str>>, _> = LazyCell::new(|| {
            context.hookward_paths().iter().chain(context.agent_paths()).map(|path| lowercase(path)).collect()
        });
        let is_guarded = |path: &str| {
            let path = lowercase(path);
            guarded.iter().any(|guarded| are_nested(&path, guarded))
        };
        let mut resolver = path::Resolver::default();
        files.iter().any(|file| {
            let mut either = |holds: &dyn Fn(&str) -> bool| {
                holds(&file.path) || (file.resolved_by(&mut resolver) != file.path && holds(file.resolved()))
            };
            let is_selected = |path: &str| {
                let path = lowercase(path);
                globs.iter().any(|glob| glob.selects(&path, file.recursive))
            };
            absent_or(&self.access, |access| access == file.access.name())
                && absent_or(&self.traits, |name| match name {
                    "recursive" => file.recursive,
                    "pattern" => file.pattern,
                    "unknown" => file.path.contains(UNKNOWN),
                    "has-text" => file.new_text.is_some(),
                    "outside" => file.remote || either(&|path| !context.is_workspace(path)),
                    _ => either(&is_guarded),
                })
                && (self.paths.is_empty() || either(&is_selected))
        })
    }
}

/// One of a trigger's `paths`, anchored and in lower case.
struct PathGlob<'a> {
    local: (Cow<'a, str>, Cow<'a, str>),
    /// What follows `~/`, which is also how a remote home is spelled.
    below_home: Option<Cow<'a, str>>,
}

impl<'a> PathGlob<'a> {
    fn new(glob: &'a str, context: &'a Context) -> Self {
        let (start, rest) = context.anchor(glob).unwrap_or(("/", "**"));
        Self {
            local: (lowercase(start), lowercase(rest)),
            below_home: glob.strip_prefix("~/").map(lowercase),
        }
    }

    fn selects(&self, path: &str, recursive: bool) -> bool {
        let (start, glob) = match &self.below_home {
            Some(rest) if path.starts_with('~') => ("~", &**rest),
            _ => (&*self.local.0, &*self.local.1),
        };
        let above = || {
            let literal = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
            let below_start =
                path.strip_prefix(start.trim_end_matches('/')).and_then(|it| it.strip_prefix('/'));
            path::is_within(start, path) || below_start.is_some_and(|rest| path::is_within(literal, rest))
        };
        matches_below(start, glob, path) || (recursive && !glob.starts_with("**") && above())
    }
}

fn lowercase(text: &str) -> Cow<'_, str> {
    let may_change = text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
    if may_change { text.to_lowercase().into() } else { text.into() }
}

/// Whether one of two paths is within the other.
fn are_nested(one: &str, other: &str) -> bool {
    if one.len() < other.len() { path::is_within(other, one) } else { path::is_within(one, other) }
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
    // Most globs are about a name at any depth, and the matcher is slow to find that out.
    match glob.strip_prefix("**/").map(|name| name.strip_suffix("/**").map_or((name, false), |it| (it, true)))
    {
        _ if !inside => false,
        Some((name, true)) if is_one_name(name) => rest.split('/').any(|part| name_matches(name, part)),
        Some((name, false)) if is_one_name(name) => {
            name_matches(name, rest.rsplit('/').next().unwrap_or(rest))
        }
        _ => glob_match(glob, rest) || glob.strip_suffix("/**").is_some_and(|top| glob_match(top, rest)),
    }
}

/// A glob on one name. The matcher tries each alternative in braces the slow way, so a name that has
/// none of them in it is turned away first.
fn name_matches(glob: &str, name: &str) -> bool {
    let is_special = |byte: u8| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'\\' | b'!');
    if !glob.bytes().any(is_special) {
        return glob == name;
    }
    let group = glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?.0)));
    let may_match = group.is_none_or(|(before, alternatives)| {
        let starts_name = |alternative: &str| {
            let literal =
                &alternative[..alternative.bytes().position(is_special).unwrap_or(alternative.len())];
            if before.is_empty() { name.starts_with(literal) } else { name.contains(literal) }
        };
        [before, alternatives].iter().any(|part| part.contains(['[', '{', '\\', '!']))
            || alternatives.split(',').any(starts_name)
    });
    may_match && glob_match(glob, name)
}

fn is_one_name(glob: &str) -> bool {
    !glob.contains('/') && !glob.contains("**") && !glob.starts_with('!')
}

/// Like a glob on a path, except that `*` also matches `/`.
pub fn text_matches(glob: &str, text: &str) -> bool {
    if text.contains('/') {
        glob_match(glob.replace('/', "\0"), text.replace('/', "\0"))
    } else {
        glob_match(glob, text)
    }
}

fn absent_or(values: &[String], mut holds: impl FnMut(&str) -> bool) -> bool {
    values.is_empty() || values.iter().any(|value| holds(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_refusal_of_a_name_agrees_with_the_matcher() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut made_of = |parts: &[&str], most| {
            (0..random.usize(..most)).map(|_| random.choice(parts).copied().unwrap()).collect::<String>()
        };
        for _ in 0..100_000 {
            let glob = made_of(
                &["a", "b", "*", "?", "{a,b}", "{ab,*b,}", "{b{a,b},a}", "[ab]", "[{,}]", "!", "\\{"],
                4,
            );
            let name = made_of(&["a", "b", "{", ","], 5);
            assert_eq!(name_matches(&glob, &name), glob_match(&glob, &name), "{glob} {name}");
        }
    }
}
