//! Which branches a push or a fetch overwrites or deletes.

use hookward_sdk::unknown;

use crate::git::Git;

/// What one refspec does to its destination.
struct Update {
    branch: String,
    forced: bool,
    deleted: bool,
}

fn update(git: &Git, refspec: &str) -> Update {
    let plain = refspec.strip_prefix('+').unwrap_or(refspec);
    let (source, destination) = match plain.rsplit_once(':') {
        // A lone colon pushes every branch that both sides have.
        Some(("", "")) => ("*", "*"),
        Some(sides) => sides,
        None => (plain, plain),
    };
    Update {
        branch: git.branch(destination),
        forced: plain.len() < refspec.len() || git.has("-f --force"),
        deleted: source.is_empty() || git.has("-d --delete"),
    }
}

fn pushed(git: &Git) -> Vec<Update> {
    let mut refspecs = match git.operands() {
        _ if is_to_scratch_remote(git) => return Vec::new(),
        [_remote, names @ ..] if !names.is_empty() && only_adds(git, names) => return Vec::new(),
        [_, "tag", _] => return Vec::new(),
        [_remote, refspecs @ ..] => refspecs.to_vec(),
        [] => Vec::new(),
    };
    if git.has("--all --branches") {
        refspecs.push("*");
    } else if refspecs.is_empty() && !git.has("--tags") {
        refspecs = git.settings("remote", "push");
        if refspecs.is_empty() {
            refspecs.push(if git.settings("push", "default").contains(&"matching") { ":" } else { "HEAD" });
        }
    }
    refspecs.iter().map(|refspec| update(git, refspec)).collect()
}

/// A quick test that spares the usual push from being worked out.
fn only_adds(git: &Git, refspecs: &[&str]) -> bool {
    !refspecs.iter().any(|refspec| matches!(refspec.as_bytes(), [b'+' | b':', ..]))
        && !git.has("-f -d --force --force-with-lease --delete --prune")
}

fn is_to_scratch_remote(git: &Git) -> bool {
    git.operands().first().is_some_and(|remote| remote.starts_with(['/', '.']) && git.is_temp(remote))
}

fn branches(updates: Vec<Update>, keep: &dyn Fn(&Update) -> bool) -> Vec<String> {
    updates.into_iter().filter(keep).map(|update| update.branch).collect()
}

pub fn forced(git: &Git) -> Vec<String> {
    branches(pushed(git), &|update| update.forced && !update.deleted)
}

pub fn forced_with_lease(git: &Git) -> Vec<String> {
    let leased = git.has("--force-with-lease");
    branches(pushed(git), &|update| leased && !update.forced && !update.deleted)
}

pub fn deleted(git: &Git) -> Vec<String> {
    let prunes = git.has("--prune");
    branches(pushed(git), &|update| update.deleted || prunes && unknown::is_in(&update.branch))
}

pub fn mirrors(git: &Git) -> bool {
    let is_on = |value: &&str| !matches!(*value, "false" | "no" | "off" | "0");
    (git.has("--mirror") || git.settings("remote", "mirror").last().is_some_and(is_on))
        && !is_to_scratch_remote(git)
}

/// The local branches that a fetch overwrites. Only a refspec with a colon names one.
pub fn fetched_by_force(git: &Git) -> Vec<String> {
    let refspecs = git.operands().iter().skip(1).filter(|refspec| refspec.contains(':'));
    branches(refspecs.map(|refspec| update(git, refspec)).collect(), &|update| update.forced)
}
