//! Rebuilds the committed WebAssembly rules with `hookward rule build`, or checks that they match their source.

use crate::workspace;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// Another compiler gives other bytes.
const GUEST_RUST: &str = "1.96.0";
const BUILT_IN_RULES: &str = "policy/rules";

/// Where rule crates are, and where their components are committed.
const COLLECTIONS: [(&str, &str); 2] =
    [("guest-rules", BUILT_IN_RULES), ("guest-rules/probes", "tests/guests")];

struct Guest {
    source: PathBuf,
    committed: PathBuf,
}

pub fn run(check: bool) -> Result<()> {
    let guests = find_guests()?;
    ensure!(!guests.is_empty(), "no directory under guest-rules/ has a rule.toml");
    refuse_rules_without_source(&guests)?;
    let hookward = workspace::dev_binary()?;
    let mut differing = Vec::new();
    for guest in &guests {
        let rebuilt = build(&hookward, &guest.source)
            .with_context(|| format!("cannot build {}", guest.source.display()))?;
        if fs::read(&guest.committed).is_ok_and(|committed| committed == rebuilt) {
            continue;
        }
        if check {
            differing.push(guest.committed.display().to_string());
        } else {
            workspace::replace(&guest.committed, &rebuilt, 0o644)?;
            println!("Wrote {} ({} bytes)", guest.committed.display(), rebuilt.len());
        }
    }
    ensure!(
        differing.is_empty(),
        "missing, or different from a rebuild:\n  {}\n\
         The committed bytes come from Rust {GUEST_RUST}. Set HOOKWARD_GUEST_TOOLCHAIN to the directory of that \
         toolchain, and run `cargo xtask guests` if the source has changed.",
        differing.join("\n  ")
    );
    println!("All {} components match their source", guests.len());
    Ok(())
}

fn find_guests() -> Result<Vec<Guest>> {
    let mut guests = Vec::new();
    for (sources, components) in COLLECTIONS {
        for source in list(sources)?.into_iter().filter(|source| source.join("rule.toml").is_file()) {
            let name = source.file_name().unwrap_or_default().display();
            let committed = workspace::root().join(components).join(format!("{name}.wasm"));
            guests.push(Guest { source, committed });
        }
    }
    Ok(guests)
}

/// Otherwise the check would vouch for a component that nobody can rebuild.
fn refuse_rules_without_source(guests: &[Guest]) -> Result<()> {
    for file in list(BUILT_IN_RULES)?.iter().filter(|file| file.extension() == Some("wasm".as_ref())) {
        let has_source = guests.iter().any(|guest| guest.committed == *file);
        ensure!(has_source, "{} has no source under guest-rules/", file.display());
    }
    Ok(())
}

fn list(directory: &str) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(workspace::root().join(directory)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {directory}"))?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn build(hookward: &Path, source: &Path) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("rule.wasm");
    workspace::run(Command::new(hookward).args(["rule", "build"]).arg(source).arg("--output").arg(&output))?;
    workspace::read(&output)
}
