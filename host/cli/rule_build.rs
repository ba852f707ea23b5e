//! `hookward rule build`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::output::print;
use crate::author;
use crate::rule::Component;

#[derive(Args)]
pub struct Arguments {
    /// The rule's directory, which has its rule.toml
    #[arg(default_value = ".")]
    directory: PathBuf,
    /// Where to write the component [default: NAME.wasm in the directory]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let bytes = author::build(&arguments.directory)?;
    let component = Component::read(&bytes).context("the built rule would not load")?;
    let usual = || arguments.directory.join(format!("{}.wasm", component.manifest.name));
    let output = arguments.output.clone().unwrap_or_else(usual);
    std::fs::write(&output, &bytes).with_context(|| format!("cannot write {}", output.display()))?;
    let size = bytesize::ByteSize(bytes.len() as u64);
    // The other imports are types, which give no authority.
    let interfaces = component.imports.iter().map(String::as_str).filter(|import| import.contains(':'));
    print(&format!(
        "Built {} ({size}), which imports {}\n",
        output.display(),
        interfaces.collect::<Vec<_>>().join(", ")
    ))?;
    Ok(0)
}
