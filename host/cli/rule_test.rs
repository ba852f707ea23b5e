//! `hookward rule test`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::output::{print, print_json};
use crate::author::Suite;
use crate::text::grouped;

#[derive(Args)]
pub struct Arguments {
    /// The rule's directory, or a file of cases
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The component to test [default: NAME.wasm in the directory, or the built-in rule of that name]
    #[arg(long, value_name = "FILE")]
    wasm: Option<PathBuf>,
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let suite = Suite::read(&arguments.path, arguments.wasm.as_deref())?;
    let report = suite.run(&super::here()?.places)?;
    if arguments.json {
        print_json(&report)?;
    } else {
        let mut text: String = report.failures.iter().map(|failure| format!("FAILED {failure}\n")).collect();
        text += &format!(
            "At most {} fuel of {}, and {} of memory of {}.\n{}: {} passed, {} failed\n",
            grouped(report.most_fuel),
            grouped(report.fuel_limit),
            bytesize::ByteSize(report.most_memory),
            bytesize::ByteSize(report.memory_limit),
            report.rule,
            report.passed,
            report.failures.len(),
        );
        print(&text)?;
    }
    Ok((!report.failures.is_empty()).into())
}
