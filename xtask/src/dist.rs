//! Builds and installs the release binary.

use crate::workspace;
use anyhow::{Context, Result};
use std::env;
use std::path::{Path, PathBuf};

/// Dynamic loading and relocation would cost more than all of the hook's own work.
const FAST_LINK: [&str; 5] = ["--", "-C", "target-feature=+crt-static", "-C", "relocation-model=static"];

pub fn build() -> Result<PathBuf> {
    let mut arguments = vec!["--release"];
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        arguments.extend(FAST_LINK);
    }
    let built = workspace::build_hookward("rustc", &arguments)?;
    copy_into(&workspace::root().join("target/dist"), &built)
}

pub fn install(root: Option<PathBuf>) -> Result<()> {
    let directory =
        root.or_else(default_root).context("there is no home directory: pass --root")?.join("bin");
    let installed = copy_into(&directory, &build()?)?;
    println!("Installed {}", installed.display());
    if !is_on_path(&directory.canonicalize()?) {
        eprintln!("warning: add {} to PATH, so that agents can find hookward", directory.display());
    }
    Ok(())
}

fn default_root() -> Option<PathBuf> {
    ["CARGO_INSTALL_ROOT", "CARGO_HOME"]
        .into_iter()
        .filter_map(env::var_os)
        .find(|value| !value.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")))
}

fn is_on_path(directory: &Path) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|entry| entry.canonicalize().is_ok_and(|entry| entry == directory))
}

fn copy_into(directory: &Path, binary: &Path) -> Result<PathBuf> {
    let destination = directory.join("hookward");
    workspace::replace(&destination, &workspace::read(binary)?, 0o755)?;
    Ok(destination)
}
