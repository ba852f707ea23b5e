//! Turns a Rust crate into a rule: compiles it, makes it a component and embeds its manifest.
//!
//! The bytes depend on the sources and the compiler's version, and on no path of the machine.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use wasm_encoder::{ComponentSection, CustomSection};

const TARGET: &str = "wasm32-unknown-unknown";
const TOOLCHAIN_VARIABLE: &str = "HOOKWARD_GUEST_TOOLCHAIN";
const INSTALL_RUST: &str = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y";

/// The stack lies below the data and grows down. With the extra half page, its busy end shares a
/// page with the data, and the rest of the second WebAssembly page is heap that needs no growth.
const STACK_BYTES: usize = 64 * 1024 + 2048;

/// Builds the rule whose `Cargo.toml` and `rule.toml` are in `directory`. Cargo's progress and the
/// compiler's messages go to standard error.
pub fn build(directory: &Path) -> Result<Vec<u8>> {
    let directory =
        directory.canonicalize().with_context(|| format!("cannot open {}", directory.display()))?;
    let manifest_path = directory.join("rule.toml");
    let manifest = std::fs::read_to_string(&manifest_path)
        .with_context(|| format!("cannot read the rule's manifest, {}", manifest_path.display()))?;
    ensure!(directory.join("Cargo.toml").is_file(), "{} has no Cargo.toml", directory.display());

    let module_path = Toolchain::new(directory)?.compile()?;
    let module =
        std::fs::read(&module_path).with_context(|| format!("cannot read {}", module_path.display()))?;
    assemble(&module, &manifest)
}

/// Makes a validated component of a core module, with `manifest` as a top-level custom section.
pub fn assemble(core_module: &[u8], manifest: &str) -> Result<Vec<u8>> {
    let mut component = wit_component::ComponentEncoder::default()
        .validate(true)
        .module(core_module)
        .and_then(|mut encoder| encoder.encode())
        .context("cannot make a component of the compiled module")?;
    let manifest = manifest.strip_prefix('\u{FEFF}').unwrap_or(manifest).replace("\r\n", "\n");
    CustomSection { name: crate::rule::Manifest::SECTION.into(), data: manifest.as_bytes().into() }
        .append_to_component(&mut component);
    Ok(component)
}

/// What matters here of `cargo metadata`.
#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    target_directory: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    manifest_path: PathBuf,
    /// None for a package given by its path.
    source: Option<String>,
}

/// The message of `cargo build` that names what a package produced.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

/// Cargo and rustc, as a shell in the rule's directory would run them.
struct Toolchain {
    directory: PathBuf,
    path: OsString,
}

impl Toolchain {
    fn new(directory: PathBuf) -> Result<Self> {
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        if let Some(chosen) = std::env::var_os(TOOLCHAIN_VARIABLE).filter(|chosen| !chosen.is_empty()) {
            let bin = std::path::absolute(chosen)?.join("bin");
            ensure!(bin.is_dir(), "{TOOLCHAIN_VARIABLE} is set, but {} is not a directory", bin.display());
            path = std::env::join_paths(std::iter::once(bin).chain(std::env::split_paths(&path)))?;
        }
        Ok(Self { directory, path })
    }

    /// Compiles the crate, and returns the path of its core module.
    fn compile(&self) -> Result<PathBuf> {
        let metadata = ["metadata", "--format-version=1", "--filter-platform", TARGET];
        let metadata: Metadata = serde_json::from_str(&output(self.command("cargo").args(metadata))?)?;
        let libraries = self.rustc(&["--print=target-libdir", "--target", TARGET])?;
        ensure!(
            Path::new(&libraries).is_dir(),
            "Rust's {TARGET} target is not installed. Install it with:\n  rustup target add {TARGET}"
        );

        let mut flags = vec![format!("-Clink-arg=-zstack-size={STACK_BYTES}")];
        for (from, to) in self.neutral_names(&metadata)? {
            flags.push(format!("--remap-path-prefix={}={to}", from.display()));
        }
        let messages = output(
            self.command("cargo")
                .args(["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"])
                .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")),
        )?;

        let own_manifest = self.directory.join("Cargo.toml");
        messages
            .lines()
            .filter_map(|line| serde_json::from_str::<Artifact>(line).ok())
            .filter(|artifact| artifact.manifest_path == own_manifest)
            .flat_map(|artifact| artifact.filenames)
            .find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
            .context("cargo built no .wasm file. Cargo.toml needs `crate-type = [\"cdylib\"]` under [lib]")
    }

    /// What panic messages call each source directory. Rustc uses the last prefix that matches, and
    /// the map's order puts a directory after those above it.
    fn neutral_names(&self, metadata: &Metadata) -> Result<BTreeMap<PathBuf, String>> {
        let mut names = BTreeMap::from([
            (metadata.workspace_root.clone(), String::new()),
            (metadata.target_directory.clone(), "target".to_owned()),
        ]);
        for package in &metadata.packages {
            if package.source.is_some() || !package.manifest_path.starts_with(&metadata.workspace_root) {
                let name = format!("{}-{}", package.name, package.version);
                names.insert(package.manifest_path.with_file_name("").components().collect(), name);
            }
        }
        // Where the standard library's source is installed, rustc names that copy of it.
        let version = self.rustc(&["-vV"])?;
        if let Some(commit) = version.lines().find_map(|line| line.strip_prefix("commit-hash: ")) {
            let source = Path::new(&self.rustc(&["--print=sysroot"])?).join("lib/rustlib/src/rust");
            names.insert(source, format!("/rustc/{commit}"));
        }
        Ok(names)
    }

    fn rustc(&self, arguments: &[&str]) -> Result<String> {
        output(self.command("rustc").args(arguments))
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.directory).env("PATH", &self.path).stderr(Stdio::inherit());
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(steers_the_build) {
                command.env_remove(name);
            }
        }
        command
    }
}

/// Whether a variable, perhaps an outer cargo's, could change the compiler or what it writes. Those
/// that only say how to fetch crates do not.
fn steers_the_build(name: &str) -> bool {
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    starts_with_any(&["CARGO", "RUSTC", "RUSTFLAGS", "RUSTUP_TOOLCHAIN"])
        && !starts_with_any(&["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR"])
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{program} is not on PATH. Install Rust with:\n  {INSTALL_RUST} --target {TARGET}")
        }
        result => result.with_context(|| format!("cannot run {program}"))?,
    };
    ensure!(output.status.success(), "{program} failed ({}); its messages are above", output.status);
    Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_ends_the_component_however_it_was_saved() {
        let module = wat::parse_str("(module)").unwrap();
        let clean = assemble(&module, "format = 1\nname = \"a\"\n").unwrap();
        assert!(wasmparser::Parser::is_component(&clean));
        assert!(clean.ends_with(b"hookward-manifestformat = 1\nname = \"a\"\n"));
        assert_eq!(assemble(&module, "\u{FEFF}format = 1\r\nname = \"a\"\r\n").unwrap(), clean);
    }

    #[test]
    fn other_bytes_are_refused() {
        assert!(assemble(b"not wasm", "").unwrap_err().to_string().contains("cannot make a component"));
    }

    #[test]
    fn only_the_settings_for_fetching_are_inherited() {
        for name in ["CARGO", "CARGO_PROFILE_RELEASE_LTO", "CARGO_TARGET_DIR", "RUSTC_WRAPPER", "RUSTFLAGS"] {
            assert!(steers_the_build(name), "{name}");
        }
        for name in ["CARGO_HOME", "CARGO_NET_OFFLINE", "RUSTUP_HOME", "PATH"] {
            assert!(!steers_the_build(name), "{name}");
        }
    }
}
