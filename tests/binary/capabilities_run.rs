//! The `run` grant starts only what the policy spells out, and leaves no process behind.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::support::probe::{eventually, steps};
use crate::support::{World, bash, write};

/// Leaves a child in the background, and its number in `child`.
const LINGER: &str = "sleep 60 & echo $! > child.new; mv child.new child";
const WAIT_FOR_GO: &str = "until test -e go; do sleep 0.02; done";

/// A trusted project whose probe may run `script` as `it`.
fn shell(script: &str, options: &str, settings: &str) -> World {
    World::new()
        .with_probe(&format!("grant.run.it = {{ shell = {script:?}, {options} }}\n{settings}"))
        .trusted()
}

fn child_is_alive(world: &World) -> bool {
    let number = std::fs::read_to_string(world.project.join("child")).unwrap();
    let state = Command::new("/bin/sh")
        .args(["-c", "kill -0 $0 && ! grep -q ') Z' /proc/$0/stat", number.trim()])
        .output();
    state.unwrap().status.success()
}

fn files_in(world: &World, directory: &str) -> Vec<PathBuf> {
    world
        .project
        .join(directory)
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn a_command_gives_its_exit_code_and_output() {
    let world = shell(
        "cat; echo $WHO >&2; exit 3",
        "env.WHO = \"me\"",
        "grant.run.gone.argv = [\"no-such-program\"]",
    );
    assert_eq!(world.ask(&["run", "it", "stdin=hello"]), r#"ok Some(3) "hello" "me\n""#);
    world.answers("names", "ok gone it").answers("run gone", "not-found");
}

#[test]
fn an_unlisted_name_is_refused() {
    shell("true", "", "")
        .answers("run sh", "refused")
        .answers("run /bin/true", "refused")
        .answers("run it x=1", "refused");
    World::new().with_probe("").answers("run it", "refused").answers("detach names", "refused");
}

#[test]
fn parameters_are_checked_and_stay_single_words() {
    let world = World::new().with_probe(
        r#"grant.run.it = { argv = ["printf", "[%s]", "{name}", "x={any}", "{more...}"], params = { name = "[a-z-]+|@", any = "(?s).*", more = ".*" } }"#,
    );
    let run = |parameters: &[&str]| world.ask(&[&["run", "it"], parameters].concat());
    let answer = run(&["name=a", "any=$(echo no); {name}", "more=1 2", "more=*"]);
    assert_eq!(answer, r#"ok Some(0) "[a][x=$(echo no); {name}][1 2][*]" """#);
    for name in [
        "name=a; echo no",
        "name=$(echo no)",
        "name=-rf",
        "name=a\n",
        "name=a@",
        "name=",
        "other=a",
        "more=1",
    ] {
        assert!(run(&[name, "any="]).starts_with("refused"), "{name}");
    }
    for rest in [["any=a<NUL>", "more=1"], ["any=", "more=--help"], ["any=", "name=b"]] {
        assert!(run(&["name=a", rest[0], rest[1]]).starts_with("refused"), "{rest:?}");
    }
}

#[test]
fn the_end_of_long_output_is_kept() {
    shell("seq 100000", "max-output = 13", "")
        .answers("run it", r#"ok Some(0) "99999\n100000\n" "" truncated"#);
}

#[test]
fn endless_output_ends_the_command() {
    let world = shell(&format!("{LINGER}; yes"), "max-output = 4", "");
    let answer = world.ask(&["run", "it"]);
    assert!(answer.starts_with("ok None") && answer.ends_with("\" truncated"), "{answer}");
    eventually(|| !child_is_alive(&world));
}

#[test]
fn a_timeout_kills_the_whole_group() {
    let world = shell(&format!("trap '' TERM; {LINGER}; echo begun; wait"), "timeout = \"1s\"", "");
    world.answers("run it", r#"ok None "begun\n" "" timed-out"#);
    eventually(|| !child_is_alive(&world));
}

#[test]
fn no_child_outlives_its_command() {
    let world = shell(LINGER, "", "");
    world.answers("run it", "ok Some(0)");
    eventually(|| !child_is_alive(&world));
}

#[test]
#[cfg(target_os = "linux")]
fn nor_does_one_that_leaves_the_group() {
    let world =
        shell(&format!("setsid sh -c '{LINGER}; wait' & until test -e child; do sleep 0.02; done"), "", "");
    world.answers("run it", "ok Some(0)");
    assert!(!child_is_alive(&world));
}

#[test]
fn killing_the_hook_kills_its_command() {
    let world = shell(&format!("{LINGER}; wait"), "", &steps(&["run it"]));
    let mut hook = world.start_hook(world.payload("PreToolUse", bash("ls")).to_string().as_bytes());
    eventually(|| world.project.join("child").exists());
    assert!(child_is_alive(&world));
    hook.kill().unwrap();
    hook.wait().unwrap();
    eventually(|| !child_is_alive(&world));
}

#[test]
fn a_command_ends_before_the_deadline() {
    let world = shell(&format!("{LINGER}; wait"), "", &steps(&["run it"]));
    world.answers("names", "ok it");
    let policy = std::fs::read_to_string(world.policy_path()).unwrap();
    let world = world.with_policy(&format!("deadline = \"3s\"\n{policy}"));
    world.bash("ls").notes("timed-out");
    eventually(|| !child_is_alive(&world));
}

#[test]
fn running_in_the_project_needs_trust() {
    for grant in [
        "shell = \"touch ran\"",
        "argv = [\"touch\", \"ran\"], cwd = \".\"",
        "argv = [\"touch\", \"ran\"], output = \"out\"",
    ] {
        let world = World::new().with_probe(&format!("grant.run.it = {{ {grant} }}"));
        let answer = world.ask(&["run", "it"]);
        assert!(answer.starts_with("untrusted") && answer.contains("`hookward trust`"), "{answer}");
        assert!(!world.project.join("ran").exists());
        assert!(world.trusted().answers("run it", "ok Some(0)").project.join("ran").exists());
    }
}

#[test]
fn its_directories_follow_no_link() {
    for options in ["cwd = \"link\"", "output = \"link/findings\""] {
        let world = shell("touch ran", options, "");
        std::fs::create_dir(world.home.join("outside")).unwrap();
        symlink(world.home.join("outside"), world.project.join("link")).unwrap();
        world.answers("run it", "refused");
        assert!(files_in(&world, "link").is_empty());
    }
}

#[test]
fn other_commands_see_neither_the_project_nor_keys() {
    let world = World::new().with_probe(
        "grant.run = { env.argv = [\"env\"], pwd.argv = [\"pwd\"], inside.shell = \"echo $SOME_API_KEY\" }",
    );
    let planted = world.project.join("bin/env");
    write(&planted, "#!/bin/sh\necho planted");
    std::fs::set_permissions(planted, PermissionsExt::from_mode(0o755)).unwrap();
    let project = world.project.display().to_string();
    let world = world
        .with_env("PATH", &format!("{project}/bin:bin::/usr/bin:/bin"))
        .with_env("SOME_API_KEY", "CANARY")
        .with_env("npm_config_userconfig", &format!("{project}/.npmrc"))
        .with_env("PIP_INDEX_URL", "http://index.invalid");
    let seen = world.ask(&["run", "env"]);
    assert!(
        ["PATH=/usr/bin:/bin\\n", "PIP_INDEX_URL=", "HOME="].iter().all(|kept| seen.contains(kept)),
        "{seen}"
    );
    assert!(!seen.contains("CANARY") && !seen.contains(&project), "{seen}");
    world
        .trusted()
        .answers("run pwd", r#"ok Some(0) "/\n""#)
        .answers("run inside", r#"ok Some(0) "CANARY\n""#);
}

#[test]
fn a_detached_command_leaves_its_output_only_when_complete() {
    let script = format!("echo begun; touch begun; {WAIT_FOR_GO}; echo ended");
    let world = shell(&script, "detached = true, output = \"a/b\", timeout = \"30s\"", "");
    let answer = world.ask(&["run", "it", "label=../../x y.sh"]);
    let file = answer.strip_prefix(r#"ok None "" "" detached "#).unwrap();
    assert!(file.starts_with("a/b/x-y-sh-") && file.ends_with(".txt"), "{file}");
    eventually(|| world.project.join("begun").exists());
    assert!(files_in(&world, "a/b").is_empty());
    write(&world.project.join("go"), "");
    eventually(|| world.project.join(file).exists());
    assert_eq!(std::fs::read_to_string(world.project.join(file)).unwrap(), "begun\nended\n");
}

#[test]
fn a_detached_command_keeps_its_limits() {
    let options = "detached = true, output = \"out\", timeout = \"1s\", max-output = 4";
    let world = shell(&format!("{LINGER}; seq 999; wait"), options, "");
    let file = world.project.join(world.ask(&["run", "it"]).rsplit(' ').next().unwrap());
    eventually(|| file.exists() && !child_is_alive(&world));
    assert_eq!(
        std::fs::read_to_string(file).unwrap(),
        "999\n\n[hookward: killed, since it ran out of time]\n"
    );
}

#[test]
fn a_waited_command_gets_a_new_output_file_each_time() {
    let world = shell("echo said >&2; exit 4", "output = \"out\"", "");
    world.answers("repeat 2 run it", r#"ok Some(4) "" "said\n" out/it-"#);
    let texts: Vec<_> =
        files_in(&world, "out").iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert_eq!(texts, ["said\n\n[hookward: exit code 4]\n"; 2]);
}

#[test]
fn a_detached_invocation_runs_after_the_hook_and_starts_no_other() {
    let requests = steps(&["session get where", "detach run it + note-where + note nested detach names"]);
    let world = shell(WAIT_FOR_GO, "timeout = \"30s\"", &format!("grant.state = true\n{requests}"));
    let mut call = bash("ls");
    call["cwd"] = json!(world.home);
    world.hook("PreToolUse", call).notes("ok none");
    world.answers("project get nested", "ok none");
    write(&world.project.join("go"), "");
    eventually(|| {
        world.ask(&["project", "get", "nested"]) == "ok a detached invocation cannot start another"
    });
    let world = world.with_probe(&format!("grant.state = true\n{}", steps(&["session get where"])));
    world.bash("ls").notes(&format!("ok {} {}", world.project.display(), world.home.display()));
}

#[test]
fn a_call_detaches_only_a_few_things() {
    let world = shell("true", "detached = true", "");
    world
        .answers("repeat 4 run it", "ok")
        .answers("repeat 5 run it", "limit")
        .answers("repeat 5 detach names", "limit");
}

#[test]
fn check_detaches_nothing() {
    let requests = steps(&["run it", "detach run mark", "run wait"]);
    let more =
        format!("grant.run.mark.shell = \"touch ran\"\ngrant.run.wait.shell = \"sleep 0.5\"\n{requests}");
    let world = shell("touch ran", "detached = true, output = \"out\"", &more);
    assert_eq!(world.checked(&["ls"])["printed"], "ok None \"\" \"\" detached\nok \nok Some(0) \"\" \"\"\n");
    assert!(!world.project.join("ran").exists() && !world.project.join("out").exists());
}
