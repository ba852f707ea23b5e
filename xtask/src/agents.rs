//! Installs the agents that tests/clients/package.json pins, and runs the scenarios beside it.

use crate::workspace;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// The hookward to test [default: the dev build]
    #[arg(long, value_name = "FILE", value_parser = workspace::existing_path)]
    binary: Option<PathBuf>,
    /// Run only the scenarios whose name contains this
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let binary = options.binary.clone().map_or_else(workspace::dev_binary, Ok)?;
    let scenarios = workspace::root().join("tests/clients");
    let clients = workspace::root().join("target/clients");

    workspace::replace(
        &clients.join("package.json"),
        &workspace::read(&scenarios.join("package.json"))?,
        0o644,
    )?;
    workspace::run(Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(&clients))?;

    let mut python = Command::new("python3");
    python.arg("-B").arg(scenarios.join("run.py")).arg("--binary").arg(binary).arg("--clients").arg(clients);
    workspace::run(python.args(options.only.iter().map(|name| format!("--only={name}"))))
}
