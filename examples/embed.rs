//! Judges commands in process, from several threads: `cargo run --example embed -- HOOKWARD COMMAND...`,
//! where HOOKWARD is the path of the binary, or its name on `PATH`.

use hookward::Handler;
use serde_json::json;

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let hookward = &Handler::new(arguments.next().unwrap_or_else(|| "hookward".to_owned()));
    let cwd = &std::env::current_dir()?;
    std::thread::scope(|scope| {
        for command in arguments {
            scope.spawn(move || {
                let action = json!({ "tool": "run_command", "command": command });
                let answer = hookward.decide(&json!({ "event": "pre_tool", "cwd": cwd, "action": action }));
                println!("{}: {command:?} {}", answer.verdict.name(), answer.reason);
            });
        }
    });
    Ok(())
}
