//! Measures a program's peak resident memory.
//!
//! The kernel counts what a child held before `exec`, which after `posix_spawn` is the parent's own peak,
//! payloads and all. So memory has an untimed run of its own, forked from a small, fresh copy of xtask.

use super::call::Reply;
use super::fixture::Fixture;
use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io, mem};

const BYTES_PER_MAXRSS: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

pub fn measure(fixture: &Fixture, program: &Path, arguments: &[&str], payload: &str) -> Result<(Reply, u64)> {
    let report = fixture.directory.path().join("peak-memory");
    let mut launcher = vec!["peak-memory".as_ref(), report.as_os_str(), program.as_os_str()];
    launcher.extend(arguments.iter().map(OsStr::new));
    let reply = fixture.run(&env::current_exe()?, &launcher, payload)?;
    let bytes = fs::read_to_string(&report).with_context(|| format!("memory was not measured: {reply}"))?;
    Ok((reply, bytes.parse()?))
}

/// The fresh copy's side. The program inherits its stdin and stdout.
pub fn launch(report: &Path, program: &Path, arguments: &[String]) -> Result<()> {
    let mut command = Command::new(program);
    // SAFETY: the closure does nothing. Having one makes std fork, which leaves out this process's code pages.
    unsafe { command.pre_exec(|| Ok(())) };
    let child = libc::pid_t::try_from(command.args(arguments).spawn()?.id())?;

    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to live locals.
    let waited = unsafe { libc::wait4(child, &mut status, 0, &mut usage) };
    ensure!(waited == child, io::Error::last_os_error());

    fs::write(report, (u64::try_from(usage.ru_maxrss)? * BYTES_PER_MAXRSS).to_string())?;
    ensure!(status == 0, "{} ended with wait status {status}", program.display());
    Ok(())
}
