//! The project's chores, run as `cargo xtask TASK`. They drive cargo and the built binary, and never
//! link the hookward crate, so they start quickly.

mod agents;
mod bench;
mod dist;
mod fuzz;
mod guests;
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
mod layout;
mod plugins;
mod workspace;

use anyhow::Result;
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Build, install, measure and test hookward")]
enum Task {
    /// Build the release binary, linked for a fast start, as target/dist/hookward
    Dist,
    /// Build the release binary and install it
    Install {
        /// Install into DIR/bin [default: $CARGO_INSTALL_ROOT, $CARGO_HOME or ~/.cargo]
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
    /// Rebuild the committed WebAssembly rules from guest-rules/
    Guests {
        /// Change nothing, and fail if a committed file differs from its rebuild
        #[arg(long)]
        check: bool,
    },
    /// Regenerate plugins/ and the marketplace manifests from the wiring table
    Plugins {
        /// Change nothing, and fail if a committed file differs
        #[arg(long)]
        check: bool,
    },
    /// Time the whole hook process against /bin/true, and fail on a missed target
    Bench(bench::Options),
    /// Make many hook calls at once while killing some, and check every verdict and stored file
    Soak(bench::soak::Options),
    /// Fuzz what hookward parses, guided by coverage
    Fuzz(fuzz::Options),
    /// Install the real agents and run them, offline, against hookward
    Agents(agents::Options),
    /// Used by `bench`: run a program and write its peak resident bytes to a file
    #[command(hide = true)]
    PeakMemory {
        report: PathBuf,
        program: PathBuf,
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Dist => dist::build().map(|binary| println!("Built {}", binary.display())),
        Task::Install { root } => dist::install(root),
        Task::Guests { check } => guests::run(check),
        Task::Plugins { check } => plugins::run(check),
        Task::Bench(options) => bench::run(&options),
        Task::Soak(options) => bench::soak::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Agents(options) => agents::run(&options),
        Task::PeakMemory { report, program, arguments } => {
            bench::memory::launch(&report, &program, &arguments)
        }
    }
}
