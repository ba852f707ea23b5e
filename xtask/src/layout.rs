//! Finds the functions that a hook call runs, so that the linker can put them side by side.
//!
//! They are a few percent of the binary, spread all over it, and mapping its pages is most of what a
//! call costs. The list is made afresh for each build, by stepping through real calls.

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol, SymbolKind};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;

/// Calls for the hook to judge, from the commonest kind to the rarest. They are never executed.
const COMMANDS: [&str; 4] = [
    "cd src && grep -rn \"name\" . | head -n 20; sed -n '1,40p' *.txt 2>/dev/null || ls -la",
    "for f in a b; do python3 -c \"print('$f')\"; done; find . -name '*.py' | xargs cat; git status $(pwd)",
    "cat > notes.txt <<'EOF'\ntext\nEOF\ngit reset --soft HEAD~1",
    "git reset --hard",
];

/// The names of the functions that ran, one a line.
pub fn hot_functions(binary: &Path) -> Result<String> {
    let image = std::fs::read(binary)?;
    let file = object::File::parse(&*image)?;
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let by_address: BTreeMap<u64, _> = functions.map(|symbol| (symbol.address(), symbol)).collect();

    let home = tempfile::tempdir()?;
    std::fs::create_dir_all(home.path().join("project/.git"))?;
    let (mut seen, mut names) = (BTreeSet::new(), String::new());
    for command in COMMANDS {
        // The first call fills the cache.
        start(binary, home.path(), command, false)?.wait()?;
        for address in steps(start(binary, home.path(), command, true)?)? {
            let Some((&start, function)) = by_address.range(..=address).next_back() else { continue };
            if address < start + function.size() && seen.insert(start) {
                names.extend([function.name()?, "\n"]);
            }
        }
    }
    ensure!(!names.is_empty(), "no function was seen to run");
    Ok(names)
}

fn start(binary: &Path, home: &Path, command: &str, traced: bool) -> Result<Child> {
    let project = home.join("project");
    let payload = json!({
        "session_id": "layout", "cwd": project, "hook_event_name": "PreToolUse", "tool_use_id": "1",
        "tool_name": "Bash", "tool_input": { "command": command, "timeout": 1 },
    });
    let mut hook = Command::new(binary);
    hook.args(["hook", "claude-code"]).env_clear().env("HOME", home).env("CLAUDE_PROJECT_DIR", &project);
    if traced {
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe {
            hook.pre_exec(|| {
                checked(libc::ptrace(libc::PTRACE_TRACEME, 0, null_mut::<()>(), null_mut::<()>()))
            })
        };
    }
    let mut child =
        hook.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().context("cannot trace the hook")?;
    write!(child.stdin.take().context("no input")?, "{payload}")?;
    Ok(child)
}

/// Every address that the child executes. Its signals are dropped, so its deadline never comes.
fn steps(child: Child) -> Result<BTreeSet<u64>> {
    let (pid, mut status, mut addresses) = (child.id() as libc::pid_t, 0, BTreeSet::new());
    let instruction_pointer = libc::RIP as usize * size_of::<u64>();
    // SAFETY: these calls act on our own traced child, and the only pointer is to a local.
    unsafe {
        while libc::waitpid(pid, &mut status, 0) == pid && libc::WIFSTOPPED(status) {
            ensure!(
                matches!(libc::WSTOPSIG(status), libc::SIGTRAP | libc::SIGALRM | libc::SIGCHLD),
                "the hook crashed"
            );
            addresses.insert(
                libc::ptrace(libc::PTRACE_PEEKUSER, pid, instruction_pointer, null_mut::<()>()) as u64
            );
            checked(libc::ptrace(libc::PTRACE_SINGLESTEP, pid, null_mut::<()>(), null_mut::<()>()))?;
        }
    }
    Ok(addresses)
}

fn checked(result: libc::c_long) -> io::Result<()> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
