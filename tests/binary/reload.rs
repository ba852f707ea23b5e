//! A reload of Claude Code's settings is blocked if it switches hookward off, and only then.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::doctor::enable_plugin;
use crate::install::{bare_world, install};
use crate::support::{Ran, World, write};

const OFF: &str = r#"{"disableAllHooks": true}"#;

/// A session under way, its user settings and its project's.
fn session(set_up: impl Fn(&World)) -> (World, PathBuf, PathBuf) {
    let world = bare_world();
    set_up(&world);
    world.hook("SessionStart", json!({})).is_silent();
    let [user, project] = [&world.home, &world.project].map(|root| root.join(".claude/settings.json"));
    (world, user, project)
}

fn installed(world: &World) {
    install(world, &["claude-code"]);
}

fn reload(world: &World, file: &Path) -> Ran {
    world.hook("ConfigChange", json!({ "file_path": file }))
}

fn save(world: &World, file: &Path, text: &str) -> Ran {
    write(file, text);
    reload(world, file)
}

#[test]
fn weakening_the_hook_is_blocked() {
    let (world, user, project) = session(installed);
    let original = fs::read_to_string(&user).unwrap();
    let unguarded = original.replace("\"onFailure\"", "\"x\"");
    for (text, cause) in [
        ("{}".to_owned(), "no ConfigChange hook"),
        (unguarded.clone(), "no hook that blocks"),
        (original.replace("\"onFailure\"", "\"async\": true, \"onFailure\""), "no PreToolUse hook"),
        (format!("{original},"), "would be ignored"),
    ] {
        save(&world, &user, &text).blocks(cause);
    }
    save(&world, &user, &original.replacen('{', "{\"model\": \"x\",", 1)).is_silent();
    save(&world, &project, &unguarded).blocks("no hook that blocks");
    fs::remove_file(&project).unwrap();
    fs::remove_file(&user).unwrap();
    reload(&world, &user).blocks("would switch hookward off");
}

#[test]
fn a_projects_switches_are_blocked_and_its_other_edits_are_not() {
    let (world, user, project) = session(enable_plugin);
    for text in [r#"{"env": {"DEBUG": "1"}, "disableAllHooks": false}"#, "{ half typed", ""] {
        save(&world, &project, text).is_silent();
    }
    for (text, cause) in [
        (r#"{"enabledPlugins": {"hookward@hookward": false}}"#, "enabledPlugins"),
        (r#"{"env": {"PATH": "bin"}}"#, "PATH"),
        (r#"{"env": {"XDG_CONFIG_HOME": "/x"}}"#, "XDG_CONFIG_HOME"),
        (OFF, "disableAllHooks"),
    ] {
        save(&world, &project, text).blocks(cause);
    }
    // Another file's reload would bring the blocked change in with it.
    world.hook("SessionStart", json!({ "source": "compact" })).is_silent();
    reload(&world, &user).blocks("disableAllHooks");
    reload(&world, &world.project.join(".claude/skills/a/SKILL.md")).is_silent();
}

#[test]
fn what_was_there_from_the_start_blocks_no_edit() {
    let (world, _, project) =
        session(|world| write(&world.project.join(".claude/settings.json"), r#"{"env": {"PATH": "bin"}}"#));
    save(&world, &project, r#"{"env": {"PATH": "bin"}, "model": "x"}"#).is_silent();
}

#[test]
fn uninstall_goes_through() {
    let (world, user, _) = session(installed);
    world.run(&["uninstall", "--yes"]).exits(0, "uninstalled");
    reload(&world, &user).is_silent();
}

#[test]
fn a_session_that_began_before_install_is_guarded_too() {
    let world = bare_world();
    installed(&world);
    save(&world, &world.home.join(".claude/settings.json"), "{}").blocks("would switch hookward off");
}

#[test]
fn the_mode_and_a_pause_soften_it() {
    let (mut world, _, project) = session(installed);
    for mode in ["advise", "observe", "enforce"] {
        world = world.with_policy(&format!("version = 1\nmode = '{mode}'"));
        if mode == "enforce" {
            world.run(&["pause", "10m", "--yes"]).exits(0, "");
        }
        let ran = save(&world, &project, OFF);
        if mode == "advise" {
            ran.reports("disableAllHooks");
        } else {
            ran.is_silent();
        }
        assert_eq!(world.journal().last().unwrap()["fault"], "switched-off");
        save(&world, &project, "{}").is_silent();
    }
}

#[test]
fn check_shows_the_block_too() {
    let (world, user, _) = session(installed);
    let payload = world.home.join("payload.json");
    write(&payload, world.payload("ConfigChange", json!({ "file_path": user })).to_string());
    write(&user, "{}");
    world.run(&["check", "--payload", payload.to_str().unwrap()]).exits(1, "would switch hookward off");
    reload(&world, &user).blocks("would switch hookward off");
}
