//! The agents: their payloads, tools, replies and settings paths. No other module knows these.

mod claude_code;
mod payload;
pub mod sample;
mod tools;

use anyhow::Result;

pub use payload::{MAX_PAYLOAD_BYTES, Payload};

use crate::decision::Answer;
use crate::event::{Context, Event, Kind, Project, path};
use crate::places::Places;

/// One agent's dialect.
#[derive(Debug)]
pub struct Agent {
    pub name: &'static str,
    /// The variable in which the agent names the directory that the session began in.
    project_variable: &'static str,
    /// Reads what it can even of a broken payload. `None` is an event that no rule can see.
    heading: fn(&Payload) -> Result<Option<Heading>>,
    decode: fn(Payload, &mut Event) -> Result<()>,
    encode: fn(&Heading, &Answer) -> Reply,
}

pub static AGENTS: [&Agent; 1] = [&claude_code::AGENT];

/// Every agent's settings, hooks and plugins, whichever agent is asking.
const SETTINGS: &str = "\
    ~/.claude/settings.json ~/.claude/settings.local.json ~/.claude/hooks ~/.claude/plugins ~/.claude.json \
    .claude/settings.json .claude/settings.local.json .claude/hooks .mcp.json \
    /etc/claude-code \
    ~/.codex/config.toml ~/.codex/hooks.json ~/.codex/plugins ~/.codex/rules ~/.agents/plugins \
    .codex/config.toml .codex/hooks.json .codex/rules /etc/codex \
    ~/.gemini/settings.json ~/.gemini/extensions ~/.gemini/trustedFolders.json ~/.gemini/policies \
    .gemini/settings.json .gemini/extensions .gemini/hooks /etc/gemini-cli \
    ~/.copilot/settings.json ~/.copilot/config.json ~/.copilot/mcp-config.json ~/.copilot/hooks \
    ~/.copilot/installed-plugins .github/hooks .github/copilot/settings.json .github/copilot/settings.local.json \
    ~/.kimi-code/config.toml ~/.kimi-code/plugins .kimi-code/config.toml .kimi-code/local.toml \
    ~/.cursor/hooks.json ~/.cursor/hooks ~/.cursor/mcp.json ~/.cursor/plugins ~/.cursor/cli-config.json \
    .cursor/hooks.json .cursor/hooks .cursor/mcp.json .cursor/cli.json /etc/cursor \
    ~/.config/opencode/opencode.json ~/.config/opencode/opencode.jsonc ~/.config/opencode/plugins \
    ~/.config/opencode/plugin .opencode/plugins .opencode/plugin opencode.json opencode.jsonc";

/// What must be known of a payload to answer it at all.
#[derive(Debug, Clone)]
pub struct Heading {
    pub kind: Kind,
    /// The event's name as the agent spells it.
    pub native: &'static str,
    pub session: Option<String>,
    pub cwd: Option<String>,
    pub repeated_stop: bool,
}

/// What the hook process prints and exits with.
#[derive(Debug, Default)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

impl Reply {
    /// The exit code that blocks in every dialect.
    pub const REFUSED: u8 = 2;

    /// For when not even the event is known.
    pub fn refusal(reason: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{reason}\n"), exit_code: Self::REFUSED }
    }
}

impl Agent {
    pub fn named(name: &str) -> Option<&'static Self> {
        AGENTS.iter().copied().find(|agent| agent.name == name)
    }

    /// `None` is an event that no rule can see.
    pub fn heading(&self, payload: &Payload) -> Result<Option<Heading>> {
        (self.heading)(payload).map_err(|error| payload.check().err().unwrap_or(error))
    }

    /// The project of the session. A `cd` does not change it.
    fn project(&self, heading: &Heading) -> Project {
        if let Some(start) = std::env::var(self.project_variable).ok().filter(|start| start.starts_with('/'))
        {
            return Project::around(&start);
        }
        let own =
            std::env::current_dir().map_or_else(|_| "/".into(), |own| own.to_string_lossy().into_owned());
        let cwd = path::resolve(&path::join(&own, heading.cwd.as_deref().unwrap_or_default()));
        Project::holding(&cwd).or_else(|| Project::holding(&own)).unwrap_or(Project { root: cwd })
    }

    /// An event that has only what the heading and this process's environment say.
    pub fn event_in_environment(&self, heading: &Heading) -> Event {
        let project = self.project(heading);
        let places = Places::from_environment(&project.root);
        let mut event = self.event(heading, project, places);
        event.context.skip = rules_to_skip();
        event
    }

    fn event(&self, heading: &Heading, project: Project, places: Places) -> Event {
        let mut context = context(self.name, project, places);
        context.session.clone_from(&heading.session);
        if let Some(cwd) = heading.cwd.as_ref().filter(|cwd| **cwd != context.cwd) {
            context.cwd = path::resolve(&path::join(&context.cwd, cwd));
        }
        let mut event = Event::new(heading.kind, context);
        event.repeated_stop = heading.repeated_stop;
        event
    }

    /// Fills in the rest of `event`.
    pub fn decode(&self, payload: Payload, event: &mut Event) -> Result<()> {
        payload.check()?;
        event.size = payload.size();
        (self.decode)(payload, event)
    }

    pub fn encode(&self, heading: &Heading, answer: &Answer) -> Reply {
        (self.encode)(heading, answer)
    }
}

/// A context that knows where every agent keeps its settings.
pub fn context(agent: &'static str, project: Project, places: Places) -> Context {
    Context::new(agent, project, places, || SETTINGS.split(' ').collect())
}

/// The rules that `HOOKWARD_SKIP` names. The policy says which of them may be skipped.
pub fn rules_to_skip() -> Vec<String> {
    let names = std::env::var("HOOKWARD_SKIP").unwrap_or_default();
    names.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_lowercase).collect()
}
