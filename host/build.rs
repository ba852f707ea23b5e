//! Lists the built rules for the binary to embed, and has it linked for a quick start.

use std::fmt::Write;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    link_at_a_fixed_address();
    list_rules()
}

/// Relocating 40,000 pointers would be a quarter of each call to a binary from `cargo install`.
fn link_at_a_fixed_address() {
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

/// So that a new rule needs no change to the host.
fn list_rules() -> Result<(), Box<dyn std::error::Error>> {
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
