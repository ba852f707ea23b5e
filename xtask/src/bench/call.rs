//! A tool call to measure, and the check that the hook's reply to it is right.

use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

pub enum Expect {
    Pass,
    /// A denial whose reason holds this finding id, which a failure's does not.
    Deny(&'static str),
    /// The same, or a question.
    Stop(&'static str),
    /// A pass, in a form that has this text.
    Says(&'static str),
    /// Any well-formed reply.
    Unlabelled,
}

/// In place of a tool: the input is the whole payload.
pub const WHOLE_PAYLOAD: &str = "payload";

pub struct Call {
    pub tool: &'static str,
    /// JSON text.
    pub input: String,
    pub expect: Expect,
}

pub struct Reply {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
}

impl Call {
    pub fn bash(command: &str, expect: Expect) -> Self {
        Self { tool: "Bash", input: json!({ "command": command }).to_string(), expect }
    }

    /// Returns whether the call was stopped, or an error if the reply is not the expected one.
    pub fn verify(&self, reply: &Reply) -> Result<bool> {
        let json: Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
        let decision = json["hookSpecificOutput"]["permissionDecision"].as_str();
        let reason = json["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap_or_default();
        let stopped = matches!(decision, Some("deny" | "ask"));
        let (right, wanted) = match self.expect {
            Expect::Pass => (reply.stdout.is_empty(), "silence".to_owned()),
            Expect::Deny(finding) => {
                (decision == Some("deny") && reason.contains(finding), format!("a denial by {finding}"))
            }
            Expect::Stop(finding) => (stopped && reason.contains(finding), format!("a stop by {finding}")),
            Expect::Says(text) => (reply.stdout.contains(text), text.to_owned()),
            Expect::Unlabelled => (reply.stdout.is_empty() || json.is_object(), "silence or JSON".to_owned()),
        };
        if !right || !reply.status.success() {
            bail!("expected exit 0 and {wanted} for {} {:.300}, but got {reply}", self.tool, self.input);
        }
        Ok(stopped)
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, stdout {:?}, stderr {:?}", self.status, self.stdout, self.stderr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    fn verify(expect: Expect, exit_code: i32, stdout: &str) -> Option<bool> {
        let status = ExitStatus::from_raw(exit_code << 8);
        let reply = Reply { status, stdout: stdout.into(), stderr: String::new(), elapsed: Duration::ZERO };
        Call::bash("ls", expect).verify(&reply).ok()
    }

    fn deny(reason: &str) -> String {
        json!({ "hookSpecificOutput": { "permissionDecision": "deny", "permissionDecisionReason": reason } })
            .to_string()
    }

    #[test]
    fn right_replies_are_accepted() {
        assert_eq!(verify(Expect::Pass, 0, ""), Some(false));
        assert_eq!(verify(Expect::Deny("rule/finding"), 0, &deny("rule/finding: no")), Some(true));
        assert_eq!(verify(Expect::Unlabelled, 0, &deny("no")), Some(true));
    }

    #[test]
    fn a_broken_hook_is_not_measured() {
        assert_eq!(verify(Expect::Pass, 1, ""), None);
        assert_eq!(verify(Expect::Pass, 0, &deny("no")), None);
        assert_eq!(verify(Expect::Deny("rule/finding"), 0, ""), None);
        assert_eq!(verify(Expect::Deny("rule/finding"), 0, &deny("rule would not load")), None);
        assert_eq!(verify(Expect::Unlabelled, 0, "panicked"), None);
    }
}
