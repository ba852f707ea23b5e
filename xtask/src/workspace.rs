//! What the tasks share: where the checkout is, running programs, and replacing files.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub fn root() -> PathBuf {
    // `cargo run` sets the variable, which stays right when a built checkout is moved.
    let mut directory =
        env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    directory.pop();
    directory
}

pub fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(status.success(), "{} failed ({status})", command.get_program().display());
    Ok(())
}

/// Builds the binary, and returns the path that cargo reports, wherever its target directory is.
pub fn build(subcommand: &str, arguments: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // `cargo run` sets these for xtask, and a dependency that watches them would be built again.
    let is_inherited = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited)) {
        cargo.env_remove(name);
    }
    let output = cargo
        .current_dir(root())
        .args([subcommand, "--locked", "--message-format=json-render-diagnostics"])
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start cargo")?;
    ensure!(output.status.success(), "cargo could not build hookward");
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo reported no executable")
}

pub fn dev_binary() -> Result<PathBuf> {
    build("build", &["--bin", "hookward"])
}

/// Resolves a path from the command line, so that it holds in any working directory.
pub fn existing_path(text: &str) -> std::io::Result<PathBuf> {
    fs::canonicalize(text)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, so that a hook starting meanwhile never meets half a binary.
pub fn replace(path: &Path, content: &[u8], mode: u32) -> Result<()> {
    let write = || -> Result<()> {
        let directory = path.parent().context("it has no directory")?;
        fs::create_dir_all(directory)?;
        let staged = tempfile::NamedTempFile::new_in(directory)?.into_temp_path();
        fs::write(&staged, content)?;
        fs::set_permissions(&staged, fs::Permissions::from_mode(mode))?;
        Ok(staged.persist(path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
