//! Claude Code.

use super::reply::Object;
use super::tools::{Change, Shape, reads};
use super::{Agent, Heading, Payload, Reply, Start};
use crate::decision::Answer;
use crate::event::Kind;

const EDIT: Change = Change::edit("file_path", "old_string", "new_string", "replace_all");

const EVENTS: [(&str, Kind); 8] = [
    ("SessionStart", Kind::SessionStart),
    ("UserPromptSubmit", Kind::Prompt),
    ("PreToolUse", Kind::PreTool),
    ("PostToolUse", Kind::PostTool),
    ("PostToolUseFailure", Kind::PostTool),
    ("Stop", Kind::Stop),
    ("SessionEnd", Kind::SessionEnd),
    ("ConfigChange", Kind::ConfigChange),
];

/// All but the last, which other agents have taken over under the same names.
pub const COMMON_EVENTS: &[(&str, Kind)] = EVENTS.split_at(EVENTS.len() - 1).0;

pub static AGENT: Agent = Agent {
    name: "claude-code",
    events: &EVENTS,
    can_ask: true,
    start: Start::Variable("CLAUDE_PROJECT_DIR"),
    tools: &[
        ("Bash", "Bash", Shape::Shell { command: "command", directory: "" }),
        ("Monitor", "Bash", Shape::MaybeShell { command: "command" }),
        ("PowerShell", "PowerShell", Shape::PowerShell { command: "command" }),
        ("Write", "Write", Shape::Change(Change::write("file_path", "content"))),
        ("Edit", "Edit", Shape::Change(EDIT)),
        ("MultiEdit", "Edit", Shape::Changes { list: "edits", each: EDIT }),
        ("NotebookEdit", "Edit", Shape::Change(Change::edit("notebook_path", "", "new_source", ""))),
        ("Read", "Read", reads("file_path")),
        ("Grep", "Grep", Shape::Search { path: "path", glob: "glob" }),
        // Only Codex has this tool, and it runs Claude Code's hooks.
        ("apply_patch", "ApplyPatch", Shape::Patch { text: "command" }),
    ],
    adapt: mark_success,
    ..Agent::USUAL
};

/// For agents that have an event of its own for a tool that failed.
pub fn mark_success(payload: &mut Payload) {
    if payload.is("PostToolUse") || payload.is("PostToolUseFailure") {
        payload.set("success", payload.is("PostToolUse"));
    }
}

/// No objection is silence: an explicit allow would skip the agent's own permission prompt.
pub fn encode(heading: &Heading, answer: &Answer) -> Reply {
    let mut reply = Object::default().with("systemMessage", answer.for_person.as_str());
    let mut specific = Object::default().with("additionalContext", answer.for_model.as_str());
    if heading.kind == Kind::PreTool {
        specific = permission(specific, answer);
    } else {
        reply = reply.blocking(&answer.reason);
    }
    reply.specific(heading.native, specific).into()
}

pub fn permission(object: Object, answer: &Answer) -> Object {
    let decision = answer.verdict.stops().then(|| answer.verdict.name());
    object.with("permissionDecision", decision).with("permissionDecisionReason", answer.reason.as_str())
}
