//! Claude Code.

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use super::tools::{self, Row, Shape};
use super::{Agent, Heading, Payload, Reply};
use crate::decision::{Answer, Verdict};
use crate::event::{Access, Event, File, Kind, Request};

pub static AGENT: Agent =
    Agent { name: "claude-code", project_variable: "CLAUDE_PROJECT_DIR", heading, decode, encode };

const EVENTS: [(&str, Kind); 8] = [
    ("PreToolUse", Kind::PreTool),
    ("PostToolUse", Kind::PostTool),
    ("PostToolUseFailure", Kind::PostTool),
    ("UserPromptSubmit", Kind::Prompt),
    ("Stop", Kind::Stop),
    ("SessionStart", Kind::SessionStart),
    ("SessionEnd", Kind::SessionEnd),
    ("ConfigChange", Kind::ConfigChange),
];

/// These name a tool, but come after the call was judged.
const PERMISSION_EVENTS: [&str; 2] = ["PermissionRequest", "PermissionDenied"];

const TOOLS: [Row; 8] = [
    ("Bash", "Bash", Shape::Shell { command: "command" }),
    ("Monitor", "Bash", Shape::MaybeShell { command: "command" }),
    ("PowerShell", "PowerShell", Shape::PowerShell { command: "command" }),
    ("Write", "Write", Shape::Write { path: "file_path", content: "content" }),
    (
        "Edit",
        "Edit",
        Shape::Edit { path: "file_path", old: "old_string", new: "new_string", all: "replace_all" },
    ),
    ("NotebookEdit", "Edit", Shape::Change { path: "notebook_path", new: "new_source" }),
    ("Read", "Read", Shape::Read { path: "file_path" }),
    ("Grep", "Grep", Shape::Search { path: "path", glob: "glob" }),
];

fn heading(payload: &Payload) -> Result<Option<Heading>> {
    let name = payload.required_text("hook_event_name")?;
    let Some(&(native, kind)) = EVENTS.iter().find(|(native, _)| *native == name) else {
        let is_tool_call = payload.get("tool_name").is_some() && !PERMISSION_EVENTS.contains(&name);
        ensure!(!is_tool_call, "{}", crate::text::unknown("event", name, EVENTS.map(|(native, _)| native)));
        return Ok(None);
    };
    Ok(Some(Heading {
        kind,
        native,
        session: payload.text("session_id").map(str::to_owned),
        cwd: payload.text("cwd").map(str::to_owned),
        // When in doubt, a stop is a repeat: that way it cannot loop.
        repeated_stop: kind == Kind::Stop
            && payload.get("stop_hook_active").map_or(payload.check().is_err(), |active| active == true),
    }))
}

fn decode(mut payload: Payload, event: &mut Event) -> Result<()> {
    match event.kind {
        Kind::PreTool | Kind::PostTool => {
            let input = payload.take("tool_input").context("the payload has no `tool_input`")?;
            let name = payload.text("tool_name").context("the payload has no `tool_name` string")?;
            tools::decode(&TOOLS, name, input, event)?;
            event.call_id = payload.text("tool_use_id").map(str::to_owned);
            if let (Kind::PostTool, Some(tool)) = (event.kind, &mut event.tool) {
                tool.succeeded = Some(payload.text("hook_event_name") == Some("PostToolUse"));
                tool.response = payload.take("tool_response").or_else(|| payload.take("error"));
            }
        }
        Kind::Prompt => event.prompt = Some(payload.required_text("prompt")?.into()),
        Kind::Stop => event.last_message = payload.text("last_assistant_message").map(Into::into),
        Kind::ConfigChange => {
            let changed =
                payload.text("file_path").map(|path| File::new(Access::Write, &event.context.cwd, path));
            event.request = Request::Files(changed.into_iter().collect());
        }
        Kind::SessionStart | Kind::SessionEnd | Kind::Invoke => {}
    }
    Ok(())
}

/// No objection is silence: an explicit allow would skip the agent's own permission prompt.
fn encode(heading: &Heading, answer: &Answer) -> Reply {
    let mut reply = Map::new();
    let mut specific = Map::new();
    match (heading.kind, answer.verdict) {
        (_, Verdict::Pass | Verdict::Note) => {}
        (Kind::PreTool, verdict) => {
            specific.insert("permissionDecision".into(), json!(verdict.name()));
            specific.insert("permissionDecisionReason".into(), json!(answer.reason));
        }
        _ => {
            reply.insert("decision".into(), json!("block"));
            reply.insert("reason".into(), json!(answer.reason));
        }
    }
    if !answer.for_model.is_empty() {
        specific.insert("additionalContext".into(), json!(answer.for_model));
    }
    if !answer.for_person.is_empty() {
        reply.insert("systemMessage".into(), json!(answer.for_person));
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), json!(heading.native));
        reply.insert("hookSpecificOutput".into(), specific.into());
    }
    let stdout = if reply.is_empty() { String::new() } else { format!("{}\n", Value::from(reply)) };
    Reply { stdout, ..Reply::default() }
}
