//! Turns a component into native code. Wasmtime does not bound that work, so a child process does it.
//!
//! With a cache there are two children. The *keeper* holds the digest's lock, outlives the hook, and
//! records what came of it. Its *worker* compiles under limits, and may die of them.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};
use wasmtime::Engine;
use wasmtime::component::Component;

use super::{Cache, engine};
use crate::rule::{Digest, MAX_COMPONENT_BYTES, Source};
use crate::stored::{self, Identity, Lock};

/// The hidden subcommand that runs [`serve_compilation`].
pub const COMPILE_COMMAND: &str = "compile-rule";

/// The worker's exit code for a component that is not valid.
const INVALID: u8 = 3;

/// What the cache knows of a digest.
#[derive(Serialize, Deserialize)]
enum Outcome {
    /// The code may be used only while its file is still this one.
    Compiled(Identity),
    Refused(String),
}

/// What a worker may use on a component of some size.
struct Allowance {
    seconds: u64,
    bytes: u64,
}

impl Allowance {
    fn for_size(size: usize) -> Self {
        let size = size as u64;
        Self { seconds: (10 + 4 * (size >> 20)).min(120), bytes: ((256 << 20) + 48 * size).min(1536 << 20) }
    }
}

pub struct Compiler<'a> {
    pub executable: &'a Path,
    pub cache: Option<&'a Cache>,
}

impl Compiler<'_> {
    pub fn component(&self, engine: &Engine, digest: Digest, source: &Source) -> Result<Component> {
        if let Some(known) = self.cache.and_then(|cache| cached(cache, engine, digest)) {
            return known;
        }
        let bytes = source.read_exactly(digest)?;
        if let Some(cache) = self.cache {
            let keeper = run(self.executable, Some(cache.directory()), &bytes)?;
            match cached(cache, engine, digest) {
                Some(known) => return known,
                None => {
                    cache.note_write_fault(&anyhow!("{}", String::from_utf8_lossy(&keeper.stderr).trim()))
                }
            }
        }
        let code = work(self.executable, &bytes)?.map_err(anyhow::Error::msg)?;
        // SAFETY: this is the output of our own worker, through a pipe that nobody else holds.
        Ok(unsafe { Component::deserialize(engine, code) }?)
    }
}

pub fn is_known(cache: &Cache, digest: Digest) -> bool {
    cache.get::<Outcome>(&outcome_key(digest)).is_some()
}

fn outcome_key(digest: Digest) -> String {
    format!("outcome-{digest}")
}

fn code_path(cache: &Cache, digest: Digest) -> PathBuf {
    cache.directory().join(format!("code-{digest}"))
}

fn cached(cache: &Cache, engine: &Engine, digest: Digest) -> Option<Result<Component>> {
    let recorded = match cache.get(&outcome_key(digest))? {
        Outcome::Compiled(identity) => identity,
        Outcome::Refused(cause) => return Some(Err(anyhow!(cause))),
    };
    let file = stored::open(&code_path(cache, digest)).ok()?;
    if Identity::of(&file.metadata().ok()?) != recorded {
        return None;
    }
    // SAFETY: the open file is the very one that our keeper wrote, unchanged, in a private directory.
    unsafe { Component::deserialize_file(engine, format!("/dev/fd/{}", file.as_raw_fd())) }.ok().map(Ok)
}

/// Runs a keeper for this cache directory, or a worker.
fn run(executable: &Path, cache_directory: Option<&Path>, component: &[u8]) -> Result<Output> {
    let mut command = Command::new(executable);
    command.arg(COMPILE_COMMAND).args(cache_directory).env_clear().current_dir("/").process_group(0);
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child =
        spawned.with_context(|| format!("cannot start {} to compile it", executable.display()))?;
    // The child reads all of this before it writes. If it dies first, its status says why.
    let _ = child.stdin.take().map(|mut input| input.write_all(component));
    Ok(child.wait_with_output()?)
}

/// The code, or why this component will never give any. The outer error is a mishap, to be tried again.
fn work(executable: &Path, component: &[u8]) -> Result<Result<Vec<u8>, String>> {
    let Output { status, stdout, stderr } = run(executable, None, component)?;
    let Allowance { seconds, bytes } = Allowance::for_size(component.len());
    let complaint = String::from_utf8_lossy(&stderr);
    Ok(Err(match (status.code(), status.signal()) {
        (Some(0), _) => return Ok(Ok(stdout)),
        (Some(code), _) if code == i32::from(INVALID) => format!("it is not valid: {}", complaint.trim()),
        (_, Some(libc::SIGXCPU)) => format!("compiling it takes over {seconds} seconds"),
        (_, Some(libc::SIGABRT | libc::SIGSEGV)) => {
            format!("compiling it takes over {}", bytesize::ByteSize(bytes))
        }
        _ => bail!("the compiler stopped ({status}) {}", complaint.trim()),
    }))
}

/// The whole of a child process: a keeper if given a cache directory, else a worker. Returns the exit
/// code. A program that names itself as [`Places::executable`](crate::places::Places) calls this
/// when its first argument is [`COMPILE_COMMAND`], with its second.
pub fn serve_compilation(cache_directory: Option<OsString>) -> u8 {
    let mut component = Vec::new();
    let read = std::io::stdin().take(MAX_COMPONENT_BYTES).read_to_end(&mut component);
    let served = read.map_err(Into::into).and_then(|_| match cache_directory {
        Some(directory) => keep(&Cache::at(directory.into())?, &component),
        None => compile(&component),
    });
    served.unwrap_or_else(|error| complain(&error, 1))
}

fn complain(error: &anyhow::Error, exit_code: u8) -> u8 {
    let _ = writeln!(std::io::stderr(), "{error:#}");
    exit_code
}

fn keep(cache: &Cache, component: &[u8]) -> Result<u8> {
    let digest = Digest::of(component);
    let path = code_path(cache, digest);
    let lock = Lock::acquire(&path)?;
    match cache.get(&outcome_key(digest)) {
        Some(Outcome::Compiled(identity)) if Identity::at(&path) == Some(identity) => return Ok(0),
        Some(Outcome::Refused(_)) => return Ok(0),
        _ => {}
    }
    let outcome = match work(&std::env::current_exe()?, component)? {
        Ok(code) => {
            lock.replace(&code)?;
            Outcome::Compiled(Identity::at(&path).context("the compiled code has gone")?)
        }
        Err(cause) => Outcome::Refused(cause),
    };
    cache.put(&outcome_key(digest), &outcome);
    cache.write_fault().map_or(Ok(0), |fault| Err(anyhow!("{fault}")))
}

fn compile(component: &[u8]) -> Result<u8> {
    let Allowance { seconds, bytes } = Allowance::for_size(component.len());
    for (resource, most) in [(Resource::Cpu, seconds), (Resource::Data, bytes), (Resource::Core, 0)] {
        let inherited = rustix::process::getrlimit(resource);
        let current = Some(inherited.current.map_or(most, |current| current.min(most)));
        setrlimit(resource, Rlimit { current, ..inherited })?;
    }
    match Engine::new(&engine::config())?.precompile_component(component) {
        Ok(code) => std::io::stdout().write_all(&code).and_then(|()| std::io::stdout().flush())?,
        Err(error) => return Ok(complain(&error.into(), INVALID)),
    }
    Ok(0)
}
