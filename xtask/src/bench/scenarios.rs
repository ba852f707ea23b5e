//! The table of what is measured, and the targets. A new scenario is one row.

use super::call::Call;
use super::fixture::Fixture;
use super::inputs::{corpus, denial, harmless_git, heredoc, many_commands, pull_request, write};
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

/// Makes a scenario's calls, given the fixture and the file that `--corpus` names.
type Calls = fn(&Fixture, Option<&Path>) -> Result<Vec<Call>>;

pub struct Scenario {
    pub name: &'static str,
    pub calls: Calls,
    /// The calls are repeated, all equally often, until there are this many.
    pub min_runs: usize,
    /// The user's policy.toml. It must leave `destructive-git` on, which shows that the hook works.
    pub policy: Option<&'static str>,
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
        cache: Cache::Warm,
        max_median: None,
        max_p99: None,
        max_megabytes: None,
    }
}

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        max_median: Some(2.0),
        max_p99: Some(4.0),
        max_megabytes: Some(12.0),
        ..row("corpus", 2000, corpus)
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
    Scenario { cache: Cache::Cold, ..row("cold-cache", 10, |_, _| Ok(vec![denial()])) },
];
