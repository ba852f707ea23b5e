//! The built-in rules where the project, the home and temp lie in unusual places.

use std::path::Path;

use crate::support::{World, write};

fn started_in(directory: &Path, mut world: World) -> World {
    world.project = directory.to_owned();
    world.with_env("CLAUDE_PROJECT_DIR", directory.to_str().unwrap())
}

#[test]
fn a_session_in_the_home_does_not_own_the_home() {
    let world = World::new();
    write(&world.home.join(".git/HEAD"), "ref: refs/heads/main\n");
    let world = started_in(&world.home.clone(), world);
    world.bash("rm -rf *").blocks("home directory");
    world.bash("rm -rf Documents").asks("Documents");
    world.bash("echo x >> .bashrc").asks(".bashrc");
    world.bash("rm -rf app/node_modules && echo x > notes.txt").is_silent();
}

#[test]
fn a_session_in_the_root_does_not_own_the_system() {
    let world = started_in(Path::new("/"), World::new());
    world.bash("rm -rf usr").blocks("belongs to the system");
    world.bash("echo x >> etc/hosts").asks("/etc/hosts");
    world.bash("rm -rf /app/dist /tmp/job").is_silent();
}

#[test]
fn a_project_and_a_home_under_temp_are_not_scratch() {
    let world = World::new();
    let temp = world.home.parent().unwrap().display().to_string();
    let world = world.with_env("TMPDIR", &temp);
    world.bash("rm -rf ../project").blocks("whole project");
    world.bash("rm -rf ~/Documents").asks("Documents");
    world.bash(&format!("rm -rf {temp}")).blocks("whole project");
    world.bash("rm -rf dist").is_silent();
}

#[test]
fn a_link_from_temp_into_the_project_is_the_project() {
    let (world, temp) = (World::new(), tempfile::tempdir().unwrap());
    let link = temp.path().join("link");
    std::os::unix::fs::symlink(&world.project, &link).unwrap();
    let link = link.display();
    world.bash(&format!("git -C {link} reset --hard")).blocks("uncommitted");
    world.bash(&format!("rm -rf {link}/.git")).blocks("repository");
    world.bash(&format!("rm -rf {link}")).is_silent();
}

#[test]
fn a_linked_work_tree_in_temp_owns_its_files_but_shares_the_stashes() {
    let (world, temp) = (World::new(), tempfile::tempdir().unwrap());
    let (tree, record) = (temp.path().join("review"), world.project.join(".git/worktrees/review"));
    write(&tree.join(".git"), format!("gitdir: {}\n", record.display()));
    write(&record.join("gitdir"), format!("{}/.git\n", tree.display()));
    write(&record.join("HEAD"), "ref: refs/heads/review\n");
    world.bash(&format!("git -C {} stash clear", tree.display())).blocks("every stash");
    world.bash(&format!("git -C {} reset --hard", tree.display())).is_silent();
}

#[test]
fn settings_behind_a_link_are_guarded_before_they_exist() {
    let world = World::new();
    write(&world.project.join("claude/notes.md"), "");
    std::os::unix::fs::symlink(world.project.join("claude"), world.home.join(".claude")).unwrap();
    world.bash("touch claude/settings.local.json").blocks("agent-settings");
    world.bash("touch claude/notes.md").is_silent();
}
