//! What the docs show is true: their policies load, their links lead somewhere, and the README's denial is real.

use std::path::PathBuf;

use crate::support::guest::Guest;
use crate::support::{World, repository_path, write};

fn pages() -> Vec<PathBuf> {
    let entries = ["", "docs", "docs/rules"]
        .into_iter()
        .flat_map(|directory| repository_path(directory).read_dir().unwrap());
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .collect()
}

fn blocks(text: &str, language: &str) -> Vec<String> {
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

#[test]
fn every_policy_that_is_shown_loads() {
    let shown = pages().into_iter().flat_map(|page| blocks(&std::fs::read_to_string(page).unwrap(), "toml"));
    let examples = repository_path("policy").read_dir().unwrap().filter_map(|entry| {
        let path = entry.unwrap().path();
        path.extension().is_some_and(|end| end == "toml").then(|| std::fs::read_to_string(path).unwrap())
    });
    let policies: Vec<String> = shown.filter(|block| block.contains("[rules.")).chain(examples).collect();
    assert!(policies.len() > 10);
    for policy in policies {
        let world = World::new().with_policy(&policy);
        for source in policy.lines().filter_map(|line| line.strip_prefix("source = \"")?.split('"').next()) {
            if !source.contains(['/', ':']) {
                write(&world.policy_path().with_file_name(source), Guest::running("").build());
            }
        }
        let ran = world.run(&["rules"]);
        // A rule that the page only makes up cannot load, but its stanza must be valid.
        assert!(
            ran.code == Some(0) || ran.code == Some(1) && policy.contains("source = "),
            "{policy}\n{ran:?}"
        );
    }
}

#[test]
fn every_link_between_files_leads_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.contains([':', ' ', '\n'])) {
            assert!(page.parent().unwrap().join(target).exists(), "{page:?} links to {target}");
        }
    }
}

#[test]
fn the_readmes_denial_is_what_hookward_says() {
    let session = &blocks(&std::fs::read_to_string(repository_path("README.md")).unwrap(), "console")[0];
    let (typed, shown) = session.split_once('\n').unwrap();
    let command = typed.strip_prefix("$ hookward check ").unwrap().trim_matches('\'');
    World::new().run(&["check", command]).exits(1, shown);
}

#[test]
fn the_manual_and_the_completions_cover_the_subcommands() {
    let world = World::new();
    world.run(&["man"]).exits(0, ".TH hookward 1").exits(0, "hookward rule test").exits(0, "revoke");
    for shell in ["bash", "zsh", "fish"] {
        world.run(&["completions", shell]).exits(0, "doctor").exits(0, "revoke");
    }
}
