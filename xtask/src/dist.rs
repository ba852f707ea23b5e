//! Builds and installs the release binary.

use crate::workspace;
use anyhow::{Context, Result};
use std::env;
use std::path::{Path, PathBuf};

/// Dynamic loading and relocation would cost more than all of the hook's own work.
const STATIC_LINK: [&str; 2] = ["-Ctarget-feature=+crt-static", "-Crelocation-model=static"];

pub fn build() -> Result<PathBuf> {
    let built = link(&[])?;
    #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
    let built = link_in_order(&built).or_else(|error| {
        eprintln!("warning: hookward will be a little slower, since its code cannot be laid out: {error:#}");
        link(&[])
    })?;
    copy_into(&workspace::root().join("target/dist"), &built)
}

fn link(flags: &[&str]) -> Result<PathBuf> {
    let fast: &[&str] = if cfg!(all(target_os = "linux", target_env = "gnu")) { &STATIC_LINK } else { &[] };
    workspace::build("rustc", &[&["--bin", "hookward", "--release", "--"], fast, flags].concat())
}

/// Links again, with what a hook call runs in one place. Rust links with LLD on this target.
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
fn link_in_order(binary: &Path) -> Result<PathBuf> {
    let order = binary.with_file_name("hot-functions.txt");
    workspace::replace(&order, crate::layout::hot_functions(binary)?.as_bytes(), 0o644)?;
    let ordering = format!("-Clink-arg=-Wl,--symbol-ordering-file={}", order.display());
    link(&[&ordering, "-Clink-arg=-Wl,--no-warn-symbol-ordering"])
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
