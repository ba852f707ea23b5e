//! Which commands overwrite or delete files in the work tree.

use hookward_sdk::{Command, Syntax, path, unknown};

use crate::git::Git;

/// The pathspecs that a `checkout` or `restore` overwrites in the work tree.
pub fn overwritten_paths<'a>(git: &'a Git) -> &'a [&'a str] {
    let operands = git.operands();
    match git.name {
        "restore" if !only_unstages(git) => operands,
        "checkout" if !git.has("-b -B --orphan --detach -t --track") => {
            match (git.arguments.after_separator(), operands) {
                (Some(paths), _) => paths,
                (None, [first, ..]) if is_path(git, first) => operands,
                (None, [_revision, paths @ ..]) => paths,
                (None, []) => &[],
            }
        }
        _ => &[],
    }
}

fn only_unstages(git: &Git) -> bool {
    git.has("-S --staged") && !git.has("-W --worktree")
}

/// Whether a word that could be a revision is a path: by a spelling that no revision has, or on disk.
fn is_path(git: &Git, word: &str) -> bool {
    if word.starts_with(['.', '/', ':'])
        || word.ends_with('/')
        || word.bytes().any(|byte| b"*?[".contains(&byte))
    {
        return true;
    }
    let wanted = path::join(&git.command.cwd(), word);
    !unknown::is_in(word) && git.command.files().iter().any(|file| file.path() == wanted && file.exists())
}

/// Whether a pathspec takes in all that is below the directory or the project, or all but some of it.
fn is_everything(git: &Git, pathspec: &str) -> bool {
    matches!(pathspec, "." | "./" | "*" | "./*" | ":" | ":/" | ":/." | ":/*" | ":(top)")
        || path::is_within(&git.event.project_root(), &path::join(&git.command.cwd(), pathspec))
}

pub fn overwrites_everything(git: &Git) -> bool {
    overwritten_paths(git).iter().any(|pathspec| is_everything(git, pathspec))
}

pub fn overwrites_some(git: &Git) -> bool {
    if git.has("-p --patch") {
        return git.is_answered() && !only_unstages(git);
    }
    let lists_paths = git.has("--pathspec-from-file") && !only_unstages(git);
    lists_paths || !overwritten_paths(git).is_empty() && !overwrites_everything(git)
}

/// Whether a forced `checkout` is of a branch, and so of every file.
pub fn names_no_paths(git: &Git) -> bool {
    overwritten_paths(git).is_empty()
}

pub fn removes_everything(git: &Git) -> bool {
    git.operands().iter().any(|pathspec| is_everything(git, pathspec))
}

pub fn cleans_everything(git: &Git) -> bool {
    !git.has("-X -i --interactive") && (git.operands().is_empty() || removes_everything(git))
}

pub fn cleans_some(git: &Git) -> bool {
    if git.has("-i --interactive") { git.is_answered() } else { !cleans_everything(git) }
}

pub fn removes_lasting_work_tree(git: &Git) -> bool {
    git.operands().iter().skip(1).any(|directory| !git.is_temp(directory))
}

/// If this lists untracked files, the words of the `git clean` that would delete them.
pub fn as_clean(command: &Command) -> Option<Vec<String>> {
    let split = command.split(Syntax::before_subcommand_of("git"))?;
    let arguments = Syntax::with_values("-x -X --exclude --exclude-from").parse(split.words);
    let clean = ["clean", if arguments.has_flag("-i --ignored") { "-fX" } else { "-f" }];
    (command.program() == "git" && split.name == "ls-files" && arguments.has_flag("-o --others"))
        .then(|| clean.iter().chain(arguments.operands()).map(|&word| word.to_owned()).collect())
}
