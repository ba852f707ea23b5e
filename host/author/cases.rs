//! A rule's `cases.toml`.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use toml::Spanned;

use crate::agent::sample::{self, FileCall};
use crate::agent::{AGENTS, Payload};
use crate::decision::Verdict;
use crate::event::{Context, Event};

pub const VERSION: u32 = 1;

/// File contents by path, relative to the project or under `~/`.
pub type Files = BTreeMap<String, String>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    pub version: Option<u32>,
    #[serde(default)]
    pub files: Files,
    #[serde(default)]
    pub links: Files,
    #[serde(default, rename = "case")]
    pub cases: Vec<Spanned<Case>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Case {
    pub name: Option<String>,
    command: Option<String>,
    #[serde(default)]
    commands: Vec<String>,
    tool: Option<String>,
    path: Option<String>,
    #[serde(default)]
    paths: Vec<String>,
    content: Option<String>,
    old: Option<String>,
    new: Option<String>,
    input: Option<Value>,
    payload: Option<String>,
    #[serde(default)]
    pub files: Files,
    /// Symbolic links, each with its target.
    #[serde(default)]
    pub links: Files,
    pub branch: Option<String>,
    #[serde(default)]
    pub config: toml::Table,
    pub verdict: Verdict,
    pub finding: Option<String>,
    /// Text that the rule's message must have.
    pub says: Option<String>,
    /// Text that the rule's message must not have.
    pub never_says: Option<String>,
}

/// One call of a case, with `{project}` and `{home}` still in it.
#[derive(Debug)]
pub enum Call {
    Tool(String, Value),
    Payload(String),
}

impl Case {
    pub fn calls(&self) -> Result<Vec<Call>> {
        let commands = self.command.iter().chain(&self.commands);
        let mut calls: Vec<Call> =
            commands.map(|command| Call::Tool("Bash".into(), json!({ "command": command }))).collect();
        calls.extend(self.payload.clone().map(Call::Payload));
        if let Some(tool) = &self.tool {
            let (content, old, new) = (self.content.as_deref(), self.old.as_deref(), self.new.as_deref());
            let paths = self.path.iter().chain(&self.paths);
            let inputs = paths
                .map(|path| FileCall { path, content, old, new }.input_for(tool))
                .chain(self.input.clone());
            calls.extend(inputs.map(|input| Call::Tool(tool.clone(), input)));
        } else if self.path.is_some() || !self.paths.is_empty() || self.input.is_some() {
            bail!("a case with a `path` or an `input` needs a `tool`");
        }
        ensure!(
            !calls.is_empty(),
            "a case needs a `command`, a `tool` with a `path` or an `input`, or a `payload`"
        );
        Ok(calls)
    }
}

impl Call {
    pub fn event(&self, context: Context) -> Result<Event> {
        let in_json = |text: &str| {
            let escaped = |path: &str| path.replace('\\', r"\\").replace('"', "\\\"");
            fill(
                text,
                &escaped(&context.project.root),
                &escaped(context.places.home.as_deref().unwrap_or_default()),
            )
        };
        match self {
            Self::Tool(tool, input) => {
                sample::tool_call(tool, serde_json::from_str(&in_json(&input.to_string()))?, context)
            }
            Self::Payload(text) => {
                sample::from_payload(AGENTS[0], Payload::parse(in_json(text).as_bytes()), Some(context))
            }
        }
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Tool(_, input) if let Some(command) = input["command"].as_str() => {
                formatter.write_str(command)
            }
            Self::Tool(tool, input) => write!(formatter, "{tool} {input}"),
            Self::Payload(text) => formatter.write_str(text),
        }
    }
}

pub fn fill(text: &str, project: &str, home: &str) -> String {
    text.replace("{project}", project).replace("{home}", home)
}
