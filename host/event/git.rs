//! The little that hookward needs to know of a git checkout, read without running git.

use std::path::{Path, PathBuf};

/// The top of the work tree that holds `directory`.
pub fn top_level(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|candidate| candidate.join(".git").exists())
}

/// The branch checked out in `directory`, unless HEAD is detached.
pub fn branch(directory: &Path) -> Option<String> {
    let head = first_line(&git_directory(top_level(directory)?)?.join("HEAD"))?;
    head.strip_prefix("ref: refs/heads/").map(str::to_owned)
}

/// The main work tree, if `top_level` is a linked one that the repository knows of.
pub fn main_work_tree(top_level: &Path) -> Option<PathBuf> {
    let own = git_directory(top_level)?;
    // Anyone can write a `.git` file that claims a repository; only git writes the link back.
    let link_back = own.join(first_line(&own.join("gitdir"))?).canonicalize().ok()?;
    if link_back != top_level.join(".git").canonicalize().ok()? {
        return None;
    }
    let own = own.canonicalize().ok()?;
    let worktrees = own.parent().filter(|parent| parent.ends_with("worktrees"))?;
    let common = worktrees.parent()?;
    Some(if common.ends_with(".git") { common.parent()? } else { common }.to_owned())
}

fn git_directory(top_level: &Path) -> Option<PathBuf> {
    let dot_git = top_level.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    Some(top_level.join(first_line(&dot_git)?.strip_prefix("gitdir: ")?))
}

fn first_line(path: &Path) -> Option<String> {
    let text = crate::stored::read_text(path, 4096).ok()??;
    text.lines().next().map(str::to_owned)
}
