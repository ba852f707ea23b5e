//! Regenerates the plugins. The table is in the binary, which `hookward install` also writes from.

use crate::workspace;
use anyhow::Result;
use std::process::Command;

pub fn run(check: bool) -> Result<()> {
    let mut command = Command::new(workspace::dev_binary()?);
    workspace::run(command.arg("plugins").arg(workspace::root()).args(check.then_some("--check")))
}
