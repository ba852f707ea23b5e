//! The table of what is measured, and the targets. A new scenario is one row.

use super::call::Call;
use super::fixture::Fixture;
use super::inputs::{self, corpus, denial, harmless_git, heredoc, many_commands, pull_request, write};
use super::setups;
use anyhow::Result;
use std::path::Path;

const KB: usize = 1_000;
const MB: usize = 1_000_000;

#[derive(PartialEq)]
pub enum Cache {
    Warm,
    /// Emptied before each call.
    Cold,
}

/// How hookward is started.
pub enum Launch {
    Hook(&'static str),
    /// By the command line that an agent's plugin registers, in that agent's shell: the agent, then the shell.
    Registered(&'static str, &'static str),
}

/// Makes a scenario's calls, given the fixture and the file that `--corpus` names.
type Calls = fn(&Fixture, Option<&Path>) -> Result<Vec<Call>>;

pub struct Scenario {
    pub name: &'static str,
    pub calls: Calls,
    /// The calls are repeated, all equally often, until there are this many.
    pub min_runs: usize,
    /// The user's policy.toml. It must leave `destructive-git` on, which shows that the hook works.
    pub policy: Option<&'static str>,
    pub setup: fn(&Fixture, &Path) -> Result<()>,
    pub launch: Launch,
    pub cache: Cache,
    /// Over the median of /bin/true.
    pub max_median: Option<f64>,
    /// Over the 99th percentile of /bin/true.
    pub max_p99: Option<f64>,
    pub max_megabytes: Option<f64>,
}

const fn row(name: &'static str, min_runs: usize, calls: Calls) -> Scenario {
    Scenario {
        name,
        calls,
        min_runs,
        policy: None,
        setup: |_, _| Ok(()),
        launch: Launch::Hook("claude-code"),
        cache: Cache::Warm,
        max_median: None,
        max_p99: None,
        max_megabytes: None,
    }
}

/// A captured shell call of another agent.
macro_rules! agent {
    ($name:expr, $launch:expr, $payload:literal) => {
        Scenario {
            launch: $launch,
            ..row($name, 300, |fixture, _| Ok(vec![inputs::captured(fixture, $payload)?]))
        }
    };
}

const VERSIONS: Option<&str> = Some("[rules.dependency-versions]\nmode = \"enforce\"");

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        max_median: Some(2.0),
        max_p99: Some(4.0),
        max_megabytes: Some(12.0),
        ..row("corpus", 2000, corpus)
    },
    Scenario {
        setup: setups::trusted_project,
        max_median: Some(2.0),
        ..row("trusted-project", 2000, corpus)
    },
    row("one-rule", 500, |_, _| Ok(vec![harmless_git()])),
    row("denial", 500, |_, _| Ok(vec![denial()])),
    Scenario { max_median: Some(10.0), ..row("write-1mb", 200, |fixture, _| Ok(vec![write(fixture, MB)])) },
    row("write-10mb", 30, |fixture, _| Ok(vec![write(fixture, 10 * MB)])),
    row("commands-100kb", 50, |_, _| Ok(vec![many_commands(100 * KB)])),
    row("commands-1mb", 10, |_, _| Ok(vec![many_commands(MB)])),
    row("heredoc-100kb", 200, |_, _| Ok(vec![heredoc(100 * KB)])),
    row("heredoc-1mb", 50, |_, _| Ok(vec![heredoc(MB)])),
    Scenario {
        policy: Some(include_str!("patterns-50.toml")),
        max_median: Some(3.0),
        ..row("patterns-50", 500, |_, _| Ok(vec![pull_request()]))
    },
    Scenario {
        policy: VERSIONS,
        setup: setups::package_json::<20>,
        ..row("manifest-20", 200, |_, _| Ok(vec![inputs::manifest_edit()]))
    },
    Scenario {
        policy: VERSIONS,
        setup: setups::package_json::<2000>,
        ..row("manifest-2000", 50, |_, _| Ok(vec![inputs::manifest_edit()]))
    },
    Scenario {
        policy: Some("[rules.stop-checks]\nmode = \"enforce\"\ngrant.run.tests = { shell = \"false\" }"),
        setup: setups::trust,
        ..row("stop-unchanged", 200, |fixture, _| {
            Ok(vec![inputs::captured(fixture, "claude-code/Stop.json")?])
        })
    },
    Scenario {
        policy: Some(
            "[rules.review-on-push]\nmode = \"advise\"\ngrant.run.reviewer = { shell = \"true\", output = \"out\" }",
        ),
        setup: setups::trust,
        ..row("review-on-push", 100, |fixture, _| Ok(vec![inputs::pushed(fixture)?]))
    },
    Scenario { setup: setups::hundred_rules, ..row("rules-100", 300, |_, _| Ok(vec![harmless_git()])) },
    row("patch-50", 100, |_, _| Ok(vec![inputs::patch(50)])),
    row("patch-500", 50, |_, _| Ok(vec![inputs::patch(500)])),
    agent!("codex", Launch::Hook("codex"), "codex/pre-tool-use-bash.json"),
    agent!("gemini", Launch::Hook("gemini"), "gemini/before-tool-shell.json"),
    agent!("copilot", Launch::Hook("copilot"), "copilot/pre-tool-use-shell.json"),
    agent!("kimi", Launch::Hook("kimi"), "kimi/pre-tool-use-shell.json"),
    agent!("opencode", Launch::Hook("opencode"), "opencode/tool-execute-before-shell.json"),
    agent!(
        "claude-code-line",
        Launch::Registered("claude-code", "/bin/sh"),
        "claude-code/PreToolUse-Bash.json"
    ),
    agent!("codex-line", Launch::Registered("codex", "/bin/bash"), "codex/pre-tool-use-bash.json"),
    agent!("gemini-line", Launch::Registered("gemini", "/bin/bash"), "gemini/before-tool-shell.json"),
    agent!("copilot-line", Launch::Registered("copilot", "/bin/bash"), "copilot/pre-tool-use-shell.json"),
    agent!("kimi-line", Launch::Registered("kimi", "/bin/sh"), "kimi/pre-tool-use-shell.json"),
    Scenario { cache: Cache::Cold, ..row("cold-cache", 10, |_, _| Ok(vec![denial()])) },
];
