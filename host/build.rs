//! Lists the built rules for the binary to embed, so that a new rule needs no change to the host.

use std::fmt::Write;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=policy/rules");
    let mut files: Vec<PathBuf> =
        std::fs::read_dir("policy/rules")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.sort();
    let mut rows = String::new();
    for file in files.iter().filter(|file| file.extension().is_some_and(|end| end == "wasm")) {
        let name = file.file_stem().unwrap_or_default();
        writeln!(
            rows,
            "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),"
        )?;
    }
    let output = PathBuf::from(std::env::var("OUT_DIR")?).join("built_in.rs");
    Ok(std::fs::write(output, format!("&[{rows}]"))?)
}
