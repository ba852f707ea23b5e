//! What a scenario needs in its home and project, beyond a policy.

use super::fixture::Fixture;
use crate::workspace;
use anyhow::{Result, ensure};
use std::path::Path;

fn run(fixture: &Fixture, binary: &Path, arguments: &[&str]) -> Result<()> {
    let reply = fixture.run(binary, arguments, "")?;
    ensure!(reply.status.success(), "{arguments:?} failed: {reply}");
    Ok(())
}

pub fn trust(fixture: &Fixture, binary: &Path) -> Result<()> {
    run(fixture, binary, &["trust", "--yes"])
}

pub fn trusted_project(fixture: &Fixture, binary: &Path) -> Result<()> {
    let policy = "[rules.destructive-git]\nexcept = [\"stash-drop\"]\nconfig.protected-branches = [\"main\", \"stable\"]\n";
    workspace::replace(&fixture.project.join(".hookward/policy.toml"), policy.as_bytes(), 0o644)?;
    trust(fixture, binary)
}

/// A hundred more rules, each in a file of its own. Three of them are triggered by `git reset`.
pub fn hundred_rules(fixture: &Fixture, _: &Path) -> Result<()> {
    let directory = fixture.home.join(".config/hookward");
    let mut policy = String::new();
    for number in 0..100 {
        let model = if number < 2 { "destructive-git" } else { "remote-code" };
        let component = workspace::read(&workspace::root().join(format!("policy/rules/{model}.wasm")))?;
        workspace::replace(&directory.join(format!("rule-{number}.wasm")), &component, 0o644)?;
        policy += &format!("[rules.rule-{number}]\nsource = \"rule-{number}.wasm\"\n");
    }
    workspace::replace(&directory.join("policy.toml"), policy.as_bytes(), 0o644)
}

pub fn manifest(dependencies: usize, description: &str) -> String {
    let entries: serde_json::Map<_, _> =
        (0..dependencies).map(|n| (format!("package-{n}"), format!("^1.{n}.0").into())).collect();
    format!("{:#}\n", serde_json::json!({ "description": description, "dependencies": entries }))
}

pub fn package_json<const DEPENDENCIES: usize>(fixture: &Fixture, _: &Path) -> Result<()> {
    workspace::replace(
        &fixture.project.join("package.json"),
        manifest(DEPENDENCIES, "before").as_bytes(),
        0o644,
    )
}
