//! Which local branches a command deletes or overwrites.

use hookward_sdk::unknown;

use crate::git::Git;

fn named(git: &Git, words: &[&str]) -> Vec<String> {
    words.iter().map(|word| git.branch(word)).collect()
}

/// `git branch -d` deletes only what is merged, so an unknown name there is routine tidying.
pub fn deleted(git: &Git) -> Vec<String> {
    let mut branches = named(git, git.operands());
    if !git.has("-D -f --force") {
        branches.retain(|branch| !unknown::is_in(branch));
    }
    branches
}

/// The old and new names of a rename or a copy, except the usual first step of a new repository.
fn renamed(git: &Git) -> Option<(String, String)> {
    let (old, new) = match git.operands() {
        [new] => (git.current_branch(), git.branch(new)),
        [old, new] => (git.branch(old), git.branch(new)),
        _ => return None,
    };
    (old != new && !(old == "master" && new == "main")).then_some((old, new))
}

pub fn renamed_away(git: &Git) -> Vec<String> {
    renamed(git).map(|(old, _)| old).into_iter().filter(|old| !unknown::is_in(old)).collect()
}

pub fn overwritten(git: &Git) -> Vec<String> {
    if git.has("-m -M --move -c -C --copy") {
        renamed(git).map(|(_, new)| new).into_iter().collect()
    } else {
        first_operand(git)
    }
}

pub fn first_operand(git: &Git) -> Vec<String> {
    named(git, git.operands().get(..1).unwrap_or_default())
}

/// The branches that `checkout -B`, `switch -C` or `worktree add -B` start afresh.
pub fn recreated(git: &Git) -> Vec<String> {
    let mut branches = named(git, &git.arguments.flag_values("-B -C --force-create"));
    if branches.is_empty() && git.has("--force-create") && !git.has("--force") {
        branches = first_operand(git);
    }
    branches.retain(|branch| !branch.starts_with(unknown::MARK));
    branches
}

/// The branches that the lines fed to `update-ref --stdin` change.
pub fn updated_from_input(git: &Git) -> Vec<String> {
    let Some(input) = git.command.stdin() else { return vec![unknown::MARK.into()] };
    let changed = |line: &str| {
        let mut words = line.split_ascii_whitespace();
        matches!(words.next()?, "update" | "delete")
            .then(|| words.next())
            .flatten()
            .map(|word| git.branch(word))
    };
    input.to_string().split(['\n', '\0']).filter_map(changed).collect()
}
